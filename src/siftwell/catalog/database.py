"""Transactions on the catalog: SQLite in Siftwell's home, or the PostgreSQL that SIFTWELL_CATALOG names."""

from __future__ import annotations

import atexit
import datetime as dt
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, NullPool, create_engine, event, inspect, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError, OperationalError

from siftwell.errors import SiftwellError, WorkflowError
from siftwell.home import home, is_shared, storage_place

_MIGRATIONS = Path(__file__).parent / "migrations"
_WAIT_SECONDS = 120
_WAKING_SECONDS = 15
_CONNECT_SECONDS = 10
_WRITE_LOCK = 0x5349_4654  # any number that no other program on the database uses
_IDLE_CONNECTIONS = 3
# So that PostgreSQL frees the locks of a machine that has lost power after half a minute, not two hours.
_KEEP_ALIVE = {
    "tcp_keepalives_idle": 10,
    "tcp_keepalives_interval": 5,
    "tcp_keepalives_count": 4,
    "tcp_user_timeout": 30_000,
}
_up_to_date: set[URL] = set()
_agreed: set[tuple[URL, str]] = set()
_pooled: list[Engine] = []
_open: ContextVar[tuple[Connection, list[Callable[[], None]]] | None] = ContextVar("writing", default=None)
_being_read: ContextVar[Connection | None] = ContextVar("reading", default=None)


class CatalogAway(SiftwellError):
    """It is stopped, full or locked."""

    retry = True


def now() -> dt.datetime:
    """The catalog's times are in UTC, without a zone."""
    return dt.datetime.now(dt.UTC).replace(tzinfo=None)


def address() -> str:
    """Where the catalog is, without any password."""
    url = _url()
    return str(url.database) if _is_sqlite(url) else f"postgresql://{url.host or ''}:{url.port or 5432}/{url.database}"


def require_address(used: str) -> None:
    """A run's publication can be finished only in the catalog that the run used."""
    if used != address():
        raise SiftwellError(f"It used the catalog {used}.")


def postgresql_url() -> str | None:
    """With its password, for a library that keeps tables of its own beside the catalog."""
    url = _url()
    return None if _is_sqlite(url) else url.render_as_string(hide_password=False)


@contextmanager
def reading() -> Iterator[Connection]:
    """The catalog as it is at one moment. One that does not exist yet is not created, and reads as a new one.

    One inside another is part of it. On SQLite, it would otherwise wait for a writer who waits for the outer one.
    """
    if joined := outer[0] if (outer := _open.get()) else _being_read.get():
        yield joined
        return
    url = _url()
    exists = not _is_sqlite(url) or os.path.exists(str(url.database))
    if exists and url not in _up_to_date:
        with _transaction(url, writes=False) as db:
            revision = _revision(db)
        exists = revision is not None
        if revision == _known_revisions()[-1]:
            _up_to_date.add(url)
        elif exists:
            with writing():
                pass
    with _transaction(url if exists else make_url("sqlite://"), writes=False) as db:
        if not exists:
            _upgrade(db)
        else:
            _require_own_storage(db, url)
        token = _being_read.set(db if exists else None)
        try:
            yield db
        finally:
            _being_read.reset(token)


@contextmanager
def writing() -> Iterator[Connection]:
    """A transaction during which nobody else writes, so that what it has read stays true.

    One inside another is part of the outer one.
    """
    if outer := _open.get():
        yield outer[0]
        return
    callbacks: list[Callable[[], None]] = []
    try:
        with _locked(_url()) as db:
            token = _open.set((db, callbacks))
            try:
                yield db
            finally:
                _open.reset(token)
    finally:
        for callback in callbacks:
            callback()


@contextmanager
def maintaining() -> Iterator[Connection]:
    """For statements that cannot be part of a transaction."""
    url = _url()
    with errors(), _engine(url).connect().execution_options(isolation_level="AUTOCOMMIT") as db:
        db.exec_driver_sql("PRAGMA secure_delete = ON" if _is_sqlite(url) else f"SET lock_timeout = '{_WAIT_SECONDS}s'")
        yield db


@contextmanager
def snapshot() -> Iterator[Connection]:
    """As `reading`, but apart from any open `writing`, which it can outlast."""
    with _transaction(_url(), writes=False) as db:
        _revision(db)  # it is the first read that fixes the moment
        yield db


@contextmanager
def in_file(file: Path) -> Iterator[Connection]:
    """Writing to another catalog, on SQLite. It is created, or brought up to date."""
    url = URL.create("sqlite", database=str(file))
    _up_to_date.discard(url)
    with _locked(url) as db:
        yield db


def afterwards(callback: Callable[[], None]) -> None:
    """Call this once the open `writing` is over, whether it was committed or not."""
    outer = _open.get()
    assert outer, "no transaction is open"
    outer[1].append(callback)


@contextmanager
def _locked(url: URL) -> Iterator[Connection]:
    if _is_sqlite(url) and not os.path.exists(file := Path(str(url.database))):
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.touch(mode=0o600)
        except OSError as error:
            raise SiftwellError(f"The catalog {file} cannot be created: {error.strerror}.") from None
        _up_to_date.discard(url)
    with _transaction(url, writes=True) as db:
        if url not in _up_to_date and _revision(db) != _known_revisions()[-1]:
            _upgrade(db)
        _require_own_storage(db, url)
        yield db
    _up_to_date.add(url)


def _require_own_storage(db: Connection, url: URL) -> None:
    """A machine with another setting would keep files where no other looks for them."""
    if _is_sqlite(url) or (url, place := storage_place()) in _agreed:
        return
    if (used := db.exec_driver_sql("SELECT place FROM storage").scalar()) != place:
        hint = f"Set SIFTWELL_STORAGE={used}." if used else "Unset SIFTWELL_STORAGE."
        problem = f"The catalog {address()} has its files in {used or 'SIFTWELL_HOME'}."
        raise WorkflowError(problem, f"{hint} To move them, restore a backup into a new database.")
    _agreed.add((url, place))


def _url() -> URL:
    given = os.environ.get("SIFTWELL_CATALOG")
    if not given:
        if is_shared():
            hint = "Set SIFTWELL_CATALOG to postgresql://USER:PASSWORD@HOST:PORT/DATABASE."
            raise WorkflowError("With SIFTWELL_STORAGE, the catalog has to be on PostgreSQL.", hint)
        return URL.create("sqlite", database=str(home() / "catalog.sqlite"))
    try:
        url = make_url(given)
    except (ArgumentError, ValueError):
        url = None  # the library's message could show the password
    if url is None or url.get_backend_name() not in ("postgresql", "postgres"):
        raise WorkflowError("SIFTWELL_CATALOG is not like postgresql://USER:PASSWORD@HOST:PORT/DATABASE.")
    return url.set(drivername="postgresql+psycopg")


def _is_sqlite(url: URL) -> bool:
    return url.drivername == "sqlite"


@cache
def _engine(url: URL) -> Engine:
    if _is_sqlite(url):  # left to itself, its driver would begin a transaction only at the first write
        return create_engine(url, poolclass=NullPool, connect_args={"timeout": _WAIT_SECONDS, "isolation_level": None})
    # A prepared statement would outlive a change to a review set's table.
    options = {"connect_timeout": _CONNECT_SECONDS, "prepare_threshold": None}
    try:
        # Nobody waits for a connection, since one who holds another could wait for ever.
        engine = create_engine(
            url, pool_size=_IDLE_CONNECTIONS, max_overflow=-1, pool_pre_ping=True, connect_args=options
        )
    except ImportError:
        raise WorkflowError(
            "PostgreSQL's driver is not installed.", 'Install it with pip install ".[postgres]".'
        ) from None
    event.listen(engine, "connect", _keep_alive)
    _disconnect()
    _pooled[:] = [engine]
    return engine


def _keep_alive(connection: Any, record: object) -> None:
    connection.execute("; ".join(f"SET {name} = {value}" for name, value in _KEEP_ALIVE.items()))
    connection.commit()


@atexit.register
def _disconnect(*, close: bool = True) -> None:
    for engine in _pooled:
        engine.dispose(close)


if hasattr(os, "register_at_fork"):  # the connections stay the parent's
    os.register_at_fork(after_in_child=lambda: _disconnect(close=False))


@contextmanager
def _transaction(url: URL, *, writes: bool) -> Iterator[Connection]:
    if _is_sqlite(url):
        start = ["PRAGMA foreign_keys = ON", "PRAGMA secure_delete = ON", "BEGIN IMMEDIATE" if writes else "BEGIN"]
    elif writes:
        # A process that froze while it waited is still given the lock, and must then lose it.
        idle = "SET LOCAL idle_in_transaction_session_timeout"
        waiting = f"SET LOCAL lock_timeout = '{_WAIT_SECONDS}s'; {idle} = '{_WAKING_SECONDS}s'"
        start = [f"{waiting}; SELECT pg_advisory_xact_lock({_WRITE_LOCK})", f"{idle} TO DEFAULT"]
    else:
        start = ["SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY"]
    with errors(), _engine(url).begin() as db:
        for statement in start:
            db.exec_driver_sql(statement)
        yield db


@contextmanager
def errors() -> Iterator[None]:
    try:
        yield
    except DBAPIError as error:
        reason = str(error.orig).strip().partition("\n")[0].rstrip(".")
        kind = CatalogAway if isinstance(error, OperationalError) or error.connection_invalidated else SiftwellError
        raise kind(f"The catalog {address()} cannot be used: {reason}.") from None


@cache
def _known_revisions() -> list[str]:
    """From the files' names, since importing Alembic would double the time of a small command."""
    return sorted(file.name.partition("_")[0] for file in _MIGRATIONS.glob("versions/[0-9]*.py"))


def _revision(db: Connection) -> str | None:
    if not inspect(db).has_table("alembic_version"):
        return None
    revision: str | None = db.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
    if revision not in (None, *_known_revisions()):
        raise SiftwellError(f"The catalog {address()} was written by a later Siftwell.", "Upgrade this one.")
    return revision


def _upgrade(db: Connection) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": db})
    config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, "head")
