import pyarrow as pa
from harness import write_workflow

import siftwell
from siftwell.home import home


def run(folder, rows, **settings):
    steps = {"in": {"type": "source"}, "it": {"type": "one_id", "inputs": ["in"], **settings}}
    table = pa.table(dict(zip(["phone", "email"], zip(*rows, strict=True), strict=True))).cast(
        pa.schema({"phone": pa.string(), "email": pa.string()})
    )
    outputs = ["it", "it.merges"] if settings.get("linked") else ["it"]
    return siftwell.run(write_workflow(folder, steps), sources={"in": table}, outputs=outputs)


def ids(result):
    return result.to_arrow("it")["one_id"].to_pylist()


def test_each_installation_has_a_key_of_its_own_and_each_run_replaces_the_dataset(tmp_path, monkeypatch):
    first = ids(run(tmp_path, [("555 0100", None), ("555 0101", None)]))
    assert ids(run(tmp_path, [("(555) 0100", None)])) == first[:1]
    assert siftwell.Dataset("dim_cust_oneid").read()["one_id"].to_pylist() == first[:1]
    assert (home() / "installation.key").stat().st_mode & 0o077 == 0
    monkeypatch.setenv("SIFTWELL_HOME", str(tmp_path / "another"))
    assert ids(run(tmp_path, [("555 0100", None)])) != first[:1]


def test_a_check_makes_no_key(tmp_path):
    (tmp_path / "in.csv").write_text("phone\n555 0100\n")
    steps = {"in": {"type": "source", "file": "in.csv"}, "it": {"type": "one_id", "inputs": ["in"], "linked": True}}
    assert siftwell.check(write_workflow(tmp_path, steps)) == []
    assert not list(home().iterdir())


def test_a_linked_id_lasts_and_of_two_the_older_stays(tmp_path):
    [ida] = ids(run(tmp_path, [(None, "ida@example.com")], linked=True))
    [other] = ids(run(tmp_path, [("555 0100", None)], linked=True))
    assert other != ida
    joining = run(tmp_path, [("555 0100", "ida@example.com")], linked=True)
    assert ids(joining) == [ida]
    assert joining.to_arrow("it.merges").to_pylist() == [{"old_id": other, "new_id": ida}]
    assert ids(run(tmp_path, [("555 0100", "new@example.com"), (None, None)], linked=True)) == [ida, None]


def test_placeholders_and_rounded_numbers_link_nobody(tmp_path):
    rows = [(phone, f"{name}@example.com") for phone in ("4.47701E+11", "1234567890") for name in (phone[0], phone[:2])]
    rows += [(f"555 01{n}{len(email)}", email) for email in ("na@na.com", "test@test.com") for n in (1, 2)]
    assert len(set(ids(run(tmp_path, rows, linked=True)))) == len(rows)
    assert (
        len(set(ids(run(tmp_path, [("555 0101", "na@kim.example"), ("555 0102", "NA@kim.example")], linked=True)))) == 1
    )


def test_what_programs_write_for_nothing_is_no_id(tmp_path):
    steps = {"in": {"type": "source"}, "it": {"type": "one_id", "inputs": ["in"]}}
    table = pa.table({"member_id": ["#N/A", "\\N", "1E+11"], "email": ["@", "-@-", None]})
    assert ids(siftwell.run(write_workflow(tmp_path, steps), sources={"in": table}, outputs=["it"])) == [None] * 3


def test_headings_are_found_whatever_their_punctuation(tmp_path):
    steps = {"in": {"type": "source"}, "it": {"type": "one_id", "inputs": ["in"]}}
    table = pa.table({"E-mail": ["ida@example.com"], "MemberID": ["1001"], "mobile": ["555 0100"]})
    result = siftwell.run(write_workflow(tmp_path, steps), sources={"in": table}, outputs=["it"])
    assert result.to_arrow("it")["member_id"].to_pylist() == ["1001"]
    assert "'in' gives member_id, email." in [note.text for note in result.notes]
