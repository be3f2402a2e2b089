from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from pydantic import Field

from siftwell.catalog import database, spaces
from siftwell.datasets import schema, store
from siftwell.errors import DataError, WorkflowError, quoted
from siftwell.sql.coerce import CODE, as_type
from siftwell.sql.expr import NULL, cast, op, present, when
from siftwell.sql.relation import Relation, Role, Value, find_name, loosely
from siftwell.sql.scope import Scope
from siftwell.sql.types import ANY_DECIMAL, FLOAT, INTEGER, MISSING, TEXT
from siftwell.steps.base import MAIN_PORT, Step
from siftwell.steps.context import Context, for_each, scope_of, tell
from siftwell.steps.findings import Note
from siftwell.steps.io._database import InDatabase
from siftwell.steps.settings import Column, Columns, DatasetName, Input, Name

_AS_LOADED = (Role.LOADED, Role.PLAIN)


class MapToTarget(Step, InDatabase):
    """Gives a table the columns of a dataset or a database's table: their names, their order and their types.

    A column of the target that nothing is mapped to is empty. The run names those, and the input's
    columns that are left behind. A value that does not fit its target's type stops the run.
    """

    input: Input
    """The rows."""
    dataset: DatasetName | None = None
    """The dataset whose columns are the target, if no `table` is."""
    map: dict[Name, Column | None] = Field(default_factory=dict)
    """For a column of the target, the input's column that fills it, or `null` to leave it empty."""
    auto: bool = True
    """Map the others by name, whatever their case, spaces and punctuation: `First name` to `first_name`."""
    leave_out: Columns = Field(default_factory=list)
    """Columns of the target that the result is not to have."""

    def summary(self) -> str:
        return f"Map to the columns of {self.dataset or self.table}"

    def build(self, context: Context) -> Mapping[str, Relation]:
        scope = scope_of(context, self.input)
        target = dict(context.knowledge.remember("target", lambda: self._target(context)))
        left_out = for_each(context, "leave_out", enumerate(self.leave_out), lambda _, name: find_name(name, target))

        def pair(name: str, given: str | None) -> tuple[str, str | None]:
            return find_name(name, target), None if given is None else scope.input.name_of(given)

        chosen = dict(for_each(context, "map", self.map.items(), pair))
        if len(chosen) < len(self.map):
            raise WorkflowError("`map` names a column of the target twice.")
        wanted = {name: column for name, column in target.items() if name not in left_out}
        if not wanted:
            raise WorkflowError("The target has no columns to map to.")
        if self.auto:
            free = [name for name in scope.input.columns if name not in chosen.values()]
            chosen |= schema.matched([name for name in wanted if name not in chosen], free, _letters)
        if self.table:  # an empty column would take the place of the table's default
            wanted = {name: column for name, column in wanted.items() if name in chosen or not column.optional}

        def fill(name: str, column: schema.Column) -> Value:
            if (given := chosen.get(name)) is None:
                type = {MISSING: TEXT, ANY_DECIMAL: INTEGER}.get(column.type, column.type)
                return Value(cast(NULL, type), type)
            return scope.strictly(partial(_fitted, scope, scope.input.column(given), column))

        values = for_each(context, "map", wanted.items(), fill)
        _note(context, "Nothing is mapped to", [name for name in wanted if name not in chosen])
        used = {chosen.get(name) for name in wanted}
        _note(context, "Left behind", [name for name in scope.input.columns if name not in used])
        return {MAIN_PORT: scope.relation(dict(zip(wanted, values, strict=True)))}

    def _target(self, context: Context) -> Mapping[str, schema.Column]:
        if (self.dataset is None) == (self.table is None):
            raise WorkflowError("The target is either a `dataset` or a `table`.")
        if self.dataset is None:
            return self._of_table(context)
        self.refuse_settings(context, {"system", "database"}, "a dataset")
        with context.at("dataset"), database.reading() as db:
            dataset = store.get(db, spaces.get(db, context.space), self.dataset)
        return {column.name: column for column in dataset.schema.columns if not column.batch_time}

    def _of_table(self, context: Context) -> Mapping[str, schema.Column]:
        """A column that the database can fill is optional."""
        from siftwell.connections.databases.model import TableName

        with self.table_system(context).session() as session, context.at("table"):
            columns = session.table(TableName.of(str(self.table))).columns
        return {
            name: schema.Column(name=name, type=one.type or MISSING, declared=True, optional=one.has_default)
            for name, one in columns.items()
            if not one.generated
        }


def _letters(name: str) -> str:
    return re.sub(r"[\W_]+", "", loosely(name))


def _fitted(scope: Scope, value: Value, column: schema.Column) -> Value:
    type = column.type
    if type in (MISSING, value.type) and type != TEXT:
        return value
    if type.family in ("list", "record"):
        raise WorkflowError(f"The target's column {quoted(column.name)} holds another {type.kind} than {value.label}.")
    converted = as_type(scope, value, type)
    if value.type == TEXT and type.family == "number" and not column.declared:
        text = scope.let(value)
        scope.fault(op("fits", text, CODE), text, partial(_code_among_numbers, value, column.name))
    if value.type == TEXT and type in (ANY_DECIMAL, FLOAT) and not column.declared and value.role in _AS_LOADED:
        return replace(value, expr=when(present(converted), value))  # such a column keeps 1.1 and 1.10 apart
    return converted


def _code_among_numbers(value: Value, target: str, text: str) -> DataError:
    problem = f"{quoted(text)} in {value.label} would lose its start in {quoted(target)}, which holds numbers."
    place = value.origin.locate(text) if value.origin and value.origin.locate else None
    return DataError(problem, "Make the target's column text, or `convert` this one to a number first.", data=place)


def _note(context: Context, what: str, names: list[str]) -> None:
    if names:
        note = Note(context.step, f"{what}: {', '.join(map(quoted, names))}.", len(names))
        tell(context, lambda findings: findings.notes.append(note))
