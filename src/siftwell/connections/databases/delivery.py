"""What a run writes to one database: all its exports, in one transaction."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from siftwell.connections.databases.batches import StoredBatches
from siftwell.connections.databases.ledger import NAME, Ledger
from siftwell.connections.databases.model import Mode, Refused, Statement, Table, TableName
from siftwell.connections.databases.session import Change, Session, TableSystem
from siftwell.connections.databases.sql_session import SqlSession
from siftwell.errors import DataError, Place, SiftwellError, counted, quoted
from siftwell.sql.tables import same_rows
from siftwell.sql.types import parse_type

if TYPE_CHECKING:
    import pyarrow

_BATCH_ROWS = 1 << 13  # so few that the server has work in hand while the next are made ready


@dataclass(frozen=True)
class Load:
    """One export. Its rows are in a Parquet file, which has `columns` by position."""

    step: str
    table: str
    mode: Mode
    columns: Sequence[str]
    keys: Sequence[str] = ()
    truncate: bool = False
    before: Sequence[Statement] = ()
    after: Sequence[Statement] = ()
    commit_every: int | None = None
    skip_unmatched: bool = False
    create: Sequence[str] = ()  # the type of each column, if the table is to be made
    partition_key: Sequence[str] = ()
    atomic: bool = True
    transactional: bool = True
    ledger: bool = True
    file: str = ""
    rows: int = 0
    unsifted: str = ""  # a file with the rejected rows too
    place: Place | None = None

    def entry(self) -> dict[str, Any]:
        statements = {name: [one.plain() for one in getattr(self, name)] for name in ("before", "after")}
        place = self.place and Place(self.place.file, self.place.line, self.place.step)  # the server's have more
        return asdict(replace(self, before=(), after=(), place=place)) | statements

    @classmethod
    def of(cls, entry: Mapping[str, Any]) -> Load:
        statements = {name: [Statement.from_plain(one) for one in entry[name]] for name in ("before", "after")}
        at = entry["place"]  # on the server it has further fields, for the editor
        return cls(**{**entry, **statements, "place": at and Place(at["file"], at["line"], at["step"])})

    def batches(self, start: int = 0, size: int = _BATCH_ROWS) -> Iterable[pyarrow.RecordBatch]:
        return StoredBatches(self.file, range(len(self.columns)), start, size)

    def key_at(self, place: int) -> str:
        [row] = next(iter(self.batches(place))).slice(0, 1).rename_columns(list(self.columns)).to_pylist()
        return ", ".join(f"{key} = {quoted(str(row[key]))}" for key in self.keys)


class Transaction:
    """Once `prepare` has returned, an atomic one only needs its commit. Any other is all done in `commit`."""

    def __init__(
        self,
        system: TableSystem,
        key: str,
        entries: Sequence[Mapping[str, Any]],
        resumed: bool,
        fence: Callable[[], None],
    ) -> None:
        self._system, self._key, self._resumed, self._fence = system, key, resumed, fence
        self._loads = [Load.of(entry) for entry in entries]
        self.atomic = all(load.atomic for load in self._loads)
        self.notes: list[list[str]] = [[] for _ in entries]
        self._session = system.connect(writing=True)
        self._committed_rows = 0

    def close(self) -> None:
        self._session.close()

    def entries(self) -> list[dict[str, Any]]:
        return [load.entry() for load in self._loads]

    def _ledger(self, load: Load) -> Ledger | None:
        if not (load.ledger and load.transactional and isinstance(self._session, SqlSession)):
            return None
        step = hashlib.sha256(load.step.encode(errors="replace")).hexdigest()[:16]
        return Ledger(self._session, TableName.of(load.table), f"{self._key}/{step}")

    def _open_ledgers(self) -> None:
        """All before any row, since making a table commits on some databases."""
        for index, load in enumerate(self._loads):
            if (ledger := self._ledger(load)) and not ledger.open():
                self._loads[index] = replace(load, ledger=False)
                note = f"This account cannot keep the table {NAME}, so a run that is cut short may need your help."
                self.notes[index].append(note)

    def prepare(self) -> None:
        self._open_ledgers()
        if self._resumed:
            self._require_repeatable()
        if self.atomic:
            self._deliver()

    def commit(self) -> None:
        if not self.atomic:
            self._deliver()
        self._fence()
        with _at(self._loads[0]):
            self._session.commit()

    def may_have_begun(self) -> bool:
        """Whether an earlier attempt may have committed anything. The session is of no further use."""
        self._open_ledgers()
        ledgers = [ledger for load in self._loads if (ledger := self._ledger(load))]
        certain = len(ledgers) == len(self._loads) or (self.atomic and ledgers)
        return not certain or any(ledger.claim(0) for ledger in ledgers)

    @property
    def can_be_repeated(self) -> bool:
        return not self._unrepeatable()

    def _unrepeatable(self) -> list[Load]:
        adding = (load for load in self._loads if load.mode == "insert" and not load.truncate)
        risky = [
            *(adding if self._system.transactional else ()),
            *(one for one in self._loads if one.before or one.after),
        ]
        return [load for load in risky if not self._ledger(load)]

    def _require_repeatable(self) -> None:
        for load in self._unrepeatable():
            problem = f"Without a ledger, it is not known whether its rows reached {quoted(load.table)}."
            raise SiftwellError(problem, "Look in the table.", place=load.place)

    def _deliver(self) -> None:
        for load, notes in zip(self._loads, self.notes, strict=True):
            with _at(load):
                try:
                    self._write(load, notes)
                except SiftwellError as error:
                    if not self.atomic:
                        rows = counted(self._committed_rows, "row")
                        left = f"This attempt had committed {rows}." if load.commit_every else "Some of it may be in."
                        error.message += f" {left}"
                    elif isinstance(error, Refused):
                        error.hint = (
                            "Nothing was written. To set such rows aside, connect the export's `rejected` port."
                        )
                    raise
        with _at(self._loads[-1]):
            self._session.settle()

    def _write(self, load: Load, notes: list[str]) -> None:
        session, ledger = self._session, self._ledger(load)
        if not self.atomic:  # what follows may take effect at once
            self._fence()
        earlier = ledger.claim(load.rows) if ledger else None
        if earlier and earlier.total != load.rows:
            rows = f"{counted(earlier.total, 'row')} for {quoted(load.table)}, and this one has {load.rows:,}"
            raise DataError(f"An earlier attempt of this run had {rows}.", "Look in the table before a new run.")
        if earlier and earlier.finished:
            notes.append("An earlier attempt has delivered these rows, so they were not written again.")
            return
        done, unmatched = earlier.done if earlier else 0, 0
        change = begin(session, load, again=done > 0)
        size, session.diverted = load.commit_every, 0
        for piece in _pieces(load, done, size) if size else [load.batches(done)]:
            absent = session.write(change, piece)
            if absent and not (load.skip_unmatched or (self._resumed and not ledger)):
                raise _unmatched(load, done + absent[0])
            rows_here = min(size or load.rows, load.rows - done)
            if ledger:
                ledger.advance(done, rows_here)
            done, unmatched = done + rows_here, unmatched + len(absent)
            if size:
                self._fence()
                session.commit()
                self._committed_rows += rows_here
        for statement in load.after:
            _execute(session, statement, "after")
        if ledger:
            ledger.advance(done, 0, finished=True)
        if session.diverted:
            notes.append(f"A trigger of the table kept {counted(session.diverted, 'row')} out of it.")
        if unmatched and load.skip_unmatched:
            notes.append(f"Skipped {counted(unmatched, 'row')} whose key is not in the table.")


def _unmatched(load: Load, place: int) -> DataError:
    table, key = f"The table {quoted(load.table)}", load.key_at(place)
    if load.mode == "insert":
        return DataError(f"{table} has a row with {key} already.", "To replace it, use the mode insert_or_update.")
    remedy = "Set `unmatched: skip`" + (", or connect the export's `rejected` port." if load.transactional else ".")
    return DataError(f"{table} has no row to {load.mode} with {key}.", remedy)


def _pieces(load: Load, start: int, size: int) -> Iterator[list[pyarrow.RecordBatch]]:
    piece: list[pyarrow.RecordBatch] = []
    room = size
    for batch in load.batches(start):
        while batch.num_rows >= room:
            yield [*piece, batch.slice(0, room)]
            piece, batch, room = [], batch.slice(room), size
        piece, room = [*piece, batch], room - batch.num_rows
    if room < size:
        yield piece


@contextmanager
def _at(load: Load) -> Iterator[None]:
    try:
        yield
    except SiftwellError as error:
        error.place = error.place or load.place
        raise


def _execute(session: Session, statement: Statement, setting: str) -> None:
    try:
        session.execute(statement)
    except Refused as error:  # no port could take these rows
        raise DataError(f"The SQL of `{setting}` failed: {error.reason}") from None
    except SiftwellError as error:
        error.message = f"The SQL of `{setting}` failed. {error.message}"
        raise


def begin(session: Session, load: Load, *, again: bool = False) -> Change:
    name = TableName.of(load.table)
    if load.create and session.find(name) is None:
        types = dict(zip(load.columns, map(parse_type, load.create), strict=True))
        session.create(name, types, load.keys, load.partition_key)
    for statement in () if again else load.before:
        _execute(session, statement, "before")
    table: Table = session.table(name)
    if gone := [column for column in load.columns if column not in table.columns]:
        raise DataError(f"The table {quoted(load.table)} no longer has the column {quoted(gone[0])}.")
    if load.truncate and not again:
        try:
            session.empty(table)
        except Refused as error:
            raise DataError(f"The table {quoted(load.table)} cannot be emptied: {error.reason}") from None
    return Change(table, load.mode, load.columns, load.keys)


def write_whole(session: Session, load: Load) -> None:
    """For a trial, which keeps no ledger."""
    with _at(load):
        session.write(begin(session, load), load.batches())
        for statement in load.after:
            _execute(session, statement, "after")


@dataclass(frozen=True)
class Target:
    """A database, as a run's publishing sees it."""

    system: TableSystem

    @property
    def account(self) -> str:
        return self.system.account

    def begin(
        self, key: str, entries: Sequence[Mapping[str, Any]], fence: Callable[[], None], *, resumed: bool
    ) -> Transaction:
        return Transaction(self.system, key, entries, resumed, fence)

    def same_rows(self, first: Sequence[Mapping[str, Any]], second: Sequence[Mapping[str, Any]]) -> bool:
        pairs = zip(map(Load.of, first), map(Load.of, second), strict=False)
        return len(first) == len(second) and all(
            (one.table, one.mode) == (other.table, other.mode)
            and same_rows(Path(one.unsifted or one.file), Path(other.unsifted or other.file))
            for one, other in pairs
        )
