"""Computes queries on a plan that rests on assumptions, and learns from those that fail."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from siftwell.engines import Answer, Engine, PlanAgain, QueryFailed
from siftwell.errors import SiftwellError
from siftwell.sql.knowledge import Knowledge, Rows
from siftwell.sql.merging import merged
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation

_MOST_PLANS = 20_000  # each one learns something, so only a fault in Siftwell could use them up


def plans() -> Iterator[int]:
    yield from range(_MOST_PLANS)
    raise SiftwellError("The run did not settle on a plan. This is a fault in Siftwell.")


def attempt(engine: Engine, knowledge: Knowledge, queries: Sequence[Query]) -> list[Answer]:
    """The answers, if all that the plan assumes holds. Otherwise it learns, and raises `PlanAgain`."""
    checks = merged(knowledge.checks.values())
    try:
        answers = engine.compute([*(check.query for check in checks), *queries])
    except QueryFailed as failure:
        _learn(engine, knowledge, failure)
        raise PlanAgain from None
    outcomes = [check.holds(answer.rows()) for check, answer in zip(checks, answers, strict=False)]
    if not all(outcomes):
        raise PlanAgain
    knowledge.checks.clear()
    return answers[len(checks) :]


def _learn(engine: Engine, knowledge: Knowledge, failure: QueryFailed | PlanAgain) -> None:
    """Looking into one alarm may set off another, further up. That one is then dealt with first."""

    def ask(relations: list[Relation]) -> list[Rows]:
        return [answer.rows() for answer in engine.compute([Query(relation) for relation in relations])]

    while isinstance(failure, QueryFailed):
        try:
            if knowledge.answer_alarm(failure.detail, ask):
                return
        except (QueryFailed, PlanAgain) as earlier:
            failure = earlier
        else:
            raise failure
