"""Sending rows to a review set, and working in a large one through a real server."""

import json
import os
import random
import shutil
import subprocess
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from benchmarks.harness import HERE, Bench, Command, Job, Latency, Served, run, siftwell
from benchmarks.jobs.studio import Studio, serving

_SENT = 100_000
_PAGE = 100
_SET = "review-sets/customers"
_TO_DO = {"statuses": ["new", "edited"]}


def jobs(bench: Bench) -> Iterator[Job | Served]:
    yield _sending(bench, again=False)
    yield _sending(bench, again=True)
    yield Served("review", partial(_latencies, bench))


def _at(home: Path, *args: str | Path) -> Command:
    return ["env", "SIFTWELL_CATALOG=", f"SIFTWELL_HOME={home}", *siftwell(*args)]


def _send(home: Path, file: Path) -> Command:
    return _at(home, "run", HERE / "workflows" / "review.yaml", "--set", f"file={file}")


def _copy(home: Path, target: Path) -> None:
    shutil.rmtree(target, ignore_errors=True)
    shutil.copytree(home, target)
    os.sync()  # or else the first commit would wait for all of the copy


def _sending(bench: Bench, *, again: bool) -> Job:
    file, home, before = (bench.out("ours") / name for name in ("sent.csv", "review-home", "review-before"))
    rows = round(_SENT * min(bench.scale, 1))

    def prepare() -> None:
        bench.make_data()
        with (bench.data / "customers.csv").open("rb") as lines:
            file.write_bytes(b"".join(islice(lines, 1 + rows)))
        shutil.rmtree(before, ignore_errors=True)
        run(_send(before, file) if again else _at(before, "space", "create", "default/bench"))

    def agree() -> None:
        [found] = json.loads(subprocess.check_output(_at(home, "review", "list", "--json")))
        assert found["counts"]["new"] == rows, found

    name = f"review: send {rows:,} rows{' again' * again}"
    floor, reset = partial(bench.convert, file, "parquet"), partial(_copy, before, home)
    return Job(name, _send(home, file), 5, "convert", floor, agree, prepare, reset, in_seconds=True)


def _latencies(bench: Bench) -> Iterator[Latency]:
    bench.make_data()
    made, home = bench.data / "review-home", bench.folder / "review-home"
    if not (done := made / "done").exists():
        shutil.rmtree(made, ignore_errors=True)
        run(_send(made, bench.data / "customers.csv"))
        done.touch()
    _copy(made, home)
    environment = {name: value for name, value in os.environ.items() if not name.startswith("SIFTWELL_")}
    with serving(environment | {"SIFTWELL_HOME": str(home)}, bench.seed) as studio:
        yield from _working(studio, random.Random(bench.seed))


def _working(studio: Studio, chance: random.Random) -> Iterator[Latency]:
    ask = studio.ask

    def page(timings: list[float] | None, where: dict[str, Any], offset: int = 0, **sort: Any) -> list[Any]:
        rows = ask(f"{_SET}/rows", {"where": where, "offset": offset, "limit": _PAGE, **sort}, timings)["rows"]
        assert rows, where
        return list(rows)

    def anywhere(name: str, filters: list[dict[str, Any]]) -> Latency:
        timings: list[float] = []
        for where in filters:
            total = ask(f"{_SET}/count", where)
            for _ in range(40 // len(filters)):
                page(timings, where, chance.randrange(total))
        return studio.latency(name, timings, 0.15)

    # As in a set that is being worked on, the rows are not all of one status.
    for action, search in (("mark_edited", "son"), ("approve", "ill")):
        selection = {"where": {"statuses": ["new"], "search": search, "problems": False}}
        assert ask(f"{_SET}/actions", {"action": action, "selection": selection})
    yield anywhere("any page", [{}, _TO_DO])
    batches = [{**_TO_DO, "batch": batch["name"]} for batch in ask(f"{_SET}/batches")[:4] if batch["counts"]["new"]]
    yield anywhere("any page of a batch or of the rows with errors", [*batches, {**_TO_DO, "problems": True}])

    searches: list[float] = []
    sorts: list[float] = []
    for row in page(None, {}, ask(f"{_SET}/count", {}) // 2)[:5]:
        page(searches, {"search": row["cells"]["customer_id"]})
    yield studio.latency("a search of all columns", searches)
    for column in ("last_name", "balance", "birth_date"):
        for descending in (False, True):
            page(sorts, _TO_DO, sort=column, descending=descending)
    yield studio.latency("the first page, sorted by a column", sorts)

    edits: list[float] = []
    changes = [
        ("balance", "-1.50", "balance_not_negative"),
        ("email", "nobody", "email_shape"),
        ("birth_date", "1890-01-01", "born_in_range"),
        ("customer_id", page(None, _TO_DO)[0]["cells"]["customer_id"], "id_unique"),
    ]
    for turn in range(60):
        row = page(None, _TO_DO, 1 + chance.randrange(ask(f"{_SET}/count", _TO_DO) - 1))[0]
        column, value, rule = changes[turn % len(changes)]
        edit = {"row": row["id"], "version": row["version"], "cells": {column: value}}
        [edited] = ask(f"{_SET}/edits", {"edits": [edit]}, edits)["rows"]
        assert rule in [problem["rule"] for problem in edited["problems"]]
    yield studio.latency("an edit, checked and saved", edits, 0.1)
