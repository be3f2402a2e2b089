"""Several files as one table: one after the other, with their columns matched by heading."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from siftwell.errors import DataError, Place, counted, quoted
from siftwell.formats.reader import Lines, Reader, Remarks, Sample, Scanned, column_names
from siftwell.sql.expr import Expr, Operand, Ref, cast, op
from siftwell.sql.nodes import Union
from siftwell.sql.relation import Role, SortKey, Value, loosely
from siftwell.sql.types import FLOAT, INTEGER, MAX_DIGITS, TEXT, Type, decimal

_MOST_NOTES = 5
_SAMPLE_ROWS = 3000
_ROLES = (Role.PLAIN, Role.LOADED, Role.COMPUTED, Role.DECLARED)  # which one prevails, if files differ


class SeveralReader(Reader):
    def __init__(self, name: str, readers: Sequence[Reader], without_records: int = 0) -> None:
        self.file, self._readers, self._without_records = name, readers, without_records
        self._align()

    @property
    def parts(self) -> Sequence[Reader]:
        return self._readers

    def _align(self) -> None:
        """A reader may change its mind about its headings, once it has seen more of its file."""
        widest = max(self._readers, key=lambda reader: len(reader.headings))
        first = self._readers[0]
        self.headings = [*first.headings, *[""] * (len(widest.headings) - len(first.headings))]
        self.annotations = first.annotations
        self._indexes = [_matched(self.headings, reader, first.file) for reader in self._readers]
        self.sample = self._merged_sample()

    def _merged_sample(self) -> Sample | None:
        samples = [reader.sample for reader in self._readers if reader.sample]
        if len(samples) < len(self._readers):
            return None
        share = max(1, _SAMPLE_ROWS // len(samples))
        rows = [
            ["" if index is None else row[index] for index in indexes]
            for sample, indexes in zip(samples, self._indexes, strict=True)
            for row in sample.rows[:share]
        ]
        complete = all(sample.complete and len(sample.rows) <= share for sample in samples)
        merged = Sample(rows, complete, any(sample.doubt_points for sample in samples))
        return self.sample if merged == self.sample else merged  # what was learned hangs on the sample's identity

    def scan(self) -> Scanned:
        self._align()
        parts = [reader.scan() for reader in self._readers]
        if any(part.lines and part.lines.problem for part in parts) and not all(part.lines for part in parts):
            self.keep_lines()
            parts = [reader.scan() for reader in self._readers]
        columns: dict[Ref, Sequence[Expr]] = {}

        def stacked(operands: Sequence[Operand], type: Type) -> Ref:
            columns[ref := Ref()] = [cast(operand, type) for operand in operands]
            return ref

        cells = []
        for column, name in enumerate(column_names(self.headings)):
            values = [
                None if (index := indexes[column]) is None else part.cells[index]
                for part, indexes in zip(parts, self._indexes, strict=True)
            ]
            type, role = self._shared_kind(name, values)
            floats_as_text = [op("float_text", one) if one and one.type == FLOAT else one for one in values]
            cells.append(Value(stacked(floats_as_text if type == TEXT else values, type), type, role))
        lines = None
        if len(known := [part.lines for part in parts if part.lines]) == len(parts):
            texts, problems = [one.text for one in known], [one.problem for one in known]
            lines = Lines(
                stacked([one.number for one in known], INTEGER),
                stacked(texts, TEXT) if any(texts) else None,
                stacked(problems, TEXT) if any(problems) else None,
            )
        order = (stacked(range(len(parts)), INTEGER), stacked([part.rows.order[0].ref for part in parts], INTEGER))
        file = stacked([reader.file for reader in self._readers], TEXT)
        sheet = stacked([reader.sheet for reader in self._readers], TEXT)
        union = Union(tuple(part.scan for part in parts), columns)
        return Scanned(union, cells, lines, tuple(map(SortKey, order)), file, sheet)

    def _shared_kind(self, name: str, values: Sequence[Value | None]) -> tuple[Type, Role]:
        found = [(value, reader) for value, reader in zip(values, self._readers, strict=True) if value]
        types = {value.type for value, _ in found if value.type.kind != "missing"} or {TEXT}
        if len(types) == 1:
            roles = {value.role for value, _ in found}
            return types.pop(), next(role for role in _ROLES if role in roles)
        if {type.kind for type in types} <= {"integer", "decimal"}:
            return decimal(max(type.scale for type in types), MAX_DIGITS), Role.DECLARED
        if not any(type.kind in ("list", "record") for type in types):
            return TEXT, Role.PLAIN  # the text of all the values then proves a type, or none
        (one, first), *rest = found
        other, reader = next((value, reader) for value, reader in rest if value.type != one.type)
        problem = f"Column {quoted(name)} has the type {other.type}, but {one.type} in {first.file}."
        raise DataError(problem, data=Place(reader.file))

    def keep_lines(self) -> None:
        for reader in self._readers:
            if reader.scan().lines is None:
                reader.keep_lines()

    def locate(self, column: int, value: str) -> Place:
        pairs = zip(self._readers, self._indexes, strict=True)
        places = (reader.locate(index, value) for reader, indexes in pairs if (index := indexes[column]) is not None)
        return next((place for place in places if place.line), Place(self.file))

    def remarks(self) -> Remarks:
        each = [(reader.file, reader.remarks()) for reader in self._readers]
        notes = [f"{file}: {note}" for file, remarks in each for note in remarks.notes]
        if len(notes) > _MOST_NOTES:
            notes[_MOST_NOTES:] = [f"There are {counted(len(notes) - _MOST_NOTES, 'more such note')}."]
        if self._without_records:
            notes.append(f"Passed over {counted(self._without_records, 'file')} without records.")
        first = each[0][1]
        agreed = {
            setting: value
            for setting, value in first.detected.items()
            if all(remarks.detected.get(setting) == value for _, remarks in each)
        }
        empty_lines = sum(remarks.empty_lines for _, remarks in each)
        return replace(first, detected={**agreed, "files": len(each)}, empty_lines=empty_lines, notes=notes)


def _matched(headings: Sequence[str], reader: Reader, first_file: str) -> list[int | None]:
    """For each column, its index in this file. Only a stray delimiter's unnamed column may be absent."""
    names, own = column_names(headings), column_names(reader.headings)
    exact = {name: index for index, name in enumerate(own)}
    wanted = set(names)
    loose = {loosely(name): index for name, index in exact.items() if name not in wanted}
    indexes = [exact[name] if name in exact else loose.pop(loosely(name), None) for name in names]
    may_lack = any(map(str.strip, headings))
    lacking = [
        name
        for name, heading, index in zip(names, headings, indexes, strict=True)
        if index is None and (heading.strip() or not may_lack)
    ]
    used = set(indexes)
    further = [name for name, index in exact.items() if index not in used]
    if lacking or further:
        differences = [f"{verb} {_listed(some)}" for verb, some in (("lacks", lacking), ("adds", further)) if some]
        problem = f"The columns differ from those of {first_file}: this file {' and '.join(differences)}."
        raise DataError(
            problem, "Narrow the pattern, or load the files apart and join them with `union`.", data=Place(reader.file)
        )
    return indexes


def _listed(names: Sequence[str]) -> str:
    return ", ".join(map(quoted, names[:5])) + (", …" if len(names) > 5 else "")
