import datetime as dt
from decimal import Decimal

import pytest
from files import as_csv, assert_refused, notes, table, with_rejected

from siftwell.formats import blocks
from siftwell.formats.opening import open_file
from siftwell.formats.reader import ReadOptions, Tools

HEADER = "COLUMN,START_POSITION,END_POSITION,LENGTH,TYPE\n"
LAYOUT = HEADER + "name,1,5,5,ALPHANUMERIC\nzip,6,10,5,ALPHANUMERIC\nsum,11,16,6,NUMERIC\nday,17,24,8,DATE\n"
TEXT = "Zoë  90210001.5020240131\nBo   10001    -2\n"
ROWS = "name,zip,sum,day\nZoë,90210,1.50,2024-01-31\nBo,10001,-2.00,\n"
LAID_OUT = {"layout": "layout.csv"}


def saved(folder, text=TEXT, layout=LAYOUT, encoding="utf-8"):
    (folder / "layout.csv").write_text(layout, encoding="utf-8")
    (folder / "in.dat").write_bytes(text.encode(encoding))
    return folder / "in.dat"


def test_the_layout_gives_the_types(folder, engine):
    first = {"name": "Zoë", "zip": "90210", "sum": Decimal("1.50"), "day": dt.date(2024, 1, 31)}
    assert table(saved(folder), engine, **LAID_OUT).to_pylist()[0] == first


def test_the_workflow_overrules_the_layout(folder):
    assert as_csv(saved(folder), **LAID_OUT, as_text=True).splitlines()[1] == "Zoë,90210,001.50,20240131"
    assert table(saved(folder), **LAID_OUT, types={"zip": "integer"})["zip"].to_pylist() == [90210, 10001]


@pytest.mark.parametrize(
    ("text", "encoding", "settings"),
    [
        (TEXT.replace("\n", "\r\n") + "\x1a", "cp1252", {}),
        (TEXT.replace("\n", "\r"), "utf-8-sig", {}),
        ("\n" + TEXT.replace("\n", "\n   \n"), "utf-16", {}),
        ("NAME ZIP  SUM   DAY\n" + TEXT.rstrip(), "utf-8", {}),
        (f"Report\n{TEXT}End of report\n\n", "utf-8", {"skip_rows": 1, "footer_rows": 1}),
    ],
)
def test_other_ways_to_save_the_text(folder, text, encoding, settings):
    assert as_csv(saved(folder, text, encoding=encoding), **LAID_OUT, **settings) == ROWS


def test_other_ways_to_save_the_layout(folder):
    layout = "\ufeffType;Length;End position;Start position;Column\r\n"
    layout += "".join(";".join(reversed(line.lower().split(","))) + "\r\n" for line in LAYOUT.splitlines()[1:])
    assert as_csv(saved(folder, layout=layout + ";;;;\r\n"), **LAID_OUT) == ROWS


def test_summary_and_tags_are_passed_on(folder):
    layout = HEADER.strip() + ',SUMMARY,TAGS\nname,1,5,5,ALPHANUMERIC,Who it is,"Name, Surname"\n'
    options = ReadOptions(layout=folder / "layout.csv")
    [said] = open_file(saved(folder, layout=layout), None, options, Tools(None, None)).annotations
    assert (said.summary, said.tags) == ("Who it is", ("Name", "Surname"))


def test_lines_that_do_not_fit(folder, engine):
    path = saved(folder, TEXT + "\nCy   10001   two\nDi   10001     120240131 more\nEd   10001     120240230\n")
    assert_refused(path, "line 5", "after position 24", **LAID_OUT)
    rows, rejected = with_rejected(path, engine, **LAID_OUT)
    assert (rows, [line for line, _ in rejected]) == (ROWS, [4, 5, 6])


def test_a_layout_may_ask_for_only_the_first_columns(folder):
    path = saved(folder, layout=HEADER + "name,1,5,5,ALPHANUMERIC\n")
    assert as_csv(path, **LAID_OUT) == "name\nZoë\nBo\n"
    assert "after position 5" in notes(path, **LAID_OUT)


@pytest.mark.parametrize(
    ("layout", "parts"),
    [
        (HEADER + "a,1,5,4,DATE\n", ["line 2", "LENGTH is 4"]),
        (HEADER + "a,0,4,5,DATE\n", ["line 2", "START_POSITION"]),
        (HEADER + "a,1,5,5,NUMERIK\n", ["Did you mean 'NUMERIC'?"]),
        ("COLUMN,LENGTH\na,1\n", ["no column START_POSITION"]),
        (HEADER, ["no columns"]),
    ],
)
def test_a_wrong_layout_is_refused(folder, layout, parts):
    assert_refused(saved(folder, layout=layout), "layout.csv", *parts, **LAID_OUT)


def test_the_format_needs_a_layout(folder):
    assert_refused(saved(folder), "needs a `layout`", format="fixed")


@pytest.mark.parametrize(
    "text",
    [
        "Zoë 90210001.5020240131\nBo   10001    -2        \n",
        "Zoë  90210001.5020240131Bo   10001    -2        ",
        "NAME ZIP  SUM   DAY\n---- ---- ----- ---\n" + TEXT,
    ],
    ids=["padded to bytes", "without line breaks", "with a rule"],
)
def test_other_ways_to_lay_out_the_records(folder, text):
    assert as_csv(saved(folder, text), **LAID_OUT) == ROWS


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("Customers of the northern region\n" + TEXT, ["line 1", "after position 24"]),
        (TEXT + "Cy\t10001\t3\n", ["line 3", "tabs"]),
        ("Zoë  90210001.5020240131 " * 3, ["no line breaks", "24 characters"]),
    ],
)
def test_text_that_would_be_cut_in_the_wrong_places(folder, text, parts):
    assert_refused(saved(folder, text), *parts, **LAID_OUT, as_text=True)


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_an_accent_after_the_first_block(folder, monkeypatch, ending):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 35)
    text = ("Bo   10001    -2\n" * 40 + TEXT).replace("\n", ending)
    rows = table(saved(folder, text, encoding="cp1252"), **LAID_OUT, lineage=["line"]).to_pylist()
    assert [(row["name"], row["source_line"]) for row in rows[-3:]] == [("Bo", 40), ("Zoë", 41), ("Bo", 42)]
