from __future__ import annotations

from collections.abc import Mapping
from typing import Annotated, ClassVar, Literal

import pyarrow as pa
from pydantic import Field
from sqlalchemy import ColumnElement, Connection, func, select

from siftwell.catalog import database
from siftwell.review import checking, selecting, sets, storage, values
from siftwell.review.correcting import Waiting
from siftwell.review.layout import ColumnType
from siftwell.review.selecting import ReviewFilter
from siftwell.review.sets import SetInfo
from siftwell.review.storage import Status
from siftwell.sql.relation import Relation
from siftwell.steps.base import MAIN_PORT, Step
from siftwell.steps.context import Context, tell
from siftwell.steps.findings import Read
from siftwell.steps.review import _sets
from siftwell.steps.review._cells import stored_rows
from siftwell.steps.settings import ReviewSetName, one_or_more

_ROWS_AT_ONCE = 50_000
_Cells = dict[str, tuple[ColumnType | None, values.Texts]]


class ReadReviewed(Step):
    """Reads the rows of a review set, in the order in which they were sent.

    After the [set's](../review.md) columns come `review_id` and `review_version`, which `commit_reviewed` needs.
    """

    ports: ClassVar = {MAIN_PORT: "The rows, as people have left them."}
    input_settings: ClassVar = ()

    review_set: ReviewSetName
    """The set's code or name."""
    status: Annotated[list[Status], one_or_more(Status), Field(min_length=1)] = Field(default=["approved"])
    """The statuses of the rows to read."""
    deleted: Literal["exclude", "include", "only"] = "exclude"
    """Whether to read the rows that are marked as deleted. `include` adds the column `review_deleted`."""
    complete_batches: bool = False
    """Read only from batches in which no row is still new or edited."""
    details: bool = False
    """Add `review_status`, `review_deleted`, `review_approver` and `review_reason`."""

    def summary(self) -> str:
        return f"Read the {' and '.join(self.status)} rows of the review set {self.review_set}"

    def build(self, context: Context) -> Mapping[str, Relation]:
        info, cells = context.knowledge.remember(("reviewed", context.checking), lambda: self._read(context))
        _sets.readers(context, info).add(context.step)
        read = Read(context.step, info.title, len(cells["review_id"][1]), 0, 0, {})
        tell(context, lambda findings: findings.sources.append(read))
        return {MAIN_PORT: stored_rows(cells, {})}

    def _read(self, context: Context) -> tuple[SetInfo, _Cells]:
        with database.reading() as db:
            with context.at("review_set"):
                info = _sets.opened(db, context, self.review_set, "reader", needed=True)
                assert info
            with context.at("complete_batches"):
                return info, self._cells(db, info, limit=0 if context.checking else None)

    def approved_rows(self, db: Connection, info: SetInfo) -> list[Waiting]:
        """Those of this set that the step reads, and that are still to be delivered."""
        own = sets.find(db, info.space, self.review_set)
        if not own or own.id != info.id:
            return []
        table = storage.table_of(info)
        rows = storage.fetch(db, info, *self._tests(db, info), table.c.status == "approved", ~table.c.deleted)
        compared = {id: book.compared for id, book in checking.rulebooks(db, (row.rulebook for row in rows)).items()}
        return [Waiting(row, compared[row.rulebook]) for row in rows]

    def _tests(self, db: Connection, info: SetInfo) -> list[ColumnElement[bool]]:
        table = storage.table_of(info)
        deleted = {"exclude": False, "only": True}.get(self.deleted)
        tests = selecting.matching(db, info, ReviewFilter(statuses=tuple(self.status), deleted=deleted))
        if self.complete_batches:
            batch = func.coalesce(storage.text_of(table, selecting.batch_column(info)), "")
            unfinished = select(batch).where(table.c.status.in_(["new", "edited"])).distinct().correlate(None)
            tests.append(batch.not_in(unfinished))
        return tests

    def _cells(self, db: Connection, info: SetInfo, limit: int | None) -> _Cells:
        table, columns, tests = storage.table_of(info), info.definition.columns, self._tests(db, info)
        own = {"id": pa.int64(), "version": pa.int64()}
        if self.details:
            own |= {"status": pa.string(), "deleted": pa.bool_(), "approver": pa.string(), "reason": pa.string()}
        elif self.deleted == "include":
            own["deleted"] = pa.bool_()
        query = select(*(storage.text_of(table, column) for column in columns), *(table.c[name] for name in own))
        kinds = [*(pa.string() for _ in columns), *own.values()]
        parts: list[list[pa.Array]] = [[] for _ in kinds]
        query = query.where(*tests).order_by(table.c.id).limit(limit).execution_options(yield_per=_ROWS_AT_ONCE)
        for some in db.execute(query).partitions():
            for part, kind, cells in zip(parts, kinds, zip(*some, strict=True), strict=True):
                part.append(pa.array(cells, kind))
        arrays = [pa.chunked_array(part, kind) for part, kind in zip(parts, kinds, strict=True)]
        types = {column.in_workflows: column.type for column in columns} | {f"review_{name}": None for name in own}
        return {name: (type, array) for (name, type), array in zip(types.items(), arrays, strict=True)}
