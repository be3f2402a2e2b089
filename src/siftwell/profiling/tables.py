"""Profiles as tables, whose columns never depend on the data, so that snapshots of them line up."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

from siftwell.profiling.model import KINDS, ColumnProfile, Profile
from siftwell.profiling.queries import table_of
from siftwell.sql.expr import NULL
from siftwell.sql.relation import Relation, Role, Value, unique_names
from siftwell.sql.types import FLOAT, INTEGER, TEXT, Type

_Rows: TypeAlias = Iterator[tuple[Any, ...]]

_FIGURES = {
    "type": TEXT,
    **dict.fromkeys(["rows", "missing", "distinct"], INTEGER),
    **dict.fromkeys(["completeness", "uniqueness"], FLOAT),
    **dict.fromkeys(["min", "max"], TEXT),
    **dict.fromkeys(["mean", "deviation"], FLOAT),
    **dict.fromkeys(["lower_quartile", "median", "upper_quartile"], TEXT),
    **dict.fromkeys(["min_length", "max_length"], INTEGER),
    "mean_length": FLOAT,
    **dict.fromkeys(["blank", "padded", "format_count", "outlier_rows", "placeholder_rows"], INTEGER),
}
_FIRSTS = dict.fromkeys(["most_common", "least_common", "commonest_format"], TEXT)
# Texts, since they may be numbers or dates. They sort as what they spell.
_SIZES = {"min", "max", "lower_quartile", "median", "upper_quartile", "start", "end"}
_COUNTED = {"rows": INTEGER, "share": FLOAT}


def _summary(column: ColumnProfile) -> _Rows:
    firsts = [values[0].value if values else None for values in (column.most_common, column.least_common)]
    shares = [column.types.get(kind, 0) / column.present if column.present else None for kind in KINDS]
    format = column.formats[0].format if column.formats else None
    yield (*(getattr(column, name) for name in _FIGURES), *firsts, format, *shares)


def _values(column: ColumnProfile) -> _Rows:
    for end, values in (("most", column.most_common), ("least", column.least_common)):
        yield from ((end, rank, one.value, one.rows, one.rows / column.present) for rank, one in enumerate(values, 1))


def _formats(column: ColumnProfile) -> _Rows:
    return ((one.format, one.example, one.rows, one.rows / column.present) for one in column.formats)


def _histogram(column: ColumnProfile) -> _Rows:
    return ((column.histogram_of, one.start, one.end, one.rows) for one in column.histogram)


def _outliers(column: ColumnProfile) -> _Rows:
    for side, values in (("low", column.low_outliers), ("high", column.high_outliers)):
        yield from ((side, one.value, one.rows) for one in values)


def _placeholders(column: ColumnProfile) -> _Rows:
    return ((one.value, one.rows, one.rows / column.present) for one in column.placeholders)


def _each_column(
    types: Mapping[str, Type], rows: Callable[[ColumnProfile], _Rows]
) -> tuple[Mapping[str, Type], Callable[[Profile], _Rows]]:
    return {"column": TEXT, **types}, lambda profile: ((one.name, *row) for one in profile.columns for row in rows(one))


def _keys(profile: Profile) -> _Rows:
    return ((first, next(iter(rest), None)) for first, *rest in profile.keys)


def _rules(profile: Profile) -> _Rows:
    """The evidence is in the column `description`. Another name would stop the snapshots that users take of it."""
    return ((one.column, one.group, one.name, one.check, one.evidence) for one in profile.suggestions)


_TABLES = {
    "rows": _each_column({**_FIGURES, **_FIRSTS, **{f"{kind}_share": FLOAT for kind in KINDS}}, _summary),
    "values": _each_column({"common": TEXT, "rank": INTEGER, "value": TEXT, **_COUNTED}, _values),
    "formats": _each_column({"format": TEXT, "example": TEXT, **_COUNTED}, _formats),
    "histogram": _each_column({"of": TEXT, "start": TEXT, "end": TEXT, "rows": INTEGER}, _histogram),
    "outliers": _each_column({"side": TEXT, "value": TEXT, "rows": INTEGER}, _outliers),
    "placeholders": _each_column({"value": TEXT, **_COUNTED}, _placeholders),
    "keys": ({"column": TEXT, "second_column": TEXT}, _keys),
    "rules": (dict.fromkeys(["column", "group", "name", "check", "description"], TEXT), _rules),
}


def tables(profiles: Sequence[Profile], by: Sequence[str], ports: Iterable[str]) -> dict[str, Relation]:
    """Each starts with the `by` columns. One of those that has the name of a figure is renamed."""
    relations = {}
    for port in ports:
        types, rows = _TABLES[port]
        keys = dict.fromkeys(unique_names([*types, *by])[len(types) :], Value(NULL, TEXT, Role.PLAIN))
        figures = {
            name: Value(NULL, type, Role.COMPUTED if name in _SIZES else Role.DECLARED) for name, type in types.items()
        }
        relations[port] = table_of(keys | figures, ((*one.by.values(), *row) for one in profiles for row in rows(one)))
    return relations
