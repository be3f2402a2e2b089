"""The requests that the studio makes, to a real server that holds the customers as a dataset."""

import json
import os
import random
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import Any

from benchmarks.harness import Bench, Latency, Served, Times, seconds_of, siftwell

_PAGE = 200
_PROFILED_ROWS = 100_000
_FAR = 1000

Step = dict[str, Any]

_SORTS: list[Step] = [
    {"type": "sort", "by": by, "non_numeric": "last"}
    for by in ("last_name", "email desc", "postcode", "birth_date desc", "balance desc", "signed_up_at")
]
_FILTERS: list[Step] = [
    {"type": "filter", "conditions": [{"column": column, "operator": operator, "value": value}]}
    for column, operator, value in [("segment", "=", "retail"), ("balance", ">=", "5000"), ("email", "contains", "son")]
]
_EDITS: list[Step] = [
    {"type": "transform", "add": {"name": "concat(trim(first_name), ' ', upper(last_name))"}},
    {"type": "transform", "each": {"columns": ["email", "city"], "formula": "lower(trim(value))"}},
    {"type": "filter", "where": "balance > 100 and email is not null"},
    {"type": "transform", "add": {"year": "year(birth_date)", "gross": "round(balance * 1.19, 2)"}},
    {"type": "filter", "where": "matches(email, '^[^@ ]+@[^@ ]+$')"},
    {"type": "transform", "add": {"area": "integer(try_number(left(postcode, 2)))"}, "drop": "street"},
    {"type": "validate", "rules": [{"name": "adult", "check": "birth_date < date('2005-01-01')"}]},
]
_LONG_RUN = """
steps:
  a: {type: source, dataset: customers}
  b: {type: source, dataset: customers}
  pairs: {type: join, left: a, right: b, keys: segment}
  alike: {type: filter, input: pairs, where: "concat(first_name, city_right) = concat(first_name_right, city)"}
  names: {type: group, input: alike, by: segment, aggregates: {n: count(*)}}
  out: {type: export, input: names, file: pairs.csv}
"""


def jobs(bench: Bench) -> Iterator[Served]:
    yield Served("studio", partial(_latencies, bench))


def _table(steps: list[Step], dataset: str = "customers") -> dict[str, str]:
    chained = {f"s{index + 1}": {**step, "input": f"s{index}"} for index, step in enumerate(steps)}
    document = {"steps": {"s0": {"type": "source", "dataset": dataset}, **chained}}
    port = ".all" if steps and steps[-1]["type"] == "validate" else ""
    return {"document": json.dumps(document), "port": f"s{len(steps)}{port}"}


class Studio:
    def __init__(self, client: Any, seed: int) -> None:
        self.client, self._random = client, random.Random(seed)

    def ask(self, route: str, body: object = None, timings: list[float] | None = None) -> Any:
        started = time.perf_counter()
        response = self.client.request("GET" if body is None else "POST", f"/api/spaces/1/{route}", json=body)
        if timings is not None:
            timings.append(time.perf_counter() - started)
        assert response.is_success, response.text
        return response.json()

    def latency(self, name: str, seconds: list[float], limit: float | None = None) -> Latency:
        """Beside a request that only looks up who is signed in."""
        floor = [seconds_of(lambda: self.client.get("/api/session").raise_for_status()) for _ in range(40)]
        return Latency(Times(name, seconds), Times("an empty request", floor), limit)

    def page(self, steps: list[Step], offset: int, pace: str, timings: list[float] | None = None) -> Any:
        found = self.ask("previews", _table(steps) | {"offset": offset, "limit": _PAGE, "pace": pace}, timings)
        assert found["page"] and found["page"]["rows"], found
        return found["page"]

    def browse(self, steps: list[Step], first: list[float], ready: list[float], pages: list[float]) -> None:
        """As the grid does: the first rows, the count, a far page to have the rest kept, and then pages at random."""
        started = time.perf_counter()
        self.page(steps, 0, "hurried", first)
        total = self.page(steps, 0, "background")["total"]
        self.page(steps, min(_FAR, total - 1), "background")
        ready.append(time.perf_counter() - started)
        for _ in range(20):
            self.page(steps, self._random.randrange(total), "usual", pages)


def _latencies(bench: Bench) -> Iterator[Latency]:
    with _serving(bench) as studio:
        yield from _pages(studio, round(1e6 * bench.scale))

        edits: list[float] = []
        for turn in range(3):  # a step that differs each time, so that nothing is answered from the cache
            start = {"type": "transform", "add": {"turn": str(turn)}}
            for count in range(1, len(_EDITS) + 1):
                studio.page([start, *_EDITS[:count]], 0, "hurried", edits)
        yield studio.latency("the preview after a row-wise edit", edits, 0.3)

        profiles: list[float] = []
        for _ in range(10):
            assert studio.ask("previews/profile", _table([], "some"), profiles)["suggestions"]
        yield studio.latency(f"a profile of {_PROFILED_ROWS:,} rows", profiles, 1.5)
        yield from _during_a_run(studio)


def _pages(studio: Studio, rows: int) -> Iterator[Latency]:
    first: list[float] = []
    ready: list[float] = []
    plain: list[float] = []
    arranged: list[float] = []
    studio.page([], 0, "hurried", first)
    for offset in range(rows - 1, 0, -rows // 20):  # before anything is kept
        studio.page([], offset, "usual", plain)
    studio.browse([], first, ready, plain)
    yield studio.latency("any page of the grid", plain, 0.1)
    both = [[*pair] for pair in zip(_FILTERS * 2, _SORTS, strict=True)]
    for steps in [*([step] for step in _SORTS + _FILTERS), *both]:
        studio.browse(steps, first, ready, arranged)
    yield studio.latency("any page, sorted or filtered", arranged, 0.1)
    yield studio.latency("the first rows after opening, sorting or filtering", first, 0.3)
    yield studio.latency("until all rows can then be scrolled to", ready)


def _during_a_run(studio: Studio) -> Iterator[Latency]:
    studio.ask("workflows", {"name": "long", "document": _LONG_RUN})
    run = f"runs/{studio.ask('runs', {'workflow': 'long'})['id']}"
    while studio.ask(run)["status"] == "queued":
        time.sleep(0.1)
    time.sleep(2)  # until it has been planned
    answers: list[float] = []
    for offset in range(0, 30 * _PAGE, _PAGE):
        for route in (run, "runs", "datasets", "workflows"):
            studio.ask(route, None, answers)
        studio.page([], offset, "usual", answers)
    latency = studio.latency("lists and pages while a run uses every core", answers, 0.2)
    assert studio.ask(f"{run}/cancel", {})["status"] == "cancelled"  # so it was going all along
    yield latency


@contextmanager
def _serving(bench: Bench) -> Iterator[Studio]:
    bench.make_data()
    shutil.rmtree(home := bench.folder / "studio-home", ignore_errors=True)
    environment = {name: value for name, value in os.environ.items() if not name.startswith("SIFTWELL_")}
    environment["SIFTWELL_HOME"] = str(home)
    customers, some = bench.data / "customers.csv", bench.out("ours") / "some.csv"
    with customers.open("rb") as lines:
        some.write_bytes(b"".join(islice(lines, 1 + _PROFILED_ROWS)))
    for file in (customers, some):
        subprocess.run(siftwell("dataset", "load", file.stem, file), env=environment, check=True, capture_output=True)
    with serving(environment, bench.seed) as studio:
        yield studio


@contextmanager
def serving(environment: dict[str, str], seed: int) -> Iterator[Studio]:
    """A server whose catalog has no users yet, and its first administrator."""
    import httpx

    serve = siftwell("serve", "--port", "0")
    with subprocess.Popen(serve, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            link = next(word for line in server.stdout or () for word in line.split() if "/setup#" in word)
            address, token = link.split("/setup#token=")
            with httpx.Client(base_url=address, timeout=120, trust_env=False) as client:
                account = {"name": "admin", "password": os.urandom(12).hex(), "token": token}
                client.post("/api/session/setup", json=account).raise_for_status()
                time.sleep(5)  # the workers start while a person signs in
                yield Studio(client, seed)
        finally:
            server.terminate()
