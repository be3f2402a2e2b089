"""Keeps erased people out of what a step stores in a space."""

from __future__ import annotations

from dataclasses import replace

from siftwell.catalog import database, spaces
from siftwell.datasets import blocking
from siftwell.errors import counted
from siftwell.matching.secret import installation_key
from siftwell.sql.coerce import as_text
from siftwell.sql.compare import text_among
from siftwell.sql.expr import Expr, any_of, call, is_true, negate, op, sql, when
from siftwell.sql.functions.privacy import hmac
from siftwell.sql.knowledge import Rows
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation, loosely
from siftwell.sql.routines import concealed
from siftwell.sql.scope import Scope
from siftwell.steps.context import Context
from siftwell.steps.findings import Findings, Note

_AT_ONCE = 4000  # hashes in one test, which keeps it a pattern and so keeps the rows' order


def blocked_in(context: Context, rows: Relation) -> dict[str, list[str]]:
    """The hashes that are blocked in each of these columns."""

    def look_up() -> dict[str, list[str]]:
        with database.reading() as db:
            space = spaces.get(db, context.space).id
            known = blocking.columns(db, space)
            names = [name for name in rows.columns if loosely(name) in known]
            return {name: blocking.digests(db, space, loosely(name), installation_key()) for name in names}

    return context.knowledge.remember(("blocked", *rows.columns), look_up)


def without_blocked(context: Context, rows: Relation) -> Relation:
    if not (blocked := blocked_in(context, rows)):
        return rows
    scope, tests = Scope(rows, context.knowledge), list[Expr]()
    for name, digests in blocked.items():
        text = scope.let(as_text(scope, rows.column(name)))
        key = sql("({0} || {1})", blocking.PURPOSE, blocking.comparable_in_sql(text))
        digest = scope.let(call("left", hmac(key, installation_key()), blocking.DIGITS))
        nested = scope.let(when(op("fits", text, f"{blocking.NESTED}.*"), text))
        within = scope.let(blocking.digests_within(nested, concealed(installation_key().hex())))
        for group in (digests[start : start + _AT_ONCE] for start in range(0, len(digests), _AT_ONCE)):
            tests += [text_among(digest, group), op("fits", within, f".*(?:{'|'.join(group)}).*")]
    is_blocked = scope.let(is_true(any_of(tests)))
    judged, step = replace(rows, node=scope.node), context.step

    def note(counts: Rows, findings: Findings) -> None:
        if count := counts[0][0]:
            findings.notes.append(Note(step, f"Left out {counted(count, 'row')} of erased people.", count))

    context.observe(Query(judged.totals(rows=call("count", when(is_blocked, 1)))), note)
    return judged.where(negate(is_blocked))
