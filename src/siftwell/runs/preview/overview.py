"""What an editor shows on every step: its caption, columns, row counts and problems."""

from __future__ import annotations

from siftwell.errors import SiftwellError
from siftwell.runs.preview import columns
from siftwell.runs.preview.models import Overview, StepOutline, StepProblem, Survey
from siftwell.runs.preview.session import Given, Session, session, step_of, upstream
from siftwell.sql.planner import Query
from siftwell.steps.base import Action
from siftwell.workflow.graph import Port


def overview(asked: Survey, given: Given) -> Overview:
    try:
        with session(asked, given) as look:
            steps = set(look.workflow.steps)
            counts, problems = _counted(look, steps) if asked.count else ({}, look.build(steps, rows=False))
            for foreseen in [] if asked.count else look.knowledge.foreseen:
                look.job.conceal(foreseen)
                problems.append(foreseen)
            unique = {str(problem): problem for problem in problems}.values()
            return Overview(steps=_outlines(look, counts), problems=[*(StepProblem.all_of(one)[0] for one in unique)])
    except SiftwellError as error:
        return Overview(steps={}, problems=StepProblem.all_of(error))


def _counted(look: Session, steps: set[str]) -> tuple[dict[Port, int], list[SiftwellError]]:
    """A step that a value stops is left out with all that follows it, and the others are counted again."""
    workflow, stops = look.workflow, list[SiftwellError]()
    connected = {port for ports in workflow.inputs.values() for port in ports}
    steps = {name for name in steps if not isinstance(workflow.steps[name], Action)}

    def count() -> tuple[dict[Port, int], list[SiftwellError]]:
        problems, relations = look.build(steps), look.job.relations
        firsts = {port.step: port for port in reversed(list(relations))}.values()
        ports = [port for port in relations if port in connected or port in firsts]
        ports = [port for port in ports if not look.first_rows_only(port.step)]
        answers = look.compute(*(Query(columns.counting(look, relations[port])) for port in ports))
        return {port: answer.rows()[0][0] for port, answer in zip(ports, answers, strict=True)}, problems

    while True:
        try:
            counts, problems = look.settled(count)
            return counts, [*stops, *problems]
        except SiftwellError as error:
            look.job.conceal(error)
            stops += error.problems
            if (stopped := step_of(error, workflow)) not in steps:
                return {}, [*stops, *workflow.problems]
            steps -= {name for name in steps if stopped in upstream(workflow, name)}


def _outlines(look: Session, counts: dict[Port, int]) -> dict[str, StepOutline]:
    workflow = look.workflow
    headings = {port: columns.headings(rows, look.knowledge) for port, rows in look.job.relations.items()}
    return {
        name: StepOutline(
            summary=workflow.steps[name].summary() if name in workflow.steps else None,
            inputs={".".join(port): headings[port] for port in workflow.inputs.get(name, ()) if port in headings},
            ports={port.name: found for port, found in headings.items() if port.step == name},
            rows={port.name: count for port, count in counts.items() if port.step == name},
        )
        for name in workflow.document.data["steps"]
    }
