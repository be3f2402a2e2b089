"""Code in a setting. A parameter never becomes a part of its text."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import Field, ValidatorFunctionWrapHandler, WrapValidator

from siftwell.sql.expr import Scalar
from siftwell.steps.settings import Filled


def _keep_template(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    return value if isinstance(value, Filled) else validate(value)


Verbatim = Annotated[str, WrapValidator(_keep_template), Field(json_schema_extra={"format": "code"})]


def as_written(code: str) -> tuple[str, Mapping[str, Scalar]]:
    """The code with each `${name}` still in it, and the parameters' values."""
    return (code.template, code.parameters) if isinstance(code, Filled) else (code, {})
