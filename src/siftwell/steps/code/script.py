from __future__ import annotations

import ast
from collections.abc import Mapping
from functools import partial
from typing import Annotated, ClassVar, Self

from pydantic import Field, PositiveInt, model_validator

from siftwell.errors import DataError, Place, WorkflowError
from siftwell.home import is_shared
from siftwell.sql.expr import sql
from siftwell.sql.formula import PARAMETER
from siftwell.sql.knowledge import Rows
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation, unique_names
from siftwell.steps.base import MAIN_PORT, Step
from siftwell.steps.code._process import Outcome, Task, run_script
from siftwell.steps.code._staging import result_in, stage, unless_types_are_open
from siftwell.steps.code._text import Verbatim, as_written
from siftwell.steps.context import Context
from siftwell.steps.findings import Findings, Note
from siftwell.steps.settings import Constant, File, Input, one_or_more


class Script(Step):
    """Runs Python in a process of its own, and takes the pandas frame that it returns.

    `INPUT_DATA` is a list with a frame for each input. Its columns are Arrow-backed, so that decimals and
    integers with gaps stay exact; their averages are floats. They have the types that an [`sql`](sql.md) query
    sees. An index of labels comes back as a column. What the script prints is shown in the run's notes.
    `siftwell check` learns its columns by running it on frames without rows, so it must work on those too.

    The script runs in the workflow's folder, with none of Siftwell's environment variables. It is
    not confined otherwise: it can do whatever the user who runs Siftwell can. It needs the `script` extra.
    """

    input_settings: ClassVar = ("inputs.*",)

    inputs: Annotated[list[Input], one_or_more(Input)] = Field(default_factory=list)
    """The tables in `INPUT_DATA`. There may be none."""
    code: Verbatim | None = None
    """The Python. It ends with `return frame`, or just `frame`."""
    file: File | None = None
    """Instead of `code`: the file that holds it."""
    parameters: dict[str, Constant] = Field(default_factory=dict)
    """Values for the script, which finds them in the dict `PARAMETERS`. Here, not in the code, goes `${name}`."""
    time_limit: PositiveInt = 600
    """The seconds after which the script is stopped."""
    memory_limit: PositiveInt = 4000
    """The megabytes that it may use, with any processes that it starts."""

    @model_validator(mode="after")
    def _has_code(self) -> Self:
        if (self.code is None) == (self.file is None):
            raise ValueError(WorkflowError("Give either `code` or `file`."))
        if self.code and any(not found[1] for found in PARAMETER.finditer(as_written(self.code)[0])):
            hint = "Pass it under `parameters`, and read it from PARAMETERS."
            raise ValueError(WorkflowError("A parameter cannot be a part of the code.", hint))
        return self

    def summary(self) -> str:
        return f"Run {self.file or 'a script'}"

    def gathering(self) -> str | None:
        return "a script is one process"

    def build(self, context: Context) -> Mapping[str, Relation]:
        outcomes = context.knowledge.remember("outcome", list[Outcome])
        with context.at("file" if self.file else "code"):
            if not outcomes:
                outcomes.append(self._run(context))
            [outcome] = outcomes
            types = [type for _, type in context.tools.describe(outcome.file)]
        rows = result_in(context, self.inputs, outcome.file, dict(zip(unique_names(outcome.names), types, strict=True)))
        context.observe(Query(rows.totals(rows=sql("count(*)"))), partial(_note_log, context.step, outcome.log))
        return {MAIN_PORT: rows}

    def _run(self, context: Context) -> Outcome:
        code = self._code(context)
        inputs = stage(context, self.inputs)
        if is_shared():
            context.path("**/*")  # it may open any file of an import folder
        task = Task(code, inputs, self.parameters, context.path("."), self.time_limit, self.memory_limit)
        try:
            with unless_types_are_open(context, self.inputs, code):
                return run_script(task, context.tools.scratch_file())
        except DataError as error:
            if context.checking and self.inputs:
                error.hint = f"It was given frames without rows, to learn its columns. {error.hint or ''}".strip()
            raise

    def _code(self, context: Context) -> str:
        try:
            code = context.path(self.file).read_text(encoding="utf-8-sig") if self.file else str(self.code)
            ast.parse(code)
        except (OSError, ValueError, RecursionError, MemoryError) as error:
            reason = getattr(error, "strerror", None) or error
            raise WorkflowError(f"The script cannot be read: {reason}.", data=Place(self.file or "script")) from None
        except SyntaxError as error:
            place = Place(self.file or "script", error.lineno)
            raise WorkflowError(f"This is not valid Python: {error.msg}.", data=place) from None
        return code


def _note_log(step: str, log: list[str], rows: Rows, findings: Findings) -> None:
    findings.notes.extend(Note(step, line) for line in log)
