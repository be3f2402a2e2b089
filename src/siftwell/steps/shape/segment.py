from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, ClassVar, Self

from pydantic import Field, model_validator

from siftwell.errors import WorkflowError, counted, quoted
from siftwell.sql.coerce import as_text, constant
from siftwell.sql.expr import TRUE, Expr, all_of, any_of, call, equal, is_true, missing, negate, op, sql, when
from siftwell.sql.knowledge import Rows
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation, Role
from siftwell.sql.scope import Scope
from siftwell.sql.stacking import expanded, stacked
from siftwell.steps.base import MAIN_PORT, Settings, Step
from siftwell.steps.context import Context, for_each, scope_of
from siftwell.steps.findings import Findings, Note
from siftwell.steps.settings import Column, Columns, Input, Name, one_or_more, short_for
from siftwell.steps.shape._columns import existing
from siftwell.steps.shape._labels import COLUMN, JOINT, LabelName

Labels = Annotated[list[LabelName], one_or_more(LabelName)]
_NAME = "segment"


class Members(Settings):
    """Who belongs to a segment. A plain list of labels means `all`. Letter case has no effect."""

    all: Labels = Field(default_factory=list)
    """They have each of these labels."""
    any: Labels = Field(default_factory=list)
    """They have at least one of these."""
    none: Labels = Field(default_factory=list)
    """They have none of these."""

    @model_validator(mode="after")
    def _names_a_label(self) -> Self:
        if not (self.all or self.any or self.none):
            raise ValueError(WorkflowError("A segment needs a label in `all`, `any` or `none`."))
        return self


class Segment(Step):
    """Forms groups of people from their [labels](../labels.md). A person can be in several, or in none."""

    ports: ClassVar = {
        MAIN_PORT: "The members of each segment in turn, with its name in the column `segment`.",
        "counts": "For each `segment`, its number of `members`, and that of all `people`.",
    }

    input: Input
    """The rows from a `label` step."""
    segments: Annotated[
        dict[Name, Annotated[Members, short_for(Members, "all", list[str] | str)]], Field(min_length=1, max_length=200)
    ]
    """The name of each segment, and the labels of its members."""
    person: Columns = Field(default_factory=list)
    """The columns that identify a person who has several rows. They then have the labels of all those rows, and
    are shown by the first. A row without a value in one of these columns is a person of its own."""
    labels: Column = COLUMN
    """The column with the labels."""

    def summary(self) -> str:
        return f"Form {counted(len(self.segments), 'segment')}"

    def build(self, context: Context) -> Mapping[str, Relation]:
        scope = scope_of(context, self.input)
        if taken := existing(scope.input, _NAME):
            raise WorkflowError(f"There already is a column {quoted(taken)}.", "Rename it before this step.")
        with context.at("labels"):
            labels = op("fold_case", as_text(scope, scope.input.column(self.labels)))
        written = scope.let(sql("({0} || {1} || {0})", JOINT, labels))
        keys = for_each(context, "person", enumerate(self.person), lambda _, name: scope.input.column(name))
        person: list[Expr] = [as_text(scope, key) for key in keys]
        person += [when(any_of(map(missing, person)), scope.position())] if person else []

        in_row: dict[str, Expr] = {}

        def has(label: str) -> Expr:
            wanted = op("fold_case", f"{JOINT}{label}{JOINT}")
            here = in_row[label] = is_true(sql("(instr({0}, {1}) > 0)", written, wanted))
            return equal(scope.window(call("max", scope.let(when(here, 1, 0))), person), 1) if person else here

        def belongs(members: Members) -> Expr:
            some = [any_of(map(has, members.any))] if members.any else []
            return scope.let(all_of([*map(has, members.all), *some, *(negate(has(one)) for one in members.none)]))

        tests = {name: belongs(members) for name, members in self.segments.items()}
        _note_unused(context, scope.relation({}), in_row)
        is_first = equal(scope.rank(person, scope.input.order), 1) if person else TRUE
        people = scope.relation(scope.input.columns).where(is_first)
        names = [replace(constant(name), role=Role.DECLARED) for name in tests]
        parts = [
            Scope(replace(people.where(test), columns={_NAME: name, **people.columns}), context.knowledge)
            for name, test in zip(names, tests.values(), strict=True)
        ]
        sizes = {f"n{index}": call("count", when(test, 1)) for index, test in enumerate(tests.values())}
        totals = people.totals(people=sql("count(*)"), **sizes)
        members, everybody = [totals.columns[size] for size in sizes], [totals.columns["people"]] * len(sizes)
        counts = expanded(Scope(totals, context.knowledge), {}, {_NAME: names, "members": members, "people": everybody})
        return {MAIN_PORT: stacked(parts), "counts": counts}


def _note_unused(context: Context, rows: Relation, in_row: Mapping[str, Expr]) -> None:
    """The rules may have renamed such a label, and `none` would then keep nobody out."""
    step = context.step

    def note(counts: Rows, findings: Findings) -> None:
        if unused := [quoted(label) for label, count in zip(in_row, counts[0], strict=True) if not count]:
            findings.notes.append(Note(step, f"Nobody has the label {' or '.join(unused)}."))

    counts = {f"n{index}": call("count", when(test, 1)) for index, test in enumerate(in_row.values())}
    context.observe(Query(rows.totals(**counts)), note)
