"""The keys by which `join`, `lookup` and `compare` pair rows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import BeforeValidator

from siftwell.sql.coerce import as_text
from siftwell.sql.expr import Expr, call
from siftwell.sql.keys import Match, matching_keys
from siftwell.sql.relation import Value
from siftwell.sql.scope import Scope
from siftwell.steps.base import Settings
from siftwell.steps.context import Context, for_each
from siftwell.steps.settings import Column, one_or_more


class Key(Settings):
    """Two columns that must match."""

    left: Column
    """The column of the left, or first, table."""
    right: Column
    """The column of the right, or second, table."""


def _key(value: Any) -> Any:
    return value if isinstance(value, dict | Key) else {"left": value, "right": value}


AnyKey = Annotated[Key, BeforeValidator(_key, json_schema_input_type=Key | Column)]
Keys = Annotated[list[AnyKey], one_or_more(AnyKey)]


def described(keys: Sequence[Key]) -> str:
    return ", ".join(key.left if key.left == key.right else f"{key.left} = {key.right}" for key in keys)


def match_keys(
    context: Context, scopes: tuple[Scope, Scope], keys: Sequence[Key], match: Match
) -> tuple[list[Value], list[Value]]:
    """For each side, the values that are equal where the keys match."""

    def pair(_: int, key: Key) -> list[Value]:
        return matching_keys(scopes, (scopes[0].input.column(key.left), scopes[1].input.column(key.right)), match)

    pairs = for_each(context, "keys", enumerate(keys), pair)
    return [left for left, _ in pairs], [right for _, right in pairs]


def shown(scope: Scope, keys: Sequence[Value]) -> Expr:
    """A row's key, for a message."""
    return call("concat_ws", ", ", *(call("coalesce", as_text(scope, key), "") for key in keys))
