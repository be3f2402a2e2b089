"""Datasets in other spaces and installations: copies, exports and views."""

import zipfile
from pathlib import Path

import pytest
from batches import column, filled, load
from harness import write_workflow
from pyarrow import parquet

import siftwell
from siftwell import DataError, Dataset, Environment, Space, View, WorkflowError

pytestmark = pytest.mark.usefixtures("folder")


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


def test_an_export_lacks_the_values_of_a_removed_column():
    dataset = filled("a,wage,day\n1.10,secret,2024-04-25\n")
    load(dataset, "a,day\n2.5,\n", exclude="wage")
    dataset.export("d.dataset")
    with zipfile.ZipFile("d.dataset") as archive:
        assert "secret" not in str(parquet.read_table(archive.extract("batch-1.parquet")).to_pydict())
    assert Dataset.imported("d.dataset", name="e").read(lineage="line") == dataset.read(lineage="line")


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
