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
    designer.delete(f"{space}/datasets/spares/batches?number=1").raise_for_status()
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


def test_an_empty_dataset_takes_a_file_of_the_import_folder(designer, space, parts):
    new = {"columns": [{"name": "code", "type": "text"}, {"name": "size"}]}
    assert designer.put(parts, json=new).is_client_error
    designer.put(f"{space}/datasets/new", json=new).raise_for_status()
    sent = designer.post(f"{space}/uploads?name=x", content="code,size\n1,2\n").json()["id"]
    designer.post(f"{space}/files", json={"upload": sent, "name": "in/a.csv"}).raise_for_status()
    upload = designer.post(f"{space}/file/upload?name=in/a.csv").json()["id"]
    designer.post(f"{space}/uploads/{upload}/loads", json={"dataset": "new"}).raise_for_status()
    designer.delete(f"{space}/uploads/{upload}").raise_for_status()
    assert siftwell.Dataset("new").read().to_pylist() == [{"code": "1", "size": 2}]
    assert designer.get(f"{space}/file?name=in/a.csv").is_success


def test_a_dataset_goes_to_another_space_without_its_systems(
    designer, outsider, administrator, space, other_space, parts, folder
):
    siftwell.System("shop").create("sqlite", file=str(folder / "shop.db"))
    siftwell.Dataset("parts").set_source("shop", system="shop", table="parts")
    assert designer.post(f"{parts}/copies", json={"space_id": 2}).status_code == 404
    administrator.post(f"{parts}/copies", json={"space_id": 2, "name": "copied"}).raise_for_status()
    siftwell.Dataset("parts").export(folder / "whole.dataset")
    for name, content in [
        ("a", designer.post(f"{parts}/export").content),
        ("b", (folder / "whole.dataset").read_bytes()),
    ]:
        upload = outsider.post(f"{other_space}/uploads?name=x", content=content).json()["id"]
        outsider.post(f"{other_space}/uploads/{upload}/dataset", json={"name": name}).raise_for_status()
    for name in ("copied", "a", "b"):
        found = outsider.get(f"{other_space}/datasets/{name}").json()
        assert (found["rows"], [source["origin"] for source in found["sources"]]) == (40, [None, None])
