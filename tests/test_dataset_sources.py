"""Loading files into datasets: each once, by its source's settings."""

import os
import zipfile
from decimal import Decimal
from pathlib import Path

import openpyxl
import pytest
from batches import column, filled, load

import siftwell
from siftwell import DataError, Dataset, WorkflowError

pytestmark = pytest.mark.usefixtures("folder")


def test_a_file_that_changes_during_its_load_is_refused(folder):
    with pytest.raises(DataError, match="changed while it was read"):
        load(Dataset("d"), "a\n1\n", watch=lambda progress: (folder / "batch.csv").write_text("a\n1\n2\n"))
    assert not Dataset("d").exists()


def test_each_source_has_its_own_settings(catalog):
    dataset = Dataset("d")
    load(dataset, "a\n01/02/2024\n", locale="en-GB", password="hunter2")
    load(dataset, "a\n01/02/2024\nNA\n", source="us", locale="en-US", null_markers="NA")
    load(dataset, "a\n03/04/2024\n")
    dataset.set_source("US", default=True, external_label="us-drop", null_markers=None)
    load(dataset, "a\n05/06/2024\n")
    assert [day and day.month for day in column(dataset.read())] == [2, 1, None, 4, 5]
    assert [batch.source for batch in dataset.batches()] == ["default", "us", "default", "us"]
    assert [source.settings for source in dataset.sources()] == [{"locale": "en-GB"}, {"locale": "en-US"}]
    with pytest.raises(WorkflowError, match="is the default"):
        dataset.delete_source("us")
    with pytest.raises(WorkflowError, match="Did you mean 'delimiter'"):
        dataset.set_source("us", delimeter=";")


def test_a_source_remembers_where_its_password_is(monkeypatch):
    monkeypatch.setenv("THE_PASSWORD", "hunter2")
    for number in (1, 2):
        Path("plain.csv").write_text(f"a\n{number}\n")
        siftwell.convert("plain.csv", f"{number}.zip", out_password="hunter2")
    Dataset("d").load("1.zip", password={"env": "THE_PASSWORD"})
    Dataset("d").load("2.zip")
    assert column(Dataset("d").read()) == [1, 2]
    assert b"hunter2" not in Path(os.environ["SIFTWELL_HOME"], "catalog.sqlite").read_bytes()


def test_a_pattern_is_one_batch_whose_rows_know_their_files(folder):
    (folder / "p1.csv").write_text("a\n1\n")
    (folder / "p2.csv").write_text("a\n2\n3\n")
    assert [len(Dataset("d").load("p*.csv").outputs) for _ in range(2)] == [1, 0]
    rows = Dataset("d").read(lineage=["file", "line"]).to_pylist()
    assert [(Path(row["source_file"]).name, row["source_line"]) for row in rows] == [
        ("p1.csv", 2),
        ("p2.csv", 2),
        ("p2.csv", 3),
    ]


def test_a_pattern_adds_only_the_files_that_are_new(folder):
    (folder / "p1.csv").write_text("a\n1\n")
    growing, replaced = Dataset("d"), Dataset("s").create(single_batch=True)
    for dataset in (growing, replaced):
        dataset.load("p1.csv")
    for name, number in [("p2.csv", 2), ("p2 (copy).csv", 2), ("p3.csv", 3)]:
        (folder / name).write_text(f"a\n{number}\n")
    assert "Left out 2 files" in growing.load("p*.csv").notes[0].text
    assert not growing.load("p3.csv").outputs
    assert not growing.load("p*.csv").outputs
    replaced.load("p*.csv")
    assert column(growing.read()) == column(replaced.read()) == [1, 2, 3]
    growing.load("p*.csv", again=True)
    assert growing.read().num_rows == 7


def test_a_file_is_known_by_its_unpacked_content(folder):
    dataset = filled("a\n1\n")
    siftwell.convert("batch.csv", "sent.csv.aes", password="p")
    assert not dataset.load("sent.csv.aes", password="p").outputs
    with zipfile.ZipFile("both.zip", "w") as archive:
        archive.writestr("x.csv", "a\n2\n")
        archive.writestr("y.csv", "a\n3\n")
    for member in ("x.csv", "y.csv", "*.csv"):
        dataset.load("both.zip", member=member)
    assert column(dataset.read()) == [1, 2, 3]


def test_numbers_typed_as_text_among_those_of_a_sheet_are_stored_as_numbers():
    book = openpyxl.Workbook()
    for cell in ("a", 1.5, "(3.25)", "1,000.5"):
        book.active.append([cell])
    book.save("book.xlsx")
    Dataset("d").load("book.xlsx")
    assert column(Dataset("d").read()) == [Decimal("1.5"), Decimal("-3.25"), Decimal("1000.5")]


def test_each_sheet_of_a_pattern_counts_by_itself():
    book = openpyxl.Workbook()
    for number, name in enumerate("xyz"):
        sheet = book.create_sheet(name)
        sheet["A1"], sheet["A2"] = "a", number
    book.save("book.xlsx")
    for sheet in ("x", "y", "*"):
        Dataset("d").load("*.xlsx", sheet=sheet)
    assert Dataset("d").read(lineage=["sheet"]).to_pydict() == {"a": [0, 1, 2], "source_sheet": ["x", "y", "z"]}
