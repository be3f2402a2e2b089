"""The table that holds one set's rows. It has real columns and indexes, so that a million rows page quickly."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Literal, TypeVar, get_args

import sqlalchemy as sa
from sqlalchemy import ColumnElement, Connection, Table, insert, select, update

from siftwell.catalog import database
from siftwell.review import tables, values
from siftwell.review.layout import ColumnType, ReviewColumn, ReviewDefinition, key_text

if TYPE_CHECKING:
    from siftwell.review.sets import SetInfo

T = TypeVar("T")
Status = Literal["new", "edited", "approved", "committed"]
STATUSES: tuple[Status, ...] = get_args(Status)
Cells = dict[int, str | None]  # by the column's id
Kind = tuple[Status, bool, bool]  # by which rows are counted: status, deleted, has problems
Entry = tuple[int, int | None, str | None, str | None]  # of the history: row, column, old, new
Flag = Literal["type", "lookup", "source", "passes"]  # a problem that is no failed rule

JOINT, _FLAG = "\x1f", "\x1e"
_CHUNK = 5000  # values in one IN
_TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")  # so that both databases sort alike
_OWN: dict[str, Any] = {
    "version": sa.Integer,
    "status": sa.Text,
    "deleted": sa.Boolean,
    "key": sa.Text,
    "new_key": sa.Text,
    "copy": sa.Integer,
    "load": sa.Integer,
    "rulebook": sa.Integer,
    "problems": sa.Text,
    "sent": sa.Text,
    "editors": sa.Text,
    "approver": sa.Text,
    "reason": sa.Text,
    "committed_at": sa.DateTime,
}


@dataclass(slots=True)
class Row:
    id: int
    version: int
    status: Status
    deleted: bool
    key: str  # as the source sent it
    copy: int | None  # if the key does not tell it from others: how many identical rows came before it
    load: int
    rulebook: int
    problems: list[str]
    sent: Cells  # the source's values of the cells that people have changed
    editors: list[str]
    approver: str | None
    reason: str | None
    cells: Cells
    counted_as: Kind = field(init=False)

    def __post_init__(self) -> None:
        self.counted_as = self.kind

    @property
    def kind(self) -> Kind:
        return self.status, self.deleted, bool(self.problems)

    @property
    def is_open(self) -> bool:
        return self.status in ("new", "edited")

    @property
    def as_sent(self) -> Cells:
        return self.cells | self.sent

    def key_now(self, key: Sequence[ReviewColumn]) -> str:
        return key_text(key, (self.cells[column.id] for column in key))


def flag(kind: Flag, column: int = 0) -> str:
    return f"{_FLAG}{kind} {column}"


def is_rule(problem: str) -> bool:
    return not problem.startswith(_FLAG)


def listed(items: Sequence[str]) -> str | None:
    """A list as one text, in which SQL can look for an item."""
    return JOINT + JOINT.join(items) + JOINT if items else None


def unlisted(text: str | None) -> list[str]:
    return text[1:-1].split(JOINT) if text else []


def has_item(column: ColumnElement[str], item: str) -> ColumnElement[bool]:
    """Not LIKE, which ignores letter case on SQLite."""
    return sa.func.replace(column, listed([item]), "") != column


def with_item(column: ColumnElement[str], item: str) -> ColumnElement[str]:
    return sa.case((has_item(column, item), column), else_=sa.func.coalesce(column, JOINT) + item + JOINT)


def chunks(items: Iterable[T]) -> Iterator[list[T]]:
    every = list(items)
    return (every[start : start + _CHUNK] for start in range(0, len(every), _CHUNK))


def table_of(info: SetInfo) -> Table:
    return _table(info.id, tuple((column.id, column.type) for column in info.definition.columns))


@lru_cache(256)
def _table(set_id: int, columns: tuple[tuple[int, ColumnType], ...]) -> Table:
    own = [sa.Column(name, type) for name, type in _OWN.items()]
    cells = [sa.Column(name, type) for id, kind in columns for name, type in _stored(id, kind).items()]
    id = sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True, autoincrement=False)
    return Table(f"review_rows_{set_id}", sa.MetaData(), id, *own, *cells)


def _stored(id: int, type: ColumnType) -> dict[str, Any]:
    rank = {} if type == "string" else {f"r{id}": _TEXT if type == "decimal" else sa.BigInteger()}
    return {f"c{id}": _TEXT, **rank}


def text_of(table: Table, column: ReviewColumn) -> sa.Column[str]:
    return table.c[f"c{column.id}"]


def rank_of(table: Table, column: ReviewColumn) -> sa.Column[Any]:
    return table.c[f"{'c' if column.type == 'string' else 'r'}{column.id}"]


def create(db: Connection, info: SetInfo) -> None:
    table_of(info).create(db)
    _index(db, info, "key", "key", hashed=True)
    _index(db, info, "new_key", "new_key", hashed=True, where="new_key IS NOT NULL")
    _index(db, info, "status", "status, id")
    # Far pages are reached by counting through these, which are a tenth of the table's size.
    _index(db, info, "order", "id, status, deleted")
    _index(db, info, "faulty", "id, status, deleted", where="problems IS NOT NULL")
    _index(db, info, "changed", "id", where="sent IS NOT NULL")
    _index_batches(db, info)


def drop(db: Connection, info: SetInfo) -> None:
    table_of(info).drop(db)


def _index(db: Connection, info: SetInfo, name: str, columns: str, *, hashed: bool = False, where: str = "") -> None:
    table = table_of(info).name
    using = "USING hash" if hashed and db.dialect.name == "postgresql" else ""
    partial = where and f"WHERE {where}"
    db.exec_driver_sql(f"CREATE INDEX IF NOT EXISTS {table}_{name} ON {table} {using} ({columns}) {partial}")


def _index_batches(db: Connection, info: SetInfo) -> None:
    if batch_by := info.definition.batch_by:
        _index(db, info, "batch", f"c{info.definition.column(batch_by).id}, id, status, deleted")


def index_cells(db: Connection, info: SetInfo, column: int) -> None:
    _index(db, info, f"c{column}", f"c{column}", hashed=True, where=f"c{column} IS NOT NULL")


def reshape(db: Connection, info: SetInfo, before: ReviewDefinition) -> None:
    """Bring the table from the layout that it has to the one in `info`."""
    table, now = table_of(info).name, info.definition.by_id
    for id in before.by_id.keys() - now.keys():
        _forget_sent(db, replace(info, definition=before), id)
    batches = [one.batch_by and one.column(one.batch_by).id for one in (before, info.definition)]
    if batches[0] != batches[1]:
        db.exec_driver_sql(f"DROP INDEX IF EXISTS {table}_batch")
    for column in before.columns:
        if column.id not in now:
            db.exec_driver_sql(f"DROP INDEX IF EXISTS {table}_c{column.id}")
            for name in _stored(column.id, column.type):
                db.exec_driver_sql(f"ALTER TABLE {table} DROP COLUMN {name}")
    for id in sorted(now.keys() - before.by_id.keys()):
        for name, type in _stored(id, now[id].type).items():
            db.exec_driver_sql(f"ALTER TABLE {table} ADD COLUMN {name} {type.compile(db.dialect)}")
    for old in before.columns:
        if old.id in now and now[old.id].type != old.type:
            _widen(db, info, now[old.id])
    _index_batches(db, info)


def _widen(db: Connection, info: SetInfo, column: ReviewColumn) -> None:
    """The texts stay. Those that did not fit the old type may fit the new one."""
    table, misfit = table_of(info), flag("type", column.id)
    db.exec_driver_sql(f"ALTER TABLE {table.name} DROP COLUMN r{column.id}")
    if rank := _stored(column.id, column.type).get(f"r{column.id}"):
        db.exec_driver_sql(f"ALTER TABLE {table.name} ADD COLUMN r{column.id} {rank.compile(db.dialect)}")
    stale = text_of(table, column).is_not(None) if rank else has_item(table.c.problems, misfit)
    for ids in chunks(db.scalars(select(table.c.id).where(stale))):
        rows = fetch(db, info, table.c.id.in_(ids))
        unfit = values.misfits(column.type, values.texts_of([row.cells[column.id] for row in rows]))
        for row, is_unfit in zip(rows, unfit.to_pylist(), strict=True):
            row.problems = [problem for problem in row.problems if is_unfit or problem != misfit]
        save(db, info, rows, [column.id])


def _forget_sent(db: Connection, info: SetInfo, column: int) -> None:
    rows = fetch(db, info, table_of(info).c.sent.contains(f'"{column}"'))
    for row in rows:
        row.sent.pop(column, None)
    save(db, info, rows)


def fetch(db: Connection, info: SetInfo, *where: ColumnElement[bool], limit: int | None = None) -> list[Row]:
    """In no particular order: asking for one can keep a database from its best index."""
    table, columns = table_of(info), info.definition.columns
    own = table.c["id", "version", "status", "deleted", "key", "copy", "load", "rulebook"]
    work = table.c["problems", "sent", "editors", "approver", "reason"]
    query = select(*own, *work, *(text_of(table, one) for one in columns)).where(*where).limit(limit)
    ids, found = [column.id for column in columns], []
    for row in db.execute(query).all():
        problems, sent, editors, approver, reason = row[8:13]
        before = {int(id): text for id, text in json.loads(sent).items()} if sent else {}
        cells = dict(zip(ids, row[13:], strict=True))
        fields: list[Any] = [*row[:8], unlisted(problems), before, unlisted(editors), approver, reason, cells]
        found.append(Row(*fields))
    return found


def fetch_among(db: Connection, info: SetInfo, column: str, wanted: Iterable[object]) -> list[Row]:
    """In the order of their ids."""
    cell = table_of(info).c[column]
    return sorted((row for some in chunks(wanted) for row in fetch(db, info, cell.in_(some))), key=lambda row: row.id)


def fetch_by_key(db: Connection, info: SetInfo, keys: Collection[str]) -> list[Row]:
    """Those that were sent with one of these keys, or have been given one."""
    return list({row.id: row for name in ("key", "new_key") for row in fetch_among(db, info, name, keys)}.values())


def save(db: Connection, info: SetInfo, rows: Collection[Row], columns: Iterable[int] = ()) -> None:
    """Write what may have changed of these rows: all but the cells, and the cells of these columns."""
    if not rows:
        return
    table, key, by_id = table_of(info), info.definition.key_columns, info.definition.by_id
    stored: dict[str, list[Any]] = {}
    for id in columns:
        stored |= cell_columns(by_id[id], values.texts_of([row.cells[id] for row in rows]))
    records = [
        {
            "row": row.id,
            "version": row.version,
            "status": row.status,
            "deleted": row.deleted,
            "new_key": now if (now := row.key_now(key)) != row.key else None,
            "copy": row.copy,
            "rulebook": row.rulebook,
            "problems": listed(row.problems),
            "sent": json.dumps(row.sent, ensure_ascii=False) if row.sent else None,
            "editors": listed(row.editors),
            "approver": row.approver,
            "reason": row.reason,
            **{name: cells[index] for name, cells in stored.items()},
        }
        for index, row in enumerate(rows)
    ]
    db.execute(update(table).where(table.c.id == sa.bindparam("row")), records)
    recount(db, info, Counter(row.kind for row in rows), Counter(row.counted_as for row in rows))
    for row in rows:
        row.counted_as = row.kind


def cell_columns(column: ReviewColumn, texts: values.Texts) -> dict[str, list[Any]]:
    ranks = {} if column.type == "string" else {f"r{column.id}": values.ranks(column.type, texts).to_pylist()}
    return {f"c{column.id}": texts.to_pylist(), **ranks}


def insert_many(db: Connection, table: Table, columns: Mapping[str, Iterable[Any]]) -> None:
    """Through the driver, since SQLAlchemy's work for each row would triple the time."""
    target = f"{table.name} ({', '.join(map(db.dialect.identifier_preparer.quote_identifier, columns))})"
    rows = zip(*columns.values(), strict=False)
    driver: Any = db.connection.driver_connection
    try:
        if db.dialect.name == "sqlite":
            driver.executemany(f"INSERT INTO {target} VALUES ({', '.join('?' * len(columns))})", rows)
            return
        with driver.cursor() as cursor, cursor.copy(f"COPY {target} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)
    except db.dialect.loaded_dbapi.Error as error:
        raise sa.exc.DBAPIError(None, None, error) from None


def tally(db: Connection, info: SetInfo, *where: ColumnElement[bool]) -> Counter[Kind]:
    rows = table_of(info).c
    kinds = rows.status, rows.deleted, rows.problems.is_not(None)
    found = db.execute(select(*kinds, sa.func.count()).where(*where).group_by(*kinds))
    return Counter({(status, deleted, bool(faulty)): count for status, deleted, faulty, count in found})


def counts_in(stored: Iterable[Sequence[Any]]) -> Counter[Kind]:
    return Counter({(status, deleted, faulty): count for status, deleted, faulty, count in stored})


def recount(db: Connection, info: SetInfo, added: Counter[Kind], taken: Counter[Kind]) -> None:
    """Counting a million rows would take longer than a page may."""
    if added != taken:
        own = tables.sets.c.id == info.id
        counts = counts_in(db.scalar(select(tables.sets.c.counts).where(own)) or ()) + added - taken
        db.execute(update(tables.sets).where(own), {"counts": [[*kind, count] for kind, count in counts.items()]})


def begin_change(db: Connection, info: SetInfo, by: str, action: str) -> int:
    change = {"set_id": info.id, "time": database.now(), "by": by, "action": action}
    id: int = db.execute(insert(tables.changes).values(change).returning(tables.changes.c.id)).scalar_one()
    db.execute(update(tables.sets).where(tables.sets.c.id == info.id), {"last_change": id})
    return id


def log(db: Connection, info: SetInfo, change: int, entries: Sequence[Entry]) -> None:
    if entries:
        columns = dict(zip(("row", "column", "old", "new"), zip(*entries, strict=True), strict=True))
        own = {"set_id": [info.id] * len(entries), "change": [change] * len(entries)}
        insert_many(db, tables.history, {**columns, **own})


def remove(db: Connection, info: SetInfo, ids: Iterable[int]) -> None:
    """The rows and their history, for good."""
    table, history = table_of(info), tables.history
    for some in chunks(ids):
        recount(db, info, Counter(), tally(db, info, table.c.id.in_(some)))
        db.execute(sa.delete(table).where(table.c.id.in_(some)))
        db.execute(sa.delete(history).where(history.c.set_id == info.id, history.c.row.in_(some)))
