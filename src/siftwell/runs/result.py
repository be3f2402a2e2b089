"""What a run gives back."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from siftwell.errors import SiftwellError, WorkflowError, counted, quoted, unknown
from siftwell.steps.findings import GAINS, LOSSES, Findings, Score

if TYPE_CHECKING:
    import pandas
    import polars
    import pyarrow

    from siftwell.profiling.model import Profile


@dataclass(kw_only=True)
class Result(Findings):
    """The figures of a run, and the tables that `outputs` asked for."""

    name: str
    engine: str
    started: str  # ISO 8601, in UTC
    seconds: float = 0
    step_seconds: dict[str, float] = field(default_factory=dict)  # outside the one statement that all steps share
    report: str | None = None
    repeated: bool = False  # an earlier attempt had published it, so this one has no figures
    tables: dict[str, pyarrow.Table] = field(default_factory=dict, repr=False)

    @property
    def status(self) -> Literal["done", "stopped"]:
        return "stopped" if self.closed_gates else "done"

    @property
    def profile(self) -> Profile:
        """The run's profile, if it made just one."""
        if len(self.profiles) != 1:
            raise WorkflowError(f"The run made {counted(len(self.profiles), 'profile')}.", "Look in `profiles`.")
        return self.profiles[0]

    @property
    def balance(self) -> dict[str, int]:
        """Of a traced run: how many rows began in it, and how the same number ended."""
        fates = (*GAINS, *LOSSES) if self.trace else ()
        return {fate: sum(account.fates.get(fate, 0) for account in self.trace) for fate in fates}

    @property
    def balance_text(self) -> str:
        balance = self.balance
        sides = ([f"{balance[fate]:,} {fate}" for fate in side if balance[fate]] for side in (GAINS, LOSSES))
        return " = ".join(" + ".join(side) or "0" for side in sides)

    def to_arrow(self, output: str) -> pyarrow.Table:
        if output not in self.tables:
            raise unknown("output", output, self.tables)
        return self.tables[output]

    def to_pandas(self, output: str) -> pandas.DataFrame:
        """With Arrow-backed columns, in which integers with gaps and decimals stay exact."""
        import pandas

        frame: pandas.DataFrame = self.to_arrow(output).to_pandas(types_mapper=pandas.ArrowDtype)
        return frame

    def to_polars(self, output: str) -> polars.DataFrame:
        import polars

        return polars.DataFrame(self.to_arrow(output))

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        lists = ("sources", "outputs", "rules", "groups", "closed_gates", "notes", "charts", "reports", "trace")
        facts = {name: getattr(self, name) for name in ("status", "name", "engine", "started", "seconds", "report")}
        facts["balance"] = self.balance
        facts["profiles"] = [profile.to_dict() for profile in self.profiles]
        return facts | {name: [asdict(item) for item in getattr(self, name)] for name in lists}


class GateClosed(SiftwellError):
    """A quality gate stopped the run. `result` has its figures."""

    exit_status = 3

    def __init__(self, result: Result) -> None:
        groups = ", ".join(f"{quoted(score.group)} of step {score.step}" for score in result.closed_gates)
        super().__init__(f"A quality gate stopped the run. Red: {groups}.")
        self.result = result


def percent(score: Score) -> str:
    """Rounded down, so that a rule with a failure never shows 100%."""
    judged = score.passed + score.failed
    return f"{score.passed * 10_000 // judged / 100:.2f}%" if judged else "–"
