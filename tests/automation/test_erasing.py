import pyarrow
from unattended import publish

import siftwell
from automation.conftest import column, history, load, work
from siftwell.access import permits
from siftwell.catalog import database, spaces


def test_requests_are_erased_unattended_and_so_are_the_requests_themselves():
    load("orders", 2, 3)
    siftwell.Dataset("requests").load(pyarrow.table({"n": [2]}), now=database.now())
    steps = {
        "new": {"type": "source", "dataset": "requests", "batches": "unprocessed"},
        "gone": {"type": "erase", "input": "new", "key": "n"},
    }
    publish("forget", steps)
    siftwell.Runs().start("forget")
    work()
    assert history("status") == ["failed"]  # it was put in the catalog without anybody's approval

    with database.writing() as db:
        permits.approve_step(db, spaces.get(db, None), "gone", steps["gone"])
    for _ in range(2):
        siftwell.Runs().start("forget")
        work()
    assert history("status")[1:] == ["done", "done"]
    assert (column("orders"), column("requests")) == ([1, 3], [])
    [receipt] = siftwell.Erasures().receipts()
    assert receipt.left == []
