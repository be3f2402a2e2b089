"""Other people's files give their known answers through `convert`."""

import csv
import datetime as dt
import json
import re
from decimal import Decimal

import pytest
from conftest import SHARED
from typer.testing import CliRunner

from siftwell.cli import app

FILES = SHARED / "data" / "files"
MANIFEST = json.loads((FILES / "manifest.json").read_text(encoding="utf-8")) if FILES.is_dir() else []
RAW_TEXT = ("csv", "tsv", "psv", "fixed")  # the answers are the cells as written; for other formats, their values


def arguments(options):
    for name, value in options.items():
        if name == "header":
            yield from [] if value else ["--no-header"]
        else:
            yield from ["--" + name.replace("_", "-"), str(FILES / value if name == "layout" else value)]


def value_of(text):
    if re.fullmatch(r"-?\d+\.\d+", text):
        return Decimal(text)
    return dt.datetime.fromisoformat(text) if re.fullmatch(r"\d{4}-\d\d-\d\d[T ][\d:]{8}", text) else text


@pytest.mark.parametrize("as_text", [False, True], ids=["typed", "text"])
@pytest.mark.parametrize("known", MANIFEST, ids=lambda known: known["file"])
def test_a_public_file_gives_its_answers(known, as_text, folder):
    options = [*arguments(known["options"]), "--exact", *["--as-text"] * as_text]
    done = CliRunner().invoke(app, ["convert", str(FILES / known["file"]), "out.csv", *options])
    assert done.exit_code == 0, done.output
    with open("out.csv", encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)

    assert len(rows) == known["rows"]
    columns, places = known["columns"], range(len(header))
    if known["format"] == "metro2":  # listed by meaning, and only those that the file fills
        places = [header.index(re.sub("[A-Z]", r"_\g<0>", name).lower()) for name in columns]
    elif isinstance(columns, int):
        assert len(header) == columns
    else:
        assert header == [name or ours for name, ours in zip(columns, header, strict=True)]
    for row, column, text in known["cells"]:
        if known["format"] not in RAW_TEXT:
            assert value_of(rows[row][places[column]]) == value_of(text)
        elif as_text:
            assert rows[row][column] == text
