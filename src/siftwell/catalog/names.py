"""The names of things in the catalog. Letter case and outer spaces never tell two apart."""

from __future__ import annotations

from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Table, select

from siftwell.errors import WorkflowError, quoted, unknown
from siftwell.sql.relation import loosely

LONGEST_NAME = 200


def find(db: Connection, table: Table, name: str, *where: ColumnElement[bool]) -> Row[Any] | None:
    """The last row of this name. Databases do not agree on letter case, so it is compared here."""
    names = db.execute(select(table.c.id, table.c.name).where(*where).order_by(table.c.id.desc())).all()
    found = next((id for id, known in names if loosely(known) == loosely(name)), None)
    return None if found is None else db.execute(select(table).where(table.c.id == found)).one()


def get(db: Connection, table: Table, kind: str, name: str, *where: ColumnElement[bool]) -> Row[Any]:
    if (row := find(db, table, name, *where)) is None:
        raise unknown(kind, name, db.scalars(select(table.c.name).where(*where).order_by(table.c.name)))
    return row


def valid(kind: str, name: str) -> str:
    name = name.strip()
    # In an address, a browser would take . and .. for folders.
    if name in ("", ".", "..") or len(name) > LONGEST_NAME or "/" in name or not name.isprintable():
        hint = f"A name has 1 to {LONGEST_NAME} printable characters, and no /. It is not . or .."
        raise WorkflowError(f"{quoted(name)} cannot be the name of this {kind}.", hint)
    return name


def unused(db: Connection, table: Table, kind: str, name: str, *where: ColumnElement[bool]) -> str:
    if (other := find(db, table, name, *where)) is not None:
        raise WorkflowError(f"The {kind} {quoted(other.name)} exists already.")
    return valid(kind, name)


def storable(text: str) -> str:
    """Free text, such as a file's name, without what a database would refuse."""
    return text.replace("\0", "\ufffd").encode(errors="replace").decode()
