"""Candidate keys: a column, or else a pair of columns, that is never missing and never repeats."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import islice

from siftwell.profiling.model import ColumnProfile, Profile
from siftwell.profiling.queries import Means, Slot, grouped
from siftwell.sql.expr import sql
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation, Value
from siftwell.sql.types import INTEGER

_MOST_PAIRS = 12  # each costs as much as profiling a column
_NO_KEYS = ("float", "list", "record")


def find_keys(means: Means, rows: Relation, part: Value | None, profiles: Mapping[Slot, Profile]) -> None:
    """`rows` has the text of each column, and `profiles` is by the key of each part."""
    pairs: dict[tuple[str, str], None] = {}
    for profile in profiles.values():
        if profile.rows > 1:
            profile.keys = [[one.name] for one in _complete(profile) if one.distinct == profile.rows]
            pairs |= {} if profile.keys else dict.fromkeys(islice(_possible_pairs(profile), _MOST_PAIRS))
    tried = list(pairs)[:_MOST_PAIRS]
    parts = {"part": part} if part else {}
    queries = []
    for first, second in tried:
        combinations = grouped(
            means.scope(rows), {**parts, "first": rows.columns[first], "second": rows.columns[second]}
        )
        queries.append(Query(grouped(means.scope(combinations), parts, count=Value(sql("count(*)"), INTEGER))))
    keyless = {slot for slot, profile in profiles.items() if profile.rows > 1 and not profile.keys}
    for pair, answer in zip(tried, means.ask("pairs", *queries) if tried else [], strict=True):
        for *key, count in answer.rows():
            profile = profiles[tuple(key)]
            if tuple(key) in keyless and count == profile.rows and not any(profile[name].missing for name in pair):
                profile.keys.append(list(pair))


def _complete(profile: Profile) -> list[ColumnProfile]:
    """Amounts and measurements may happen to differ, but identify nothing."""
    return [
        column
        for column in profile.columns
        if not column.missing
        and column.type not in _NO_KEYS
        and not (column.type == "decimal" and any("." in one.format for one in column.formats))
    ]


def _possible_pairs(profile: Profile) -> Iterator[tuple[str, str]]:
    """From the left, where keys usually are. A value cannot occur more often than its partner has values."""
    columns = _complete(profile)
    for index, second in enumerate(columns):
        for first in columns[:index]:
            if first.most_common[0].rows <= second.distinct and second.most_common[0].rows <= first.distinct:
                yield first.name, second.name
