"""What `one_id` remembers of people: the hashes of all their identifiers, under their id."""

from __future__ import annotations

import hmac
from collections.abc import Collection, Iterator, Sequence

import numpy as np
import pyarrow as pa

from siftwell.erasure.batches import Held
from siftwell.erasure.clues import holding
from siftwell.matching.arrays import Array
from siftwell.matching.secret import installation_key
from siftwell.sql.relation import loosely
from siftwell.steps.identity.one_id import ID_DIGITS, IDENTIFIERS, LINK_COLUMNS


def mark(held: Sequence[Held], columns: Collection[str], keys: pa.Array) -> list[str]:
    """After their rows have been found. Gives the datasets in which rows with one of their ids stay."""
    links = [one for one in held if one.dataset.name.endswith("_links") and one.names() == LINK_COLUMNS]
    others = [one for one in held if "one_id" in one.names() and not any(one is link for link in links)]
    found = [ids.filter(doomed) for one in others for _, ids, doomed in _ids(one)]
    hashes = _hashes(columns, keys) if links else keys[:0]
    for one in links:  # which outlast the rows that they were made from
        found += [piece.column(1).filter(holding(piece.column(0), hashes)) for _, piece in one.pieces([0, 1])]
    theirs = pa.chunked_array(found, pa.string()).unique().drop_null()
    for one in links:
        one.doomed += [numbers[holding(ids, theirs) & ~doomed] for numbers, ids, doomed in _ids(one)]
    return [one.dataset.name for one in others if any(holding(ids, theirs)[~gone].any() for _, ids, gone in _ids(one))]


def _ids(one: Held) -> Iterator[tuple[Array, pa.Array, Array]]:
    """The numbers of some rows, their ids, and whether each is to go."""
    doomed = np.concatenate([np.zeros(0, int), *one.doomed])
    for numbers, piece in one.pieces([one.names().index("one_id")]):
        yield numbers, piece.column(0).cast(pa.string()), np.isin(numbers, doomed)


def _hashes(columns: Collection[str], keys: pa.Array) -> pa.Array:
    """An address is one in any column. Another key could be a different person's in another."""
    kinds, secret = {loosely(column).replace(" ", "_") for column in columns} & set(IDENTIFIERS), installation_key()
    tagged = [f"{kind}:{key}" for key in keys.to_pylist() for kind in (kinds | {"email"} if "@" in key else kinds)]
    return pa.array([hmac.digest(secret, text.encode(), "sha256").hex()[:ID_DIGITS] for text in tagged], pa.string())
