"""Checks settings against their class, and words pydantic's complaints for the person who wrote them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from siftwell.errors import WorkflowError, did_you_mean, quoted, raise_all, unknown
from siftwell.workflow.document import Document, Setting

Model = TypeVar("Model", bound=BaseModel)

_NEEDED = {
    "string": "a text",
    "bool": "true or false",
    "int": "a whole number",
    "list": "a list",
    "dict": "names with values, each on a line like `name: value`",
    "model": "settings, each on a line like `name: value`",
    "too": "at least one entry",
    "greater": "a number that is not negative",
}


def validated(model: type[Model], data: Any, document: Document, setting: Setting) -> Model:
    try:
        return model.model_validate(data)
    except ValidationError as failure:
        details = failure.errors()
    misspelt = {detail["loc"][:-1] for detail in details if detail["type"] == "extra_forbidden"}
    errors = []
    for detail in details:
        # A misspelt setting is also a missing one; saying the first is enough.
        if detail["type"] != "missing" or detail["loc"][:-1] not in misspelt:
            errors.append(_worded(detail, model))
            errors[-1].place = document.place((*setting, *detail["loc"]))
    raise_all(errors)
    raise AssertionError("pydantic failed without a complaint")


def _worded(detail: ErrorDetails, model: type[BaseModel]) -> WorkflowError:
    kind, context = detail["type"], detail.get("ctx", {})
    name = next((part for part in reversed(detail["loc"]) if isinstance(part, str) and part != "[key]"), None)
    subject = f"`{name}`" if name else "This"
    if isinstance(cause := context.get("error"), ValueError) and isinstance(cause.args[0], WorkflowError):
        return cause.args[0]
    if kind == "missing":
        return WorkflowError(f"The setting {subject} is missing.")
    if kind == "extra_forbidden":
        return unknown("setting", str(name), _settings_at(model, detail["loc"][:-1]))
    if kind == "literal_error":
        choices = [choice.strip("'") for choice in context["expected"].replace(" or ", ", ").split(", ")]
        given = str(detail["input"])
        return WorkflowError(f"{subject} cannot be {quoted(given)}.", did_you_mean(given, choices))
    if kind == "too_long":
        return WorkflowError(f"{subject} takes at most {context['max_length']:,} entries.")
    if context.get("ge"):
        return WorkflowError(f"{subject} needs a number of at least {context['ge']}.")
    if needed := _NEEDED.get(kind.partition("_")[0]):
        quoting = kind == "string_type" and not isinstance(detail["input"], list | dict)
        return WorkflowError(f"{subject} needs {needed}.", "Put it in quotes if it is one." if quoting else None)
    return WorkflowError(f"{subject} is not valid: {detail['msg']}.")


def _settings_at(model: type[BaseModel], path: Setting) -> list[str]:
    for part in path:
        if isinstance(part, str) and part in model.model_fields:
            model = next(_models(model.model_fields[part].annotation), model)
    return list(model.model_fields)


def _models(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models(argument)
