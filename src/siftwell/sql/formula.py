"""Formulas as a workflow writes them: parsed and checked, but not yet tied to any columns."""

from __future__ import annotations

import re
from collections.abc import Mapping

from siftwell.errors import WorkflowError, unknown
from siftwell.sql.definitions import current_definitions
from siftwell.sql.expr import Scalar

PARAMETER = re.compile(r"\$(\$?)\{([^{}]*)\}")  # `$${` stands for a literal `${`


class Formula:
    """`parameters` holds the values of the `${name}`s in the text."""

    def __init__(self, text: str, parameters: Mapping[str, Scalar] | None = None) -> None:
        from siftwell.sql.formula_parser import parse, unreadable  # a run without formulas saves a tenth of its time

        definitions = current_definitions()
        self.text = text
        self.parameters = parameters or {}
        self.functions = definitions.functions
        try:
            self.tree = parse(text, self.functions)
        except WorkflowError as error:
            if not (definitions.deferring and text in definitions.unreadable):
                definitions.unreadable[text] = error
                raise
            self.tree = unreadable(definitions.unreadable[text])

    def __repr__(self) -> str:
        return f"Formula({self.text!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Formula) and (self.text, self.parameters) == (other.text, other.parameters)

    def __hash__(self) -> int:
        return hash(self.text)


def spelled(value: Scalar) -> str:
    """A parameter's value as a piece of text."""
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def fill(text: str, parameters: Mapping[str, Scalar]) -> str:
    """Put the parameters' values into a text that is never parsed afterwards."""

    def replacement(found: re.Match[str]) -> str:
        if found[1]:
            return found[0][1:]
        if found[2] not in parameters:
            raise unknown("parameter", found[2], parameters)
        return spelled(parameters[found[2]])

    return PARAMETER.sub(replacement, text)
