"""Parameters: their values for a run, and their way into the settings."""

from __future__ import annotations

import datetime as dt
import os
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from siftwell.errors import SiftwellError, WorkflowError, quoted, raise_all, unknown
from siftwell.sql.coerce import constant, parse_constant
from siftwell.sql.expr import Scalar
from siftwell.sql.formula import fill
from siftwell.steps.settings import Filled
from siftwell.workflow import dates
from siftwell.workflow.document import Document, Setting


def resolve(document: Document, defaults: Mapping[str, Scalar], given: Mapping[str, object]) -> dict[str, Scalar]:
    """The defaults, with the given values in their place. A parameter without a default must be given."""
    values, errors = dict(defaults), []
    for name in {**defaults, **given}:
        try:
            if name not in defaults:
                raise unknown("parameter", name, defaults)
            if name not in given and defaults[name] is None:
                raise WorkflowError(f"The parameter {quoted(name)} has no value.", f"Give it with --set {name}=VALUE.")
            value = given.get(name, defaults[name])
            if name in given or isinstance(value, str):
                values[name] = _like(defaults[name], dates.fill(value) if isinstance(value, str) else value, name)
        except WorkflowError as error:
            error.place = document.place(("parameters", name))
            errors.append(error)
    raise_all(errors)
    return values


def _like(default: Scalar, value: object, name: str) -> Scalar:
    """Text from a command line takes the default's type, if that is a number or a boolean."""
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if isinstance(value, dt.datetime) and value.tzinfo:
        value = value.astimezone(dt.UTC).replace(tzinfo=None)
    if isinstance(value, float | Decimal):
        value = parse_constant(str(value), "number") or (0 if value == 0 else str(value))
    if not isinstance(value, Scalar):
        raise WorkflowError(f"The parameter {quoted(name)} must be a single value, such as a text or a number.")
    family = constant(default).type.family
    if not isinstance(value, str) or family not in ("number", "boolean"):
        return value
    if (parsed := parse_constant(value, family)) is None:
        hint = "If it may be any text, put its default in quotes."
        raise WorkflowError(f"The parameter {quoted(name)} is a {family}, and {quoted(value)} is not.", hint)
    return parsed


def filled(
    document: Document, setting: Setting, value: Any, values: Mapping[str, Scalar], errors: list[SiftwellError]
) -> Any:
    """These settings with every `${name}` put in."""
    if isinstance(value, dict):
        return {key: filled(document, (*setting, key), item, values, errors) for key, item in value.items()}
    if isinstance(value, list):
        return [filled(document, (*setting, index), item, values, errors) for index, item in enumerate(value)]
    if not isinstance(value, str) or "${" not in value:
        return value
    try:
        values = {**{name: dates.value(name) for name in dates.named_in(value) if name not in values}, **values}
        text = Filled(fill(value, values))
    except WorkflowError as error:
        error.place = document.place(setting)
        errors.append(error)
        return value
    text.template, text.parameters = value, values
    return text
