"""What an erasure takes and what it leaves. tests/scenarios/test_nothing_is_left.py searches every byte."""

import datetime as dt
import json
from contextlib import closing

import pyarrow
import pyarrow.parquet
import pytest
from reviewing import intake

import siftwell
from siftwell import Dataset, Erasures, WorkflowError
from siftwell.api import dropzones
from siftwell.erasure import erasing, files
from siftwell.erasure.clues import Clues
from siftwell.home import home, space_folder
from siftwell.runs.workspace import Workspace


def load(folder, name, text, **settings):
    (folder / f"{name}.csv").write_text(text)
    return Dataset(name).load(folder / f"{name}.csv", **settings)


def column(dataset, name="id"):
    return Dataset(dataset).read()[name].to_pylist()


def stored():
    return str([pyarrow.parquet.read_table(file).to_pydict() for file in home().glob("datasets/*/*.parquet")])


def left(plan, kind):
    return [one.name for one in plan.left if one.kind == kind]


@pytest.mark.parametrize(
    ("cells", "keys", "stay"),
    [
        (["1", "10", "100"], [10], [1, 100]),
        (["007", "7"], ["7"], ["007"]),
        (["aB1", "Ab1", " aB1 "], ["aB1"], ["Ab1"]),
        (["Ann@Example.org", "jo.ann@example.org"], [" ann@example.ORG"], ["jo.ann@example.org"]),
    ],
)
def test_which_keys_are_equal_when_erasing_and_when_loading_again(folder, cells, keys, stay):
    text = "".join(f"{cell},x\n" for cell in cells)
    load(folder, "people", f"ID,note\n{text}")
    Erasures().people("id", keys, block=True)
    assert column("people", "ID") == stay
    load(folder, "again", f"id,note\n{text}")
    assert column("again") == stay


def test_every_type_stays_as_it_was_and_keys_are_found_in_lists():
    rows = pyarrow.table({
        "ids": [["a", "b"], None, ["c"], []],
        "when": [dt.datetime(2024, 1, day, 1, 2, 3, 456) for day in (1, 2, 3, 4)],
        "day": [dt.date(2024, 1, 1), None, None, dt.date(1, 1, 1)],
        "time": [dt.time(1, 2, 3)] * 4,
        "money": pyarrow.array(["1.10", "2.20", None, "-3.00"]).cast(pyarrow.decimal128(9, 2)),
        "share": [0.1, 1e300, None, 2.0],
        "paid": [True, None, False, True],
        "nested": [{"a": 1, "b": ["x"]}] * 4,
        "empty": pyarrow.nulls(4),
    })  # fmt: skip
    Dataset("all").load(rows)
    before = Dataset("all").read(lineage=["line", "batch"])
    Erasures().people("ids", ["b"])
    assert Dataset("all").read(lineage=["line", "batch"]).equals(before.slice(1))


def test_a_block_looks_into_lists():
    rows = pyarrow.table({"email": [["z@example.org", "Ann@example.org"], ["z@example.org"], None], "id": [1, 2, 3]})
    Dataset("people").load(rows)
    Dataset("people").export(home() / "earlier.dataset")
    Erasures().people("email", "ann@example.org", block=True)
    Dataset("again").load(rows)
    assert column("people") == column("again") == [2, 3]
    with pytest.raises(siftwell.DataError, match="'email' has people who were erased"):
        Dataset.imported(home() / "earlier.dataset", name="imported")


def test_lists_among_texts_are_looked_into(folder):
    emails = ["z@example.org", ["b@example.org", "ann@example.org"], "[none"]
    (folder / "in.json").write_text(json.dumps([{"id": id, "email": one} for id, one in enumerate(emails)]))
    Dataset("people").load(folder / "in.json")
    Erasures().people("email", "ann@example.org", block=True)
    Dataset("again").load(folder / "in.json")
    assert column("people") == column("again") == [0, 2]


def test_a_key_inside_a_longer_text_is_listed(folder):
    rows = "Bob <bob@example.org>,none,jim.bob@example.org\nx@example.org,?to=bob@example.org.,no\n"
    load(folder, "people", f"email,remark,other\n{rows}")
    assert left(Erasures().people("email", "bob@example.org"), "other column") == ["people: email", "people: remark"]


def test_a_plan_changes_nothing_and_names_the_other_columns_with_the_key(folder):
    load(folder, "people", "id,name\nC-1,Ann\nC-2,Bob\n")
    load(folder, "orders", "buyer,item\nC-1,pen\nC-2,ink\n")
    plan = Erasures().people("id", ["C-1"], dry_run=True)
    assert [(one.name, one.counts) for one in plan.removed] == [("people", {"rows": 1, "batches": 1})]
    assert left(plan, "other column") == ["orders: buyer"]
    assert (column("people"), Erasures().receipts()) == (["C-1", "C-2"], [])
    assert left(Erasures().people(["id", "buyer"], ["C-1"]), "other column") == []
    assert column("orders", "buyer") == ["C-2"]


def test_other_columns_of_review_sets_and_stores_are_named(folder):
    intake(folder, "invoice,amount,payer\nA1,-1,A1\nB2,-2,C3\n")
    siftwell.DuplicateStore("people").load(pyarrow.table({"id": ["A1", "X"], "name": ["Ann Lee", "Bob Roy"]}), id="id")
    assert left(Erasures().people("invoice", ["A1"], dry_run=True), "other column") == ["duplicate store 'people': id"]
    assert left(Erasures().people("id", ["C3"], dry_run=True), "other column") == ["review set 'invoices': payer"]


@pytest.mark.parametrize(
    ("columns", "keys", "message"),
    [("idd", [1], "Did you mean 'id'"), ("id", ["", " ", None], "from 1 to"), ([], [1], "Name the column")],
)
def test_a_wrong_request_gives_no_receipt(folder, columns, keys, message):
    load(folder, "people", "id\n1\n")
    with pytest.raises(WorkflowError, match=message):
        Erasures().people(columns, keys)
    assert Erasures().receipts() == []


def test_excluded_columns_and_expired_batches_are_reached(folder):
    load(folder, "people", "id,mail,note\n1,a@x.org,alpha\n2,b@x.org,beta\n", now=dt.datetime(2020, 1, 1))
    Dataset("people").decide(exclude="mail")
    Dataset("people").edit(max_age_days=1)
    Erasures().people("mail", ["a@x.org"])
    assert "beta" in stored() and "alpha" not in stored() and "x.org" not in stored()


def test_only_the_excluded_columns_of_a_dataset(folder):
    load(folder, "people", "id,mail\n1,a@x.org\n")
    Dataset("people").decide(exclude="mail")
    assert "a@x.org" in stored()
    Erasures().dataset("people", only_excluded=True)
    assert "a@x.org" not in stored() and column("people") == [1]


def test_a_datasets_data_and_its_people_in_review(folder):
    intake(folder, "invoice,amount\nA1,-1\nB2,-2\n")
    load(folder, "invoices", "invoice,note\nA1,alpha\n")
    load(folder, "other", "invoice,note\nA1,beta\n")
    assert left(Erasures().dataset("invoices", dry_run=True), "other column") == ["Review sets and duplicate stores"]
    receipt = Erasures().dataset("invoices", "invoice")
    assert [(one.kind, one.counts["rows"]) for one in receipt.removed] == [("dataset", 1), ("review set", 1)]
    assert "alpha" not in stored() and "beta" in stored()
    assert [row.cells["invoice"] for row in siftwell.ReviewSet("invoices").rows()] == ["B2"]


def test_a_block_keeps_lines_right_and_can_be_lifted(folder):
    load(folder, "people", "id,n\n1,a\n")
    receipt = Erasures().people("id", range(2, 5000), block=True)
    result = load(folder, "people", "id,n\n4999,b\n5000,c\n2,d\n0,e\n")
    assert "Left out 2 rows of erased people." in [note.text for note in result.notes]
    assert Dataset("people").read(lineage="line").select(["id", "source_line"]).to_pydict() == {
        "id": [1, 5000, 0],
        "source_line": [2, 3, 5],
    }
    assert (Erasures().unblock(receipt.id, [2, 1]), Erasures().receipt(receipt.id).blocked) == (1, 4997)
    load(folder, "people", "id,n\n2,f\n3,g\n")
    assert column("people")[3:] == [2]
    (home() / "installation.key").unlink()
    with pytest.raises(siftwell.SiftwellError, match="cannot be recognised"):
        load(folder, "people", "id,n\n3,h\n")


def test_the_receipt_lists_copies_and_definitions_without_the_key(folder):
    load(folder, "ann@example.org", "id\nx\n")
    Dataset("ann@example.org").delete()
    (folder / "from ann@example.org.csv").write_text("mail\nann@example.org\n")
    Dataset("people").load("from ann@example.org.csv")
    Dataset("people").write("sent.csv")
    siftwell.Space("other").create()
    Dataset("people").copy(space="other")
    (folder / "flow.yaml").write_text("steps: {f: {type: filter, where: mail = 'ann@example.org'}}")
    siftwell.Space().save_workflow("flow.yaml")
    (folder / "out.yaml").write_text(
        "steps: {in: {type: source, dataset: people}, out: {type: export, input: in, file: run.csv}}"
    )
    siftwell.run("out.yaml")
    receipt = Erasures().people("mail", ["ann@example.org"])
    assert [one.kind for one in receipt.left] == ["source", "export", "export", "other space", "definition"]
    assert left(receipt, "export")[0] == f"{folder / 'run.csv'} (workflow out.yaml)"
    assert left(receipt, "export")[1].startswith(str(folder / "sent.csv"))
    assert "example.org" not in receipt.model_dump_json()
    assert len(Dataset("people", "other").read()) == 1


@pytest.mark.parametrize("has_left", [False, True])
def test_one_id_forgets_every_identifier_that_it_linked_to_them(folder, has_left):
    steps = {"in": {"type": "source", "file": "in.csv"}, "ids": {"type": "one_id", "inputs": "in", "linked": True}}
    (folder / "flow.yaml").write_text(json.dumps({"steps": steps}))
    bob, ann = "email,member_id\nbob@example.org,B1\n", "Ann@example.org,A1\n,A1\n"
    for text in (bob + ann, bob) if has_left else (bob + ann,):
        (folder / "in.csv").write_text(text)
        siftwell.run("flow.yaml")
    assert len(column("dim_cust_oneid_links", "one_id")) == 4
    receipt = Erasures().people("email", "ann@example.org")
    assert column("dim_cust_oneid_links", "one_id") == column("dim_cust_oneid", "one_id")[:1] * 2
    assert left(receipt, "other column") == ([] if has_left else ["dim_cust_oneid: one_id"])


def test_people_go_from_every_space_and_do_not_come_back_in_a_whole_dataset(folder):
    load(folder, "people", "id\n7\n8\n")
    for name in ("other", "empty"):
        siftwell.Space(name).create()
    copy = Dataset("people").copy(space="other")
    copy.export("earlier.dataset")
    with pytest.raises(WorkflowError, match="no column 'di'"):
        Erasures().people("di", "7", everywhere=True)
    receipt = Erasures().people("id", "7", everywhere=True, block=True)
    assert [one.name for one in receipt.removed] == ["people", "default/other: people"]
    assert (column("people"), copy.read()["id"].to_pylist(), left(receipt, "other space")) == ([8], [8], [])
    assert [one.blocked for one in Erasures("empty").receipts()] == [1]
    with pytest.raises(siftwell.DataError, match="'id' has people who were erased"):
        Dataset.imported("earlier.dataset", space="empty")
    assert len(copy.copy(space="empty").read()) == 1


def test_a_run_that_began_earlier_is_waited_for_or_named(folder, monkeypatch):
    load(folder, "people", "id\n1\n2\n")
    with closing(Workspace()) as alive:
        assert left(Erasures().people("id", [1], wait_seconds=0), "under way") == [str(alive.folder)]
    alive = Workspace()

    def publish(seconds):
        load(folder, "late", "id\n2\n3\n")
        alive.close()

    monkeypatch.setattr(erasing, "sleep", publish)
    assert left(Erasures().people("id", [2]), "under way") == []
    assert column("late") == [3]


@pytest.mark.parametrize(
    ("name", "content", "verdict"),
    [
        ("a.csv", "x;jörg@example.org".encode("cp1252"), "theirs"),
        ("a.csv", "x\tJÖRG@example.org\n".encode("utf-16"), "theirs"),
        ("a.csv", b"42,Vantongeren", "theirs"),
        ("a.csv", b"7,Other,42", "perhaps"),
        ("a.csv", "142,hansjörg@example.org".encode(), "others"),
        ("a.csv", "hans.jörg@example.org".encode(), "perhaps"),
        ("a.csv", "jörg@example.org.uk".encode(), "perhaps"),
        ("a.csv", "Write to 'jörg@example.org'.".encode(), "theirs"),
        ("a.json", rb'{"note": "Hello\nj\u00f6rg@example.org"}', "theirs"),
        ("jörg@example.org.csv", b"a,b", "theirs"),
        ("a.csv", b"north,100125", "perhaps"),
        ("a.csv", b"Vantongeren,100125.50", "perhaps"),
        ("a.csv", b"Vantongeren,100125", "theirs"),
        ("a.csv.gpg", b"\x85\x01", "perhaps"),
        ("a.zip", b"PK\x03\x04 cut short", "perhaps"),
    ],
)
def test_a_file_is_theirs_only_on_good_evidence(folder, name, content, verdict):
    (folder / name).write_bytes(content)
    assert files.verdict(folder / name, Clues(["jörg@example.org", "42", "100125"], ["Vantongeren"])) == verdict


def test_text_loses_the_people_and_nothing_else():
    clues = Clues(["42", "C-100234"], ["O'Hara", "a very long remark " * 6])
    assert clues.without("Read 42 rows, with '42' and c-100234 but not C-1002345.") == (
        "Read 42 rows, with [erased] and [erased] but not C-1002345."
    )
    assert (
        clues.without(f"\"O'Hara\" and '{('a very long remark ' * 6)[:80]}…' fail")
        == "\"[erased]\" and '[erased]' fail"
    )


def test_files_can_be_kept_and_links_are_not_followed(folder):
    load(folder, "people", "mail\nann@example.org\n")
    (exports := space_folder(1) / "export").mkdir(parents=True)
    (exports / "sent.csv").write_text("ann@example.org")
    (exports / "link").symlink_to(folder)
    (staged := exports / ".siftwell-1-0.tmp").write_text("ann@example.org")
    (dropzones.every()[0].folder.path / "waiting.csv").write_text("mail\nann@example.org\n")
    (dropzones.every()[0].folder.path.parent / "gone").mkdir()
    (home() / "dropzones" / "gone" / "old.csv").write_text("ann@example.org")
    assert len(left(Erasures().people("mail", ["ann@example.org"], keep_files=True), "file")) == 3
    assert (exports / "sent.csv").exists()
    Erasures().people("mail", ["ann@example.org"])
    assert not (exports / "sent.csv").exists() and (folder / "people.csv").exists() and staged.exists()


def test_the_command_shows_first_and_erases_when_told(folder, cli):
    load(folder, "people", "id\n007\n008\n")
    (folder / "keys.txt").write_bytes("007\r\n".encode("utf-8-sig"))
    command = ["erase", "people", "--column", "id", "--keys-file", "keys.txt"]
    shown = cli(*command, input="")
    assert "dataset: people (rows: 1, batches: 1)" in shown.stdout and "--yes" in shown.stderr
    assert column("people") == ["007", "008"]
    assert json.loads(cli(*command, "--yes", "--json").stdout)["id"] == 1
    assert column("people") == ["008"]
