"""Finds all that a store has of some people."""

from __future__ import annotations

import os
from collections.abc import Sequence

import numpy as np
import pyarrow.compute as pc

from siftwell.datasets.blocking import comparable
from siftwell.matching.arrays import Array, Text, as_text, flags
from siftwell.matching.store.contents import Contents
from siftwell.matching.store.decisions import RecordId, keys_of
from siftwell.matching.store.loading import rows_with
from siftwell.sql.relation import loosely


def cells_of(contents: Contents, column: str) -> list[Text]:
    """As written and plainly spelled, since a key may be given either way."""
    names = [name for name in contents.columns if loosely(name) == loosely(column)]
    rows = np.arange(len(contents.clusters))
    return [as_text(cells) for read in (contents.cells, contents.plain_cells) for cells in read(rows, names).values()]


def _among(cells: Text, keys: Sequence[str]) -> Array:
    return flags(pc.is_in(comparable(cells), comparable(as_text([key for key in keys if key.strip()]))))


def rows_holding(contents: Contents, column: str, keys: Sequence[str]) -> Array:
    """Also the rows that an update has replaced, since the files still have them."""
    found = np.zeros(len(contents.clusters), bool)
    for cells in cells_of(contents, column):
        found |= _among(cells, keys)
    return np.flatnonzero(found)


def aliases(contents: Contents, rows: Array, column: str, keys: Sequence[str]) -> dict[RecordId, RecordId]:
    """A random id for each of these people whom a decision names, so that it still binds the other records."""
    named = list({end for decision in contents.decisions for end in decision[:2]})
    erased = np.isin(rows_with(contents, keys_of(named)), rows)
    if any(cells.equals(as_text(contents.table["id"])) for cells in cells_of(contents, column)):
        erased |= _among(as_text([one.id for one in named]), keys)  # their records may have been deleted before
    return {named[at]: named[at]._replace(id=f"erased-{os.urandom(6).hex()}") for at in np.flatnonzero(erased)}
