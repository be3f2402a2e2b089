"""Finds the `validate` steps that rows have come through, and what those said of each row."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace

from siftwell.review.checking import Check
from siftwell.review.storage import JOINT
from siftwell.sql.coerce import as_text
from siftwell.sql.expr import NULL, Expr, Ref, call, cast, negate, when
from siftwell.sql.nodes import Aggregate, Join, Node, Unary, Union
from siftwell.sql.relation import Relation
from siftwell.sql.scope import Scope
from siftwell.sql.types import TEXT
from siftwell.steps.context import Context
from siftwell.steps.quality._judgements import Judgement, judgements
from siftwell.steps.review._rulebook import checks_of

_FAILED_RULES = re.compile(r"failed_rules(_\d+)?")


@dataclass
class Judged:
    direct: list[Judgement] = field(default_factory=list)  # whose verdicts the rows still carry; the last step first
    checks: dict[str, Check] = field(default_factory=dict)

    def data_columns(self, rows: Relation) -> list[str]:
        results = {ref for one in self.direct for ref in one.results}
        return [
            name for name, one in rows.columns.items() if not (one.expr in results or _FAILED_RULES.fullmatch(name))
        ]

    def as_judged(self, rows: Relation) -> list[str]:
        """The columns that no step has changed since the last `validate`."""
        then = self.direct[0].rows.columns if self.direct else {}
        return [name for name in self.data_columns(rows) if name in then and then[name].expr is rows.columns[name].expr]

    def failed(self, scope: Scope) -> Expr:
        """The names of the rules that a row fails, with `JOINT` between them. After a union, `failed_rules` tells."""
        verdicts: dict[str, list[Ref]] = {}
        for one in reversed(self.direct):
            for name, verdict in one.verdicts.items():
                verdicts.setdefault(name, []).append(verdict)
        names = [call("coalesce", *(when(negate(one), name) for one in own), None) for name, own in verdicts.items()]
        results = {ref for one in self.direct for ref in one.results}
        for name, value in scope.input.columns.items():
            if _FAILED_RULES.fullmatch(name) and value.expr not in results:
                listed = call("replace", as_text(scope, value), ", ", JOINT)
                for rule in sorted((rule for rule in self.checks if ", " in rule), key=len, reverse=True):
                    listed = call("replace", listed, rule.replace(", ", JOINT), rule)
                names.append(listed)
        return call("nullif", call("concat_ws", JOINT, *names), "") if names else cast(NULL, TEXT)

    def whole(self, context: Context, key: list[str]) -> tuple[Scope, Expr] | None:
        """All the rows that the last `validate` saw, and the rules that each failed. None if they lack the key."""
        if not (self.direct and set(key) <= self.direct[0].rows.columns.keys()):
            return None
        rows = self.direct[0].rows
        scope = Scope(replace(rows, columns={name: rows.columns[name] for name in key}), context.knowledge)
        return scope, self.failed(scope)


def judged(context: Context, node: Node) -> Judged:
    """It looks back as far as the rows stay the same rows."""
    found, known = Judged(), judgements(context)
    while True:
        if node in known:
            found.direct.append(known[node])
            found.checks = {check.name: check for check in checks_of(known[node], context)} | found.checks
        if isinstance(node, Union):
            parts = [judged(context, part).checks for part in node.parts]
            for name, check in (pair for part in parts for pair in part.items()):
                for_all = all(part.get(name) == check for part in parts)
                found.checks.setdefault(name, check if for_all else check.but(settings=None))
        if isinstance(node, Aggregate) or not isinstance(node, Unary | Join):
            return found
        node = node.inputs[0]
