"""SFTP. A server is not sent any credential until it has shown the expected key."""

from __future__ import annotations

import io
import logging
import socket
import stat
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, SecretStr, model_validator

from siftwell.connections.stores.base import FileStore, Item, Session, hidden_beside, in_utc, joined
from siftwell.connections.system import Port, Text, installed
from siftwell.errors import ExternalError

logging.getLogger("paramiko").addHandler(logging.NullHandler())  # it would print what it also raises

_AHEAD_BYTES = 4 << 20  # asked for at once. Some servers stall if a whole file is.


class Sftp(FileStore):
    """An SFTP server. The machine's own keys, agent and known hosts are never used."""

    title: ClassVar = "SFTP"
    shows_unfinished_files: ClassVar = True

    host: Annotated[str, Field(max_length=253, pattern=r"^[\w.:-]+$")]
    """Its name or address."""
    port: Port = 22
    """Its port."""
    user: Text
    """The name to sign in with."""
    host_key: Annotated[str, Field(max_length=10_000, json_schema_extra={"multiline": True})] | None = None
    """The server's public keys, or their fingerprints, like SHA256:…. If you have none, a test shows one to check."""
    password: SecretStr | None = None
    """The user's password."""
    private_key: Annotated[SecretStr | None, Field(json_schema_extra={"multiline": True})] = None
    """The text of the user's Ed25519, ECDSA or RSA key."""
    passphrase: SecretStr | None = None
    """That of the private key, if it has one."""

    @model_validator(mode="after")
    def _some_credential(self) -> Self:
        if not (self.password or self.private_key):
            raise ValueError("Give a `password` or a `private_key`")
        return self

    @property
    def address(self) -> str:
        return f"sftp://{self.host}" + ("" if self.port == 22 else f":{self.port}")

    @contextmanager
    def _session(self) -> Iterator[Session]:
        with installed("sftp"):
            import paramiko

        key = self._own_key()
        connection = socket.create_connection((self.host, self.port), self.timeout)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with closing(connection), closing(paramiko.Transport(connection)) as transport:
            # Some parts of the greeting have no time limit of their own.
            limit = threading.Timer(self.timeout, transport.close)
            limit.start()
            try:
                self._greet(transport)
                if key:
                    transport.auth_publickey(self.user, key)
                if self.password and not transport.is_authenticated():
                    transport.auth_password(self.user, self.password.get_secret_value())
                client = transport.open_sftp_client()
            except paramiko.SSHException:
                if limit.finished.is_set() or not (limit.is_alive() and transport.is_active()):
                    raise ConnectionError("It did not finish its greeting") from None
                raise
            finally:
                limit.cancel()
            client.get_channel().settimeout(self.timeout)
            yield _Server(client)

    def _own_key(self) -> Any:
        import paramiko

        secrets = self.credentials()
        if "private_key" not in secrets:
            return None
        for kind in (paramiko.Ed25519Key, paramiko.ECDSAKey, paramiko.RSAKey):
            with suppress(paramiko.SSHException, ValueError, IndexError):
                return kind.from_private_key(io.StringIO(secrets["private_key"].strip()), secrets.get("passphrase"))
        hint = "It must be in OpenSSH's or PEM form, and `passphrase` must fit it."
        raise self.failure("The private key cannot be read", retry=False, hint=hint)

    def _greet(self, transport: Any) -> None:
        expected = (self.host_key or "").split()
        options = transport.get_security_options()
        named = {word.replace("ssh-rsa", "rsa-sha2") for word in expected if word.startswith(("ssh-", "ecdsa-"))}
        options.key_types = sorted(options.key_types, key=lambda kind: not kind.startswith(tuple(named)))
        transport.banner_timeout = transport.auth_timeout = self.timeout
        transport.start_client()
        shown = transport.get_remote_server_key()
        if not {shown.get_base64(), shown.fingerprint} & set(expected):
            problem = "which is not the one in `host_key`" if expected else "and `host_key` is not set"
            hint = "Ask its owner whether that is right, and only then put it in `host_key`."
            reason = f"The server showed the {shown.get_name()} key {shown.fingerprint}, {problem}"
            raise self.failure(reason, retry=False, hint=hint)

    def _explained(self, error: Exception) -> ExternalError | None:
        import paramiko

        if isinstance(error, paramiko.AuthenticationException):
            return self.failure(f"It refused the credentials of {self.user}", retry=False)
        if isinstance(error, TimeoutError):
            return self.failure(f"It did not answer within {self.timeout} s", retry=True)
        if isinstance(error, EOFError):
            return self.failure("The connection was lost", retry=True)
        if isinstance(error, paramiko.SSHException | paramiko.SFTPError):
            return self.failure(error, retry=True)
        if isinstance(error, OSError) and not error.filename:  # only a local file's error has a name
            refused = isinstance(error, PermissionError | FileNotFoundError) or str(error) in _REFUSALS
            return self.failure(error.strerror or error, retry=not refused)
        return None


_REFUSALS = ("Failure", "Operation unsupported", "Bad message")


class _Server(Session):
    def __init__(self, client: Any) -> None:
        self._client = client

    def items(self, folder: str, prefix: str = "") -> Iterator[Item]:
        try:
            listed = self._client.listdir_attr(folder or ".")
        except FileNotFoundError:
            return
        for one in listed:
            is_link = stat.S_ISLNK(one.st_mode or 0)
            if item := self.item(joined(folder, one.filename)) if is_link else _item(one.filename, one):
                yield item

    def item(self, path: str) -> Item | None:
        try:
            return _item(path.rpartition("/")[2], self._client.stat(path or "."))
        except FileNotFoundError:
            return None

    def download(self, path: str, target: Path) -> None:
        with self._client.open(path, "rb") as theirs, target.open("wb") as ours:
            size = theirs.stat().st_size
            for start in range(0, size, _AHEAD_BYTES):
                spans = range(start, min(start + _AHEAD_BYTES, size), step := theirs.MAX_REQUEST_SIZE)
                ours.writelines(theirs.readv([(offset, min(step, size - offset)) for offset in spans]))
            if ours.tell() != size:
                raise EOFError

    @contextmanager
    def staging(self, file: Path, path: str, token: str) -> Iterator[Callable[[bool], None]]:
        hidden = hidden_beside(path, token)

        def publish(replace: bool) -> None:
            """The protocol's own renaming never replaces a file."""
            (self._client.posix_rename if replace else self._client.rename)(hidden, path)

        self._make_folder(path.rpartition("/")[0])
        try:
            with suppress(FileNotFoundError):  # a private file must not be readable while, or after, it is replaced
                mode = self._client.stat(path).st_mode
                with self._client.open(hidden, "w") as empty, suppress(OSError):  # not every server has modes
                    empty.chmod(stat.S_IMODE(mode or 0) | 0o600)
            self._client.put(str(file), hidden)
            yield publish
        except BaseException:
            with suppress(Exception):  # the error that led here says more
                self._client.remove(hidden)
            raise

    def _make_folder(self, folder: str) -> None:
        if folder and not self.item(folder):
            self._make_folder(folder.rpartition("/")[0])
            self._client.mkdir(folder)


def _item(name: str, facts: Any) -> Item:
    return Item(name, None if stat.S_ISDIR(facts.st_mode or 0) else facts.st_size or 0, in_utc(facts.st_mtime or 0))
