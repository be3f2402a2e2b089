"""What the steps that read a file have in common."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import Field

from siftwell.errors import WorkflowError
from siftwell.formats.opening import Fetched
from siftwell.formats.reader import Reader
from siftwell.sql.types import TEXT, parse_type
from siftwell.steps.base import Settings
from siftwell.steps.context import Context, for_each
from siftwell.steps.io._loading import Loading
from siftwell.steps.io._parsing import Parsing
from siftwell.steps.settings import Column, DateFormat, File, TypeName, short_for


class Declared(Settings):
    """The type of one column."""

    type: TypeName
    """text, integer, decimal, decimal(p,s), float, boolean, date, datetime or time."""
    format: DateFormat | None = None
    """For a date or datetime: the one strftime format that its values have."""


class Reading(Parsing):
    file: File | None = None
    """The file, relative to the workflow, or a pattern such as `sales/*.csv`. Python can give a table instead."""
    types: dict[Column, Annotated[Declared, short_for(Declared, "type", str)]] = Field(default_factory=dict)
    """The types of some columns, each checked on every row."""
    as_text: bool = False
    """Keep the cells of all other columns as text, exactly as written."""

    def reader(self, context: Context, position: Mapping[str, Any] | None = None) -> Reader:
        """`position` says how far a dataset's source has been read before."""
        return context.knowledge.remember("reader", lambda: self._open(context, position or {}))

    def declare(self, context: Context, loading: Loading) -> None:
        def declare(name: str, declared: Declared) -> None:
            type = parse_type(declared.type)
            if declared.format and type.family != "date":
                raise WorkflowError("Only a date or a datetime has a `format`.")
            loading.declare(name, type, declared.format)

        for_each(context, "types", self.types.items(), declare)
        if self.as_text:
            for name in loading.undeclared():
                loading.declare(name, TEXT)

    def _open(self, context: Context, position: Mapping[str, Any]) -> Reader:
        if isinstance(context.given_table, Fetched):
            return self.open(context, context.given_table)
        if context.given_table is not None:
            from siftwell.formats.typed import open_frame

            return open_frame(context.step, context.given_table, context.tools)
        if self.file is None:
            raise WorkflowError("The setting `file` is missing.")
        with context.at("file"):
            return self.open(context, context.path(self.file))
