from __future__ import annotations

from collections.abc import Mapping

from pydantic import Field

from siftwell.sql.relation import Relation
from siftwell.steps.base import Action
from siftwell.steps.context import Context
from siftwell.steps.review._sending import Sending
from siftwell.steps.settings import Columns, Input, Name, ReviewSetName


class RecordIssues(Action):
    """Keeps an issue for each key and failed rule, and follows it from run to run.

    An [issue](../review.md#issues) is fixed once the `validate` step sees its key without that failure,
    and reopened if the failure returns.
    """

    input: Input
    """The port `failing` or `all` of a `validate` step."""
    review_set: ReviewSetName
    """The set that keeps the issues, and whose roles apply. If there is none, it is created."""
    key: Columns = Field(default_factory=list)
    """The columns by which a row is known from one run to the next. Only the first run needs them."""
    complete: bool = False
    """The source holds all rows each time, so the issues of a key that is gone are fixed too."""
    owner: Name | None = None
    """Who owns the new issues."""

    def summary(self) -> str:
        return f"Record issues in the review set {self.review_set}"

    def gathering(self) -> str | None:
        return "its issues are kept in the catalog"

    def build(self, context: Context) -> Mapping[str, Relation]:
        Sending.of(context, self.input, self.review_set, self.key).record(self.complete, self.owner)
        return {}
