from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from siftwell.access.confinement import located
from siftwell.errors import WorkflowError, counted, quoted
from siftwell.formats.opening import prepare_writing
from siftwell.formats.registry import why_gathered
from siftwell.sql.knowledge import Rows
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation, Value
from siftwell.steps.base import Action
from siftwell.steps.context import Context, FileDelivery, scope_of
from siftwell.steps.findings import Findings, Note
from siftwell.steps.io._table_settings import ToTable
from siftwell.steps.secrets import Encryption, StoredKey, public_key
from siftwell.steps.settings import Character, Encoding, File, Input, Name, one_or_more


def _database_style(name: str) -> str:
    words = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", name)
    return "_".join(re.findall(r"[^\W_]+", words)).upper() or name


_STYLES: dict[str, Callable[[str], str]] = {
    "none": str,
    "database": _database_style,
    "lower": str.lower,
    "upper": str.upper,
    "humanized": lambda name: name.replace("_", " ").strip().capitalize() or name,
}
_FOR_TABLES = {*ToTable.model_fields, *Action.model_fields, "input", "column_style", "password"}


class Export(ToTable, Action, Encryption):
    """Writes a table to delimited text, JSON, JSON Lines, Parquet or Excel, or to a [database](../databases.md).

    The file appears whole, or the rows in one transaction, and only once every output of the run has been computed.
    """

    ports: ClassVar = {"rejected": "The rows that a database's table does not take, each with its `reason`."}

    input: Input
    """The rows to write."""
    file: File | None = Field(
        None, examples=["result.xlsx", "result.csv", "result.parquet", "result_${yyyy-MM-dd}.csv"]
    )
    """The file, relative to the workflow. Missing folders are created. A further ending, like .gz, packs it."""
    format: str | None = None
    """csv, tsv, psv, json, jsonl, parquet, xlsx or xls, if the file's ending does not say."""
    overwrite: bool = False
    """Replace the file if it exists. Otherwise that stops the run."""
    column_style: Literal["none", "database", "lower", "upper", "humanized"] = "none"
    """`database` turns `firstName` or `First name` into `FIRST_NAME`; `humanized` turns that into `First name`."""
    encoding: Encoding | None = None
    """The character set of a text format; UTF-8 if not set. A character that it lacks stops the run."""
    delimiter: Character | None = None
    """The delimiter, if it is not the format's own."""
    header: bool = True
    """Whether delimited text starts with the names of the columns."""
    sheet: Name | None = None
    """The name of a workbook's sheet; `Sheet1` if not set."""
    recipients: Annotated[list[File | StoredKey], one_or_more(File | StoredKey)] = Field(default_factory=list)
    """For .gpg and .pgp: the public keys of those who are to open it, each a file or `{stored: NAME}`."""
    exact: bool = False
    """For machine feeds: do not put an apostrophe before cells that a spreadsheet would run as formulas."""

    def summary(self) -> str:
        if self.table:
            return f"{self.mode.replace('_', ' ').capitalize()} rows in the table {self.table}"
        return f"Write {self.file}" + (f" to {self.system}" if self.system else "")

    def gathering(self) -> str | None:
        if self.table:
            return "they go to the database in one transaction"
        return why_gathered(self.file or "", self.format, self.encoding, writing=True)

    def build(self, context: Context) -> Mapping[str, Relation]:
        scope = scope_of(context, self.input)
        with context.at("column_style"):
            scope.expose(self._styled(scope.input.columns))
        if self.table:
            from siftwell.steps.io._table_export import export

            self.refuse_settings(context, Export.model_fields.keys() - _FOR_TABLES, "an export to a table")
            return export(context, self, self.table_system(context, self.password), scope)
        if self.file is None:
            raise WorkflowError("The setting `file` or `table` is missing.")
        self.refuse_settings(context, ToTable.model_fields.keys() - {"system"}, "an export to a file")
        if context.is_connected("rejected"):
            raise WorkflowError("Only an export to a `table` has rejected rows.")
        if self.delimiter in ("", '"'):
            with context.at("delimiter"):
                raise WorkflowError("The delimiter of an output cannot be a quote, or none.")
        with context.at("recipients"):
            recipients = tuple(public_key(context, one) for one in self.recipients)
        # A password in a pipe can be read only once.
        keys = context.knowledge.remember("keys", lambda: replace(self.revealed_keys(context), recipients=recipients))
        with context.at("file"):
            target = Path(self.file) if self.system else located(context.path(""), self.file, writing=True)
            options = self.model_dump(include={"encoding", "delimiter", "header", "sheet", "exact"})
            writing = prepare_writing(scope, target, self.format, keys, context.tools, **options)
            if self.system:
                from siftwell.steps.io._remote_export import RemoteDelivery

                whole = self.gathering() is None
                context.deliver(
                    RemoteDelivery.of(context, self.system, self.file, self.overwrite, writing, whole=whole)
                )
            else:
                context.deliver(FileDelivery(target, self.overwrite, writing))
        if writing.escaped:
            context.observe(Query(writing.escaped), partial(_note_escapes, context.step))
        return {}

    def _styled(self, columns: Mapping[str, Value]) -> dict[str, Value]:
        originals: dict[str, str] = {}
        for name in columns:
            styled = _STYLES[self.column_style](name)
            if (other := originals.setdefault(styled, name)) != name:
                raise WorkflowError(f"{quoted(other)} and {quoted(name)} would both become {quoted(styled)}.")
        return {styled: columns[name] for styled, name in originals.items()}


def _note_escapes(step: str, rows: Rows, findings: Findings) -> None:
    if count := rows[0][0]:
        text = f"Put an apostrophe before {counted(count, 'cell')} that a spreadsheet would run as a formula."
        findings.notes.append(Note(step, text, count))
