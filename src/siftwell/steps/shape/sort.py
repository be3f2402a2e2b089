from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Annotated, Literal

from pydantic import Field

from siftwell.sql.ordering import lenient_keys, strict_key
from siftwell.sql.relation import Relation, SortKey
from siftwell.steps.base import MAIN_PORT, Step
from siftwell.steps.context import Context, for_each, scope_of
from siftwell.steps.settings import Input, one_or_more


class Sort(Step):
    """Puts rows in order. Ties keep the order they had, and missing values go last.

    Numbers and dates sort as such, and a stray word among them stops the run. Text sorts by
    Unicode code point, so capitals come first.
    """

    input: Input
    """The rows to sort."""
    by: Annotated[list[str], one_or_more(str), Field(min_length=1, title="Sort by")]
    """The columns, most important first, each optionally followed by `asc` or `desc`."""
    non_numeric: Literal["stop", "last"] = "stop"
    """With `last`, stray words come after the numbers or dates, and a column with two readings sorts as text."""

    def summary(self) -> str:
        return f"Sort by {', '.join(self.by)}"

    def build(self, context: Context) -> Mapping[str, Relation]:
        scope = scope_of(context, self.input)

        def key(_: int, item: str) -> list[SortKey]:
            directed = re.fullmatch(r"(.+?)\s+(asc|desc)(?:ending)?", item, re.IGNORECASE | re.DOTALL)
            name, direction = directed.groups() if directed and item not in scope.input.columns else (item, "asc")
            value, descending = scope.input.column(name), direction.lower() == "desc"
            if self.non_numeric == "last":
                return lenient_keys(scope, value, descending)
            return [strict_key(scope, value, descending)]

        keys = [one for some in for_each(context, "by", enumerate(self.by), key) for one in some]
        return {MAIN_PORT: scope.relation(scope.input.columns, [*keys, *scope.input.order])}
