"""Which batches a dataset keeps, and which a run reads."""

import datetime as dt

import pytest
from batches import column, filled, load, stored_files
from harness import NOW, run_steps, write_workflow

import siftwell
from siftwell import DataError, Dataset, WorkflowError

pytestmark = pytest.mark.usefixtures("folder")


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


def test_a_workflow_that_has_moved_does_not_take_the_batches_again(folder):
    filled("a\n1\n")
    step = {"type": "source", "dataset": "d", "batches": "unprocessed"}
    siftwell.run(old := write_workflow(folder, {"in": step}), outputs=["in"])
    (new := folder / "elsewhere").mkdir()
    with pytest.raises(WorkflowError, match="is no longer there"):
        siftwell.run(old.rename(new / old.name), outputs=["in"])
    moved = write_workflow(new, {"in": step | {"processed_by": str(old)}})
    assert siftwell.run(moved, outputs=["in"]).to_arrow("in").num_rows == 0
