"""Records and JSON. Write a record as `{name: a, size: b}`, and take a field with `record.name`."""

import re
from collections.abc import Sequence

from siftwell.errors import DataError, WorkflowError, quoted, unknown
from siftwell.sql.coerce import as_family, as_text
from siftwell.sql.expr import Expr, call, cast, joined, negate, op, when
from siftwell.sql.functions.catalogue import Anything, FixedText, Text, function
from siftwell.sql.relation import Value, loosely
from siftwell.sql.scope import Scope
from siftwell.sql.text.spellings import Conventions
from siftwell.sql.types import TEXT, Type

_PATH = r"""\$(?:\.(?:"[^"\\\0]+"|[^.\[\]"*\0]+)|\[-?[0-9]{1,9}\])*"""
_NUMBER = r"-?[0-9][0-9.eE+-]*"
_QUOTED_NUMBER = rf'^\x01({_NUMBER})\x01$|"\\u0001({_NUMBER})\\u0001"'
_MAY_HAVE_FLOATS = r"(?s)(?:[\[{].*|-?[0-9]*)[0-9][.eE].*"


def record_of_values(scope: Scope, fields: Sequence[tuple[str, Value]]) -> Value:
    names = [name for name, _ in fields]
    if not names or len(set(map(loosely, names)) - {""}) < len(names) or "\0" in "".join(names):
        raise WorkflowError("A record needs fields, each with a name of its own, as in {name: a, size: b}.")
    values = [as_text(scope, value) if value.type.family in ("text", "missing") else value for _, value in fields]
    type = Type("record", fields=tuple((name, value.type) for name, value in zip(names, values, strict=True)))
    return Value(cast(op("record", joined(", ", values, "{}")), type), type)


@function
def field(scope: Scope, record: Anything, name: FixedText) -> Value:
    """A record's field. Also written `record.name` or `record['name']`."""
    types = dict(as_family(scope, record, "record").type.fields)
    found = name if name in types else next((known for known in types if loosely(known) == loosely(name)), None)
    if found is None:
        raise unknown("field", name, types)
    return Value(op("field", scope.let(record), found), types[found])


@function
def json_value(scope: Scope, json: Text, path: FixedText) -> Value:
    """What JSON text holds at a path such as `'lines[0].sku'`, as text. As is JSON's custom, positions count from 0.

    Missing if nothing is there. A number comes as it is written. Text that is not JSON is a bad value.
    """
    full = path if path.startswith("$") else f"${path}" if path.startswith("[") else f"$.{path}"
    if not re.fullmatch(_PATH, full):
        raise WorkflowError(
            f"{quoted(path)} is not a path.", 'Write it like lines[0].sku, or "a.b" for a dot in a name.'
        )
    text = scope.let(json)

    def describe(shown: str) -> DataError:
        place = json.origin.locate(shown) if json.origin and json.origin.locate else None
        return DataError(f"{quoted(shown)} in {json.label} is not JSON.", data=place)

    scope.fault(negate(op("is_json", text)), text, describe)
    found = scope.let(op("json_value", text, full))
    # The engine reads a number with a fraction as a float. Where one may have come through, read again without.
    exact = op("re2_replace", op("json_value", _with_numbers_quoted(text), full), _QUOTED_NUMBER, r"\1\2")
    value = when(op("fits", found, _MAY_HAVE_FLOATS), exact, found)
    return Value(value, TEXT, conventions=Conventions(decimal_comma=False))


def _with_numbers_quoted(json: Expr) -> Expr:
    """Each number becomes a string between two U+0001. Valid JSON has no bare control characters to confuse."""
    marked = op("re2_replace", json, rf'("(?:[^"\\]|\\.)*")|({_NUMBER})', "\\1\x01\\2\x02")
    for mark, text in (("\x01\x02", ""), ("\x01", r'"\u0001'), ("\x02", r'\u0001"')):
        marked = call("replace", marked, mark, text)
    return marked
