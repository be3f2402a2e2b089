import json

from unattended import publish

from automation.conftest import TOUCH, history, work
from siftwell import ReviewSet, Runs, Scheduler
from siftwell.access import users
from siftwell.catalog import database, spaces, workflows

SEND = TOUCH | {"send": {"type": "send_to_review", "input": "in", "review_set": "orders", "key": "n"}}


def test_a_scheduled_run_has_the_roles_of_its_author(clock):
    publish("flow", SEND)
    Scheduler().schedule("flow", "daily")
    clock("2024-03-02 00:00")
    work()
    assert history("status") == ["done"] and ReviewSet("orders").count() == 1

    for day, author in enumerate(["ann", "gone"], 3):
        with database.writing() as db:
            if author == "ann":
                users.create(db, "ann", "")
            workflows.save(db, spaces.get(db, None), "flow", json.dumps({"name": author, "steps": SEND}), author)
        Scheduler().publish("flow")
        clock(f"2024-03-0{day} 00:00")
        work()
    _, without_role, deleted = (str(Runs().get(id).problems) for id in history("id"))
    assert "no role" in without_role and "no longer a user" in deleted
