from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import Annotated

from pydantic import Field

from siftwell.errors import SiftwellError, WorkflowError, counted, quoted
from siftwell.sql.binder import connect
from siftwell.sql.expr import NULL, Expr, any_of, call, cast, is_true, when
from siftwell.sql.relation import Relation, Role, Value, loosely
from siftwell.sql.scope import Scope
from siftwell.sql.types import BOOLEAN, TEXT
from siftwell.steps.base import MAIN_PORT, Step
from siftwell.steps.context import Context, for_each, scope_of, tell
from siftwell.steps.findings import Note
from siftwell.steps.settings import Columns, Input, Name, picked_from
from siftwell.steps.shape._columns import existing
from siftwell.steps.shape._labels import COLUMN, JOINT, LabelRule, LabelRules


class Label(Step):
    """Adds a column with each row's labels, such as `adult, loyal`, by rules that are kept apart from the workflow.

    The [rules](../labels.md) are edited in the studio, or by another system through the API. They can
    test only the indicators. While there are none, nothing is calculated and the column stays empty.
    """

    input: Input
    """The rows to label."""
    indicators: Annotated[Columns, Field(min_length=1)]
    """The columns that the rules may test."""
    rules: Annotated[Name, picked_from("label-rules")]
    """The name of the rules in the run's space. They need not exist yet."""
    column: Name = COLUMN
    """The name of the new column. It is the same whatever the rules are, so that later steps keep working."""

    def summary(self) -> str:
        return f"Label by the rules {self.rules}"

    def build(self, context: Context) -> Mapping[str, Relation]:
        scope = scope_of(context, self.input)
        indicators = for_each(
            context, "indicators", enumerate(self.indicators), lambda _, one: scope.input.name_of(one)
        )
        if taken := existing(scope.input, self.column):
            raise WorkflowError(f"There already is a column {quoted(taken)}.", "Name another `column`.")
        version, rules = context.knowledge.remember("rules", partial(self._look_up, context))
        tests: dict[str, list[Expr]] = {}
        with context.at("rules"):
            for rule in rules:
                tests.setdefault(rule.label, []).append(_test(scope, rule, indicators))
        named = [when(any_of(own), label) for label, own in tests.items()]
        labels = call("nullif", call("concat_ws", JOINT, *named), "") if named else cast(NULL, TEXT)
        text = f"Applied {counted(len(rules), 'rule')}, from version {version} of {quoted(self.rules)}."
        note = Note(context.step, text if rules else f"{quoted(self.rules)} has no rules, so nothing was calculated.")
        tell(context, lambda findings: findings.notes.append(note))
        return {MAIN_PORT: scope.relation({**scope.input.columns, self.column: Value(labels, TEXT, Role.DECLARED)})}

    def _look_up(self, context: Context) -> tuple[int, list[LabelRule]]:
        from siftwell.catalog import database, names, spaces
        from siftwell.datasets.tables import label_sets

        with database.reading() as db:
            row = names.find(db, label_sets, self.rules, label_sets.c.space_id == spaces.get(db, context.space).id)
        return (row.version, LabelRules.model_validate({"rules": row.rules}).rules) if row else (0, [])


def _test(scope: Scope, rule: LabelRule, indicators: list[str]) -> Expr:
    """A row for which it is unknown does not get the label."""
    try:
        for condition in rule.conditions:
            if loosely(condition.column) not in map(loosely, indicators):
                problem = f"{quoted(condition.column)} is not among the `indicators`."
                raise WorkflowError(problem, "Add it there, or change the rule.")
        tests = [partial(condition.bind, scope) for condition in rule.conditions]
        return is_true(scope.strictly(lambda: Value(connect(scope, tests, every=rule.combine == "and"), BOOLEAN)))
    except SiftwellError as error:
        error.message = f"The rule for the label {quoted(rule.label)}: {error.message}"
        raise
