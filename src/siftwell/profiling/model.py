"""What a profile holds."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from typing import Any

from siftwell.errors import counted, quoted, unknown

KINDS = ("integer", "decimal", "float", "boolean", "date", "datetime", "time", "text", "list", "record")
_FAMILIES = (("integer", "decimal", "float"), ("date", "datetime"), ("time",), ("boolean",))


@dataclass(frozen=True)
class Frequency:
    value: str
    rows: int


@dataclass(frozen=True)
class Format:
    """A capital is `A`, any other letter `a` and a digit `9`."""

    format: str
    rows: int
    example: str


@dataclass(frozen=True)
class Bin:
    """From `start` up to, but without, `end`. A bin that holds only outliers is open at one side."""

    start: str | None
    end: str | None
    rows: int


@dataclass
class ColumnProfile:
    """Values are given as text, since a table of profiles has those of every type in one column."""

    name: str
    type: str  # that of most values; `missing` if there are none
    rows: int
    missing: int
    distinct: int
    blank: int = 0
    padded: int = 0
    types: dict[str, int] = field(default_factory=dict)  # rows, by the type that each value shows
    min: str | None = None
    max: str | None = None
    mean: float | None = None
    deviation: float | None = None
    lower_quartile: str | None = None
    median: str | None = None
    upper_quartile: str | None = None
    min_length: int | None = None
    max_length: int | None = None
    mean_length: float | None = None
    most_common: list[Frequency] = field(default_factory=list)
    least_common: list[Frequency] = field(default_factory=list)
    format_count: int = 0
    formats: list[Format] = field(default_factory=list)
    histogram_of: str = "length"  # or `value`
    histogram: list[Bin] = field(default_factory=list)
    outlier_rows: int = 0
    fences: tuple[float, float] | None = None  # what lies outside is an outlier; dates and times are in seconds
    low_outliers: list[Frequency] = field(default_factory=list)  # the furthest first
    high_outliers: list[Frequency] = field(default_factory=list)
    placeholders: list[Frequency] = field(default_factory=list)
    remark: str | None = None

    @property
    def present(self) -> int:
        return self.rows - self.missing

    @property
    def completeness(self) -> float | None:
        return self.present / self.rows if self.rows else None

    @property
    def uniqueness(self) -> float | None:
        return self.distinct / self.present if self.present else None

    @property
    def placeholder_rows(self) -> int:
        return sum(one.rows for one in self.placeholders)

    def warnings(self) -> list[str]:
        """What a reader should look at first."""
        alike = next((kinds for kinds in _FAMILIES if self.type in kinds), None)
        others = self.present - sum(self.types.get(kind, 0) for kind in alike) if alike else 0
        counts = {
            f"not {self.type}": others,
            "blank": self.blank,
            "padded": self.padded,
            "outlying": self.outlier_rows,
        }
        found = [f"{count:,} {what}" for what, count in counts.items() if count]
        found += [f"placeholder {quoted(one.value, 24)} in {counted(one.rows, 'row')}" for one in self.placeholders[:3]]
        return found + ["no values"] * (self.rows == self.missing > 0) + ([self.remark] if self.remark else [])

    def to_dict(self) -> dict[str, Any]:
        derived = ("completeness", "uniqueness", "placeholder_rows")
        shares = {kind: rows / self.present for kind, rows in self.types.items()}
        return asdict(self) | {name: getattr(self, name) for name in derived} | {"type_shares": shares}


@dataclass(frozen=True)
class Suggestion:
    """A rule for `validate`."""

    name: str
    group: str
    column: str
    check: str
    description: str  # what it requires, which a reviewer reads beside a cell that fails
    evidence: str  # why it is suggested, which is true only of the rows that were profiled


@dataclass
class Profile:
    """Of a whole table or, with `by`, of the rows that have these values."""

    step: str
    input: str
    by: dict[str, str | None]
    rows: int
    columns: list[ColumnProfile]
    keys: list[list[str]] = field(default_factory=list)
    suggestions: list[Suggestion] = field(default_factory=list)

    def __getitem__(self, name: str) -> ColumnProfile:
        columns = {column.name: column for column in self.columns}
        if name not in columns:
            raise unknown("column", name, columns)
        return columns[name]

    @property
    def title(self) -> str:
        parts = (f"{name} is {'missing' if value is None else quoted(value)}" for name, value in self.by.items())
        return f"Profile of {self.input}" + (f" where {' and '.join(parts)}" if self.by else "")

    @property
    def keys_text(self) -> str:
        return ", ".join(" + ".join(key) for key in self.keys) or "none"

    def validate_step(self) -> dict[str, Any] | None:
        """The suggested rules as the settings of a step, spelled as a workflow file needs them."""
        if not self.suggestions:
            return None
        from siftwell.profiling.writing import validate_step

        return validate_step(self.input, self.suggestions)

    def rules_yaml(self) -> str:
        """The same step, to paste under `steps`. Empty if there is nothing to suggest."""
        from siftwell.profiling.writing import as_yaml

        step = self.validate_step()
        return as_yaml({f"{self.step}_rules": step}) if step else ""

    def to_dict(self) -> dict[str, Any]:
        return {
            "step": self.step,
            "by": self.by,
            "rows": self.rows,
            "columns": [column.to_dict() for column in self.columns],
            "keys": self.keys,
            "validate": self.validate_step(),
        }


def share_text(part: int, whole: int) -> str:
    """Neither 0% nor 100% unless it is exactly that."""
    if part in (0, whole):
        return "–" if not whole else "100%" if part else "0%"
    return "<0.1%" if part * 1000 < whole else f"{min(100 * part / whole, 99.9):.1f}%"
