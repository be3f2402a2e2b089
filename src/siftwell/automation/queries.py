"""Ad hoc queries. Each is seen only by whoever asked it, and its result is kept for paging and downloading."""

from __future__ import annotations

import json
import threading
from contextlib import suppress
from functools import partial
from pathlib import Path

from sqlalchemy import ColumnElement, Connection, and_, delete, insert, select, update

from siftwell.access.confinement import Confinement
from siftwell.access.refusals import Conflict, NotFound
from siftwell.access.roles import Member
from siftwell.api.queries import STEP, limited_steps
from siftwell.automation import pool, servers
from siftwell.automation.models import PastQuery, QueryStatus, QueryTable
from siftwell.automation.supervising import polling, worded
from siftwell.automation.tables import queries
from siftwell.automation.worker import Watch
from siftwell.catalog import database, events, names
from siftwell.datasets import store, views
from siftwell.errors import SiftwellError
from siftwell.home import space_folder
from siftwell.runs.preview import whole
from siftwell.runs.preview.models import Heading, Table
from siftwell.runs.preview.session import confined
from siftwell.storage import kept
from siftwell.workflow.document import literal

_HISTORY = 100
_KEPT_RESULTS = 10
_SECONDS = 600


def tables(db: Connection, member: Member) -> list[QueryTable]:
    def starter(name: str) -> str:
        return 'SELECT *\nFROM "{}"\nLIMIT 100'.format(name.replace('"', '""'))

    found = []
    for dataset in store.every(db, [member.space.id]):
        columns = [
            Heading(name=one.name, type=one.type.kind.replace("missing", "text"), tags=list(one.tags))
            for one in dataset.schema.columns
        ]
        found.append(QueryTable(name=dataset.name, kind="dataset", columns=columns, starter=starter(dataset.name)))
    shown = views.every(db, member.space)
    return found + [QueryTable(name=one.name, kind="view", columns=[], starter=starter(one.name)) for one in shown]


def _of(member: Member) -> ColumnElement[bool]:
    return and_(queries.c.space_id == member.space.id, queries.c.user_id == member.user.id)


def _file(space_id: int, query_id: int) -> Path:
    return space_folder(space_id) / "queries" / f"{query_id}.parquet"


def history(db: Connection, member: Member) -> list[PastQuery]:
    rows = db.execute(select(queries).where(_of(member)).order_by(queries.c.id.desc()))
    return [PastQuery.model_validate(row) for row in rows]


def get(db: Connection, member: Member, query_id: int) -> PastQuery:
    if not (row := db.execute(select(queries).where(_of(member), queries.c.id == query_id)).first()):
        raise NotFound("There is no such query.")
    return PastQuery.model_validate(row)


def result(db: Connection, member: Member, query_id: int) -> Path:
    file = _file(member.space.id, query_id)
    if get(db, member, query_id).status != "done":
        raise Conflict("The query has given no rows.")
    kept().refresh(file)
    if not file.exists():
        raise NotFound("The rows of this query are no longer kept.", "Run it again.")
    return file


def submit(member: Member, query: str) -> PastQuery:
    with database.writing() as db:
        values = {"space_id": member.space.id, "user_id": member.user.id, "query": names.storable(query)}
        record = insert(queries).values(status="running", server=servers.this_server(), started_at=database.now())
        query_id: int = db.execute(record.values(values).returning(queries.c.id)).scalar_one()
        events.record(db, member.space.id, "query.started", str(query_id))
        ended = [one.id for one in history(db, member) if one.status != "running"]
        old = {_file(member.space.id, id) for id in ended[_KEPT_RESULTS:]}
        for file in old.intersection(kept().files(_file(member.space.id, query_id).parent)):
            kept().remove(file)
        db.execute(delete(queries).where(queries.c.id.in_(ended[_HISTORY:])))
        submitted = get(db, member, query_id)
    threading.Thread(target=_supervise, args=(member.confinement, query_id, query), daemon=True).start()
    return submitted


def finish(db: Connection, query_id: int, status: QueryStatus, **values: object) -> bool:
    """False if it had ended already."""
    running = and_(queries.c.id == query_id, queries.c.status == "running")
    if started := db.scalar(select(queries.c.started_at).where(running)):
        seconds = round((database.now() - started).total_seconds(), 3)
        db.execute(update(queries).where(running).values(status=status, seconds=seconds, **values))
    return started is not None


def fail_abandoned() -> None:
    with database.writing() as db:
        for row in db.execute(select(queries).where(queries.c.status == "running")).all():
            overdue = (database.now() - row.started_at).total_seconds() > 3 * _SECONDS
            if overdue or not servers.may_be_alive(row.server):
                finish(db, row.id, "failed", problem="The server stopped during the query.")
                kept().remove(_file(row.space_id, row.id))


def _supervise(confinement: Confinement, query_id: int, query: str) -> None:
    def has_ended() -> bool:
        with database.reading() as db:
            return db.scalar(select(queries.c.id).filter_by(id=query_id, status="running")) is None

    file, is_kept = _file(confinement.space_id, query_id), False
    try:
        rows = pool.SLOW.call(confinement, partial(_compute, query, file), Watch(_SECONDS, polling(has_ended)))
        with database.writing() as db:
            is_kept = finish(db, query_id, "done", rows=rows)
    except Exception as error:
        problems = (" ".join(filter(None, [one.message, one.hint])) for one in worded(error).problems)
        with database.writing() as db:
            finish(db, query_id, "failed", problem=names.storable("\n".join(problems)))
    if not is_kept:
        with suppress(SiftwellError):
            kept().remove(file)


def _compute(query: str, file: Path) -> int:
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    steps, limit = limited_steps(query, confined().space)
    rows = whole.write(Table(document=json.dumps({"steps": literal(steps)}), port=STEP), {}, file, limit)
    kept().save(file)
    return rows
