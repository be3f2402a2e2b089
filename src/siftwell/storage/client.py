"""Clients of S3, for Siftwell's own storage and for external systems alike."""

from __future__ import annotations

import threading
from functools import cache
from typing import Any, NamedTuple

from siftwell.sql.tables import Remote

_making_a_client = threading.Lock()  # the library's session is not for several threads


class Refusal(NamedTuple):
    reason: object
    status: int | None  # None if the store did not answer
    passing: bool = False


@cache
def _library() -> Any:
    """It holds no credentials, only the description of the service, which is slow to read."""
    import boto3

    return boto3.Session()


def connect(remote: Remote, *, seconds: float, attempts: int, connections: int = 10) -> Any:
    """Without keys a bucket is read anonymously: the machine's own credentials are never looked for."""
    library = _library()
    from botocore import UNSIGNED
    from botocore.config import Config

    config = Config(
        signature_version="s3v4" if remote.access_key_id else UNSIGNED,
        defaults_mode="standard",  # `auto` would ask the metadata service where it is
        ignore_configured_endpoint_urls=True,
        connect_timeout=seconds,
        read_timeout=seconds,
        retries={"mode": "standard", "total_max_attempts": attempts},
        max_pool_connections=connections,
        # Many other stores refuse the newer checksums.
        request_checksum_calculation="when_required",
        response_checksum_validation="when_required",
        s3={"addressing_style": "path" if remote.endpoint else "auto"},
    )
    with _making_a_client:
        return library.client(
            "s3",
            region_name=remote.region,
            endpoint_url=remote.endpoint,
            aws_access_key_id=remote.access_key_id,
            aws_secret_access_key=remote.secret_access_key,
            aws_session_token=remote.session_token,
            config=config,
        )


def refusal(error: BaseException) -> Refusal | None:
    """None for what is no error of the library."""
    from boto3.exceptions import RetriesExceededError, S3UploadFailedError
    from botocore import exceptions
    from s3transfer.exceptions import S3CopyFailedError, S3DownloadFailedError

    if isinstance(error, S3UploadFailedError) and error.__context__:
        error = error.__context__
    if isinstance(error, exceptions.ClientError):
        said = error.response.get("Error", {})
        status = error.response.get("ResponseMetadata", {}).get("HTTPStatusCode", 400)
        status = 408 if said.get("Code") in ("RequestTimeout", "ConditionalRequestConflict") else status
        return Refusal(f"{said.get('Message') or 'It refused'} ({said.get('Code')})".replace(". (", " ("), status)
    passing = (exceptions.ConnectionError, exceptions.HTTPClientError, RetriesExceededError, S3DownloadFailedError)
    if isinstance(error, (*passing, exceptions.BotoCoreError, S3CopyFailedError)):
        return Refusal(error, None, isinstance(error, passing) and not isinstance(error, exceptions.SSLError))
    return None


def may_pass(status: int) -> bool:
    """Whether a request that was answered with this HTTP status is worth repeating."""
    return status in (408, 429) or (status >= 500 and status != 501)
