from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import closing
from typing import Annotated, Any, ClassVar

from pydantic import BeforeValidator, Field

from siftwell.engines.sandbox import Sandbox
from siftwell.errors import WorkflowError, quoted
from siftwell.sql.relation import Relation
from siftwell.sql.tables import ParquetFile
from siftwell.sql.types import Type
from siftwell.steps.base import MAIN_PORT, Step
from siftwell.steps.code._staging import result_in, stage, unless_types_are_open
from siftwell.steps.code._text import Verbatim, as_written
from siftwell.steps.context import Context
from siftwell.steps.settings import Input, Name


def _named(value: Any) -> Any:
    references = [value] if isinstance(value, str) else value
    return {str(one).replace(".", "_"): one for one in references} if isinstance(references, list) else value


class Sql(Step):
    """Runs one SELECT, in DuckDB's dialect, over its inputs.

    The query sees each column in the type that all its values prove, and can read nothing but the
    inputs. `${name}` is a value. `now()` is the run time, and a query gives the same rows in the same
    order on every run. For that it runs on one thread, on this machine, whatever the engine.

    A column of decimals has as many places as its longest value, so `1.1` beside `2.25` comes out as `1.10`;
    declare it as text in its source to keep it as written. Numbers or dates with a stray word among them are
    text: to sort them by name, or to use `min`, `max` or `<` on them, stops the run and names the word.
    """

    input_settings: ClassVar = ("inputs.*",)

    inputs: Annotated[
        dict[Name, Input], BeforeValidator(_named, json_schema_input_type=dict[str, Input] | list[Input] | Input)
    ] = Field(default_factory=dict)
    """The query's tables: a name for each input, or a list in which `step.port` is named `step_port`."""
    query: Verbatim
    """The SELECT."""

    def summary(self) -> str:
        return " ".join(self.query.split())[:80]

    def gathering(self) -> str | None:
        return "a query of your own runs on DuckDB"

    def build(self, context: Context) -> Mapping[str, Relation]:
        output = ParquetFile(context.knowledge.remember("output", context.tools.scratch_file))
        columns = context.knowledge.remember("columns", dict[str, Type])
        if not columns:
            with context.at("query"):
                columns.update(self._run(context, output))
        return {MAIN_PORT: result_in(context, list(self.inputs.values()), output, columns)}

    def _run(self, context: Context, output: ParquetFile) -> dict[str, Type]:
        spill = context.tools.scratch_file()
        with closing(Sandbox(*as_written(self.query), spill, context.memory_bytes)) as sandbox:
            inputs = list(self.inputs.values())
            tables = stage(context, inputs, sandbox.may_read, sandbox.orders_by)
            for name, table in zip(self.inputs, tables, strict=True):
                _require_distinct(name, table.columns)
                sandbox.define(name, *table)
            files = [table.file for table in tables if table.file]
            with unless_types_are_open(context, inputs, self.query):
                return sandbox.run(context.knowledge.now, files, None if context.checking else output)


def _require_distinct(table: str, names: Iterable[str]) -> None:
    seen: dict[str, str] = {}
    for name in names:
        if (other := seen.setdefault(name.lower(), name)) != name:
            problem = f"SQL cannot tell apart the columns {quoted(other)} and {quoted(name)} of {quoted(table)}."
            raise WorkflowError(problem, "Rename one of them.")
