"""What is wrong with a row, and how that is found again when it changes.

A problem is the name of a rule that the row fails, or a `flag` that the review set has raised itself.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any, Literal, Protocol, TypeVar

from sqlalchemy import Connection, insert, or_, select

from siftwell.catalog import database
from siftwell.errors import quoted
from siftwell.review import storage, tables, values
from siftwell.review.layout import ColumnType, Model, ReviewDefinition
from siftwell.review.sets import SetInfo
from siftwell.review.storage import Cells, Row, is_rule

T = TypeVar("T")


class Input(Model):
    """A column as the rules saw it."""

    name: str
    column: int = 0
    kind: Literal["typed", "declared", "loaded", "computed"]
    conventions: dict[str, Any] | None = None
    words: bool = False  # as a whole it is text, so `<` takes no single value in it for a number


class Check(Model):
    name: str
    message: str
    columns: tuple[str, ...]  # the inputs that it reads
    unique: tuple[str, ...] = ()  # those whose values other rows must not have
    settings: str | None = None  # from which the rule is made again; None if it needs rows that are not here


class Rulebook(Model):
    inputs: tuple[Input, ...] = ()
    checks: tuple[Check, ...] = ()
    ignored: tuple[str, ...] = ()  # the inputs that may change without making it another row

    def ids(self, names: Iterable[str]) -> list[int]:
        known = {one.name: one.column for one in self.inputs}
        return [known[name] for name in names if name in known]

    @property
    def compared(self) -> list[int]:
        return sorted(one.column for one in self.inputs if one.name not in self.ignored)


class Call(Protocol):
    def __call__(self, function: Callable[[], T], /) -> T: ...


@dataclass(frozen=True)
class Judge:
    """`failures` gives, for each of some rules, which of some rows fail it. `call` says where users' queries run."""

    failures: Callable[[Rulebook, Sequence[Check], Mapping[int, ColumnType], Sequence[Cells]], list[list[bool]]]
    call: Call = lambda function: function()


def described(problem: str, book: Rulebook, definition: ReviewDefinition) -> tuple[str, list[int]]:
    """The message, and the columns on which it stands."""
    if is_rule(problem):
        check = next((one for one in book.checks if one.name == problem), None)
        if check is None:
            return problem, []
        unchecked = " (It reads a column that is not shown, so an edit cannot clear it.)"
        return check.message + unchecked * _reads_secret(check, book, definition), book.ids(check.columns)
    kind, _, id = problem[1:].partition(" ")
    if kind == "passes":
        return "A later run has let this row pass, so it may have been delivered already.", []
    if (column := definition.by_id.get(int(id))) is None or column.is_secret:
        return "A column that is not shown has a problem.", []
    messages = {
        "type": f"This is not {values.EXPECTED[column.type]}.",
        "lookup": f"This is not in the lookup{f' {quoted(column.lookup.dataset)}' if column.lookup else ''}.",
        "source": "The source has changed this value since it was edited.",
    }
    return messages[kind], [column.id]


@lru_cache(64)
def _parsed(text: str) -> Rulebook:
    return Rulebook.model_validate_json(text)


def rulebooks(db: Connection, ids: Iterable[int]) -> dict[int, Rulebook]:
    books = tables.rulebooks.c
    found = db.execute(select(books.id, books.rules).where(books.id.in_(set(ids))))
    return {id: _parsed(text) for id, text in found}


def keep(db: Connection, info: SetInfo, book: Rulebook) -> int:
    """The same rules keep the same id."""
    books, own = tables.rulebooks, {"set_id": info.id, "rules": book.model_dump_json()}
    known: int | None = db.scalar(select(books.c.id).filter_by(**own))
    for check in book.checks:
        for column in book.ids(check.unique)[:1]:
            storage.index_cells(db, info, column)
    return known or db.execute(insert(books).values(own).returning(books.c.id)).scalar_one()


@dataclass(frozen=True)
class Touched:
    """A row as it now is, and the values that its changed cells had."""

    row: Row
    before: Cells


Verdicts = dict[int, dict[str, bool]]  # row -> rule -> whether it fails


def recheck(info: SetInfo, touched: Sequence[Touched], judge: Judge, *, only_unique: bool = False) -> Verdicts:
    """By the rules that read a changed cell. A rule about repeats also judges the rows that share a value."""
    verdicts: Verdicts = {}
    questions: list[tuple[Rulebook, list[Check], list[Row], Collection[int]]] = []
    with database.reading() as db:
        for id, book in rulebooks(db, (one.row.rulebook for one in touched)).items():
            own = [one for one in touched if one.row.rulebook == id]
            changed = {column for one in own for column in one.before}
            checks = [check for check in book.checks if _is_due(check, book, info, changed)]
            for check in [check for check in checks if _reads_secret(check, book, info.definition)]:
                checks.remove(check)
                # Its verdicts on values that an editor chooses would give the hidden one away, bit by bit.
                columns, unedited = set(book.ids(check.columns)), []
                for one in () if only_unique else own:
                    if columns.isdisjoint(one.row.sent):
                        unedited.append(one.row)
                    else:
                        verdicts.setdefault(one.row.id, {})[check.name] = True
                if unedited and not check.unique:
                    questions.append((book, [check], unedited, ()))
            if not only_unique and (plain := [check for check in checks if not check.unique]):
                questions.append((book, plain, [one.row for one in own], ()))
            for check in checks:
                if check.unique:
                    peers = _with_peers(db, info, book.ids(check.unique), own)
                    verdicts |= {row.id: verdicts.get(row.id, {}) | {check.name: False} for row in peers if row.deleted}
                    present = [row for row in peers if not row.deleted]
                    questions.append((book, [check], present, {row.id for row in present if row.is_open}))
    types = {column.id: column.type for column in info.definition.columns}
    reads = {one.row.id: one.before.keys() for one in touched}
    for book, checks, rows, judged in questions:
        answers = judge.call(partial(judge.failures, book, checks, types, [row.cells for row in rows]))
        for check, fails in zip(checks, answers, strict=True):
            columns = set(book.ids(check.columns))
            for row, failed in zip(rows, fails, strict=True):
                if row.id in judged or not columns.isdisjoint(reads.get(row.id, ())):
                    verdicts.setdefault(row.id, {})[check.name] = failed
    return verdicts


def _reads_secret(check: Check, book: Rulebook, definition: ReviewDefinition) -> bool:
    return any(column.is_secret and column.id in book.ids(check.columns) for column in definition.columns)


def _is_due(check: Check, book: Rulebook, info: SetInfo, changed: set[int]) -> bool:
    columns = book.ids(check.columns)
    complete = len(columns) == len(check.columns) and info.definition.by_id.keys() >= set(columns)
    return bool(check.settings) and complete and not changed.isdisjoint(columns)


def _with_peers(db: Connection, info: SetInfo, columns: Sequence[int], touched: Sequence[Touched]) -> list[Row]:
    """The rows, and those that have the values which they had or have. A delivered row counts in its own load."""
    table = storage.table_of(info)
    keys = {
        tuple(cells[id] for id in columns) for one in touched for cells in (one.row.cells, one.row.cells | one.before)
    }
    first, loads = table.c[f"c{columns[0]}"], {one.row.load for one in touched}
    counts = ~table.c.deleted, or_(table.c.status != "committed", table.c.load.in_(loads))
    tests = [first.in_(some) for some in storage.chunks({key[0] for key in keys} - {None})]
    tests += [first.is_(None)] if any(key[0] is None and any(key) for key in keys) else []
    found = (row for test in tests for row in storage.fetch(db, info, test, *counts))
    peers = {row.id: row for row in found if tuple(row.cells[id] for id in columns) in keys}
    return list((peers | {one.row.id: one.row for one in touched}).values())


def apply(row: Row, verdicts: Verdicts) -> None:
    own = verdicts.get(row.id, {})
    kept = [problem for problem in row.problems if own.get(problem, True)]
    row.problems = [*kept, *(rule for rule, fails in own.items() if fails and rule not in kept)]


def apply_to_others(db: Connection, info: SetInfo, verdicts: Verdicts, rows: Iterable[Row]) -> None:
    others = storage.fetch_among(db, info, "id", verdicts.keys() - {row.id for row in rows})
    for row in others:
        if row.is_open:
            apply(row, verdicts)
    storage.save(db, info, others)
