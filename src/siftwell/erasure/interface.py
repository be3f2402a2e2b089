"""Erasure from Python."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pyarrow import parquet
from sqlalchemy import select

from siftwell.access.refusals import NotFound
from siftwell.catalog import database, events, spaces
from siftwell.datasets import blocking, store
from siftwell.erasure import stores
from siftwell.erasure.clues import keys_of
from siftwell.erasure.erasing import Erasure, Request, require_known
from siftwell.erasure.models import ErasurePlan, Receipt
from siftwell.erasure.tables import erasures
from siftwell.errors import WorkflowError
from siftwell.matching.secret import installation_key

Names = str | Iterable[str]


def _listed(columns: Names) -> list[str]:
    return [columns] if isinstance(columns, str) else list(columns)


@dataclass(frozen=True)
class Erasures:
    """The erasures of a space: `SPACE` or `ENVIRONMENT/SPACE`.

    Each gives a `Receipt`. With `dry_run`, it gives only the plan of what would go.
    """

    space: str | None = None

    def people(
        self,
        columns: Names,
        keys: Iterable[object],
        *,
        dry_run: bool = False,
        block: bool = False,
        everywhere: bool = False,
        keep_files: bool = False,
        reference: str = "",
        wait_seconds: float = 60,
    ) -> ErasurePlan:
        """Erase every row that has one of these keys in one of these columns, and all that is kept about it.

        `block` keeps the keys from being loaded again. `keep_files` lists the failed drops and the exports that
        hold the people, instead of deleting them. `reference` goes on the receipt, such as a ticket's number.
        `wait_seconds` is how long to wait for the runs that are under way.

        With `everywhere`, they go from every space, and each gets its own receipt. This one's is returned, with
        the places of the others added.
        """
        if not (named := _listed(columns)):
            raise WorkflowError("Name the column that holds the keys.")
        request = Request(self.space, named, keys_of(keys), None, False, block, keep_files, reference, wait_seconds)
        return self._erase_everywhere(request, dry_run) if everywhere else self._erase(request, dry_run)

    def _erase_everywhere(self, request: Request, dry_run: bool) -> ErasurePlan:
        with database.reading() as db:
            own, every = spaces.get(db, self.space), spaces.every(db)
            known = [one.name for held in store.every(db, [space.id for space in every]) for one in held.schema.columns]
            require_known(request.columns, [*known, *(name for one in every for name in stores.column_names(db, one))])
        whole = self._erase(request := replace(request, everywhere=True), dry_run)
        for path in (space.path for space in every if space.id != own.id):
            part, listed = Erasures(path)._erase(replace(request, space=path), dry_run), list(whole.left)
            whole.removed += [one.model_copy(update={"name": f"{path}: {one.name}"}) for one in part.removed]
            left = [one for one in part.left if one not in listed or one.kind not in ("backup", "catalog")]
            whole.left += [one.model_copy(update={"name": f"{path}: {one.name}"}) for one in left]
        return whole

    def dataset(
        self,
        name: str,
        columns: Names = (),
        *,
        only_excluded: bool = False,
        dry_run: bool = False,
        keep_files: bool = False,
        reference: str = "",
        wait_seconds: float = 60,
    ) -> ErasurePlan:
        """Erase all its batches. The dataset and its sources stay.

        The rows that share a key in one of `columns` with it also go from review sets and duplicate stores.
        With `only_excluded`, the rows stay, and only what old batches hold of excluded columns goes.
        """
        if (named := _listed(columns)) and only_excluded:
            raise WorkflowError("Erasing only the excluded columns takes no key column.")
        request = Request(self.space, named, None, name, only_excluded, False, keep_files, reference, wait_seconds)
        return self._erase(request, dry_run)

    def _erase(self, request: Request, dry_run: bool) -> ErasurePlan:
        erasure = Erasure(request, dry_run)
        plan = erasure.plan()
        return plan if dry_run else self.receipt(erasure.receipt)

    def receipts(self) -> list[Receipt]:
        """The newest first."""
        with database.reading() as db:
            space = spaces.get(db, self.space).id
            blocked = blocking.counts(db, space)
            rows = db.execute(select(erasures).filter_by(space_id=space).order_by(erasures.c.id.desc())).all()
        return [
            Receipt(
                id=row.id,
                time=row.time,
                by=row.by,
                reference=row.reference,
                blocked=blocked.get(row.id, 0),
                **row.report,
            )
            for row in rows
        ]

    def receipt(self, id: int) -> Receipt:
        if found := next((one for one in self.receipts() if one.id == id), None):
            return found
        raise NotFound("There is no such receipt.")

    def unblock(self, receipt: int, keys: Iterable[object] | None = None) -> int:
        """Let the keys of this receipt, or only these of them, be loaded again. It says how many."""
        chosen = None if keys is None else keys_of(keys).to_pylist()
        with database.writing() as db:
            space = spaces.get(db, self.space).id
            count = blocking.lift(db, space, self.receipt(receipt).id, chosen, installation_key())
            events.record(db, space, "erasure.unblocked", str(receipt), keys=count)
        return count


@contextmanager
def publish(run: str, entries: Sequence[Mapping[str, Any]], resumed: bool) -> Iterator[list[int | None]]:
    """For `erase` steps. They erase before the run's other changes, so a run that is resumed has done that."""
    receipts: list[int | None] = []
    for entry in () if resumed else entries:
        file = Path(entry["file"])
        keys = keys_of(parquet.read_table(file).column(0).to_pylist())
        settings = {name: entry[name] for name in ("space", "columns", "block", "keep_files", "reference")}
        erasure = Erasure(Request(keys=keys, own_run=file.parent, **settings), dry_run=False)
        erasure.plan()
        receipts.append(erasure.receipt)
    yield receipts
