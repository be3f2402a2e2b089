"""Duplicate stores. Records are named in a request's body, since addresses end up in logs."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, Concatenate, Literal, ParamSpec, TypeVar

import pyarrow as pa
from fastapi import APIRouter, Depends, Path, Query
from pydantic import Field
from sqlalchemy import Row, func, select

from siftwell.access.refusals import NotFound
from siftwell.access.roles import Member
from siftwell.api.stores import DuplicateStore
from siftwell.automation import pool
from siftwell.catalog import database, names
from siftwell.errors import quoted
from siftwell.matching import tables
from siftwell.matching.model import Entity
from siftwell.matching.store import keeping, reviewing, searching
from siftwell.matching.store.contents import Contents, compared_columns, saved_model
from siftwell.matching.store.decisions import RecordId
from siftwell.server.dependencies import LARGEST_ID, AsDesigner
from siftwell.server.models import Line, Model, Time

router = APIRouter(prefix="/spaces/{space_id}/duplicates", tags=["duplicates"])

P = ParamSpec("P")
T = TypeVar("T")

_Limit = Annotated[int, Query(ge=1, le=1000)]
_Count = Annotated[int, Query(ge=0, le=LARGEST_ID)]


class DuplicateStoreInfo(Model):
    name: str
    version: int
    match: Entity
    records: int
    clusters: int
    decisions: int
    changed_at: Time
    has_sources: bool
    columns: list[str]
    """A record's `values` are in this order."""
    compared_columns: list[str]


class StoreLoad(Model):
    dataset: Line
    id: str
    """The column that tells the rows apart."""
    source: str | None = None
    """The column that says which system a row is from."""
    match: Entity | None = None
    relearn: bool | None = None


class RecordName(Model):
    source: str = ""
    """Empty in a store without sources."""
    id: str

    def key(self) -> RecordId:
        return RecordId(self.source, self.id)


class RecordPair(Model):
    left: RecordName
    right: RecordName


class PairVerdict(RecordPair):
    same: bool | None
    """Null withdraws the decision about these two."""


class PairDecision(RecordPair):
    same: bool
    decided_by: str
    time: Time


class RecordDeletion(Model):
    records: Annotated[list[RecordName], Field(min_length=1, max_length=100_000)]


class RecordSearch(Model):
    values: Annotated[dict[str, Line], Field(min_length=1)]
    """By compared column. A few are enough."""
    limit: Annotated[int, Field(ge=1, le=1000)] = 10


class ClusterChange(Model):
    change: Literal["merge", "split"]
    old_cluster_id: int
    new_cluster_id: int
    records: int


class PastClusterChange(ClusterChange):
    version: int
    time: Time


class MatchingChoice(Model):
    setting: str
    name: str | None
    value: Any
    reason: str | None


@dataclass(frozen=True)
class _Found:
    member: Member
    row: Row[Any]

    @property
    def store(self) -> DuplicateStore:
        return DuplicateStore(self.row.name, self.member.space.path)

    def read(self, function: Callable[Concatenate[Contents, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        found: T = pool.call(self.member.confinement, _read, self.store, function, args, kwargs)
        return found


def _read(store: DuplicateStore, function: Callable[..., Any], args: Any, kwargs: Any) -> Any:
    return function(keeping.current(store.space, store.name, needed=True).contents, *args, **kwargs)


def _existing(name: str, member: AsDesigner) -> _Found:
    with database.reading() as db:
        if row := names.find(db, tables.stores, name, tables.stores.c.space_id == member.space.id):
            return _Found(member, row)
    raise NotFound(f"There is no {keeping.KIND} {quoted(name)}.")


Existing = Annotated[_Found, Depends(_existing)]


def _info(row: Row[Any]) -> DuplicateStoreInfo:
    with database.reading() as db:
        decisions = db.scalar(select(func.count()).where(tables.decisions.c.store_id == row.id))
        changed_at = db.scalar(select(tables.revisions.c.time).filter_by(store_id=row.id, version=row.version))
    model = saved_model(row.manifest["model"])
    return DuplicateStoreInfo.model_validate(
        {name: row.manifest[name] for name in ("records", "clusters", "has_sources", "columns")}
        | {"name": row.name, "version": row.version, "decisions": decisions, "changed_at": changed_at}
        | {"match": model.entity, "compared_columns": compared_columns(model)}
    )


def _changes(table: pa.Table) -> list[ClusterChange]:
    return [ClusterChange(**change) for change in table.to_pylist()]


def _load(store: DuplicateStore, given: dict[str, Any]) -> list[str]:
    return [note.text for note in store.load_dataset(**given).notes]


@router.get("")
def list_duplicate_stores(member: AsDesigner) -> list[DuplicateStoreInfo]:
    with database.reading() as db:
        rows = db.execute(select(tables.stores).filter_by(space_id=member.space.id).order_by("name")).all()
    return list(map(_info, rows))


@router.get("/{name}")
def get_duplicate_store(found: Existing) -> DuplicateStoreInfo:
    return _info(found.row)


@router.delete("/{name}", status_code=204)
def drop_duplicate_store(found: Existing) -> None:
    """With its records, ids and decisions."""
    found.store.drop()


@router.post("/{name}/loads")
def load_duplicate_store(name: str, given: StoreLoad, member: AsDesigner) -> list[str]:
    """Insert or update a dataset's rows, and say what that did. The first load creates the store."""
    store = DuplicateStore(name, member.space.path)
    return pool.call_slow(member.confinement, _load, store, given.model_dump(exclude_none=True))


@router.post("/{name}/search")
def search_records(found: Existing, given: RecordSearch) -> list[searching.Hit]:
    """The records most like these values, likeliest first."""
    return found.read(searching.hits, given.values, given.limit)


@router.post("/{name}/deletions")
def delete_records(found: Existing, given: RecordDeletion) -> list[ClusterChange]:
    """All of them, or none if the store lacks one."""
    records = [record.key() for record in given.records]
    return _changes(pool.call_slow(found.member.confinement, found.store.delete, records))


@router.get("/{name}/clusters")
def list_doubtful_clusters(found: Existing, limit: _Limit = 20) -> list[reviewing.Case]:
    """Most doubtful first, each with the undecided pair on which it hangs."""
    return found.read(reviewing.doubtful_cases, limit)


@router.get("/{name}/clusters/{cluster_id}")
def get_cluster(
    found: Existing, cluster_id: Annotated[int, Path(ge=0, lt=2**63)], limit: _Limit = 100
) -> list[reviewing.StoredRecord]:
    if not (records := found.read(reviewing.cluster_records, cluster_id, limit)):
        raise NotFound(f"There is no cluster {cluster_id}.", "The store's changes say what it was merged into.")
    return records


@router.post("/{name}/comparisons")
def compare_records(found: Existing, given: RecordPair) -> reviewing.Case:
    return found.read(reviewing.case_of, [given.left.key(), given.right.key()])


@router.get("/{name}/decisions")
def list_pair_decisions(found: Existing, limit: _Limit = 100, offset: _Count = 0) -> list[PairDecision]:
    """Newest first."""
    query = select(tables.decisions).filter_by(store_id=found.row.id).order_by(tables.decisions.c.id.desc())
    with database.reading() as db:
        return [
            PairDecision(
                left=RecordName(source=one.left_source, id=one.left_id),
                right=RecordName(source=one.right_source, id=one.right_id),
                same=one.same,
                decided_by=one.decided_by,
                time=one.time,
            )
            for one in db.execute(query.limit(limit).offset(offset))
        ]


@router.put("/{name}/decisions")
def decide_pair(found: Existing, given: PairVerdict) -> list[ClusterChange]:
    """It holds from now on, also through other records. One that contradicts others is refused."""
    decide = {True: found.store.same, False: found.store.not_same, None: found.store.undo}[given.same]
    return _changes(pool.call(found.member.confinement, decide, given.left.key(), given.right.key()))


@router.get("/{name}/changes")
def list_cluster_changes(
    found: Existing, since: _Count = 0, newest_first: bool = False, limit: _Limit = 1000, offset: _Count = 0
) -> list[PastClusterChange]:
    """The merges and splits after the version `since`."""
    query = keeping.changes_after(found.row.id, since)
    query = query.order_by(None).order_by(tables.changes.c.id.desc()) if newest_first else query
    with database.reading() as db:
        return [PastClusterChange.model_validate(row) for row in db.execute(query.limit(limit).offset(offset))]


@router.get("/{name}/choices")
def list_matching_choices(found: Existing) -> list[MatchingChoice]:
    """The store's model, as settings of `find_duplicates`."""
    return [MatchingChoice(**row | {"value": json.loads(row["value"])}) for row in found.store.choices().to_pylist()]
