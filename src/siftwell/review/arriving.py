"""Rows arrive in a set. One that is there already is not added again, and nobody's edit is overwritten."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product, repeat

import pyarrow as pa
import pyarrow.compute as pc
from sqlalchemy import Connection, Text, func, literal_column, select, update

from siftwell.catalog import database
from siftwell.review import checking, memory, overtaking, storage, tables, values
from siftwell.review.checking import Judge, Rulebook, Touched
from siftwell.review.layout import is_missing
from siftwell.review.overtaking import Passing, changed_columns, log_unapproval
from siftwell.review.sets import SetInfo
from siftwell.review.storage import JOINT, Cells, Row, flag
from siftwell.review.values import Likeness

_ROWS_AT_ONCE = 50_000


@dataclass
class Arrivals:
    """`failed` holds, for each row, its problems with `JOINT` between them."""

    keys: values.Texts
    cells: Mapping[int, values.Texts]
    failed: values.Texts
    book: Rulebook

    @cached_property
    def key_list(self) -> list[str]:
        keys: list[str] = self.keys.to_pylist()
        return keys

    def among(self, columns: Iterable[int]) -> tuple[int, ...]:
        """A row from before the source gained a column is known again by the columns that it had."""
        return tuple(sorted(self._compared.intersection(columns)))

    def fails_beyond(self, place: int, columns: Sequence[int]) -> bool:
        """Whether it fails a rule about some other column, which nobody can have reviewed."""
        if not (gained := self._compared.difference(columns)):
            return False
        failed = (self.failed[place].as_py() or "").split(JOINT)
        return any(one.name in failed and gained.intersection(self.book.ids(one.columns)) for one in self.book.checks)

    @cached_property
    def _compared(self) -> set[int]:
        return set(self.book.compared)

    def rows(self, places: Sequence[int]) -> dict[int, Cells]:
        columns = [texts.take(pa.array(places, pa.int64())).to_pylist() for texts in self.cells.values()]
        rows = (dict(zip(self.cells, row, strict=True)) for row in zip(*columns, strict=True))
        return dict(zip(places, rows, strict=True))


@dataclass
class Arrived:
    added: int = 0
    known: int = 0
    updated: int = 0
    reopened: int = 0  # of those
    superseded: int = 0
    committed: int = 0


def arrive(
    db: Connection, info: SetInfo, by: str, arrivals: Arrivals, judge: Judge, passing: Passing, passed_on: set[str]
) -> Arrived:
    """`passed_on` has the keys of the rows that have passed and that the run delivers."""
    book, outcome = checking.keep(db, info, arrivals.book), Arrived()
    problems = _problems(info, arrivals)
    known = _untouched(db, info, arrivals, book)
    pairs = _pairs(db, info, arrivals, known)
    known |= pairs.keys()
    known |= _reviewed_before(db, info, arrivals, known)
    change = storage.begin_change(db, info, by, "source")
    _refresh(db, info, change, book, pairs, arrivals, problems, judge, outcome)
    if passing:
        keys = passing.keys() - set(arrivals.key_list)
        outcome.superseded = overtaking.supersede(db, info, change, passing, keys)
        outcome.committed = overtaking.commit_passed(db, info, by, passing, keys & passed_on)
    outcome.known = len(known) - outcome.updated
    if fresh := [place for place in range(len(arrivals.keys)) if place not in known]:
        _add(db, info, storage.begin_change(db, info, by, "load"), book, arrivals, problems, fresh)
        outcome.added = len(fresh)
        info.log(db, "loaded", rows=len(fresh))
    return outcome


def _problems(info: SetInfo, arrivals: Arrivals) -> values.Texts:
    """As they are stored, with the values of the wrong type among them."""
    columns = info.definition.by_id
    flags = {
        flag("type", id): values.misfits(columns[id].type, texts)
        for id, texts in arrivals.cells.items()
        if columns[id].type != "string"
    }
    return pc.binary_join_element_wise("", with_flags(arrivals.failed, flags), "", JOINT)


def with_flags(problems: values.Texts, flags: Mapping[str, values.Texts]) -> values.Texts:
    for name, raised in flags.items():
        if pc.any(raised).as_py():
            further = pc.coalesce(pc.binary_join_element_wise(problems, name, JOINT), name)
            problems = pc.if_else(raised, further, problems)
    return problems


def _untouched(db: Connection, info: SetInfo, arrivals: Arrivals, book: int) -> set[int]:
    """The places of the rows that are in the set just as they arrive. In bulk, since that is most of a rerun."""
    if not info.counts:
        return set()
    rows, compared = storage.table_of(info).c, arrivals.book.compared
    cells = literal_column(f" || '{JOINT}' || ".join(f"coalesce(c{id}, '')" for id in compared), Text)
    settled = rows.status.in_(["approved", "committed"])
    judged_alike = (rows.rulebook == book) & ~func.coalesce(storage.has_item(rows.problems, flag("passes")), False)
    query = select(cells).where(rows.sent.is_(None), settled | judged_alike)
    alone = [key for key, count in Counter(arrivals.key_list).items() if count == 1]
    stored = [text for some in storage.chunks(alone) for text in db.scalars(query.where(rows.key.in_(some))).all()]
    given = pc.binary_join_element_wise(*(pc.fill_null(arrivals.cells[id], "") for id in compared), JOINT)
    unmistakable = pc.equal(pc.count_substring(given, JOINT), len(compared) - 1)
    same = pc.and_(unmistakable, pc.is_in(given, values.texts_of(stored)))
    return set(values.places(same))


def _pairs(db: Connection, info: SetInfo, arrivals: Arrivals, known: set[int]) -> dict[int, tuple[Row, Cells]]:
    """By its place, the row of the set that an arriving one is, and the cells that have arrived."""
    keys = {key for place, key in enumerate(arrivals.key_list) if place not in known} if info.counts else set()
    stored, key_columns = storage.fetch_by_key(db, info, keys), info.definition.key_columns
    books = checking.rulebooks(db, (row.rulebook for row in stored))
    shared = {id: arrivals.among(book.compared) for id, book in books.items()}
    by_key, by_cells, like = defaultdict(list), defaultdict(list), Likeness(info.definition)
    for row in stored:
        for key in {row.key, row.key_now(key_columns)} if row.sent else [row.key]:
            by_key[key].append(row)
        for cells in (row.as_sent, row.cells) if row.sent else [row.cells]:
            by_cells[shared[row.rulebook], like.of(cells, shared[row.rulebook])].append(row)
    for alike in by_cells.values():
        alike.reverse()
    waiting = arrivals.rows([place for place, key in enumerate(arrivals.key_list) if key in keys and key in by_key])
    pairs: dict[int, tuple[Row, Cells]] = {}
    taken: set[int] = set()

    def pair(place: int, row: Row) -> None:
        pairs[place] = row, waiting.pop(place)
        taken.add(row.id)

    def may_be(place: int, row: Row) -> bool:
        return row.status != "committed" or not arrivals.fails_beyond(place, shared[row.rulebook])

    for columns in sorted(set(shared.values()), key=len, reverse=True):
        for place, cells in list(waiting.items()):
            alike = by_cells.get((columns, like.of(cells, columns)), [])
            while alike and alike[-1].id in taken:
                alike.pop()
            if alike and may_be(place, alike[-1]):
                pair(place, alike.pop())
    left = defaultdict(list)
    for place in waiting:
        left[arrivals.key_list[place]].append(place)
    for key, (place, *others) in left.items():
        if others or is_missing(key):  # then nothing tells which row has become which
            continue
        rows = [row for row in by_key[key] if row.id not in taken]
        partly_corrected = [
            row
            for row in rows
            if may_be(place, row) and not changed_columns(row, waiting[place], shared[row.rulebook], like)
        ]
        # Where a key has stood for several rows, this may be one more, unless all the others have come again.
        only_one_left = len(rows) == 1 < len(by_key[key])
        # A key that an editor has typed comes back only once it is approved. Until then, this may be another row.
        own = [row for row in rows if row.key == key or not row.is_open]
        undelivered = [row for row in own if row.status != "committed" and (row.copy is None or only_one_left)]
        if partly_corrected or len(undelivered) == 1:
            pair(place, (partly_corrected or undelivered)[-1])
    return pairs


def _reviewed_before(db: Connection, info: SetInfo, arrivals: Arrivals, paired: set[int]) -> set[int]:
    """The places of the rows that were delivered and then purged."""
    purged = tables.purged.c
    query = select(purged.id, purged.key, purged.new_key, purged.sent, purged.approved).filter_by(set_id=info.id)
    if db.execute(query.limit(1)).first() is None:
        return set()
    keys = {key for place, key in enumerate(arrivals.key_list) if place not in paired}
    tests = [*(purged.key.in_(some) for some in storage.chunks(keys)), purged.new_key.is_not(None)]
    traces, traced = defaultdict(set), set()
    for one in (one for test in tests for one in db.execute(query.where(test))):
        traced |= {one.key, one.new_key}
        traces[one.sent].add(one.id)
        traces[one.approved].add(one.id)
    places = [place for place, key in enumerate(arrivals.key_list) if key in traced and place not in paired]
    found, waiting = dict[int, int](), arrivals.rows(places)
    likes = [Likeness(info.definition, formerly=formerly) for formerly in (False, True)]
    compared = sorted({memory.columns_in(trace) for trace in traces}, key=len, reverse=True)
    for columns, like in product(compared, likes):
        for place, cells in list(waiting.items()):
            ids = traces.get(memory.digest(cells, columns, like), set())
            while ids and place in waiting and not arrivals.fails_beyond(place, columns):
                if found.setdefault(ids.pop(), place) == place:
                    del waiting[place]
    return set(found.values())


def _refresh(
    db: Connection,
    info: SetInfo,
    change: int,
    book: int,
    pairs: Mapping[int, tuple[Row, Cells]],
    arrivals: Arrivals,
    problems: values.Texts,
    judge: Judge,
    outcome: Arrived,
) -> None:
    """Rows that are not yet delivered take the source's new values, and the workflow's new rules."""
    compared, entries, rows, reopened = arrivals.book.compared, list[storage.Entry](), [], []
    like = Likeness(info.definition)
    for place, (row, cells) in pairs.items():
        changed = [] if row.status == "committed" else changed_columns(row, cells, compared, like)
        if not (changed or (row.is_open and (row.rulebook != book or flag("passes") in row.problems))):
            continue
        flags = [flag("source", id) for id in row.sent if id in changed or flag("source", id) in row.problems]
        settled = {flag(kind, id) for id in row.sent for kind in ("type", "lookup")}
        found = [problem for problem in storage.unlisted(problems[place].as_py()) if problem not in settled]
        row.rulebook, row.problems = book, [*found, *flags]
        for id in changed:
            own = row.sent if id in row.sent else row.cells
            entries.append((row.id, id, own[id], cells[id]))
            own[id], row.version = cells[id], change
        if row.status == "approved":  # it was approved with other values
            row.status, row.approver, row.reason = "edited", None, None
            reopened.append(row.id)
        outcome.updated += bool(changed)
        rows.append(row)
    storage.save(db, info, rows, {id for _, id, _, _ in entries if id})
    storage.log(db, info, change, entries)
    verdicts = checking.recheck(info, [Touched(row, row.sent) for row in rows if row.sent], judge)
    checking.apply_to_others(db, info, verdicts, ())
    memory.withdraw(db, info, reopened)
    log_unapproval(db, info, reopened)
    outcome.reopened = len(reopened)


def _copies(arrivals: Arrivals, places: Sequence[int], like: Likeness) -> list[int | None]:
    counts = Counter(arrivals.key_list)
    shared = {key for key, count in counts.items() if count > 1 or is_missing(key)}
    twins = arrivals.rows([place for place, key in enumerate(arrivals.key_list) if key in shared])
    seen: Counter[object] = Counter()
    copies, compared = {}, arrivals.book.compared
    for place, cells in twins.items():
        same = like.of(cells, compared)
        copies[place] = seen[same]
        seen[same] += 1
    return list(map(copies.get, places))


def _add(
    db: Connection, info: SetInfo, load: int, book: int, arrivals: Arrivals, problems: values.Texts, places: list[int]
) -> None:
    count, copies = len(places), _copies(arrivals, places, Likeness(info.definition))
    same = {"version": load, "status": "new", "deleted": False, "load": load, "rulebook": book}
    for start in range(0, count, _ROWS_AT_ONCE):
        some = slice(start, start + _ROWS_AT_ONCE)
        taken = pa.array(places[some], pa.int64())
        columns: dict[str, Iterable[object]] = {
            "id": range(info.rows_made + 1, info.rows_made + 1 + count)[some],
            **{name: repeat(value) for name, value in same.items()},
            "key": arrivals.keys.take(taken).to_pylist(),
            "copy": copies[some],
            "problems": problems.take(taken).to_pylist(),
        }
        for id, texts in arrivals.cells.items():
            columns |= storage.cell_columns(info.definition.by_id[id], texts.take(taken))
        storage.insert_many(db, storage.table_of(info), columns)
    problems = problems.take(pa.array(places, pa.int64()))
    kinds: dict[storage.Kind, int] = {
        ("new", False, False): problems.null_count,
        ("new", False, True): count - problems.null_count,
    }
    storage.recount(db, info, Counter(kinds), Counter())
    loaded = {"rows_made": info.rows_made + count, "last_load": [database.now().isoformat(), count]}
    db.execute(update(tables.sets).where(tables.sets.c.id == info.id), loaded)
