"""The settings that name a database, which the steps that use one share."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field, PlainSerializer, PlainValidator, ValidatorFunctionWrapHandler, WrapValidator

from siftwell.access import confinement
from siftwell.errors import WorkflowError
from siftwell.steps.base import Settings
from siftwell.steps.context import Context
from siftwell.steps.secrets import Secret, password_in
from siftwell.steps.settings import Filled, Name, checked
from siftwell.steps.systems import SystemName, named_system

if TYPE_CHECKING:
    from siftwell.connections.databases.model import Statement
    from siftwell.connections.databases.session import TableSystem


class InVariable(Settings):
    """A URL that the workflow does not hold."""

    env: Name
    """The environment variable that holds it."""


def _url(value: Any) -> str | InVariable:
    if isinstance(value, dict | InVariable):
        return InVariable.model_validate(value)
    if not isinstance(value, str):
        raise WorkflowError("A URL is needed here, or `{env: NAME}`.")
    if re.sub(r"\$\{[^{}]*\}", "", password_in(value.template if isinstance(value, Filled) else value)):
        hint = "Write `database: {env: NAME}`, or leave it out of the URL and add `password: {env: NAME}`."
        raise WorkflowError("A workflow cannot hold a password, only say where it is.", hint)
    return value


def _shown(value: str | InVariable) -> Any:
    return value.model_dump() if isinstance(value, InVariable) else None if password_in(value) else value


def _as_written(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    return value if isinstance(value, Filled) else validate(value)


Url = Annotated[
    str | InVariable,
    PlainValidator(checked(_url), json_schema_input_type=str | InVariable),
    PlainSerializer(_shown),
]
Sql = Annotated[str, WrapValidator(_as_written), Field(json_schema_extra={"format": "code"})]


def statement(sql: str, system: TableSystem | None) -> Statement:
    from siftwell.connections.databases import quoting
    from siftwell.connections.databases.model import Statement

    text, parameters = (sql.template, sql.parameters) if isinstance(sql, Filled) else (sql, None)
    return Statement.written(text, parameters, system.quotes if system else quoting.UNKNOWN)


class InDatabase(Settings):
    system: SystemName | None = None
    """An [external system](../connections.md) that an administrator has defined, such as a database or a store."""
    database: Url | None = None
    """Outside the server, in place of `system`: a database's URL, or where it is kept, such as `{env: NAME}`."""
    table: Name | None = None
    """A table of the database: `TABLE` or `SCHEMA.TABLE`."""

    def table_system(self, context: Context, password: Secret | None = None) -> TableSystem:
        from siftwell.connections.databases.session import TableSystem  # which a run from files to files does without

        if (self.system is None) == (self.database is None):
            raise WorkflowError("A table needs either `system` or `database`.")
        if self.system and password:
            with context.at("password"):
                raise WorkflowError("A `system` has its own password.")
        if self.system:
            return named_system(context, self.system, TableSystem)  # type: ignore[type-abstract]
        return context.knowledge.remember("database", lambda: self._from_url(context, password))

    def _from_url(self, context: Context, password: Secret | None) -> TableSystem:
        from siftwell.connections.databases.urls import from_url

        with context.at("database"):
            confinement.refuse("name a database by its URL", "Ask an administrator to define it as a `system`.")
            context.refuse_in_view("use a database")
            url = (
                Secret(env=given.env).reveal(context) if isinstance(given := self.database, InVariable) else str(given)
            )
        with context.at("password"):
            secret = password.reveal(context) if password else None
        with context.at("database"):
            return from_url(url, secret, context.path)

    def refuse_settings(self, context: Context, names: set[str], what: str) -> None:
        for name in sorted(self.model_fields_set & names):
            if getattr(self, name) not in (None, False, [], {}, type(self).model_fields[name].default):
                with context.at(name):
                    raise WorkflowError(f"`{name}` does not apply to {what}.")
