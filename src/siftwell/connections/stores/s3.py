"""Amazon S3, and the stores that speak its protocol."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, SecretStr, model_validator

from siftwell.connections.stores import parts
from siftwell.connections.stores.base import FileStore, Item, Session, Url, in_utc
from siftwell.connections.system import Text, installed
from siftwell.errors import ExternalError

_making_a_client = threading.Lock()  # the library's session is not for several threads


@cache
def _library() -> Any:
    """It holds no credentials, only the description of the service, which is slow to read."""
    import boto3

    return boto3.Session()


class S3(FileStore):
    """A bucket. Without keys it is read anonymously: the machine's own credentials are never used."""

    title: ClassVar = "Amazon S3"

    bucket: Annotated[str, Field(pattern=r"^[A-Za-z0-9._-]{1,255}$")]
    """The bucket's name."""
    region: Annotated[str, Field(pattern=r"^[a-z0-9]([a-z0-9-]{0,60}[a-z0-9])?$")] = "us-east-1"
    """Such as eu-west-2."""
    endpoint: Url | None = None
    """The address of a store other than Amazon's, such as https://storage.example.com:9000."""
    access_key_id: Text | None = None
    """The first half of an access key."""
    secret_access_key: SecretStr | None = None
    """The second half."""
    session_token: SecretStr | None = None
    """Only temporary keys have one."""

    @model_validator(mode="after")
    def _both_halves(self) -> Self:
        if bool(self.access_key_id) != bool(self.secret_access_key):
            raise ValueError("Give both `access_key_id` and `secret_access_key`, or neither")
        return self

    @property
    def address(self) -> str:
        return f"s3://{self.bucket}"

    def whole(self, path: str) -> str:
        return super().whole(path).lstrip("/")

    @contextmanager
    def _session(self) -> Iterator[Session]:
        with installed("s3"):
            library = _library()
            from botocore import UNSIGNED
            from botocore.config import Config

        config = Config(
            signature_version="s3v4" if self.access_key_id else UNSIGNED,
            defaults_mode="standard",  # `auto` would ask the metadata service where it is
            ignore_configured_endpoint_urls=True,
            connect_timeout=self.timeout,
            read_timeout=self.timeout,
            retries={"mode": "standard", "total_max_attempts": 2},
            # Many other stores refuse the newer checksums.
            request_checksum_calculation="when_required",
            response_checksum_validation="when_required",
            s3={"addressing_style": "path" if self.endpoint else "auto"},
        )
        secrets = self.credentials()
        with _making_a_client:
            client = library.client(
                "s3",
                region_name=self.region,
                endpoint_url=self.endpoint,
                aws_access_key_id=self.access_key_id,
                aws_secret_access_key=secrets.get("secret_access_key"),
                aws_session_token=secrets.get("session_token"),
                config=config,
            )
        with closing(client):
            yield _Bucket(client, self.bucket)

    def _explained(self, error: Exception) -> ExternalError | None:
        from boto3.exceptions import RetriesExceededError
        from botocore import exceptions
        from s3transfer.exceptions import S3DownloadFailedError

        if isinstance(error, exceptions.ClientError):
            said = error.response.get("Error", {})
            status = error.response.get("ResponseMetadata", {}).get("HTTPStatusCode", 400)
            status = 408 if said.get("Code") in ("RequestTimeout", "ConditionalRequestConflict") else status
            return self._by_status(
                status, f"{said.get('Message') or 'It refused'} ({said.get('Code')})".replace(". (", " (")
            )
        passing = (exceptions.ConnectionError, exceptions.HTTPClientError, RetriesExceededError, S3DownloadFailedError)
        if isinstance(error, (*passing, exceptions.BotoCoreError)):
            return self.failure(error, retry=isinstance(error, passing) and not isinstance(error, exceptions.SSLError))
        return None


class _Bucket(Session):
    def __init__(self, client: Any, bucket: str) -> None:
        self._client, self._bucket = client, bucket

    def items(self, folder: str, prefix: str = "") -> Iterator[Item]:
        start = folder and f"{folder}/"
        pages = self._client.get_paginator("list_objects_v2")
        for page in pages.paginate(Bucket=self._bucket, Prefix=start + prefix, Delimiter="/"):
            found = [Item(one["Prefix"][len(start) : -1]) for one in page.get("CommonPrefixes", [])]
            for one in page.get("Contents", []):
                found.append(Item(one["Key"][len(start) :], one["Size"], in_utc(one["LastModified"]), one["ETag"]))
            yield from (item for item in found if item.name)  # consoles mark a folder with an empty object

    def item(self, path: str) -> Item | None:
        try:
            head = self._client.head_object(Bucket=self._bucket, Key=path)
        except self._client.exceptions.ClientError as error:
            if error.response["ResponseMetadata"]["HTTPStatusCode"] == 404:
                return None
            raise
        return Item(path.rpartition("/")[2], head["ContentLength"], in_utc(head["LastModified"]), head["ETag"])

    def download(self, path: str, target: Path) -> None:
        from boto3.s3.transfer import TransferConfig

        config = TransferConfig(num_download_attempts=2, preferred_transfer_client="classic")
        self._client.download_file(self._bucket, path, str(target), Config=config)

    @contextmanager
    def staging(self, file: Path, path: str, token: str) -> Iterator[Callable[[bool], None]]:
        where = {"Bucket": self._bucket, "Key": path}
        where["UploadId"] = self._client.create_multipart_upload(**where)["UploadId"]

        def upload(number: int, content: bytes) -> dict[str, Any]:
            answer = self._client.upload_part(**where, PartNumber=number, Body=content)
            return {"PartNumber": number, "ETag": answer["ETag"]}

        def publish(replace: bool) -> None:
            condition = {} if replace else {"IfNoneMatch": "*"}
            self._client.complete_multipart_upload(**where, MultipartUpload={"Parts": sent}, **condition)
            where.clear()

        try:
            sent = parts.uploaded(file, upload) or [upload(1, b"")]
            yield publish
        finally:
            if where:
                with suppress(Exception):  # the error that led here says more
                    self._client.abort_multipart_upload(**where)
