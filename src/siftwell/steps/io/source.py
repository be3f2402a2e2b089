from __future__ import annotations

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal

from pydantic import AfterValidator, BeforeValidator, Field, NonNegativeInt

from siftwell.errors import WorkflowError
from siftwell.formats.delimited.records import NO_DELIMITER
from siftwell.formats.reader import Reader, ReadOptions
from siftwell.formats.registry import open_file
from siftwell.sql.relation import Relation
from siftwell.sql.text.locales import locale_conventions
from siftwell.sql.text.spellings import Conventions, format_pattern
from siftwell.sql.types import TEXT, parse_type
from siftwell.steps.base import MAIN_PORT, Settings, Step
from siftwell.steps.context import Context, for_each
from siftwell.steps.io._loading import Loading
from siftwell.steps.settings import Character, Column, Encoding, File, checked, one_or_more


def _valid(check: Any) -> AfterValidator:
    return AfterValidator(checked(lambda text: (check(text), text)[1]))


TypeName = Annotated[str, _valid(parse_type)]
DateFormat = Annotated[str, _valid(format_pattern)]


class Declared(Settings):
    """The type of one column."""

    type: TypeName
    """text, integer, decimal, decimal(p,s), float, boolean, date, datetime or time."""
    format: DateFormat | None = None
    """For a date or datetime: the one strftime format that its values have."""


def _declared(value: Any) -> Any:
    return value if isinstance(value, dict | Declared) else {"type": value}


class Source(Step):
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
    format: str | None = None
    """csv or parquet, if the file's ending does not say."""
    encoding: Encoding | None = None
    """The character set. UTF-8, UTF-16 and Windows-1252 are detected."""
    delimiter: Character | None = None
    """One character, `tab`, `space`, or `none` for a single column. Comma, semicolon, tab and bar are detected."""
    quote: Character | None = None
    """The character around a cell that holds delimiters or line breaks, or `none`."""
    escape: Character | None = None
    """The character before a quote inside quotes, if such quotes are not doubled."""
    header: bool = True
    """Whether the first row names the columns. If not, they are `column_1`, `column_2`, ..."""
    skip_rows: NonNegativeInt | None = None
    """The number of lines above the table. Titles are detected; 0 turns that off."""
    footer_rows: NonNegativeInt | None = None
    """The number of lines to leave out below the table, not counting empty ones."""
    types: dict[Column, Annotated[Declared, BeforeValidator(_declared, json_schema_input_type=Declared | str)]] = Field(
        default_factory=dict
    )
    """The types of some columns, each checked on every row."""
    as_text: bool = False
    """Keep the cells of all other columns as text, exactly as written."""
    null_markers: Annotated[list[str], one_or_more(str)] = Field(default_factory=list)
    """Texts that mean a missing value, such as `NA`. An empty cell always does."""
    locale: Annotated[str, _valid(locale_conventions)] | None = None
    """Whose spelling the numbers and dates follow, such as `en-GB` or `de-DE`."""
    decimal_mark: Literal[".", ","] | None = None
    """The decimal mark, if it is not the locale's."""
    date_format: DateFormat | None = None
    """The strftime format of the dates. A column in which no value has it is read as usual."""

    def summary(self) -> str:
        return f"Read {self.file or 'a table from Python'}"

    def build(self, context: Context) -> Mapping[str, Relation]:
        reader = context.knowledge.remember("reader", lambda: self._open(context))
        loading = Loading(context, reader, self.null_markers, self._conventions())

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

    def _open(self, context: Context) -> Reader:
        if context.given_table is not None:
            from siftwell.formats.typed import open_frame

            return open_frame(context.step, context.given_table, context.tools)
        if self.file is None:
            raise WorkflowError("The setting `file` is missing.")
        if self.delimiter and self.delimiter in ('"' if self.quote is None else self.quote, self.escape):
            raise WorkflowError("The delimiter cannot also be the quote or the escape character.")
        options = ReadOptions(
            encoding="utf-8" if self.encoding == "utf-8-sig" else self.encoding,
            delimiter=NO_DELIMITER if self.delimiter == "" else self.delimiter,
            quote=self.quote,
            escape=self.escape,
            header=self.header,
            skip_rows=self.skip_rows,
            footer_rows=self.footer_rows,
            keeps_rejects=context.is_connected("rejected"),
        )
        with context.at("file"):
            return open_file(context.path(self.file), self.format, options, context.tools)

    def _conventions(self) -> Conventions:
        local = locale_conventions(self.locale) if self.locale else Conventions()
        comma = self.decimal_mark == "," if self.decimal_mark else local.decimal_comma
        return Conventions(decimal_comma=comma, date_order=local.date_order, date_format=self.date_format)
