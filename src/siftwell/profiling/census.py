"""The pass over the rows. The engine counts each value once, and sums up the counts in several ways.

From the counting on, all columns share one long table, so the plan hardly grows with their number.
Only summaries come back. Numbers and dates are also set aside in a file, for `spread.py`.
"""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from siftwell.engines import Answer
from siftwell.profiling import masks
from siftwell.profiling.model import Format, Frequency
from siftwell.profiling.placeholders import SUSPECT
from siftwell.profiling.queries import Means, Slot, by_slot, grouped, least, most, picked, total
from siftwell.sql.expr import (
    Constant,
    Expr,
    Ref,
    all_of,
    any_of,
    call,
    case,
    cast,
    equal,
    missing,
    op,
    present,
    sql,
    try_cast,
    when,
)
from siftwell.sql.functions import cleaning
from siftwell.sql.nodes import Join, Series, Union
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation, SortKey, Value
from siftwell.sql.scope import Scope
from siftwell.sql.tables import ParquetFile
from siftwell.sql.text import spellings
from siftwell.sql.types import DATETIME, FLOAT, INTEGER, TEXT, list_of

_MOST_TALLIES = 24  # counting columns apart is quicker, but each count has a hash table on every thread
_NUMBER = rf"-?(?:(?:0|[1-9]\d*)(?:\.\d+)?|\.\d+)(?:{spellings.EXPONENT})?"
_COUNT = Value(sql("count(*)"), INTEGER)


class Family(IntEnum):
    TEXT = 0
    BOOLEAN = 1
    NUMBER = 2
    DATE = 3
    TIME = 4


class Stratum(NamedTuple):
    """Values of one family and length and, unless they are text, of one format, so that their texts sort as they do."""

    family: int
    format: str | None
    length: int
    suspect: str | None  # a possible placeholder, which has a stratum to itself
    rows: int
    least: str
    most: str
    low: float | None  # a number, or seconds
    high: float | None
    scaled_sum: float | None  # times SCALE, so that it cannot overflow


SCALE = 2.0**-64


@dataclass
class Census:
    """What was counted of one column."""

    strata: list[Stratum] = field(default_factory=list)
    traits: Counter[str] = field(default_factory=Counter)  # rows of text with each of `masks.TRAITS`
    repeats: dict[int, int] = field(default_factory=dict)  # how many values occur so often
    values: list[Frequency] = field(default_factory=list)  # the first few of each frequency, commonest first
    formats: list[Format] = field(default_factory=list)
    format_count: int = 0

    def rows(self, family: Family | None = None) -> int:
        return sum(stratum.rows for stratum in self.strata if family in (None, stratum.family))

    @cached_property
    def lengths(self) -> Counter[int]:
        rows: Counter[int] = Counter()
        for stratum in self.strata:
            rows[stratum.length] += stratum.rows
        return rows

    @cached_property
    def suspects(self) -> list[tuple[Frequency, int, float | None]]:
        """Possible placeholders, each with its family and size."""
        return [(Frequency(one.suspect, one.rows), one.family, one.low) for one in self.strata if one.suspect]

    @property
    def distinct(self) -> int:
        return sum(self.repeats.values())


class Count(NamedTuple):
    censuses: dict[Slot, Census]
    sizes: Relation  # slot, family, size, rows and, where the size may be rounded, value
    riders: list[Answer]


def count(
    means: Means,
    name: str,
    rows: Relation,
    texts: Sequence[Value],
    part: Value | None,
    top: int,
    riders: Sequence[Query] = (),
) -> Count:
    """`texts` and `part` are stored in `rows`. `top` is how many values and formats to keep of each.

    `riders` are other questions for the same pass.
    """
    values = _classified(means.scope(_tallied(means, rows, texts, part)))
    own = values.columns
    shapes = _shapes(means, values)
    firsts = Value(op("least_values", own["value"], top), list_of(TEXT))
    questions = [
        _strata(means.scope(shapes)),
        _formats(means, shapes, top),
        grouped(means.scope(values), picked(values, "rows"), values=_COUNT, firsts=firsts),
    ]
    sizes = _sizes(means.scope(values.where(present(own["size"]))))
    file = ParquetFile(means.knowledge.remember((name, "sizes"), means.scratch_file), kept=True)
    written, *answers = means.ask(name, Query(sizes, file), *map(Query, questions), *riders)
    strata, formats, repeats = map(by_slot, questions, answers)

    censuses = {}
    for slot in strata:
        census = censuses[slot] = Census()
        width = len(Stratum._fields)
        for row in strata[slot]:
            census.strata.append(Stratum(*row[:width]))
            census.traits.update(dict(zip(masks.TRAITS, row[width:], strict=True)))
        census.strata.sort(key=lambda one: (one.family, one.least))
        census.formats = [Format(*row[2:]) for row in sorted(formats[slot])]
        census.format_count = formats[slot][0][1]
        for times, how_many, some in sorted(repeats[slot], reverse=True):
            census.repeats[times] = how_many
            census.values += [Frequency(value, times) for value in sorted(some)]
    return Count(censuses, Relation.stored(file, sizes.columns, written.count), answers[len(questions) :])


def _tallied(means: Means, rows: Relation, texts: Sequence[Value], part: Value | None) -> Relation:
    """How often each value occurs in each slot."""
    parts = {"part": part} if part else {}
    width = -(-len(texts) // _MOST_TALLIES)
    tallies, numbers = [], []
    for first in range(0, len(texts), width):
        if width == 1:
            tallies.append(grouped(means.scope(rows), {**parts, "value": texts[first]}, rows=_COUNT))
            numbers.append(cast(Constant(first), INTEGER))
            continue
        batch = texts[first : first + width]
        series = Series(len(batch))
        scope = means.scope(Relation(Join(rows.node, series, "CROSS", (), frozenset([series.number])), {}))
        value = Value(case((equal(series.number, index), text) for index, text in enumerate(batch)), TEXT)
        tallies.append(grouped(scope, {"index": Value(series.number, INTEGER), **parts, "value": value}, rows=_COUNT))
        numbers.append(sql("({0} + {1})", series.number, first))
    columns = {"column": Value(Ref(), INTEGER)}
    sources: dict[Ref, Sequence[Expr]] = {columns["column"].ref: numbers}
    for name in (*parts, "value", "rows"):
        columns[name] = Value(Ref(), tallies[0].columns[name].type)
        sources[columns[name].ref] = [tally.columns[name].bare for tally in tallies]
    return Relation(Union(tuple(tally.node for tally in tallies), sources), columns).where(present(columns["value"]))


def _classified(scope: Scope) -> Relation:
    """Each value with its family and, as its `size`, the number or the seconds that it spells."""
    value = scope.input.columns["value"]

    def fits(pattern: str) -> Expr:
        return op("fits", value, spellings.padded(pattern))

    def seconds(text: Expr) -> Expr:
        return sql("({0} / {1})", cast(op("epoch_micros", try_cast(text, DATETIME)), FLOAT), 1e6)

    truth = all_of([sql("({0} <= 16)", op("byte_length", value)), fits(spellings.BOOLEAN_PROOF)])
    moment = case(
        [
            (fits(spellings.plain_pattern("datetime")), Family.DATE.value),
            (fits(spellings.plain_pattern("time")), Family.TIME.value),
        ],
        Family.TEXT.value,
    )
    # Most words are told by their first letter, which is cheaper than a pattern.
    looks = scope.let(
        case(
            [
                (sql("({0} >= ':')", value), when(truth, Family.BOOLEAN.value, Family.TEXT.value)),
                (fits(_NUMBER), Family.NUMBER.value),
                (any_of([call("contains", value, ":"), op("like", value, "%-__-%")]), moment),
                (all_of([op("starts_with", value, " "), truth]), Family.BOOLEAN.value),
            ],
            Family.TEXT.value,
        )
    )
    spelled = scope.let(
        case([
            (equal(looks, Family.NUMBER.value), try_cast(value, FLOAT)),
            (equal(looks, Family.DATE.value), seconds(when(call("contains", value, "  "), call("trim", value), value))),
            (equal(looks, Family.TIME.value), seconds(sql("('1970-01-01 ' || trim({0}))", value))),
        ])
    )  # fmt: skip
    # Adding zero makes one value of 0 and -0.
    size = scope.let(when(sql("(abs({0}) <= {1})", spelled, sys.float_info.max), sql("({0} + {1})", spelled, 0.0)))
    impossible = all_of([sql("({0} >= {1})", looks, Family.NUMBER.value), missing(size)])  # such as 30 February
    family = Value(when(impossible, Family.TEXT.value, looks), INTEGER)
    return scope.relation({**scope.input.columns, "family": family, "size": Value(size, FLOAT)})


def _shapes(means: Means, values: Relation) -> Relation:
    """The values of each format, summed up."""
    # Behind a filter, these columns are not among those that the engine holds for the other questions.
    scope, own = means.scope(values.where(present(values.columns["rows"]))), values.columns
    value, size = own["value"], own["size"]
    beyond_suspicion = sql("({0} >= '1' AND {0} < '9' AND {1} <> {2})", value, own["family"], Family.DATE.value)
    keys = {
        **picked(values, "family"),
        "format": Value(cleaning.formats(value), TEXT),
        "length": Value(call("length", value), INTEGER),
        "suspect": Value(case([(beyond_suspicion, None), (op("fits", value, spellings.padded(SUSPECT)), value)]), TEXT),
    }
    scaled = Value(sql("({0} * {1} * {2})", size, SCALE, own["rows"]), FLOAT)
    scope.expose({**own, "least": value, "most": value, "low": size, "high": size, "scaled_sum": scaled})
    return _summed(scope, keys)


def _summed(scope: Scope, keys: Mapping[str, Value], **more: Value) -> Relation:
    """The figures of a stratum, from those of single values or of smaller strata."""
    own = scope.input.columns
    return grouped(
        scope,
        keys,
        rows=total(own["rows"]),
        least=least(own["least"]),
        most=most(own["most"]),
        low=least(own["low"]),
        high=most(own["high"]),
        scaled_sum=Value(call("sum", own["scaled_sum"]), FLOAT),
        **more,
    )


def _strata(shapes: Scope) -> Relation:
    own = shapes.input.columns
    text = equal(own["family"], Family.TEXT.value)
    traits = {}
    for name, pattern in masks.TRAITS.items():
        among = [] if name in ("blank", "padded") else [text, missing(own["suspect"])]
        traits[name] = total(when(all_of([*among, op("fits", own["format"], pattern)]), own["rows"]))
    keys = picked(shapes.input, "family", "format", "length", "suspect")
    return _summed(shapes, keys | {"format": Value(when(text, None, own["format"]), TEXT)}, **traits)


def _formats(means: Means, shapes: Relation, top: int) -> Relation:
    own = shapes.columns
    formats = grouped(
        means.scope(shapes), picked(shapes, "format"), rows=total(own["rows"]), example=least(own["least"])
    )
    scope, own, slot = means.scope(formats), formats.columns, picked(formats)
    rank = scope.rank(slot.values(), [SortKey(own["rows"].ref, descending=True), SortKey(own["format"].ref)])
    figures = {"rank": Value(rank, INTEGER), "count": Value(scope.window(_COUNT, slot.values()), INTEGER)}
    return scope.relation({**slot, **figures, **own}).where(sql("({0} <= {1})", rank, top))


def _sizes(scope: Scope) -> Relation:
    own = scope.input.columns
    exact_up_to = when(equal(own["family"], Family.NUMBER.value), 15, len("2000-01-01 00:00:00"))
    long = when(sql("({0} > {1})", op("byte_length", own["value"]), exact_up_to), own["value"])
    return scope.relation({**picked(scope.input, "family", "size", "rows"), "value": Value(long, TEXT)})
