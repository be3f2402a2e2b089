"""What a store holds at one version, and its files.

Records are in segments, which never change and are mapped into memory, so that a load reads only the few
that it needs. What does change, each record's cluster and the links between records, is small and is rewritten.
"""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from siftwell.datasets.storage import flush
from siftwell.errors import Place, SiftwellError
from siftwell.matching.arrays import Array, Values, as_text, hashed, in_parallel, mixed
from siftwell.matching.blocking import Keys
from siftwell.matching.cells import Cells
from siftwell.matching.counts import Frequencies, Tally
from siftwell.matching.identities import Identities
from siftwell.matching.model import Element, Model
from siftwell.matching.records import Records, all_standardised
from siftwell.matching.store.decisions import Decision
from siftwell.matching.store.former_ids import FormerIds

_CELL, _PLAIN, _PART = "cell:", "plain:", "part:"
_MOST_SEGMENTS = 32
_MOST_DEAD = 0.25
GONE = 0  # the cluster of a row that has been replaced or deleted


class MissingFile(SiftwellError):
    pass


@dataclass(frozen=True)
class Segment:
    table: pa.Table
    file: str | None = None  # if it is stored already


@dataclass(frozen=True)
class Contents:
    settings: Mapping[str, Any]  # of the step, as far as they shape the model
    model: Model
    reasons: Mapping[str, str]
    frequencies: Frequencies
    frequencies_file: str | None
    segments: Sequence[Segment]
    # For each row of the segments: its cluster's id, its match level, and which rows its links can reach.
    clusters: Array
    levels: Array
    reach: Array
    links: Array  # two rows of row numbers
    odds: Array
    next_cluster: int
    has_sources: bool
    decisions: Sequence[Decision] = ()
    learned_at: tuple[int, int] | None = None  # its rows and `copies` when it learned its model, unless that was given
    followed: Sequence[Decision] = ()  # what the clusters go by: `decisions`, until those are changed
    former_ids: FormerIds = field(default_factory=FormerIds)

    @cached_property
    def table(self) -> pa.Table:
        return pa.concat_tables([segment.table for segment in self.segments], promote_options="default")

    @cached_property
    def keys(self) -> Array:
        return self.hashes("key")

    @property
    def alive(self) -> Array:
        alive: Array = self.clusters != GONE
        return alive

    @property
    def cluster_count(self) -> int:
        return int(np.count_nonzero(np.bincount(self.clusters)[GONE + 1 :]))

    @property
    def copies(self) -> int:
        """How many records there are beyond one for each cluster."""
        return int(self.alive.sum()) - self.cluster_count

    @property
    def columns(self) -> list[str]:
        return [name.removeprefix(_CELL) for name in self.table.column_names if name.startswith(_CELL)]

    def hashes(self, name: str) -> Array:
        hashes: Array = self.table[name].to_numpy()
        return hashes

    def part(self, part: str) -> Array:
        return self.hashes(_PART + part)

    def parts(self, key: Sequence[str]) -> pa.Table:
        return self.table.select([_PART + part for part in key])

    def _taken(self, column: str, rows: Array) -> pa.ChunkedArray:
        """Piece by piece if they are in order, since Arrow would first copy the whole column into one piece."""
        whole = self.table[column]
        if (np.diff(rows) < 0).any():
            return whole.take(rows)
        starts = np.cumsum([0, *map(len, whole.chunks)])
        pieces = zip(whole.chunks, np.split(rows, np.searchsorted(rows, starts[1:])), starts, strict=False)
        return pa.chunked_array([chunk.take(some - start) for chunk, some, start in pieces], whole.type)

    def cells(self, rows: Array, columns: Sequence[str]) -> dict[str, pa.ChunkedArray]:
        return {name: self._taken(_CELL + name, rows) for name in columns}

    def plain_cells(self, rows: Array, columns: Sequence[str]) -> dict[str, pa.ChunkedArray]:
        """As `cells`, with the dates and numbers that their own load spelled plainly."""
        cells = self.cells(rows, columns)
        for name in columns:
            if _PLAIN + name in self.table.column_names:
                cells[name] = pc.coalesce(self._taken(_PLAIN + name, rows), cells[name])
        return cells

    def values(self, rows: Array, columns: Sequence[str]) -> dict[str, Cells]:
        found = in_parallel(lambda name: Cells.of(self._taken(_CELL + name, rows)), columns)
        return dict(zip(columns, found, strict=True))

    def identities(self, rows: Array) -> Identities:
        sources = as_text(self._taken("source", rows)) if self.has_sources else None
        return Identities(as_text(self._taken("id", rows)), sources, len(rows))

    def _elements(self, chosen: Array) -> dict[str, Values]:
        return all_standardised(self.model.elements, self.values(np.flatnonzero(chosen), compared_columns(self.model)))

    def tidied(self, *, erase: bool) -> Contents:
        """With one segment of only the living rows, if that is asked for or has come to be worth the work."""
        if not erase and len(self.segments) <= _MOST_SEGMENTS and np.mean(~self.alive) <= _MOST_DEAD:
            return self
        alive = self.alive
        return replace(
            self,
            frequencies=self.frequencies.without(self._elements(~alive), self._elements(alive)),
            frequencies_file=None,
            segments=[Segment(self.table.filter(alive))],
            clusters=self.clusters[alive],
            levels=self.levels[alive],
            reach=self.reach[alive],
            links=(np.cumsum(alive) - 1)[self.links],
            former_ids=self.former_ids.among(self.keys[alive]),
        )


def compared_columns(model: Model) -> list[str]:
    return list(dict.fromkeys(column for element in model.elements.values() for column in element.columns))


def arrivals(
    cells: Mapping[str, pa.ChunkedArray], respelled: Mapping[str, pa.ChunkedArray], rows: Identities
) -> pa.Table:
    """Rows as a store keeps them, but not yet indexed.

    Records are known and compared as written, since one load may prove a spelling that the next leaves open.
    """
    plain = {_PLAIN + name: column for name, column in respelled.items()}
    names = hashed(as_text([*cells, *plain]))
    whole = np.zeros(rows.count, np.uint64)
    for name, column in zip(names, [*cells.values(), *plain.values()], strict=True):
        hashes = hashed(as_text(column))
        whole += mixed(hashes + name) * (hashes != 0)
    sources = {} if rows.sources is None else {"source": rows.sources}
    texts = {_CELL + name: column for name, column in cells.items()} | plain
    stored = {name: column.cast(pa.string()) for name, column in texts.items()}
    return pa.table({"key": rows.hashes(), "whole": whole, "id": rows.ids, **sources, **stored})


def unindexed(table: pa.Table) -> pa.Table:
    return table.select([name for name in table.column_names if name != "content" and not name.startswith(_PART)])


def indexed(table: pa.Table, model: Model, records: Records) -> Segment:
    """Half of each part's hash is enough to look rows up by, since a few too many do no harm."""
    keys = Keys(model, records)
    for part in sorted({*model.elements, *(part for key in (*model.blocking, *model.always_same) for part in key)}):
        table = table.append_column(_PART + part, pa.array(keys.part(part).astype(np.uint32)[records.of_row]))
    return Segment(table.append_column("content", pa.array(records.contents[records.of_row])))


def written(contents: Contents, folder: Path) -> dict[str, Any]:
    """Write what is not stored yet into a folder, and give the manifest."""

    def write(table: pa.Table) -> str:
        path = folder / f"{os.urandom(8).hex()}.arrow"
        with pa.OSFile(str(path), "wb") as file, pa.ipc.new_file(file, table.schema) as writer:
            writer.write_table(table)
        flush(path)
        return path.name

    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    left, right = contents.links.astype(np.int32)
    standing = pa.table({"cluster": contents.clusters, "level": contents.levels, "reach": contents.reach})
    links = pa.table({"left": left, "right": right, "odds": contents.odds})
    parts = [Segment(standing), Segment(links), *contents.segments]
    standing_file, links_file, *segment_files = in_parallel(lambda part: part.file or write(part.table), parts)
    return {
        "settings": contents.settings,
        "model": asdict(contents.model),
        "reasons": contents.reasons,
        "learned_from": contents.frequencies.records,
        "records": int(contents.alive.sum()),
        "clusters": contents.cluster_count,
        "learned_at": contents.learned_at,
        "columns": contents.columns,
        "next_cluster": contents.next_cluster,
        "has_sources": contents.has_sources,
        "frequencies": contents.frequencies_file or write(_tallies(contents.frequencies)),
        "segments": segment_files,
        "standing": standing_file,
        "links": links_file,
        "former_ids": write(contents.former_ids.table) if len(contents.former_ids.table) else None,
    }


def files_of(manifest: Mapping[str, Any]) -> list[str]:
    single = [manifest.get(part) for part in ("frequencies", "standing", "links", "former_ids")]
    return [*filter(None, single), *manifest["segments"]]


def opened(manifest: Mapping[str, Any], folder: Path, decisions: Sequence[Decision]) -> Contents:
    def read(name: str) -> pa.Table:
        try:
            return pa.ipc.open_file(pa.memory_map(str(folder / name))).read_all()
        except (OSError, pa.ArrowInvalid):
            hint = "Restore it, together with the catalog, from a copy."
            raise MissingFile("A store's file is missing or damaged.", hint, data=Place(str(folder / name))) from None

    left, right, odds = (column.to_numpy() for column in read(manifest["links"]).columns)
    clusters, levels, reach = (column.to_numpy() for column in read(manifest["standing"]).columns)
    return Contents(
        manifest["settings"],
        saved_model(manifest["model"]),
        manifest["reasons"],
        _frequencies(read(manifest["frequencies"]), manifest["learned_from"]),
        manifest["frequencies"],
        [Segment(read(name), name) for name in manifest["segments"]],
        clusters,
        levels,
        reach,
        np.stack([left, right]),
        odds,
        manifest["next_cluster"],
        manifest["has_sources"],
        decisions,
        manifest["learned_at"],
        decisions,
        FormerIds(read(manifest["former_ids"])) if manifest.get("former_ids") else FormerIds(),
    )


def saved_model(saved: Mapping[str, Any]) -> Model:
    parts = {
        "elements": {name: Element(**element) for name, element in saved["elements"].items()},
        "blocking": tuple(map(tuple, saved["blocking"])),
        "always_same": tuple(map(tuple, saved["always_same"])),
        "never_same": tuple(saved["never_same"]),
    }
    return Model(**{**saved, **parts})


def _tallies(frequencies: Frequencies) -> pa.Table:
    both = {"values": frequencies.values, "words": frequencies.words}
    rows = [(of, name, tally) for of, tallies in both.items() for name, tally in tallies.items()]
    return pa.table({
        "of": [of for of, _, _ in rows],
        "element": [name for _, name, _ in rows],
        "hashes": pa.array([tally.hashes for _, _, tally in rows], pa.list_(pa.uint64())),
        "counts": pa.array([tally.counts for _, _, tally in rows], pa.list_(pa.int32())),
    })  # fmt: skip


def _frequencies(table: pa.Table, records: int) -> Frequencies:
    tallies: dict[str, dict[str, Tally]] = {"values": {}, "words": {}}
    for of, element, hashes, counts in zip(*table.columns, strict=True):
        tallies[of.as_py()][element.as_py()] = Tally(hashes.values.to_numpy(), counts.values.to_numpy())
    return Frequencies(records, **tallies)
