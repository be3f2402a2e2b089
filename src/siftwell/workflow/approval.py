"""Whoever saves a workflow or a view answers for the scripts and the stored keys in it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from sqlalchemy import Connection

from siftwell.access import permits
from siftwell.catalog import names
from siftwell.catalog.spaces import SpaceInfo
from siftwell.errors import SiftwellError
from siftwell.workflow.document import Document


def approve(db: Connection, space: SpaceInfo, document: Document) -> None:
    """Call it in the transaction that saves the document, which may be half filled."""
    steps = document.data.get("steps") if isinstance(document.data, dict) else None
    for name, step in steps.items() if isinstance(steps, dict) else ():
        try:
            if isinstance(step, dict):
                permits.approve_step(db, space, names.storable(str(name)), step)
        except SiftwellError as error:
            error.place = document.place(("steps", name))
            raise
    for text in _texts(document.data):
        permits.approve_formulas(db, space, text)


def _texts(data: Any) -> Iterator[str]:
    if isinstance(data, str):
        yield data
    elif isinstance(data, dict | list):
        for item in data.values() if isinstance(data, dict) else data:
            yield from _texts(item)
