"""Runs, scores, reports and queries, as the API gives them."""

from __future__ import annotations

import datetime as dt
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from siftwell.runs.preview.models import Heading, Model, Parameters, StepProblem
from siftwell.steps.findings import Account, Chart, Layout, Note, Read, Score

Time = Annotated[dt.datetime, AfterValidator(lambda time: time.replace(tzinfo=time.tzinfo or dt.UTC))]
RunStatus = Literal["queued", "running", "done", "stopped", "failed", "cancelled"]
Cause = Literal["user", "command", "schedule", "backfill", "batch", "dependency", "automation"]
QueryStatus = Literal["running", "done", "failed", "cancelled"]


class RunSummary(Model):
    id: int
    workflow: str
    version: int
    parameters: Parameters
    started_by: str
    status: RunStatus
    """`stopped` is by a quality gate."""
    progress: float | None
    """From 0 to 1, of the statement that is being computed. Steps that look at their rows first add statements."""
    queued_at: Time
    started_at: Time | None
    seconds: float | None
    cause: Cause
    scheduled_for: Time
    """What its date parameters count from, in `zone`."""
    zone: str
    queue: str
    priority: int
    attempt: int
    waiting_for: str | None
    """The workflows that have yet to succeed for its period."""


class LogLine(Model):
    time: Time
    step: str | None
    text: str


class Output(Model):
    number: int
    """It is downloaded from `runs/{id}/outputs/{number}`, if it has `bytes`."""
    step: str
    name: str
    rows: int
    bytes: int | None
    """Null for what is no file, such as a batch, and for a file that is no longer kept."""


class Outcome(Model):
    problems: list[StepProblem] = Field(default_factory=list)
    trace: list[Account] = Field(default_factory=list)
    """The rows into each step and at each of its ports."""
    step_seconds: dict[str, float] = Field(default_factory=dict)
    """What each step took by itself: planning, and any rows that it needed first, with the steps that gave those."""
    shared_seconds: float | None = None
    """The one statement in which all other work of all steps is done together. It cannot be split by step."""
    sources: list[Read] = Field(default_factory=list)
    outputs: list[Output] = Field(default_factory=list)
    rules: list[Score] = Field(default_factory=list)
    groups: list[Score] = Field(default_factory=list)
    notes: list[Note] = Field(default_factory=list)
    charts: list[Chart] = Field(default_factory=list)
    reports: list[Layout] = Field(default_factory=list)


class Run(RunSummary, Outcome):
    used_parameters: dict[str, str]
    """Also those left at their defaults, with their dates put in. `parameters` has what was given."""
    log: list[LogLine]
    batches: dict[str, list[int]]
    """The numbers of those that each source step has read."""
    has_report: bool
    """It is at `runs/{id}/report`."""


class Point(Model):
    run: int
    time: Time
    rows: int
    passed: int
    failed: int
    skipped: int
    score: float | None
    status: Literal["green", "amber", "red", "no rows"]


class Series(Model):
    """The scores of a rule or, without `rule`, of a group. Oldest first."""

    workflow: str
    step: str
    group: str
    rule: str | None
    points: list[Point]


class Report(Model):
    """What a `report` step, or a `chart` outside any report, showed in its workflow's latest complete run."""

    workflow: str
    step: str
    title: str
    run: int
    time: Time
    exposed: bool
    """Whether consumers see it."""
    content: Layout | Chart


class QueryTable(Model):
    name: str
    kind: Literal["dataset", "view"]
    columns: list[Heading]
    """Empty for a view."""
    starter: str


class PastQuery(Model):
    id: int
    query: str
    status: QueryStatus
    started_at: Time
    seconds: float | None
    rows: int | None
    problem: str | None
