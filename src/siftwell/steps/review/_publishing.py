"""What a run changes in review sets, all in one transaction."""

from __future__ import annotations

import datetime as dt
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.parquet import ParquetFile
from sqlalchemy import Connection, insert, select

from siftwell.catalog import database, names
from siftwell.catalog.tables import publications
from siftwell.errors import DataError, counted, quoted
from siftwell.review import arriving, issues, lifecycle, lookups, sets, values
from siftwell.review.checking import Judge, Rulebook
from siftwell.review.layout import KEY_JOINT
from siftwell.review.overtaking import Passing
from siftwell.review.sets import Actor, SetInfo
from siftwell.review.storage import JOINT, Cells, flag
from siftwell.steps.review._cells import settled_type
from siftwell.steps.review._rulebook import failures
from siftwell.steps.review._sending import REFUSED, Outcome, new_definition, require_columns
from siftwell.steps.review._sets import actor_for

Entry = Mapping[str, Any]


@contextmanager
def publish(run: str, entries: Sequence[Entry], resumed: bool) -> Iterator[list[Outcome | None]]:
    database.require_address(entries[0]["catalog"])
    with database.writing() as db:
        outcomes: dict[int, Outcome] = {}
        if not db.scalar(select(publications.c.id).filter_by(run=f"{run}/review")):
            db.execute(insert(publications), {"run": f"{run}/review", "time": database.now()})
            # Commits come first, since the run read those rows before it sent any.
            for index, entry in sorted(enumerate(entries), key=lambda pair: pair[1]["kind"] != "commit"):
                actor = actor_for(db, entry["space"], entry["user"])
                if entry["kind"] == "commit":
                    outcomes[index] = _commit(db, actor, entry, resumed)
                elif entry["kind"] == "record":
                    outcomes[index] = _record(db, actor, entry)
                else:
                    others = [one for one in entries if one is not entry and one["kind"] == "send"]
                    outcomes[index] = _send(db, actor, entry, [one for one in others if one["set"] == entry["set"]])
        yield list(map(outcomes.get, range(len(entries))))


def _table(entry: Entry, name: str) -> pa.Table:
    with ParquetFile(entry[name]) as file:
        table = file.read()
    if name == "versions":
        return table
    table = table.cast(pa.schema([(column, pa.string()) for column in table.column_names]))
    headings = entry["judged" if name == "approved" else "types"]
    for heading, texts in zip(["key", "failed_rules", *headings], table.columns, strict=False):
        for place in values.places(pc.match_substring(texts, "\0")):
            key = quoted(table["key"][place].as_py().replace(KEY_JOINT, ", "))
            problem = f"The row with the key {key} has a NUL character in {quoted(heading)}, which no catalog can keep."
            raise DataError(problem, "Take it out in an earlier step.")
    return table


def _refused(entry: Entry) -> set[str | None]:
    """The keys or ids of the rows that exports have set aside. None stands for rows that cannot be told."""
    files = [file for name, file in entry.items() if name.startswith(REFUSED)]
    return {key for file in files for key in ParquetFile(file).read()["key"].cast(pa.string()).to_pylist()}


def _keyed_set(db: Connection, actor: Actor, entry: Entry, rows: pa.Table, outcome: Outcome) -> SetInfo:
    if sets.find(db, actor.space, entry["set"]) is None:
        cells = zip(entry["types"].items(), rows.columns[2:], strict=False)
        types = {
            name: entry["declared"].get(name) or settled_type(likely, texts, is_key=name in entry["key"])
            for (name, likely), texts in cells
        }
        if (batch_by := entry["batch_by"]) and types[batch_by] != "integer":
            types[batch_by] = "string"
        sets.create(db, actor, new_definition(entry["set"], types, entry["key"], batch_by))
        outcome.notes.append((f"Created the {sets.KIND} {quoted(entry['set'])}.", None))
    info = sets.opened(db, actor, entry["set"], "admin")
    if [*require_columns(info, entry["key"]).values()] != [column.id for column in info.definition.key_columns]:
        info = sets.configure(db, info, info.definition.but(key=tuple(entry["key"])))
    outcome.title = info.title
    return info


def _rekeyed(info: SetInfo, rows: pa.Table) -> pa.Table:
    return rows.set_column(0, "key", values.key_texts(info.definition.key_columns, rows["key"]))


def _send(db: Connection, actor: Actor, entry: Entry, others: Sequence[Entry]) -> Outcome:
    rows, outcome = _table(entry, "rows"), Outcome("")
    info = _keyed_set(db, actor, entry, rows, outcome)
    rows = _rekeyed(info, rows)
    ids, book = require_columns(info, list(entry["types"])), Rulebook.model_validate(entry["book"])
    book = book.but(inputs=tuple(one.but(column=ids[one.name]) for one in book.inputs))
    cells = dict(zip(map(ids.__getitem__, entry["types"]), rows.columns[2:], strict=True))
    restricted = [column for column in info.definition.columns if column.lookup and column.id in cells]
    outside = {flag("lookup", one.id): lookups.outside(info.space.path, one, cells[one.id]) for one in restricted}
    arrivals = arriving.Arrivals(rows["key"], cells, arriving.with_flags(rows["failed"], outside), book)
    passing, refused = _passing(entry, book, others), _refused(entry)
    passed_on = passing.keys() - refused if entry["passed_on"] and None not in refused else set()
    done = arriving.arrive(db, info, actor.name, arrivals, Judge(failures), passing, passed_on)
    outcome.rows = done.added
    notes = {
        "Not sent again, since they are or were in review": done.known,
        "Given the source's new values, where nobody had edited them": done.updated,
        "To be approved again, since the source has changed them": done.reopened,
        "Committed, since they are approved and this run has passed them on": done.committed,
        "Still in review, though they now pass": done.superseded,
    }
    outcome.notes += [(f"{what}: {counted(count, 'row')}.", count) for what, count in notes.items() if count]
    return outcome


def _passing(entry: Entry, book: Rulebook, others: Sequence[Entry]) -> Passing:
    keys = _table(entry, "seen")["key"].to_pylist() if "seen" in entry else []
    passing: dict[str, list[Cells]] = {key: [] for key in keys}
    if "approved" in entry:
        ids = book.ids(entry["judged"])
        for key, _, *cells in zip(*_table(entry, "approved").to_pydict().values(), strict=True):
            passing.setdefault(key, []).append(dict(zip(ids, cells, strict=True)))
    failing = {key for other in others if passing for key in _table(other, "rows")["key"].to_pylist()}
    return {key: rows for key, rows in passing.items() if key not in failing}


def _failures(rows: pa.Table) -> list[tuple[str, str]]:
    rules = pc.split_pattern(rows["failed"], JOINT)
    keys = rows["key"].take(pc.list_parent_indices(rules))
    return list(zip(keys.to_pylist(), pc.list_flatten(rules).to_pylist(), strict=True))


def _record(db: Connection, actor: Actor, entry: Entry) -> Outcome:
    rows, seen, outcome = _table(entry, "rows"), _table(entry, "seen"), Outcome("")
    info = _keyed_set(db, actor, entry, rows, outcome)
    rows = _rekeyed(info, rows)
    found, unfixed, keys = _failures(rows), set(_failures(seen)), set(seen["key"].to_pylist())
    messages = {rule: rule for _, rule in found}
    messages |= {check["name"]: names.storable(check["message"]) for check in entry["book"]["checks"]}

    def passes(key: str, rule: str) -> bool:
        return (key in keys or entry["complete"]) and (key, rule) not in unfixed

    counts = issues.record(db, info, found, messages, passes, entry["owner"], dt.datetime.fromisoformat(entry["now"]))
    outcome.title = f"issues of the {info.title}"
    outcome.notes.append((f"Issues: {', '.join(f'{count:,} {what}' for what, count in counts.items())}.", None))
    return outcome


def _commit(db: Connection, actor: Actor, entry: Entry, resumed: bool) -> Outcome:
    """Once the files are out, all that can still be committed is."""
    info, rows = sets.opened(db, actor, entry["set"], "approver"), _table(entry, "versions").drop_null()
    versions = dict(zip(*(column.to_pylist() for column in rows.columns), strict=True))
    refused = versions.keys() & {int(id) for id in _refused(entry) if id}
    versions = {id: version for id, version in versions.items() if id not in refused}
    changed = lifecycle.commit(db, info, actor.name, versions, skip_changed=resumed or entry["skip_changed"])
    outcome = Outcome(f"{info.title}, as committed", len(versions) - len(changed))
    for why, left in (("they changed after they were read", changed), ("a table has refused them", refused)):
        if left:
            outcome.notes.append((f"Not committed, since {why}: {counted(len(left), 'row')}.", len(left)))
    return outcome
