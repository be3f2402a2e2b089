"""Rows that are not data are never taken for it, nor the other way round, in text and in workbooks alike."""

import pytest
import xlsxwriter
from files import as_csv, assert_refused, notes, with_rejected

HEADER, BODY = "id,name,weight\n", "1,Ann,2.5\n2,Bo,3.5\n3,Cy,4.5\n"


@pytest.fixture(params=["csv", "xlsx"])
def saved(request, folder):
    def save(text):
        path = folder / f"in.{request.param}"
        if request.param == "csv":
            path.write_text(text, encoding="utf-8")
            return path
        with xlsxwriter.Workbook(path, {"strings_to_numbers": True, "strings_to_formulas": False}) as book:
            sheet = book.add_worksheet()
            for number, line in enumerate(text.splitlines()):
                sheet.write_row(number, 0, line.split(","))
        return path

    return save


@pytest.mark.parametrize("row", [",,kg", "-,-,[kg]", "Number,Given name,In kg", "--,----,------"])
def test_a_row_of_units_or_dashes_is_asked_about(saved, row):
    path = saved(f"{HEADER}{row}\n{BODY}")
    assert_refused(path, "line 1", "`subheader_rows: 1`")
    assert as_csv(path, subheader_rows=1, lineage=["line"]).splitlines()[1] == "1,Ann,2.5,3"
    assert as_csv(path, subheader_rows=0) == f"{HEADER}{row}\n{BODY}"


@pytest.mark.parametrize(
    "text", [BODY, "Ann,2024-01-01\nBo,2024-01-02\nCy,2024-01-03\n", "A,a@x.org\nB,b@x.org\nC,c@x.org\n"]
)
def test_a_first_row_of_data_is_not_lost_to_the_header(saved, text):
    assert_refused(saved(text), "line 1", "`header: false`")
    assert as_csv(saved(text), skip_rows=0) == text


@pytest.mark.parametrize(
    "text",
    [
        "name,2022,2023\na,1,2\nb,3,4\n",
        "name,2024-01-01\na,1\nb,3\n",
        "0,1\n5,6\n7,8\n",
        f"{HEADER}0,Di,none yet\n{BODY}",
        f"{HEADER}n/a,Di,n/a\n{BODY}",
    ],
)
def test_odd_headings_and_first_rows_need_no_setting(saved, text):
    assert as_csv(saved(text)) == text


def test_a_repeated_header_does_not_fit(saved):
    path = saved(2 * (HEADER + BODY))
    assert_refused(path, "line 5", "repeats the header")
    assert with_rejected(path) == (HEADER + 2 * BODY, [(5, "The row repeats the header.")])


def test_files_that_were_joined_with_their_byte_order_marks(folder):
    (path := folder / "in.csv").write_bytes(2 * (HEADER + BODY * 20_000).encode("utf-8-sig"))
    assert_refused(path, "line 60002", "repeats the header")


@pytest.mark.parametrize("word", ["Sum", "Summe:", "Total général", "Total (3 items)", "Subtotal"])
def test_other_words_for_totals(saved, word):
    assert_refused(saved(f"{HEADER}{BODY}{word},,10.5\n"), "`footer_rows: 1`")


@pytest.mark.parametrize("saved", ["xlsx"], indirect=True)
def test_a_long_sheet_keeps_its_kinds_its_gaps_and_its_footer(saved):
    text = HEADER + BODY * 700 + ",,\n" + "x,Di,\n" * 1100
    path = saved(text + "Total,,7350\n" + "\n" * 1100 + "Source: the scales\n")
    assert as_csv(path, footer_rows=2) == text
    assert "1 blank row" in notes(path, footer_rows=2)


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("%PDF-1.4\n1 0 obj\n", "a PDF document"),
        ("<!DOCTYPE html>\n<title>Sign in</title>\n", "a web page"),
        ('<?xml version="1.0"?>\n<a/>\n', "XML"),
        ('"id,name"\n"1,Ann"\n', "one cell in quotes"),
    ],
)
def test_what_is_no_table_is_not_read_as_one_column(folder, text, problem):
    (path := folder / "in.csv").write_text(text)
    assert_refused(path, problem)
