import json

import pytest

import siftwell

VIEW = "steps:\n  read: {type: source, dataset: parts}\n"


@pytest.fixture
def parts(app, folder, space):
    (folder / "parts.csv").write_text("code,size\n" + "".join(f"AB-{1000 + n * 37},{n}\n" for n in range(40)))
    siftwell.Dataset("parts").load(folder / "parts.csv")
    return f"{space}/datasets/parts"


def test_an_edit_changes_only_what_it_names(designer, space, parts):
    designer.patch(parts, json={"details": {"summary": "Spares"}}).raise_for_status()
    edited = designer.patch(parts, json={"name": "spares", "details": {"max_batches": 3}}).json()
    assert (edited["name"], edited["summary"], edited["details"]["max_batches"]) == ("spares", "Spares", 3)
    assert designer.get(parts).status_code == 404
    designer.delete(f"{space}/datasets/spares/batches/1").raise_for_status()
    assert [(one["name"], one["rows"]) for one in designer.get(f"{space}/datasets").json()] == [("spares", 0)]


def test_a_trained_tag_is_recognised_and_only_the_servers_administrator_deletes_it(
    designer, administrator, space, parts
):
    designer.post(f"{space}/tags", json={"name": "part"}).raise_for_status()
    training = designer.post(f"{space}/trainings", json={"tag": "part", "dataset": "parts", "column": "code"}).json()
    assert training["name"] == "part 1"  # other spaces see it, so it does not name the dataset
    designer.post(f"{parts}/tagging").raise_for_status()
    assert "part" in designer.get(parts).json()["columns"][0]["tags"]
    assert designer.delete(f"{space}/tags/part").status_code == 403
    administrator.delete(f"{space}/tags/part").raise_for_status()
    assert "part" not in designer.get(parts).json()["columns"][0]["tags"]


def test_others_see_a_view_only_once_it_is_given_and_never_its_steps(
    designer, consumer, outsider, space, other_space, parts
):
    designer.post(f"{space}/views", json={"name": "all", "document": VIEW}).raise_for_status()
    assert consumer.get(f"{space}/views").json() == outsider.get(f"{other_space}/views").json() == []
    designer.put(f"{space}/exposed", json={"kind": "view", "name": "all", "exposed": True}).raise_for_status()
    designer.post(f"{space}/views/all/shares", json={"space": "other"}).raise_for_status()
    for seen in (consumer.get(f"{space}/views"), outsider.get(f"{other_space}/views")):
        assert [(view["name"], view["document"]) for view in seen.json()] == [("all", None)]
    assert designer.get(f"{space}/views").json()[0]["shared_with"] == ["other"]
    designer.delete(f"{space}/views/all/shares/other").raise_for_status()
    assert outsider.get(f"{other_space}/views").json() == []


def test_a_view_that_could_not_run_is_refused(designer, space):
    answer = designer.post(f"{space}/views", json={"name": "all", "document": VIEW})
    assert answer.status_code == 400
    assert "no dataset 'parts'" in answer.text


def test_a_view_needs_text_and_a_name_that_an_address_can_hold(designer, space, no_workers):
    for given, message in [
        ({"name": "a", "document": "\ud800"}, "must be text in UTF-8"),
        ({"name": "..", "document": "steps: {it: {type: sql, query: select 1}}"}, "cannot be the name"),
    ]:
        answer = designer.post(
            f"{space}/views", content=json.dumps(given), headers={"Content-Type": "application/json"}
        )
        assert answer.status_code == 400 and message in answer.text
