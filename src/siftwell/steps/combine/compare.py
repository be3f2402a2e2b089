from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from siftwell.errors import DataError, WorkflowError, counted, quoted
from siftwell.sql.coerce import as_text, constant
from siftwell.sql.expr import Expr, Ref, all_of, call, cast, missing, negate, present, sql, when
from siftwell.sql.keys import Match
from siftwell.sql.knowledge import Rows
from siftwell.sql.nodes import Aggregate, Join, Measure
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation, Role, Value, named
from siftwell.sql.scope import Scope
from siftwell.sql.sides import Side, key_pairs
from siftwell.sql.stacking import expanded
from siftwell.sql.types import BOOLEAN, INTEGER, TEXT
from siftwell.steps.base import Step
from siftwell.steps.combine._differences import Tolerance, comparable, differs
from siftwell.steps.combine._headings import aligned
from siftwell.steps.combine._keys import Keys, described, match_keys, shown
from siftwell.steps.context import Context, for_each, scope_of
from siftwell.steps.findings import Findings, Note
from siftwell.steps.settings import Column, Columns, Input, short_for
from siftwell.steps.shape._columns import chosen, existing

_ROW_PORTS = ("added", "removed", "changed", "unchanged")


class Compare(Step):
    """Pairs the rows of two versions of a table by key, and gives what was added, removed and changed.

    Cells are compared as they are written, once each file's own spelling of numbers and dates is made
    plain: `25/04/2019` is `2019-04-25`, but `1.1` is not `1.10` unless the column has a tolerance. Two
    missing values are the same, in keys too. Rows are in the order of the right table; removed ones in
    that of the left.
    """

    input_settings: ClassVar = ("left", "right")
    ports: ClassVar = {
        "added": "The right rows whose key the left table lacks.",
        "removed": "The left rows whose key the right table lacks.",
        "changed": "The right rows that differ from their left row, with the column `changed_columns`.",
        "unchanged": "The right rows that do not.",
        "cells": "One row for each changed cell: the keys, `column`, and the texts `before` and `after`.",
        "summary": "`change`, `column` and `count`: for the rows, each compared column, and each that one side lacks.",
    }

    left: Input
    """The earlier or expected table."""
    right: Input
    """The later or actual table."""
    keys: Annotated[Keys, Field(min_length=1)]
    """Names that both sides have, or pairs like `{left: id, right: customer_id}`."""
    match: Match = "exact"
    """For the keys: `ignore_datatype` lets `1`, `01` and `1.0` match; `case_insensitive` lets `ABC` match `abc`."""
    repeated_keys: Literal["stop", "in_order"] = "stop"
    """What a key that a table has twice does. `in_order` pairs its first rows, then its second rows, and so on."""
    columns: Columns = Field(default_factory=list)
    """The columns to compare; if not set, all that both tables have."""
    ignore: Columns = Field(default_factory=list)
    """The columns not to compare."""
    tolerances: dict[Column, Annotated[Tolerance, short_for(Tolerance, "absolute", float)]] = Field(
        default_factory=dict
    )
    """Columns, each with the greatest difference that is no change, or with its settings."""

    def summary(self) -> str:
        return f"Compare {self.left} with {self.right} by {described(self.keys)}"

    def build(self, context: Context) -> Mapping[str, Relation]:
        scopes = scope_of(context, self.left), scope_of(context, self.right)
        keys = match_keys(context, scopes, self.keys, self.match)
        pairs, lone = self._paired_columns(context, scopes[0].input, scopes[1].input)
        tolerances = dict(
            for_each(context, "tolerances", self.tolerances.items(), partial(_tolerance, scopes[1], pairs))
        )
        cells = {
            new: comparable(scopes, (scopes[0].input.column(old), scopes[1].input.column(new)))
            for new, old in pairs.items()
        }
        # A side carries the cells to compare as further keys, after the real ones.
        paired_by = [self._unique(context, *side) for side in zip((self.left, self.right), scopes, keys, strict=True)]
        left, right = (
            Side(
                scope,
                [*by, *(pair[index] for pair in cells.values())],
                {name: scope.input.column(name) for name in scope.input.columns},
            )
            for index, (scope, by) in enumerate(zip(scopes, paired_by, strict=True))
        )
        width = len(paired_by[0])
        on = key_pairs(left.keys[:width], right.keys[:width])
        node = Join(left.node, right.node, "FULL", on, right.refs, missing_keys_match=True)
        scope = Scope(Relation(node, right.columns, tuple(right.order)), context.knowledge)
        both = scope.let(all_of([present(left.marker), present(right.marker)]))
        changes: dict[str, Expr] = {}
        for (new, old), *texts in zip(pairs.items(), left.keys[width:], right.keys[width:], strict=True):
            with context.at(*(("tolerances", new) if new in tolerances else ())):
                different = differs(scope, texts, [left.columns[old], right.columns[new]], tolerances.get(new))
            changes[new] = scope.let(all_of([both, different]))
        changed = scope.let(call("greatest", False, False, *changes.values()))
        tests = [missing(left.marker), missing(right.marker), changed, all_of([both, negate(changed)])]
        kinds = dict(zip(_ROW_PORTS, tests, strict=True))

        listed = call("concat_ws", ", ", *(when(test, name) for name, test in changes.items()), None)
        explained = scope.relation(named([*right.columns.items(), ("changed_columns", _text(listed))]))
        rows = replace(explained, columns=right.columns)
        counts = rows.totals(
            **{str(n): call("count", when(test, 1)) for n, test in enumerate([*tests, *changes.values()])}
        )
        row_counts = replace(counts, columns=dict(list(counts.columns.items())[: len(tests)]))
        context.observe(Query(row_counts), partial(_note, context.step, lone))
        key_names = [scopes[1].input.name_of(key.right) for key in self.keys]
        before = {new: left.columns[old] for new, old in pairs.items()}
        return {
            "added": rows.where(kinds["added"]),
            "removed": Relation(rows.node, left.columns, tuple(left.order)).where(kinds["removed"]),
            "changed": explained.where(changed),
            "unchanged": rows.where(kinds["unchanged"]),
            "cells": _cells(Scope(rows.where(changed), context.knowledge), key_names, before, changes),
            "summary": _summary(Scope(counts, context.knowledge), list(changes), lone),
        }

    def _paired_columns(
        self, context: Context, left: Relation, right: Relation
    ) -> tuple[dict[str, str], list[tuple[str, str]]]:
        """The left name of each right column that is compared, and the columns that only one table has."""

        def ignored(_: int, name: str) -> list[str | None]:
            return [existing(left, name), existing(right, name) if existing(left, name) else right.name_of(name)]

        skipped = for_each(context, "ignore", enumerate(self.ignore), ignored)
        skipped += [[left.name_of(key.left), right.name_of(key.right)] for key in self.keys]
        old, new = (
            dict.fromkeys(name for name in table.columns if name not in names)
            for table, names in zip((left, right), zip(*skipped, strict=True), strict=True)
        )
        if self.columns:
            both = zip(*(chosen(context, table, "columns", self.columns) for table in (right, left)), strict=False)
            return {name: other for name, other in both if name in new}, []
        pairs = {name: other for name, other in aligned(new, old).items() if other in old}
        matched = set(pairs.values())
        lone = [("column added", name) for name in new if name not in pairs]
        return pairs, lone + [("column removed", name) for name in old if name not in matched]

    def _unique(self, context: Context, table: str, scope: Scope, keys: Sequence[Value]) -> list[Value]:
        """What pairs each row with one other at most."""
        if self.repeated_keys == "in_order":
            return [*keys, Value(scope.rank(keys, scope.input.order), INTEGER)]

        def describe(key: str) -> DataError:
            problem = f"The key {quoted(key)} is on several rows of {quoted(table)}."
            return DataError(problem, "Add to `keys` what tells them apart, or set `repeated_keys: in_order`.")

        count = Ref()
        refs = [key.at(scope.let(key)) for key in keys]
        groups = Aggregate(scope.node, tuple(dict.fromkeys(key.ref for key in refs)), {count: Measure(sql("count(*)"))})
        repeated = Scope(Relation(groups, {}).where(sql("({0} > 1)", count)), context.knowledge)
        least = Ref()
        key = shown(repeated, [Value(key.ref, key.type) for key in refs])
        first = Relation(Aggregate(repeated.node, (), {least: Measure(call("min", key))}), {})
        with context.at("keys"):
            stop = when(present(least), context.knowledge.fault(least, describe), 0)
        context.observe(
            Query(Scope(first, context.knowledge).relation({"stop": Value(stop, INTEGER)})), lambda *_: None
        )
        return list(keys)


def _tolerance(right: Scope, pairs: Mapping[str, str], name: str, tolerance: Tolerance) -> tuple[str, Tolerance]:
    if (found := right.input.name_of(name)) not in pairs:
        raise WorkflowError(f"The column {quoted(found)} is not compared, so it has no tolerance.")
    return found, tolerance


def _text(expr: Expr | str | None) -> Value:
    return Value(cast(expr, TEXT), TEXT, Role.DECLARED)


def _cells(scope: Scope, keys: Sequence[str], before: Mapping[str, Value], changes: Mapping[str, Expr]) -> Relation:
    after = scope.input.columns
    columns = {
        "column": [_text(name) for name in changes],
        "before": [_text(as_text(scope, before[name])) for name in changes],
        "after": [_text(as_text(scope, after[name])) for name in changes],
    }
    tests = [Value(test, BOOLEAN) for test in changes.values()] or [constant(False)]
    rows = expanded(scope, {}, {"changed": tests, **{name: own or [_text(None)] for name, own in columns.items()}})
    result = named([*((name, after[name]) for name in dict.fromkeys(keys)), *list(rows.columns.items())[1:]])
    return replace(rows, columns=result).where(rows.columns["changed"])


def _summary(counts: Scope, compared: Sequence[str], lone: Sequence[tuple[str, str]]) -> Relation:
    subjects = [
        *((f"rows {kind}", None) for kind in _ROW_PORTS),
        *(("cells changed", name) for name in compared),
        *lone,
    ]
    columns = {
        "change": [_text(change) for change, _ in subjects],
        "column": [_text(name) for _, name in subjects],
        "count": [*counts.input.columns.values(), *[constant(None)] * len(lone)],
    }
    return expanded(counts, {}, columns)


def _note(step: str, lone: Sequence[tuple[str, str]], rows: Rows, findings: Findings) -> None:
    added, removed, changed, unchanged = rows[0]
    text = f"{counted(added, 'row')} added, {removed:,} removed, {changed:,} changed and {unchanged:,} unchanged."
    findings.notes.append(Note(step, text, added + removed + changed))
    if lone:
        names = ", ".join(quoted(name, 40) for _, name in lone[:10]) + (", …" if len(lone) > 10 else ".")
        findings.notes.append(Note(step, f"Not compared, since only one table has them: {names}", len(lone)))
