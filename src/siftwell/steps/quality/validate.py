from __future__ import annotations

from collections.abc import Callable, Mapping
from decimal import Decimal, InvalidOperation
from functools import partial
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, PlainValidator, WithJsonSchema, model_validator

from siftwell.errors import WorkflowError, counted, quoted, unknown
from siftwell.sql.binder import Binder
from siftwell.sql.coerce import as_family, as_text
from siftwell.sql.expr import Expr, Ref, all_of, call, case, is_true, negate, when
from siftwell.sql.knowledge import Rows
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation, Role, Value, named
from siftwell.sql.scope import Scope
from siftwell.sql.types import TEXT
from siftwell.steps.base import Settings, Step
from siftwell.steps.context import Context, for_each, scope_of
from siftwell.steps.findings import FailingRows, Findings, Score
from siftwell.steps.quality._judgements import Judgement, judgements, passes_on
from siftwell.steps.quality._rules import DEFAULT_GROUP, Rule, RuleSetUse
from siftwell.steps.quality._scores import Judged, Scoreboard, Thresholds, unpivoted
from siftwell.steps.settings import Columns, Expression, Input, Name, ReviewSetName, checked

MAX_RULES_FROM_SETS = 2000


def _share(value: Any) -> Decimal:
    text = str(value).strip()
    try:
        share = Decimal(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
        if 0 <= share <= 1:
            return round(share, 12)
    except InvalidOperation:
        pass
    raise WorkflowError(f"{quoted(text)} is not a share of rows.", "Write it like 0.95 or 95%.")


Share = Annotated[Decimal, PlainValidator(checked(_share)), WithJsonSchema({"type": ["number", "string"]})]


class RuleGroup(Settings):
    """Rules that are scored together. A row fails the group if it fails any of them."""

    name: Name
    """The name that rules refer to. Rules that name no group are in `default`."""
    pass_threshold: Share = Decimal(1)
    """The score from which a rule or the group is green, such as `0.99` or `99%`."""
    fail_threshold: Share | None = None
    """The score below which it is red; amber lies between. If not set, it is the pass threshold."""
    weight: Expression | None = None
    """A column or formula that is summed over the passing and the failing rows."""
    description: str = ""
    """What the group is for."""

    @model_validator(mode="after")
    def _thresholds_in_order(self) -> Self:
        if self.thresholds.red_below > self.pass_threshold:
            raise ValueError(WorkflowError("The fail threshold cannot be above the pass threshold."))
        return self

    @property
    def thresholds(self) -> Thresholds:
        red_below = self.pass_threshold if self.fail_threshold is None else self.fail_threshold
        return Thresholds(self.pass_threshold, red_below)


class Validate(Step):
    """Judges every row by named rules, and scores each rule and group.

    The score is passed rows over passed plus failed. A rule that judged no row has the status
    `no rows`.
    """

    ports: ClassVar = {
        "passing": "The rows that fail no rule.",
        "failing": "The rows that fail any rule, with the names of those rules in `failed_rules`.",
        "all": "Every row, with `pass`, `fail` or `skipped` in a column for each rule, and `failed_rules`.",
        "by_rule": "For each rule: `rule`, `group`, `rows`, `passed`, `failed`, `skipped`, `score` and `status`. "
        "If a group has a weight, also `passed_weight`, `failed_weight` and `weighted_score`.",
        "by_group": "The same for each group.",
        "by_rule_unpivoted": "As `by_rule`, with each figure on a row of its own, in `measure` and `value`.",
        "by_group_unpivoted": "The same for each group.",
    }
    partitions: ClassVar = (("all",), ("passing", "failing"))

    input: Input
    """The rows to judge."""
    rules: list[Rule] = Field(default_factory=list)
    """The rules."""
    rule_sets: list[RuleSetUse] = Field(default_factory=list)
    """Further rules, from sets that the workflow defines or includes."""
    groups: list[RuleGroup] = Field(default_factory=list)
    """Thresholds and weights. Without them, any failing row makes its rule red."""
    by: Columns = Field(default_factory=list)
    """Columns by which to break the scores down, at the four ports that give scores."""
    gate: bool = Field(default=False, title="Stop the run if a group is red")
    """Stop the run, with exit status 3, if a group is red. Only the report and `on_gate` actions are published."""
    exceptions: ReviewSetName | None = None
    """A review set. The failures that are [accepted](../review.md#exceptions) there count as skipped."""

    @model_validator(mode="after")
    def _has_rules(self) -> Self:
        if not self._rule_count:
            raise ValueError(WorkflowError("At least one entry is needed in `rules` or `rule_sets`."))
        if self._rule_count - len(self.rules) > MAX_RULES_FROM_SETS:
            raise ValueError(WorkflowError(f"A step can take at most {MAX_RULES_FROM_SETS:,} rules from rule sets."))
        return self

    @property
    def _rule_count(self) -> int:
        return len(self.rules) + sum(use.rule_count for use in self.rule_sets)

    def summary(self) -> str:
        return f"Check {counted(self._rule_count, 'rule')}" + (", and stop on red" if self.gate else "")

    def build(self, context: Context) -> Mapping[str, Relation]:
        return self.judge(context, scope_of(context, self.input))

    def judge(self, context: Context, scope: Scope) -> Mapping[str, Relation]:
        groups = self._groups(context)
        verdicts, group_of = self._verdicts(scope, context, groups)
        if self.exceptions:
            from siftwell.steps.review._exceptions import excused  # a run from files to files needs no catalog

            with context.at("exceptions"):
                scope, verdicts = excused(context, scope, verdicts, self.exceptions)
        if DEFAULT_GROUP in group_of.values():
            groups.setdefault(DEFAULT_GROUP, RuleGroup(name=DEFAULT_GROUP))
        by = for_each(context, "by", enumerate(self.by), lambda _, name: scope.input.name_of(name))
        rules, grouped = self._judged(scope, context, groups, verdicts, group_of)
        fails = scope.let(is_true(negate(all_of(group.verdict for group in grouped))))
        rows = scope.relation(scope.input.columns)
        failing = _with_results(Scope(rows.where(fails), context.knowledge), verdicts, each_rule=False)
        every = _with_results(Scope(rows, context.knowledge), verdicts, each_rule=True)
        results = frozenset(
            value.ref for port in (failing, every) for value in [*port.columns.values()][len(rows.columns) :]
        )
        judgements(context)[rows.node] = Judgement(
            rows, verdicts, self.rules, self.rule_sets, results, passes_on(context)
        )

        overall = Scoreboard(rows, [], [*rules, *grouped], context.knowledge)
        self._observe(context, overall.table([*rules, *grouped], rules=True), failing)
        scores = Scoreboard(rows, by, [*rules, *grouped], context.knowledge) if by else overall
        by_rule, by_group = scores.table(rules, rules=True), scores.table(grouped, rules=False)
        return {
            "passing": rows.where(negate(fails)),
            "failing": failing,
            "all": every,
            "by_rule": by_rule,
            "by_group": by_group,
            "by_rule_unpivoted": unpivoted(by_rule, len(by), context.knowledge),
            "by_group_unpivoted": unpivoted(by_group, len(by), context.knowledge),
        }

    def _groups(self, context: Context) -> dict[str, RuleGroup]:
        groups: dict[str, RuleGroup] = {}

        def add(_: int, group: RuleGroup) -> None:
            if groups.setdefault(group.name, group) is not group:
                raise WorkflowError(f"Two groups are named {quoted(group.name)}.")

        for_each(context, "groups", enumerate(self.groups), add)
        return groups

    def _verdicts(
        self, scope: Scope, context: Context, groups: Mapping[str, RuleGroup]
    ) -> tuple[dict[str, Ref], dict[str, str]]:
        """By the name of each rule, what it says of a row, and its group."""
        verdicts: dict[str, Ref] = {}
        group_of: dict[str, str] = {}

        def add(name: str, group: str, judge: Callable[[], Ref], hint: str | None = None) -> None:
            if name in verdicts:
                raise WorkflowError(f"Two rules are named {quoted(name)}.", hint)
            if group not in groups and group != DEFAULT_GROUP:
                with context.at("group"):
                    raise unknown("group", group, groups)
            verdicts[name], group_of[name] = judge(), group

        def add_rule(_: int, rule: Rule) -> None:
            add(rule.name, rule.group, partial(rule.judge, scope, context))

        def add_set(_: int, use: RuleSetUse) -> None:
            for rule in use.rules(scope, context):
                add(*rule, hint="Give each use of a rule set its own `name`.")

        for_each(context, "rules", enumerate(self.rules), add_rule)
        for_each(context, "rule_sets", enumerate(self.rule_sets), add_set)
        return verdicts, group_of

    def _judged(
        self,
        scope: Scope,
        context: Context,
        groups: Mapping[str, RuleGroup],
        verdicts: Mapping[str, Ref],
        group_of: Mapping[str, str],
    ) -> tuple[list[Judged], list[Judged]]:
        """The rules and the groups, as things to be scored."""

        def judge(_: int, group: RuleGroup) -> Judged:
            members = [verdict for name, verdict in verdicts.items() if group_of[name] == group.name]
            if not members:
                raise WorkflowError(f"No rule is in the group {quoted(group.name)}.", "Name it in a rule's `group`.")
            outcome = call("coalesce", scope.let(all_of(members)), *members)  # unknown only if all of them are
            weight = None
            if formula := group.weight:
                with context.at("weight"):
                    weight = scope.strictly(lambda: as_family(scope, Binder(scope, formula).result(), "number"))
            return Judged(None, group.name, scope.let(outcome), group.thresholds, weight)

        grouped = {one.group: one for one in for_each(context, "groups", enumerate(groups.values()), judge)}
        rules = [grouped[group_of[name]]._replace(rule=name, verdict=verdict) for name, verdict in verdicts.items()]
        return rules, list(grouped.values())

    def _observe(self, context: Context, scores: Relation, failing: Relation) -> None:
        step = context.step

        def record(rows: Rows, findings: Findings) -> None:
            for score in (Score(step, *row) for row in rows):
                (findings.rules if score.rule else findings.groups).append(score)
                if self.gate and not score.rule and score.status == "red":
                    findings.closed_gates.append(score)

        context.observe(Query(scores), record)
        if self.gate:
            context.guard()
        if context.sample_rows:
            scope = Scope(failing, context.knowledge)
            texts = scope.relation({name: as_text(scope, failing.column(name)) for name in failing.columns})
            context.observe(
                Query(texts, limit=context.sample_rows),
                lambda rows, findings: findings.samples.append(FailingRows(step, list(texts.columns), rows)),
            )


def _with_results(scope: Scope, verdicts: Mapping[str, Ref], *, each_rule: bool) -> Relation:
    def text(expr: Expr) -> Value:
        return Value(expr, TEXT, Role.DECLARED)

    failed = call("concat_ws", ", ", *(when(negate(verdict), name) for name, verdict in verdicts.items()))
    results = [
        (name, text(case([(verdict, "pass"), (negate(verdict), "fail")], "skipped")))
        for name, verdict in verdicts.items()
        if each_rule
    ]
    added = [*results, ("failed_rules", text(call("nullif", failed, "")))]
    return scope.relation(named([*scope.input.columns.items(), *added]))
