from __future__ import annotations

from collections.abc import Mapping
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from siftwell.contacts.phones import has_numbering_plan, home_plan, read_phone
from siftwell.errors import WorkflowError, counted, quoted
from siftwell.sql.expr import Operand, all_of, is_true, negate, when
from siftwell.sql.relation import Relation, Role, Value
from siftwell.sql.types import BOOLEAN, TEXT
from siftwell.steps.base import MAIN_PORT, Step
from siftwell.steps.context import Context, scope_of
from siftwell.steps.quality._contacts import note_rows, with_columns, written
from siftwell.steps.settings import Column, Input, checked, one_or_more

Check = Literal["valid", "valid_for_region", "possible", "invalid", "invalid_for_region", "not_possible"]
Detail = Literal["country", "type", "e164"]


def _country(text: str) -> str:
    if home_plan(text) is None:
        hint = "Give an ISO code or name, such as GB, GBR or United Kingdom. For a column, use `country_column`."
        raise WorkflowError(f"There is no country {quoted(text)} with phone numbers.", hint)
    return text


class ValidatePhones(Step):
    """Checks phone numbers against their country's numbering plan, and adds a column for each answer.

    A number with a calling code, like `+44 20 7946 0958`, is read as such whatever the country. A
    missing number gives missing answers. No number is dialled: a valid one may be out of use.
    """

    input: Input
    """The rows to check."""
    column: Column
    """The column with the numbers."""
    country: Annotated[str, AfterValidator(checked(_country))] | None = None
    """The country of all rows: an ISO alpha-2 or alpha-3 code, or a name."""
    country_column: Column | None = None
    """The column with each row's country instead. Where that is missing or unknown, a number needs its calling code."""
    checks: Annotated[list[Check], one_or_more(Check)] = Field(default=["valid"])
    """`valid`: in a range that is in use. `valid_for_region`: in one of the given country. `possible`: of a
    right length. `invalid`, `invalid_for_region` and `not_possible` are their opposites."""
    details: Annotated[list[Detail], one_or_more(Detail)] = Field(default=["country", "type", "e164"])
    """Further columns: the number's own `country` and, if it is valid, its `type` and its `e164` form."""
    prefix: str | None = None
    """Put before the name of each check and detail. By default it is the column's name and `_`."""

    @model_validator(mode="after")
    def _has_one_country(self) -> Self:
        if (self.country is None) == (self.country_column is None):
            raise ValueError(WorkflowError("Either `country` or `country_column` is needed, and not both."))
        if not self.checks and not self.details:
            raise ValueError(WorkflowError("With no `checks` and no `details`, there is nothing to add."))
        return self

    def summary(self) -> str:
        return f"Check the phone numbers in {self.column}"

    def build(self, context: Context) -> Mapping[str, Relation]:
        scope = scope_of(context, self.input)
        with context.at("column"):
            text = written(scope, self.column)
        country: Operand = self.country
        if self.country_column is not None:
            with context.at("country_column"):
                country = scope.let(written(scope, self.country_column))
        phone = read_phone(scope, text, country)
        checks = {
            "valid": phone.valid,
            "valid_for_region": phone.valid_for_region,
            "possible": phone.possible,
            "invalid": negate(phone.valid),
            "invalid_for_region": negate(phone.valid_for_region),
            "not_possible": negate(phone.possible),
        }
        details = {"country": phone.country, "type": phone.type, "e164": when(phone.valid, phone.e164)}
        prefix = f"{scope.input.name_of(self.column)}_" if self.prefix is None else self.prefix
        added = {prefix + name: Value(checks[name], BOOLEAN) for name in self.checks}
        added |= {prefix + name: Value(details[name], TEXT, Role.DECLARED) for name in self.details}
        if self.country_column is None:
            return {MAIN_PORT: with_columns(scope, added)}
        homeless = scope.let(all_of([negate(phone.valid), negate(is_true(has_numbering_plan(country)))]))
        rows = with_columns(scope, added)
        note_rows(context, rows, homeless, _without_country)
        return {MAIN_PORT: rows}


def _without_country(count: int) -> str:
    return f"The country is missing or unknown for {counted(count, 'phone number')} that did not pass as valid."
