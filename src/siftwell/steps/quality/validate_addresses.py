from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import pairwise
from typing import Annotated, Any, ClassVar, Self

from pydantic import BeforeValidator, Field, model_validator

from siftwell.contacts.addresses.parts import Fields
from siftwell.contacts.addresses.standard import PARTS, LetterCase, Part, standard_parts
from siftwell.contacts.addresses.words import STATES, Country
from siftwell.contacts.answers import distinct_texts, with_answers
from siftwell.errors import WorkflowError, quoted
from siftwell.sql.expr import NULL, Expr, call, cast, op, present, when
from siftwell.sql.functions.countries import alpha_2
from siftwell.sql.keys import as_key
from siftwell.sql.relation import Relation, Role, Value, loosely
from siftwell.sql.scope import Scope
from siftwell.sql.types import TEXT, Type
from siftwell.steps.base import MAIN_PORT, Settings, Step
from siftwell.steps.context import Context, computed_once, for_each, scope_of
from siftwell.steps.quality._contacts import PREFIX_HINT, refuse_taken, with_columns, written
from siftwell.steps.settings import Column, Columns, Input, Name, checked, one_or_more

_USUAL_PARTS: tuple[Part, ...] = ("line", "locality", "city", "state", "postcode")
_SPACED = {("number", "street"), ("number", "street_name"), ("street_name", "street_type"), ("state", "postcode")}


class AddressColumns(Settings):
    """The columns that hold an address. Name only those that the table has."""

    lines: Columns = Field(default_factory=list)
    """Columns of free text, in order. They may hold the whole address."""
    unit: Columns = Field(default_factory=list)
    """The flat, suite or floor."""
    number: Column | None = None
    """The house number."""
    street: Columns = Field(default_factory=list)
    """The street, or its name and its type."""
    city: Column | None = None
    """The town or, in Australia, the suburb."""
    state: Column | None = None
    """The state or county."""
    postcode: Column | None = None
    """The postcode or ZIP code."""

    @model_validator(mode="after")
    def _has_a_street(self) -> Self:
        if not self.lines and not self.street:
            raise ValueError(WorkflowError("An address needs `lines` or `street`."))
        return self

    def fields(self, scope: Scope) -> Fields:
        def text(*columns: str | None) -> Expr:
            return _joined(" ", [op("trim", written(scope, name), " ") for name in columns if name is not None])

        lines = _joined(", ", [*map(text, self.lines), text(self.number, *self.street)])
        return Fields(*map(scope.let, [lines, text(*self.unit), *map(text, (self.city, self.state, self.postcode))]))


def _columns(value: Any) -> Any:
    return value if isinstance(value, dict | AddressColumns) else {"lines": value}


def _country(value: Any) -> str | None:
    if (code := alpha_2(str(value))) not in STATES:
        raise WorkflowError(f"Addresses of {quoted(str(value))} cannot be read.", "The countries are US, GB and AU.")
    return code


AnyColumns = Annotated[AddressColumns, BeforeValidator(_columns, json_schema_input_type=AddressColumns | Columns)]
# OpenAddresses and G-NAF Core.
_KNOWN_LAYOUTS: list[dict[str, str]] = [
    {"number": "number", "street": "street", "unit": "unit", "city": "city", "state": "region", "postcode": "postcode"},
    {"lines": "address_label"},
]


class ValidateAddresses(Step):
    """Parses and standardises postal addresses and, given a reference table, verifies and enriches them.

    The column `address_result` says `Verified correct`, `Good match`, `Good premise partial`,
    `Tentative match` or `Unmatched`. Without a reference it says `Not checked`. A missing address gives
    missing. The [guide](../contacts.md) explains each result.
    """

    input_settings: ClassVar = ("input", "reference")
    consults: ClassVar = True

    input: Input
    """The rows to check."""
    columns: AnyColumns
    """The column with the address, a list of columns in order, or the column of each part."""
    country: Annotated[Country, BeforeValidator(checked(_country), json_schema_input_type=str)]
    """US, GB or AU, by code or name."""
    reference: Input | None = None
    """The table of true addresses."""
    reference_columns: AnyColumns | None = None
    """As `columns`, for the reference. OpenAddresses and G-NAF Core are known by their headings."""
    enrich: Columns = Field(default_factory=list)
    """Columns of the reference to add to the rows that match."""
    layout: dict[Name, Annotated[list[Part], one_or_more(Part), Field(min_length=1)]] = Field(default_factory=dict)
    """The new columns, each with its parts. By default: line, locality, city, state and postcode."""
    letter_case: LetterCase = "upper"
    """`12 MAIN ST` or `12 Main St`."""
    prefix: str = "address_"
    """Put before the names of all new columns but those of `layout`."""

    @model_validator(mode="after")
    def _has_reference(self) -> Self:
        if self.reference is None and (self.enrich or self.reference_columns):
            raise ValueError(WorkflowError("`enrich` and `reference_columns` need a `reference`."))
        return self

    def summary(self) -> str:
        if self.reference:
            return f"Verify {self.country} addresses against {self.reference}"
        return f"Standardise {self.country} addresses"

    def build(self, context: Context) -> Mapping[str, Relation]:
        scope = scope_of(context, self.input)
        with context.at("columns"):
            fields = self.columns.fields(scope)
        layout = self.layout or {self.prefix + part: [part] for part in _USUAL_PARTS}
        with context.at("layout"):
            refuse_taken(scope.input, list(self.layout), "Give the new column another name.")
        if self.reference is None:
            parts = standard_parts(scope, fields, self.country, self.letter_case)
            others = {"result": _text(when(present(parts["full"]), "Not checked"))}
        else:
            scope, parts, others = self._verified(context, self.reference, scope, fields, list(layout))
        added = [(name, _text(_laid_out(chosen, parts))) for name, chosen in layout.items()]
        added += [(self.prefix + name, value) for name, value in others.items()]
        refuse_taken(scope.input, [name for name, _ in added], PREFIX_HINT)
        return {MAIN_PORT: with_columns(scope, dict(added))}

    def _verified(
        self, context: Context, table: str, scope: Scope, fields: Fields, laid_out: list[str]
    ) -> tuple[Scope, dict[Part, Expr], dict[str, Value]]:
        from siftwell.contacts.addresses.candidates import Reference
        from siftwell.contacts.addresses.verifying import COLUMNS, verify

        known = scope_of(context, table)
        with context.at("reference_columns"):
            known_fields = (self.reference_columns or _known_layout(known.input)).fields(known)
        enriched = for_each(context, "enrich", enumerate(self.enrich), lambda _, name: known.input.name_of(name))
        prefixed = [self.prefix + name for name in ("result", "suggestion", *enriched)]
        refuse_taken(scope.input, [*laid_out, *prefixed], "Choose other names with `prefix` or `layout`.")
        extras = {f"extra{index}": as_key(known, known.input.column(name)) for index, name in enumerate(enriched)}
        reference = Reference(known, known_fields, extras, self.country)

        text = scope.let(fields.packed)
        answers = None
        if not context.checking:
            answers = verify(
                distinct_texts(scope.node, text), reference, partial(computed_once, context), self.letter_case
            )
        kinds: dict[str, Value | Type] = {**dict.fromkeys(COLUMNS, TEXT), **extras}
        rows, found = with_answers(scope.relation(scope.input.columns), text, answers, kinds)
        others = {name: _text(found[name]) for name in ("result", "suggestion")}
        others |= {name: found[extra] for name, extra in zip(enriched, extras, strict=True)}
        return Scope(rows, context.knowledge), {part: found[part] for part in PARTS}, others


def _known_layout(reference: Relation) -> AddressColumns:
    headings = set(map(loosely, reference.columns))
    for layout in _KNOWN_LAYOUTS:
        if headings.issuperset(layout.values()):
            return AddressColumns.model_validate(layout)
    hint = "Say which columns hold the address in `reference_columns`."
    raise WorkflowError("The reference has the headings of neither OpenAddresses nor G-NAF Core.", hint)


def _text(expr: Expr) -> Value:
    return Value(expr.bare, TEXT, Role.DECLARED)


def _laid_out(chosen: list[Part], parts: Mapping[Part, Expr]) -> Expr:
    """Commas come between parts, except those that are written together."""
    groups = [[parts[chosen[0]]]]
    for pair in pairwise(chosen):
        if pair not in _SPACED:
            groups.append([])
        groups[-1].append(parts[pair[1]])
    return _joined(", ", [_joined(" ", group) for group in groups])


def _joined(separator: str, texts: Sequence[Expr]) -> Expr:
    return call("nullif", call("concat_ws", separator, *texts), "") if texts else cast(NULL, TEXT)
