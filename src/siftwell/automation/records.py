"""The records of runs. A run that has come to one of its ends never changes again."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Select, func, select, update

from siftwell.access.refusals import Conflict, NotFound
from siftwell.automation.models import LogLine, Outcome, Run, RunStatus, RunSummary
from siftwell.automation.tables import runs
from siftwell.automation.timing import local
from siftwell.catalog import events
from siftwell.catalog.database import now
from siftwell.catalog.tables import workflows
from siftwell.errors import SiftwellError, counted
from siftwell.home import space_folder
from siftwell.runs.preview.models import StepProblem
from siftwell.sql.formula import spelled
from siftwell.steps.findings import Read
from siftwell.storage import kept
from siftwell.workflow import dates, parameters
from siftwell.workflow.document import Document
from siftwell.workflow.outline import Outline
from siftwell.workflow.validation import validated

KEPT_RUNS = 10  # of each workflow, whose files can be downloaded

_NAME = func.coalesce(workflows.c.name, runs.c.workflow)  # follows a workflow that is renamed
_SUMMARY = [runs.c[name] for name in RunSummary.model_fields if name != "workflow"]


def folder(space_id: int, run_id: int) -> Path:
    """With the run's own copies of its files, named by their numbers, and its report."""
    return space_folder(space_id) / "runs" / str(run_id)


def file(space_id: int, run_id: int, name: str) -> Path:
    """One of those, on this machine."""
    kept().refresh(path := folder(space_id, run_id) / name)
    return path


def named(workflow: str) -> ColumnElement[bool]:
    return _NAME.in_([workflow])


def selecting(space_id: int, *columns: ColumnElement[Any]) -> Select[Any]:
    """The newest first."""
    query: Select[Any] = select(_NAME.label("workflow"), *columns).select_from(runs.outerjoin(workflows))
    return query.where(runs.c.space_id == space_id).order_by(runs.c.id.desc())


def every(
    db: Connection, space_id: int, workflow: str | None, before: int | None, limit: int, *where: ColumnElement[bool]
) -> list[RunSummary]:
    query = selecting(space_id, *_SUMMARY).where(*where).limit(limit)
    if workflow is not None:
        query = query.where(named(workflow))
    if before is not None:
        query = query.where(runs.c.id < before)
    return [RunSummary.model_validate(row) for row in db.execute(query)]


def get(db: Connection, space_id: int, run_id: int) -> Run:
    whole = selecting(space_id, *_SUMMARY, runs.c.log, runs.c.outcome, runs.c.batches, runs.c.document)
    row = db.execute(whole.where(runs.c.id == run_id)).first()
    if row is None:
        raise NotFound("There is no such run.")
    facts, files = row._asdict(), folder(space_id, run_id)
    facts |= {"batches": _numbers(row), "used_parameters": _used_parameters(row)}
    del facts["document"]
    present = kept().files(files) if row.status not in ("queued", "running") else {}
    run = Run.model_validate({**facts.pop("outcome"), **facts, "has_report": files / "report.html" in present})
    for output in run.outputs:
        output.bytes = output.bytes if files / str(output.number) in present else None
    return run


def _used_parameters(row: Row[Any]) -> dict[str, str]:
    """They follow from what is on record, so a run has them before it starts, and however it ends."""
    values = row.parameters
    with suppress(SiftwellError), dates.scheduled_for(local(row.scheduled_for, row.zone)):  # or it fails, and says why
        document = Document(row.document, Path(row.workflow))
        values = parameters.resolve(document, validated(Outline, document.data, document, ()).parameters, values)
    return {name: spelled(value) for name, value in values.items()}


def _numbers(row: Row[Any]) -> dict[str, list[int]]:
    return {step: numbers for step, by_dataset in row.batches.items() for numbers in by_dataset.values()}


def _reading(read: Read, batches: Sequence[int]) -> str:
    """Such as `Read 5 rows from dataset 'a', batches 1 to 3, 7.`"""
    spans = [[number for _, number in span] for _, span in groupby(enumerate(batches), lambda one: one[1] - one[0])]
    listed = ", ".join(f"{span[0]} to {span[-1]}" if span[1:] else str(span[0]) for span in spans)
    which = f", {'batches' if batches[1:] else 'batch'} {listed}" if batches else ""
    return f"Read {counted(read.rows, 'row')} from {read.file}{which}."


def status(db: Connection, run_id: int) -> RunStatus | None:
    found: RunStatus | None = db.scalar(select(runs.c.status).where(runs.c.id == run_id))
    return found


def in_status(db: Connection, run_id: int, *statuses: RunStatus) -> Row[Any] | None:
    return db.execute(select(runs).where(runs.c.id == run_id, runs.c.status.in_(statuses))).first()


def targets(outcome: dict[str, Any]) -> list[str]:
    """Where a run has written rows."""
    return [output["name"] for output in outcome.get("outputs", []) if output["rows"]]


def line(text: str, step: str | None = None) -> dict[str, Any]:
    return LogLine(time=now(), step=step or None, text=text).model_dump(mode="json")


def change(db: Connection, row: Row[Any], lines: list[dict[str, Any]], **values: object) -> None:
    db.execute(update(runs).where(runs.c.id == row.id).values(log=[*row.log, *lines], **values))


def finish(db: Connection, run_id: int, end: RunStatus, outcome: Outcome, last_words: str) -> None:
    """Nothing happens to a run that has ended already."""
    if not (row := in_status(db, run_id, "queued", "running")):
        return
    lines = [
        *(line(_reading(read, _numbers(row).get(read.step, [])), read.step) for read in outcome.sources),
        *(line(note.text, note.step) for note in outcome.notes),
        *(line(f"Wrote {counted(output.rows, 'row')} to {output.name}.", output.step) for output in outcome.outputs),
        *(line(" ".join(filter(None, [one.message, one.hint])), one.step) for one in outcome.problems),
        line(last_words),
    ]
    dumped = outcome.model_dump(mode="json")
    seconds = round((now() - row.started_at).total_seconds(), 3) if row.started_at else None
    scores = [*dumped["groups"], *dumped["rules"]]
    change(db, row, lines, status=end, progress=None, waiting_for=None, seconds=seconds, outcome=dumped, scores=scores)
    step = next((one.step for one in outcome.problems if one.step), None)
    tell(db, row, "run.succeeded" if end == "done" else f"run.{end}", **({"step": step} if step else {}))
    for group in outcome.groups:
        if group.status == "red":
            tell(db, row, "rules.red", step=group.step, group=group.group, failed=group.failed, rows=group.rows)


def tell(db: Connection, row: Row[Any], kind: str, **details: object) -> None:
    """Without an error's message, which may quote a cell."""
    facts = {"run": row.id, "version": row.version, "scheduled_for": f"{row.scheduled_for.isoformat('T', 'seconds')}Z"}
    events.record(db, row.space_id, kind, row.workflow, **facts, **details)


def fail(db: Connection, run_id: int, error: SiftwellError) -> None:
    if row := in_status(db, run_id, "queued", "running"):
        finish(db, run_id, "failed", Outcome(problems=StepProblem.all_of(error)), f"Failed. {_what_is_out(row)}")


def cancel(db: Connection, space_id: int, run_id: int, by: str) -> None:
    if get(db, space_id, run_id).status == "cancelled":
        return
    row = in_status(db, run_id, "queued", "running")
    if row is None or row.publishing:
        raise Conflict("The run is publishing, and is about to end." if row else "The run has ended already.")
    finish(db, run_id, "cancelled", Outcome(), f"Cancelled by {by}. {_what_is_out(row)}")


def _what_is_out(row: Row[Any]) -> str:
    """Any of its attempts keeps an outcome just before it publishes."""
    return "If it had begun to publish, the next run finishes that." if row.outcome else "Nothing was published."


def remove_old_files(db: Connection, space_id: int, workflow: str) -> None:
    published = selecting(space_id, runs.c.id).where(named(workflow), runs.c.status.in_(["done", "stopped"]))
    for row in db.execute(published.offset(KEPT_RUNS).limit(KEPT_RUNS)):
        remove_files(space_id, row.id)


def remove_files(space_id: int, run_id: int) -> None:
    with suppress(OSError, SiftwellError):
        kept().remove(folder(space_id, run_id))
