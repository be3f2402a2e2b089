"""Recognising what columns hold, and users' own tags."""

import random

import pyarrow
import pytest
from harness import run_steps

from siftwell import DataError, Dataset, Tags, WorkflowError
from siftwell.datasets.tagging.recognise import recognise

CASES = [
    ("FirstName", ["Ann", "Jean-Luc"], "first_name"),
    ("Prénom", ["Zoë"], "first_name"),
    ("SURNAME", ["O'Neil", "van der Berg"], "last_name"),
    ("customer_name", ["Ann Lee"], "full_name"),
    ("product_name", ["Blue chair"], None),
    ("company name", ["Acme"], "company"),
    ("supplier", ["Acme Ltd", "Müller GmbH"], "company"),
    ("Address Line 2", ["Flat 3"], "street"),
    ("column_3", ["12 High Street", "Hauptstraße 5"], "street"),
    ("ip_address", ["10.0.0.1"], None),
    ("E-Mail Address", ["a@b.org", "broken", "c@d.com"], "email"),
    ("address", ["a@b.org"], "email"),
    ("email_sent", ["true"], None),
    ("email", ["true", "false"], None),
    ("x", ["+44 20 7946 0958", "(212) 555-0100"], "phone"),
    ("work_phone_2", ["02079460958"], "phone"),
    ("Mobile", ["07700 900123"], "mobile_phone"),
    ("billing_zip", ["04101"], "postcode"),
    ("x", ["SW1A 1AA", "K1A 0B1"], "postcode"),
    ("x", ["12345", "54321"], None),
    ("city_name", ["Oslo"], "city"),
    ("capacity", ["large"], None),
    ("country", ["NO"], "country"),
    ("DOB", ["03/04/1985"], "birth_date"),
    ("shipped", ["2024-01-31"], "date"),
    ("created", ["2024-01-31 10:00:00"], "timestamp"),
    ("customerID", ["17"], "id"),
    ("paid", ["17"], None),
    ("id", ["123e4567-e89b-12d3-a456-426614174000"], "uuid"),
    ("title", ["War and Peace"], None),
    ("postcode", [], "postcode"),
    ("notes", ["a" * 199 + "!", "." * 200, "a " * 100, "1" * 200], None),
]


@pytest.mark.parametrize(("heading", "values", "tag"), CASES)
def test_system_tags(heading, values, tag):
    assert recognise({heading: values}) == {heading: (tag,) if tag else ()}


def test_a_name_beside_a_first_name_is_the_last():
    assert recognise({"Vorname": ["Eva"], "Name": ["Roth"]})["Name"] == ("last_name",)


def table(seed, rows=200):
    rng = random.Random(seed)
    makers = {
        "a": lambda: f"PO Box {rng.randrange(1, 9999)}",
        "b": lambda: f"SKU-{rng.randrange(10**5):05}",
        "c": lambda: f"ORD-{rng.randrange(10**5):05}",
        "d": lambda: f"Flat {rng.randrange(1, 99)}",
        "e": lambda: rng.choice(["open", "shipped", "cancelled"]),
    }
    return pyarrow.table({name: [make() for _ in range(rows)] for name, make in makers.items()})


def tags_of(name, rows):
    Dataset(name).load(rows)
    return {column.name: column.tags for column in Dataset(name).columns() if column.tags}


def test_a_trained_tag_is_found_until_it_is_switched_off(catalog):
    tags, example = Tags(), Dataset("example")
    example.load(table(1))
    tags.create("PO box", parent="address")
    tags.create("sku", parent="id")
    trainings = [tags.train("po box", example, "a"), tags.train("sku", example, "b")]
    assert all(0.5 <= training.threshold < 1 for training in trainings)
    assert "Box" not in str(trainings[0].fingerprint)
    assert tags_of("first", table(2, rows=30)) == {"a": ("PO box",), "b": ("sku",)}
    tags.edit_training(trainings[0].name, enabled=False)
    assert tags_of("second", table(3)) == {"b": ("sku",)}
    tags.delete("sku")
    assert [column.tags for column in Dataset("first").columns()][:2] == [("PO box",), ()]
    assert [training.tag for training in tags.trainings()] == ["PO box"]


def test_a_persons_tags_outlast_later_batches():
    dataset = Dataset("d")
    assert tags_of("d", pyarrow.table({"email": ["a@b.org"]})) == {"email": ("email",)}
    dataset.edit_column("email", tags=["id"])
    assert tags_of("d", pyarrow.table({"email": ["c@d.org"]})) == {"email": ("id",)}
    dataset.auto_tag()
    assert dataset.columns()[0].tags == ("id", "email")


def test_a_file_is_tagged_by_its_values_without_its_null_markers(folder):
    (folder / "in.csv").write_text("x,y,z\nNA,1,25/04/2024\nNA,2,\na@b.org,3,26/04/2024\n")
    Dataset("d").load("in.csv", null_markers="NA", exclude="y")
    assert [column.tags for column in Dataset("d").columns()] == [("email",), ("date",)]


def test_tags_travel_with_a_column_into_a_snapshot(folder):
    tags_of("d", pyarrow.table({"a": ["x"], "b": [1]}))
    Dataset("d").edit_column("a", tags="city")
    steps = {
        "in": {"type": "source", "dataset": "d"},
        "sorted": {"type": "sort", "input": "in", "by": "b"},
        "keep": {"type": "snapshot", "input": "sorted", "dataset": "e"},
    }
    run_steps(folder, steps, [])
    assert [column.tags for column in Dataset("e").columns()] == [("city",), ()]


def test_what_is_refused():
    tags, dataset = Tags(), Dataset("d")
    dataset.load(table(1, rows=3))
    with pytest.raises(WorkflowError, match="system tag"):
        tags.delete("email")
    with pytest.raises(WorkflowError, match="exists already"):
        tags.create("First name")
    with pytest.raises(WorkflowError, match="Did you mean 'email'"):
        dataset.edit_column("a", tags="emial")
    with pytest.raises(DataError, match="has 3 values"):
        tags.train("id", dataset, "a")
