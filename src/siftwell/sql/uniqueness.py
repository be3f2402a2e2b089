"""Whether another row has the same key."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from siftwell.sql.compare import text_among
from siftwell.sql.expr import TRUE, Expr, Ref, all_of, any_of, equal, is_true, negate, present, sql, when
from siftwell.sql.knowledge import Check, Rows
from siftwell.sql.nodes import Aggregate, Filter, Measure
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation, Value
from siftwell.sql.scope import Scope
from siftwell.sql.types import INTEGER, TEXT

_FEW = 2000  # repeated keys that can be looked for as constants


@dataclass
class _Repeats:
    """What is assumed to repeat: at first nothing."""

    keys: list[str] = field(default_factory=list)
    unlisted: bool = False

    def holds(self, rows: Rows) -> bool:
        found = sorted(row[0] for row in rows)
        if found == self.keys:
            return True
        self.unlisted = len(found) > _FEW or not all(isinstance(key, str) for key in found)
        self.keys = [] if self.unlisted else found
        return False


def is_unique(scope: Scope, keys: Sequence[Value]) -> Expr:
    """True or false, or NULL for a row with no key at all or outside the scope's population."""
    judged = any_of(map(present, keys))
    if scope.population != TRUE:
        judged = all_of([judged, is_true(scope.population)])
    repeats = scope.knowledge.remember((scope.knowledge.setting, *(key.label for key in keys)), _Repeats)
    # Counting by key shuffles the rows, and restoring a file's order costs more than all the rules.
    # So assume that the repeated keys are known, and check that in the same pass.
    hopeful = scope.input.in_stored_order and not repeats.unlisted and not _sample_repeats(scope, keys)
    if not (hopeful and scope.knowledge.take_shortcut()):
        return when(judged, equal(scope.window(sql("count(*)"), [judged, *keys]), 1))

    refs, count = tuple(dict.fromkeys(map(scope.let, keys))), Ref()
    groups = Aggregate(Filter(scope.node, judged), refs, {count: Measure(sql("count(*)"))})
    listable = len(keys) == 1 and keys[0].type == TEXT
    found = Relation(groups, {"key": Value(refs[0], TEXT) if listable else Value(count, INTEGER)})
    query = Query(found.where(sql("({0} > 1)", count)), limit=_FEW + 1)
    scope.knowledge.checks[id(repeats)] = Check(query, repeats.holds)
    return when(judged, negate(text_among(keys[0], repeats.keys)) if repeats.keys else True)


def _sample_repeats(scope: Scope, keys: Sequence[Value]) -> bool:
    origin = keys[0].origin if len(keys) == 1 and scope.population == TRUE else None
    return bool(origin and not origin.settled and max(origin.evidence.values.values(), default=0) > 1)
