"""Choosing, naming and ordering columns, as several steps do."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from siftwell.errors import WorkflowError, quoted
from siftwell.sql.relation import Relation, Value, loosely
from siftwell.steps.context import Context, for_each


def chosen(context: Context, relation: Relation, setting: str, given: Sequence[str]) -> list[str]:
    """The exact names of the columns that a setting lists, each once."""
    return list(dict.fromkeys(for_each(context, setting, enumerate(given), lambda _, name: relation.name_of(name))))


def existing(relation: Relation, name: str) -> str | None:
    """The column that this name means, if there is one."""
    wanted = loosely(name)
    known = name in relation.columns or any(wanted == loosely(other) for other in relation.columns)
    return relation.name_of(name) if known else None


def each_once(columns: Iterable[tuple[str, Value]], hint: str | None = None) -> dict[str, Value]:
    result: dict[str, Value] = {}
    for name, value in columns:
        if name in result:
            raise WorkflowError(f"Two columns would be named {quoted(name)}.", hint)
        result[name] = value
    return result


def renamed(columns: Mapping[str, Value], new_names: Mapping[str, str]) -> dict[str, Value]:
    return each_once((new_names.get(old, old), value) for old, value in columns.items())


def arranged(
    context: Context, relation: Relation, drop: Sequence[str], keep: Sequence[str], order: Sequence[str]
) -> dict[str, Value]:
    """The columns after the settings of these three names."""
    dropped = set(chosen(context, relation, "drop", drop))
    names = chosen(context, relation, "keep", keep) or relation.columns
    kept = Relation(relation.node, {name: relation.columns[name] for name in names if name not in dropped})
    if not kept.columns:
        with context.at("drop"):
            raise WorkflowError("No column would be left.")
    return {name: kept.columns[name] for name in [*chosen(context, kept, "order", order), *kept.columns]}
