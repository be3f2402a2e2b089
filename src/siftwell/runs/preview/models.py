"""What can be asked about a port, and what comes back."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from siftwell.access.confinement import shown
from siftwell.errors import Place, SiftwellError
from siftwell.profiling.model import Bin, Format, Frequency, Suggestion

MOST_ROWS = 1000
MOST_CHARACTERS = 2000

Parameters = dict[str, str | int | float | bool]


@dataclass(frozen=True)
class SettingPlace(Place):
    setting: tuple[str | int, ...] = ()


class Model(BaseModel):
    """A misspelled field is refused, and a field with a default is always there in a response."""

    model_config = ConfigDict(
        extra="forbid",
        from_attributes=True,
        use_attribute_docstrings=True,
        json_schema_serialization_defaults_required=True,
    )


class Filter(Model):
    column: str
    values: Annotated[list[str | None], Field(min_length=1, max_length=1000)]
    """Exactly as the cells show them; null is missing."""
    keep: bool = True
    """False removes these rows, and keeps all others."""


class Sort(Model):
    column: str
    descending: bool = False


class Arrangement(Model):
    filters: Annotated[list[Filter], Field(max_length=100)] = Field(default_factory=list)
    where: str | None = None
    """A formula that is true for the rows to show."""
    sort: Annotated[list[Sort], Field(max_length=100)] = Field(default_factory=list)


class Draft(Model):
    document: str
    """A workflow as YAML or JSON. It need not be saved, and steps that a port does not depend on may be unfinished."""
    parameters: Parameters = Field(default_factory=dict)
    name: str | None = None
    """That of the saved workflow, by which `batches: unprocessed` keeps track."""


class Table(Draft, Arrangement):
    port: str
    """`step` or `step.port`. For an action, it is the rows that go in."""


class Window(Model):
    offset: Annotated[int, Field(ge=0, lt=2**53)] = 0
    limit: Annotated[int, Field(ge=1, le=MOST_ROWS)] = 100
    pace: Literal["hurried", "usual", "background"] = "usual"
    """A `hurried` page need not be `complete`. One in the `background` gives way to all others."""


class Trial(Draft):
    port: str
    """Whose rows the formula sees."""
    formula: str
    column: str | None = None
    """The column that `value` stands for."""
    by: list[str] | None = None
    """If set, the formula is an aggregate over the groups with these keys."""
    limit: Annotated[int, Field(ge=1, le=100)] = 5


class StepProblem(Model):
    message: str
    hint: str | None
    step: str | None
    setting: list[str | int]
    """The path within the step, such as `["rules", 0, "check"]`; without a step, within the document."""
    line: int | None
    data: str | None
    """The file and line of a bad value."""

    @classmethod
    def all_of(cls, error: SiftwellError) -> list[StepProblem]:
        return [cls._of(one) for one in error.problems]

    @classmethod
    def _of(cls, error: SiftwellError) -> StepProblem:
        place, setting = error.place, list(error.place.setting if isinstance(error.place, SettingPlace) else ())
        step = place.step if place else None
        if step and setting[1:2] != [step]:  # within a workflow or view that the step includes
            step, setting = step.partition("/")[0], []
        return cls(
            message=shown(error.message),
            hint=error.hint and shown(error.hint),
            step=step,
            setting=setting[2:] if step else setting,
            line=place.line if place else None,
            data=shown(str(error.data)) if error.data else None,
        )


class Heading(Model):
    name: str
    type: str
    """text, integer, decimal, float, boolean, date, datetime, time, list or record."""
    tags: list[str]


class RuleColumns(Model):
    name: str
    columns: list[str]
    """The cells to mark in a row that fails it."""


class Drill(Model):
    """A row stands for the rows at `port` whose `columns` show its `keys`. Ask for those with `filters`."""

    port: str
    columns: list[str]
    keys: list[list[str | None]]
    """For each row of the page."""


class Page(Model):
    columns: list[Heading]
    offset: int
    rows: list[list[str | None]]
    cut: list[tuple[int, int]]
    """The row and column of each cell of which only the start is given."""
    total: int
    complete: bool = True
    """If not, later rows have not been looked at: there may be more than `total`, and one may stop the step."""
    first_rows_only: int | None = None
    """If set, all this comes from only so many rows of a database's table, which has more."""
    rules: list[RuleColumns]
    """Of a `validate` step's `failing` and `all` ports."""
    failed: list[list[str]]
    """For each row, the rules that it fails; empty if there are no `rules`."""
    drill: Drill | None
    """If the rows come from a `group` step."""


class Preview(Model):
    page: Page | None
    problems: list[StepProblem]
    """Why there is no page."""


class StepOutline(Model):
    summary: str | None
    inputs: dict[str, list[Heading]]
    """The columns at each input that can be built, by `step.port`. It is also given for an unfinished step."""
    ports: dict[str, list[Heading]]
    rows: dict[str, int]
    """At each port that is connected, and at the first. Only if `count` was asked for."""


class Survey(Draft):
    count: bool = False
    """Compute every step that can be: this adds row counts, problems with values, and columns that depend on rows."""


class Overview(Model):
    steps: dict[str, StepOutline]
    problems: list[StepProblem]


class ColumnFigures(Model):
    """docs/profiling.md defines each figure."""

    name: str
    type: str
    rows: int
    missing: int
    distinct: int
    blank: int
    padded: int
    completeness: float | None
    uniqueness: float | None
    types: dict[str, int]
    type_shares: dict[str, float]
    min: str | None
    max: str | None
    mean: float | None
    deviation: float | None
    lower_quartile: str | None
    median: str | None
    upper_quartile: str | None
    min_length: int | None
    max_length: int | None
    mean_length: float | None
    most_common: list[Frequency]
    least_common: list[Frequency]
    format_count: int
    formats: list[Format]
    histogram_of: str
    histogram: list[Bin]
    outlier_rows: int
    fences: tuple[float, float] | None
    low_outliers: list[Frequency]
    high_outliers: list[Frequency]
    placeholders: list[Frequency]
    placeholder_rows: int
    remark: str | None
    warnings: list[str]


class TableProfile(Model):
    rows: int
    columns: list[ColumnFigures]
    keys: list[list[str]]
    suggestions: list[Suggestion]
    validate_step: dict[str, Any] | None
    """The suggestions as the settings of a step, whose input is the profiled port."""
