"""From a reader's cells to a source's rows: null markers, declared types and rejected lines."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, TypeAlias

from siftwell.errors import DataError, Place, WorkflowError, quoted
from siftwell.formats.reader import Reader, as_line, column_names
from siftwell.sql.coerce import as_family, as_text, as_type
from siftwell.sql.compare import text_among
from siftwell.sql.expr import NULL, Expr, any_of, call, case, cast, joined, missing, op, present, sql, when
from siftwell.sql.knowledge import RowPlaces, Rows
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation, Role, Value, find_name, loosely
from siftwell.sql.scope import Scope
from siftwell.sql.text.origin import Evidence, Origin
from siftwell.sql.text.spellings import Conventions
from siftwell.sql.types import INTEGER, TEXT, Family, Type
from siftwell.steps.context import Context
from siftwell.steps.findings import Findings, Note, Read

Lineage: TypeAlias = Literal["file", "sheet", "line"]
LINEAGE_COLUMNS: dict[Lineage, str] = {"file": "source_file", "sheet": "source_sheet", "line": "source_line"}
REJECTED = {"line": INTEGER, "text": TEXT, "reason": TEXT}

_APART = "⟦:⟧"
_REJECTED_HINT = "Correct it, list it under `null_markers`, or connect the source's `rejected` port."


@dataclass
class _Unnamed:
    """Columns after the last heading are taken for stray delimiters, until one proves to hold something."""

    in_use: bool = False


class Loading:
    def __init__(
        self,
        context: Context,
        reader: Reader,
        null_markers: Sequence[str],
        conventions: Conventions,
        lineage: Sequence[Lineage] = (),
    ) -> None:
        """Each entry of `lineage` adds a column after the file's own, named as in `LINEAGE_COLUMNS`."""
        self._context, self._knowledge, self._reader = context, context.knowledge, reader
        self._markers = list(null_markers)
        self._conventions = replace(conventions, doubt_points=bool(reader.sample and reader.sample.doubt_points))
        scanned = reader.scan()
        if "line" in lineage and scanned.lines is None:
            reader.keep_lines()
            scanned = reader.scan()
        self._scanned, self._lineage = scanned, lineage
        self._lines = scanned.lines
        self._raw = list(scanned.cells)
        self._scope = Scope(scanned.rows, self._knowledge)
        names = column_names(reader.headings)
        self._indexes = {name: index for index, name in enumerate(names)}
        self._columns = {name: self._marked(cell) for name, cell in zip(names, self._raw, strict=True)}
        self._declared: set[str] = set()
        self._misfits: list[tuple[Expr, Expr]] = []  # which rows, and the reason
        if self._lines and self._lines.problem:
            self._misfits.append((present(self._lines.problem), self._lines.problem))

    def undeclared(self) -> list[str]:
        return [name for name in self._columns if name not in self._declared]

    def declare(self, given_name: str, type: Type | Family, format: str | None = None) -> None:
        name = find_name(given_name, self._columns)
        self._declared.add(name)
        cell = replace(self._columns[name], label=f"column {quoted(name)}")
        if type == TEXT:
            self._columns[name] = as_type(self._scope, cell, TEXT)
            return
        conventions = self._conventions
        if format:
            conventions = replace(conventions, date_format=format, only_date_format=True)
            cell = cell if cell.type == TEXT else as_text(self._scope, cell)
        text = as_text(self._scope, cell)
        if cell.type == TEXT:
            cell = replace(cell, role=Role.COMPUTED, origin=self._origin(name, cell, conventions, self._scope))
        if isinstance(type, Type):
            convert, expected = partial(as_type, self._scope, cell, type), str(type if type.precision else type.kind)
        else:
            convert, expected = partial(as_family, self._scope, cell, type), type
        self._columns[name], misfit = self._scope.leniently(convert)
        expected += f" ({format})" if format else ""
        reason = joined(" || ", ["'", text, f"' in {cell.label} does not fit the type {expected}."])
        self._misfits.append((misfit, reason))

    def finish(self, *, notes_ambiguity: bool = False) -> tuple[Relation, Relation]:
        """The rows that fit, and the rejected ones."""
        for name, said in zip(list(self._columns), self._reader.annotations, strict=False):
            if said.family and name not in self._declared:
                self.declare(name, said.family, None if self._conventions.date_format else said.date_format)
        scope, lines = self._scope, self._lines
        reason = scope.let(cast(case(self._misfits), TEXT))
        self._columns = {name: scope.once(value) for name, value in self._columns.items()}
        stops = self._drop_unnamed()
        keeps_rejects = bool(lines and self._misfits) and self._context.is_connected("rejected")
        if self._misfits and not keeps_rejects:
            stops.append((present(reason), self._stop(reason)))
        cells = [as_text(scope, replace(cell, role=Role.COMPUTED)) for cell in self._raw]
        lineage = {LINEAGE_COLUMNS[kind]: self._traced(kind) for kind in self._lineage}
        if taken := [name for name in self._columns if loosely(name) in lineage]:
            raise WorkflowError(f"`lineage` cannot add the column {quoted(taken[0])}, since the table has one.")
        places = RowPlaces(
            self._scanned.file or self._reader.file, lines.number if lines else None, self._reader.keep_lines
        )
        self._knowledge.row_places.update({key.ref: places for key in scope.input.order[-1:]})
        text = call("coalesce", lines.text, as_line(cells)) if lines and lines.text else as_line(cells)
        rejected = scope.relation({
            **({"file": self._traced("file")} if self._scanned.file else {}),
            "line": Value(lines.number if lines else cast(NULL, INTEGER), INTEGER),
            "text": Value(when(present(reason), text), TEXT, Role.DECLARED),
            "reason": Value(reason, TEXT, Role.DECLARED),
        })  # fmt: skip
        everything = replace(rejected.where(case(stops, True)) if stops else rejected, columns=self._columns)

        rows = everything.where(missing(reason)) if keeps_rejects else everything
        loaded, siblings = Scope(rows, self._knowledge), list[Origin]()
        columns = dict(self._columns)
        for name in self.undeclared():
            if columns[name].type == TEXT:
                origin = self._origin(name, columns[name], self._conventions, loaded)
                columns[name] = replace(columns[name], origin=replace(origin, siblings=siblings))
        counts = everything.totals(rows=sql("count(*)"), rejected=call("count", reason))
        self._context.observe(Query(counts), partial(self._record, self._context.step, columns, notes_ambiguity))
        misfits = replace(everything, columns=rejected.columns).where(present(reason))
        return replace(rows, columns=columns | lineage), misfits

    def _traced(self, kind: Lineage) -> Value:
        scanned, reader = self._scanned, self._reader
        if kind == "line":
            return Value(self._scope.let(cast(scanned.lines.number if scanned.lines else NULL, INTEGER)), INTEGER)
        name = cast((scanned.file or reader.file) if kind == "file" else (scanned.sheet or reader.sheet), TEXT)
        if kind == "file":  # as the workflow names it, wherever that is run from
            folder = os.path.join(self._context.path(""), "")
            name = when(op("starts_with", name, folder), call("substr", name, len(folder) + 1), name)
        return Value(self._scope.let(name), TEXT, Role.DECLARED)

    def _marked(self, cell: Value) -> Value:
        if cell.type != TEXT or not self._markers:
            return cell
        return cell.at(self._scope.let(when(text_among(cell, self._markers), None, cell)))

    def _origin(self, name: str, cell: Value, conventions: Conventions, scope: Scope) -> Origin:
        index, sample, conventions = self._indexes[name], self._reader.sample, conventions.of_column(name)
        if self._raw[index].role is Role.PLAIN:  # numbers that the reader spelled itself
            conventions = replace(conventions, decimal_comma=False)

        def sampled() -> Evidence:
            if sample is None:
                return Evidence()
            nothing = {"", *self._markers}
            cells = (row[index] for row in sample.rows if row[index] not in nothing)
            # Rows that a declared type rejects are in the sample, but not in the column.
            exact = name in self._declared or not (self._declared and self._context.is_connected("rejected"))
            return Evidence.of(cells, complete=sample.complete) if exact else Evidence()

        gather = self._knowledge.remembering((name, sample and id(sample)), sampled)
        return Origin(lambda: scope.node, scope.let(cell), gather, conventions, partial(self._reader.locate, index))

    def _drop_unnamed(self) -> list[tuple[Expr, Expr]]:
        headings, sample = self._reader.headings, self._reader.sample
        unnamed = self._knowledge.remember("unnamed", _Unnamed)
        named = max((index + 1 for index, heading in enumerate(headings) if heading.strip()), default=len(headings))
        names = list(self._columns)[named:]
        if not names or not sample or unnamed.in_use or any(any(row[named:]) for row in sample.rows):
            return []
        for name in names:
            del self._columns[name]
        alarm = self._knowledge.alarm("", lambda value, ask: setattr(unnamed, "in_use", True))
        return [(any_of(map(present, self._raw[named:])), alarm)]

    def _stop(self, reason: Expr) -> Expr:
        reader = self._reader
        if self._lines is None:
            return self._knowledge.alarm("", lambda value, ask: reader.keep_lines())

        def describe(text: str) -> DataError:
            file, line, message = text.split(_APART, 2)
            return DataError(message, _REJECTED_HINT, data=Place(file or reader.file, int(line)))

        parts = [self._scanned.file or "", _APART, cast(self._lines.number, TEXT), _APART, reason]
        return self._knowledge.fault(joined(" || ", parts), describe)

    def _record(
        self, step: str, columns: Mapping[str, Value], notes_ambiguity: bool, counts: Rows, findings: Findings
    ) -> None:
        [(rows, rejected)] = counts
        file, remarks = self._reader.file, self._reader.remarks()
        findings.sources.append(Read(step, file, rows - rejected, rejected, remarks.empty_lines, remarks.detected))
        assumed = _assumptions(columns, self._knowledge.now.year) + (_ambiguity(columns) if notes_ambiguity else [])
        findings.notes.extend(Note(step, note) for note in [*remarks.notes, *assumed])


def _ambiguity(columns: Mapping[str, Value]) -> list[str]:
    """For the columns that the run has looked at, and that would otherwise be numbers or dates."""
    examples = {
        name: reading.ambiguous
        for name, value in columns.items()
        for reading in (value.origin.evidence.readings.values() if value.origin else ())
        if reading.ambiguous and not (reading.strays or reading.codes)
    }
    names, advice = ", ".join(map(quoted, examples)), "For numbers or dates, set `locale`."
    return [f"Read {names} as text, since {quoted(one)} has two readings. {advice}" for one in [*examples.values()][:1]]


def _assumptions(columns: Mapping[str, Value], this_year: int) -> list[str]:
    """The spellings that a code or a list can have too, such as 20-10-15 and 101,102."""
    read_as = defaultdict[str, list[str]](list)
    for name, origin in ((name, value.origin) for name, value in columns.items() if value.origin):
        for reading in (one for one in origin.evidence.readings.values() if one.proven and one.spelled):
            if any("%y" in format for format in reading.formats):
                last = origin.conventions.last_year(this_year)
                read_as[f"dates from {last - 99} to {last}. If that is wrong, set `watershed` or"].append(name)
            elif reading.type == INTEGER and not all(value.lstrip("-").isdigit() for value in origin.evidence.values):
                read_as["numbers with grouped thousands. If that is wrong,"].append(name)
    advice = "declare it as text in `types`."
    return [f"Read {', '.join(map(quoted, names))} as {what} {advice}" for what, names in read_as.items()]
