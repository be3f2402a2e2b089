"""How the columns of a new batch differ from a dataset's schema, and what a decision makes of that."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any

from siftwell.datasets.schema import Column, Record, Schema, StoredType, common_type, holds, pinned_type
from siftwell.errors import DataError, Place, quoted, raise_all, unknown
from siftwell.sql.relation import loosely
from siftwell.sql.types import MISSING, TEXT

_LISTED = 12


class Incoming(Record):
    """A column of a new batch, in the type that its own values have."""

    name: str
    type: StoredType
    declared: bool = False
    as_written: bool = False  # numbers stored as text, since their type would not give back their digits
    empty: bool = False
    misfit: bool = False  # a value would not convert to the type of the dataset's column
    summary: str = ""
    tags: tuple[str, ...] = ()

    def fits(self, column: Column) -> bool:
        if self.empty or column.type == MISSING:
            return True
        if column.type == TEXT and self.declared and self.type != TEXT:
            return False  # whoever asks for a type should learn that the dataset would not keep it
        nested_as_text = column.type == TEXT and column.declared
        return not self.misfit and (nested_as_text or holds(column.type, self.type))

    def as_column(self) -> Column:
        unknown_yet = self.empty and self.type == TEXT and not self.declared
        type = MISSING if unknown_yet else self.type if self.declared else pinned_type(self.type)
        return Column(name=self.name, type=type, declared=self.declared, summary=self.summary, tags=self.tags)


class Decision(Record):
    accept: bool | tuple[str, ...] = False  # all changes, or those to these columns
    exclude: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()

    @property
    def named(self) -> tuple[str, ...]:
        return () if isinstance(self.accept, bool) else self.accept

    def accepts(self, name: str) -> bool:
        return self.accept is True or _among(name, self.named)

    def leaves_out(self, name: str, schema: Schema) -> bool:
        """Accepting an excluded column by its name takes it back in."""
        kept = name in (column.name for column in schema.columns)
        before = not kept and _among(name, schema.excluded) and not _among(name, self.named)
        return before or _among(name, self.exclude)

    def require_known(self, schema: Schema, headings: Collection[str]) -> None:
        known = [*(column.name for column in schema.columns), *headings, *schema.excluded]
        names = [*self.named, *self.exclude, *self.optional]
        raise_all(unknown("column", name, known) for name in names if not _among(name, known))


def _among(name: str, names: Collection[str]) -> bool:
    return loosely(name) in map(loosely, names)


class Change(Record):
    existing: tuple[str, ...] = ()
    new: dict[str, str]  # name -> type
    missing: tuple[str, ...] = ()
    retyped: dict[str, tuple[str, str]]  # name -> the dataset's type, and the batch's

    def __bool__(self) -> bool:
        return bool(self.new or self.missing or self.retyped)

    def __str__(self) -> str:
        parts = {
            "New": [f"{quoted(name)} ({type})" for name, type in self.new.items()],
            "Missing": list(map(quoted, self.missing)),
            "Retyped": [f"{quoted(name)} ({was} → {now})" for name, (was, now) in self.retyped.items()],
            "Existing": list(map(quoted, self.existing)),
        }
        return " ".join(f"{title}: {_listed(names)}." for title, names in parts.items() if names)


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names[:_LISTED]) + (f" and {len(names) - _LISTED:,} more" if len(names) > _LISTED else "")


class SchemaChanged(DataError):
    """A batch was not added, since its columns differ from the dataset's. `change` says how."""

    def __init__(self, dataset: str, change: Change, example: str = "", data: Place | None = None) -> None:
        super().__init__(
            f"The columns differ from those of the dataset {quoted(dataset)}. {change}{example and ' '}{example}",
            "Nothing was added. Decide with `accept`, `exclude` or `optional`, here or in `siftwell dataset decide`.",
            data=data,
        )
        self.dataset, self.change = dataset, change

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"schema_change": self.change.plain()}


def compare(schema: Schema, incoming: Sequence[Incoming]) -> Change:
    """A schema without columns takes whatever comes."""
    matches = schema.matches([one.name for one in incoming])
    filled = {column.id for column in matches.values()}
    pairs = [(one, matches[one.name]) for one in incoming if one.name in matches]
    new = [one for one in incoming if one.name not in matches and schema.columns]
    absent = [column for column in schema.columns if column.id not in filled]
    return Change(
        existing=tuple(column.name for one, column in pairs if one.fits(column)),
        new={one.name: one.as_column().shown_type for one in new},
        missing=tuple(column.name for column in absent if not (column.optional or column.batch_time)),
        retyped={
            column.name: (column.shown_type, one.as_column().shown_type)
            for one, column in pairs
            if not one.fits(column)
        },
    )


def decided(
    schema: Schema, incoming: Sequence[Incoming], decision: Decision, *, holds_rows: bool
) -> tuple[Schema, list[Incoming], Change]:
    """The schema after a decision, the incoming columns that it keeps, and the change that is still open.

    While the dataset `holds_rows` from before, accepting never drops a column or narrows a type.
    """
    kept = [one for one in incoming if not decision.leaves_out(one.name, schema)]
    matches = schema.matches([one.name for one in kept])
    fills = {matches[one.name].id: one for one in kept if one.name in matches}
    columns = []
    for column in schema.columns:
        one, accepted = fills.get(column.id), decision.accepts(column.name)
        lost = one is None and accepted and not (column.optional or column.batch_time)
        if _among(column.name, decision.exclude) or (lost and not holds_rows):
            continue
        if one and (column.type == MISSING or (accepted and not one.fits(column))):
            column = _retyped(column, one, holds_rows=holds_rows)
        columns.append(column.but(optional=column.optional or lost))
    new = [one for one in kept if one.name not in matches]
    columns += [
        one.as_column()
        for one in new
        if not schema.columns or decision.accepts(one.name) or _among(one.name, decision.optional)
    ]
    columns = [column.but(optional=column.optional or _among(column.name, decision.optional)) for column in columns]
    excluded = {loosely(name): name for name in (*decision.exclude, *schema.excluded)}
    excluded = {key: name for key, name in excluded.items() if not _among(name, decision.named)}
    names = {loosely(column.name) for column in columns}
    result = Schema(columns=tuple(columns), excluded=tuple(sorted(excluded[key] for key in excluded.keys() - names)))
    kept = [one.but(misfit=False, declared=False) if decision.accepts(one.name) else one for one in kept]
    return result, kept, compare(result, kept)


def _retyped(column: Column, one: Incoming, *, holds_rows: bool) -> Column:
    own = one.as_column()
    if column.type == MISSING or not holds_rows:
        return column.but(type=own.type, declared=own.declared)
    type = common_type(column.type, one.type)
    nested = type == TEXT and {column.type.family, one.type.family} & {"list", "record"}
    return column.but(type=type, declared=one.declared or bool(nested) or (column.declared and type != TEXT))


def outcome(before: Schema, after: Schema) -> dict[str, list[str]]:
    """What became of which columns, for the event log."""
    was = {column.id: column for column in before.columns}
    remain = {column.id for column in after.columns}
    both = [(was[column.id], column) for column in after.columns if column.id in was]
    found = {
        "added": [column.name for column in after.columns if column.id not in was],
        "removed": [column.name for column in before.columns if column.id not in remain],
        "retyped": [new.name for old, new in both if old.type not in (new.type, MISSING)],
        "made_optional": [new.name for old, new in both if new.optional and not old.optional],
        "excluded": [name for name in after.excluded if name not in before.excluded],
    }
    return {what: names for what, names in found.items() if names}
