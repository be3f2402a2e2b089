"""Adds rows to a store, and says what that did."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pyarrow as pa

from siftwell.errors import DataError, WorkflowError, counted, quoted
from siftwell.matching import explaining
from siftwell.matching.arrays import Array, places_in
from siftwell.matching.counts import Frequencies
from siftwell.matching.fitting import HeldRows, Wishes, fitted
from siftwell.matching.matcher import Matched
from siftwell.matching.model import Model
from siftwell.matching.resolving import NONE
from siftwell.matching.store.contents import Contents, Segment, compared_columns, indexed, unindexed
from siftwell.matching.store.decisions import Decided, RecordId, keys_of
from siftwell.matching.store.revising import NEW, Revision, appended, having, matched_anew, records_of, revised
from siftwell.sql.relation import unique_names

STATUSES = ("inserted", "updated", "affected", "unchanged")
_OUTGROWN = 2  # times the records, or the duplicates, that the model was learned from
_FEW_COPIES = 20


@dataclass(frozen=True)
class Learning:
    """How to come by a new model: from the wishes and these columns, or from another store."""

    when: Literal["now", "outgrown", "never"]
    settings: Mapping[str, Any]
    wishes: Wishes
    columns: list[str]
    like: Contents | None = None


@dataclass(frozen=True)
class Load:
    revision: Revision
    rows: Array  # where the store has each of the given rows
    written: Array  # those of them that are new or have changed
    learned: bool


def rows_with(contents: Contents, keys: Array) -> Array:
    """The living row of each key, or -1."""
    rows = having(contents.keys, keys)
    rows = rows[contents.alive[rows]]
    rows = rows[np.argsort(contents.keys[rows])]
    found: Array = np.append(rows, -1)[places_in(contents.keys[rows], keys)]
    return found


def rows_of(contents: Contents, records: Sequence[RecordId]) -> Array:
    rows = rows_with(contents, keys_of(records))
    for at in np.flatnonzero(rows < 0).tolist():
        raise WorkflowError(f"The store has no record {records[at]}.")
    return rows


def empty(has_sources: bool) -> Contents:
    none = np.zeros(0, np.int64)
    keys = Segment(pa.table({"key": none.astype(np.uint64), "whole": none.astype(np.uint64)}))
    standing = none, none.astype(np.int8), none.astype(np.uint64)
    model, frequencies = Model("people", {}, {}), Frequencies(0, {}, {})
    links = none.reshape(2, 0), none.astype(np.float32)
    return Contents({}, model, {}, frequencies, None, [keys], *standing, *links, 1, has_sources)


def loaded(contents: Contents, arriving: pa.Table, learning: Learning) -> Load:
    """`arriving` is from `arrivals`. With a new model, all the records are matched again, and keep their ids."""
    keys = arriving["key"].to_numpy()
    replaced = rows_with(contents, keys)
    differs = np.append(contents.hashes("whole"), np.uint64(0))[replaced] != arriving["whole"].to_numpy()
    differs |= replaced < 0
    places = np.where(differs, len(contents.clusters) - 1 + np.cumsum(differs), replaced)
    arriving, replaced = arriving if differs.all() else arriving.filter(differs), replaced[differs]
    records = int(contents.alive.sum() + (replaced < 0).sum())

    def done(revision: Revision, *, learned: bool) -> Load:
        rows = rows_with(revision.contents, keys) if learned else places
        return Load(revision, rows, rows[differs], learned)

    def outgrown(copies: int) -> bool:
        return learning.when == "outgrown" and len(replaced) > 0 and _outgrown(contents, records, copies)

    if learning.when != "now":
        _require_columns(replace(contents, segments=[Segment(arriving)]))
        if not outgrown(0) and not outgrown((revision := _added(contents, arriving, replaced)).contents.copies):
            return done(revision, learned=False)
    return done(_relearned(appended(contents, Segment(arriving), replaced), learning), learned=True)


def _outgrown(contents: Contents, records: int, copies: int) -> bool:
    """A model from a few records, or from a list without duplicates, would miss most of those that come later."""
    if contents.learned_at is None:
        return False
    records_then, copies_then = contents.learned_at
    return records > _OUTGROWN * records_then or copies > _OUTGROWN * copies_then + _FEW_COPIES


def _added(contents: Contents, arriving: pa.Table, replaced: Array) -> Revision:
    own = replace(contents, segments=[Segment(arriving)])
    segment = indexed(arriving, contents.model, records_of(own, np.arange(len(replaced)), Decided.of(())))
    changed = np.append(len(contents.clusters) + np.arange(len(replaced)), replaced[replaced >= 0])
    return revised(appended(contents, segment, replaced) if len(replaced) else contents, changed)


def _require_columns(contents: Contents) -> None:
    if lacking := [name for name in compared_columns(contents.model) if name not in contents.columns]:
        hint = "Rename the column that holds this, or add an empty one."
        raise DataError(f"The store compares the column {quoted(lacking[0])}, which the rows do not have.", hint)


def _relearned(contents: Contents, learning: Learning) -> Revision:
    alive, table = contents.alive, unindexed(contents.table)
    table = table if alive.all() else table.filter(alive)
    standing = {name: getattr(contents, name)[alive] for name in ("clusters", "levels", "reach")}
    contents = replace(
        contents, segments=[Segment(table)], links=contents.links[:, :0], odds=contents.odds[:0], **standing
    )
    rows, decided = np.arange(table.num_rows), Decided.of(contents.decisions)
    if like := learning.like:
        contents = replace(contents, model=like.model, reasons=like.reasons, frequencies=like.frequencies)
        _require_columns(contents)
        records = records_of(contents, rows, decided)
    else:
        sources = contents.identities(rows).source_hashes() * learning.wishes.across_sources
        apart = contents.keys * (places_in(decided.keys, contents.keys) >= 0)
        held = HeldRows(contents.values(rows, learning.columns), sources, apart)
        fit, records = fitted(held, learning.wishes), held.records
        contents = replace(contents, model=fit.model, reasons=fit.reasons, frequencies=records.frequencies)
    segments = [indexed(table, contents.model, records)]
    revision = matched_anew(
        replace(contents, settings=learning.settings, frequencies_file=None, segments=segments), records
    )
    size = None if like or learning.wishes.priors else (len(rows), revision.contents.copies)
    return replace(revision, contents=replace(revision.contents, learned_at=size))


def records_table(contents: Contents, rows: Array, added: Mapping[str, pa.Array]) -> pa.Table:
    """The rows, plainly spelled, in the order of their clusters and ids, with columns that go with them."""
    order = contents.identities(rows).order()
    order = order[np.argsort(contents.clusters[rows[order]], kind="stable")]
    cells = contents.plain_cells(rows[order], contents.columns)
    columns = [*cells.values(), *(column.take(order) for column in added.values())]
    return pa.table(columns, unique_names([*added, *cells])[len(added) :] + list(added))


def standing(contents: Contents, rows: Array) -> dict[str, pa.Array]:
    return {
        "cluster_id": pa.array(contents.clusters[rows]),
        "match_level": explaining.level_names(contents.levels[rows]),
    }


def reported(load: Load, ports: list[str], prefix: str) -> Matched:
    revision = load.revision
    after, before = revision.contents, revision.before
    written = np.zeros(len(after.clusters), bool)
    written[load.written] = True
    affected = (after.clusters != before.clusters) | (after.levels != before.levels)
    status = np.select([before.clusters == NEW, written, affected], range(3), 3)

    def added(rows: Array) -> dict[str, pa.Array]:
        return standing(after, rows) | {"match_status": pa.array(STATUSES).take(status[rows])}

    def listed(rows: Array) -> pa.Table:
        return records_table(after, rows, {prefix + name: column for name, column in added(rows).items()})

    tables = {"changes": revision.changes, "choices": explaining.choices_table(after.model, after.reasons)}
    if "touched" in ports:
        stirred = np.flatnonzero(status < 3)
        left = before.clusters[stirred]
        clusters = np.concatenate([after.clusters[stirred], left[left != NEW]])
        tables["touched"] = listed(revision.touched[np.isin(after.clusters[revision.touched], clusters)])
    if "stored" in ports:
        tables["stored"] = listed(np.flatnonzero(after.alive))
    if "pairs" in ports:
        rows = after.identities(revision.rows)
        tables["pairs"] = explaining.pairs_table(
            revision.scorer, revision.links, rows, after.clusters[revision.rows], rows.order()
        )
    return Matched(added(load.rows), tables, _notes(load, np.bincount(status[after.alive], minlength=4)))


def _notes(load: Load, counts: Array) -> tuple[str, ...]:
    contents = load.revision.contents
    records = int(contents.alive.sum())
    duplicates = np.count_nonzero(contents.levels[contents.alive] != NONE)
    done = ", ".join(f"{count:,} {status}" for status, count in zip(STATUSES[:3], counts, strict=False))
    notes = [f"{done}. The store has {counted(records, 'record')}, of which {duplicates:,} have duplicates."]
    if load.learned:
        notes.insert(
            0, f"The store has learned to match {contents.model.entity} by {', '.join(contents.model.elements)}."
        )
    return tuple(notes)
