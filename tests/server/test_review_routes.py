"""Review sets over HTTP, and in the workflows that the server runs."""

import pytest
from reviewing import intake

from siftwell import ReviewSet
from siftwell.access.refusals import Forbidden, NotFound

INVOICES = ReviewSet("invoices")
LATER = "2999-01-01T00:00:00Z"
ROLES = [None, "reader", "editor", "approver", "admin"]
ONE = {"rows": [1]}
NEEDS = {
    "reader": [
        ("GET", "", None),
        ("POST", "/rows", {}),
        ("POST", "/count", {"search": "a"}),
        ("GET", "/batches", None),
        ("GET", "/rows/1/history", None),
        ("GET", "/corrections", None),
        ("GET", "/exceptions", None),
        ("POST", "/issues", {}),
    ],
    "editor": [
        ("GET", "/choices?column=amount", None),
        ("POST", "/edits", {"edits": [{"row": 1, "version": 2, "cells": {"amount": "1"}}]}),
        ("POST", "/replacements", {"selection": ONE, "replacement": {"column": "amount", "find": "1", "replace": "2"}}),
        ("POST", "/changes/4/undo", None),
        ("POST", "/actions", {"action": "mark_edited", "selection": ONE}),
        ("PUT", "/issues/1/owner", {"owner": "Ann"}),
        ("POST", "/issues/1/comments", {"text": "Asked."}),
    ],
    "approver": [
        ("POST", "/actions", {"action": "approve", "selection": ONE}),
        ("POST", "/issues/1/exception", {"reason": "Fine.", "until": LATER}),
        ("DELETE", "/corrections/1", None),
        ("DELETE", "/exceptions/1", None),
    ],
    "admin": [
        (
            "PUT",
            "",
            {"revision": 1, "definition": {"name": "x", "key": ["invoice"], "columns": [{"id": 1, "name": "invoice"}]}},
        ),
        ("PUT", "/disabled", {"disabled": True}),
        ("DELETE", "", None),
    ],
}


@pytest.fixture
def invoices(app, folder, space, no_workers):
    record = {"type": "record_issues", "input": "checked.failing", "review_set": "invoices", "key": "invoice"}
    intake(folder, "invoice,amount,salary\nA,-1,7001\n", send={"batch_by": "invoice"}, more={"record": record})
    return f"{space}/review-sets/invoices"


def test_each_route_needs_its_role(invoices, consumer, app):
    tried = set()
    for weaker, (role, calls) in zip(ROLES, NEEDS.items(), strict=False):
        for method, path, body in calls:
            assert consumer.request(method, invoices + path, json=body).status_code == (403 if weaker else 404), path
        INVOICES.assign("consumer", role)
        for method, path, body in calls:
            answer = consumer.request(method, invoices + path, json=body)
            assert answer.is_success, (path, answer.text)
            tried.add((method, path))
    routes = [methods for path, methods in app.openapi()["paths"].items() if "/review-sets/" in path]
    assert len(tried) == sum(map(len, routes))


def test_nothing_tells_of_a_column_that_is_always_hidden(invoices, consumer):
    INVOICES.assign("consumer", "approver")
    INVOICES.configure_column("salary", visibility="always_hidden")
    for method, path, body in NEEDS["reader"] + NEEDS["editor"]:
        answer = consumer.request(method, invoices + path, json=body).text
        assert "salary" not in answer and "7001," not in answer and '7001"' not in answer


def test_the_second_of_two_editors_gets_a_conflict(invoices, consumer, administrator):
    INVOICES.assign("consumer", "approver")
    page = consumer.post(f"{invoices}/rows", json={}).json()
    edit = {"row": 1, "version": page["rows"][0]["version"]}
    assert administrator.post(f"{invoices}/edits", json={"edits": [edit | {"cells": {"amount": "5"}}]}).is_success
    answer = consumer.post(f"{invoices}/edits", json={"edits": [edit | {"cells": {"amount": "6"}}]})
    assert (answer.status_code, "administrator has changed row 1" in answer.text) == (409, True)
    approval = {"action": "approve", "selection": {"where": {}, "as_of": page["as_of"]}}
    assert consumer.post(f"{invoices}/actions", json=approval).status_code == 409
    assert consumer.post(f"{invoices}/actions", json=approval | {"action": "commit"}).status_code == 422
    assert (INVOICES.row(1).status, INVOICES.row(1).cells["amount"]) == ("new", "5")


def test_settings_are_saved_together_or_not_at_all(space, designer, outsider, administrator):
    definition = {"name": "Bills & more", "columns": [{"name": "Net sum", "type": "decimal"}]}
    made = designer.post(f"{space}/review-sets", json={"definition": definition}).json()
    assert (made["code"], made["role"], made["definition"]["columns"][0]["code"]) == ("bills_more", "admin", "Net_sum")
    url, renamed = f"{space}/review-sets/bills_more", {"revision": 1, "definition": made["definition"] | {"name": "B"}}
    assert "remove yourself" in designer.put(url, json=renamed | {"members": []}).text
    stranger = {"kind": "user", "id": outsider.get("/api/session").json()["user"]["id"], "role": "reader"}
    assert "no role in the space" in designer.put(url, json=renamed | {"members": [*made["members"], stranger]}).text
    assert designer.put(url, json=renamed).json()["name"] == "B"
    assert designer.put(url, json=renamed).status_code == 409
    assert "outsider" not in designer.get(f"{space}/review-people").text


def test_a_workflow_has_the_role_of_whoever_runs_it(invoices, run_as):
    read = {"it": {"type": "read_reviewed", "review_set": "invoices", "status": "new"}}
    with pytest.raises(NotFound):
        run_as("designer", read)
    INVOICES.assign("designer", "editor")
    assert run_as("designer", read)["salary"] == [7001]
    for kind in ("send_to_review", "commit_reviewed"):
        with pytest.raises(Forbidden):
            run_as("designer", read | {"then": {"type": kind, "input": "it", "review_set": "invoices"}})
    INVOICES.configure_column("salary", visibility="always_hidden")
    with pytest.raises(Forbidden, match="always hidden"):
        run_as("designer", read)
