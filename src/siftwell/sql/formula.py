"""Formulas as a workflow writes them: parsed and checked, but not yet tied to any columns."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import ClassVar

from sqlglot import exp
from sqlglot.errors import ParseError, TokenError
from sqlglot.parser import Parser
from sqlglot.tokenizer_core import Token, TokenType
from sqlglot.tokens import Tokenizer

from siftwell.errors import WorkflowError, quoted, unknown
from siftwell.sql.expr import Scalar
from siftwell.sql.functions import FUNCTIONS

MAX_LENGTH = 100_000
MAX_NESTING = 25

PARAMETER = re.compile(r"\$(\$?)\{([^{}]*)\}")  # `$${` stands for a literal `${`
_QUOTED_OR_PARAMETER = re.compile(r"""'[^']*'|"[^"]*"|`[^`]*`|--.*|\$\{([^{}]*)\}""")
_QUOTING = 'Put a column whose name has spaces or is an SQL word in double quotes, as in "order".'


class _Tokenizer(Tokenizer):
    IDENTIFIERS: ClassVar = ['"', "`"]
    COMMANDS: ClassVar = set()


class _Parser(Parser):
    """Leaves every call as it is written, for our own catalogue to judge."""

    FUNCTIONS: ClassVar = {}
    FUNCTION_PARSERS: ClassVar = {name: Parser.FUNCTION_PARSERS[name] for name in ("CAST", "TRY_CAST")}

    def _warn_unsupported(self) -> None:
        self.raise_error("Not an expression")


class Formula:
    """`parameters` holds the values of the `${name}`s in the text."""

    def __init__(self, text: str, parameters: Mapping[str, Scalar] | None = None) -> None:
        self.text = text
        self.parameters = parameters or {}
        self.tree = _parse(text)
        for call in self.tree.find_all(exp.Anonymous):
            name = call.name.lower()
            if name not in FUNCTIONS:
                raise unknown("function", call.name, FUNCTIONS)
            FUNCTIONS[name].check_count(len(call.expressions))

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


def _parse(text: str) -> exp.Expr:
    if len(text) > MAX_LENGTH:
        raise WorkflowError(f"A formula can have at most {MAX_LENGTH:,} characters.")
    source = _QUOTED_OR_PARAMETER.sub(lambda found: f' :"{found[1]}" ' if found[1] else found[0], text)
    try:
        tokens = _Tokenizer().tokenize(source)
        _check_nesting(tokens)
        trees = _Parser().parse_into(exp.Condition, tokens, source)
    except TokenError:
        raise WorkflowError(f"The formula {quoted(text)} has a quote that is not closed.") from None
    except ParseError as error:
        near = error.errors[0].get("highlight") if error.errors else None
        where = f" near {quoted(near)}" if near else ""
        raise WorkflowError(f"The formula {quoted(text)} cannot be read{where}.", _QUOTING) from None
    except RecursionError:
        raise too_deep() from None
    if len(trees) != 1 or trees[0] is None:
        raise WorkflowError(f"The formula {quoted(text)} must be one expression.")
    return trees[0]


def _check_nesting(tokens: list[Token]) -> None:
    steps = {TokenType.L_PAREN: 1, TokenType.CASE: 1, TokenType.R_PAREN: -1, TokenType.END: -1}
    steps |= {TokenType.L_BRACKET: 1, TokenType.L_BRACE: 1}
    depth = 0
    for token in tokens:
        depth += steps.get(token.token_type, 0)
        if depth > MAX_NESTING:
            raise too_deep()


def too_deep() -> WorkflowError:
    return WorkflowError("The formula is nested too deeply.", "Compute its parts as columns of their own.")
