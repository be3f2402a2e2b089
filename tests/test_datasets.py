"""Datasets from Python, from workflows and from the command line."""

import csv
import datetime as dt
import hashlib
import io
import json
import os
import zipfile
from decimal import Decimal
from pathlib import Path

import openpyxl
import pyarrow
import pytest
from harness import NOW, run_steps, write_workflow
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

import siftwell
from siftwell import DataError, Dataset, Environment, SchemaChanged, Space, View, WorkflowError

pytestmark = pytest.mark.usefixtures("folder")


def load(dataset, text, **settings):
    Path("batch.csv").write_bytes(text.encode())
    return dataset.load("batch.csv", **settings)


def filled(*texts, name="d", space=None, **details):
    dataset = Dataset(name, space).create(**details)
    for text in texts:
        load(dataset, text)
    return dataset


def column(table, name="a"):
    return table[name].to_pylist()


def types(dataset):
    return {one.name: one.shown_type for one in dataset.columns()}


def stored_files():
    return sorted(path for path in Path(os.environ["SIFTWELL_HOME"], "datasets").rglob("*") if path.is_file())


def test_types_are_pinned_and_stored(catalog):
    dataset = filled("i,p,d,t,b,z,e\n1,1.50,2024-01-31,2024-01-31T10:00:00,true,007,\n")
    assert types(dataset) == {
        "i": "integer", "p": "decimal", "d": "date", "t": "datetime", "b": "boolean", "z": "text", "e": "unknown"
    }  # fmt: skip
    expected = [1, Decimal("1.50"), dt.date(2024, 1, 31), dt.datetime(2024, 1, 31, 10), True, "007", None]
    assert list(dataset.read().to_pylist()[0].values()) == expected
    [batch] = dataset.batches()
    assert not any(part.as_written for part in batch.layout.parts)
    assert batch.content_hash == hashlib.sha256(Path("batch.csv").read_bytes()).hexdigest()


CELLS = ["", "1", "-7", "007", "+1", "1.1", "1.10", "0.5", "12.25", "1e5", "9" * 19, "x", "NA", "true", "2024-01-31"]


@settings(
    max_examples=10, phases=[Phase.generate], deadline=None, derandomize=True, suppress_health_check=list(HealthCheck)
)
@given(
    st.lists(
        st.lists(st.lists(st.sampled_from(CELLS), min_size=6, max_size=6), min_size=1, max_size=2),
        min_size=1,
        max_size=3,
    )
)
def test_whatever_is_accepted_comes_back_as_it_was_written(batches):
    dataset, texts = Dataset(os.urandom(4).hex()), []
    for rows in batches:
        texts.append("".join(f"k,{','.join(row)}\n" for row in rows))
        load(dataset, "k,a,b,c,d,e,f\n" + texts[-1], accept=True, again=True, skip_rows=0)
    dataset.write("out.csv", overwrite=True)
    assert Path("out.csv").read_text() == "k,a,b,c,d,e,f\n" + "".join(texts)


def test_declared_types_convert_strictly(catalog):
    dataset = Dataset("d").create({"n": "integer", "p": "decimal(5,2)", "later": None})
    assert dataset.read().num_rows == 0
    load(dataset, "n,p,later\n007,1.5,3\n")
    assert dataset.read().to_pylist() == [{"n": 7, "p": Decimal("1.50"), "later": 3}]
    with pytest.raises(SchemaChanged, match=r"line 2.*'p' \(decimal\(5,2\) → decimal\).*'1.255'"):
        load(dataset, "n,p,later\n1,1.255,4\n", locale="en-GB")
    assert dataset.decide(accept="p") is None
    load(dataset, "n,p,later\n1,1.255,4\n", locale="en-GB")
    assert column(dataset.read(), "p") == [Decimal("1.5"), Decimal("1.255")]


def test_a_table_with_nested_values():
    table = pyarrow.table({"list": [[1, 2], None], "record": [{"x": "a"}, {"x": None}], "float": [0.1, 1e300]})
    dataset = Dataset("d")
    assert [len(dataset.load(table).outputs) for _ in range(2)] == [1, 0]
    assert dataset.read().to_pylist() == table.to_pylist()
    other = table.set_column(0, "list", pyarrow.array([["a"], []]))
    with pytest.raises(SchemaChanged):
        dataset.load(other)
    dataset.load(other, accept=True)
    assert column(dataset.read(), "list") == ["[1,2]", None, '["a"]', "[]"]


def test_numbers_inside_lists_and_records_widen_like_others(folder, engine):
    def load_json(price, count, **settings):
        Path("in.json").write_text(f'[{{"lines": [{{"price": {price}, "n": {count}}}]}}]')
        Dataset("d").load("in.json", **settings)

    for price in ("1.5", "2.25", "3"):
        load_json(price, 1)
    with pytest.raises(SchemaChanged):
        load_json("4", 0.5)
    load_json("4", 0.5, accept=True)
    flow = write_workflow(folder, {"it": {"type": "source", "dataset": "d"}})
    rows = column(siftwell.run(flow, outputs=["it"], engine=engine).to_arrow("it"), "lines")
    assert [(row["price"], row["n"]) for [row] in rows] == [(1.5, 1), (2.25, 1), (3, 1), (4, 0.5)]


def test_a_schema_change_waits_and_each_outcome_is_an_event(catalog):
    dataset = filled("a,b,secret\n1,2,3\n")
    changed = "a,c,d\nx,5,6\n"
    with pytest.raises(SchemaChanged) as raised:
        load(dataset, changed)
    assert raised.value.change == dataset.info().change
    assert (len(dataset.batches()), len(stored_files())) == (1, 1)
    rest = dataset.decide(accept=["a", "c"], exclude=["d"])
    assert (rest.new, rest.missing, rest.retyped) == ({}, ("b", "secret"), {})
    assert dataset.decide(optional="b", exclude="secret") is None
    load(dataset, changed)
    assert dataset.read().to_pydict() == {"a": ["1", "x"], "b": [2, None], "c": [None, 5]}
    log = [(event.kind.removeprefix("dataset."), event.details) for event in dataset.events()][-4:]
    assert [kind for kind, _ in log] == ["schema_change_waiting", "schema_changed", "schema_changed", "loaded"]
    assert log[1][1] == {"added": ["c"], "retyped": ["a"], "excluded": ["d"]}
    assert log[3][1]["missing_optional"] == ["b"]
    load(dataset, "a,c,secret\ny,1,new\n", accept=["secret"])
    assert column(dataset.read(), "secret") == [None, None, "new"]  # what was removed does not come back


def test_a_single_batch_is_replaced_and_may_be_read_again_another_way(catalog):
    dataset = filled("a,gone\n1,1\n", "a,gone\n3,2\n", single_batch=True)
    assert (column(dataset.read()), len(stored_files())) == ([3], 1)
    load(dataset, "a\n03/04/2024\n", accept=True, types={"a": "text"})
    assert load(dataset, "a\n03/04/2024\n").outputs == []
    load(dataset, "a\n03/04/2024\n", accept=True, types={"a": "date"}, locale="en-GB")
    assert dataset.read().to_pydict() == {"a": [dt.date(2024, 4, 3)]}


def test_limits_on_batches(catalog):
    dataset = filled("a\n1\n", "a\n2\n", "a\n3\n", max_batches=2)
    assert [batch.number for batch in dataset.batches()] == [2, 3]
    dataset.delete_batches(3)
    dataset.edit(max_batches=None, max_age_days=30)
    load(dataset, "a\n4\n", now=dt.datetime.now(dt.UTC) - dt.timedelta(days=31))
    assert (column(dataset.read()), len(stored_files())) == ([2], 2)
    assert [batch.number for batch in dataset.purge()] == [4]
    assert stored_files() == [dataset.batches()[0].path]
    dataset.delete()
    assert stored_files() == []


def test_batches_are_chosen_by_time(folder):
    dataset = Dataset("d")
    for number, day in enumerate(["2024-03-31", "2024-05-01", "2024-05-15T12:30", "2024-06-09", "2024-06-10"], 1):
        load(dataset, f"a\n{number}\n", now=dt.datetime.fromisoformat(day))
    choices = {
        "5": "latest",
        "45": {"within": "7 days"},
        "345": {"within": "1 month"},
        "135": {"one_per": "month"},
        "15": {"one_per": "quarter"},
        "35": {"one_per": "month", "last": 2},
        "24": {"ids": [4, 2]},
        "": {"within": "12 hours"},
    }
    steps = {f"s{key}": {"type": "source", "dataset": "d", "batches": choice} for key, choice in choices.items()}
    assert dt.datetime(2024, 6, 15, 12, 30) == NOW
    assert ["".join(text.split()[1:]) for text in run_steps(folder, steps, steps)[1].values()] == list(choices)


def test_a_batch_is_processed_once_by_each_workflow_and_only_on_success(catalog, folder):
    dataset = filled("a\n1\n", "a\n-2\n")
    steps = {"new": {"type": "source", "dataset": "d", "batches": "unprocessed"}}
    gate = {"type": "validate", "input": "new", "gate": True, "rules": [{"name": "r", "check": "a > 0"}]}
    with pytest.raises(siftwell.GateClosed):
        run_steps(folder, steps | {"gate": gate}, ["new"])
    assert [run_steps(folder, steps, ["new"])[1]["new"] for _ in range(2)] == ["a\n1\n-2\n", "a\n"]
    load(dataset, "a\n3\n")
    assert run_steps(folder, steps, ["new"])[1]["new"] == "a\n3\n"
    assert column(dataset.read(batches="unprocessed", processed_by="another")) == [1, -2, 3]
    with pytest.raises(WorkflowError, match="processed_by"):
        dataset.read(batches="unprocessed")


def test_a_run_reads_and_deletes_just_the_batches_that_it_began_with(catalog, folder, engine):
    dataset = filled("a\n1\n", "a\n2\n", allow_batch_deletion=True)

    def meanwhile(progress):
        dataset.delete_batches(1)
        load(dataset, "a\n3\n")
        assert len(stored_files()) == 2

    flow = write_workflow(folder, {"in": {"type": "source", "dataset": "d", "delete_batches": True}})
    assert column(siftwell.run(flow, outputs="in", watch=meanwhile, engine=engine).to_arrow("in")) == [1, 2]
    assert column(dataset.read()) == [3]


def test_of_two_runs_on_one_batch_only_one_publishes(catalog, folder):
    filled("a\n1\n")
    steps = {
        "in": {"type": "source", "dataset": "d", "batches": "unprocessed"},
        "out": {"type": "export", "input": "in", "file": "${out}"},
    }
    flow = write_workflow(folder, steps, parameters={"out": "slow.csv"})
    with pytest.raises(siftwell.SiftwellError, match="meanwhile processed batch 1"):
        siftwell.run(flow, watch=lambda progress: siftwell.run(flow, {"out": "quick.csv"}))
    assert (folder / "quick.csv").read_text() == "a\n1\n" and not (folder / "slow.csv").exists()


def test_a_lost_file_is_named():
    dataset = filled("a\n1\n")
    stored_files()[0].unlink()
    with pytest.raises(DataError, match="file of batch 1 of the dataset 'd' is gone"):
        dataset.read()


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


def test_a_type_changes_only_to_one_that_takes_the_stored_values():
    dataset = filled("a\n1.1\n1.25\n")
    with pytest.raises(WorkflowError, match="Batch 1 holds 'a' as decimal"):
        dataset.edit_column("a", type="integer")
    dataset.edit_column("A", type="text", summary="Version", optional=True)
    assert column(dataset.read()) == ["1.1", "1.25"]
    assert (dataset.columns()[0].summary, dataset.columns()[0].optional) == ("Version", True)


def test_compression_is_the_datasets_own():
    text = "a\n" + "".join(f"customer number {number}\n" for number in range(3000))
    plain, packed = (filled(text, name=f"d{level}", compression=level).batches()[0].bytes for level in (0, 9))
    assert packed < plain / 4


def test_export_and_copy_carry_everything(catalog, folder):
    dataset = filled("a,b\n1.1,x\n", "a,b\n1.10,y\n", "a,b\n3,z\n", summary="Ours", max_batches=2)
    siftwell.Tags().create("grade", parent="id")
    dataset.edit_column("b", tags="grade")
    dataset.set_source("default", password={"env": "SECRET"}, locale="en-GB")
    Environment("live").create()
    dataset.export("d.dataset")
    original = (dataset.info().details, dataset.columns(), dataset.read(lineage=["line", "batch", "loaded_at"]))
    copies = [Dataset.imported("d.dataset", space="live/default"), dataset.copy(name="e", space="live/default")]
    dataset.delete()
    for copy in copies:
        assert (copy.info().details, copy.columns(), copy.read(lineage=["line", "batch", "loaded_at"])) == original
        assert copy.sources()[0].settings == {"locale": "en-GB"}
        load(copy, "a,b\n4,w\n")
        assert [batch.number for batch in copy.batches()] == [3, 4]
    assert siftwell.Tags("live").all()[-1].parent == "id"


def test_the_first_stored_format_still_opens():
    dataset = Dataset.imported(Path(__file__).parent / "stored" / "format-1.dataset")
    dataset.write("out.csv", lineage=["line", "batch"])
    assert Path("out.csv").read_text() == (
        "id,version,price,day,note,source_line,source_batch\n"
        "1,1.1,9.50,2024-04-25,,2,1\n2,1.10,0.25,2024-04-26,,3,1\n3,2,1.00,2024-05-03,new,3,2\n"
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format": 1', '"format": 2', "from a later Siftwell"),
        ('"rows": 1', '"rows": 2', "batch 1 is not as its manifest says"),
        ('"integer"', '"date"', "batch 1 is not as its manifest says"),
        ('"number": 1', '"number": 2', "no item named 'batch-2.parquet'"),
        ("{", "", "Invalid JSON"),
    ],
)
def test_a_damaged_export_is_refused(old, new, message):
    filled("a\n1\n").export("d.dataset")
    with zipfile.ZipFile("d.dataset") as whole, zipfile.ZipFile("bad.dataset", "w") as bad:
        bad.writestr("dataset.json", whole.read("dataset.json").decode().replace(old, new))
        bad.writestr("batch-1.parquet", whole.read("batch-1.parquet"))
    with pytest.raises(DataError, match=message):
        Dataset.imported("bad.dataset", name="e")
    assert not Dataset("e").exists()


PEOPLE = {"people": {"type": "source", "dataset": "d"}}
PUBLIC = PEOPLE | {
    "some": {"type": "filter", "input": "people", "where": "salary < 100"},
    "public": {"type": "group", "input": "some", "by": ["name", "day"]},
}


def test_a_shared_view_shows_its_rows_and_nothing_else(catalog, folder, engine):
    dataset = filled("name,salary,day\nSecret,999,01/02/2024\nAnn,10,03/04/2024\n")
    Space("guests").create()
    view = View("v").save(write_workflow(folder, PUBLIC))
    theirs = view.share("guests", name="staff")
    load(dataset, "name,salary,day\nBo,20,\n")
    flow = write_workflow(folder, {"in": {"type": "source", "view": "staff"}})
    result = siftwell.run(flow, outputs="in", space="guests", engine=engine)
    assert column(result.to_arrow("in"), "name") == ["Ann", "Bo"]
    assert [(read.file, read.rows) for read in result.sources] == [("view 'staff'", 2)]
    assert theirs.info().document is None and Space("guests").datasets() == []
    with pytest.raises(DataError, match="'03/04/2024'"):
        theirs.read(types={"day": "date"})
    with pytest.raises(WorkflowError, match="belongs to another space"):
        theirs.share("default")

    load(dataset, "name,salary,day\nCy,hidden,\n", accept=True)
    with pytest.raises(DataError, match=r"view 'v', line \d+.*'hidden' in column 'salary'"):
        view.read()
    with pytest.raises(DataError) as raised:
        theirs.read()
    assert str(raised.value) == "The view cannot be computed. A designer of its own space can see why."
    view.unshare("guests")
    assert Space("guests").views() == []


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ({"type": "source", "file": "batch.csv"}, "A view cannot use a file"),
        ({"type": "source", "dataset": "d", "batches": "unprocessed"}, "A view cannot change anything"),
        ({"type": "snapshot", "input": "people", "dataset": "e"}, "A view cannot change anything"),
        ({"type": "filter", "input": "people", "where": "b > 1"}, "no column 'b'"),
        ({"type": "source", "view": "v"}, "include each other"),
    ],
)
def test_a_view_that_cannot_be_read_is_not_saved(folder, step, message):
    filled("a\n1\n")
    saved = View("v").save(write_workflow(folder, PEOPLE)).info()
    with pytest.raises(WorkflowError, match=message):
        View("v").save(write_workflow(folder, PEOPLE | {"step": step}), output="people", replace=True)
    assert View("v").info() == saved


def test_the_commands(folder):
    from typer.testing import CliRunner

    from siftwell.cli import app

    def cli(line, status=0):
        done = CliRunner().invoke(app, next(csv.reader(io.StringIO(line), delimiter=" ")))
        assert (done.exit_code, "fault in Siftwell" in done.output) == (status, False), done.output
        return done.stdout if "--json" in line else done.output

    (folder / "1.csv").write_text("a;b\n" + "".join(f"1,{n};AB-{n}\n" for n in range(12)))
    (folder / "2.csv").write_text("a,c\nNA,x\n")
    write_workflow(folder, PEOPLE)
    cli("dataset create d --column a --column b=text --max-batches 5 --summary Ours")
    assert "batch 1 of the dataset 'd'" in cli("dataset load d 1.csv")
    failure = json.loads(cli("dataset load d 2.csv --set null_markers=[NA] --json", 1))
    assert failure["errors"][0]["schema_change"]["new"] == {"c": "text"}
    assert "Missing: 'b'" in cli("dataset show d") and "Still to decide" in cli("dataset decide d --exclude c")
    cli("dataset load d 2.csv --source other --set null_markers=NA --optional b")
    assert cli("dataset read d --rows 11").splitlines()[-1].split() == ["1.10", "AB-10"]
    cli("dataset read d out.csv --last 1")
    assert (folder / "out.csv").read_text() == "a,b\n,\n"
    for line in [
        "environment create live", "space create live/sales", "space create guests",
        "dataset edit d --max-batches 0 --no-auto-tag", "dataset set-source d other --default --set null_markers=",
        "dataset delete-source d default", "dataset export d d.dataset", "dataset import d.dataset --space live/sales",
        "dataset copy d --as e", "dataset delete-batches e 1", "dataset purge", "view save v flow.yaml",
        "view share v guests", "workflow save flow.yaml", "workflow run flow", "tag create sku --parent id",
        "tag train sku d b --as t", "dataset auto-tag d", "tag edit-training t --off", "dataset column d a --tag id",
    ]:  # fmt: skip
        cli(line)
    shown = json.loads(cli("dataset show d --json"))
    assert (shown["max_batches"], shown["auto_tag"], shown["summary"]) == (None, False, "Ours")
    assert [one["tags"] for one in shown["columns"]] == [["id"], ["sku"]]
    for line, expected in {
        "dataset list --space live/sales": "13", "dataset batches e": "2.csv", "dataset sources d": "other",
        "dataset events d": "dataset.loaded", "view read v --space guests": "AB-0", "view list": "default/guests",
        "view show v": "dataset: d", "workflow show flow": "dataset: d", "workflow list": "flow", "tag list": "sku",
        "tag trainings": "sku", "space list": "live/sales", "environment list": "live",
    }.items():  # fmt: skip
        assert expected in cli(line)
    assert "no setting 'data'" in cli("dataset load d 1.csv --set data=1", 2)
    assert "No schema change" in cli("dataset decide d --accept a", 2)
    assert "--yes" in cli("dataset delete d", 2)
    assert "hunter2" not in cli("dataset set-source d other --set password=hunter2", 2)
    for line in [
        "view unshare v guests", "view delete v", "workflow delete flow", "tag delete-training t", "tag delete sku",
        "dataset delete d --yes --space live/sales", "space delete live/sales", "environment delete live",
    ]:  # fmt: skip
        cli(line)
    assert (Space().views(), Space().workflows(), list(Environment.all())) == ([], [], ["default"])
