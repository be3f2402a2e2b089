"""Loads what is new at a dataset's source on an external system."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace

from filelock import FileLock, Timeout

from siftwell.access import confinement
from siftwell.catalog import database, locks, names, spaces
from siftwell.datasets import sources, store
from siftwell.datasets.sources import SourceInfo
from siftwell.datasets.store import DatasetInfo
from siftwell.errors import SiftwellError, WorkflowError, counted, quoted, unknown
from siftwell.home import home, is_shared
from siftwell.runs import run as runs
from siftwell.runs.result import Result
from siftwell.workflow.document import Document, literal
from siftwell.workflow.graph import Workflow

_WAIT_SECONDS = 3600


def refresh(dataset: str, source: str | None, options: runs.Options, **decisions: object) -> Result:
    """From this source, or the default one. One refresh of a source waits for another."""
    info, found = _external(options.space, dataset, source)
    with _turn(found):
        step = {"type": "load", "dataset": info.name, "source": found.name, **decisions}
        document = Document.of(literal({"name": f"Refresh {info.name}", "steps": {"load": step}}))
        try:
            result = runs.run(Workflow.of(document, {}), options)
        except SiftwellError as error:
            for problem in error.problems:
                problem.place = None
            _record(info, found, error)
            raise
        _record(info, found, None)
    return result


def _lock(label: str, seconds: float) -> FileLock:
    (folder := home() / "locks").mkdir(parents=True, exist_ok=True)
    return FileLock(folder / f"source-{label}", seconds)


def is_under_way(label: str) -> bool:
    """For the source with this external label."""
    with suppress(Timeout), _lock(label, 0):
        if not is_shared():
            return False
        with database.reading() as db:
            return not locks.is_free(db, f"source {label}")
    return True


@contextmanager
def _turn(source: SourceInfo) -> Iterator[None]:
    label = source.external_label
    with ExitStack() as held:
        try:
            held.enter_context(_lock(label, _WAIT_SECONDS))
            if is_shared():
                held.enter_context(closing(locks.Locks())).wait_for(f"source {label}", _WAIT_SECONDS)
        except TimeoutError:
            problem = f"The source {quoted(source.name)} is still being refreshed."
            raise SiftwellError(problem, "Try again later.") from None
        yield


def before_run(space: str | None, dataset: str) -> str:
    """For a step with `auto_refresh`. It says what it did."""
    with database.reading() as db:
        info = store.get(db, owner := spaces.get(db, space), dataset)
        source = sources.find(db, info, None)
    if not (source and sources.is_external(source.settings)):
        return f"The dataset {quoted(info.name)} was not refreshed, since its default source is no external system."
    if not info.details.auto_refresh:
        return f"The dataset {quoted(info.name)} was not refreshed, since it does not allow that."
    with _within(owner):
        outputs = refresh(info.name, None, runs.Options(space=owner.path)).outputs
    return (
        f"Refreshed the dataset {quoted(info.name)}: {counted(outputs[0].rows, 'row') if outputs else 'nothing new'}."
    )


@contextmanager
def _within(space: spaces.SpaceInfo) -> Iterator[None]:
    """Behind a shared view, a dataset is refreshed in its own space."""
    if confined := confinement.current():
        with replace(confined, space_id=space.id, space=space.path, allowed=()).in_force():
            yield
    else:
        yield


def _external(space: str | None, dataset: str, source: str | None) -> tuple[DatasetInfo, SourceInfo]:
    with database.reading() as db:
        info = store.get(db, spaces.get(db, space), dataset)
        found = sources.find(db, info, source)
        if found is None and source is not None:
            raise unknown("source", source, (one.name for one in sources.every(db, info)))
    if found is None or not sources.is_external(found.settings):
        hint = "Load a file instead, or give the source a `system`."
        raise WorkflowError(
            f"This source of {quoted(info.name)} is no external system, so it cannot be refreshed.", hint
        )
    return info, found


def _record(dataset: DatasetInfo, source: SourceInfo, error: SiftwellError | None) -> None:
    """A source that is asked every few seconds raises one event when it starts to fail, not one each time."""
    with database.writing() as db:
        if (current := sources.find(db, dataset, source.name)) is None:
            return
        if error and not (current.refresh_error and current.refresh_seconds):
            dataset.log(db, "refresh_failed", source=source.name, retry=error.retry)
        said = names.storable(str(error)) if error else None
        sources.save(db, dataset, current.but(refreshed_at=database.now(), refresh_error=said))
