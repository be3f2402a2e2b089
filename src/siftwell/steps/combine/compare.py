from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from siftwell.errors import WorkflowError, counted, quoted
from siftwell.sql.coerce import as_text, constant
from siftwell.sql.expr import Expr, all_of, call, cast, missing, negate, present, when
from siftwell.sql.keys import Match
from siftwell.sql.knowledge import Rows
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation, Role, Value, named
from siftwell.sql.scope import Scope
from siftwell.sql.stacking import expanded
from siftwell.sql.types import BOOLEAN, TEXT
from siftwell.steps.base import Step
from siftwell.steps.combine._differences import Tolerance, comparable, differs
from siftwell.steps.combine._headings import aligned
from siftwell.steps.combine._keys import Keys, described, match_keys
from siftwell.steps.combine._pairing import Paired, Table, paired
from siftwell.steps.context import Context, for_each, scope_of
from siftwell.steps.findings import Findings, Note
from siftwell.steps.settings import Column, Columns, Input, short_for
from siftwell.steps.shape._columns import chosen, existing

_ROW_PORTS = ("added", "removed", "changed", "unchanged")


class Compare(Step):
    """Pairs the rows of two versions of a table by key, and gives what was added, removed and changed.

    Each file's numbers and dates are read by its own spelling, so `25/04/2019` is `2019-04-25`. As with
    `=` in a formula, the cells `10.5` and `10.50` are the same, but a code like `007` equals only itself.
    Keys are taken as they are written, and so is a column that a source declares as text, such as one of
    version numbers. Two missing values are the same, in keys too. Rows are in the order of the right
    table; removed ones in that of the left.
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
    partitions: ClassVar = (("added", "removed", "changed", "unchanged"),)
    loss: ClassVar = "merged"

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
        old, new = context.input(self.left), context.input(self.right)
        names, lone = self._paired_columns(context, old, new)
        node, left, right, cells = self._paired_rows(context, names)
        tolerances = dict(for_each(context, "tolerances", self.tolerances.items(), partial(_tolerance, new, names)))
        scope = Scope(Relation(node, right.columns, tuple(right.order)), context.knowledge)
        before = {name: left.columns[old_name] for name, old_name in names.items()}
        both = scope.let(all_of([present(left.marker), present(right.marker)]))
        changes: dict[str, Expr] = {}
        for name, pair in zip(names, cells, strict=True):
            with context.at(*(("tolerances", name) if name in tolerances else ())):
                different = differs(scope, pair, (before[name], right.columns[name]), tolerances.get(name))
            changes[name] = scope.let(all_of([both, different]))
        changed = scope.let(call("greatest", False, False, *changes.values()))
        added, removed, unchanged = missing(left.marker), missing(right.marker), all_of([both, negate(changed)])

        rows = scope.relation(right.columns)
        context.observe(Query(_counts(rows, [added, removed, changed, unchanged])), partial(_note, context.step, lone))
        counts = _counts(rows, [added, removed, changed, unchanged, *changes.values()])
        listed = _text(call("concat_ws", ", ", *(when(test, name) for name, test in changes.items()), None))
        explained = named([*right.columns.items(), ("changed_columns", listed)])
        keys = [new.name_of(key.right) for key in self.keys]
        return {
            "added": rows.where(added),
            "removed": Relation(rows.node, left.columns, tuple(left.order)).where(removed),
            "changed": Scope(rows.where(changed), context.knowledge).relation(explained),
            "unchanged": rows.where(unchanged),
            "cells": _cells(Scope(rows.where(changed), context.knowledge), keys, before, changes),
            "summary": _summary(Scope(counts, context.knowledge), list(changes), lone),
        }

    def _paired_rows(self, context: Context, names: Mapping[str, str]) -> Paired:
        """The rows side by side, carrying the cells of these columns as they are to be compared."""
        scopes = left, right = scope_of(context, self.left), scope_of(context, self.right)
        keys = match_keys(context, scopes, self.keys, self.match)
        cells = [comparable(scopes, (left.input.column(old), right.input.column(new))) for new, old in names.items()]
        return paired(
            context,
            Table(self.left, left, keys[0], [pair[0] for pair in cells]),
            Table(self.right, right, keys[1], [pair[1] for pair in cells]),
            in_order=self.repeated_keys == "in_order",
        )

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


def _counts(rows: Relation, tests: Sequence[Expr]) -> Relation:
    return rows.totals(**{str(index): call("count", when(test, 1)) for index, test in enumerate(tests)})


def _tolerance(right: Relation, pairs: Mapping[str, str], name: str, tolerance: Tolerance) -> tuple[str, Tolerance]:
    if (found := right.name_of(name)) not in pairs:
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
