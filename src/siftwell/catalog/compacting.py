"""Makes the catalog's files forget the rows that were deleted or changed."""

from __future__ import annotations

from collections.abc import Iterable

from sqlalchemy import JSON, Connection, MetaData, String, Table, select

from siftwell.catalog import database


def compact(tables: Iterable[str]) -> list[str]:
    """SQLite is written afresh as a whole, and of PostgreSQL these tables. It gives what is left to its owner."""
    with database.maintaining() as db:
        if db.dialect.name == "sqlite":
            db.exec_driver_sql("VACUUM")
            is_busy = db.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()[0]
            return ["A reader kept the write-ahead log from being emptied. Erase again."] if is_busy else []
        return _compact_postgresql(db, tables)


def _compact_postgresql(db: Connection, tables: Iterable[str]) -> list[str]:
    left = []
    if not _older_transactions_end(db):
        left.append("A transaction that began earlier keeps the old rows. Erase again when it has ended.")
    for name in tables:
        table = Table(name, MetaData(), autoload_with=db, resolve_fks=False)
        if db.scalar(select(table.c.id).limit(1)) is None:  # ANALYZE would keep the values that it once sampled
            texts = [column for column in table.c if isinstance(column.type, String | JSON)]
            resets = [f'ALTER "{column.name}" TYPE {column.type.compile(db.dialect)}' for column in texts]
            db.exec_driver_sql(f'ALTER TABLE "{name}" {", ".join(resets)}')
        db.exec_driver_sql(f'VACUUM (FULL, ANALYZE) "{name}"')
    rights = "SELECT rolsuper, pg_has_role(datdba, 'USAGE') FROM pg_roles, pg_database"
    is_superuser, is_owner = db.exec_driver_sql(f"{rights} WHERE rolname = user AND datname = current_database()").one()
    if is_owner and _older_transactions_end(db):
        db.exec_driver_sql("VACUUM FULL pg_statistic")
    else:
        left.append("Its statistics may keep sampled values. Have the database's owner run VACUUM FULL pg_statistic.")
    if is_superuser:
        db.exec_driver_sql("SELECT pg_switch_wal()")
        db.exec_driver_sql("CHECKPOINT")
    log = "Its write-ahead log keeps the old rows until its files are removed or overwritten"
    return [*left, f"{log}, and so do its archives, replicas and backups."]


def _older_transactions_end(db: Connection, seconds: int = 30) -> bool:
    """VACUUM keeps every row that one of them could still see."""
    latest = db.exec_driver_sql("SELECT pg_current_xact_id()::xid::text").scalar()
    older = (
        "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid() "
        f"AND greatest(age(backend_xmin), age(backend_xid)) > age('{latest}'::xid)"
    )
    for _ in range(seconds * 10):
        if not db.exec_driver_sql(older).scalar():
            return True
        db.exec_driver_sql("SELECT pg_sleep(0.1)")
    return False
