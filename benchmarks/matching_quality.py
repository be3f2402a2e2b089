"""Prints how well `find_duplicates` does with no settings: python -m benchmarks.matching_quality [FOLDER]

FOLDER has labelled files, in which rows with the same `truth` are one entity and `record_id` is the id.
The made-up sets need Faker.
"""

from __future__ import annotations

import argparse
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.csv

import siftwell
from benchmarks.made_up_records import RECIPES, made_up


class Accuracy(NamedTuple):
    """Counted in pairs of rows."""

    found: int
    true: int
    both: int

    @classmethod
    def of(cls, clusters: Sequence[Hashable], truth: Sequence[Hashable]) -> Accuracy:
        def pairs(labels: Iterable[Hashable]) -> int:
            return sum(size * (size - 1) // 2 for size in Counter(labels).values())

        return cls(pairs(clusters), pairs(truth), pairs(zip(clusters, truth, strict=True)))

    @property
    def f1(self) -> float:
        return 2 * self.both / (self.found + self.true) if self.found + self.true else 1

    def __str__(self) -> str:
        if not self.true:
            return f" | | {self.found} false pairs"
        return f"{self.both / max(self.found, 1):.4f} | {self.both / self.true:.4f} | {self.f1:.4f}"


def labelled(path: Path) -> tuple[pa.Table, list[Hashable]]:
    parsing = pa.csv.ParseOptions(newlines_in_values=True)
    as_text = dict.fromkeys(pa.csv.open_csv(path, parse_options=parsing).schema.names, pa.string())
    table = pa.csv.read_csv(path, parse_options=parsing, convert_options=pa.csv.ConvertOptions(column_types=as_text))
    return table.drop_columns("truth"), table["truth"].to_pylist()


def measured(table: pa.Table, truth: Sequence[Hashable]) -> Accuracy:
    result = siftwell.dedupe(table, id="record_id" if "record_id" in table.column_names else None)
    return Accuracy.of(result.to_arrow("duplicates")["cluster_id"].to_pylist(), truth)


def _sets(folder: Path | None, seed: int) -> Iterator[tuple[str, pa.Table, Sequence[Hashable]]]:
    for path in sorted(folder.glob("*.csv*")) if folder else ():
        yield path.name.partition(".")[0], *labelled(path)
    for name, recipe in RECIPES.items():
        rows, truth = made_up(recipe, seed)
        yield name, pa.Table.from_pylist(rows), truth


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    print("| Set | Rows | Precision | Recall | F1 |\n| --- | ---: | ---: | ---: | ---: |")
    for name, table, truth in _sets(args.folder, args.seed):
        print(f"| {name} | {table.num_rows:,} | {measured(table, truth)} |", flush=True)


if __name__ == "__main__":
    main()
