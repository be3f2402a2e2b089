from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from siftwell.access import confinement
from siftwell.contacts.answers import distinct_texts, with_answers
from siftwell.contacts.domains import Server, is_disposable, take_mail
from siftwell.contacts.emails import Email, read_email
from siftwell.errors import WorkflowError, counted
from siftwell.sql.expr import FALSE, case, equal, missing, negate
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation, Role, Value
from siftwell.sql.scope import Scope
from siftwell.sql.types import BOOLEAN, TEXT
from siftwell.steps.base import MAIN_PORT, Step
from siftwell.steps.context import Context, scope_of
from siftwell.steps.quality._contacts import PREFIX_HINT, note_rows, refuse_taken, with_columns, written
from siftwell.steps.settings import Column, Input, checked

if TYPE_CHECKING:
    import pyarrow

_FAILED = "Failed to perform DNS lookup"
_DOMAIN_SETTINGS = ("allow_roles", "allow_disposable", "dns_server", "timeout", "cache_days")


def _server(text: str) -> str:
    Server.parse(text)
    return text


class ValidateEmails(Step):
    """Checks e-mail addresses, and adds the true/false column `COLUMN_valid`. A missing address gives missing.

    The domain level also adds `COLUMN_result`: `Valid`, `Bad format`, `Invalid domain` (it does not
    exist, takes no mail or hands out throw-away addresses), `Invalid name` (a role such as `admin@`) or
    `Failed to perform DNS lookup`. No mail is sent, so a valid address may still have no mailbox.
    """

    input: Input
    """The rows to check."""
    column: Column
    """The column with the addresses, one in a cell."""
    level: Literal["format", "domain"] = "format"
    """`format` looks only at the text. `domain` also sends each distinct domain to a DNS server."""
    allow_roles: bool = False
    """At the domain level, accept addresses such as `info@` and `sales@`."""
    allow_disposable: bool = False
    """At the domain level, accept the domains of throw-away mail services."""
    dns_server: Annotated[str, AfterValidator(checked(_server))] | None = None
    """The server to ask instead of the system's: an IP address, perhaps with `:PORT`."""
    timeout: float = Field(default=5, gt=0, le=120)
    """How many seconds to wait for an answer."""
    cache_days: float = Field(default=30, ge=0, le=3650)
    """How long an answer is reused. A failed look-up is never kept."""
    prefix: str | None = None
    """Put before `valid` and `result`. By default it is the column's name and `_`."""

    @model_validator(mode="after")
    def _settings_have_effect(self) -> Self:
        for name in _DOMAIN_SETTINGS if self.level == "format" else ():
            if getattr(self, name) != type(self).model_fields[name].default:
                raise ValueError(WorkflowError(f"The setting `{name}` needs `level: domain`."))
        return self

    def summary(self) -> str:
        return f"Check the {self.level} of the e-mail addresses in {self.column}"

    def build(self, context: Context) -> Mapping[str, Relation]:
        scope = scope_of(context, self.input)
        with context.at("column"):
            email = read_email(scope, written(scope, self.column))
        prefix = f"{scope.input.name_of(self.column)}_" if self.prefix is None else self.prefix
        if self.level == "format":
            return {MAIN_PORT: with_columns(scope, {f"{prefix}valid": Value(email.valid, BOOLEAN)})}
        return {MAIN_PORT: self._by_domain(context, scope, email, prefix)}

    def _by_domain(self, context: Context, scope: Scope, email: Email, prefix: str) -> Relation:
        refuse_taken(scope.input, [f"{prefix}valid", f"{prefix}result"], PREFIX_HINT)
        if self.dns_server:
            with context.at("dns_server"):
                confinement.refuse("choose a DNS server", "Leave it out, and the server's own is asked.")
        domain = scope.let(email.domain)
        answers = None
        if not context.checking:
            (domains,) = context.ask("domains", Query(distinct_texts(scope.node, domain)))
            answers = context.knowledge.remember("looked up", lambda: self._judge([row[0] for row in domains.rows()]))
        kinds = {"domain": TEXT, "good": BOOLEAN}
        rows, found = with_answers(scope.relation(scope.input.columns), domain, answers, kinds)
        scope = Scope(rows, context.knowledge)
        outcomes = [
            (missing(email.valid), None),
            (negate(email.valid), "Bad format"),
            (negate(found["good"]), "Invalid domain"),
            (FALSE if self.allow_roles else email.is_role, "Invalid name"),
            (missing(found["good"]), _FAILED),
        ]
        result = scope.let(case(outcomes, "Valid"))
        added = {"valid": Value(equal(result, "Valid"), BOOLEAN), "result": Value(result, TEXT, Role.DECLARED)}
        rows = with_columns(scope, {prefix + name: value for name, value in added.items()})
        note_rows(context, rows, equal(result, _FAILED), _not_looked_up)
        return rows

    def _judge(self, domains: list[str]) -> pyarrow.Table:
        import pyarrow

        refused = {domain: False for domain in domains if not self.allow_disposable and is_disposable(domain)}
        server = Server.parse(self.dns_server) if self.dns_server else None
        others = [domain for domain in domains if domain not in refused]
        confined = None if "cache_days" in self.model_fields_set else confinement.current()
        days = confined.settings.email_cache_days if confined else self.cache_days
        answers = refused | take_mail(others, server, self.timeout, days)
        schema = pyarrow.schema({"domain": pyarrow.string(), "good": pyarrow.bool_()})
        return pyarrow.table([list(answers), list(answers.values())], schema=schema)


def _not_looked_up(count: int) -> str:
    return f"The DNS look-up failed in {counted(count, 'row')}. Those addresses may be good; the next run tries again."
