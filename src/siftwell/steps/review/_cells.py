"""Between a workflow's values and the text that a review set keeps."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial

import pyarrow as pa
import pyarrow.compute as pc

from siftwell.review import values
from siftwell.review.layout import KEY_JOINT, SHORTENINGS, ColumnType
from siftwell.review.sets import SetInfo
from siftwell.sql.coerce import as_text
from siftwell.sql.expr import Expr, Ref, call, op
from siftwell.sql.nodes import Join, Scan
from siftwell.sql.relation import Relation, Role, SortKey, Value
from siftwell.sql.scope import Scope
from siftwell.sql.tables import ArrowInput
from siftwell.sql.text import views
from siftwell.sql.text.origin import Evidence, Origin
from siftwell.sql.text.spellings import Conventions
from siftwell.sql.types import BOOLEAN, INTEGER, TEXT, Family, Kind

FAMILIES: dict[ColumnType, Family] = {"boolean": "boolean", "date": "date", "decimal": "number", "integer": "number"}
_TYPES: dict[Kind, ColumnType] = {
    "boolean": "boolean",
    "date": "date",
    "datetime": "date",
    "decimal": "decimal",
    "integer": "integer",
}
_MOST_EVIDENCE = 1000


def cell_text(scope: Scope, value: Value) -> Value:
    """Plainly spelled where it converts, and otherwise as it was written."""
    if value.origin and value.role is Role.COMPUTED:  # a dataset keeps a column with a stray word as it was written
        value = replace(value, role=Role.LOADED)
    text = views.for_matching(scope, value) if value.type == TEXT else as_text(scope, value)
    return Value(scope.let(call("nullif", text, "")), TEXT, Role.DECLARED, label=value.label)


def key_of(scope: Scope, columns: Iterable[str], info: SetInfo | None) -> Value:
    """As `layout.key_text` spells it, once the set exists."""
    parts = []
    for name in columns:
        part: Expr = call("coalesce", cell_text(scope, scope.input.column(name)), "")
        known = info.definition.find(name) if info else None
        for pattern, replacement in SHORTENINGS[known.type if known else "string"]:
            part = op("re2_replace", part, pattern, replacement)
        parts.append(part)
    return Value(scope.let(call("concat_ws", KEY_JOINT, *parts)), TEXT, Role.DECLARED)


def conventions_of(value: Value) -> Conventions | None:
    """By which its `cell_text` is still to be read."""
    if value.origin is None:
        return value.conventions
    reading = value.origin.likeliest
    respelled = value.role is not Role.DECLARED and reading.prevails and not reading.ambiguous
    return None if respelled else value.origin.conventions


def likely_type(value: Value) -> ColumnType | None:
    """None if only the values can tell."""
    if value.type != TEXT or value.role is Role.DECLARED:
        return _TYPES.get(value.type.kind, "string")
    if not (value.origin and value.origin.evidence.values):
        spelled_otherwise = value.conventions and (value.conventions.decimal_comma or value.conventions.doubt_points)
        return "string" if spelled_otherwise else None
    reading = value.origin.likeliest
    return _TYPES.get(reading.type.kind, "string") if reading.prevails and not reading.ambiguous else "string"


def settled_type(likely: ColumnType | None, texts: values.Texts, *, is_key: bool) -> ColumnType:
    """The type for a new column. Good values that it could not hold, such as microseconds, make it text.

    So do keys that it would not tell apart, such as the sections `1.1` and `1.10`.
    """
    texts = pc.unique(texts).drop_null()
    kinds: list[ColumnType] = ["integer", "decimal", "date", "boolean"]
    fitting = {type: values.count_fitting(type, texts) for type in kinds if likely != "string"}
    if likely is None:
        likely = next((type for type in kinds if 2 * fitting[type] > len(texts)), "string")
    if likely == "integer" and fitting["decimal"] > fitting["integer"]:
        likely = "decimal"
    shapes = {"integer": r"-?[\d.]*\d", "decimal": r"-?\d*\.?\d+", "date": r"[\d-]{10}[T ][\d:]{8}\.\d+Z?"}
    if likely in shapes:
        unfit = texts.filter(values.misfits(likely, texts))
        if pc.any(pc.match_substring_regex(unfit, f"^{shapes[likely]}$")).as_py():
            return "string"
    if is_key and likely == "decimal" and len(pc.unique(values.shortest_texts(likely, texts))) < len(texts):
        return "string"
    return likely


def table_of(columns: Mapping[str, values.Texts], role: Role = Role.DECLARED) -> Relation:
    known = {pa.int64(): INTEGER, pa.bool_(): BOOLEAN}
    refs = {name: Value(Ref(), known.get(cells.type, TEXT), role) for name, cells in columns.items()}
    table = ArrowInput.of(list(columns.values()))
    scan = Scan(table, {value.ref: value.type for value in refs.values()}, table.table.num_rows)
    return Relation(scan, refs, (SortKey(scan.position),))


def stored_rows(
    cells: Mapping[str, tuple[ColumnType | None, values.Texts]], conventions: Mapping[str, Conventions]
) -> Relation:
    """As a file's columns are: text with every digit, which has its type wherever that is needed."""
    rows = table_of({name: texts for name, (_, texts) in cells.items()})
    columns = dict(rows.columns)
    for name, (type, texts) in cells.items():
        if type == "string":
            columns[name] = replace(columns[name], role=Role.COMPUTED, conventions=conventions.get(name))
        elif type:
            evidence = cache(partial(_evidence, type, texts))
            origin = Origin(lambda: rows.node, columns[name].ref, evidence, Conventions(decimal_comma=False))
            columns[name] = replace(columns[name], role=Role.PLAIN, origin=origin, respelled=True)
    return replace(rows, columns=columns)


def _evidence(type: ColumnType, texts: values.Texts) -> Evidence:
    """One value that stands for all that fit, and some of those that do not."""
    unfit = values.misfits(type, texts)
    fitting = pc.utf8_trim(texts.filter(pc.invert(unfit)), " ")

    def longest(pattern: str) -> int:
        return pc.max(pc.binary_length(pc.replace_substring_regex(fitting, pattern, ""))).as_py() or 0

    if type == "decimal":
        proof = "9" * max(longest(r"^-|\..*"), 1) + "." + "9" * max(longest(r"^[^.]*\.?"), 1)
    elif type == "date":
        proof = "2000-01-01" + " 00:00:00" * (longest("^$") > len("2000-01-01"))
    else:
        proof = "true" if type == "boolean" else "9" * 18
    strays = pc.unique(texts.filter(unfit))[:_MOST_EVIDENCE].to_pylist()
    return Evidence(Counter({proof: _MOST_EVIDENCE + 1, **{stray.strip(" "): 1 for stray in strays}}), complete=True)


def with_key_among(scope: Scope, key: Value, keys: Sequence[str], columns: Mapping[str, Expr]) -> Relation:
    """These texts of the rows that have one of the keys, in no order."""
    rows = scope.relation({name: Value(expr, getattr(expr, "type", TEXT)) for name, expr in columns.items()}, ())
    table = table_of({"key": values.texts_of(keys)})
    theirs = table.columns["key"].ref
    return replace(rows, node=Join(rows.node, table.node, "INNER", ((key.ref, theirs),), frozenset([theirs])))
