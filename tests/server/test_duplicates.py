import pytest

import siftwell
from siftwell.catalog import database, events

PEOPLE = """system,id,name,born,street,email
crm,1,Ida Voss,1984-05-14,3 Quay Street,ida.voss@example.com
shop,1,I Voss,,3 Quay Street,
shop,2,Rex Cole,1990-07-21,88 Mill Lane,rex.cole@example.com
crm,2,Rex Coles,1990-07-21,88 Mill Lane,rex.cole@example.com
crm,3,Jo Marsh,1962-01-30,17 Kiln Road,jo.marsh@example.com
"""
IDA, INITIAL, JO = ({"source": source, "id": id} for source, id in [("crm", "1"), ("shop", "1"), ("crm", "3")])
PAIR = {"left": IDA, "right": INITIAL}
LOAD = {"dataset": "people", "id": "id", "source": "system"}


@pytest.fixture
def file(app, tmp_path):
    (path := tmp_path / "people.csv").write_text(PEOPLE)
    return path


@pytest.fixture
def store(file, space):
    siftwell.DuplicateStore("customers").load(file, id="id", source="system")
    return f"{space}/duplicates/customers"


def answer(response):
    assert response.is_success, response.text
    return response.json()


def test_a_dataset_is_loaded_searched_and_deleted_from(designer, space, file):
    siftwell.Dataset("people").load(file)
    store = f"{space}/duplicates/customers"
    assert "'1' is in rows 1 and 2" in designer.post(f"{store}/loads", json=LOAD | {"source": None}).text
    assert "5 inserted" in answer(designer.post(f"{store}/loads", json=LOAD))[-1]
    [info] = answer(designer.get(f"{space}/duplicates"))
    assert (info["records"], info["clusters"]) == (5, 3)
    assert info["compared_columns"] == ["name", "born", "street", "email"]
    assert {"setting": "match", "name": None, "value": "people", "reason": None} in answer(
        designer.get(f"{store}/choices")
    )

    search = {"values": {"name": "Jo March", "street": "17 Kiln Rd"}}
    [hit] = answer(designer.post(f"{store}/search", json=search))
    assert dict(zip(info["columns"], hit["record"]["values"], strict=True))["name"] == "Jo Marsh"
    cluster = f"{store}/clusters/{hit['record']['cluster_id']}"
    assert answer(designer.get(cluster)) == [hit["record"]]
    assert "no compared column 'nmae'" in designer.post(f"{store}/search", json={"values": {"nmae": "Jo"}}).text

    refused = designer.post(f"{store}/deletions", json={"records": [JO, {"source": "crm", "id": "9"}]})
    assert "no record '9' of 'crm'" in refused.text
    assert answer(designer.post(f"{store}/deletions", json={"records": [JO]})) == []
    assert answer(designer.post(f"{store}/search", json=search)) == []
    assert designer.get(cluster).status_code == 404
    assert designer.delete(store).status_code == 204
    assert designer.get(store).status_code == 404


def test_doubtful_clusters_are_decided(designer, store):
    doubtful, sure = answer(designer.get(f"{store}/clusters"))
    assert [record["values"][2] for record in doubtful["records"]] == ["Ida Voss", "I Voss"]
    assert doubtful["probability"] < sure["probability"]
    assert {one["element"]: one["level"] for one in doubtful["evidence"]}["given_name"] == "variant"
    assert answer(designer.post(f"{store}/comparisons", json=PAIR)) == doubtful

    [split] = answer(designer.put(f"{store}/decisions", json=PAIR | {"same": False}))
    assert answer(designer.get(f"{store}/clusters")) == [sure]
    [decision] = answer(designer.get(f"{store}/decisions"))
    assert (decision["left"], decision["same"], decision["decided_by"]) == (IDA, False, "designer")
    with database.reading() as db:
        assert events.latest(db, 1, 1)[0].details["by"] == "designer"

    [merge] = answer(designer.put(f"{store}/decisions", json=PAIR | {"same": None}))
    changes = answer(designer.get(f"{store}/changes"))
    assert [one.items() >= made.items() for one, made in zip(changes, [split, merge], strict=True)] == [True, True]
    assert answer(designer.get(f"{store}/changes?since=2")) == changes[1:]
    assert answer(designer.get(f"{store}/changes?newest_first=true&offset=1")) == changes[:1]


def test_a_store_is_known_only_in_its_space(store, outsider, other_space):
    assert answer(outsider.get(f"{other_space}/duplicates")) == []
    assert outsider.get(f"{other_space}/duplicates/customers/clusters").status_code == 404
