"""What steps tell the user about a run."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from decimal import Decimal
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from siftwell.profiling.model import Profile

Status = Literal["green", "amber", "red", "no rows"]
GAINS = ("read", "from the store", "copied", "added")
LOSSES = ("written", "filtered", "rejected", "merged", "summarised", "used for lookups", "unused")
ACCOUNT_HEADINGS = ["Rows of", "in", "began or ended here", "out"]
_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?(e[-+]?[0-9]+)?")  # not a code such as 007


@dataclass(frozen=True)
class Read:
    """`rows` were loaded and `rejected` were not; together they are all the rows of the file."""

    step: str
    file: str
    rows: int
    rejected: int
    empty_lines: int
    detected: dict[str, str | int]


@dataclass(frozen=True)
class Written:
    step: str
    file: str
    rows: int


@dataclass(frozen=True)
class Score:
    """The outcome of a rule or, if `rule` is None, of its group."""

    step: str
    rule: str | None
    group: str
    rows: int
    passed: int
    failed: int
    skipped: int
    score: float | None
    status: Status
    passed_weight: Decimal | float | None = None
    failed_weight: Decimal | float | None = None
    weighted_score: float | None = None


@dataclass(frozen=True)
class FailingRows:
    """The first few, for the report."""

    step: str
    columns: list[str]
    rows: list[tuple[str | None, ...]]


@dataclass(frozen=True)
class Note:
    step: str
    text: str
    count: int | None = None


@dataclass(frozen=True)
class Chart:
    """Each series has a number, or None, for each label. In a scatter chart, labels can repeat."""

    step: str
    title: str
    kind: Literal["bar", "line", "pie", "scatter"]
    x: str
    y: str
    labels: list[str | None]
    series: dict[str, list[float | None]]
    left_out: str | None = None  # what the chart does not show, if anything


@dataclass(frozen=True)
class Excerpt:
    """The first rows of a table that has `count` of them."""

    title: str
    columns: list[str]
    rows: list[tuple[str | None, ...]]
    count: int
    numeric: list[bool] = field(default_factory=list)  # for each column, whether it shows only numbers

    def __post_init__(self) -> None:
        """Decided here, so that the excerpts of stored runs have it too."""
        columns = ([text for row in self.rows if (text := row[index])] for index in range(len(self.columns)))
        self.numeric[:] = [bool(texts) and all(map(_NUMBER.fullmatch, texts)) for texts in columns]


@dataclass(frozen=True)
class Layout:
    """What a `report` step shows."""

    step: str
    title: str
    layout: Literal["side_by_side", "stacked"]
    panes: list[Chart | Excerpt | Layout]


@dataclass(frozen=True)
class Account:
    """The rows into a step and at each of its ports, and how many began or ended there, by `GAINS` and `LOSSES`."""

    step: str
    rows_in: int
    ports: dict[str, int]
    fates: dict[str, int]

    def in_words(self) -> list[str]:
        """Its cells under `ACCOUNT_HEADINGS`."""
        ports = ", ".join(f"{n:,}" if port == "rows" else f"{n:,} {port}" for port, n in self.ports.items())
        return [self.step, f"{self.rows_in:,}", ", ".join(f"{n:,} {fate}" for fate, n in self.fates.items()), ports]


@dataclass
class Findings:
    sources: list[Read] = field(default_factory=list)
    outputs: list[Written] = field(default_factory=list)
    rules: list[Score] = field(default_factory=list)
    groups: list[Score] = field(default_factory=list)
    closed_gates: list[Score] = field(default_factory=list)
    samples: list[FailingRows] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    profiles: list[Profile] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)
    reports: list[Layout] = field(default_factory=list)
    trace: list[Account] = field(default_factory=list)
