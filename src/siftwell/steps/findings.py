"""What steps tell the user about a run."""

from __future__ import annotations

from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal

Status = Literal["green", "amber", "red", "no rows"]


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


@dataclass
class Findings:
    sources: list[Read] = field(default_factory=list)
    outputs: list[Written] = field(default_factory=list)
    rules: list[Score] = field(default_factory=list)
    groups: list[Score] = field(default_factory=list)
    closed_gates: list[Score] = field(default_factory=list)
    samples: list[FailingRows] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
