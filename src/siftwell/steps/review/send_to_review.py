from __future__ import annotations

from collections.abc import Mapping
from typing import Literal

from pydantic import Field

from siftwell.sql.relation import Relation
from siftwell.steps.base import Action
from siftwell.steps.context import Context, for_each
from siftwell.steps.review._sending import Sending
from siftwell.steps.settings import Column, Columns, Input, ReviewSetName


class SendToReview(Action):
    """Adds rows to a review set, where people correct and approve them.

    Each rule that a row has failed in an earlier `validate` step is shown on the cells that it reads, and
    is checked again when they are edited. A row that is or was in the [set](../review.md) is not sent again.
    """

    input: Input
    """The rows, such as those at the port `failing` of a `validate` step."""
    review_set: ReviewSetName
    """The set's code or name. If there is none, it is created from the input's columns."""
    key: Columns = Field(default_factory=list)
    """The columns by which a row is known from one run to the next. Only the first run needs them."""
    batch_by: Column | None = None
    """For a new set: the column whose values are its batches."""
    types: dict[Column, Literal["boolean", "date", "decimal", "integer", "string"]] = Field(default_factory=dict)
    """For a new set: the types of some columns, in place of those that their values suggest."""
    ignore_changes: Columns = Field(default_factory=list)
    """Columns that differ from run to run although the row is the same, besides those of `lineage`."""

    def summary(self) -> str:
        return f"Send to the review set {self.review_set}"

    def gathering(self) -> str | None:
        return "they are kept in the catalog"

    def build(self, context: Context) -> Mapping[str, Relation]:
        sending = Sending.of(context, self.input, self.review_set, self.key)
        name_of = sending.scope.input.name_of
        types = for_each(context, "types", self.types.items(), lambda name, type: (name_of(name), type))
        ignored = for_each(context, "ignore_changes", enumerate(self.ignore_changes), lambda _, name: name_of(name))
        with context.at("batch_by"):
            batch_by = name_of(self.batch_by) if self.batch_by else None
        sending.send(dict(types), ignored, batch_by)
        return {}
