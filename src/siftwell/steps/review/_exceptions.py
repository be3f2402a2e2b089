"""The failures that people have accepted, for `validate`."""

from __future__ import annotations

from collections.abc import Mapping

from siftwell.catalog import database
from siftwell.errors import counted, quoted
from siftwell.review import memory, values
from siftwell.review.sets import SetInfo
from siftwell.review.storage import listed
from siftwell.sql.expr import Expr, Ref, all_of, call, is_true, negate, when
from siftwell.sql.knowledge import Rows
from siftwell.sql.looking_up import look_up
from siftwell.sql.planner import Query
from siftwell.sql.scope import Scope
from siftwell.steps.context import Context
from siftwell.steps.findings import Findings, Note
from siftwell.steps.review import _sets
from siftwell.steps.review._cells import key_of, table_of


def excused(context: Context, scope: Scope, verdicts: Mapping[str, Ref], name: str) -> tuple[Scope, dict[str, Ref]]:
    """An accepted failure becomes a skipped row."""

    def look() -> tuple[SetInfo, list[str], dict[str, set[str]]] | None:
        with database.reading() as db:
            info = _sets.opened(db, context, name, "reader")
            if info is None:
                return None
            return info, _sets.key_headings(info, scope.input), memory.accepted(db, info, context.knowledge.now)

    if (found := context.knowledge.remember("exceptions", look)) is None:
        _sets.note(context, f"There is no review set {quoted(name)} yet, so there are no exceptions.")
    info, key, accepted = found or (None, [], {})
    if not (rules := {rule for own in accepted.values() for rule in own if rule in verdicts}):
        return scope, dict(verdicts)
    known: dict[str, list[str | None]] = {
        "key": list(accepted),
        "rules": [listed(sorted(own)) for own in accepted.values()],
    }
    table = Scope(table_of({name: values.texts_of(cells) for name, cells in known.items()}), context.knowledge)
    scope, columns, _ = look_up(scope, [key_of(scope, key, info)], table, [table.input.columns["key"]])
    excuses: dict[str, Expr] = {
        rule: scope.let(is_true(all_of([negate(verdict), call("contains", columns["rules"], listed([rule]))])))
        for rule, verdict in verdicts.items()
        if rule in rules
    }
    step = context.step

    def record(rows: Rows, findings: Findings) -> None:
        for rule, count in zip(excuses, rows[0], strict=True):
            if count:
                findings.notes.append(
                    Note(step, f"{quoted(rule)} skipped {counted(count, 'accepted exception')}.", count)
                )

    counts = {f"n{index}": call("count", when(excuse, True)) for index, excuse in enumerate(excuses.values())}
    context.observe(Query(scope.relation({}).totals(**counts)), record)
    return scope, {**verdicts, **{rule: scope.let(when(negate(one), verdicts[rule])) for rule, one in excuses.items()}}
