"""Phone numbers, e-mail addresses and postal addresses."""

import csv
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from benchmarks.harness import HERE, Bench, Job


def jobs(bench: Bench) -> Iterator[Job]:
    def cells(side: str, file: str, *columns: str) -> list[list[str]]:
        with (bench.out(side) / file).open(encoding="utf-8", newline="") as text:
            return [[row[column] for column in columns] for row in csv.DictReader(text)]

    def same_phones() -> None:
        from phonenumbers import PhoneNumberType

        names = {str(value): name.lower() for name, value in vars(PhoneNumberType).items() if name.isupper()}
        columns = ("customer_id", "phone_valid", "phone_country", "phone_type")
        theirs = [
            [id, valid, "" if country == "001" else country, names[type] if valid == "true" else ""]
            for id, valid, country, type in cells("peer", "phones.csv", *columns)
        ]
        assert cells("ours", "phones.csv", *columns) == theirs != []

    def same_emails() -> None:
        ours, theirs = (cells(side, "emails.csv", "customer_id", "email_valid") for side in ("ours", "peer"))
        assert ours == theirs != []

    def all_found() -> None:
        results = cells("ours", "addresses.csv", "address_result")
        assert results.count(["Verified correct"]) > 0.9 * len(results)  # the rest lack a street or postcode

    phones, emails = (bench.workflow(HERE / "workflows" / f"{name}.yaml") for name in ("phones", "emails"))
    yield Job("phones", phones, 0.1, "phonenumbers", bench.peer("phones_phonenumbers"), same_phones, bench.make_data)
    yield Job("emails", emails, 1.5, "Polars", bench.peer("emails_polars"), same_emails, bench.make_data)
    tenth = replace(bench, scale=bench.scale / 10)
    addresses = tenth.workflow(HERE / "workflows" / "addresses.yaml")
    floor = partial(tenth.convert, tenth.data / "customers.csv", "csv")
    yield Job(
        "addresses", addresses, 2 + 20 * bench.scale, "convert", floor, all_found, tenth.make_data, in_seconds=True
    )
