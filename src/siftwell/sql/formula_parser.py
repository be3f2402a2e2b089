"""Reads the text of a formula into SQLGlot's tree, and checks the calls in it."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import ClassVar

from sqlglot import exp
from sqlglot.errors import ParseError, TokenError
from sqlglot.parser import Parser
from sqlglot.tokenizer_core import Token, TokenType
from sqlglot.tokens import Tokenizer

from siftwell.errors import WorkflowError, quoted
from siftwell.sql.definitions import UserFunction, measure
from siftwell.sql.functions import FUNCTIONS
from siftwell.sql.functions.other_names import ALIASES, no_such_function

MAX_LENGTH = 100_000
MAX_NESTING = 25

_QUOTED_OR_PARAMETER = re.compile(
    r"""'[^']*'|"[^"]*"|`[^`]*`|--.*|\$\{([^{}]*)\}|(?<![\w.])([\d.]{1,400}[eE][-+]?\d+)"""
)
_FOREIGN_SIGNS = {
    "~": "Use matches(text, pattern).",
    "**": "Use power().",
    "&&": "Write `and`.",
    "{": "Write a record like {name: a, size: b}.",
}
_TRIMS = {"BOTH": "trim", "LEADING": "ltrim", "TRAILING": "rtrim"}
_QUOTING = 'Put a column whose name has spaces or is an SQL word in double quotes, as in "order".'


class _Tokenizer(Tokenizer):
    IDENTIFIERS: ClassVar = ['"', "`"]
    COMMANDS: ClassVar = set()


class _Parser(Parser):
    """Leaves every call as it is written, for our own catalogue to judge."""

    FUNCTIONS: ClassVar = {}
    FUNCTION_PARSERS: ClassVar = {
        **{name: Parser.FUNCTION_PARSERS[name] for name in ("CAST", "TRY_CAST")},
        "EXTRACT": lambda self: self._extract(),
        "POSITION": lambda self: self._worded("position", self._parse_bitwise(), "IN"),
        "SUBSTRING": lambda self: self._worded("substring", self._parse_disjunction(), "FROM", "FOR"),
        "TRIM": lambda self: self._trim(),
    }

    def _worded(self, name: str, first: exp.Expr | None, *words: str) -> exp.Anonymous:
        """A call that SQL also writes with words for its commas."""
        args, expected = [first], list(words)
        while self._match(TokenType.COMMA) or (expected and self._match_text_seq(expected.pop(0))):
            args.append(self._parse_disjunction())
        if first and None in args:
            self.raise_error("An argument is missing")
        return exp.Anonymous(this=name, expressions=[arg for arg in args if arg])

    def _extract(self) -> exp.Anonymous:
        if self._next and self._next.token_type == TokenType.FROM:
            self._advance()
            return self._worded("extract", exp.Literal.string(self._prev.text), "FROM")
        return self._worded("extract", self._parse_disjunction())

    def _trim(self) -> exp.Anonymous:
        name = "trim"
        if (
            self._next
            and self._next.token_type not in (TokenType.R_PAREN, TokenType.COMMA)
            and self._match_texts(_TRIMS)
        ):
            name = _TRIMS[self._prev.text.upper()]
        first = None if self._curr and self._curr.token_type == TokenType.FROM else self._parse_disjunction()
        if not self._match(TokenType.FROM):
            return self._worded(name, first)
        return exp.Anonymous(this=name, expressions=[arg for arg in (self._parse_disjunction(), first) if arg])

    def _kv_to_prop_eq(self, expressions: list[exp.Expr], parse_map: bool = False) -> list[exp.Expr]:
        """A record's fields as aliases. Spelling the tree for a message would otherwise turn them into that."""
        fields = super()._kv_to_prop_eq(expressions, parse_map)
        if not all(isinstance(field, exp.PropertyEQ) and field.expression for field in fields):
            self.raise_error("A field needs a name and a value")
        return [exp.Alias(this=field.expression, alias=exp.to_identifier(field.name)) for field in fields]

    def _parse_ordered(self, parse_method: Callable[[], exp.Expr | None] | None = None) -> exp.Ordered | None:
        """SQLGlot does not tell a written NULLS FIRST from its own default."""
        key = super()._parse_ordered(parse_method)
        if key:
            last_words = [token.text.upper() for token in self._tokens[self._index - 2 : self._index]]
            key.meta["missing_first"] = last_words == ["NULLS", "FIRST"]
        return key

    def _warn_unsupported(self) -> None:
        self.raise_error("Not an expression")


def parse(text: str, functions: Mapping[str, UserFunction]) -> exp.Expr:
    """In the tree, an `Anonymous` has a name of the catalogue, and a `UserDefinedFunction` one of these."""
    tree = _parse(text)
    for call in reversed(list(tree.find_all(exp.Anonymous))):
        name = call.name.lower()
        if name in functions:
            functions[name].check_count(len(call.expressions))
            own = exp.UserDefinedFunction(this=exp.Var(this=name), expressions=call.expressions, wrapped=True)
            tree = own if call is tree else tree
            call.replace(own)
        elif function := FUNCTIONS.get(ALIASES.get(name, name)):
            function.check_count(len(call.expressions))
            call.set("this", function.name)
        else:
            raise no_such_function(call.name, [*FUNCTIONS, *functions])
    measure(own_calls(tree, functions))
    return tree


def unreadable(error: WorkflowError) -> exp.Expr:
    """A tree that raises the error when it is bound."""
    tree = exp.Null()
    tree.meta["error"] = error
    return tree


def own_calls(tree: exp.Expr, functions: Mapping[str, UserFunction]) -> list[UserFunction]:
    return [functions[call.name] for call in tree.find_all(exp.UserDefinedFunction)]


def names_in(tree: exp.Expr) -> list[str]:
    return [column.parts[0].name for column in tree.find_all(exp.Column)]


def size(tree: exp.Expr) -> int:
    """The parts that have to be planned. A list of constants after IN is one."""
    return sum(not (isinstance(node, exp.Literal) and isinstance(node.parent, exp.In)) for node in tree.walk())


def is_free_name(name: str) -> bool:
    """Whether a user's function can have this name. An alias gives way to it."""
    try:
        return name not in FUNCTIONS and isinstance(call := _parse(f"{name}(1)"), exp.Anonymous) and call.name == name
    except WorkflowError:
        return False


def _parse(text: str) -> exp.Expr:
    if len(text) > MAX_LENGTH:
        raise WorkflowError(f"A formula can have at most {MAX_LENGTH:,} characters.")
    source = _QUOTED_OR_PARAMETER.sub(_for_tokenizer, text)
    try:
        tokens = _Tokenizer().tokenize(source)
        _check_nesting(tokens)
        trees = _Parser().parse_into(exp.Condition, tokens, source)
    except TokenError:
        raise WorkflowError(f"The formula {quoted(text)} has a quote that is not closed.") from None
    except ParseError as error:
        near = error.errors[0].get("highlight") if error.errors else None
        where = f" near {quoted(near)}" if near else ""
        hint = next(
            (hint for sign, hint in _FOREIGN_SIGNS.items() if sign in _QUOTED_OR_PARAMETER.sub("", text)), _QUOTING
        )
        raise WorkflowError(f"The formula {quoted(text)} cannot be read{where}.", hint) from None
    except RecursionError:
        raise too_deep() from None
    if len(trees) != 1 or trees[0] is None:
        raise WorkflowError(f"The formula {quoted(text)} must be one expression.")
    return trees[0]


def _for_tokenizer(found: re.Match[str]) -> str:
    if found[2]:  # it would read 1e3+1 as one number
        return f"{found[2]} " if found.string[found.end() : found.end() + 1] in "+-" else found[2]
    return f' :"{found[1]}" ' if found[1] else found[0]


def _check_nesting(tokens: list[Token]) -> None:
    steps = {TokenType.L_PAREN: 1, TokenType.CASE: 1, TokenType.R_PAREN: -1, TokenType.END: -1}
    steps |= {TokenType.L_BRACKET: 1, TokenType.L_BRACE: 1, TokenType.R_BRACKET: -1, TokenType.R_BRACE: -1}
    depth = 0
    for token in tokens:
        depth += steps.get(token.token_type, 0)
        if depth > MAX_NESTING:
            raise too_deep()


def too_deep() -> WorkflowError:
    hint = "Compute its parts as columns of their own."
    return WorkflowError(f"The formula is nested too deeply; brackets can be {MAX_NESTING} deep.", hint)
