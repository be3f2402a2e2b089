"""What the steps that check contact details share."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from siftwell.errors import WorkflowError, quoted
from siftwell.sql.coerce import as_text
from siftwell.sql.expr import Expr, op, sql
from siftwell.sql.knowledge import Rows
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation, Value, loosely
from siftwell.sql.scope import Scope
from siftwell.sql.types import TEXT
from siftwell.steps.context import Context
from siftwell.steps.findings import Findings, Note

PREFIX_HINT = "Set `prefix` to name the new columns otherwise."


def written(scope: Scope, column: str) -> Expr:
    """A column's text as it stands. Digits that a spreadsheet stored as a number get no `.0`."""
    value = scope.input.column(column)
    if value.type == TEXT:
        return value.bare
    text = as_text(scope, value)
    return op("remove", text, r"\.0+$") if value.type.family == "number" else text.bare


def refuse_taken(rows: Relation, names: list[str], hint: str) -> None:
    taken = {loosely(name): name for name in rows.columns}
    for name in names:
        if loosely(name) in taken:
            raise WorkflowError(f"There already is a column {quoted(taken[loosely(name)])}.", hint)
        taken[loosely(name)] = name


def with_columns(scope: Scope, added: Mapping[str, Value]) -> Relation:
    refuse_taken(scope.input, list(added), PREFIX_HINT)
    return scope.relation({**scope.input.columns, **added})


def note_rows(context: Context, rows: Relation, condition: Expr, say: Callable[[int], str]) -> None:
    """Tell the user how many rows meet a condition, if any do."""
    step = context.step

    def record(answer: Rows, findings: Findings) -> None:
        if count := answer[0][0]:
            findings.notes.append(Note(step, say(count), count))

    context.observe(Query(rows.totals(rows=sql("count(CASE WHEN {0} THEN 1 END)", condition))), record)
