"""Lists. Write one as `[a, b]`, and take an item with `list[1]`; `length` counts the items."""

from collections.abc import Sequence

from siftwell.errors import WorkflowError
from siftwell.sql.coerce import as_text, as_text_to_search, to_one_choice, to_one_type, widened
from siftwell.sql.expr import Constant, all_of, call, cast, joined, op, present, when
from siftwell.sql.functions.catalogue import Anything, FixedText, Integer, List, function
from siftwell.sql.relation import Value
from siftwell.sql.scope import Scope
from siftwell.sql.types import BOOLEAN, TEXT, Type, list_of


def list_of_values(scope: Scope, values: Sequence[Value]) -> Value:
    items = to_one_choice(scope, values)
    type = list_of(items[0].type if items else TEXT)
    return Value(cast(op("list", joined(", ", items, "{}")), type), type)


def _item_type(list: Value) -> Type:
    assert list.type.item
    return list.type.item


def _plain_item_type(list: Value) -> Type:
    if (type := _item_type(list)).family in ("list", "record"):
        raise WorkflowError(f"A list of single values is needed here, but {list.label} holds {type.kind}s.")
    return type


@function
def split(scope: Scope, text: Anything, separator: FixedText) -> Value:
    """The parts between separators, as a list. Nothing is trimmed or left out."""
    return Value(op("split", scope.let(as_text_to_search(scope, text, separator)), separator), list_of(TEXT))


@function
def list_item(scope: Scope, list: List, number: Integer) -> Value:
    """An item, counted from 1 or back from -1. Missing if there is no such item. Also written `list[number]`."""
    if number.expr == Constant(0):
        raise WorkflowError("Items are counted from 1, or back from -1.")
    return Value(op("list_item", list, number), _item_type(list))


@function
def list_contains(scope: Scope, list: List, value: Anything) -> Value:
    """Whether an item equals the value. For a list of texts, the value is taken as text."""
    type = _plain_item_type(list)
    if type == TEXT:
        value = as_text(scope, value)
    else:
        value = to_one_type(scope, [Value(cast(None, type), type, label=f"an item of {list.label}"), value])[1]
    items, sought = scope.let(widened(list, list_of(value.type))), scope.let(value)
    found = call("coalesce", op("list_contains", items, sought), False)
    return Value(when(all_of([present(items), present(sought)]), found), BOOLEAN)


@function
def list_join(scope: Scope, list: List, separator: FixedText = ", ") -> Value:
    """The items joined into one text, leaving out missing ones. Empty if there are none."""
    _plain_item_type(list)
    items = scope.let(list)
    return Value(when(present(items), call("coalesce", op("list_join", items, separator), "")), TEXT)


@function
def list_sort(scope: Scope, list: List) -> Value:
    """The items in order, with missing ones last. Texts are sorted as text."""
    _plain_item_type(list)
    return Value(op("list_sort", list), list.type)


@function
def list_distinct(scope: Scope, list: List) -> Value:
    """The first of each different item, leaving out missing ones."""
    _plain_item_type(list)
    return Value(op("list_distinct", scope.let(list)), list.type)
