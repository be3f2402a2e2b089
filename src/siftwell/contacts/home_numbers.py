"""Settles in the engine the usual case: a valid, plainly written number of the one country that was given."""

from __future__ import annotations

from typing import TYPE_CHECKING

from siftwell.sql.expr import FALSE, Expr, all_of, any_of, call, case, joined, negate, op, present, sql, when
from siftwell.sql.scope import Scope

if TYPE_CHECKING:
    from phonenumbers import PhoneNumberDesc

    from siftwell.contacts.numbering import Plan

PUNCTUATION = "-. ()/"
LONGEST_PLAIN = 60


def home_number(scope: Scope, text: Expr, home: Plan) -> tuple[Expr, Expr]:
    """The national number and its type. The type is missing wherever a closer look is needed."""
    dialled = when(sql("({0} < {1})", op("byte_length", text), LONGEST_PLAIN), text)
    for mark in PUNCTUATION:  # several times quicker than one pattern
        dialled = call("replace", dialled, mark, "")
    dialled = scope.let(dialled)
    main, trunk = home.sharing[0], home.metadata.national_prefix
    prefixes = [f"+{home.code}"]
    if trunk and trunk == home.metadata.national_prefix_for_parsing:
        prefixes.append(trunk)
    rests = [(op("starts_with", dialled, prefix), call("substr", dialled, len(prefix) + 1)) for prefix in prefixes]
    national = scope.let(case(rests, dialled))

    doubts = [_starts(dialled, home.metadata.international_prefix)]
    doubts += [_starts(national, plan.metadata.national_prefix_for_parsing) for plan in dict.fromkeys([home, main])]
    # Of the regions that share a calling code, the first to claim a number has it.
    for plan in home.sharing[: home.sharing.index(home)]:
        leading = plan.metadata.leading_digits
        doubts.append(_starts(national, leading) if leading else present(_type(national, plan)))
    if len(home.sharing) > 1 and home.leading_digits:
        doubts.append(negate(_starts(national, home.metadata.leading_digits)))
    doubts.append(negate(_has_length(national, main.whole)))
    return national, scope.let(when(any_of(doubts), None, _type(national, home)))


def _starts(digits: Expr, pattern: str | None) -> Expr:
    return op("fits", digits, f"(?:{pattern}).*") if pattern else FALSE


def _has_length(national: Expr, numbers: PhoneNumberDesc) -> Expr:
    return sql("({0} IN {1})", op("byte_length", national), joined(", ", numbers.possible_length))


def _type(national: Expr, plan: Plan) -> Expr:
    def within(numbers: PhoneNumberDesc) -> Expr:
        return all_of([_has_length(national, numbers), op("fits", national, numbers.national_number_pattern)])

    return when(within(plan.whole), case((all_of(map(within, ranges)), name) for name, ranges in plan.ranges.items()))
