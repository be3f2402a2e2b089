"""Erases from review sets and duplicate stores, which compare keys exactly, under every spelling that they hold."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator

import numpy as np
import pyarrow as pa
from sqlalchemy import Connection, select

from siftwell.api.stores import DuplicateStore
from siftwell.catalog.spaces import SpaceInfo
from siftwell.erasure.clues import holding
from siftwell.erasure.models import ErasurePlan
from siftwell.errors import quoted
from siftwell.matching.arrays import as_text
from siftwell.matching.store import keeping
from siftwell.review import erasing, sets, storage, tables
from siftwell.review.layout import KEY_JOINT
from siftwell.sql.relation import loosely


def _spellings(texts: Iterable[str | None] | pa.Array, keys: pa.Array) -> set[str]:
    cells = pa.array(texts, pa.string())
    return set(cells.filter(holding(cells, keys)).to_pylist())


def in_review(db: Connection, space: SpaceInfo, plan: ErasurePlan, keys: pa.Array, *, dry_run: bool) -> None:
    for column in plan.columns:
        spelled = set(keys.to_pylist())
        for info in sets.every(db, space):
            if not (known := info.definition.find(column)):
                continue
            spelled |= _spellings(db.scalars(select(storage.text_of(storage.table_of(info), known))).all(), keys)
            history, corrections = tables.history.c, tables.corrections.c
            for text in (history.old, history.new, corrections.wrong, corrections.right):
                spelled |= _spellings(db.scalars(select(text).filter_by(set_id=info.id, column=known.id)).all(), keys)
            for table in (tables.corrections, tables.exceptions, tables.issues, tables.purged):
                whole = db.scalars(select(table.c.key).filter_by(set_id=info.id).distinct())
                spelled |= _spellings(KEY_JOINT.join(whole).split(KEY_JOINT), keys)
        for one in erasing.erase(db, space, column, spelled, dry_run=dry_run):
            counts = {"rows": one.rows, "audit_entries": one.history, "corrections": one.corrections}
            counts |= {"exceptions": one.exceptions, "issues": one.issues, "purged_keys": one.purged}
            plan.remove("review set", one.review_set, **counts)


def in_duplicates(space: SpaceInfo, plan: ErasurePlan, keys: pa.Array, *, dry_run: bool) -> None:
    for store in DuplicateStore.every(space.path):
        for column in plan.columns:
            contents = keeping.current(space.path, store.name, needed=True).contents
            if not (contents and loosely(column) in map(loosely, contents.columns)):
                continue
            texts = keys.to_pylist()
            count = len(store.holding(column, texts)) if dry_run else store.erase(column, texts)
            plan.remove("duplicate store", store.name, records=count)


def other_columns(db: Connection, space: SpaceInfo, plan: ErasurePlan, keys: pa.Array) -> Iterator[str]:
    """Where a record that stays has one of the keys."""
    held: dict[str, dict[str, pa.Array]] = {}
    for info in sets.every(db, space):
        table, columns = storage.table_of(info), info.definition.columns
        texts = (db.scalars(select(storage.text_of(table, one)).order_by(table.c.id)).all() for one in columns)
        held[info.title] = {one.name: pa.array(own, pa.string()) for one, own in zip(columns, texts, strict=True)}
    for store in DuplicateStore.every(space.path):
        if contents := keeping.look_at(db, space.path, store.name).contents:
            cells = contents.cells(np.flatnonzero(contents.alive), contents.columns)
            held[f"{keeping.KIND} {quoted(store.name)}"] = {name: as_text(own) for name, own in cells.items()}
    for title, cells in held.items():
        found = {name: holding(own, keys) for name, own in cells.items()}
        named = [rows for name, rows in found.items() if loosely(name) in map(loosely, plan.columns)]
        stays = ~np.logical_or.reduce(named) if named else True
        yield from (f"{title}: {name}" for name, rows in found.items() if (rows & stays).any())


def column_names(db: Connection, space: SpaceInfo) -> Collection[str]:
    names = [column.name for info in sets.every(db, space) for column in info.definition.columns]
    for store in DuplicateStore.every(space.path):
        contents = keeping.look_at(db, space.path, store.name).contents
        names += contents.columns if contents else []
    return names
