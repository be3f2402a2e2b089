"""Duplicate stores."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
from sqlalchemy import Connection, delete, insert, select

from siftwell.api.duplicates import dedupe
from siftwell.api.workflows import File, run_steps
from siftwell.catalog import database, events, spaces
from siftwell.errors import WorkflowError, quoted
from siftwell.matching import explaining, tables
from siftwell.matching.arrays import distinct
from siftwell.matching.store import erasing, keeping, loading, reviewing, revising, searching
from siftwell.matching.store.contents import Contents, saved_model
from siftwell.matching.store.decisions import Decision, RecordId, keys_of
from siftwell.runs import run as runs
from siftwell.runs.result import Result
from siftwell.runs.workspace import Workspace, file_errors

Record: TypeAlias = str | int | tuple[str, str | int]  # its id or, in a store with sources, its source and id


@dataclass(frozen=True)
class DuplicateStore:
    """The store of this name. Its first load creates it. `space` is `SPACE` or `ENVIRONMENT/SPACE`."""

    name: str
    space: str | None = None

    @classmethod
    def every(cls, space: str | None = None) -> list[DuplicateStore]:
        with database.reading() as db:
            query = select(tables.stores.c.name).where(tables.stores.c.space_id == spaces.get(db, space).id)
            return [cls(name, space) for name in sorted(db.scalars(query))]

    def load(self, data: object, out: File | None = None, **settings: Any) -> Result:
        """Insert or update the rows of a file or a data frame. The arguments are those of `dedupe`."""
        return dedupe(data, out, store=self.name, space=self.space, **settings)

    def load_dataset(self, dataset: str, **settings: Any) -> Result:
        """As `load`, for a dataset of the store's space. The settings are those of `find_duplicates`."""
        matching = {**settings, "type": "find_duplicates", "input": "rows", "store": self.name}
        steps: dict[str, dict[str, Any]] = {"rows": {"type": "source", "dataset": dataset}, "duplicates": matching}
        return run_steps(f"Find the duplicates in {dataset}", steps, runs.Options(space=self.space))

    def info(self) -> dict[str, Any]:
        with database.reading() as db:
            row = keeping.row_of(db, self.space, self.name)
        counts = {name: row.manifest[name] for name in ("records", "clusters", "learned_from", "has_sources")}
        return {"name": row.name, "version": row.version, "match": row.manifest["model"]["entity"], **counts}

    def _contents(self) -> Contents:
        return self._seen()[1]

    def _seen(self) -> tuple[keeping.Seen, Contents]:
        seen = keeping.current(self.space, self.name, needed=True)
        assert seen.contents
        return seen, seen.contents

    def records(self, cluster_id: int | None = None) -> pa.Table:
        """All the records, or those of one cluster, as text and with `cluster_id` and `match_level`."""
        contents = self._contents()
        rows = np.flatnonzero(contents.alive & (True if cluster_id is None else contents.clusters == cluster_id))
        return loading.records_table(contents, rows, loading.standing(contents, rows))

    def write(self, file: File, *, overwrite: bool = False) -> Result:
        """Write all the records to a file, in the format of its ending."""
        export = {"type": "export", "input": "records", "file": file, "overwrite": overwrite}
        steps: dict[str, dict[str, Any]] = {"records": {"type": "source"}, "write": export}
        return run_steps(f"Write {file}", steps, runs.Options(tables={"records": self.records()}))

    def search(self, values: Mapping[str, object], limit: int = 10) -> pa.Table:
        """The records most like these values of some columns, with the `probability` that each is the one."""
        given = {name: str(value) for name, value in values.items() if value is not None}
        return searching.found(self._contents(), given, max(limit, 0))

    def doubtful(self, limit: int = 20) -> pa.Table:
        """The undecided pairs on which clusters hang, most doubtful first, as on the port `pairs`."""
        contents = self._contents()
        return reviewing.pairs_table(contents, reviewing.in_doubt(contents)[:, : max(limit, 0)])

    def choices(self) -> pa.Table:
        """Its model, as on the port `choices`."""
        with database.reading() as db:
            manifest = keeping.row_of(db, self.space, self.name).manifest
        return explaining.choices_table(saved_model(manifest["model"]), manifest["reasons"])

    def changes(self, since: int = 0) -> pa.Table:
        """The merges and splits after this version, oldest first."""
        with database.reading() as db:
            query = keeping.changes_after(keeping.row_of(db, self.space, self.name).id, since)
            rows = db.execute(query).all()
        return pa.table({column.name: [row[at] for row in rows] for at, column in enumerate(query.selected_columns)})

    def decisions(self) -> list[Decision]:
        return list(self._contents().decisions)

    def same(self, one: Record, other: Record) -> pa.Table:
        """Keep these two in one cluster, whatever they hold now or later. It returns the merges and splits."""
        return self._decide(one, other, True)

    def not_same(self, one: Record, other: Record) -> pa.Table:
        """Keep these two in different clusters, also when a third record matches both."""
        return self._decide(one, other, False)

    def undo(self, one: Record, other: Record) -> pa.Table:
        """Withdraw the decision about these two."""
        return self._decide(one, other, None)

    def delete(self, records: Iterable[Record]) -> pa.Table:
        """Erase these records from the store's files. Decisions about their ids hold if they are loaded again."""
        with self._changing() as (_, contents, commit):
            given = [records] if isinstance(records, str) else records
            rows = distinct(loading.rows_of(contents, [self._id(contents, record) for record in given]))
            return commit(revising.revised(revising.without(contents, rows), rows), "deleted")

    def holding(self, column: str, keys: Iterable[object]) -> pa.Table:
        """The records that `erase` would remove."""
        contents = self._contents()
        rows = erasing.rows_holding(contents, column, list(map(str, keys)))
        rows = rows[contents.alive[rows]]
        return loading.records_table(contents, rows, loading.standing(contents, rows))

    def erase(self, column: str, keys: Iterable[object]) -> int:
        """As `delete`, for the records with one of these keys in a column, but their ids go too. It says how many."""
        with self._changing() as (db, contents, commit):
            texts = list(map(str, keys))
            found = erasing.rows_holding(contents, column, texts)
            rows = found[contents.alive[found]]
            aliases = erasing.aliases(contents, rows, column, texts)
            keeping.rename_in_decisions(db, keeping.row_of(db, self.space, self.name).id, aliases)
            if len(found):
                commit(revising.revised(revising.without(self._contents(), rows), rows), "deleted")
            return len(rows)

    def drop(self) -> None:
        """Delete the store, with its records and decisions."""
        with database.writing() as db:
            keeping.remove(db, keeping.row_of(db, self.space, self.name))

    def _decide(self, one: Record, other: Record, same: bool | None) -> pa.Table:
        with self._changing() as (db, contents, commit):
            left, right = pair = sorted(self._id(contents, record) for record in (one, other))
            if left == right:
                raise WorkflowError(f"A decision is about two records, but both are {left}.")
            others = [decision for decision in contents.decisions if decision[:2] != (left, right)]
            if same is None and len(others) == len(contents.decisions):
                raise WorkflowError(f"There is no decision about {left} and {right}.")
            store = keeping.row_of(db, self.space, self.name).id
            ends = keeping.decision_columns(left, right)
            db.execute(delete(tables.decisions).filter_by(store_id=store, **ends))
            if same is not None:
                loading.rows_of(contents, pair)
                others.append(Decision(left, right, same))
                made = {"same": same, "decided_by": events.actor() or "", "time": database.now()}
                db.execute(insert(tables.decisions), {"store_id": store, **ends, **made})
            # Through records that are deleted, a decision can bear on any of the others.
            rows = loading.rows_with(contents, keys_of([*pair, *(end for one in others for end in one[:2])]))
            return commit(revising.revised(replace(contents, decisions=others), rows[rows >= 0]), "decided")

    @contextmanager
    def _changing(self) -> Iterator[tuple[Connection, Contents, Callable[[revising.Revision, str], pa.Table]]]:
        with file_errors(), closing(Workspace()) as workspace, database.writing() as db:
            seen, contents = self._seen()

            def commit(revision: revising.Revision, event: str) -> pa.Table:
                entry = keeping.prepared(seen, revision, workspace.outgoing_file(), event, erase=event == "deleted")
                keeping.commit(db, entry, os.urandom(8).hex())
                return revision.changes

            yield db, contents, commit

    def _id(self, contents: Contents, record: Record) -> RecordId:
        source, id = record if isinstance(record, tuple) else ("", record)
        if contents.has_sources and not isinstance(record, tuple):
            raise WorkflowError(f"In the store {quoted(self.name)}, a record is named by its source and its id.")
        return RecordId(str(source), str(id))
