"""The rows of a dataset or a view, for a source."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from siftwell.catalog import database, spaces
from siftwell.datasets import batches, storage, store, views
from siftwell.datasets.batches import Batch
from siftwell.datasets.publishing import PUBLISHER, Outcome, UsedBatches
from siftwell.datasets.reading import rows_of
from siftwell.datasets.store import DatasetInfo
from siftwell.engines import Answer
from siftwell.errors import DataError, Place, WorkflowError, quoted
from siftwell.home import is_shared
from siftwell.sql.expr import sql
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation, loosely
from siftwell.sql.text.spellings import Conventions
from siftwell.steps.context import Context, Intake, Outbox, Stored, tell
from siftwell.steps.findings import Findings, Note, Read
from siftwell.steps.io import _refreshing
from siftwell.steps.io._selection import Batches
from siftwell.storage import kept


@dataclass(frozen=True)
class Choice:
    dataset: str
    batches: Batches
    delete: bool
    processed_by: str | None


@dataclass
class _Contents:
    """A dataset as the run first saw it, which is how all its steps see it."""

    dataset: DatasetInfo
    batches: dict[int, Batch]
    held: dict[int, Path] = field(default_factory=dict)  # the run's own links to the files


def dataset_rows(context: Context, choice: Choice, lineage: Sequence[str], conventions: Conventions) -> Relation:
    if refreshing := _refreshing.of(context):
        refreshing.before_reading(context, choice.dataset, _key(context, choice))
    dataset, files, used = context.knowledge.remember("batches", lambda: _take(context, choice))
    if choice.delete and not dataset.details.allow_batch_deletion:
        with context.at("delete_batches"):
            hint = "Allow it with `siftwell dataset edit --allow-batch-deletion`."
            raise WorkflowError(f"The dataset {quoted(dataset.name)} does not let runs delete its batches.", hint)
    if choice.delete or choice.batches.unprocessed:
        context.deliver(_Using(used))
    numbers = ", ".join(str(batch.number) for batch, _ in files)
    rows = sum(batch.rows for batch, _ in files)
    read = Read(context.step, f"dataset {quoted(dataset.name)}", rows, 0, 0, {"batches": numbers})
    tell(context, lambda findings: findings.sources.append(read))
    with context.at("dataset"):
        return rows_of(context.knowledge, dataset, files, lineage, conventions)


def _key(context: Context, choice: Choice) -> tuple[str, ...]:
    return "dataset", *map(loosely, spaces.split(context.space)), loosely(choice.dataset)


def _take(context: Context, choice: Choice) -> tuple[DatasetInfo, list[tuple[Batch, Path]], UsedBatches]:
    with context.at("dataset"):
        contents = context.shared(_key(context, choice), lambda: _contents(context, choice.dataset))
    workflow = choice.processed_by or context.workflow_key
    intake = context.shared(Intake, Intake)
    while True:
        processed: Mapping[int, str] = {}
        if choice.delete or choice.batches.unprocessed:
            with database.reading() as db:
                processed = batches.processed_by(db, contents.dataset, workflow)
                if choice.batches.unprocessed and not (processed or choice.processed_by):
                    _require_not_moved(Path(workflow), batches.processors(db, contents.dataset))
        with context.at("batches"):
            numbers = _chosen(context, intake, contents, choice.batches, processed)
        if not (context.checking or _reads_in_place(context)):
            storage.fetch(contents.batches[number].path for number in numbers if number not in contents.held)
        if all(_hold(context, contents, number) for number in numbers):
            break
    files = [(contents.batches[number], contents.held[number]) for number in numbers]
    fresh = tuple(number for number in numbers if number not in processed)
    for batch, file in files:
        batches.require_whole(file, batch.bytes, batch.number, contents.dataset.name)
    folder, delete = contents.dataset.folder, choice.delete
    intake.taken[context.step] = {folder: numbers}
    used = UsedBatches(folder=folder, workflow=workflow, numbers=tuple(numbers), unprocessed=fresh, delete=delete)
    return contents.dataset, files, used


def _require_not_moved(file: Path, others: Sequence[str]) -> None:
    """A workflow is known by its path, so one that has been moved or renamed would take every batch again."""
    for other in map(Path, others if file.is_absolute() else ()):
        if other.is_absolute() and (other.name == file.name or other.parent == file.parent) and not other.exists():
            problem = f"The workflow {other} has processed batches of this dataset, and is no longer there."
            hint = "If this is that workflow, set `processed_by` to that path. If not, set it to any new name."
            raise WorkflowError(problem, hint)


def _chosen(
    context: Context, intake: Intake, contents: _Contents, wanted: Batches, processed: Mapping[int, str]
) -> list[int]:
    folder, times = contents.dataset.folder, {number: batch.loaded_at for number, batch in contents.batches.items()}
    if (before := intake.taken.get(context.step)) is not None:
        if folder not in before or not times.keys() >= set(before[folder]):
            raise DataError(f"The run's batches of the dataset {quoted(contents.dataset.name)} have been deleted.")
        return before[folder]
    if wanted.unprocessed and folder in intake.only:
        if intake.only[folder] and intake.only[folder] not in times:
            raise DataError(f"Batch {intake.only[folder]} was deleted before it could be processed.")
        times = {number: time for number, time in times.items() if number == intake.only[folder]}
    return wanted.among(times, processed, context.knowledge.now)


def _contents(context: Context, name: str) -> _Contents:
    context.tools.join()  # so that an erasure waits for this run
    with database.reading() as db:
        dataset = store.get(db, spaces.get(db, context.space), name)
        return _Contents(dataset, {one.number: one for one in batches.current(db, dataset, context.knowledge.now)})


def _reads_in_place(context: Context) -> bool:
    return is_shared() and context.tools.distributed and context.tools.hold is not None


def _held(context: Context, batch: Batch) -> Path:
    if _reads_in_place(context) and context.tools.hold:
        context.tools.hold(storage.hold_of(batch.stored_as))
    elif not context.checking:
        storage.link(batch.path, link := context.tools.scratch_file())
        return link
    if not kept().exists(batch.path):
        raise FileNotFoundError
    return batch.path


def _hold(context: Context, contents: _Contents, number: int) -> bool:
    """False if the batch was deleted in this very moment. The run then begins from what there is now."""
    batch = contents.batches[number]
    try:
        if number not in contents.held:
            contents.held[number] = _held(context, batch)
    except FileNotFoundError:
        now = _contents(context, contents.dataset.name)
        if now.batches.get(number, batch.but(stored_as="")).stored_as == batch.stored_as:
            problem = f"The file of batch {number} of the dataset {quoted(now.dataset.name)} is gone."
            raise DataError(
                problem, "Restore it, or delete the batch.", data=Place(str(storage.remote(batch.path) or batch.path))
            ) from None
        contents.dataset, contents.batches, contents.held = now.dataset, now.batches, {}
        return False
    return True


@dataclass(frozen=True)
class _Using:
    """Records that the batches are processed, if the run succeeds."""

    used: UsedBatches
    claim = None

    def check(self, check_file: Callable[[Path, bool], None]) -> None:
        pass

    def queries(self, outbox: Outbox) -> Sequence[Query]:
        return []

    def finish(self, step: str, answers: Sequence[Answer], outbox: Outbox, findings: Findings) -> None:
        def done(outcome: Outcome | None) -> None:
            findings.notes += [Note(step, text) for text in (outcome.notes if outcome else [])]

        if self.used.numbers:
            outbox.send(PUBLISHER, self.used.entry(), done)


def view_rows(context: Context, view: str | Stored) -> Relation:
    def look_up() -> Stored:
        if isinstance(view, Stored):
            return view
        with database.reading() as db:
            found = views.definition(db, spaces.get(db, context.space), view)
        return Stored(views.title(found.name), found.document, found.space, found.output, sealed=found.shared)

    with context.at("view"):
        stored = context.knowledge.remember("view", look_up)
        [rows] = context.include(stored, {}, {}, str(stored.output)).values()
    if not stored.sealed:
        return rows
    step, title = context.step, views.title(str(view))
    counted = Query(rows.totals(rows=sql("count(*)")))
    context.observe(counted, lambda found, findings: findings.sources.append(Read(step, title, found[0][0], 0, 0, {})))
    # A column's origin is the whole dataset, so a message about it could quote a row that the view hides.
    traceable = {name: value for name, value in rows.columns.items() if value.origin and value.origin.locate}
    return replace(
        rows, columns={**rows.columns, **{name: replace(one, origin=None) for name, one in traceable.items()}}
    )
