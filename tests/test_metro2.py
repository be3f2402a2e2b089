import datetime as dt
import json
import re

import pytest
from conftest import SHARED
from files import assert_refused, table, with_rejected


def placed(length, **texts):
    """Each text at its position from 1, as the standard counts: `at43`."""
    record = " " * length
    for position, text in texts.items():
        start = int(position[2:]) - 1
        record = record[:start] + text + record[start + len(text) :]
    return record


def account(number, *segments, **texts):
    usual = {"at5": "101312024235959", "at43": number, "at76": "02292020", "at155": "000002233", "at198": "0" * 8}
    base = placed(426, **usual | {"at232": "SMITH", "at298": "012345678", "at414": "ME04101"} | texts)
    return f"{426 + len(''.join(segments)):04}{base[4:]}{''.join(segments)}"


def records(*accounts, total=None):
    trailer = placed(426, at1=f"0426TRAILER{len(accounts) if total is None else total:09}")
    return [placed(426, at1="0426HEADER", at48="01312024", at80="A LENDER"), *accounts, trailer]


def saved(folder, text):
    (folder / "in.dat").write_bytes(text.encode())
    return folder / "in.dat"


def j1(surname):
    return placed(100, at1="J1", at4=surname, at79="01021980")


def block(text):
    return f"{len(text) + 4:04}{text}"


K4 = placed(30, at1="K401", at13="12312030000005000")
RECORDS = records(account("001", j1("ONE"), j1("TWO"), K4), account("002"), account("003", " " * 100, j1("ÉRIC")))
SAVED = {
    "lines": "\r\n".join(RECORDS) + "\r\n",
    "trimmed lines": "\n".join(map(str.rstrip, RECORDS)) + "\n\n",
    "no line breaks": "".join(RECORDS),
    "fixed length": "".join("0700" + record[4:].ljust(696) for record in RECORDS),
    "a block for each record": "\n".join(map(block, RECORDS)),
    "several records in a block": block("".join(RECORDS[:3])) + block("".join(RECORDS[3:])),
}


@pytest.mark.parametrize("name", SAVED)
def test_each_account_is_a_row_with_its_segments(folder, name):
    rows = table(saved(folder, SAVED[name])).to_pylist()
    assert [row["consumer_account_number"] for row in rows] == ["001", "002", "003"]
    assert [row["j1"] and [one["surname"] for one in row["j1"]] for row in rows] == [["ONE", "TWO"], None, ["ÉRIC"]]
    assert [row["k4_balloon_payment_amount"] for row in rows] == [5000, None, None]
    assert rows[0]["j1"][1]["date_birth"] == dt.date(1980, 1, 2)
    assert {
        "time_stamp": dt.datetime(2024, 1, 31, 23, 59, 59),
        "date_opened": dt.date(2020, 2, 29),
        "date_closed": None,
        "current_balance": 2233,
        "social_security_number": "012345678",
        "zip_code": "04101",
    }.items() <= rows[1].items()


def test_a_file_without_accounts_has_its_columns(folder):
    rows = table(saved(folder, "".join(records())))
    assert (rows.num_rows, "surname" in rows.column_names) == (0, True)


MISFITS = {
    account("x", at76="02302020"): "'02302020' in date_opened is not a date like MMDDYYYY.",
    account("x", at155="00000 2.5"): "'00000 2.5' in current_balance is not a whole number.",
    account("x", "Z9abc"): "'Z9' starts no segment.",
    account("x", K4, K4): "The record has more than one K4 segment.",
    account("x")[:300]: "The record is shorter than the 426 characters of a base segment.",
}


def test_records_that_do_not_fit(folder, engine):
    path = saved(folder, "\n".join(records(account("good"), *MISFITS)))
    assert_refused(path, "line 3", "date_opened")
    rows, rejected = with_rejected(path, engine)
    assert (len(rows.splitlines()), rejected) == (2, list(enumerate(MISFITS.values(), 3)))


def test_the_trailer_shows_that_nothing_is_missing(folder):
    assert_refused(saved(folder, "".join(records(account("1"), total=2))), "count of accounts is 2", "1 account")
    assert_refused(saved(folder, "".join(RECORDS[:-1])), "cut off")
    assert table(folder / "in.dat", footer_rows=1).num_rows == 3


def test_what_is_not_the_character_format_is_refused(folder):
    assert_refused(saved(folder, RECORDS[0] + "x" + "".join(RECORDS[1:])), "Record 2 starts with 'x06")
    (folder / "in.dat").write_bytes(b"\x01\x6e\0\0HEADER".ljust(366))
    assert_refused(folder / "in.dat", "Packed")


@pytest.mark.skipif(not SHARED.is_dir(), reason="needs the public test files")
def test_every_field_equals_that_of_another_reader(folder):
    public = SHARED / "data" / "files" / "metro2"
    [twin] = json.loads((public / "unpacked_fixed_file.json").read_text())["data"]
    [row] = table(saved(folder, (public / "unpacked_fixed_file.dat").read_text())).to_pylist()
    for ours, theirs in [(row, twin["base"]), (row["j1"][0], twin["j1"][0]), (row["j2"][0], twin["j2"][0])]:
        for name, value in theirs.items():
            if name not in ("recordDescriptorWord", "segmentIdentifier"):
                cell = ours[re.sub("[A-Z]", r"_\g<0>", name).lower()]
                assert str(cell or "") == re.sub(r"T([\d:]{8})Z", r" \1", str(value)).removesuffix(" 00:00:00")
    assert (row["n1_employer_name"], row["n1_occupation"]) == (twin["n1"]["employerName"], twin["n1"]["occupation"])
    assert row["l1_new_consumer_account_number"] == twin["l1"]["newConsumerAccountNumber"]
    assert row["k3_mortgage_identification_number"] == twin["k3"]["mortgageIdentificationNumber"]
