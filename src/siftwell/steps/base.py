"""What a step is."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping
from typing import TYPE_CHECKING, ClassVar, Literal

from pydantic import BaseModel, ConfigDict

if TYPE_CHECKING:
    from siftwell.errors import DataError
    from siftwell.sql.relation import Relation
    from siftwell.steps.context import Context

MAIN_PORT = "rows"
ANY_PORT = "*"  # the step's ports depend on its settings


class Settings(BaseModel):
    """A group of settings. The docstring under each one is its manual."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        coerce_numbers_to_str=True,
        defer_build=True,  # a run pays only for the steps that it uses
    )


class Step(Settings):
    """One definition gives a step's checks, its JSON Schema and its reference page.

    `ports` names and describes its outputs. An input written without a port means `rows`.
    `input_settings` are the settings that name inputs; in `lookups.*.table`, a star is each entry.
    """

    ports: ClassVar[Mapping[str, str]] = {MAIN_PORT: "The result."}
    input_settings: ClassVar[tuple[str, ...]] = ("input",)

    # For a trace of the rows.
    partitions: ClassVar[tuple[tuple[str, ...], ...]] = ((MAIN_PORT,),)  # sets of ports that share out the rows
    loss: ClassVar[Literal["filtered", "merged", "summarised"]] = "filtered"  # why fewer come out than went in
    consults: ClassVar[bool] = False  # only the first input's rows pass through

    @abstractmethod
    def build(self, context: Context) -> Mapping[str, Relation]:
        """The relation at each port. It may be called several times in a run."""

    @abstractmethod
    def summary(self) -> str:
        """What this step does with these settings, in a few words."""

    def failed(self, error: DataError, space: str | None, given: object | None) -> None:
        """Called if its data has stopped a run. `given` is the table that it was given from Python, if any."""

    def gathering(self) -> str | None:
        """Why it takes all its rows to one place even on a cluster, if its settings show that it does."""
        return None


class Action(Step):
    """A step with an effect. It hands the context a delivery, which is published once all have been staged."""

    ports: ClassVar[Mapping[str, str]] = {}

    on_gate: bool = False
    """Publish this also when a quality gate stops the run."""
