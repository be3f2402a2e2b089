"""Counts the rows at every port, and says what became of each row that was read."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from siftwell.errors import counted
from siftwell.sql.expr import sql
from siftwell.sql.knowledge import Rows
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation
from siftwell.steps.base import MAIN_PORT, Action, Step
from siftwell.steps.code.workflow import Workflow as WorkflowStep
from siftwell.steps.context import Matches
from siftwell.steps.findings import Account, Findings, Note
from siftwell.workflow.graph import Port, Workflow

Observe = Callable[[Query, Callable[[Rows, Findings], None]], None]
Built = tuple[Workflow, Mapping[Port, Relation]]

_STORE_PORTS = ("stored", "touched")  # they give a duplicate store's earlier records beside those that came in


class _Station(NamedTuple):
    """A step among all those of the run, with the inner steps of the workflows that it uses."""

    step: Step
    inputs: list[Port]
    ports: Mapping[str, Relation]
    partitions: Sequence[Sequence[str]]


def trace(
    built: Mapping[str, Built], matches: Mapping[str, Matches], returned: Iterable[Port], observe: Observe
) -> None:
    """Have everything counted beside the run's work. The last count to come in draws up the accounts.

    `built` has each workflow under the prefix of its steps' names.
    """
    stations = dict(_stations(built, "", {}))
    wanted: dict[object, Relation] = {
        Port(name, port): rows for name, station in stations.items() for port, rows in station.ports.items()
    }
    for step in filter(stations.__contains__, matches):
        wanted |= {(step, "matches", name): rows for name, rows in matches[step]._asdict().items()}
    counts: dict[object, int] = {}

    def record(key: object, rows: Rows, findings: Findings) -> None:
        counts[key] = rows[0][0]
        if len(counts) == len(wanted):
            _Ledger(stations, counts, Counter(returned), findings).fill()
            counts.clear()

    for key, relation in wanted.items():
        observe(Query(relation.totals(rows=sql("count(*)"))), partial(record, key))


def _stations(built: Mapping[str, Built], prefix: str, given: Mapping[str, Port]) -> Iterator[tuple[str, _Station]]:
    """`given` has the outer port whose rows a source gets instead of its own."""
    workflow, relations = built[prefix]

    def in_full(port: Port) -> Port:
        return Port(prefix + port.step, port.name)

    for name, step in workflow.steps.items():
        ports = {port.name: rows for port, rows in relations.items() if port.step == name}
        inputs = [given[name]] if name in given else list(map(in_full, workflow.inputs[name]))
        station = _Station(step, inputs, ports, step.partitions)
        if isinstance(step, WorkflowStep) and (inside := f"{prefix}{name}/") in built:
            handed = {source: in_full(workflow.port(reference)) for source, reference in step.inputs.items()}
            yield from _stations(built, inside, handed)
            outputs = [Port(inside + built[inside][0].output(port).step, MAIN_PORT) for port in ports]
            station = _Station(step, outputs, ports, [list(ports)])
        yield prefix + name, station


class _Ledger:
    def __init__(
        self,
        stations: Mapping[str, _Station],
        counts: Mapping[object, int],
        returned: Counter[Port],
        findings: Findings,
    ) -> None:
        self._stations, self._counts, self._returned, self._findings = stations, counts, returned, findings
        self._takers = Counter(port for name in stations for port in self._taken_by(name)) + returned
        self._only_consulted = {port for station in stations.values() for port in station.inputs} - set(self._takers)
        self._takers.update(self._only_consulted)

    def _taken_by(self, name: str) -> list[Port]:
        """The inputs whose rows pass through the step. A table that it only consults keeps its rows."""
        station = self._stations[name]
        return station.inputs[:1] if station.step.consults else station.inputs

    def fill(self) -> None:
        for name, station in self._stations.items():
            ports = {port: self._counts[Port(name, port)] for port in station.ports}
            rows_in = sum(self._counts.get(port, 0) for port in self._taken_by(name))
            fates = self._fates(name, ports, rows_in)
            self._findings.trace.append(Account(name, rows_in, ports, {fate: n for fate, n in fates.items() if n}))

    def _fates(self, name: str, ports: Mapping[str, int], rows_in: int) -> Counter[str]:
        step, inputs, _, partitions = self._stations[name]
        takers = {port: self._takers[Port(name, port)] for port in ports}
        fates = Counter(written=sum(ports[port] * self._returned[Port(name, port)] for port in ports))
        fates["used for lookups"] = sum(ports[port] for port in ports if Port(name, port) in self._only_consulted)
        whole = next((parts for parts in partitions if any(takers.get(port) for port in parts)), None)
        if not (step.input_settings or inputs):
            fates["read"], fates["rejected"] = sum(ports.values()), ports.get("rejected", 0)
            whole, rows_in = (MAIN_PORT,), ports.get(MAIN_PORT, 0)
        elif isinstance(step, Action):
            fates["written"] += rows_in - ports.get("rejected", 0)
            rows_in = ports.get("rejected", 0)
        carrying = [port for port in ports if (port in whole if whole else takers[port])]
        rows_out = sum(ports[port] for port in carrying)
        for port in _STORE_PORTS:
            if port in step.ports and takers.get(port):
                earlier = max(ports[port] - rows_in, 0)
                fates["from the store"] += earlier
                if port in carrying:
                    rows_out -= earlier
                else:
                    fates["copied"] -= earlier

        if (name, "matches", "left_used") in self._counts:
            rows_in += self._join(name, rows_in, fates)
        if not carrying:
            fates[self._end_of(name)] += rows_in
        else:
            loss = step.loss if whole else "summarised"
            fates["added" if rows_out > rows_in else loss] += abs(rows_out - rows_in)
        for port, rows in ports.items():
            copies = takers[port] - (port in carrying)
            fates[self._end_of(name) if copies < 0 else "copied"] += rows * abs(copies)
        return fates

    def _end_of(self, name: str) -> str:
        """What to call rows that go no further."""
        return "filtered" if any(one.step == name for one in self._takers) else "unused"

    def _join(self, name: str, rows_in: int, fates: Counter[str]) -> int:
        """By how much unmatched and repeated rows change the number. The rest is rows that were put side by side."""
        left_used, right_used, with_left = (self._counts[name, "matches", part] for part in Matches._fields)
        fates["filtered"], fates["added"] = rows_in - left_used - right_used, with_left - left_used
        if repeats := fates["added"]:
            text = f"The join multiplies rows: left rows that match several right rows add {counted(repeats, 'row')}."
            self._findings.notes.append(Note(name, text, repeats))
        return repeats - fates["filtered"]
