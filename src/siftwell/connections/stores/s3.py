"""Amazon S3, and the stores that speak its protocol."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, SecretStr, model_validator

from siftwell.connections.stores import parts
from siftwell.connections.stores.base import FileStore, Item, Session, Url, in_utc
from siftwell.connections.system import Text, installed
from siftwell.errors import ExternalError
from siftwell.sql.tables import Remote
from siftwell.storage import client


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

    def remote(self, path: str) -> Remote:
        secrets = self.credentials()
        keys = self.access_key_id, secrets.get("secret_access_key"), secrets.get("session_token")
        return Remote(self.bucket, self.whole(path), self.region, self.endpoint, *keys)

    @contextmanager
    def _session(self) -> Iterator[Session]:
        with installed("s3"):
            opened = client.connect(self.remote(""), seconds=self.timeout, attempts=2)
        with closing(opened):
            yield _Bucket(opened, self.bucket)

    def _explained(self, error: Exception) -> ExternalError | None:
        if (said := client.refusal(error)) is None:
            return None
        return (
            self._by_status(said.status, said.reason) if said.status else self.failure(said.reason, retry=said.passing)
        )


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

    def staging(self, file: Path, path: str, token: str) -> AbstractContextManager[Callable[[bool], None]]:
        def upload(where: dict[str, str], number: int, content: bytes) -> str:
            return str(self._client.upload_part(**where, PartNumber=number, Body=content)["ETag"])

        return self._in_parts(path, lambda to: parts.uploaded(file, partial(upload, to)) or [upload(to, 1, b"")])

    def copying(self, source: str, size: int, path: str) -> AbstractContextManager[Callable[[bool], None]]:
        def copy(where: dict[str, str], number: int, start: int, end: int) -> str:
            part = {
                "CopySource": {"Bucket": self._bucket, "Key": source},
                "CopySourceRange": f"bytes={start}-{end - 1}",
            }
            return str(self._client.upload_part_copy(**where, **part, PartNumber=number)["CopyPartResult"]["ETag"])

        return self._in_parts(path, lambda to: parts.each(size, partial(copy, to)))

    def remove(self, path: str) -> None:
        self._client.delete_object(Bucket=self._bucket, Key=path)

    @contextmanager
    def _in_parts(self, path: str, send: Callable[[dict[str, str]], list[str]]) -> Iterator[Callable[[bool], None]]:
        """`send` gives the tags of the parts that it has sent."""
        where = {"Bucket": self._bucket, "Key": path}
        where["UploadId"] = self._client.create_multipart_upload(**where)["UploadId"]

        def publish(replace: bool) -> None:
            condition = {} if replace else {"IfNoneMatch": "*"}
            self._client.complete_multipart_upload(**where, MultipartUpload={"Parts": sent}, **condition)
            where.clear()

        try:
            sent = [{"PartNumber": number, "ETag": tag} for number, tag in enumerate(send(where), 1)]
            yield publish
        finally:
            if where:
                with suppress(Exception):  # the error that led here says more
                    self._client.abort_multipart_upload(**where)
