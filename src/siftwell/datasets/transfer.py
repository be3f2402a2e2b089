"""A dataset on its way to another space or catalog: a manifest and its batches, in a zip file if need be."""

from __future__ import annotations

import os
import shutil
import zipfile
import zlib
from collections.abc import Callable, Collection, Sequence
from contextlib import closing
from pathlib import Path
from typing import Literal

from pydantic import ValidationError
from sqlalchemy import Connection

from siftwell.access import confinement
from siftwell.catalog import database, names
from siftwell.catalog.spaces import SpaceInfo
from siftwell.datasets import batches, blocking, sources, storage, store, tags
from siftwell.datasets.batches import Batch
from siftwell.datasets.changes import Incoming
from siftwell.datasets.schema import Record, Schema
from siftwell.datasets.sources import SourceInfo
from siftwell.datasets.store import DatasetInfo, Details
from siftwell.datasets.tags import Tag
from siftwell.engines.duckdb import DuckDBEngine
from siftwell.errors import DataError, Place, SiftwellError, quoted
from siftwell.sql.relation import loosely
from siftwell.sql.tables import ParquetFile

_MANIFEST = "dataset.json"
_MANIFEST_BYTES = 64 << 20
_SECRETS = ("password", "key")  # where they are kept is no business of another installation


class Manifest(Record):
    format: Literal[1]
    name: str
    details: Details
    columns: Schema
    sources: tuple[SourceInfo, ...]
    tags: tuple[Tag, ...]  # the users' own that the columns have, after their parents
    batches: tuple[Batch, ...]


def manifest_of(db: Connection, space: SpaceInfo, dataset: DatasetInfo) -> Manifest:
    known = tags.every(db, space.environment_id)
    used = {name for column in dataset.schema.columns for name in column.tags}
    for tag in reversed(known):
        if tag.name in used and tag.parent:
            used.add(tag.parent)
    held = batches.current(db, dataset, database.now())
    return Manifest(
        format=1,
        name=dataset.name,
        details=dataset.details,
        columns=dataset.schema,
        sources=tuple(map(_without_secrets, sources.every(db, dataset))),
        tags=tuple(tag for tag in known if tag.name in used and not tag.system),
        batches=tuple(batch.but(run=None, step=None, awaits_retry=False) for batch in held),
    )


def _without_secrets(source: SourceInfo) -> SourceInfo:
    """On the server, a source must not bring a system to those who were never granted it."""
    if confinement.current() and source.settings.keys() & {"system", "database"}:
        return source.but(settings={}, position={})
    return source.but(settings={name: value for name, value in source.settings.items() if name not in _SECRETS})


def refuse_blocked(
    db: Connection, space: SpaceInfo, manifest: Manifest, files: Sequence[Path], secret: Callable[[], bytes]
) -> None:
    """Its batches go in as they are, so erased people cannot be left out."""
    from pyarrow import parquet

    blocked = blocking.columns(db, space.id)
    keys = {one.id: one.name for one in manifest.columns.columns if loosely(one.name) in blocked}
    for batch, file in zip(manifest.batches, files, strict=True):
        for at, part in enumerate(batch.layout.parts):
            if part.column in keys:
                with parquet.ParquetFile(storage.here(file)) as stored:
                    cells = stored.read([stored.schema_arrow.names[at]]).column(0)
                if blocking.count_among(db, space.id, keys[part.column], cells, secret()):
                    problem = f"The column {quoted(keys[part.column])} has people who were erased and blocked here."
                    raise DataError(problem, "Erase them from the original, or load its rows, which leaves them out.")


def adopt(db: Connection, space: SpaceInfo, name: str, manifest: Manifest, files: Sequence[Path]) -> None:
    for tag in manifest.tags:
        if tags.find(db, space.environment_id, tag.name) is None:
            tags.create(db, space.environment_id, tag.name, tag.parent, tag.description)
    schema = tags.adopted(db, space.environment_id, manifest.columns)
    dataset = store.create(db, space, name, manifest.details.but(odata=False), schema)
    for source in map(_without_secrets, manifest.sources):
        added = sources.add(db, dataset, source.name, source.settings)
        sources.save(
            db, dataset, source.but(name=added.name, external_label=added.external_label, refresh_seconds=None)
        )
    for batch, file in zip(manifest.batches, files, strict=True):
        batches.add(db, dataset, batch, file)
    dataset.log(db, "imported", original=names.storable(manifest.name), batches=len(files))


def write(target: Path, manifest: Manifest, files: Sequence[Path]) -> None:
    current = {column.id for column in manifest.columns.columns}
    with zipfile.ZipFile(target, "w") as archive:
        archive.writestr(_MANIFEST, manifest.model_dump_json(indent=1))
        for batch, file in zip(manifest.batches, files, strict=True):
            removed = {at for at, part in enumerate(batch.layout.parts) if part.column not in current}
            archive.write(_emptied(file, removed) if removed else file, _member(batch))


def _emptied(file: Path, columns: Collection[int]) -> Path:
    """A copy beside it, without the values of columns that the dataset no longer has."""
    import pyarrow
    from pyarrow import parquet

    copy = file.with_name(f"{file.name}-emptied")
    with (
        parquet.ParquetFile(file) as old,
        parquet.ParquetWriter(copy, old.schema_arrow, store_schema=False, compression="zstd") as new,
    ):
        for piece in old.iter_batches():
            cells = [
                pyarrow.nulls(len(one), one.type) if at in columns else one for at, one in enumerate(piece.columns)
            ]
            new.write_batch(pyarrow.record_batch(cells, schema=old.schema_arrow))
    return copy


def _member(batch: Batch) -> str:
    return f"batch-{batch.number}.parquet"


def read(file: Path, folder: Path) -> tuple[Manifest, list[Path]]:
    """Unpack into this folder. Nothing in the file decides where anything is written."""
    try:
        with zipfile.ZipFile(file) as archive:
            with archive.open(_MANIFEST) as text:
                manifest = Manifest.model_validate_json(text.read(_MANIFEST_BYTES))
            numbers = [batch.number for batch in manifest.batches]
            size = sum(archive.getinfo(_member(batch)).file_size for batch in manifest.batches)
            if numbers != sorted(set(numbers)) or not all(0 < number < 2**30 for number in numbers):
                raise ValueError("its batches are not numbered in order")
            if size > 1000 * os.path.getsize(file):
                raise ValueError("it would expand more than a thousandfold")
            files = [folder / _member(batch) for batch in manifest.batches]
            for copy in files:
                with archive.open(copy.name) as packed, copy.open("wb") as unpacked:
                    shutil.copyfileobj(packed, unpacked)
        _verify(manifest, files)
    except ValidationError as error:
        first = error.errors()[0]
        later = first["loc"] == ("format",)
        reason = "it is from a later Siftwell" if later else f"{first['msg']} at {'.'.join(map(str, first['loc']))}"
    except OSError as error:
        raise DataError(f"The file cannot be read: {error.strerror or error}.", data=Place(str(file))) from None
    except (zipfile.BadZipFile, KeyError, ValueError, EOFError, RuntimeError, zlib.error, SiftwellError) as error:
        reason = str(error.args[0] if error.args else "it is cut off").rstrip(".")
    else:
        return manifest, files
    raise DataError(f"This is not an exported dataset that can be read: {reason}.", data=Place(str(file)))


def _verify(manifest: Manifest, files: Sequence[Path]) -> None:
    from pyarrow.parquet import read_metadata

    columns = {column.id: column for column in manifest.columns.columns}
    if len({column.name for column in columns.values()}) < len(manifest.columns.columns):
        raise ValueError("two of its columns are the same")
    with closing(DuckDBEngine()) as engine:
        for batch, file in zip(manifest.batches, files, strict=True):
            types = [type for _, type in engine.describe(ParquetFile(file))]
            parts = [(part, columns[part.column]) for part in batch.layout.parts if part.column in columns]
            fitting = all(Incoming(name="", type=part.type).fits(column) for part, column in parts)
            if types != batch.layout.types or not fitting or read_metadata(file).num_rows != batch.rows:
                raise ValueError(f"batch {batch.number} is not as its manifest says")
