"""What a grid says about columns: their types, the rules that judge them, and the groups that they sum up."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress

from siftwell.errors import SiftwellError
from siftwell.runs.preview.models import Heading, RuleColumns
from siftwell.runs.preview.session import Session, upstream
from siftwell.sql.coerce import as_text
from siftwell.sql.expr import Expr, call, sql
from siftwell.sql.formula import Formula
from siftwell.sql.knowledge import Knowledge
from siftwell.sql.nodes import Aggregate, Expand, Join, Node, Unary
from siftwell.sql.relation import Relation, Role, Value, loosely
from siftwell.sql.scope import Scope
from siftwell.sql.text import views
from siftwell.steps.quality._rules import Rule
from siftwell.steps.quality.validate import Validate
from siftwell.steps.shape.group import Group
from siftwell.workflow.graph import Port


def headings(relation: Relation, knowledge: Knowledge) -> list[Heading]:
    scope, found = Scope(relation, knowledge), []
    checks = dict(knowledge.checks)
    for name, value in relation.columns.items():
        kind = value.type.kind
        with suppress(SiftwellError):
            kind = views.proven(scope, value).type.kind
        found.append(Heading(name=name, type="text" if kind == "missing" else kind, tags=list(value.tags)))
    knowledge.checks = checks  # asking for a type is no reason to prove it
    return found


def counting(session: Session, relation: Relation) -> Relation:
    """The number of rows, first, and whatever makes the engine meet each value that could stop or disprove the plan."""
    scope, jobs = Scope(relation, session.knowledge), session.job.relations.items()
    read = [rows for port, rows in jobs if not session.workflow.steps[port.step].input_settings]
    untouched = {value.expr for rows in read for value in rows.columns.values()}
    met: list[Value] = []
    for value in map(relation.column, relation.columns):
        if value.role in (Role.LOADED, Role.PLAIN) and not (value.origin and value.origin.settled):
            met += [views.proven(scope, value), as_text(scope, value)]
        elif session.may_stop and value.expr not in untouched:
            met.append(value)
    counts: dict[str, Expr] = {f"n{index}": call("count", scope.let(value)) for index, value in enumerate(met)}
    return scope.relation({}).totals(rows=sql("count(*)"), **counts)


def named_in(formula: Formula | None) -> list[str]:
    return [node.name for node in formula.tree.walk() if node.key == "column"] if formula else []


def existing(relation: Relation, names: Iterable[str]) -> list[str]:
    found = []
    for name in names:
        with suppress(SiftwellError):
            found.append(relation.name_of(name))
    return list(dict.fromkeys(found))


def rules_at(session: Session, port: Port) -> list[RuleColumns]:
    step = session.workflow.steps[port.step]
    if not isinstance(step, Validate) or port.name not in ("failing", "all"):
        return []
    judged = session.job.relations[session.workflow.inputs[port.step][0]]
    return [RuleColumns(name=name, columns=existing(judged, names)) for name, names in _rules(step)]


def _rules(step: Validate) -> Iterator[tuple[str, list[str]]]:
    def tested(rule: Rule) -> list[str]:
        return named_in(rule.check) or rule.unique

    for rule in step.rules:
        yield rule.name, tested(rule)
    for use in step.rule_sets:
        columns = {loosely(parameter): column for parameter, column in use.columns.items()}
        constants = set(map(loosely, use._set.defaults | use.values)) - columns.keys()
        for rule in use._set.rules:
            names = [columns.get(loosely(name), name) for name in tested(rule) if loosely(name) not in constants]
            yield f"{use.name or use.use}_{rule.name}", names


def failed(cell: str | None, rules: list[RuleColumns]) -> list[str]:
    """The names in a cell of `failed_rules`. They are in the rules' order, and may themselves hold commas."""
    rest, found = f"{cell}, " if cell else "", []
    for rule in rules:
        if rest.startswith(f"{rule.name}, "):
            found.append(rule.name)
            rest = rest[len(rule.name) + 2 :]
    return found


def group_behind(session: Session, port: Port, relation: Relation) -> tuple[Port, dict[str, Value]] | None:
    """The input and keys of the `group` step whose rows these still are. A key lasts even if its column is dropped."""
    workflow, relations = session.workflow, session.job.relations
    steps = upstream(workflow, port.step)
    groups = {
        rows.node: (at.step, step, rows)
        for at, rows in reversed(list(relations.items()))
        if at.step in steps and isinstance(step := workflow.steps[at.step], Group)
    }
    for node in row_for_row(relation.node):
        if node in groups:
            name, step, rows = groups[node]
            source = workflow.inputs[name][0]
            return source, {key: rows.column(key) for key in existing(relations[source], step.by)}
    return None


def row_for_row(node: Node) -> Iterator[Node]:
    """The nodes, from this one down, in which each of its rows has exactly one row that it came from."""
    while True:
        yield node
        if isinstance(node, Join) and node.kind in ("LEFT", "INNER", "CROSS"):
            node = node.left
        elif isinstance(node, Unary) and not isinstance(node, Aggregate | Expand):
            node = node.input
        else:
            return
