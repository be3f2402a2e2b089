"""Regular expressions, in RE2 syntax. A pattern is a constant, and is checked with the workflow."""

import re

from siftwell.errors import SiftwellError, WorkflowError, quoted
from siftwell.sql.coerce import as_text
from siftwell.sql.expr import any_of, op, when
from siftwell.sql.functions.catalogue import Anything, FixedInteger, FixedText, Text, function
from siftwell.sql.relation import Value
from siftwell.sql.scope import Scope
from siftwell.sql.types import BOOLEAN, TEXT, list_of


def _check(scope: Scope, pattern: str, group: int = 0) -> None:
    try:
        scope.knowledge.evaluate(op("re2_matches", "", pattern))
    except SiftwellError as error:
        hint = "Patterns are RE2, which has no look-ahead, look-behind or back-references."
        raise WorkflowError(f"The pattern {quoted(pattern)} is not valid: {error.message}", hint) from None
    if group and not (0 < group <= 9 and _has_group(scope, pattern, group)):
        raise WorkflowError(f"The pattern {quoted(pattern)} has no group {group}.")


def _has_group(scope: Scope, pattern: str, group: int) -> bool:
    try:
        scope.knowledge.evaluate(op("re2_replace", "", f"|{pattern}", f"\\{group}"))
    except SiftwellError:
        return False
    return True


@function
def matches(scope: Scope, text: Anything, pattern: FixedText) -> Value:
    """Whether the pattern occurs anywhere in the text. Put it between `^` and `$` to match the whole."""
    _check(scope, pattern)
    plain = as_text(scope, text)
    spellings = [plain, text] if text.origin and not plain.origin else [plain]  # a cell that is respelled has two
    return Value(any_of(op("re2_matches", scope.let(one), pattern) for one in spellings), BOOLEAN)


@function
def regexp_extract(scope: Scope, text: Text, pattern: FixedText, group: FixedInteger = 0) -> Value:
    """The first match, or one of its groups (1 to 9). Missing if there is no match."""
    _check(scope, pattern, group)
    ref = scope.let(text)
    return Value(when(op("re2_matches", ref, pattern), op("re2_extract", ref, pattern, group)), TEXT)


@function
def regexp_replace(scope: Scope, text: Text, pattern: FixedText, replacement: FixedText) -> Value:
    r"""The text with every match replaced. In the replacement, `\1` is the first group and `\\` a backslash."""
    escapes = re.findall(r"\\(.?)", replacement, re.DOTALL)
    if any(escape not in tuple("0123456789\\") for escape in escapes):
        raise WorkflowError("In a replacement, a backslash goes before a group's number or another backslash.")
    _check(scope, pattern, max((int(escape) for escape in escapes if escape != "\\"), default=0))
    return Value(op("re2_replace", scope.let(text), pattern, replacement), TEXT)


@function
def regexp_extract_all(scope: Scope, text: Text, pattern: FixedText, group: FixedInteger = 0) -> Value:
    """Every match, or one group of each, as a list. It is empty if there is no match."""
    _check(scope, pattern, group)
    return Value(op("re2_extract_all", scope.let(text), pattern, group), list_of(TEXT))


@function
def regexp_split(scope: Scope, text: Text, pattern: FixedText) -> Value:
    """The parts between the matches, as a list."""
    _check(scope, pattern)
    return Value(op("re2_split", scope.let(text), pattern), list_of(TEXT))
