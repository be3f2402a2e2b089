"""The keys of erased people that are not to be loaded again. Only their keyed hashes are kept."""

from __future__ import annotations

import hmac
import json
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TYPE_CHECKING, Any

from sqlalchemy import Connection, delete, func, insert, select

from siftwell.datasets.tables import blocked_keys
from siftwell.errors import SiftwellError
from siftwell.sql.relation import loosely
from siftwell.sql.routines import routine, value_routine
from siftwell.sql.types import TEXT

if TYPE_CHECKING:
    import pyarrow
    from numpy.typing import NDArray

NESTED = r"[\[{]"  # a column of both texts and lists has the lists as JSON
DIGITS = 20  # of a hash, in hexadecimal
PURPOSE = "blocked "  # so that these hashes match none that the same key makes elsewhere


def comparable(texts: pyarrow.Array) -> pyarrow.Array:
    """Keys without outer spaces. Letter case can tell two ids apart, but not two e-mail addresses."""
    import pyarrow.compute as pc

    trimmed = pc.utf8_trim_whitespace(texts)
    return pc.if_else(pc.match_substring(trimmed, "@"), pc.utf8_lower(trimmed), trimmed)


comparable_in_sql = routine(TEXT, gives=TEXT, distinct=False)(comparable)


def leaves(cells: pyarrow.Array) -> Iterable[tuple[NDArray[Any], pyarrow.Array]]:
    """The texts in a column, also inside lists and records, each with the number of its row."""
    import numpy as np
    import pyarrow
    import pyarrow.compute as pc

    if pyarrow.types.is_struct(cells.type):
        for field in cells.flatten():
            yield from leaves(field)
    elif pyarrow.types.is_list(cells.type) or pyarrow.types.is_large_list(cells.type):
        rows = np.repeat(np.arange(len(cells)), pc.list_value_length(cells).fill_null(0).to_numpy())
        for items, texts in leaves(cells.flatten()):
            yield rows[items], texts
    else:
        yield np.arange(len(cells)), (texts := cells.cast(pyarrow.string()))
        rows = pc.indices_nonzero(pc.match_substring_regex(texts, f"^{NESTED}")).to_numpy()
        inner = list(map(_within, texts.take(rows).to_pylist()))
        if any(inner):
            yield np.repeat(rows.astype(int), list(map(len, inner))), pyarrow.array(chain(*inner), pyarrow.string())


def _within(nested: str) -> list[str]:
    """The values in a JSON list or record, and none in any other text."""

    def texts(value: object) -> Iterator[str]:
        if isinstance(value, dict | list):
            for item in value.values() if isinstance(value, dict) else value:
                yield from texts(item)
        elif isinstance(value, str):
            yield value.encode(errors="replace").decode()

    try:
        return list(texts(json.loads(nested, parse_int=str, parse_float=str)))
    except (ValueError, RecursionError):
        return []


def _digest(secret: bytes, key: str) -> str:
    return hmac.digest(secret, (PURPOSE + key).encode(), "sha256").hex()[:DIGITS]


@value_routine(TEXT, TEXT, gives=TEXT)
def digests_within(nested: str, secret: str) -> str:
    """Of all the values in a list or record, which is given as JSON."""
    import pyarrow

    keys = pyarrow.array(_within(nested), pyarrow.string())
    return " ".join(_digest(bytes.fromhex(secret), key) for key in comparable(keys).to_pylist())


def block(
    db: Connection, space_id: int, receipt: int, columns: Iterable[str], keys: Iterable[str], secret: bytes
) -> None:
    own = {"space_id": space_id, "receipt": receipt, "signature": _digest(secret, "")}
    hashes = [_digest(secret, key) for key in keys]
    rows = [{**own, "column": column, "digest": one} for column in set(map(loosely, columns)) for one in hashes]
    db.execute(insert(blocked_keys), rows)


def lift(db: Connection, space_id: int, receipt: int, keys: Iterable[str] | None, secret: bytes) -> int:
    """All the keys of the receipt, unless some are named. It says how many are free again."""
    own = blocked_keys.c.space_id == space_id, blocked_keys.c.receipt == receipt
    chosen = [] if keys is None else [blocked_keys.c.digest.in_([_digest(secret, key) for key in keys])]
    return len(set(db.scalars(delete(blocked_keys).where(*own, *chosen).returning(blocked_keys.c.digest))))


def counts(db: Connection, space_id: int) -> dict[int, int]:
    """By receipt."""
    query = select(blocked_keys.c.receipt, func.count(blocked_keys.c.digest.distinct())).filter_by(space_id=space_id)
    return {row[0]: row[1] for row in db.execute(query.group_by(blocked_keys.c.receipt))}


def count_among(db: Connection, space_id: int, column: str, cells: pyarrow.ChunkedArray, secret: bytes) -> int:
    blocked = set(digests(db, space_id, loosely(column), secret))
    keys = (comparable(texts).unique().drop_null() for piece in cells.chunks for _, texts in leaves(piece))
    return sum(_digest(secret, key) in blocked for some in keys for key in some.to_pylist())


def columns(db: Connection, space_id: int) -> set[str]:
    return set(db.scalars(select(blocked_keys.c.column).filter_by(space_id=space_id).distinct()))


def digests(db: Connection, space_id: int, column: str, secret: bytes) -> list[str]:
    query = select(blocked_keys.c.digest, blocked_keys.c.signature).filter_by(space_id=space_id, column=column)
    rows = db.execute(query).all()
    if {row.signature for row in rows} - {_digest(secret, "")}:
        raise SiftwellError(
            "Erased people cannot be recognised, since installation.key is not the one that they were blocked with.",
            "Restore that file in Siftwell's home, or lift the blocks with `siftwell erase unblock`.",
        )
    return sorted({row.digest for row in rows})
