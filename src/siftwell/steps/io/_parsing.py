"""The settings that say how a file is to be read."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt

from siftwell.errors import WorkflowError
from siftwell.formats.delimited.records import NO_DELIMITER
from siftwell.formats.opening import Fetched, open_file
from siftwell.formats.reader import Reader, ReadOptions
from siftwell.sql import defaults
from siftwell.sql.text.locales import locale_conventions
from siftwell.sql.text.spellings import Conventions
from siftwell.steps.context import Context
from siftwell.steps.secrets import Encryption, Secret
from siftwell.steps.settings import Character, DateFormat, Encoding, File, accepted_by, one_or_more


def _check_watershed(year: int) -> None:
    if not (0 <= year < 100 or 1000 <= year <= 9900):
        raise WorkflowError("A `watershed` is a year of four digits, or a number of years from 0 to 99.")


class Parsing(Encryption):
    format: str | None = None
    """The parser, such as csv, xlsx, json or parquet, if the file's ending does not say."""
    encoding: Encoding | None = None
    """The character set. UTF-8, UTF-16 and Windows-1252 are detected."""
    delimiter: Character | None = None
    """One character, `tab`, `space`, or `none` for a single column. Comma, semicolon, tab and bar are detected."""
    quote: Character | None = None
    """The character around a cell that holds delimiters or line breaks, or `none`."""
    escape: Character | None = None
    """The character before a quote inside quotes, if such quotes are not doubled."""
    line_breaks: bool = True
    """Whether a cell in quotes can go on over several lines. If not, every line is a row of its own."""
    header: bool = True
    """Whether the first row names the columns. If not, they are `column_1`, `column_2`, ..."""
    skip_rows: NonNegativeInt | None = None
    """The number of lines above the table. Titles are detected; 0 turns that off."""
    subheader_rows: NonNegativeInt | None = None
    """The number of lines to leave out right under the header, such as one of units, not counting empty ones."""
    footer_rows: NonNegativeInt | None = None
    """The number of lines to leave out below the table, not counting empty ones."""
    sheet: str | None = None
    """The name of a workbook's sheet, or a pattern such as `*` for several. In JSON, the key of the records."""
    layout: File | None = None
    """For fixed-width text: the CSV file that gives each column's name, position and type."""
    member: File | None = None
    """Of a zip file with several files: the name of one, or a pattern such as `*.csv`."""
    key: Secret | None = None
    """For OpenPGP: where the private key is, such as `{file: key.asc}`. `password` is then its passphrase."""
    null_markers: Annotated[list[str], one_or_more(str)] = Field(default_factory=list)
    """Texts that mean a missing value, such as `NA`. An empty cell always does."""
    locale: Annotated[str, accepted_by(locale_conventions)] | None = None
    """Whose spelling the numbers and dates follow, such as `en-GB` or `de-DE`."""
    decimal_mark: Literal[".", ","] | None = None
    """The decimal mark, if it is not the locale's."""
    date_format: DateFormat | None = None
    """The strftime format of the dates. A column in which no value has it is read as usual."""
    watershed: Annotated[int, accepted_by(_check_watershed)] = 50
    """The earliest year that two digits can mean: a year such as 1930, or so many years before the run.
    If it is not set, a date of birth is never after the run's year."""

    def open(self, context: Context, path: Path | Fetched) -> Reader:
        if self.delimiter and self.delimiter in ('"' if self.quote is None else self.quote, self.escape):
            raise WorkflowError("The delimiter cannot also be the quote or the escape character.")
        keys = self.revealed_keys(context)
        options = ReadOptions(
            encoding="utf-8" if self.encoding == "utf-8-sig" else self.encoding,
            delimiter=NO_DELIMITER if self.delimiter == "" else self.delimiter,
            quote=self.quote,
            escape=self.escape,
            line_breaks=self.line_breaks,
            header=self.header,
            skip_rows=self.skip_rows,
            subheader_rows=self.subheader_rows,
            footer_rows=self.footer_rows,
            sheet=self.sheet,
            layout=context.path(self.layout) if self.layout else None,
            member=self.member,
            keys=self.key.opening(context, keys) if self.key else keys,
            declared=self.declared_columns(),
            keeps_rejects=context.is_connected("rejected"),
        )
        return open_file(path, self.format, options, context.tools)

    def declared_columns(self) -> list[str]:
        return []

    def conventions(self) -> Conventions:
        local = locale_conventions(self.locale) if self.locale else Conventions()
        comma = self.decimal_mark == "," if self.decimal_mark else local.decimal_comma
        given = "watershed" in self.model_fields_set
        watershed = self.watershed if given else defaults.watershed.get()
        return Conventions(comma, local.date_order, self.date_format, watershed=watershed, watershed_is_given=given)
