"""Azure Blob Storage."""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self
from urllib.parse import quote, quote_plus, unquote

from pydantic import Field, SecretStr, model_validator

from siftwell.connections.stores import parts
from siftwell.connections.stores.base import FileStore, Item, Session, Url, first_cause, in_utc
from siftwell.connections.system import installed
from siftwell.errors import ExternalError


class AzureBlob(FileStore):
    """A container. Without a key or a token it is read anonymously: the machine's own identity is never used."""

    title: ClassVar = "Azure Blob Storage"

    account: Annotated[str, Field(pattern=r"^[a-z0-9]{3,24}$")]
    """The storage account's name."""
    container: Annotated[str, Field(pattern=r"^[a-z0-9$][a-z0-9-]{1,62}$")]
    """The container's name."""
    account_key: SecretStr | None = None
    """One of the account's access keys."""
    sas_token: SecretStr | None = None
    """A shared access signature, in place of the key."""
    endpoint: Url | None = None
    """The account's address, if it is not https://ACCOUNT.blob.core.windows.net."""

    @model_validator(mode="after")
    def _one_credential(self) -> Self:
        if self.account_key and self.sas_token:
            raise ValueError("Give either `account_key` or `sas_token`")
        try:
            base64.b64decode(self.credentials().get("account_key", ""), validate=True)
        except ValueError:
            raise ValueError("`account_key` is not an access key, which is in Base64") from None
        return self

    @property
    def address(self) -> str:
        return f"azure://{self.account}/{self.container}"

    def whole(self, path: str) -> str:
        return super().whole(path).lstrip("/")

    def secrets(self) -> list[str]:
        fields = self.credentials().get("sas_token", "").lstrip("?").split("&")
        signatures = [unquote(field[4:]) for field in fields if field.startswith("sig=") and field[4:]]
        return [*super().secrets(), *signatures, *map(quote, signatures), *map(quote_plus, signatures)]

    @contextmanager
    def _session(self) -> Iterator[Session]:
        with installed("azure"):
            import requests
            from azure.storage.blob import ContainerClient

        secrets = self.credentials()
        key = {"account_name": self.account, "account_key": secrets["account_key"]} if self.account_key else None
        http = requests.Session()
        http.auth = lambda request: request  # or else it would look in the machine's .netrc
        with ContainerClient(
            self.endpoint or f"https://{self.account}.blob.core.windows.net",
            self.container,
            credential=key or secrets.get("sas_token"),
            session=http,
            connection_timeout=self.timeout,
            read_timeout=self.timeout,
            retry_total=1,
            initial_backoff=1,
            increment_base=0,
            random_jitter_range=0,
        ) as client:
            yield _Container(client)

    def _explained(self, error: Exception) -> ExternalError | None:
        from azure.core import exceptions

        reason = str(error).partition("\n")[0]
        if isinstance(error, exceptions.ResourceModifiedError):
            return self.failure(reason, retry=True)
        if isinstance(error, exceptions.HttpResponseError):
            return self._by_status(status if (status := error.status_code or 0) >= 300 else 503, reason)  # or cut short
        if isinstance(error, exceptions.AzureError):
            passing = isinstance(error, exceptions.ServiceRequestError | exceptions.ServiceResponseError)
            return self.failure(
                first_cause(error.inner_exception or error), retry=passing and "CERTIFICATE" not in reason
            )
        return None


class _Container(Session):
    def __init__(self, client: Any) -> None:
        self._client = client

    def items(self, folder: str, prefix: str = "") -> Iterator[Item]:
        start = folder and f"{folder}/"
        for blob in self._client.walk_blobs(name_starts_with=start + prefix or None, include=["metadata"]):
            name = blob.name[len(start) :]
            if name.endswith("/"):
                yield from [Item(name[:-1])] if name[:-1] else []
            elif name and not (item := _item(name, blob)).is_folder:
                yield item

    def item(self, path: str) -> Item | None:
        from azure.core.exceptions import ResourceNotFoundError

        try:
            return _item(path.rpartition("/")[2], self._client.get_blob_client(path).get_blob_properties())
        except ResourceNotFoundError as error:
            if getattr(error, "error_code", None) == "ContainerNotFound":
                raise
            return None

    def download(self, path: str, target: Path) -> None:
        with target.open("wb") as file:
            self._client.download_blob(path, max_concurrency=parts.AT_ONCE, decompress=False).readinto(file)

    @contextmanager
    def staging(self, file: Path, path: str, token: str) -> Iterator[Callable[[bool], None]]:
        """Azure itself drops blocks that are not committed within a week."""
        from azure.core import MatchConditions

        blob = self._client.get_blob_client(path)

        def upload(number: int, content: bytes) -> str:
            blob.stage_block(id := hashlib.sha256(f"{token} {number}".encode()).hexdigest()[:32], content)
            return id

        def publish(replace: bool) -> None:
            blob.commit_block_list(sent, **({} if replace else {"match_condition": MatchConditions.IfMissing}))

        sent = parts.uploaded(file, upload)
        yield publish


def _item(name: str, blob: Any) -> Item:
    """With a hierarchical namespace, a folder is an empty blob with a mark. Only some answers quote the tag."""
    if (blob.metadata or {}).get("hdi_isfolder") == "true":
        return Item(name)
    return Item(name, blob.size, in_utc(blob.last_modified), blob.etag.strip('"'))
