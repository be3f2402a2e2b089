"""The fields of each segment in the character format, in their order."""

from __future__ import annotations

from typing import Literal, NamedTuple

Kind = Literal["text", "digits", "amount", "date", "datetime"]  # `digits` are an identifier, all zeros if unknown


class Field(NamedTuple):
    name: str  # empty for what is reserved, or only gives the structure
    length: int
    kind: Kind = "text"


def _amount(name: str) -> Field:
    return Field(name, 9, "amount")


def _date(name: str) -> Field:
    return Field(name, 8, "date")


_PERSON = (
    Field("surname", 25),
    Field("first_name", 20),
    Field("middle_name", 20),
    Field("generation_code", 1),
    Field("social_security_number", 9, "digits"),
    _date("date_birth"),
    Field("telephone_number", 10, "digits"),
    Field("ecoa_code", 1),
    Field("consumer_information_indicator", 2),
)
_STREET = (
    Field("first_line_address", 32),
    Field("second_line_address", 32),
    Field("city", 20),
    Field("state", 2),
    Field("zip_code", 9),
)
_ADDRESS = (Field("country_code", 2), *_STREET, Field("address_indicator", 1), Field("residence_code", 1))

BASE = (
    Field("", 4),
    Field("processing_indicator", 1),
    Field("time_stamp", 14, "datetime"),
    Field("", 1),
    Field("identification_number", 20),
    Field("cycle_identifier", 2),
    Field("consumer_account_number", 30),
    Field("portfolio_type", 1),
    Field("account_type", 2),
    _date("date_opened"),
    _amount("credit_limit"),
    _amount("highest_credit"),
    Field("terms_duration", 3),
    Field("terms_frequency", 1),
    _amount("scheduled_monthly_payment_amount"),
    _amount("actual_payment_amount"),
    Field("account_status", 2),
    Field("payment_rating", 1),
    Field("payment_history_profile", 24),
    Field("special_comment", 2),
    Field("compliance_condition_code", 2),
    _amount("current_balance"),
    _amount("amount_past_due"),
    _amount("original_charge_off_amount"),
    _date("date_account_information"),
    _date("date_first_delinquency"),
    _date("date_closed"),
    _date("date_last_payment"),
    Field("interest_type_indicator", 1),
    Field("", 17),
    *_PERSON,
    *_ADDRESS,
)

# Each follows its two-character name.
APPENDED = {
    "J1": (Field("", 1), *_PERSON, Field("", 1)),
    "J2": (Field("", 1), *_PERSON, *_ADDRESS, Field("", 2)),
    "K1": (Field("original_creditor_name", 30), Field("creditor_classification", 2)),
    "K2": (Field("purchased_indicator", 1), Field("purchased_name", 30), Field("", 1)),
    "K3": (Field("agency_identifier", 2), Field("account_number", 18), Field("mortgage_identification_number", 18)),
    "K4": (
        Field("specialized_payment_indicator", 2),
        _date("deferred_payment_start_date"),
        _date("balloon_payment_due_date"),
        _amount("balloon_payment_amount"),
        Field("", 1),
    ),
    "L1": (
        Field("change_indicator", 1),
        Field("new_consumer_account_number", 30),
        Field("new_identification_number", 20),
        Field("", 1),
    ),
    "N1": (Field("employer_name", 30), *_STREET, Field("occupation", 18), Field("", 1)),
}
REPEATING = ("J1", "J2")  # an account can have several associated consumers


def length_of(fields: tuple[Field, ...]) -> int:
    return sum(field.length for field in fields)
