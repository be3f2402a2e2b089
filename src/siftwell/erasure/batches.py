"""Finds people in a space's batches, and writes those batches again without them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet
from sqlalchemy import Connection, select, update

from siftwell.datasets import batches, storage, tables
from siftwell.datasets.batches import Batch, Layout
from siftwell.datasets.blocking import comparable, leaves
from siftwell.datasets.store import DatasetInfo
from siftwell.erasure.clues import holding, is_telling, is_unmistakable, mentioning
from siftwell.matching.arrays import Array
from siftwell.runs.workspace import Workspace
from siftwell.sql.relation import loosely

_ROWS_AT_ONCE = 122_880  # as in the engine's own groups of rows


@dataclass
class Held:
    """A batch, by a link that outlasts its deletion, and what is to go from it."""

    dataset: DatasetInfo
    batch: Batch
    file: Path
    doomed: list[Array] = field(default_factory=list)  # the numbers of rows, from 0
    clears_excluded: bool = False
    elsewhere: Counter[str] = field(default_factory=Counter)  # rows that stay, and have a key in another column
    mentions: Counter[str] = field(default_factory=Counter)  # rows that stay, and have a key inside a longer text

    @property
    def count(self) -> int:
        return sum(map(len, self.doomed))

    @property
    def changes(self) -> bool:
        return bool(self.count or self.clears_excluded)

    @property
    def excluded(self) -> list[int]:
        """The columns of the file that have left the dataset, but still have their bytes."""
        current = {column.id for column in self.dataset.schema.columns}
        return [at for at, part in enumerate(self.batch.layout.parts) if part.column and part.column not in current]

    def names(self) -> list[str]:
        """Of the file's columns before its lineage. One that is excluded is known by its heading."""
        current = {column.id: column.name for column in self.dataset.schema.columns}
        pairs = zip(self.batch.layout.parts, parquet.read_schema(self.file).names, strict=False)
        return [current.get(part.column or "", heading) for part, heading in pairs]

    def pieces(self, columns: Sequence[int] | None = None) -> Iterator[tuple[Array, pa.RecordBatch]]:
        """Each with the numbers of its rows."""
        with parquet.ParquetFile(self.file) as file:
            start, names = 0, None if columns is None else [file.schema_arrow.names[at] for at in columns]
            for piece in file.iter_batches(_ROWS_AT_ONCE, columns=names):
                yield np.arange(start, start := start + len(piece)), piece

    def staying(self) -> Iterator[tuple[Array, pa.RecordBatch]]:
        doomed = np.concatenate([np.zeros(0, int), *self.doomed])
        for numbers, piece in self.pieces():
            stays = ~np.isin(numbers, doomed)
            yield numbers[stays], piece if stays.all() else piece.filter(stays)


def hold(db: Connection, datasets: Sequence[DatasetInfo], workspace: Workspace) -> list[Held]:
    """Under the catalog's lock. Batches past their age limit are among them."""
    held = [
        Held(dataset, batch, workspace.scratch_file()) for dataset in datasets for batch in batches.every(db, dataset)
    ]
    for one in held:
        storage.link(one.batch.path, one.file)
    return held


def _key_columns(one: Held, columns: Collection[str]) -> list[int]:
    return [at for at, name in enumerate(one.names()) if loosely(name) in map(loosely, columns)]


def keys_in(held: Sequence[Held], columns: Collection[str]) -> pa.Array:
    found = [pa.array([], pa.string())]
    for one in held:
        for _, piece in one.pieces(at) if (at := _key_columns(one, columns)) else ():
            found += [pc.unique(comparable(texts)) for cells in piece.columns for _, texts in leaves(cells)]
    keys = pc.unique(pa.chunked_array(found))
    return keys.filter(pc.not_equal(keys, ""))


def find(held: Sequence[Held], columns: Collection[str], keys: pa.Array) -> set[str]:
    """Marks what is to go, and gives the values that only those rows have."""
    values: set[str] = set()
    for one in held:
        if not (chosen := _key_columns(one, columns)):
            continue
        for numbers, piece in one.pieces():
            theirs = np.logical_or.reduce([holding(piece.column(at), keys) for at in chosen])
            one.doomed.append(numbers[theirs])
            for cells in piece.filter(theirs).columns[: len(one.batch.layout.parts)]:
                for texts in _worded(cells):
                    values.update(filter(is_telling, pc.unique(texts).drop_null().to_pylist()))
    sure = pa.array(filter(is_unmistakable, keys.to_pylist()), pa.string())
    for one in held:
        names, excluded = one.names(), one.excluded
        for _, piece in one.staying():
            own = pa.array(list(values), pa.string())
            for at, (name, cells) in enumerate(zip(names, piece.columns, strict=False)):
                count = int(holding(cells, keys).sum()) if _can_be_key(cells.type) else 0
                is_text = not pa.types.is_primitive(cells.type) and not pa.types.is_decimal(cells.type)
                mentions = int(mentioning(cells, sure).sum()) if is_text and len(sure) and not count else 0
                if at in excluded:
                    one.clears_excluded |= bool(count or mentions)
                    continue
                one.elsewhere[name] += count
                one.mentions[name] += mentions
                for texts in _worded(cells) if values else ():
                    values.difference_update(pc.unique(texts.filter(pc.is_in(texts, own))).to_pylist())
    return values


def _can_be_key(type: pa.DataType) -> bool:
    return not (pa.types.is_temporal(type) or pa.types.is_boolean(type) or pa.types.is_floating(type))


def _worded(cells: pa.Array) -> list[pa.Array]:
    """Dates and amounts say too little to know anybody by."""
    is_worded = _can_be_key(cells.type) and not pa.types.is_decimal(cells.type)
    return [pc.utf8_trim_whitespace(texts) for _, texts in leaves(cells)] if is_worded else []


def rewrite(one: Held, target: Path) -> Layout:
    """The rows that stay keep their lines. Excluded columns are left empty."""
    layout, excluded = one.batch.layout, one.excluded
    first_line = layout.first_line if one.count and "line" not in layout.lineage else None
    schema = parquet.read_schema(one.file)
    if first_line is not None:
        schema = schema.append(pa.field(f"source_line_{target.name}", pa.int64()))
        layout = layout.but(lineage=(*layout.lineage, "line"), first_line=None)
    level = one.dataset.details.compression
    packing = {"compression": "zstd", "compression_level": level} if level else {"compression": "none"}
    with parquet.ParquetWriter(target, schema, store_schema=False, **packing) as writer:
        for numbers, piece in one.staying():
            cells = [pa.nulls(len(piece), old.type) if at in excluded else old for at, old in enumerate(piece.columns)]
            lines = [] if first_line is None else [pa.array(numbers + first_line)]
            writer.write_batch(pa.record_batch([*cells, *lines], schema=schema))
    storage.stage(target)
    return layout.but(parts=tuple(p.but(column=None) if at in excluded else p for at, p in enumerate(layout.parts)))


def swap(db: Connection, one: Held, file: Path, layout: Layout) -> bool:
    """The batch keeps its number and its hash, so it is neither processed nor loaded again. False if it is gone."""
    this = tables.batches.c.stored_as == one.batch.stored_as
    if not db.scalar(select(tables.batches.c.id).where(this)):
        return False
    storage.doubt(one.batch.stored_as)
    facts = {"rows": one.batch.rows - one.count, "bytes": file.stat().st_size, "layout": layout.plain()}
    db.execute(update(tables.batches).where(this), {**facts, "stored_as": storage.put(file, one.dataset.folder)})
    return True
