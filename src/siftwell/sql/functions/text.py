"""Text. These work on any column, and count characters from 1."""

from siftwell.errors import DataError, WorkflowError
from siftwell.sql.coerce import as_text, as_text_to_search
from siftwell.sql.compare import literal_pattern
from siftwell.sql.expr import Constant, Expr, call, cast, op, sql, when
from siftwell.sql.functions.catalogue import Anything, FixedInteger, FixedText, Integer, Text, function
from siftwell.sql.functions.lists import list_contains
from siftwell.sql.relation import Value
from siftwell.sql.scope import Scope
from siftwell.sql.types import BOOLEAN, INTEGER, TEXT

WHITE_SPACE = " \t\n\v\f\r\x85\u00a0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
_LONGEST = 1_000_000_000
_WIDEST_PADDING = 10_000


def _at_least(scope: Scope, number: Value, least: int) -> Expr:
    """A position or length as the engines' string functions take it."""
    source = f", from {number.label}" if number.refs else ""
    number = scope.once(number)
    scope.fault(
        sql("({0} < {1})", number, least),
        cast(number, TEXT),
        lambda text: DataError(f"A {'position' if least else 'length'} must be {least} or more, not {text}{source}."),
    )
    return sql("CAST(CASE WHEN {0} > {1} THEN {1} WHEN {0} >= {2} THEN {0} END AS INTEGER)", number, _LONGEST, least)


@function
def upper(scope: Scope, text: Text) -> Value:
    """The text in capitals; ß becomes SS."""
    return Value(op("upper", text), TEXT)


@function
def lower(scope: Scope, text: Text) -> Value:
    """The text in small letters."""
    return Value(op("lower", text), TEXT)


def _trimmed(scope: Scope, operation: str, text: Value, characters: str) -> Value:
    if not characters:
        return text
    # Trimming by a set of characters is twenty times slower than finding the few texts that need it.
    ref, edge = scope.let(text), f"[{literal_pattern(characters)}]"
    return Value(when(op("fits", ref, f"(?s){edge}.*|.*{edge}"), op(operation, ref, characters), ref), TEXT)


@function
def trim(scope: Scope, text: Text, characters: FixedText = WHITE_SPACE) -> Value:
    """The text without white space, or the given characters, at either end."""
    return _trimmed(scope, "trim", text, characters)


@function
def ltrim(scope: Scope, text: Text, characters: FixedText = WHITE_SPACE) -> Value:
    """As `trim`, at the start only."""
    return _trimmed(scope, "ltrim", text, characters)


@function
def rtrim(scope: Scope, text: Text, characters: FixedText = WHITE_SPACE) -> Value:
    """As `trim`, at the end only."""
    return _trimmed(scope, "rtrim", text, characters)


@function
def length(scope: Scope, text: Anything) -> Value:
    """The number of characters, or of a list's items."""
    count = op("list_length", text) if text.type.item else call("length", as_text(scope, text))
    return Value(cast(count, INTEGER), INTEGER)


@function
def substring(scope: Scope, text: Text, start: Integer, length: Integer | None = None) -> Value:
    """The part from `start` on. A start below 1 or a negative length is a bad value."""
    count = _at_least(scope, length, 0) if length else _LONGEST
    return Value(call("substr", text, _at_least(scope, start, 1), count), TEXT)


@function
def left(scope: Scope, text: Text, length: Integer) -> Value:
    """The first characters. A negative length is a bad value."""
    return Value(call("substr", text, 1, _at_least(scope, length, 0)), TEXT)


@function
def right(scope: Scope, text: Text, length: Integer) -> Value:
    """The last characters. A negative length is a bad value."""
    count = scope.let(_at_least(scope, length, 0))
    return Value(when(sql("({0} IS NOT NULL)", count), call("right", text, count)), TEXT)


@function
def replace(scope: Scope, text: Anything, old: Text, new: Text) -> Value:
    """The text with every `old` changed to `new`."""
    removing = new.expr == Constant("")
    return Value(call("replace", as_text_to_search(scope, text, old, removing=removing), old, new), TEXT)


@function
def translate(scope: Scope, text: Text, old: FixedText, new: FixedText) -> Value:
    """The text with each character of `old` changed to the one at its place in `new`, or dropped if there is none."""
    return Value(op("translate", scope.let(text), old, new), TEXT)


@function
def reverse(scope: Scope, text: Text) -> Value:
    """The text backwards. An accent stays on its letter."""
    return Value(op("reverse", scope.let(text)), TEXT)


@function
def concat(scope: Scope, text: Text, *more: Text) -> Value:
    """The texts joined, leaving out missing ones. (With `||`, one missing part makes the whole missing.)"""
    return Value(call("concat_ws", "", text, *more), TEXT)


@function
def concat_ws(scope: Scope, separator: Text, text: Text, *more: Text) -> Value:
    """The texts joined with a separator, leaving out missing ones."""
    return Value(call("concat_ws", separator, text, *more), TEXT)


@function
def contains(scope: Scope, text: Anything, part: Anything) -> Value:
    """Whether the part occurs in the text, in the same letter case. For a list, as `list_contains`."""
    if text.type.item:
        return list_contains(scope, text, part)
    return Value(call("contains", as_text_to_search(scope, text, part), as_text(scope, part)), BOOLEAN)


@function
def position(scope: Scope, part: Text, text: Text) -> Value:
    """Where the part first occurs, or 0 if it does not. Also written `position(part in text)`."""
    return Value(cast(call("instr", text, part), INTEGER), INTEGER)


@function
def before(scope: Scope, text: Anything, part: Text) -> Value:
    """The text before the first occurrence of the part. Missing if there is none."""
    text = scope.once(as_text_to_search(scope, text, part))
    return Value(call("substr", text, 1, sql("({0} - 1)", _found(text, part))), TEXT)


@function
def after(scope: Scope, text: Anything, part: Text) -> Value:
    """The text after the first occurrence of the part. Missing if there is none."""
    text, part = scope.once(as_text_to_search(scope, text, part)), scope.once(part)
    return Value(call("substr", text, sql("({0} + length({1}))", _found(text, part), part)), TEXT)


def _found(text: Value, part: Value) -> Expr:
    return sql("nullif(instr({0}, {1}), 0)", text, part)


@function
def starts_with(scope: Scope, text: Text, part: Text) -> Value:
    """Whether the text begins with the part."""
    return Value(op("starts_with", text, part), BOOLEAN)


@function
def ends_with(scope: Scope, text: Text, part: Text) -> Value:
    """Whether the text ends with the part."""
    return Value(op("ends_with", text, part), BOOLEAN)


@function
def split_part(scope: Scope, text: Anything, separator: FixedText, number: FixedInteger) -> Value:
    """One of the parts between separators; -1 is the last. Missing if there is no such part."""
    if not 0 < abs(number) < _LONGEST:
        raise WorkflowError("Parts are counted from 1, or back from -1.")
    return Value(op("split_part", scope.let(as_text_to_search(scope, text, separator)), separator, number), TEXT)


def _padded(scope: Scope, side: str, text: Value, width: int, filler: str) -> Value:
    if not filler or not 0 <= width <= _WIDEST_PADDING:
        raise WorkflowError(f"Padding needs a filler, and a width from 0 to {_WIDEST_PADDING:,}.")
    ref = scope.let(text)
    return Value(when(sql("(length({0}) < {1})", ref, width), call(side, ref, width, filler), ref), TEXT)


@function
def lpad(scope: Scope, text: Text, width: FixedInteger, filler: FixedText = " ") -> Value:
    """The text filled up at the start to a width. A longer text is not cut."""
    return _padded(scope, "lpad", text, width, filler)


@function
def rpad(scope: Scope, text: Text, width: FixedInteger, filler: FixedText = " ") -> Value:
    """The text filled up at the end to a width. A longer text is not cut."""
    return _padded(scope, "rpad", text, width, filler)
