"""What a `validate` step leaves for the steps after it that need to know its rules."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from siftwell.sql.expr import Ref
from siftwell.sql.nodes import Node
from siftwell.sql.relation import Relation
from siftwell.steps.context import Context
from siftwell.steps.quality._rules import Rule, RuleSetUse


@dataclass(frozen=True, eq=False)
class Judgement:
    rows: Relation  # all of them; the verdicts are among the columns of its node
    verdicts: Mapping[str, Ref]
    rules: Sequence[Rule]
    rule_sets: Sequence[RuleSetUse]
    results: frozenset[Ref]  # the columns that the step adds to the rows
    passes_on: bool  # whether the rows that pass are written somewhere


# Rows that come out of these are still the same rows, and not a summary of them.
_ROW_BY_ROW = (
    *("add_column", "branch", "convert", "distinct", "filter", "map_to_target", "sort", "split", "transform", "union"),
    *("label", "validate_addresses", "validate_emails", "validate_phones"),
)


def passes_on(context: Context) -> bool:
    return any(type(step).__name__ in ("Export", "Snapshot") for step in context.neighbours("passing", _ROW_BY_ROW))


def judgements(context: Context) -> dict[Node, Judgement]:
    return context.shared("judgements", dict[Node, Judgement])
