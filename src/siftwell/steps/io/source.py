from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import Annotated, Any, ClassVar

from pydantic import BeforeValidator, Field

from siftwell.datasets.empty import no_rows
from siftwell.errors import WorkflowError
from siftwell.formats.reader import Reader
from siftwell.sql.coerce import as_type
from siftwell.sql.relation import Relation
from siftwell.sql.scope import Scope
from siftwell.sql.text.spellings import Conventions
from siftwell.sql.types import INTEGER, TEXT, parse_type
from siftwell.steps.base import MAIN_PORT, Settings, Step
from siftwell.steps.context import Context, for_each
from siftwell.steps.io._loading import Loading
from siftwell.steps.io._parsing import DateFormat, Parsing, accepted_by
from siftwell.steps.settings import Column, File

TypeName = Annotated[str, accepted_by(parse_type)]
_REJECTED = {"line": INTEGER, "text": TEXT, "reason": TEXT}


class Declared(Settings):
    """The type of one column."""

    type: TypeName
    """text, integer, decimal, decimal(p,s), float, boolean, date, datetime or time."""
    format: DateFormat | None = None
    """For a date or datetime: the one strftime format that its values have."""


def _declared(value: Any) -> Any:
    return value if isinstance(value, dict | Declared) else {"type": value}


class Source(Step, Parsing):
    """Loads a table from delimited text or Parquet.

    Whatever is not set is detected. A line that does not fit the table or its declared types stops
    the run, unless the `rejected` port is connected.
    """

    ports: ClassVar = {
        MAIN_PORT: "The rows, in the order of the file.",
        "rejected": "The lines that do not fit, with the columns `line`, `text` and `reason`.",
    }
    input_settings: ClassVar = ()

    file: File | None = None
    """The file, relative to the workflow. Leave it out only if Python always gives this step a table."""
    types: dict[Column, Annotated[Declared, BeforeValidator(_declared, json_schema_input_type=Declared | str)]] = Field(
        default_factory=dict
    )
    """The types of some columns, each checked on every row."""
    as_text: bool = False
    """Keep the cells of all other columns as text, exactly as written."""

    def summary(self) -> str:
        return f"Read {self.file or 'a table from Python'}"

    def build(self, context: Context) -> Mapping[str, Relation]:
        if isinstance(context.given_table, Relation):
            return self._standing_in(context, context.given_table)
        reader = context.knowledge.remember("reader", lambda: self._open(context))
        loading = Loading(context, reader, self.null_markers, self.conventions())

        def declare(name: str, declared: Declared) -> None:
            type = parse_type(declared.type)
            if declared.format and type.family != "date":
                raise WorkflowError("Only a date or a datetime has a `format`.")
            loading.declare(name, type, declared.format)

        for_each(context, "types", self.types.items(), declare)
        if self.as_text:
            for name in loading.undeclared():
                loading.declare(name, TEXT)
        rows, rejected = loading.finish()
        return {MAIN_PORT: rows, "rejected": rejected}

    def _standing_in(self, context: Context, rows: Relation) -> Mapping[str, Relation]:
        """Rows that come from no file. None is rejected: one that does not fit `types` stops the run."""
        scope = Scope(rows, context.knowledge)
        columns = dict(rows.columns)
        if self.as_text:
            columns = {name: as_type(scope, value, TEXT) for name, value in columns.items()}

        def declare(name: str, declared: Declared) -> None:
            exact = Conventions(date_format=declared.format, only_date_format=True) if declared.format else None
            convert = partial(as_type, scope, rows.column(name), parse_type(declared.type), exact)
            columns[rows.name_of(name)] = scope.strictly(convert)

        for_each(context, "types", self.types.items(), declare)
        return {MAIN_PORT: scope.relation(columns), "rejected": no_rows(context.knowledge, _REJECTED)}

    def _open(self, context: Context) -> Reader:
        if context.given_table is not None:
            from siftwell.formats.typed import open_frame

            return open_frame(context.step, context.given_table, context.tools)
        if self.file is None:
            raise WorkflowError("The setting `file` is missing.")
        with context.at("file"):
            return self.open(context, context.path(self.file))
