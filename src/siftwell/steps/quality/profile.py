from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, ClassVar

from pydantic import Field

from siftwell.access.confinement import located
from siftwell.engines import Answer
from siftwell.errors import WorkflowError, counted
from siftwell.profiling import model
from siftwell.profiling.profiler import Profiler
from siftwell.profiling.queries import Means
from siftwell.profiling.tables import tables
from siftwell.profiling.writing import workflow_yaml
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation
from siftwell.steps.base import MAIN_PORT, Settings, Step
from siftwell.steps.context import Context, Outbox, for_each, tell
from siftwell.steps.findings import Findings, Note
from siftwell.steps.settings import Columns, File, Input


class SavedRules(Settings):
    """A workflow with the source `rows` and the suggested `validate` step, `rules`."""

    file: File
    """The YAML file to write, relative to the workflow."""
    overwrite: bool = False
    """Replace the file if it exists."""
    source: dict[str, Any] = Field(default_factory=dict)
    """The settings of its source. Without them, it takes its rows from a `workflow` step or from Python."""


@dataclass(frozen=True)
class _RulesDelivery:
    target: Path
    saved: SavedRules
    profiles: Sequence[model.Profile]

    @property
    def claim(self) -> tuple[str, str]:
        return "file", os.path.realpath(self.target)

    def check(self, check_file: Callable[[Path, bool], None]) -> None:
        check_file(self.target, self.saved.overwrite)

    def queries(self, outbox: Outbox) -> Sequence[Query]:
        return []

    def finish(self, step: str, answers: Sequence[Answer], outbox: Outbox, findings: Findings) -> None:
        rules = self.profiles[0].suggestions
        if not rules:
            findings.notes.append(Note(step, f"There are no rules to suggest, so {self.target} was not written."))
            return
        staged = outbox.stage(self.target, overwrite=self.saved.overwrite)
        staged.write_bytes(workflow_yaml(self.saved.source, rules).encode())
        outbox.send_file(self.target)
        findings.notes.append(
            Note(step, f"Wrote {counted(len(rules), 'suggested rule')} to {self.target}.", len(rules))
        )


class Profile(Step):
    """Gives exact figures about each column, finds candidate keys, and suggests rules.

    No value stops it. Of equally common values, the first in code point order comes first.
    [Profiling](../profiling.md) defines each figure.
    """

    ports: ClassVar = {
        MAIN_PORT: "A row for each column: its type, counts, completeness, uniqueness, range, mean, deviation, "
        "quartiles, lengths, padding, commonest value and format, and the share of each type.",
        "values": "The most and the least common values: `column`, `common`, `rank`, `value`, `rows` and `share`.",
        "formats": "The commonest formats: `column`, `format`, `example`, `rows` and `share`.",
        "histogram": "Bins of values or, for text, of lengths: `column`, `of`, `start`, `end` and `rows`.",
        "outliers": "The furthest outliers: `column`, `side`, `value` and `rows`.",
        "placeholders": "Likely stand-ins, such as `n/a` or 1900-01-01: `column`, `value`, `rows` and `share`.",
        "keys": "Candidate keys: `column` and, for a pair, `second_column`.",
        "rules": "Suggested rules: `column`, `group`, `name`, `check` and a `description` of the evidence. "
        "There are none with `by`.",
    }
    loss: ClassVar = "summarised"

    input: Input
    """The rows to profile."""
    columns: Columns = Field(default_factory=list)
    """The columns to profile. If not set, all but those in `by`."""
    by: Columns = Field(default_factory=list)
    """Columns, such as a file name or batch, by which to break the profile down. Every port starts with them."""
    top: Annotated[int, Field(ge=1, le=1000)] = 10
    """How many values, formats and outliers to list at each end."""
    as_text: bool = False
    """Profile text as text, even where it spells numbers or dates."""
    save_rules: SavedRules | None = None
    """Write the suggested rules as a workflow that runs as it is."""

    def summary(self) -> str:
        return f"Profile {', '.join(self.columns) or 'all columns'}" + (f" by {', '.join(self.by)}" if self.by else "")

    def build(self, context: Context) -> Mapping[str, Relation]:
        relation = context.input(self.input)
        by, names = (
            list(dict.fromkeys(for_each(context, setting, enumerate(given), lambda _, name: relation.name_of(name))))
            for setting, given in (("by", self.by), ("columns", self.columns))
        )
        names = names or [name for name in relation.columns if name not in by]
        if not names:
            raise WorkflowError("No column is left to profile.")
        if by and self.save_rules:
            raise WorkflowError("Rules are suggested for a whole table, so `save_rules` does not go with `by`.")
        profiles: Sequence[model.Profile] = []
        if not context.checking:
            means = Means(context.knowledge, context.ask, context.tools.scratch_file)
            profiles = Profiler(means, relation, names, by, self.top, self.as_text).profiles(context.step, self.input)
        tell(context, lambda findings: findings.profiles.extend(profiles))
        if self.save_rules:
            with context.at("save_rules"):
                target = located(context.path(""), self.save_rules.file, writing=True)
                context.deliver(_RulesDelivery(target, self.save_rules, profiles))
        return tables(profiles, by, context.connected_ports())
