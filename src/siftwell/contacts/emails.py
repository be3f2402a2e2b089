"""E-mail addresses, as expressions for either engine.

`email-validator` says what is well formed. Patterns settle the clear cases first, in the engine.
"""

from __future__ import annotations

from typing import NamedTuple

from siftwell.sql.expr import Expr, all_of, call, case, joined, negate, op, present, sql, when
from siftwell.sql.routines import value_routine
from siftwell.sql.scope import Scope
from siftwell.sql.types import TEXT

_ATOM = r"[A-Za-z0-9!#$%&'*+/=?^_`{|}~-]+"
_LABEL = r"[A-Za-z0-9]+(?:-[A-Za-z0-9]+)*"
_PLAIN = rf"{_ATOM}(?:\.{_ATOM})*@(?:{_LABEL}\.)+[A-Za-z]+"
_SHORT = 64  # no part of an address this short can be too long
_LONGEST = 1000  # far past the 254 bytes that a mail server takes, whatever the characters are
_RESERVED = r"(?i).*\.(?:arpa|invalid|local|localhost|onion|test)"
_CONCEIVABLE = r"[^@ ,;]+@[^@ ,;]*(?:\.|[^ -~])[^@ ,;]*"
_BLANK = "[ \t\r\n\u00a0]*"

# The mailboxes of RFC 2142, and others that reach a team or nobody.
_ROLES = """
    abuse accounting accounts admin administrator billing careers compliance contact customerservice devnull
    do-not-reply donotreply enquiries feedback finance ftp hello help helpdesk hostmaster hr info inquiries jobs
    legal list list-request mail mailer-daemon marketing media news newsletter no-reply no_reply noc noreply office
    orders postmaster press privacy reception root sales security service spam spamtrap support sysadmin team
    unsubscribe usenet uucp webmaster www
"""


class Email(NamedTuple):
    """`valid` is missing for a blank text. The others are missing unless it is true."""

    valid: Expr
    domain: Expr  # in lower case and ASCII, as DNS has it
    is_role: Expr


def read_email(scope: Scope, text: Expr) -> Email:
    text = scope.let(text)
    length = op("byte_length", text)
    # A long text is kept from the patterns, which on Spark would recurse once for each dot.
    short = when(sql("({0} <= {1})", length, _SHORT), text)
    plain = scope.let(all_of([op("fits", short, _PLAIN), negate(op("fits", short, _RESERVED))]))
    doubtful = all_of([sql("({0} <= {1})", length, _LONGEST), op("fits", text, _CONCEIVABLE)])
    asked = scope.let(case([(plain, None), (doubtful, text)]))
    judged = scope.let(when(present(asked), _domain_if_valid(asked)))
    valid = case([(plain, True), (present(judged), True), (negate(op("fits", text, _BLANK)), False)])
    domain = when(plain, call("lower", call("substr", text, sql("instr({0}, '@') + 1", text))), judged)
    mailbox = call("lower", op("first_match", text, "^[^@+]*"))
    return Email(scope.let(valid), domain, when(valid, sql("({0} IN {1})", mailbox, joined(", ", _ROLES.split()))))


def standard_email(text: Expr) -> Expr:
    """One spelling for comparing addresses: no outer spaces, no `mailto:`, lower case."""
    bare = op("remove", op("trim", text, " \t\r\n\u00a0<>"), "(?i)^mailto:")
    return call("nullif", op("lower", bare), "")


@value_routine(TEXT, gives=TEXT)
def _domain_if_valid(text: str) -> str | None:
    from email_validator import EmailNotValidError, validate_email

    try:
        return validate_email(text, strict=True, check_deliverability=False).ascii_domain
    except EmailNotValidError:
        return None
