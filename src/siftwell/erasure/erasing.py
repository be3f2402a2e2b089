"""One erasure, from the search to the receipt.

The search and the writing of new batches take long, and hold no lock. The catalog then changes in one transaction.
A run that began before it may still publish the people, so the erasure waits for those, and goes over the space again.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from time import monotonic, sleep

import pyarrow as pa
from sqlalchemy import Connection, insert, select, update

from siftwell.automation.tables import runs
from siftwell.catalog import compacting, database, events, names, spaces
from siftwell.catalog.spaces import SpaceInfo
from siftwell.datasets import batches as stored
from siftwell.datasets import blocking, storage, store
from siftwell.erasure import batches, beyond, files, links, stores
from siftwell.erasure.batches import Held
from siftwell.erasure.clues import Clues
from siftwell.erasure.history import Scrubbing
from siftwell.erasure.models import ErasurePlan, Left, Removed
from siftwell.erasure.tables import erasures
from siftwell.errors import SiftwellError, unknown
from siftwell.home import home, storage_place
from siftwell.matching.secret import installation_key
from siftwell.review import sets
from siftwell.review.storage import table_of
from siftwell.runs.workspace import Workspace, file_errors
from siftwell.sql.relation import loosely
from siftwell.storage import bucket

_ELSEWHERE = "It holds one of the keys. If that means the person, name the column too."
_MENTIONED = "A longer text in it has one of the keys. To erase that row, give its whole text as a key."
_SAME_ID = "Other rows have the person's one_id. If they are theirs, give that id as a key, and name the column."
_WITH_VALUES = (
    "batches", "deliveries", "duplicate_decisions", "duplicate_stores", "events", "queries", "review_comments",
    "review_corrections", "review_exceptions", "review_history", "review_issues", "review_purged", "runs", "sources",
)  # fmt: skip


@dataclass(frozen=True)
class Request:
    """Without a `dataset`, the people with these `keys`. With one, its data; `columns` then say who is in it."""

    space: str | None
    columns: Sequence[str]
    keys: pa.Array | None = None
    dataset: str | None = None
    only_excluded: bool = False
    block: bool = False
    keep_files: bool = False
    reference: str = ""
    wait_seconds: float = 60
    own_run: Path | None = None  # the folder of the run that asks, for which there is no use in waiting
    everywhere: bool = False  # it is one of the erasures in every space, each of which may lack the columns


def require_known(columns: Sequence[str], known: Collection[str]) -> None:
    """A misspelled column must not give a receipt that says that there was nothing to erase."""
    for column in columns:
        if loosely(column) not in map(loosely, known):
            raise unknown("column", column, dict.fromkeys(known))


@dataclass
class Erasure:
    request: Request
    dry_run: bool
    receipt: int = 0
    _values: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        request = self.request
        with database.reading() as db:
            self._space: SpaceInfo = spaces.get(db, request.space)
            name = None if request.dataset is None else store.get(db, self._space, request.dataset).name
        self._keys = pa.array([], pa.string()) if request.keys is None else request.keys
        columns = list({loosely(column): column.strip() for column in request.columns}.values())
        self._plan = ErasurePlan(people=len(self._keys), columns=columns, dataset=name)
        self._clues = Clues()

    def plan(self) -> ErasurePlan:
        """Carries it out, unless it is a dry run."""
        with file_errors():
            self._go_over()
            if not self.dry_run:
                self._finish()
        return self._anonymous()

    def _finish(self) -> None:
        under_way = self._under_way()
        if under_way or self._is_stale:
            deadline = monotonic() + self.request.wait_seconds
            while (under_way := under_way & self._under_way()) and monotonic() < deadline:
                sleep(0.2)
                Workspace().close()  # which clears away those that have died
            self._go_over()
        if under_way:
            advice = "It began earlier, and may hold or publish the data. Erase again when it has ended."
            self._plan.leave("under way", sorted(under_way), advice)
        if shared := bucket():
            advice = "It could not be removed yet. Erase again."
            storage.settle()
            self._plan.leave("file", map(shared.shown, storage.unsettled()), advice)
            advice = "The bucket may keep earlier versions of deleted files. Delete those there."
            self._plan.leave("backup", [storage_place()] if shared.may_keep_versions() else [], advice)
        with database.reading() as db:
            tables = [*_WITH_VALUES, *(table_of(info).name for info in sets.every(db, self._space))]
        try:
            remarks = compacting.compact(tables)
        except SiftwellError as error:
            remarks = [f"Its files may keep the deleted rows. Erase again. {error.message}"]
        self._plan.leave("catalog", [database.address()] if remarks else [], " ".join(remarks))
        with database.writing() as db:
            db.execute(update(erasures).filter_by(id=self.receipt), {"report": self._anonymous().model_dump()})

    def _under_way(self) -> set[str]:
        folders = {str(folder) for folder in (home() / "runs").glob("*") if folder != self.request.own_run}
        if shared := bucket():
            elsewhere = shared.files(shared.run_marks)
            folders |= {shared.shown(one) for one in elsewhere if not (home() / "runs" / one.name).exists()}
        running = select(runs.c.id).filter_by(space_id=self._space.id, status="running")
        with database.reading() as db:
            return folders | {f"run {id}" for id in db.scalars(running) if id != events.during_run.get()}

    def _go_over(self) -> None:
        request, plan, space, dry_run = self.request, self._plan, self._space, self.dry_run
        with closing(Workspace()) as workspace:
            with database.reading() as db:  # so that the lock need not wait for downloads
                chosen = [one for one in store.every(db, [space.id]) if plan.dataset in (None, one.name)]
                paths = [batch.path for dataset in chosen for batch in stored.every(db, dataset)]
            storage.fetch(paths)
            with database.writing() as db:
                chosen = [one for one in store.every(db, [space.id]) if plan.dataset in (None, one.name)]
                held = batches.hold(db, chosen, workspace)
                if not (self.receipt or request.everywhere):
                    known = [column.name for one in chosen for column in one.schema.columns]
                    known += [] if plan.dataset else stores.column_names(db, space)
                    require_known(plan.columns, [*known, *(name for one in held for name in one.names())])
            doomed = self._search(held)
            rewritten = [] if dry_run else [(one, workspace.outgoing_file()) for one in held if one.changes]
            layouts = [batches.rewrite(one, file) for one, file in rewritten]
            # While the batches can still tell the people's values, in case this is cut short.
            self._sweep()
            with database.reading() if dry_run else storage.changing() as db:
                self._in_catalog(db, [*doomed, *(one for one in held if one.count)], doomed)
                swapped = [batches.swap(db, *pair, layout) for pair, layout in zip(rewritten, layouts, strict=True)]
                if not request.only_excluded:
                    scrubbing = Scrubbing(db, space, plan, dry_run=dry_run)
                    for dataset in chosen if plan.dataset else ():
                        scrubbing.of_dataset(dataset)
                    if not plan.dataset:
                        scrubbing.of_people(self._clues)
                if not (dry_run or self.receipt):
                    self._record(db)
                now = {batch.stored_as for dataset in chosen for batch in stored.every(db, dataset)}
            # Batches came, or were replaced, since the search.
            self._is_stale = not all(swapped) or len(now - {one.batch.stored_as for one in held}) > len(swapped)
        if not dry_run:
            files.clear_temporary(space, plan, dry_run=False)

    def _search(self, held: list[Held]) -> list[Held]:
        """Gives the batches that go as a whole."""
        plan, doomed = self._plan, []
        if self.request.only_excluded:
            for one in held:
                one.clears_excluded = bool(one.excluded)
        elif plan.dataset:
            doomed, self._keys = held, pa.concat_arrays([self._keys, batches.keys_in(held, plan.columns)]).unique()
            plan.people = len(self._keys)
        else:
            self._values |= batches.find(held, plan.columns, self._keys)
            self._clues = Clues(self._keys.to_pylist(), self._values)
            alike = links.mark(held, plan.columns, self._keys)
            plan.leave("other column", (f"{name}: one_id" for name in alike), _SAME_ID)
            with database.reading() as db:
                plan.leave("other column", stores.other_columns(db, self._space, plan, self._keys), _ELSEWHERE)
        for one in held:
            rows = one.batch.rows if doomed else one.count
            cleared = int(one.changes and bool(one.excluded))
            plan.remove("dataset", one.dataset.name, rows=rows, batches=int(bool(rows)))
            plan.remove("dataset", one.dataset.name, batches_with_excluded_columns=cleared)
            places = [f"{one.dataset.name}: {name}" for name in +one.elsewhere]
            plan.leave("other column", places, _ELSEWHERE)
            plan.leave("other column", (f"{one.dataset.name}: {name}" for name in +one.mentions), _MENTIONED)
        return doomed

    def _sweep(self) -> None:
        sweep = files.Sweep(self._plan, self._clues, dry_run=self.dry_run, keep_files=self.request.keep_files)
        if not self.request.only_excluded:
            sweep.dropzones(self._space)
        if not self._plan.dataset:
            sweep.folders(self._space)
            sweep.domains([*self._keys.to_pylist(), *self._values])
        if self.dry_run:
            files.clear_temporary(self._space, self._plan, dry_run=True)

    def _in_catalog(self, db: Connection, affected: list[Held], doomed: list[Held]) -> None:
        space, plan = self._space, self._plan
        if affected or not self.receipt:
            beyond.list_copies(db, space, plan, affected)
            if not self.request.everywhere:
                beyond.list_other_spaces(db, space, plan, affected)
        beyond.list_definitions(db, space, plan, self._clues)
        if len(self._keys):
            stores.in_review(db, space, plan, self._keys, dry_run=self.dry_run)
            stores.in_duplicates(space, plan, self._keys, dry_run=self.dry_run)
        elif doomed and stores.column_names(db, space):
            advice = "To erase the dataset's people from them, name its key column."
            plan.leave("other column", ["Review sets and duplicate stores"], advice)
        if doomed and not self.dry_run:
            dataset, numbers = doomed[0].dataset, {one.batch.number for one in doomed}
            stored.remove(db, dataset, [one for one in stored.every(db, dataset) if one.number in numbers], "erased")

    def _record(self, db: Connection) -> None:
        reference = self._clues.without(names.storable(self.request.reference))
        values = {"space_id": self._space.id, "time": database.now(), "by": events.actor() or ""}
        values |= {"reference": reference, "report": self._anonymous().model_dump()}
        self.receipt = db.execute(insert(erasures).returning(erasures.c.id), values).scalar_one()
        if self.request.block:
            keys = self._keys.to_pylist()
            blocking.block(db, self._space.id, self.receipt, self._plan.columns, keys, installation_key())
        events.record(db, self._space.id, "erasure.done", str(self.receipt), people=self._plan.people)

    def _anonymous(self) -> ErasurePlan:
        """The name of a file may be that of a person."""
        plan = self._plan.model_copy(deep=True)
        entries: list[Removed | Left] = [*plan.removed, *plan.left]
        for one in entries:
            if not self.dry_run and one.kind in ("dropzone", "export", "file", "source"):
                one.name = names.storable(self._clues.without(one.name))
        return plan
