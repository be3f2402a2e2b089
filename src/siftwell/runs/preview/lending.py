"""Lends a preview the cells that it only passes on from a large dataset.

The dataset's text is kept once, in a file from which any row can be picked without reading others. A sort or a filter
then computes only row numbers, and touches only the columns that decide them.
"""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import Path
from typing import Any

import pyarrow
import pyarrow.ipc
import pyarrow.parquet

from siftwell.runs.preview import cache
from siftwell.runs.preview.cache import Loan
from siftwell.runs.preview.columns import row_for_row
from siftwell.runs.preview.session import Session
from siftwell.sql.coerce import as_text
from siftwell.sql.expr import case, cast, equal, sql
from siftwell.sql.nodes import Node, Scan, ancestry
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation, Value
from siftwell.sql.scope import Scope
from siftwell.sql.tables import ParquetFile
from siftwell.sql.types import INTEGER
from siftwell.steps.io.source import Source

Cells = Sequence[str | None]

LARGE_ROWS = 20_000
_MOST_CELLS = 100_000_000  # the file is not compressed
_BATCH_ROWS = 1 << 16


def scans_of(node: Node) -> list[Scan]:
    return [one for one in ancestry([node]) if isinstance(one, Scan)]


@dataclass(frozen=True)
class Lender:
    rows: Relation
    name: str  # after the batches' files, which never change

    @classmethod
    def behind(cls, look: Session, relation: Relation) -> Lender | None:
        """The large dataset in which each of these rows has one row that it came from."""
        passed = set(row_for_row(relation.node))
        for port, rows in look.job.relations.items():
            step, scans = look.workflow.steps[port.step], scans_of(rows.node)
            # A declared type could stop at a value in a row that is not shown.
            if isinstance(step, Source) and step.dataset and not step.types and rows.node in passed:
                count = sum(scan.rows for scan in scans)
                if count >= LARGE_ROWS and count * len(rows.columns) <= _MOST_CELLS:
                    stored = look.batches()
                    return cls(rows, f"{cache.digest(step, [stored[scan.table] for scan in scans])}.arrow")
        return None

    @property
    def is_ready(self) -> bool:
        return cache.renew(self.name)

    def get_ready(self, look: Session) -> None:
        with cache.alone(self.name):
            if self.is_ready:
                return
            scope, staged = Scope(self.rows, look.knowledge), look.job.tools.scratch_file()
            texts = {f"c{index}": as_text(scope, value) for index, value in enumerate(self.rows.columns.values())}
            look.compute(Query(scope.relation(texts), ParquetFile(staged, zstd_level=0)))
            _unpack(staged, unpacked := look.job.tools.scratch_file())
            os.replace(unpacked, cache.folder() / self.name)

    def lend(self, look: Session, values: Sequence[Value], texts: Relation) -> tuple[Loan, Relation]:
        """What is left to compute of the texts of these values. Last comes each row's number in the dataset."""
        own = {(value.expr, value.type): index for index, value in enumerate(self.rows.columns.values())}
        lent = [own.get((value.expr, value.type)) for value in values]
        left = {name: text for (name, text), index in zip(texts.columns.items(), lent, strict=True) if index is None}
        *turn, position = (key.ref for key in self.rows.order)
        starts = [0, *accumulate(int(scan.rows) for scan in scans_of(self.rows.node))]
        start = case([(equal(turn[0], index), rows) for index, rows in enumerate(starts)], 0) if turn else 0
        number = Value(cast(sql("({0} - 1 + {1})", position, start), INTEGER), INTEGER)
        scope = Scope(replace(texts, columns=left), look.knowledge)
        return Loan(file=self.name, columns=lent), scope.relation({**left, "row": number})


def _unpack(source: Path, target: Path) -> None:
    with pyarrow.parquet.ParquetFile(source) as file, pyarrow.ipc.new_file(str(target), file.schema_arrow) as writer:
        for batch in file.iter_batches(_BATCH_ROWS):
            writer.write_batch(batch)


def completed(loan: Loan, rows: Sequence[Sequence[Any]]) -> list[Cells]:
    """The rows of a page, with the lent cells in their places."""
    numbers = {row[-1] for row in rows}
    picked: dict[int, Cells] = {}
    with pyarrow.memory_map(str(cache.folder() / loan.file)) as mapped:
        file, start = pyarrow.ipc.open_file(mapped), 0
        for index in range(file.num_record_batches):
            batch = file.get_batch(index)
            if here := [number for number in numbers if start <= number < start + len(batch)]:
                taken = batch.take([number - start for number in here])
                cells = zip(*(column.to_pylist() for column in taken.columns), strict=True)
                picked.update(zip(here, cells, strict=True))
            start += len(batch)

    def whole(row: Sequence[Any]) -> Cells:
        computed, lent = iter(row), picked[row[-1]]
        return [next(computed) if index is None else lent[index] for index in loan.columns]

    return [whole(row) for row in rows]
