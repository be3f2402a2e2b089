"""What the steps that read a file have in common."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self
from urllib.parse import quote

from pydantic import Field

from siftwell.errors import WorkflowError
from siftwell.formats.opening import Fetched
from siftwell.formats.reader import Reader
from siftwell.formats.registry import why_gathered
from siftwell.sql.relation import Relation
from siftwell.sql.types import TEXT, parse_type
from siftwell.steps.base import Settings
from siftwell.steps.context import Context, for_each, tell
from siftwell.steps.findings import Note
from siftwell.steps.io._database import statement
from siftwell.steps.io._loading import Loading
from siftwell.steps.io._parsing import Parsing
from siftwell.steps.io._table_settings import FromTable
from siftwell.steps.settings import Column, DateFormat, File, Filled, Name, TypeName, picked_from, short_for

# The settings that say where rows come from and which, as opposed to how they are spelled.
ORIGIN = {"file", *FromTable.model_fields, "topic", "messages", "on_bad_message", "on_gap"}
# Those of them after whose change a source's position means nothing.
POSITIONED = {"system", "topic", "database", "table", "query", "watermark"}


class Progress(NamedTuple):
    """How far a dataset's source has been read."""

    position: Mapping[str, Any]  # as the last load's reader left it; empty at first
    replacing: bool  # the batch will be the dataset's only one
    polled: bool = False  # a server asks again soon


class NothingNew(Exception):
    """In place of a reader, if there is nothing beyond the position."""


_ALL = "Let the dataset keep all its batches, or leave the `watermark` out."
_FOR_ANY_TEXT = {"password", "null_markers", "locale", "decimal_mark", "date_format", "watershed"}


class Declared(Settings):
    """The type of one column."""

    type: TypeName
    """text, integer, decimal, decimal(p,s), float, boolean, date, datetime or time."""
    format: DateFormat | None = None
    """For a date or datetime: the one strftime format that its values have."""


class Reading(FromTable, Parsing):
    nothing_to_read: ClassVar[str] = "It needs a `file` or `table` to read."

    file: Annotated[File, picked_from("files")] | None = None
    """The file, relative to the workflow, or a pattern such as `sales/*.csv`. Python can give a table instead."""
    types: dict[Column, Annotated[Declared, short_for(Declared, "type", str)]] = Field(default_factory=dict)
    """The types of some columns, each checked on every row."""
    as_text: bool = False
    """Keep the cells of all other columns as text, exactly as written."""
    topic: Name | None = None
    """A Kafka topic, in place of `file`. A dataset's source reads only the messages that are new to it."""
    messages: Literal["json", "text"] = "json"
    """Of a topic: `json` makes a column of each field of a message; `text` keeps it whole, in the column `value`."""
    on_bad_message: Literal["stop", "skip"] = "stop"
    """Of a topic: `skip` passes over a message that cannot be read so, and says so."""
    on_gap: Literal["stop", "go_on"] = "stop"
    """Of a topic: `go_on` accepts that Kafka has deleted messages before they were read, and says so."""

    def origin(self) -> str | None:
        """What it reads, in words."""
        table = f"the table {self.table}" if self.table else self.query and "a query"
        what = self.file or table or (self.topic and f"the topic {self.topic}")
        return what and what + (f" of {self.system}" if self.system else "")

    def why_read_whole(self) -> str | None:
        if self.reads_table or self.topic:
            return "one connection reads them"
        format = "fixed" if self.layout else self.format
        return self.file and why_gathered(self.file, format, self.encoding, writing=False)

    def reader(self, context: Context, progress: Progress | None = None) -> Reader:
        """`progress` is given only for a dataset's source. `NothingNew` may then be raised."""
        notes = context.knowledge.remember("notes", list[Note])
        try:
            return context.knowledge.remember("reader", lambda: self._open(context, progress, notes))
        finally:
            if notes:
                tell(context, lambda findings: findings.notes.extend(dict.fromkeys(notes)))

    @property
    def reads_table(self) -> bool:
        return bool(self.table or self.query or self.database)

    def lasting(self, context: Context) -> Self:
        """As a dataset's source can keep it, to read from wherever it is refreshed."""
        parts = statement(self.query, None).parts if isinstance(self.query, Filled) else ()
        if not all(isinstance(part, str) for part in parts):
            with context.at("query"):
                raise WorkflowError("A dataset's source cannot keep parameters.", "Use `source` and `snapshot`.")
        if isinstance(self.database, str) and (file := re.fullmatch("sqlite:///([^/?][^?]*)(.*)", self.database)):
            folder = quote(os.path.abspath(context.path("")))
            return self.model_copy(update={"database": f"sqlite:///{folder}/{file[1]}{file[2]}"})
        return self

    def modelled(self, context: Context, rows: Relation) -> Relation:
        if not self.reads_table:
            return rows
        from siftwell.steps.io._table_source import modelled

        return modelled(context, self, rows)

    def declared_columns(self) -> list[str]:
        return list(self.types)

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

    def _open(self, context: Context, progress: Progress | None, notes: list[Note]) -> Reader:
        if isinstance(context.given_table, Fetched):
            return self.open(context, context.given_table)
        if context.given_table is not None:
            from siftwell.formats.typed import open_frame

            return open_frame(context.step, context.given_table, context.tools)
        if self.topic:
            with context.at("topic"):
                if self.file or self.reads_table or not self.system:
                    raise WorkflowError("A `topic` needs a `system`, and no `file`.")
                from siftwell.steps.io import _messages

                fetched = _messages.fetch(context, self, progress, lambda text: notes.append(Note(context.step, text)))
                return self.open(context, fetched)
        if self.reads_table:
            from siftwell.steps.io._table_source import open_table

            self.refuse_settings(context, {"file", *Parsing.model_fields} - _FOR_ANY_TEXT, "a database's table")
            if self.watermark and progress and progress.replacing:
                raise WorkflowError("With a `watermark`, the new rows would replace all that the dataset holds.", _ALL)
            system = self.table_system(context, self.password)
            return open_table(context, self, system, progress.position if progress else {})
        self.refuse_settings(context, FromTable.model_fields.keys() - {"system"}, "a file")
        if self.file is None:
            raise WorkflowError(self.nothing_to_read)
        with context.at("file"):
            if self.system:
                from siftwell.steps.io import _remote_files

                return self.open(context, _remote_files.fetch(context, self.system, self.file, progress))
            return self.open(context, context.path(self.file))
