import datetime as dt
import zipfile
from decimal import Decimal

import openpyxl
import pyarrow as pa
import pytest
import xlrd
import xlsxwriter
import xlwt
from files import as_csv, assert_refused, export, loaded, notes, source, table, with_rejected
from harness import run_steps
from openpyxl.utils.datetime import CALENDAR_MAC_1904

import siftwell
from siftwell.formats.excel.workbook import filled_sheets


def save(path, sheets, *, epoch_1904=False, hidden=()):
    """A cell is a value, or a value and its number format."""
    sheets = sheets if isinstance(sheets, dict) else {"Data": sheets}
    is_old = path.suffix == ".xls"
    book = xlwt.Workbook() if is_old else openpyxl.Workbook()
    if is_old:
        book.dates_1904 = epoch_1904
    else:
        book.remove(book.active)
        book.epoch = CALENDAR_MAC_1904 if epoch_1904 else book.epoch
    for name, rows in sheets.items():
        sheet = book.add_sheet(name) if is_old else book.create_sheet(name)
        if name in hidden:
            sheet.visibility, sheet.sheet_state = 1, "hidden"
        for row, cells in enumerate(rows):
            for column, cell in enumerate(cells):
                value, format = cell if isinstance(cell, tuple) else (cell, "General")
                if not is_old:
                    sheet.cell(row + 1, column + 1, value).number_format = format
                elif value in ("#DIV/0!", "#REF!"):
                    sheet.row(row).set_cell_error(column, value)
                elif value is not None:
                    sheet.write(row, column, value, xlwt.easyxf(num_format_str=format))
    book.save(path)
    return path


@pytest.fixture(params=[".xlsx", ".xls"])
def book(request, folder):
    return folder / f"book{request.param}"


COLUMNS = {
    "times": ([(0.75, "hh:mm"), (0, "hh:mm")], ["18:00:00", "00:00:00"]),
    "dates": ([(44197, "dd/mm/yyyy")], ["2021-01-01"]),
    "midnight": ([(44197, "d-mmm h:mm"), (44197.5, "d-mmm h:mm")], ["2021-01-01 00:00:00", "2021-01-01 12:00:00"]),
    "before 1900": ([(-364, "yyyy-mm-dd"), (1, "yyyy-mm-dd")], ["1898-12-31", "1900-01-01"]),
    "time below zero": ([(-0.25, "h:mm"), (0, "h:mm"), (-5, "0.00")], ["-06:00:00", "00:00:00", "-5"]),
    "only a time below zero": ([(-0.25, "h:mm")], ["-06:00:00"]),
    "a phone number": ([(612345678, '0#" "##" "##" "##" "##')], ["06 12 34 56 78"]),
    "a code or a text": ([(4101, "00000;@")], ["04101"]),
    "durations": ([(1.5, "[h]:mm"), (0.25, "[h]:mm")], ["36:00:00", "06:00:00"]),
    "mixed": ([1, "n/a", 2.5, True, (44197, "yyyy-mm-dd")], ["1", "n/a", "2.5", "true", "2021-01-01"]),
    "errors": ([1, "#DIV/0!", "#REF!"], ["1", '"#DIV/0!"', '"#REF!"']),
    "zeros in text": (["04101", "90210"], ["04101", "90210"]),
    "zeros in the format": ([(4101, "00000"), (90210, "00000")], ["04101", "90210"]),
    "a code with dashes": ([(12345678, r"000\-00\-0000")], ["012-34-5678"]),
    "a format that would round": ([(1.5, "00000")], ["1.5"]),
    "noise": ([0.1 + 0.2, 19.99 * 3], ["0.3", "59.97"]),
    "long floats": ([0.1 + 0.7, 1 / 3], ["0.7999999999999999", "0.3333333333333333"]),
    "far from one": ([12345678901.25, 1e-7, 1e15], ["12345678901.25", "0.0000001", "1000000000000000"]),
    "words": (["NULL", "NA", " x "], ["NULL", "NA", " x "]),
    "dates typed as text": (["25/04/2019", (44197, "dd/mm/yyyy")], ["2019-04-25", "2021-01-01"]),
}  # fmt: skip


@pytest.mark.parametrize("name", COLUMNS)
def test_cells_mean_what_they_show(book, name):
    cells, expected = COLUMNS[name]
    assert as_csv(save(book, [["v"], *([cell] for cell in cells)])).splitlines() == ["v", *expected]


def test_columns_have_types_and_money_is_decimal(folder, engine):
    rows = [["n", "price", "ok", "at", "zip"], [1, 19.99, True, (0.5, "hh:mm"), "007"], [None, 5, False, None, "1"]]
    assert table(save(folder / "b.xlsx", rows), engine).to_pydict() == {
        "n": [1, None],
        "price": [Decimal("19.99"), Decimal("5.00")],
        "ok": [True, False],
        "at": [dt.time(12), None],
        "zip": ["007", "1"],
    }


def test_the_1904_epoch(book):
    rows = [["d", "t"], [(42735, "yyyy-mm-dd"), (0.75, "hh:mm")]]
    assert as_csv(save(book, rows, epoch_1904=True)) == "d,t\n2021-01-01,18:00:00\n"


def test_as_text_keeps_each_cell(book):
    save(book, [["n", "d"], [1.5, "25/04/2019"], [2, "26/04/2019"]])
    assert table(book, as_text=True).to_pydict() == {"n": ["1.5", "2"], "d": ["25/04/2019", "26/04/2019"]}


def test_a_locale_does_not_reread_numbers(book):
    save(book, [["a", "b", "c"], [1.234, 1.234, "1,5"], [2, "-", "1.000,5"]])
    columns = table(book, locale="de-DE", null_markers=["-"]).to_pydict()
    assert [values[0] for values in columns.values()] == [Decimal("1.234"), Decimal("1.234"), Decimal("1.5")]


TABLE = [["id", "name"], [1, "Ann"], [2, "Bo"]]


@pytest.mark.parametrize(
    ("rows", "settings"),
    [
        ([["Staff list"], [], *TABLE], {}),
        ([["Staff list"], ["Exported", (44197, "yyyy-mm-dd")], [], *TABLE], {}),
        ([[], [], *([None, None, *row] for row in TABLE)], {}),
        ([["Staff list"], [], *([None, *row] for row in TABLE)], {}),
        ([[None, None, None, None, "Draft"], [], *TABLE], {}),
        ([*TABLE, [], [" "]], {}),
        ([[], ["a", "b"], *TABLE], {"skip_rows": 2}),
        ([*TABLE, [], ["Total", 3], [], ["Printed today"]], {"footer_rows": 2}),
    ],
)
def test_what_surrounds_the_table_is_left_out(book, rows, settings):
    assert as_csv(save(book, rows), **settings) == "id,name\n1,Ann\n2,Bo\n"


def test_headings_and_blank_rows(book):
    save(book, [["a", "a", None, 2024], [1, 2, 3, 4], [], [5, 6, 7, 8]])
    assert as_csv(book) == "a,a_2,column_3,2024\n1,2,3,4\n,,,\n5,6,7,8\n"
    assert as_csv(book, header=False).startswith("column_1,column_2,column_3,column_4\na,a,,2024\n")
    assert as_csv(save(book, [["a", "b"]])) == "a,b\n"


def test_totals_stop_the_run(book):
    save(book, [["item", "n"], ["a", 1], ["Total", 1]])
    assert_refused(book, "line 3", "footer_rows")
    assert as_csv(book, footer_rows=0).endswith("Total,1\n")


def test_the_only_visible_sheet_with_data_is_read(book):
    save(book, {"Empty": [], "Lists": [["h"], [0]], "Jan": [["a"], [1]]}, hidden=["Lists"])
    assert as_csv(book) == "a\n1\n"
    assert notes(book) == "Passed over the hidden sheet 'Lists'."
    assert loaded(book).sources[0].detected["sheet"] == "Jan"
    assert (as_csv(book, sheet="jan"), as_csv(book, sheet="Lists")) == ("a\n1\n", "h\n0\n")
    assert_refused(book, "Did you mean 'Jan'?", sheet="Janu")
    assert_refused(book, "'Empty' is empty", sheet="Empty")


def test_of_several_sheets_none_is_left_out_unasked(book):
    save(book, {"About": [["Staff"]], "Q1": TABLE, "Q2": [["Name", "ID"], ["Cy", 3]], "Q3": []})
    assert_refused(book, "3 sheets with data: 'About', 'Q1', 'Q2'", "`sheet`")
    assert filled_sheets(book) == ["About", "Q1", "Q2"]
    assert as_csv(book, sheet="q*", lineage="sheet") == "id,name,source_sheet\n1,Ann,Q1\n2,Bo,Q1\n3,Cy,Q2\n"
    assert_refused(book, f"{book.name}/Q1", "columns differ", sheet="*")


def as_text_file(folder, rows):
    """As a spreadsheet saves it."""
    width = max(map(len, rows))
    lines = (",".join("" if cell is None else str(cell) for cell in [*row, *[None] * width][:width]) for row in rows)
    (folder / "book.csv").write_text("\n".join(lines) + "\n")
    return folder / "book.csv"


@pytest.mark.parametrize(
    ("rows", "settings", "expected"),
    [
        ([["who", "Sales", None], [None, "q1", "q2"], ["a", 1, 2]], {"skip_rows": 1}, "column_1,q1,q2\na,1,2\n"),
        ([["Sales", "Sales"], ["q1", "q2"], [1, 2]], {"skip_rows": 1}, "q1,q2\n1,2\n"),
        ([["Name", None, "Home", None], [*"abcd"], [*"efgh"]], {"skip_rows": 1}, "a,b,c,d\ne,f,g,h\n"),
        ([*TABLE, [], ["Source: the census"]], {"footer_rows": 1}, "id,name\n1,Ann\n2,Bo\n"),
        ([*TABLE, ["Total", 3], [], ["Printed today"]], {"footer_rows": 2}, "id,name\n1,Ann\n2,Bo\n"),
    ],
)  # fmt: skip
def test_a_second_header_row_or_a_footer_is_not_taken_for_data(folder, rows, settings, expected):
    for path in (save(folder / "book.xlsx", rows), as_text_file(folder, rows)):
        assert_refused(path, *(f"`{name}: {value}`" for name, value in settings.items()))
        assert as_csv(path, **settings) == expected


@pytest.mark.parametrize(
    ("rows", "count"),
    [
        ([["name", None], ["Ann", "n/a"], ["Bo", 1], ["Cy", 2]], 3),
        ([["name", None], ["Ann", "x"], ["Bo", "y"]], 2),
        ([["name", "age"], ["Ann Lee", 3], ["Bo Li"]], 2),
        ([["name", "age"], ["Cy Wu"], ["Ann Lee", 3], [], ["Bo Li"]], 4),
        ([["Sales"], [], ["shop", "2024-01-31", "2024-02-29"], ["York", 1, 2]], 1),
    ],
)
def test_tables_that_only_resemble_those_are_read(folder, rows, count):
    for path in (save(folder / "book.xlsx", rows), as_text_file(folder, rows)):
        assert table(path).num_rows == count


def test_the_zero_that_xlsxwriter_saves_for_a_formula_is_no_value(folder):
    def written(*results):
        with xlsxwriter.Workbook(folder / "b.xlsx") as book:
            sheet = book.add_worksheet()
            sheet.write(0, 0, "n")
            for row, result in enumerate(results, 1):
                sheet.write_formula(row, 0, "=ROW()-2", None, result)
        return folder / "b.xlsx"

    assert_refused(written(0, 0), "line 2", "never calculated")
    assert as_csv(written(0, 1)) == "n\n0\n1\n"


def test_text_cells_with_points_for_thousands_prove_no_number(book):
    save(book, [["typed", "stored"], ["1.200", 1.234], ["5", 5]])
    assert table(book).to_pydict() == {"typed": ["1.200", "5"], "stored": [Decimal("1.234"), 5]}


def test_errors_and_rejected_rows_give_the_row_of_the_sheet(book, engine):
    save(book, [[], ["Prices"], [], ["id", "n"], [1, 5], [2, "#DIV/0!"], [3, 7]])
    assert_refused(book, "line 6", "'#DIV/0!'", types={"n": "integer"})
    rows, [(line, _)] = with_rejected(book, engine, types={"n": "integer"})
    assert (rows, line) == ("id,n\n1,5\n3,7\n", 6)
    steps = source(book) | {"double": {"type": "transform", "input": "it", "set": {"n": "n * 2"}}}
    with pytest.raises(siftwell.DataError, match=r"line 6: '#DIV/0!' in column 'n' is not a number"):
        run_steps(book.parent, steps, ["double"])


@pytest.mark.parametrize(
    ("rows", "line"),
    [([["a", "b"], [1, 2], [3, "=A3*2"]], 3), ([["a"], [1], ["=A2*2"]], 3), ([["a"], [1, "=A2*2"]], 2)],
)
def test_a_formula_without_a_value_is_not_taken_for_an_empty_cell(folder, rows, line):
    assert_refused(save(folder / "b.xlsx", rows), f"line {line}", "never calculated")


def test_the_content_decides_where_the_ending_lies(folder):
    expected = "id,name\n1,Ann\n2,Bo\n"
    assert as_csv(save(folder / "a.xlsx", TABLE).rename(folder / "a.xls")) == expected
    assert as_csv(save(folder / "b.xls", TABLE).rename(folder / "b.csv")) == expected
    (folder / "c.xls").write_text(expected.replace(",", "\t"), encoding="utf-16")
    assert as_csv(folder / "c.xls") == expected
    (folder / "d.xls").write_text("<html><table><tr><td>1</td></tr></table></html>")
    assert_refused(folder / "d.xls", "HTML or XML")


@pytest.mark.parametrize("kept", [0.01, 0.3, 0.9])
def test_a_cut_off_workbook_is_refused(book, kept):
    data = save(book, [["a", "b"], *([n, f"row {n}"] for n in range(2000))]).read_bytes()
    book.write_bytes(data[: int(len(data) * kept)])
    assert_refused(book, "cut off")


def test_limits(folder):
    assert_refused(save(folder / "wide.xlsx", [list(range(5001))]), "5,001 columns")
    far = openpyxl.Workbook()
    far.active["A1"] = far.active["XFD1048576"] = 1
    far.save(folder / "far.xlsx")
    assert_refused(folder / "far.xlsx", "17,179,869,184 cells")
    with zipfile.ZipFile(save(folder / "big.xlsx", TABLE), "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", bytes(70 << 20))
    assert_refused(folder / "big.xlsx", "expands to 70 MB")


def stored_cells(path):
    """As another library reads them."""
    if path.suffix == ".xls":
        return [[cell.value for cell in row] for row in xlrd.open_workbook(path).sheet_by_index(0).get_rows()]
    rows = list(openpyxl.load_workbook(path).active.iter_rows())
    assert not [cell for row in rows for cell in row if cell.data_type == "f"]
    return [[cell.value for cell in row] for row in rows]


def test_text_is_never_written_as_a_formula(book):
    texts = ["=1+1", "+SUM(A1)", "@x", "{=A1}", "007", "https://example.org"]
    export(book.parent, pa.table({"=A2": texts}), book.name)
    assert stored_cells(book) == [[text] for text in ["=A2", *texts]]


def test_what_excel_would_change_is_written_as_text(book):
    columns = {
        "fits": ([999_999_999_999_999, 1], [999_999_999_999_999, 1]),
        "id": ([1234567890123456, 1], ["1234567890123456", "1"]),
        "money": ([Decimal("1.10"), Decimal("2.25")], [1.1, 2.25]),
        "long": ([Decimal("0.0000001234567890123456"), Decimal(0)], ["0.0000001234567890123456", 0]),
        "early": ([dt.date(1899, 12, 31), dt.date(2000, 1, 1)], ["1899-12-31", "2000-01-01"]),
        "fine": ([dt.time(1, 2, 3, 4), dt.time(1)], ["01:02:03.000004", "01:00:00"]),
        "infinite": ([float("inf"), 1.5], ["inf", "1.5"]),
        "nested": ([[1, 2], []], ["[1,2]", "[]"]),
    }
    export(book.parent, pa.table({name: given for name, (given, _) in columns.items()}), book.name)
    assert [list(cells[1:]) for cells in zip(*stored_cells(book), strict=True)] == [c for _, c in columns.values()]


def test_one_long_decimal_leaves_the_others_numbers(folder):
    (folder / "a.csv").write_text("a,b\n1234567890123.456,x\n,y\n2.5,\n")
    [note] = siftwell.convert("a.csv", "a.xlsx").notes
    assert stored_cells(folder / "a.xlsx")[1:] == [["1234567890123.456", "x"], [None, "y"], [2.5, None]]
    assert "1 number of 'a'" in note.text


def test_dates_are_written_as_dates(folder):
    row = {"d": dt.datetime(2024, 2, 29), "at": dt.datetime(2024, 2, 29, 1, 2, 3), "t": dt.time(18), "b": True}
    path = export(folder, pa.Table.from_pylist([row | {"d": row["d"].date()}]), "o.xlsx", sheet="Orders")
    assert stored_cells(path) == [list(row), list(row.values())]
    assert openpyxl.load_workbook(path).sheetnames == ["Orders"]


def test_xls_can_be_written_without_a_header(folder):
    path = export(folder, pa.table({"a": [1, 2], "b": ["x", "y"]}), "o.xls", header=False)
    assert stored_cells(path) == [[1, "x"], [2, "y"]]


@pytest.mark.parametrize(
    ("name", "columns", "settings", "message"),
    [
        ("o.xls", {"a": pa.arange(0, 65_536)}, {}, "65,536 rows, but a .xls sheet holds 65,535 below its header"),
        ("o.xlsx", {"a": pa.arange(0, 1_048_576)}, {}, "holds 1,048,575"),
        ("o.xls", {f"c{n}": [1] for n in range(257)}, {}, "257 columns"),
        ("o.xlsx", {"a": ["x", "😀" * 16_384]}, {}, "Row 2 has 32,768 characters in column 'a'"),
        ("o.xlsx", {"a": [1]}, {"sheet": "a/b"}, "cannot be named"),
        ("o.xlsx", {"a": [1]}, {"header": False}, "without its header"),
    ],
)
def test_what_a_sheet_cannot_hold_is_an_error(folder, name, columns, settings, message):
    with pytest.raises(siftwell.SiftwellError, match=message):
        export(folder, pa.table(columns), name, **settings)
    assert [path.name for path in folder.iterdir()] == ["flow.yaml"]
