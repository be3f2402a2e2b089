"""Delimited text: Python's csv module is the judge, and the way in which a table is saved does not matter."""

import codecs
import csv
import datetime as dt
import io
import itertools
import random

import pytest
from harness import run_steps, write_workflow

import siftwell
from siftwell.formats.delimited import head, numbered, seams

PIECES = [
    "a",
    "b7",
    "é",
    "漢",
    " ",
    "  ",
    ",",
    ";",
    "\t",
    '"',
    '""',
    "'",
    "\\",
    "#",
    "\n",
    "\r\n",
    "\r",
    "\0",
    "\ufeff",
]
JUNK = ['x"y', ' "x"', '"x" ', '"x"y', '"x', 'x"', '""', '"""', '" "', " ", "\\", '"x""', '"x" "y"', '  ""']


def load(folder, content, ports=("it",), **settings):
    (folder / "in.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    flow = write_workflow(folder, {"it": {"type": "source", "file": "in.csv", **settings}})
    tables = siftwell.run(flow, outputs=ports).tables
    rows = [[list(row.values()) for row in tables[port].to_pylist()] for port in ports]
    return rows if len(ports) > 1 else rows[0]


def written(rows, **dialect):
    """A line break in a cell is quoted whichever kind ends the lines."""
    ending, lines = dialect.pop("lineterminator", "\n"), []
    for row in rows:
        csv.writer(line := io.StringIO(newline=""), **dialect).writerow(row)
        lines.append(line.getvalue().removesuffix("\r\n") + ending)
    return "".join(lines)


def judged(text, width, delimiter):
    """The rows that fit, and the lines that do not. A broken quote costs only its own line."""
    lines, rows, misfits, at = io.StringIO(text, newline="").readlines(), [], [], 1
    while at < len(lines):
        reader = csv.reader(itertools.islice(lines, at, None), delimiter=delimiter, strict=True)
        try:
            cells, taken = next(reader), reader.line_num
        except csv.Error:
            cells, taken = None, 1
        if cells and len(cells) == width:
            rows.append([cell or None for cell in cells])
        elif cells is None or len(cells) > 1 or lines[at].strip(" \t\r\n\0"):
            misfits.append([at + 1, "".join(lines[at : at + taken]).rstrip("\r\n")])
        at += taken
    return rows, misfits


@pytest.fixture
def small_steps(monkeypatch):
    """So that short files go the ways of long ones: past the sample, and across blocks."""
    monkeypatch.setattr(head, "SAMPLE_ROWS", 1)
    monkeypatch.setattr(numbered, "_BLOCK", 40)


def random_file(seed, junk):
    chance = random.Random(seed)
    width, delimiter = chance.randint(2, 4), chance.choice(",;\t|")
    endings = chance.choice([["\n"], ["\r\n"], ["\r"], ["\n", "\r\n", "\r"]])
    pieces = chance.sample(PIECES, 5)
    lines = [delimiter.join(cells) + endings[0] for cells in ("abcd"[:width], "1234"[:width], "5678"[:width])]
    for _ in range(chance.randint(1, 12)):
        cells = ["".join(chance.choices(pieces, k=chance.randint(0, 3))) for _ in range(width)]
        quoting = chance.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
        lines.append(written([cells], delimiter=delimiter, quoting=quoting, lineterminator=chance.choice(endings)))
    if junk:
        cells = [
            chance.choice([*JUNK, *"xxxxx", "", ""]) for _ in range(width + chance.choice([-2, -1, 0, 0, 0, 0, 1]))
        ]
        lines.insert(chance.randint(3, len(lines)), delimiter.join(cells) + endings[0])
    last = delimiter.join("z" * width) + chance.choice(["", endings[0]])
    return "".join(lines) + last, width, delimiter


def agrees_with_python(folder, text, width, delimiter):
    settings = {"delimiter": delimiter, "quote": '"', "escape": '"', "skip_rows": 0, "as_text": True}
    rows, misfits = judged(text, width, delimiter)
    loaded, rejected = load(folder, text, ("it", "it.rejected"), **settings)
    assert (loaded, [row[:2] for row in rejected]) == (rows, misfits), text[-500:]
    if misfits:
        with pytest.raises(siftwell.DataError, match=f"line {misfits[0][0]}:"):
            load(folder, text, **settings)


@pytest.mark.parametrize("careful", [False, True])
@pytest.mark.parametrize("seed", range(25))
def test_random_files_are_read_as_python_reads_them(folder, small_steps, seed, careful):
    text, width, delimiter = random_file(seed, junk=seed % 3)
    if careful:  # a short line is something that the engine refuses
        text = text.replace("z" + delimiter, "\nshort\nz" + delimiter, 1)
    agrees_with_python(folder, text, width, delimiter)


@pytest.mark.parametrize("cell", JUNK)
def test_an_odd_quote_is_read_as_python_reads_it(folder, small_steps, cell):
    agrees_with_python(folder, f"a,b\n1,2\n3,4\n{cell},5\n6,7\n", 2, ",")
    agrees_with_python(folder, f"a,b\n1,2\n3,4\n5,{cell}\n6,7\n", 2, ",")


@pytest.mark.parametrize("late", ["1,2,3", '1,"open', "1,2\r", '1, "x"'])
def test_an_irregular_line_late_in_a_large_file(folder, late):
    """Past the engine's first buffer, where its threads have to guess at which byte a row starts."""
    rows = f'{"x" * 1000},"two\n{"y" * 1000},lines"\n' * 4500
    agrees_with_python(folder, f"a,b\n{rows}{late}\n3,4\n", 2, ",")


def total(folder, text, column):
    (folder / "in.csv").write_text(text)
    steps = {
        "in": {"type": "source", "file": "in.csv"},
        "it": {"type": "group", "input": "in", "aggregates": {"total": f"sum({column})"}},
    }
    return run_steps(folder, steps, ["it"])[1]["it"].split()[1]


def test_a_late_fraction_is_not_rounded(folder):
    assert total(folder, "qty\n" + "4\n" * 30_000 + "2.6\n", "qty") == "120002.6"


def test_many_decimal_commas(folder):
    assert total(folder, "item;price\n" + "pen;1,50\n" * 3000, "price") == "4500.00"


def test_rows_that_gain_a_field_part_of_the_way_down(folder):
    text = "a,b\n" + "1,2\n" * 30_000 + "1,2,3\n" * 30_000
    with pytest.raises(siftwell.DataError, match=r"line 30002: The line has 3 fields"):
        load(folder, text)
    rows, rejected = load(folder, text, ("it", "it.rejected"))
    assert (len(rows), len(rejected), rejected[0][0]) == (30_000, 30_000, 30_002)


def test_an_accent_late_in_a_large_file(folder):
    text = "a,b\n" + f"1,{'x' * 1000}\n" * 5000 + "2,Zürich\n"
    assert load(folder, text.encode("cp1252"))[-1] == [2, "Zürich"]


def test_a_stray_byte_does_not_garble_utf8(folder):
    with pytest.raises(siftwell.DataError, match="line 3: The text is not valid utf-8"):
        load(folder, "a,b\n1,Zürich\n".encode() + "2,Genève\n".encode("cp1252"))


TABLE = [
    ["id", "name", "zip", "amount", "since"],
    ["1", "José García", "04101", "1234.50", "2021-03-25"],
    ["2", 'Smith, Ann "Jo"', "90210", "-20.00", "2020-12-01"],
    ["3", "Zoë; Müller", "", "0.75", ""],
    ["4", "O'Neil", "10115", "15000.25", "2019-07-04"],
]
MARKS = [("", "."), (",", "."), ("", ","), (".", ","), (" ", ","), ("'", ".")]  # for thousands, and for decimals
DATES = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%b-%Y", "%d %B %Y", "%b %d, %Y", "%Y/%m/%d", "%d/%m/%y"]
TITLES = [[], [["Customers"]], [["Customers, by id"], []], [["Customers", "", "", "", ""], [""] * 5], [[], []]]
ENCODINGS = [(b"", "utf-8"), (codecs.BOM_UTF8, "utf-8"), (b"", "cp1252"), (codecs.BOM_UTF16_BE, "utf-16-be")]


@pytest.mark.parametrize("seed", range(40))
def test_the_same_table_saved_in_another_way(folder, seed):

    chance = random.Random(seed)
    marks, date = str.maketrans(dict(zip(",.", chance.choice(MARKS), strict=True))), chance.choice(DATES)
    rows = [
        [*rest, f"{float(amount):,.2f}".translate(marks), since and f"{dt.date.fromisoformat(since):{date}}"]
        for *rest, amount, since in TABLE[1:]
    ]
    for _ in range(chance.randint(0, 2)):
        rows.insert(chance.randint(0, len(rows)), [])
    header = list(map(chance.choice([str, str.upper, str.title, " {} ".format]), TABLE[0]))
    text = written(
        [*chance.choice(TITLES), header, *rows],
        delimiter=chance.choice(",;\t|"),
        lineterminator=chance.choice(["\n", "\r\n", "\r"]),
        quoting=chance.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    )
    mark, encoding = chance.choice(ENCODINGS)
    (folder / "in.csv").write_bytes(mark + text.encode(encoding))
    steps = {
        "in": {"type": "source", "file": "in.csv"},
        "it": {"type": "filter", "input": "in", "where": "id > 0 and amount < 20000"},
    }
    result = run_steps(folder, steps, ["it"])[1]["it"]
    assert result.partition("\n")[2] == written(TABLE[1:]), text
    assert result.partition("\n")[0].lower().replace(" ", "") == ",".join(TABLE[0])


@pytest.mark.parametrize(
    ("text", "where", "ambiguity"),
    [
        ("d;n\n03/04/2019;1\n05/06/2019;2\n", "year(d) = 2019", "whether the day or the month comes first"),
        ("d;n\nx;1.234\ny;2.345\n", "n > 2", "a decimal mark or a thousands mark"),
        ("d\tn\nx\t1.200\ny\t5\nz\t31.000\n", "n > 2", "a decimal mark or a thousands mark"),
        ("d|n\n0,5|1.234\n7|2.345\n", "n > 2", "a decimal mark or a thousands mark"),
        ("d,n\n25.04.2019,1.234\n", "n > 2", "a decimal mark or a thousands mark"),
        ("d|n\nx|1,234\ny|2,345\n", "n > 2", "a decimal mark or a thousands mark"),
    ],
)
def test_a_table_with_two_readings_names_them(folder, text, where, ambiguity):
    (folder / "in.csv").write_text(text)
    steps = {"in": {"type": "source", "file": "in.csv"}, "it": {"type": "filter", "input": "in", "where": where}}
    with pytest.raises(siftwell.DataError, match=f"line 2: .*{ambiguity}.* Set `locale`"):
        run_steps(folder, steps, ["it"])


@pytest.mark.parametrize(
    ("ending", "odd"), [("\n", "7,8,9\n"), ("\n", "7,8\r\n"), ("\r\n", "7,8\r\r\n"), ("\n", "7\n")]
)
def test_no_row_is_lost_where_the_engine_starts_its_last_piece(folder, ending, odd):
    start = "a,b" + ending + f"1,{'x' * 4000}{ending}" * 520 + "2,"
    start += "y" * (seams.PIECE_BYTES + 2 - len(start + ending)) + ending
    agrees_with_python(folder, f"{start}{odd}3,4{ending}5,6{ending}", 2, ",")


@pytest.mark.parametrize("seed", range(3))
def test_lines_in_a_cell_are_no_rows_wherever_the_engine_cuts(folder, seed):
    dice = random.Random(seed)
    cells = [f"Order {n}\r\npen,blue,3,box,paid\r\nthanks" if dice.random() < 0.7 else "none" for n in range(70_000)]
    text = written([["id", "note"], *enumerate(cells)], lineterminator="\r\n")
    rows, rejected = load(folder, text, ("it", "it.rejected"), lineage=["line"])
    assert ([row[1] for row in rows], rejected) == (cells, [])


def test_a_rejected_repeat_of_the_header_has_no_say_in_the_types(folder):
    rows, rejected = load(folder, "id,amount\n1,2\nid,amount\n3,4\n", ("it", "it.rejected"))
    assert (rows, len(rejected)) == ([[1, 2], [3, 4]], 1)


def test_a_long_last_line_is_not_lost(folder):
    assert len(load(folder, "a,b\n" + "1,2\n" * 1000 + "3," + "x" * (5 << 20) + "\n")) == 1001
