"""HDFS, through its WebHDFS interface."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, ClassVar
from urllib.parse import quote, urlsplit

from pydantic import SecretStr

from siftwell.connections.stores.base import FileStore, Item, Session, Url, first_cause, hidden_beside, in_utc
from siftwell.connections.system import Text, installed
from siftwell.errors import ExternalError

_BLOCK = 1 << 20
_PASSING = ("StandbyException", "SafeModeException", "RetriableException")  # these come with the status 403


class Hdfs(FileStore):
    """A Hadoop cluster's name node, or a gateway such as Knox. With Kerberos, it needs a delegation token."""

    title: ClassVar = "HDFS"
    shows_unfinished_files: ClassVar = True

    url: Url
    """What comes before /webhdfs/v1, such as http://namenode.example.com:9870."""
    user: Text | None = None
    """The name to act under."""
    password: SecretStr | None = None
    """The user's password, for a gateway."""
    delegation_token: SecretStr | None = None
    """For a cluster with Kerberos."""

    @property
    def address(self) -> str:
        return f"webhdfs://{urlsplit(self.url).netloc}"

    @contextmanager
    def _session(self) -> Iterator[Session]:
        with installed("hdfs"):
            import requests

        with requests.Session() as http:
            http.trust_env = False  # or else it would look in the machine's .netrc
            http.verify = os.environ.get("REQUESTS_CA_BUNDLE") or True
            yield _Cluster(self, http)

    def _explained(self, error: Exception) -> ExternalError | None:
        import requests

        if isinstance(error, requests.HTTPError) and error.response is not None:
            kind, reason = "", f"It answered {error.response.status_code} {error.response.reason}"
            with suppress(ValueError, LookupError, TypeError):
                said = error.response.json()["RemoteException"]
                kind, reason = said["exception"], said["message"].partition("\n")[0]
            return self._by_status(503 if kind in _PASSING else error.response.status_code, reason)
        if isinstance(error, requests.JSONDecodeError | KeyError):
            return self.failure("Its answer is not that of WebHDFS", retry=False, hint="Check the `url`.")
        if isinstance(error, requests.Timeout):
            return self.failure(f"It did not answer within {self.timeout} s", retry=True)
        if isinstance(error, requests.RequestException):
            return self.failure(first_cause(error), retry=not isinstance(error, requests.exceptions.SSLError))
        return None


class _Cluster(Session):
    def __init__(self, system: Hdfs, http: Any) -> None:
        self._system, self._http = system, http
        secrets = system.credentials()
        token = secrets.get("delegation_token")
        self._identity = {"delegation": token} if token else {} if system.password else {"user.name": system.user}
        http.auth = (system.user or "", secrets["password"]) if system.password else None

    def _ask(self, method: str, path: str, operation: str, options: dict[str, Any] | None = None, **how: Any) -> Any:
        url = f"{self._system.url.rstrip('/').removesuffix('/webhdfs/v1')}/webhdfs/v1/{quote(path.lstrip('/'))}"
        parameters = {"op": operation, **self._identity, **(options or {})}
        answer = self._http.request(method, url, params=parameters, timeout=self._system.timeout, **how)
        if answer.status_code == 404 and "FileNotFoundException" in answer.text and operation.endswith("STATUS"):
            return None
        answer.raise_for_status()
        return answer

    def items(self, folder: str, prefix: str = "") -> Iterator[Item]:
        answer = self._ask("GET", folder, "LISTSTATUS")
        listed = answer.json()["FileStatuses"]["FileStatus"] if answer else []
        return (_item(one["pathSuffix"], one) for one in listed if one["pathSuffix"])  # a file lists itself

    def item(self, path: str) -> Item | None:
        answer = self._ask("GET", path, "GETFILESTATUS")
        return _item(path.rpartition("/")[2], answer.json()["FileStatus"]) if answer else None

    def download(self, path: str, target: Path) -> None:
        with self._ask("GET", path, "OPEN", stream=True) as answer, target.open("wb") as file:
            file.writelines(answer.iter_content(_BLOCK))

    @contextmanager
    def staging(self, file: Path, path: str, token: str) -> Iterator[Callable[[bool], None]]:
        hidden = hidden_beside(path, token)

        def publish(replace: bool) -> None:
            options = {"destination": f"/{path.lstrip('/')}", "renameoptions": "OVERWRITE" if replace else None}
            answer = self._ask("PUT", hidden, "RENAME", options)
            if answer.content and not answer.json()["boolean"]:  # with `renameoptions`, success has no body
                raise self._system.failure(f"It would not give the file its name {path}", retry=False)

        try:
            # The name node only says which data node takes the bytes.
            there = self._ask("PUT", hidden, "CREATE", {"overwrite": "true"}, allow_redirects=False).headers["Location"]
            with file.open("rb") as content:
                headers = {"Content-Type": "application/octet-stream"}
                self._http.put(there, content, headers=headers, timeout=self._system.timeout).raise_for_status()
            yield publish
        except BaseException:
            with suppress(Exception):  # the error that led here says more
                self._ask("DELETE", hidden, "DELETE")
            raise


def _item(name: str, status: dict[str, Any]) -> Item:
    return Item(
        name, None if status["type"] == "DIRECTORY" else status["length"], in_utc(status["modificationTime"] / 1000)
    )
