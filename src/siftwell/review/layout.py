"""What a review set is made of: its columns and its settings."""

from __future__ import annotations

import datetime as dt
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from siftwell.catalog import names
from siftwell.errors import WorkflowError, quoted, unknown
from siftwell.sql.relation import loosely, unique_names

ColumnType = Literal["boolean", "date", "decimal", "integer", "string"]
Visibility = Literal["visible", "hidden", "always_hidden"]
Prose = Annotated[str, Field(max_length=10_000), AfterValidator(names.storable)]
Time = Annotated[dt.datetime, AfterValidator(lambda time: time.replace(tzinfo=time.tzinfo or dt.UTC))]
Number = Annotated[int, Field(ge=0, lt=2**31)]

MAX_COLUMNS = 200
KEY_JOINT = "\x1f"
OWN_COLUMNS = ("review_id", "review_version", "review_status", "review_deleted", "review_approver", "review_reason")
_NUMBER = [
    (r"^ *(\.\d+) *$", r"0\1"),
    (r"^ *-(\.\d+) *$", r"-0\1"),
    (r"^ *(-?(?:0|[1-9]\d*))(?:\.0+|(\.\d*[1-9])0*)? *$", r"\1\2"),
]
_DAY = r"\d{4}-\d\d-\d\d"
# Give each value one spelling, by which cells and keys are compared. Python, Arrow and the engines all apply them.
SHORTENINGS: dict[ColumnType, list[tuple[str, str]]] = {
    "string": [],
    "integer": _NUMBER,
    "decimal": _NUMBER,
    "boolean": [(rf"(?i)^ *{word} *$", word) for word in ("true", "false")],
    "date": [
        (rf"^ *({_DAY})[T ](\d\d:\d\d)Z? *$", r"\1 \2:00"),
        (rf"^ *({_DAY})[T ](\d\d:\d\d:\d\d)(?:\.0+|(\.\d*[1-9])0*)?Z? *$", r"\1 \2\3"),
        (rf"^ *({_DAY})(?: 00:00:00)? *$", r"\1"),
    ],
}
_CODE = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,199}")


class Model(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        use_attribute_docstrings=True,
        json_schema_serialization_defaults_required=True,
    )

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)


class ReviewLookup(Model):
    dataset: Prose
    column: Prose


class ReviewColumn(Model):
    id: Number = 0
    """0 for a new column."""
    name: str
    code: str = ""
    """The technical name. It is made from the name if it is left out."""
    heading: Prose | None = None
    """What workflows call it, if it was made from a step's column. Changing the technical name clears this."""
    type: ColumnType = "string"
    former_type: ColumnType | None = None
    """By which the rows that were purged before a change of type are still known. It cannot be set."""
    description: Prose = ""
    visibility: Visibility = "visible"
    editable: bool = True
    lookup: ReviewLookup | None = None

    @property
    def in_workflows(self) -> str:
        return self.heading or self.code

    @property
    def is_secret(self) -> bool:
        return self.visibility == "always_hidden"


class ReviewDefinition(Model):
    name: str
    description: Prose = ""
    retention_days: Annotated[int, Field(ge=0, le=36_500)] = 30
    """How long a row is kept once it is committed."""
    columns: Annotated[tuple[ReviewColumn, ...], Field(max_length=MAX_COLUMNS)] = ()
    key: tuple[str, ...] = ()
    """The columns of the business key. The first step that sends rows sets it."""
    batch_by: str | None = None
    own_approval: bool = True
    """Whether someone may approve a row that they have changed themselves."""

    def find(self, name: str) -> ReviewColumn | None:
        return find_column(self.columns, name)

    def column(self, name: str) -> ReviewColumn:
        return column_among(self.columns, name)

    @property
    def by_id(self) -> dict[int, ReviewColumn]:
        return {column.id: column for column in self.columns}

    @property
    def shown(self) -> list[ReviewColumn]:
        return [column for column in self.columns if not column.is_secret]

    @property
    def key_columns(self) -> list[ReviewColumn]:
        return list(map(self.column, self.key))

    def shown_key(self, key: str) -> list[str | None]:
        """Its parts, without those that nobody may see."""
        parts = key.split(KEY_JOINT, max(len(self.key) - 1, 0))
        return [None if one.is_secret else part or None for one, part in zip(self.key_columns, parts, strict=False)]


def widens(old: ColumnType, new: ColumnType) -> bool:
    return new == "string" or (old, new) == ("integer", "decimal")


@lru_cache(10_000)
def shortest(type: ColumnType, text: str) -> str:
    for pattern, replacement in SHORTENINGS[type]:
        text = re.sub(pattern.removesuffix("$") + r"\Z", replacement, text, flags=re.ASCII)
    return text


def key_text(columns: Iterable[ReviewColumn], parts: Iterable[str | None]) -> str:
    return KEY_JOINT.join(shortest(one.type, part) if part else "" for one, part in zip(columns, parts, strict=True))


def is_missing(key: str) -> bool:
    return not key.strip(KEY_JOINT)


def find_column(columns: Sequence[ReviewColumn], name: str) -> ReviewColumn | None:
    """By its technical name, its heading or its name; failing that, whatever the letter case."""
    for fold in (str, loosely):
        for field in ("code", "heading", "name"):
            found = [one for one in columns if (known := getattr(one, field)) and fold(known) == fold(name)]
            if len(found) == 1:
                return found[0]
    return None


def column_among(columns: Sequence[ReviewColumn], name: str) -> ReviewColumn:
    if (found := find_column(columns, name)) is None:
        raise unknown("column", name, (column.code for column in columns))
    return found


def code_from(name: str, otherwise: str) -> str:
    letters = "".join(letter for letter in unicodedata.normalize("NFKD", name) if not unicodedata.combining(letter))
    code = re.sub(r"[^A-Za-z0-9_]+", "_", letters).strip("_")[:190] or otherwise
    return f"_{code}" if code[0].isdigit() else code


def checked_code(code: str) -> str:
    if not _CODE.fullmatch(code):
        hint = "It has up to 200 letters from A to Z, digits and underscores, and does not start with a digit."
        raise WorkflowError(f"{quoted(code)} cannot be a technical name.", hint)
    return code


def from_headings(types: Mapping[str, ColumnType]) -> tuple[ReviewColumn, ...]:
    if len(types) > MAX_COLUMNS:
        raise WorkflowError(f"A review set has at most {MAX_COLUMNS} columns, not {len(types):,}.")
    return tuple(ReviewColumn(name=heading, heading=heading, type=type) for heading, type in types.items())


def completed(wanted: ReviewDefinition, before: ReviewDefinition | None, columns_made: int) -> ReviewDefinition:
    """With an id and a technical name for every column. `columns_made` is the highest id that was ever used."""
    known = before.by_id if before else {}
    given = [checked_code(column.code) for column in wanted.columns if column.code]
    made = [code_from(column.name, "column") for column in wanted.columns if not column.code]
    codes = iter(unique_names([*given, *made])[len(given) :])
    columns = []
    for column in wanted.columns:
        name = " ".join(names.storable(column.name).split())
        if not name or len(name) > 1000:
            raise WorkflowError("The name of a column has 1 to 1,000 characters.")
        if column.id and column.id not in known:
            raise WorkflowError(f"The column {quoted(name)} is no longer in the set.", "Without an id, it is added.")
        was = known.get(column.id)
        former = was and (was.former_type if SHORTENINGS[was.type] == SHORTENINGS[column.type] else was.type)
        column = column.but(name=name, code=column.code or next(codes), former_type=former)
        if not column.id:
            columns_made += 1
            column = column.but(id=columns_made)
        elif known[column.id].code != column.code:
            column = column.but(heading=None)
        columns.append(column)
    _require_distinct(columns)

    def now_called(name: str) -> ReviewColumn:
        was = before.find(name) if before else None
        return next((one for one in columns if was and one.id == was.id), None) or column_among(columns, name)

    batch = now_called(wanted.batch_by) if wanted.batch_by else None
    if batch and (batch.type not in ("string", "integer") or batch.is_secret):
        hint = "Choose a string or integer column that is not always hidden."
        raise WorkflowError(f"The rows cannot be batched by {quoted(batch.name)}.", hint)
    key = tuple(dict.fromkeys(now_called(name).code for name in wanted.key))
    name = names.valid("review set", wanted.name)
    return wanted.but(name=name, columns=tuple(columns), key=key, batch_by=batch and batch.code)


def _require_distinct(columns: Sequence[ReviewColumn]) -> None:
    if not columns:
        raise WorkflowError("A review set needs at least one column.")
    owners: dict[str, int] = {}
    for index, column in enumerate(columns):
        if column.in_workflows in OWN_COLUMNS:
            raise WorkflowError(f"No column can be named {quoted(column.in_workflows)}, which `read_reviewed` adds.")
        for name in (column.code, column.in_workflows, f"#{column.id}\0"):
            if owners.setdefault(name, index) != index:
                raise WorkflowError(f"Two columns have the technical name or the id of {quoted(column.code)}.")
