from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import Field

from siftwell.engines import Answer
from siftwell.errors import quoted
from siftwell.sql.expr import sql
from siftwell.sql.formula import spelled
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation
from siftwell.steps.base import Action
from siftwell.steps.context import Context, Outbox
from siftwell.steps.findings import Findings, Note
from siftwell.steps.settings import Constant, Input, Name


class FireEvent(Action):
    """Fires an event of your own, when the run publishes.

    An [automation](../automation.md#events-and-automations) can answer it with an e-mail, a webhook or
    another run. The event has the number of rows of the input, and none of their values.
    """

    input: Input
    """The rows that the event is about."""
    event: Name
    """Its name, such as `Validation failed`."""
    data: dict[Name, Constant] = Field(default_factory=dict)
    """Data items for the automations, such as `reason: Postcodes are missing`."""
    only_if_rows: bool = False
    """Fire only if the input has rows."""

    def summary(self) -> str:
        return f"Fire the event {self.event}{', if there are rows' if self.only_if_rows else ''}"

    def build(self, context: Context) -> Mapping[str, Relation]:
        from siftwell.catalog import database, names, spaces

        with database.reading() as db:
            space = spaces.get(db, context.space)
        with context.at("event"):
            name = names.valid("event", self.event)
        data = {names.storable(item): names.storable(spelled(value)) for item, value in self.data.items()}
        entry: dict[str, object] = {"catalog": database.address(), "space": space.path, "name": name, "data": data}
        context.deliver(_Firing(self, context.input(self.input).totals(rows=sql("count(*)")), entry))
        return {}


@dataclass(frozen=True)
class _Firing:
    settings: FireEvent
    counted: Relation
    entry: Mapping[str, object]
    claim = None

    def check(self, check_file: Callable[[Path, bool], None]) -> None:
        pass

    def queries(self, outbox: Outbox) -> Sequence[Query]:
        return [Query(self.counted)]

    def finish(self, step: str, answers: Sequence[Answer], outbox: Outbox, findings: Findings) -> None:
        from siftwell.catalog.events import PUBLISHER

        rows, event = answers[0].rows()[0][0], quoted(self.settings.event)
        if rows or not self.settings.only_if_rows:
            outbox.send(PUBLISHER, {**self.entry, "rows": rows}, lambda outcome: None)
            findings.notes.append(Note(step, f"Fired the event {event}."))
        else:
            findings.notes.append(Note(step, f"There are no rows, so the event {event} was not fired."))
