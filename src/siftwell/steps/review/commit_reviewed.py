from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Literal

from siftwell.errors import Place, WorkflowError, quoted
from siftwell.sql.coerce import as_type
from siftwell.sql.relation import Relation
from siftwell.sql.types import INTEGER
from siftwell.steps.base import Action
from siftwell.steps.context import Context, scope_of
from siftwell.steps.refusals import refused_after
from siftwell.steps.review import _sets
from siftwell.steps.review._sending import Change
from siftwell.steps.settings import Input, ReviewSetName

_NAMES = ("review_id", "review_version")


class CommitReviewed(Action):
    """Marks approved rows of a review set as committed, together with the run's other outputs.

    A row that has changed since `read_reviewed` read it is never committed. One that a table's `rejected` port
    takes stays approved.
    """

    input: Input
    """Rows from `read_reviewed`, with their `review_id` and `review_version`. Other rows are passed over."""
    review_set: ReviewSetName
    """The set's code or name."""
    changed: Literal["stop", "skip"] = "stop"
    """If a row has changed: publish nothing, or deliver what was read and commit only the others."""

    def summary(self) -> str:
        return f"Commit rows of the review set {self.review_set}"

    def build(self, context: Context) -> Mapping[str, Relation]:
        scope = scope_of(context, self.input)
        info = _sets.look_at(context, self.review_set, "approver", needed=True)
        if not scope.input.columns.keys() >= set(_NAMES):
            raise WorkflowError("The input lacks `review_id` and `review_version`.", "`read_reviewed` gives them.")
        numbers = {name: scope.strictly(partial(as_type, scope, scope.input.column(name), INTEGER)) for name in _NAMES}
        entry = _sets.entry(context, self.review_set, "commit") | {"skip_changed": self.changed == "skip"}
        refused = partial(_refused_ids, context, _sets.readers(context, info), context.knowledge.place)
        context.deliver(Change(entry | {"uses_up": True}, {"versions": scope.relation(numbers, ())}, refused))
        return {}


def _refused_ids(context: Context, readers: set[str], place: Place | None) -> list[Relation]:
    found = refused_after(context, readers)
    for step in (step for step, refused in found.items() if "review_id" not in refused.columns):
        problem = f"The step {quoted(step)} has rejected rows, which without their `review_id` would be committed."
        raise WorkflowError(problem, "Keep that column up to there, and set `extra_columns: drop`.", place=place)
    return [replace(one, columns={"key": one.columns["review_id"]}) for one in found.values()]
