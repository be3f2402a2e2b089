import io
import os
import zipfile

import openpyxl
import pytest

import siftwell
from siftwell.home import home

ORDERS = """Orders

id;postcode;amount;day;email
1;08748;1,50;03/04/2019;a@example.com
2;10115;2,25;03/05/2019;b@example.com
"""


@pytest.fixture
def send(designer, space):
    def sent(name, content, client=designer):
        answer = client.post(f"{space}/uploads", params={"name": name}, content=content)
        assert answer.status_code == 201, answer.text
        return f"{space}/uploads/{answer.json()['id']}"

    return sent


def ok(answer):
    assert answer.is_success, answer.text
    return answer.json() if answer.content else None


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()  # its first sheet stays empty
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def locked(folder, password):
    (folder / "plain.csv").write_text("a,b\n1,2\n")
    siftwell.convert(folder / "plain.csv", folder / "locked.csv.zip", password=password)
    return (folder / "locked.csv.zip").read_bytes()


def test_small_decimals_are_previewed_as_written(designer, send):
    upload = send("rates.csv", "id,rate\n1,0.00000001\n2,0.00000000\n")
    assert ok(designer.post(f"{upload}/preview", json={}))["first_rows"] == [["1", "0.00000001"], ["2", "0.00000000"]]


def test_the_preview_shows_what_the_load_stores(designer, space, send):
    upload = send("orders.csv", ORDERS)
    found = ok(designer.post(f"{upload}/preview", json={}))
    assert (found["rows"], found["detected"]["delimiter"]) == (2, ";")
    assert found["first_rows"][0] == ["1", "08748", "1.50", "03/04/2019", "a@example.com"]
    assert [column["two_readings"] for column in found["columns"]] == [None, None, None, "03/04/2019", None]

    asked = {"dataset": "orders", "settings": {"locale": "de-DE", "types": {"id": {"type": "text"}}}}
    found = ok(designer.post(f"{upload}/preview", json=asked))
    assert ok(designer.post(f"{upload}/loads", json=asked))["rows"] == 2
    stored = ok(designer.get(f"{space}/datasets/orders"))
    assert [column["type"] for column in found["columns"]] == ["text", "text", "decimal", "date", "text"]
    facts = [[(one["name"], one["type"], one["tags"]) for one in side["columns"]] for side in (found, stored)]
    assert facts[0] == facts[1]
    assert stored["batches"][0]["file"] == "orders.csv"
    assert ok(designer.post(f"{upload}/preview", json={"dataset": "Orders"}))["first_rows"][0][3] == "2019-04-03"

    assert ok(designer.post(f"{upload}/loads", json=asked))["rows"] is None
    assert ok(designer.post(f"{upload}/loads", json=asked | {"again": True}))["rows"] == 2
    assert str(home()) not in designer.get(f"{space}/datasets/orders/events").text


def test_each_sheet_of_each_member_is_a_table(designer, send):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("a.csv", "x\n1\n")
        archive.writestr("in/b.xlsx", workbook(North=[["x", "y"], [1, 2]], South=[["z", "y"], [3, 4]]))
    upload = send("all.zip", packed.getvalue())
    tables = ok(designer.post(f"{upload}/tables", json={}))["tables"]
    assert [tuple(table.values()) for table in tables] == [
        ("a.csv", None),
        ("in/b.xlsx", "North"),
        ("in/b.xlsx", "South"),
    ]
    assert ok(designer.post(f"{upload}/preview", json={"settings": tables[2]}))["first_rows"] == [["3", "4"]]


@pytest.mark.parametrize(
    "name", ["../../x.csv", "/tmp/x.csv", "..", "a\\..\\b.csv", "*.csv", "a\0${b}.csv", "é" * 900, ""]
)
def test_a_name_does_not_choose_the_path(designer, send, name):
    upload = send(name, "a\n1\n")
    [file] = [path for path in (home() / "uploads").rglob("*") if path.is_file()]
    assert file.parent.parent == home() / "uploads"
    assert ok(designer.post(f"{upload}/loads", json={"dataset": "x"}))["rows"] == 1


def test_an_upload_is_its_senders_for_a_day(designer, administrator, send):
    upload = send("a.csv", "a\n1\n")
    assert administrator.post(f"{upload}/preview", json={}).status_code == 404
    os.utime(next((home() / "uploads").glob("*/*")), (0, 0))
    ok(designer.delete(send("b.csv", "a\n1\n")))
    assert designer.post(f"{upload}/preview", json={}).status_code == 404
    assert not list((home() / "uploads").iterdir())


def test_a_file_past_the_limit_leaves_nothing(designer, space, monkeypatch):
    monkeypatch.setattr("siftwell.server.guard.MOST_UPLOAD_BYTES", 10)
    assert designer.post(f"{space}/uploads?name=a.csv", content=iter([b"a\n" * 20])).status_code == 413
    assert not list(home().glob("uploads/*"))


def test_lines_that_do_not_fit_stop_the_load_or_are_kept(designer, send):
    upload = send("bad.csv", "a,b\n1,2\n3,4,5\n6,7\n")
    [error] = designer.post(f"{upload}/loads", json={"dataset": "x"}).json()["errors"]
    assert error["data"] == {"file": "bad.csv", "line": 3}
    asked = {"dataset": "x", "rejected": "aside"}
    for action in ("preview", "loads"):
        answer = ok(designer.post(f"{upload}/{action}", json=asked))
        assert (answer["rows"], answer["rejected"]) == (2, 1)
    assert siftwell.Dataset("aside").read()["text"].to_pylist() == ["3,4,5"]


def test_a_schema_change_waits_for_a_decision(designer, space, send):
    ok(designer.post(send("1.csv", "a,b\n1,2\n") + "/loads", json={"dataset": "x"}))
    upload = send("2.csv", "a,c\n3,4\n")
    change = ok(designer.post(f"{upload}/loads", json={"dataset": "x"}))["change"]
    assert (change["new"], change["missing"]) == ({"c": "integer"}, ["b"])
    assert ok(designer.get(f"{space}/datasets"))[0]["change"] == change
    assert ok(designer.post(f"{space}/datasets/x/decision", json={"optional": ["b"]}))["new"] == {"c": "integer"}
    assert ok(designer.post(f"{upload}/loads", json={"dataset": "x", "accept": ["c"]}))["rows"] == 1
    assert siftwell.Dataset("x").read().to_pydict() == {"a": [1, 3], "b": [2, None], "c": [None, 4]}


def test_a_password_opens_a_file_and_is_not_kept(designer, space, send, folder):
    upload = send("locked.csv.zip", locked(folder, "open sesame"))
    assert ok(designer.post(f"{upload}/tables", json={}))["locked"]
    assert "wrong" in designer.post(f"{upload}/tables", json={"password": "no"}).text
    assert ok(designer.post(f"{upload}/loads", json={"dataset": "x", "password": "open sesame"}))["rows"] == 1
    assert not any(b"open sesame" in file.read_bytes() for file in home().rglob("*") if file.is_file())


def test_a_key_needs_its_grant_unless_the_source_has_it(designer, administrator, space, send, folder):
    ok(administrator.post(f"{space}/keys", json={"name": "supplier", "password": "open sesame"}))
    content, asked = locked(folder, "open sesame"), {"dataset": "x", "settings": {"key": "supplier"}}
    upload = send("locked.csv.zip", content)
    assert {designer.post(f"{upload}/{to}", json=asked).status_code for to in ("tables", "preview", "loads")} == {404}
    ok(administrator.post(f"{send('first.csv.zip', content, administrator)}/loads", json=asked))

    assert not ok(designer.post(f"{upload}/tables", json={"dataset": "x"}))["locked"]
    assert ok(designer.post(f"{upload}/preview", json={"dataset": "x"}))["first_rows"] == [["1", "2"]]
    assert ok(designer.post(f"{upload}/loads", json={"dataset": "x", "again": True}))["rows"] == 1
    assert designer.put(f"{space}/datasets/x/sources/new", json={"settings": {"key": "supplier"}}).status_code == 404
    ok(designer.put(f"{space}/datasets/x/sources/default", json={"settings": {"key": "supplier", "locale": "de-DE"}}))
    ok(designer.put(f"{space}/datasets/x/sources/default", json={"settings": {}}))
    assert ok(designer.post(f"{upload}/tables", json={"dataset": "x"}))["locked"]


def test_a_layout_stays_for_later_files(designer, space, send):
    layout = "COLUMN,START_POSITION,END_POSITION,LENGTH,TYPE\ncode,1,3,3,ALPHANUMERIC\ncity,4,7,4,ALPHANUMERIC\n"
    kept = ok(designer.post(send("layout.csv", layout) + "/layout"))
    ok(designer.post(send("1.txt", "007Oslo\n") + "/loads", json={"dataset": "x", "settings": kept}))
    upload = send("2.txt", "008Rome\n")
    ok(designer.post(f"{upload}/loads", json={"dataset": "x"}))
    assert siftwell.Dataset("x").read().to_pydict() == {"code": ["007", "008"], "city": ["Oslo", "Rome"]}
    assert ok(designer.get(f"{space}/datasets/x"))["sources"][0]["settings"]["layout"] == kept["layout"]
    outside = {"settings": {"layout": str(home() / "catalog.sqlite")}}
    assert designer.post(f"{upload}/preview", json=outside).status_code == 403
