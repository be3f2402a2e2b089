"""Counts the rows at every port, and says what became of each row that was read."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import partial

from siftwell.errors import counted
from siftwell.sql.expr import sql
from siftwell.sql.knowledge import Rows
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation
from siftwell.steps.base import MAIN_PORT, Action, Step
from siftwell.steps.context import Matches
from siftwell.steps.findings import Account, Findings, Note
from siftwell.workflow.graph import Port, Workflow

Observe = Callable[[Query, Callable[[Rows, Findings], None]], None]


def trace(
    workflow: Workflow,
    relations: Mapping[Port, Relation],
    matches: Mapping[str, Matches],
    returned: Iterable[Port],
    observe: Observe,
) -> None:
    """Have everything counted beside the run's work. The last count to come in draws up the accounts."""
    wanted: dict[object, Relation] = dict(relations.items())
    for step, found in matches.items():
        wanted |= {(step, "matches", name): rows for name, rows in found._asdict().items()}
    counts: dict[object, int] = {}

    def record(key: object, rows: Rows, findings: Findings) -> None:
        counts[key] = rows[0][0]
        if len(counts) == len(wanted):
            _Ledger(workflow, counts, Counter(returned), findings).fill()
            counts.clear()

    for key, relation in wanted.items():
        observe(Query(relation.totals(rows=sql("count(*)"))), partial(record, key))


class _Ledger:
    def __init__(
        self, workflow: Workflow, counts: Mapping[object, int], returned: Counter[Port], findings: Findings
    ) -> None:
        self._workflow, self._counts, self._returned, self._findings = workflow, counts, returned, findings
        self._takers = Counter(port for name in workflow.steps for port in self._taken_by(name)) + returned

    def _taken_by(self, name: str) -> list[Port]:
        """The inputs whose rows pass through the step. A table that it only consults keeps its rows."""
        inputs = self._workflow.inputs[name]
        return inputs[:1] if self._workflow.steps[name].consults else inputs

    def fill(self) -> None:
        for name, step in self._workflow.steps.items():
            ports = {key.name: n for key, n in self._counts.items() if isinstance(key, Port) and key.step == name}
            rows_in = sum(self._counts.get(port, 0) for port in self._taken_by(name))
            fates = self._fates(name, step, ports, rows_in)
            self._findings.trace.append(Account(name, rows_in, ports, {fate: n for fate, n in fates.items() if n}))

    def _fates(self, name: str, step: Step, ports: Mapping[str, int], rows_in: int) -> Counter[str]:
        takers = {port: self._takers[Port(name, port)] for port in ports}
        fates = Counter(written=sum(ports[port] * self._returned[Port(name, port)] for port in ports))
        whole = next((parts for parts in step.partitions if any(takers.get(port) for port in parts)), None)
        if not step.input_settings:
            fates["read"], fates["rejected"] = sum(ports.values()), ports.get("rejected", 0)
            whole, rows_in = (MAIN_PORT,), ports.get(MAIN_PORT, 0)
        elif isinstance(step, Action):
            fates["written"] += rows_in
            rows_in = 0
        carrying = [port for port in ports if (port in whole if whole else takers[port])]
        rows_out = sum(ports[port] for port in carrying)

        if (name, "matches", "left_used") in self._counts:
            rows_in += self._join(name, rows_in, fates)
        if not carrying:
            fates[self._end_of(name)] += rows_in
        else:
            loss = step.loss if whole else "merged"
            fates["added" if rows_out > rows_in else loss] += abs(rows_out - rows_in)
        for port, rows in ports.items():
            copies = takers[port] - (port in carrying)
            fates[self._end_of(name) if copies < 0 else "copied"] += rows * abs(copies)
        return fates

    def _end_of(self, name: str) -> str:
        """What to call rows that go no further."""
        consulted = any(one.step == name for inputs in self._workflow.inputs.values() for one in inputs)
        passed_on = any(one.step == name for one in self._takers)
        return "filtered" if passed_on else "merged" if consulted else "unused"

    def _join(self, name: str, rows_in: int, fates: Counter[str]) -> int:
        """By how much unmatched and repeated rows change the number. The rest is rows that were put side by side."""
        left_used, right_used, with_left = (self._counts[name, "matches", part] for part in Matches._fields)
        fates["filtered"], fates["added"] = rows_in - left_used - right_used, with_left - left_used
        if repeats := fates["added"]:
            text = f"The join multiplies rows: left rows that match several right rows add {counted(repeats, 'row')}."
            self._findings.notes.append(Note(name, text, repeats))
        return repeats - fates["filtered"]
