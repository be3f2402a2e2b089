from __future__ import annotations

from collections.abc import Mapping
from typing import Annotated, ClassVar, Self

from pydantic import Field, model_validator

from siftwell.errors import WorkflowError
from siftwell.sql.relation import Relation
from siftwell.steps.base import ANY_PORT, Step
from siftwell.steps.context import Context, Stored
from siftwell.steps.settings import Constant, File, Input, Name, picked_from


class Workflow(Step):
    """Uses another workflow as one step.

    Its steps become part of this run: its files are published with the others, and its gates stop the
    whole. Messages name them `outer/inner`. Workflows can use each other 10 deep.
    """

    ports: ClassVar = {ANY_PORT: "One for each of its `output` steps, by that step's name. A lone one needs no naming."}
    input_settings: ClassVar = ("inputs.*",)

    file: File | None = None
    """The workflow's file."""
    name: Annotated[Name, picked_from("workflows")] | None = None
    """Instead of `file`: the name of a workflow that is saved in this space."""
    inputs: dict[Name, Input] = Field(default_factory=dict)
    """Names of its `source` steps, and the rows that each gets instead of its own."""
    parameters: dict[Name, Constant] = Field(default_factory=dict)
    """Values for its parameters."""

    @model_validator(mode="after")
    def _names_one(self) -> Self:
        if (self.file is None) == (self.name is None):
            raise ValueError(WorkflowError("Give either `file` or `name`."))
        return self

    def summary(self) -> str:
        return f"Run {self.file or self.name}"

    def build(self, context: Context) -> Mapping[str, Relation]:
        inputs = {source: context.input(reference) for source, reference in self.inputs.items()}
        with context.at("file" if self.file else "name"):
            document = context.path(self.file) if self.file else self._saved(context)
            return context.include(document, self.parameters, inputs, port=None)

    def _saved(self, context: Context) -> Stored:
        from siftwell.catalog import database, spaces, workflows

        def look_up() -> Stored:
            with database.reading() as db:
                space = spaces.get(db, context.space)
                saved = workflows.get(db, space, str(self.name))
            return Stored(saved.name, saved.document, space.path)

        return context.knowledge.remember("saved", look_up)
