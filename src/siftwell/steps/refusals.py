"""The rows that a run's exports have set aside, for the steps that would take them for delivered."""

from __future__ import annotations

from collections.abc import Set
from typing import NamedTuple

from siftwell.sql.relation import Relation
from siftwell.steps.context import Context


class _Refusal(NamedTuple):
    rows: Relation
    upstream: set[str]


def refuse(context: Context, rows: Relation) -> None:
    _refusals(context)[context.step] = _Refusal(rows, context.upstream())


def refused_after(context: Context, steps: Set[str]) -> dict[str, Relation]:
    """By export, what was refused of rows from any of these steps. It is known only once all steps are built."""
    return {name: one.rows for name, one in _refusals(context).items() if one.upstream & steps}


def _refusals(context: Context) -> dict[str, _Refusal]:
    return context.shared(_Refusal, dict[str, _Refusal])
