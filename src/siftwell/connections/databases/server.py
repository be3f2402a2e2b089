"""The settings that databases on a server share."""

from __future__ import annotations

import re
from typing import Annotated
from urllib.parse import parse_qsl, quote

from pydantic import AfterValidator, Field, SecretStr

from siftwell.connections.databases.session import TableSystem
from siftwell.connections.system import Port, Text


def _only_host(host: str) -> str:
    if "://" in host or "@" in host[1:]:  # a socket's name may start with @
        raise ValueError("give the server's name alone; `user`, `password` and `port` are settings of their own")
    return host


Host = Annotated[Text, AfterValidator(_only_host)]


def _without_password(options: str) -> str:
    if any(re.search("pas+w|pass|pwd", name.lower()) and name != "passfile" for name, _ in parse_qsl(options)):
        raise ValueError("a password does not belong here, where it would be shown")
    return options


class Server(TableSystem):
    host: Host
    """The server's name or address."""
    port: Port
    """The server's port."""
    database: Text
    """The name of the database."""
    user: Text
    """The account to sign in with."""
    password: SecretStr | None = None
    """The account's password."""
    options: Annotated[str, Field(max_length=2000), AfterValidator(_without_password)] = ""
    """Further options of the driver, as in a URL: `name=value&name=value`."""

    @property
    def address(self) -> str:
        return f"{self.title} {self.host}:{self.port}/{self.database}"

    @property
    def account(self) -> str:
        return f"{self.address} as {self.user}"

    def secrets(self) -> list[str]:
        return [spelled for secret in super().secrets() for spelled in (secret, quote(secret, safe=""))]
