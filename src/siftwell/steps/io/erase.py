from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from pydantic import Field

from siftwell.engines import Answer
from siftwell.sql.coerce import as_text
from siftwell.sql.expr import call, sql
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation
from siftwell.sql.tables import ParquetFile
from siftwell.steps.base import Action
from siftwell.steps.context import Context, Outbox, scope_of
from siftwell.steps.findings import Findings, Note
from siftwell.steps.settings import Column, Input, Name, one_or_more


class Erase(Action):
    """Erases the people in its input from everything that the space keeps, and leaves a receipt.

    It cannot be undone. It [erases](../erasure.md) when the run publishes, before the run's other changes.
    On the server, only an administrator of the space can put it in a workflow.
    """

    input: Input
    """The people to erase, such as a dataset of requests."""
    key: Column
    """The column with their keys. Rows are erased from every table that has a column of this name."""
    also_named: Annotated[list[Name], one_or_more(Name)] = Field(default_factory=list)
    """The names that this column has in other tables."""
    block: bool = False
    """Keep these keys from being loaded again."""
    keep_files: bool = False
    """List the failed drops and the exports that hold the people, instead of deleting them."""
    reference: str = ""
    """A note for the receipt."""

    def summary(self) -> str:
        return f"Erase the people with these values of {self.key}"

    def build(self, context: Context) -> Mapping[str, Relation]:
        from siftwell.catalog import database, spaces

        with database.reading() as db:
            space = spaces.get(db, context.space)
        scope = scope_of(context, self.input)
        with context.at("key"):
            name = scope.input.name_of(self.key)
        keys = scope.relation({"key": as_text(scope, scope.input.column(name))})
        entry = {"space": space.path, "columns": [name, *self.also_named]}
        entry |= self.model_dump(include={"block", "keep_files", "reference"})
        context.deliver(_Erasing(keys.where(sql("({0} <> '')", call("trim", keys.columns["key"]))), entry))
        return {}


@dataclass
class _Erasing:
    keys: Relation
    entry: Mapping[str, object]
    _file: Path = field(init=False)
    claim = None
    caveat = "An erasure stays, also if the rest of the run then fails to publish."

    def check(self, check_file: Callable[[Path, bool], None]) -> None:
        pass

    def queries(self, outbox: Outbox) -> Sequence[Query]:
        self._file = outbox.outgoing_file()
        return [Query(self.keys, ParquetFile(self._file))]

    def finish(self, step: str, answers: Sequence[Answer], outbox: Outbox, findings: Findings) -> None:
        def done(receipt: int) -> None:
            findings.notes.append(Note(step, f"Erased the people. Receipt {receipt} lists what could not be reached."))

        if answers[0].count:
            outbox.send("siftwell.erasure.interface:publish", {**self.entry, "file": str(self._file)}, done, "files")
        else:
            findings.notes.append(Note(step, "There is nobody to erase."))
