"""Each limit in the manual, far exceeded, is refused by name in a process with little memory and time."""

import gzip
import json
import os
import subprocess
import sys
import zipfile
from functools import reduce

import pytest
import xlsxwriter

MEMORY, CPU_SECONDS = 1 << 30, 120  # for all cases together
RUNNER = f"""
import json, resource, sys
resource.setrlimit(resource.RLIMIT_DATA, ({MEMORY}, {MEMORY}))
resource.setrlimit(resource.RLIMIT_CPU, ({CPU_SECONDS}, {CPU_SECONDS}))
import siftwell
for flow in sys.argv[1:]:
    try:
        print(json.dumps(str(siftwell.run(flow, memory_limit="400MB"))), flush=True)
    except Exception as error:
        print(json.dumps(type(error).__name__ + ": " + str(error)), flush=True)
"""
LAYOUT = "COLUMN,START_POSITION,END_POSITION,LENGTH,TYPE\n"
SMALL = {"in.csv": "a,b\n1,2\n"}


def endless(start):
    """Its last line is longer than the memory, and takes no room on the disk."""

    def write(path):
        path.write_text(start)
        os.truncate(path, MEMORY + (1 << 28))

    return write


def far_corner(path):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "a")
        sheet.write("XFD1048576", "b")


def swollen(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(70 << 20))


def many_files(path):
    for number in range(5001):
        path.with_name(f"in{number}.csv").touch()


def flow(file="in.csv", source=None, step=None, out="out.csv", **top):
    steps = {"in": {"type": "source", "file": file, **(source or {})}} | (
        {"it": {"input": "in", **step}} if step else {}
    )
    steps["out"] = {"type": "export", "input": list(steps)[-1], "file": out}
    return {"flow.yaml": json.dumps({"steps": steps, **top})}


def reading(name, content, **settings):
    return {name: content, **flow(name, settings)}


def computing(formula, **top):
    return SMALL | flow(step={"type": "transform", "add": {"x": formula}}, **top)


def calls(count, formula):
    """Functions of which each calls the one before it."""
    bodies = ["x + 1", *(formula.format(f"f{number}") for number in range(count))]
    return {f"f{number}": {"parameters": ["x"], "formula": body} for number, body in enumerate(bodies)}


def wide(count):
    return ",".join(f"c{number}" for number in range(count)) + "\n"


ALIASES = "a0: &a0 [x, x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(25))
CASES = {
    "columns of text": ("5,000", lambda: reading("in.csv", wide(50_000))),
    "keys of JSON": ("5,000", lambda: reading("in.json", json.dumps([dict.fromkeys(range(50_000))]))),
    "columns of a layout": (
        "5,000",
        lambda: reading("in.dat", "x", layout="l.csv") | {"l.csv": LAYOUT + "a,1,1,1,DATE\n" * 50_000},
    ),
    "a first line": ("16,777,216", lambda: reading("in.csv", endless("a,b\n1,2"), encoding="utf-8")),
    "a late line": ("16,777,216", lambda: reading("in.csv", endless("a,b\n" + "1,2\n" * 1000 + "3,4"))),
    "a JSON record": ("16,777,216", lambda: reading("in.jsonl", endless('{"a": 1}\n' * 2 + '{"a": "'))),
    "a fixed-width line": (
        "16,777,216",
        lambda: reading("in.dat", endless("text\nmore"), layout="l.csv") | {"l.csv": LAYOUT + "a,1,1,1,DATE\n"},
    ),
    "nesting in JSON": ("50 levels", lambda: reading("in.json", '{"a":' * 1_000_000)),
    "a sheet's rectangle": ("100,000,000", lambda: reading("in.xlsx", far_corner)),
    "a workbook's expansion": ("200 times", lambda: reading("in.xlsx", swollen)),
    "an archive's expansion": ("200 times", lambda: reading("in.csv.gz", gzip.compress(b"1\n" * (1 << 22)) * 500)),
    "layers of packing": ("4", lambda: reading("in.gz", reduce(lambda data, _: gzip.compress(data), range(50), b"a"))),
    "files of a pattern": ("5,000", lambda: {"in": many_files} | flow("in*.csv")),
    "rows of .xls": ("65,535", lambda: {"in.csv": "a\n" + "x\n" * 100_000} | flow(out="out.xls")),
    "columns of .xls": ("256", lambda: {"in.csv": wide(300)} | flow(out="out.xls")),
    "rows of .xlsx": ("1,048,575", lambda: {"in.csv": "a\n" + "x\n" * 1_100_000} | flow(out="out.xlsx")),
    "a cell of a sheet": ("32,767", lambda: {"in.csv": "a\n" + "x" * 100_000} | flow(out="out.xlsx")),
    "a workflow's size": ("2 MB", lambda: {"flow.yaml": endless("steps: {}\n# ")}),
    "a workflow's nesting": ("40", lambda: {"flow.yaml": "steps: " + "[" * 100_000}),
    "a workflow's aliases": ("200,000", lambda: {"flow.yaml": ALIASES}),
    "a workflow's steps": ("1,000", lambda: {"flow.yaml": json.dumps({"steps": {f"s{n}": {} for n in range(1001)}})}),
    "a formula's length": ("100,000", lambda: computing("a+" * 100_000 + "a")),
    "a formula's nesting": ("25", lambda: computing("(" * 10_000 + "a" + ")" * 10_000)),
    "the parts of calls": ("5,000", lambda: computing("f18(a)", functions=calls(18, "{0}(x) + {0}(x) + {0}(x)"))),
    "the depth of calls": ("20", lambda: computing("f100(a)", functions=calls(100, "{}(x)"))),
    "included files": (
        "50",
        lambda: SMALL | flow(include=["0.yaml"]) | {f"{n}.yaml": f"include: [{n + 1}.yaml]" for n in range(200)},
    ),
    "pivoted columns": (
        "1,000",
        lambda: (
            {"in.csv": "k,a,b\n" + "".join(f"1,n{number},1\n" for number in range(50_000))}
            | flow(step={"type": "rows_to_columns", "by": ["k"], "names_from": "a", "values_from": "b"})
        ),
    ),
}


@pytest.fixture(scope="module")
def answers(tmp_path_factory):
    folders = [tmp_path_factory.mktemp("limit") for _ in CASES]
    for folder, (_, files) in zip(folders, CASES.values(), strict=True):
        for name, content in files().items():
            if callable(content):
                content(folder / name)
            else:
                (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    # The cap counts what threads and allocators reserve, too.
    frugal = {"SIFTWELL_THREADS": "2", "OMP_NUM_THREADS": "1", "ARROW_DEFAULT_MEMORY_POOL": "system"}
    environment = os.environ | frugal | {"SIFTWELL_HOME": str(tmp_path_factory.mktemp("home"))}
    command = [sys.executable, "-c", RUNNER, *(folder / "flow.yaml" for folder in folders)]
    printed = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True).stdout.splitlines()
    said = zip(CASES, folders, map(json.loads, printed), strict=False)
    return {name: (text.replace(str(folder), ""), list(folder.glob("out*"))) for name, folder, text in said}


@pytest.mark.parametrize("name", CASES)
def test_a_limit_is_named_and_nothing_is_written(answers, name):
    message, written = answers[name]
    assert message.startswith(("DataError", "WorkflowError")) and CASES[name][0] in message, message
    assert not written
