"""Kinds of setting that several steps share."""

from __future__ import annotations

import codecs
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, PlainSerializer, PlainValidator, WithJsonSchema

from siftwell.errors import WorkflowError, quoted
from siftwell.sql.expr import Scalar
from siftwell.sql.formula import Formula, spelled
from siftwell.sql.relation import Relation
from siftwell.sql.text.spellings import format_pattern
from siftwell.sql.types import NAMED_TYPES, parse_type
from siftwell.steps.base import Settings

T = TypeVar("T")


class Filled(str):
    """A setting's text with the parameters put in. A formula takes `template` instead, and so gets values."""

    template: str
    parameters: Mapping[str, Scalar]


def checked(check: Callable[[Any], T]) -> Callable[[Any], T]:
    """A validator that reports our own errors, hint included."""

    def validate(value: Any) -> T:
        try:
            return check(value)
        except WorkflowError as error:
            raise ValueError(error) from None

    return validate


def accepted_by(check: Callable[[Any], object]) -> AfterValidator:
    """Keeps a value as it is written, if the check raises nothing."""
    return AfterValidator(checked(lambda value: (check(value), value)[1]))


def within(least: int, most: int) -> AfterValidator:
    def check(number: int | Decimal) -> int | Decimal:
        if not least <= number <= most:
            raise WorkflowError(f"A number from {least:,} to {most:,} is needed here, not {number}.")
        return number

    return AfterValidator(checked(check))


def picked_from(listing: str) -> Any:
    """A form offers the names in one of a space's lists: `datasets` is `/api/spaces/ID/datasets`."""
    return Field(json_schema_extra={"x-listing": listing})


def _formula(value: Any) -> Formula:
    if isinstance(value, Formula):
        return value
    if isinstance(value, Filled):
        return Formula(value.template, value.parameters)
    if not isinstance(value, str | int | float | Decimal):
        raise WorkflowError("A formula is needed here.", 'For a missing value, write "null" in quotes.')
    return Formula(spelled(value))


def _scalar(value: Any) -> Scalar:
    if isinstance(value, Filled):
        name = value.template.removeprefix("${").removesuffix("}")
        return value.parameters.get(name, str(value))
    if not isinstance(value, str | int | float | Decimal):
        raise WorkflowError("A text, a number, true or false is needed here.")
    return value


def _encoding(name: str) -> str:
    try:
        "".encode(name)
    except (LookupError, ValueError):
        raise WorkflowError(f"There is no character set {quoted(name)}.", "Try utf-8, utf-16 or cp1252.") from None
    return codecs.lookup(name).name


def _character(text: str) -> str:
    character = {"tab": "\t", "\\t": "\t", "space": " ", "none": ""}.get(text.lower(), text)
    if len(character) > 1 or character in ("\n", "\r", "\0"):
        raise WorkflowError(f"One character is needed here, or tab, space or none, not {quoted(text)}.")
    return character


def _file(text: str) -> str:
    if not text.strip() or "\0" in text:
        raise WorkflowError("The name of a file is needed here.")
    return text


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _name(text: str) -> str:
    if not text.strip() or "\0" in text:
        raise WorkflowError("A name is needed here.")
    return text


_ANY_SCALAR = {"type": ["string", "number", "boolean"]}

Expression = Annotated[
    Formula,
    PlainValidator(checked(_formula)),
    PlainSerializer(lambda formula: formula.text),
    WithJsonSchema({**_ANY_SCALAR, "format": "formula"}),
]
Constant = Annotated[Scalar, PlainValidator(checked(_scalar)), WithJsonSchema(_ANY_SCALAR)]
Input = Annotated[str, Field(json_schema_extra={"format": "input"})]
Column = Annotated[str, Field(json_schema_extra={"format": "column"})]
Name = Annotated[str, AfterValidator(checked(_name))]
DatasetName = Annotated[Name, picked_from("datasets")]
ReviewSetName = Annotated[Name, picked_from("review-sets")]
File = Annotated[str, AfterValidator(checked(_file))]
Encoding = Annotated[str, AfterValidator(checked(_encoding)), Field(examples=["utf-8", "utf-16", "cp1252"])]
Character = Annotated[str, AfterValidator(checked(_character))]
TypeName = Annotated[str, accepted_by(parse_type), Field(examples=[*NAMED_TYPES])]
DateFormat = Annotated[str, accepted_by(format_pattern), Field(examples=["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%Y%m%d"])]
Columns = Annotated[list[Column], BeforeValidator(_listed, json_schema_input_type=list[Column] | Column)]


def one_or_more(item: Any) -> BeforeValidator:
    """Lets a list of one item be written as just that item."""
    return BeforeValidator(_listed, json_schema_input_type=list[item] | item)


def short_for(model: type[Settings], setting: str, written: Any) -> BeforeValidator:
    """Lets a group of settings be written as just the value of one of them."""
    return BeforeValidator(
        lambda value: value if isinstance(value, dict | model) else {setting: value},
        json_schema_input_type=model | written,
    )


class Each(Settings):
    """One formula over many columns."""

    columns: Columns
    """The columns, or `"*"` for all."""
    formula: Expression
    """In it, `value` stands for each column in turn."""
    prefix: str = ""
    """Put before each column's name to name the result."""
    suffix: str = ""
    """Put after each column's name. With neither, the result takes the column's own name."""

    def names(self, relation: Relation, leaving_out: Mapping[str, object] | None = None) -> list[str]:
        if self.columns == ["*"]:
            return [name for name in relation.columns if name not in (leaving_out or {})]
        return list(dict.fromkeys(map(relation.name_of, self.columns)))

    def result_name(self, column: str) -> str:
        return self.prefix + column + self.suffix
