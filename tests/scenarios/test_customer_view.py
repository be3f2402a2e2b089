"""Three systems, each with its own columns and ids, become one customer list that is kept up to date."""

import csv
import random
from collections import defaultdict

import pytest
from matching_data import people

import siftwell
from benchmarks.matching_quality import Accuracy

FLOW = """
parameters:
  store: customers
steps:
  crm: {type: source, file: crm.csv, as_text: true}
  shop_file: {type: source, file: shop.csv, as_text: true}
  shop: {type: transform, input: shop_file, rename: {first: Forename, last: Surname, mail: Email}}
  app: {type: source, file: app.csv, as_text: true}
  everyone: {type: union, inputs: [crm, shop, app], source_column: system}
  matched: {type: find_duplicates, input: everyone, id: id, source: system, store: "${store}"MODEL}
  golden:
    type: harmonize
    input: matched.stored
    rank: [{priority: {column: system, order: [crm, shop]}}, most_populated]
    groups: {address: {columns: [Address, Postcode, Town]}}
    origin: system
  list: {type: export, input: golden, file: customers.csv, overwrite: true}
  history: {type: snapshot, input: matched.changes, dataset: cluster changes}
"""
HEADINGS = {
    "crm": {name: name for name in ["id", "Forename", "Surname", "DOB", "Address", "Postcode", "Town", "Email"]},
    "shop": {
        "id": "id",
        "Forename": "first",
        "Surname": "last",
        "Email": "mail",
        "Address": "Address",
        "Postcode": "Postcode",
    },
    "app": {name: name for name in ["id", "Forename", "Surname", "DOB", "Email"]},
}


@pytest.fixture(scope="module")
def records():
    """Every system counts its ids from 0."""
    rows, truth = people(500, 5)
    return [row | {"id": str(int(row["id"]) // 3), "person": person} for row, person in zip(rows, truth, strict=True)]


def load(folder, rows, store="customers", *, model_of=None, engine="duckdb"):
    """The cluster of each record that the store then holds."""
    for system, headings in HEADINGS.items():
        with (folder / f"{system}.csv").open("w", newline="", encoding="utf-8") as file:
            cells = [[row[name] for name in headings] for row in rows if row["system"] == system]
            csv.writer(file).writerows([headings.values(), *cells])
    (folder / "flow.yaml").write_text(FLOW.replace("MODEL", f", model_of: {model_of}" if model_of else ""))
    siftwell.run(folder / "flow.yaml", {"store": store}, engine=engine)
    return {
        (row["system"], row["id"]): row["cluster_id"] for row in siftwell.DuplicateStore(store).records().to_pylist()
    }


def grouped(clusters):
    members = defaultdict(list)
    for record, cluster in clusters.items():
        members[cluster].append(record)
    return sorted(map(sorted, members.values()))


def test_three_systems_give_one_list_in_any_order(tmp_path, records, engine):
    clusters = load(tmp_path, records, engine=engine)
    found = [clusters[row["system"], row["id"]] for row in records]
    assert Accuracy.of(found, [row["person"] for row in records]).f1 > 0.95

    with (tmp_path / "customers.csv").open(newline="", encoding="utf-8") as file:
        golden = {int(row["cluster_id"]): row for row in csv.DictReader(file)}
    assert golden.keys() == set(found)
    for row, cluster in zip(records, found, strict=True):
        assert golden[cluster]["Email"] or not row["Email"]
        assert golden[cluster]["system"] == "crm" or row["system"] != "crm"

    assert load(tmp_path, random.Random(1).sample(records, len(records)), "shuffled") == clusters


def test_ten_daily_loads_give_the_groups_of_one_run_and_keep_ids_and_decisions(tmp_path, records):
    store, known = siftwell.DuplicateStore("customers"), {}
    for day in range(10):
        version = store.info()["version"] if day else 0
        clusters = load(tmp_path, records[day::10])
        moves = {(row["old_cluster_id"], row["new_cluster_id"]) for row in store.changes(version).to_pylist()}
        assert {(old, clusters[record]) for record, old in known.items() if clusters[record] != old} == moves
        known = clusters
    assert grouped(clusters) == grouped(load(tmp_path, records, "all at once", model_of="customers"))

    one, other, *_ = max(grouped(clusters), key=len)
    strangers = [group[0] for group in grouped(clusters) if len(group) == 1][:2]
    store.not_same(one, other)
    store.same(*strangers)
    again = load(tmp_path, [row | {"Forename": row["Forename"].lower()} for row in records])
    assert again[one] != again[other]
    assert again[strangers[0]] == again[strangers[1]]
    decided = {clusters[record] for record in (one, *strangers)}
    assert all(again[record] == cluster for record, cluster in clusters.items() if cluster not in decided)
