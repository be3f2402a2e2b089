"""A database that a step names by its URL. No message repeats one, since it may hold a password."""

from __future__ import annotations

import getpass
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, unquote, urlencode

from siftwell.connections.databases.session import TableSystem
from siftwell.connections.kinds import defined
from siftwell.errors import WorkflowError

_KINDS = {
    **dict.fromkeys(["postgresql", "postgres"], "postgresql"),
    **dict.fromkeys(["mysql", "mariadb"], "mysql"),
    "cassandra": "cassandra",
}
# The password runs to the last @, so that no part of one with / or # in it can be taken for a host and shown.
_URL = re.compile(
    r"(?P<scheme>\w+)(?P<driver>\+\w+)?://(?:(?P<user>[^:/?]*)(?::(?P<password>.*))?@)?"
    r"(?P<host>\[[^\]/]*\]|[^:/?@]*)(?::(?P<port>[0-9]+))?(?:/(?P<database>[^?]*))?(?:\?(?P<options>.*))?",
    re.DOTALL,
)
_OWN = ("timeout", "query_timeout", "password", "host", "port", "user")


def from_url(url: str, password: str | None, locate: Callable[[str], Path]) -> TableSystem:
    """`locate` finds a SQLite file."""
    if not (found := _URL.fullmatch(url.strip())):
        raise WorkflowError("This is not a URL like postgresql://USER:PASSWORD@HOST:PORT/DATABASE or sqlite:///FILE.")
    if re.search(r"/[^?]*\?\w+=", found["password"] or ""):  # the rest of an option would be taken for the host
        raise WorkflowError(
            "This URL can be read in two ways.", "Write %40 for @ in an option, %3F for ? in a password."
        )
    parts = {name: unquote(found[name]) for name in ("user", "password", "host", "port", "database") if found[name]}
    options = dict(parse_qsl(found["options"] or ""))
    settings: dict[str, Any] = {name: options.pop(name) for name in _OWN if name in options}
    settings |= {"password": secret} if (secret := password or parts.pop("password", None)) else {}
    scheme = found["scheme"].lower()
    if scheme == "sqlite":
        if found["host"] or "database" not in parts:
            raise WorkflowError("A SQLite file is written sqlite:///FILE, or sqlite:////FULL/PATH.")
        kind, settings = "sqlite", {"file": str(locate(parts["database"])), **settings, **options}
    elif scheme == "cassandra":
        parts |= {"keyspace": parts.pop("database")} if "database" in parts else {}
        kind, settings = scheme, parts | options | settings
    elif kind := _KINDS.get(scheme, ""):
        parts["host"] = parts.get("host", "localhost").strip("[]")
        settings = {"user": parts.get("user") or getpass.getuser(), **parts, "options": urlencode(options), **settings}
    else:
        start = url.strip()[: found.start("password") - 1] + "@" if found["password"] else ""
        rest = url.strip()[found.start("host") if start else 0 :].partition("?")[0]
        options |= {name: settings.pop(name) for name in ("host", "port", "user") if name in settings}
        kind, settings = "database", {"url": start + rest + (f"?{urlencode(options)}" if options else ""), **settings}
    system = defined(kind, settings)
    assert isinstance(system, TableSystem)
    return system
