import datetime as dt
import json
import shutil
from decimal import Decimal
from pathlib import Path

import pyarrow
import pytest

from siftwell import Dataset, Space
from siftwell.access import tokens, users
from siftwell.automation import pool
from siftwell.catalog import database
from siftwell.runs.preview import cache

ROOT = "/odata/default"
ORDERS = """id,Customer name,amount,day,at,paid,zip,null
1,O'Neil,1.10,2024-01-31,2024-01-31T23:30:00Z,true,007,
2,"50% ""off""\\",12345678901234567890.123456,2024-02-01,2024-02-01T00:00:00.25Z,false,10,
3,,,,,,,x
4,Ünal,1.1,2023-12-31,2023-12-31T08:00:00Z,true,9,
"""


def signed_in(client_of, name):
    with database.writing() as db:
        key = tokens.create_api_key(db, users.named(db, name), "bi", None)
    client = client_of()
    client.auth = (name, key)
    return client


@pytest.fixture
def reader(client_of, folder, monkeypatch):
    Path("orders.csv").write_text(ORDERS, encoding="utf-8")
    Dataset("orders").create(odata=True, auto_tag=False).load("orders.csv")
    Space().publish_odata()
    monkeypatch.setattr(pool, "call_slow", lambda confinement, function, *args: function(*args))
    return signed_in(client_of, "consumer")


def ids(reader, **options):
    answer = reader.get(f"{ROOT}/orders", params={f"${name}": value for name, value in options.items()})
    assert answer.status_code == 200, answer.text
    return [row["id"] for row in answer.json()["value"]]


def test_values_are_exact(reader):
    rows = json.loads(reader.get(f"{ROOT}/orders").text, parse_float=Decimal)["value"]
    assert rows[1] == {
        "id": 2,
        "Customer_name": '50% "off"\\',
        "amount": Decimal("12345678901234567890.123456"),
        "day": "2024-02-01",
        "at": "2024-02-01T00:00:00.25Z",
        "paid": False,
        "zip": "10",
        "null_": None,
        "row_key": 10_000_000_002,
    }
    careful = {"Accept": "application/json;IEEE754Compatible=true"}
    one = reader.get(f"{ROOT}/orders(10000000002)?$select=id,amount", headers=careful).json()
    assert (one["id"], one["amount"]) == ("2", "12345678901234567890.123456")
    assert reader.get(f"{ROOT}/orders(5)").status_code == 404

    odd = {"x": [float("inf"), float("nan"), 1e300], "l": [[1], None, []], "t": [dt.time(1, 2), None, None]}
    Dataset("odd").create(odata=True).load(pyarrow.table(odd))
    assert [list(row.values())[:3] for row in reader.get(f"{ROOT}/odd").json()["value"]] == [
        ["INF", "[1]", "01:02:00"],
        ["NaN", None, None],
        [1e300, "[]", None],
    ]
    Dataset("empty").create({"id": "integer", "sum": "decimal", "later": None}, odata=True)
    assert reader.get(f"{ROOT}/empty?$count=true&$filter=sum gt 1").json()["@odata.count"] == 0


def test_filters_and_orders(reader):
    for filter, expected in {
        "Customer_name eq 'O''Neil'": [1],
        "Customer_name eq 'x'' OR 1=1 --'": [],
        "Customer_name ne 'Ünal'": [1, 2, 3],
        "contains(Customer_name,'%') or endswith(Customer_name,'_')": [2],
        "not startswith(tolower(Customer_name), 'ü')": [1, 2],
        "amount eq 1.1": [1, 4],
        "amount eq null or amount gt 1e3": [2, 3],
        "not (amount gt 2)": [1, 3, 4],
        "zip lt '9' and zip ne '7'": [1, 2],
        "id eq 1 or id eq 2 and paid eq false": [1, 2],
        "id in (2, 4.0, null) and paid": [4],
        "at lt 2024-02-01T01:00:00+01:00 and day ge '2024-01-01'": [1],
        "year(day) eq 2024 and hour(at) eq 0 and date(at) eq 2024-02-01": [2],
        "substring(Customer_name, 1, 2) eq 'na' and indexof(Customer_name, 'l') eq 3": [4],
        "null_ ge null": [1, 2, 4],
    }.items():
        assert ids(reader, filter=filter) == expected, filter
    assert ids(reader, orderby="amount") == [3, 1, 4, 2]
    assert ids(reader, orderby="paid desc,zip desc") == [4, 1, 2, 3]
    assert ids(reader, orderby="zip", skip=1, top=2) == [1, 2]
    assert reader.get(f"{ROOT}/orders/$count?$filter=paid").text == "2"
    assert reader.get(f"{ROOT}/orders?$top=0&$count=true").json()["@odata.count"] == 4


def test_what_is_not_understood_is_an_error(reader):
    for query, status, words in [
        ("filter=id eq 1", 400, "Did you mean '$filter'?"),
        ("$expand=x", 501, "$expand"),
        ("$top=-1", 400, "whole number"),
        ("$top=1&$top=2", 400, "twice"),
        ("$format=atom", 406, "json"),
        ("$select=amont", 400, "Did you mean 'amount'?"),
        ("$filter=", 400, "needs a value"),
        ("$filter=id", 400, "needs a condition"),
        ("$filter=zip eq 7", 400, "different types"),
        ("$filter=id eq 'one'", 400, "different types"),
        ("$filter=id add 1 eq 2", 400, "$filter needs"),
        ("$filter=day eq 2024-02-30", 400, "no valid date"),
        ("$filter=zip eq 'open", 400, "needs a value"),
        ("$filter=read_text('x') eq 'y'", 400, "no function"),
        ("$filter=" + "(" * 500, 400, "nested"),
        ("$orderby=id down", 400, "$orderby needs"),
        ("$skiptoken=3", 400, "$skiptoken"),
    ]:
        answer = reader.get(f"{ROOT}/orders?{query}")
        assert (answer.status_code, words in answer.json()["error"]["message"]) == (status, True), answer.text


def test_pages_show_the_dataset_as_it_was_at_the_first(reader):
    def get(link):
        return reader.get(link, headers={"Prefer": "odata.maxpagesize=2"})

    numbers = Dataset("numbers").create(odata=True)
    for start in (0, 3):
        numbers.load(pyarrow.table({"id": [start, start + 1, start + 2], "same": [1, 1, 1]}))
    first = get(f"{ROOT}/numbers?$orderby=same desc&$count=true&$top=5").json()
    numbers.load(pyarrow.table({"id": [9], "same": [2]}))
    second = get(first["@odata.nextLink"]).json()
    numbers.delete_batches(1)
    third = get(second["@odata.nextLink"]).json()
    rows = [row for page in (first, second, third) for row in page["value"]]
    assert [row["id"] for row in rows] == [0, 1, 2, 3, 4] and rows[3]["row_key"] == 20_000_000_001
    assert third["@odata.count"] == 6 and "@odata.nextLink" not in third
    shutil.rmtree(cache.folder())
    assert get(second["@odata.nextLink"]).status_code == 410


def test_only_what_is_published_is_shown_and_only_to_members(reader, client_of, administrator, designer, space):
    def names(client):
        return [one["name"] for one in client.get(ROOT).json()["value"]]

    Dataset("private").load("orders.csv")
    Dataset("orders").copy(name="copied")
    Dataset("orders", "other").create(odata=True).load("orders.csv")
    outsider = signed_in(client_of, "outsider")
    assert (names(reader), names(outsider)) == (["orders"], [])
    Space("other").publish_odata()
    assert (names(reader), names(outsider)) == (["orders"], ["other_orders"])
    assert "private" not in reader.get(f"{ROOT}/$metadata").text
    for client, name in [(reader, "private"), (reader, "other_orders"), (outsider, "orders")]:
        assert client.get(f"{ROOT}/{name}").status_code == 404

    for auth in [None, ("consumer", "correct horse battery"), ("designer", "sw_wrong")]:
        refused = designer.get(f"{ROOT}/orders", auth=auth)
        assert refused.status_code == 401 and refused.headers["WWW-Authenticate"].startswith("Basic")
    assert designer.get(f"{space}/odata").json()["names"]["orders"] == "orders"
    administrator.put(f"{space}/odata", json={"published": False})
    assert reader.get(f"{ROOT}/orders").status_code == 404
