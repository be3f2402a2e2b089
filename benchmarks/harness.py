"""What a job is, and how it is timed."""

from __future__ import annotations

import math
import multiprocessing
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeAlias

Command: TypeAlias = Sequence[str | Path]

HERE = Path(__file__).parent
BIN = Path(sys.executable).parent


@dataclass(frozen=True)
class Job:
    """`agree` raises unless the two outputs are the same. `limit` is a ratio of times, unless `in_seconds`."""

    name: str
    ours: Command
    limit: float
    peer_name: str
    peer: Callable[[], Command]
    agree: Callable[[], None] = lambda: None
    prepare: Callable[[], object] = lambda: None  # once, to make the input
    reset: Callable[[], object] = lambda: None  # before every run
    server: Callable[[], AbstractContextManager[object]] = nullcontext  # runs while the job is prepared and timed
    in_seconds: bool = False  # no other tool does the job, so the peer is a floor: the least that it could take


class Times(NamedTuple):
    name: str
    seconds: list[float]

    @property
    def percentile(self) -> float:
        return sorted(self.seconds)[math.ceil(0.95 * len(self.seconds)) - 1]


class Latency(NamedTuple):
    ours: Times
    floor: Times
    limit: float | None = None  # in seconds, of the 95th percentile


@dataclass(frozen=True)
class Served:
    """A job that starts a server or worker, and times several things that it does."""

    name: str
    latencies: Callable[[], Iterator[Latency]]


@dataclass(frozen=True)
class Grid:
    """A job that times each of several things in several ways, and has no limit."""

    name: str
    ways: Sequence[str]
    seconds: Callable[[], Iterator[tuple[str, list[float]]]]


@dataclass(frozen=True)
class Bench:
    folder: Path
    scale: float
    seed: int

    @property
    def data(self) -> Path:
        """The folder with the inputs of this size and seed."""
        return self.folder / f"scale-{self.scale:g}-seed-{self.seed}"

    def out(self, side: str) -> Path:
        """An output folder, for `ours` or for `peer`."""
        (path := self.folder / "out" / side).mkdir(parents=True, exist_ok=True)
        return path

    def make_data(self) -> None:
        """A million customers and five million orders, times the scale."""
        if not (done := self.data / "done").exists():
            sizes = ["--customers", str(round(1e6 * self.scale)), "--orders", str(round(5e6 * self.scale))]
            run(script(HERE / "make_data.py", self.data, *sizes, "--seed", str(self.seed)))
            done.touch()

    def workflow(self, path: Path, *options: str) -> Command:
        return siftwell("run", path, "--set", f"data={self.data}", "--set", f"out={self.out('ours')}", *options)

    def convert(self, file: Path, ending: str) -> Command:
        """Only reads and writes the rows, which is the floor of most jobs."""
        return siftwell("convert", file, self.out("peer") / f"converted.{ending}", "--overwrite")

    def peer(self, name: str, *args: str | Path) -> Callable[[], Command]:
        """A script in `peers/`, which takes the data folder, the output folder and these arguments."""
        return lambda: script(HERE / "peers" / f"{name}.py", self.data, self.out("peer"), *args)


def siftwell(*args: str | Path) -> Command:
    return [BIN / "siftwell", *args]


def script(path: Path, *args: str | Path) -> Command:
    """In an environment with only what the script declares, and without uv's own start-up in the timing."""
    subprocess.run([BIN / "uv", "sync", "--quiet", "--script", path], check=True)
    python = subprocess.check_output([BIN / "uv", "python", "find", "--script", path], text=True).strip()
    return [python, path, *args]


class Timing(NamedTuple):
    seconds: float
    megabytes: float


def run(command: Command) -> Timing:
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    started = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, env=environment)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Timing(time.perf_counter() - started, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))


def seconds_of(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def measure(job: Job, runs: int) -> tuple[Timing, Timing, float]:
    """The median timing of our side and of the peer's, and the median ratio of their seconds."""
    _apart(job.prepare, "The input could not be made.")
    commands = [job.ours, job.peer()]

    def in_turn() -> list[Timing]:
        job.reset()
        return [run(command) for command in commands]

    in_turn()  # compiles bytecode and fills the file cache
    _apart(job.agree, "The outputs do not agree.")
    rounds = [in_turn() for _ in range(runs)]
    ours, peer = (Timing(*map(statistics.median, zip(*side, strict=True))) for side in zip(*rounds, strict=True))
    return ours, peer, statistics.median(one.seconds / other.seconds for one, other in rounds)


def _apart(work: Callable[[], object], failure: str) -> None:
    """In a process of its own, since a child's peak memory starts from its parent's."""
    process = multiprocessing.get_context("fork").Process(target=work)
    process.start()
    process.join()
    if process.exitcode:
        raise SystemExit(failure)
