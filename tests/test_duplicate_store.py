import csv
import json
import random

import pyarrow as pa
import pytest
from harness import write_sources, write_workflow
from matching_data import groups, people
from typer.testing import CliRunner

import siftwell
from siftwell.cli import app
from siftwell.home import home
from siftwell.matching import blocking
from siftwell.matching.arrays import as_text, hashed
from siftwell.matching.store import keeping, revising
from siftwell.matching.store.decisions import RecordId, keys_of

COLUMNS = ["id", "name", "born", "street", "email"]
IDA = ["Ida Voss", "1984-05-14", "3 Quay Street", "ida.voss@example.com"]
REX = ["Rex Cole", "1990-07-21", "88 Mill Lane", "rex.cole@example.com"]
JO = ["Jo Marsh", "1962-01-30", "17 Kiln Road", "jo.marsh@example.com"]


def table(**records):
    return pa.Table.from_pylist([dict(zip(COLUMNS, [id, *row], strict=True)) for id, row in records.items()])


def ids(store):
    return {row["id"]: row["cluster_id"] for row in store.records().to_pylist()}


def touched(result):
    return {row["id"]: row["match_status"] for row in result.to_arrow("duplicates.touched").to_pylist()}


def moves(changes):
    return [(row["change"], row["old_cluster_id"], row["new_cluster_id"]) for row in changes.to_pylist()]


@pytest.fixture
def store():
    store = siftwell.DuplicateStore("people")
    store.load(table(a=IDA, b=IDA, c=REX, d=JO, e=["Ida Vos", *IDA[1:]]), id="id")
    assert ids(store) == {"a": 1, "b": 1, "e": 1, "c": 2, "d": 3}
    return store


def test_a_load_tells_what_it_did_to_each_record_of_a_touched_cluster(store):
    result = store.load(table(a=[*IDA[:3], None], d=JO, f=REX), id="id")
    assert result.to_arrow("duplicates")["match_status"].to_pylist() == ["updated", "unchanged", "inserted"]
    assert touched(result) == {"a": "updated", "b": "affected", "e": "unchanged", "c": "affected", "f": "inserted"}
    assert ids(store) == {"a": 1, "b": 1, "e": 1, "c": 2, "f": 2, "d": 3}


def test_the_same_rows_again_change_nothing(store):
    result = store.load(table(a=IDA, c=REX), id="id")
    assert touched(result) == {}
    store.load(table(a=IDA).slice(0, 0), id="id")
    assert store.info()["version"] == 1


def test_merges_and_splits_are_published_and_no_id_is_used_twice(store):
    merged = store.load(table(d=REX), id="id").to_arrow("duplicates.changes")
    assert moves(merged) == [("merge", 3, 2)]
    store.load(table(d=JO), id="id")
    assert moves(store.changes()) == [("merge", 3, 2), ("split", 2, 4)]
    assert moves(store.changes(since=2)) == [("split", 2, 4)]


def test_not_the_same_holds_through_a_third_record_and_after_relearning(store):
    assert moves(store.not_same("a", "b")) == [("split", 1, 4)]
    store.load(table(f=IDA, a=IDA), id="id")
    store.load(table(g=JO), id="id", relearn=True)
    now = ids(store)
    assert now["a"] != now["b"]
    assert {now["e"], now["f"]} <= {now["a"], now["b"]}
    store.undo("b", "a")
    assert {ids(store)[id] for id in "abef"} == {1}


@pytest.mark.parametrize("withdraw", ["undo", "not_same"])
def test_withdrawing_same_gives_the_ids_back(store, withdraw):
    store.load(table(f=JO, g=JO), id="id")  # so the younger id has more records
    before = ids(store)
    assert moves(store.same("c", "d")) == [("merge", 3, 2)]
    assert moves(getattr(store, withdraw)("c", "d")) == [("split", 2, 3)]
    assert ids(store) == before
    store.load(table(h=["Al Pike", "1950-02-02", "1 New Row", "al@example.com"]), id="id")
    assert ids(store)["h"] == 4


def test_ids_come_back_after_loads_and_relearning(store):
    store.same("c", "d")
    store.load(table(d=[*JO[:3], None], f=JO, g=JO), id="id", relearn=True)
    store.delete(["e"])
    store.undo("c", "d")
    assert ids(store) == {"a": 1, "b": 1, "c": 2, "d": 3, "f": 3, "g": 3}


@pytest.mark.parametrize("order", [1, -1])
def test_ids_come_back_whichever_decision_is_withdrawn_first(store, order):
    before, pairs = ids(store), [("c", "d"), ("a", "c")]
    for pair in pairs:
        store.same(*pair)
    for pair in pairs[::order]:
        store.undo(*pair)
        assert ids(store)["a"] == 1
    assert ids(store) == before


def test_undoing_any_decisions_leaves_every_id_as_it_was():
    dice, store = random.Random(1), siftwell.DuplicateStore("people")
    store.load(pa.Table.from_pylist(people(60, 1)[0]), id="id")
    history = []
    for turn in range(12):
        decided = {id for pair, _ in history for id in pair}
        among = max(groups(store.records()), key=len) if turn % 2 else ids(store)
        pair = dice.sample(sorted(set(among) - decided), 1) + dice.sample(sorted(set(among) & decided or among), 1)
        history.append((pair, ids(store)))
        (store.not_same if turn % 2 else store.same)(*pair)
    for pair, before in reversed(history):
        store.undo(*pair)
        assert ids(store) == before


def test_an_id_does_not_come_back_while_others_have_it(store):
    store.not_same("a", "b")
    parted = next(id for id in "ab" if ids(store)[id] == 4)
    store.load(table(**{parted: ["Al Pike", "1950-02-02", "1 New Row", "al@example.com"]}), id="id")
    before = ids(store)
    assert moves(store.undo("a", "b")) == []
    assert ids(store) == before


def test_same_holds_through_a_record_that_is_deleted(store):
    store.same("a", "c")
    store.same("c", "d")
    store.delete(["c"])
    assert set(ids(store).values()) == {1}
    store.load(table(c=REX), id="id")
    assert set(ids(store).values()) == {1}


def test_a_contradiction_is_refused_and_leaves_no_trace(store):
    store.same("a", "c")
    store.same("c", "d")
    with pytest.raises(siftwell.WorkflowError, match="'a' and 'd' would be both the same"):
        store.not_same("a", "d")
    assert [decision.same for decision in store.decisions()] == [True, True]


def test_a_deleted_record_is_in_no_file(store):
    store.delete(["c"])
    assert "c" not in ids(store)
    stored = b"".join(path.read_bytes() for path in home().rglob("*") if path.is_file())
    assert b"Jo Marsh" in stored
    assert b"Rex Cole" not in stored
    store.delete(list("abde"))
    store.load(table(z=JO), id="id")
    assert ids(store) == {"z": 4}
    store.drop()
    assert not list(home().rglob("*.arrow"))


def test_search_needs_only_some_columns(store):
    found = store.search({"Name": "COLE, Rex", "street": "88 Mill Ln"}).to_pylist()
    assert [(row["id"], row["cluster_id"]) for row in found] == [("c", 2)]
    assert found[0]["probability"] > 0.5
    assert store.search({"name": "Nobody Here"}).num_rows == 0
    with pytest.raises(siftwell.WorkflowError, match="Did you mean 'name'"):
        store.search({"nme": "Rex"})


def test_a_store_that_began_with_a_clean_list_learns_again_unless_told_not_to():
    rows, truth = people(400, 1)
    originals = dict(zip(truth, rows, strict=True)).values()
    clean, everything = pa.Table.from_pylist(list(originals)), pa.Table.from_pylist(rows)
    for name, settings in {"learning": {}, "kept": {"relearn": False}}.items():
        store = siftwell.DuplicateStore(name)
        store.load(clean.append_column("note", clean["id"]), id="id", roles={"note": "ignore"})
        store.load(everything, id="id", **settings)
        assert (store.info()["learned_from"] > clean.num_rows) == (name == "learning")
    whole = siftwell.dedupe(everything, id="id").to_arrow("duplicates")
    assert groups(siftwell.DuplicateStore("learning").records()) == groups(whole)


def test_a_small_store_has_keys_for_errors_that_it_has_not_met(store):
    store.load(table(f=["J Okafor", None, None, JO[3]]), id="id")
    assert ids(store)["f"] == ids(store)["d"]


def test_a_changed_setting_takes_effect_and_stays(store):
    store.load(table(f=["Al Pike", "1950-02-02", "1 New Row", REX[3]]), id="id", always_same=["email"])
    store.load(table(g=["Di Lamb", "1977-09-09", "9 Old Way", JO[3]]), id="id")
    assert ids(store) == {"a": 1, "b": 1, "e": 1, "c": 2, "f": 2, "d": 3, "g": 3}


def test_rows_that_do_not_fit_the_store_are_refused(store):
    with pytest.raises(siftwell.DataError, match="compares the column 'email'"):
        store.load(table(f=JO).drop_columns("email"), id="id")
    with pytest.raises(siftwell.WorkflowError, match="by their ids alone"):
        store.load(table(f=JO), id="id", source="name")
    with pytest.raises(siftwell.WorkflowError, match="has no record 'z'"):
        store.same("a", "z")
    assert store.info()["version"] == 1


def test_a_run_that_fails_leaves_the_store_as_it_was(store, tmp_path):
    steps = write_sources(tmp_path, {"in": ",".join(COLUMNS) + "\n" + ",".join(["f", *JO]) + "\n"})
    steps["it"] = {"type": "find_duplicates", "input": "in", "id": "id", "store": "people"}
    steps["bad"] = {"type": "transform", "input": "it", "set": {"n": "name + 1"}}
    steps["out"] = {"type": "export", "input": "bad", "file": "out.csv"}
    with pytest.raises(siftwell.SiftwellError):
        siftwell.run(write_workflow(tmp_path, steps))
    assert "f" not in ids(store)


def load_text(folder, text, where="true"):
    """The cells of each record, as the ports `rows` and `stored` export them."""
    steps = write_sources(folder, {"in": "id;name;born;owed;zip\n" + text})
    steps["some"] = {"type": "filter", "input": "in", "where": where}
    steps["it"] = {"type": "find_duplicates", "input": "some", "id": "id", "store": "spelled"}
    for port in ("rows", "stored"):
        steps[port] = {"type": "export", "input": f"it.{port}", "file": f"{port}.csv", "overwrite": True}
    siftwell.run(write_workflow(folder, steps))
    files = (csv.reader((folder / f"{port}.csv").read_text().splitlines()[1:]) for port in ("rows", "stored"))
    return [{row[0]: row[2:5] for row in file} for file in files]


def test_stored_cells_are_spelled_as_the_rows_of_their_own_load(tmp_path):
    loads = [
        "a;Ida Voss;19/12/1953;1.234,50;04101\nb;Rex Cole;03/04/1980;7,25;10115\n",
        "c;Jo Marsh;12/19/1961;1,234.50;04102\nd;Al Pike;03/04/1980;7.25;\n",
        "e;Di Lamb;05/06/1977;3;20095\n",
    ]
    everything = {}
    for text in loads:
        rows, stored = load_text(tmp_path, text)
        everything |= rows
        assert stored == everything
    assert everything == {
        "a": ["1953-12-19", "1234.50", "04101"],
        "b": ["1980-04-03", "7.25", "10115"],
        "c": ["1961-12-19", "1234.50", "04102"],
        "d": ["1980-03-04", "7.25", ""],
        "e": ["05/06/1977", "3", "20095"],
    }
    store = siftwell.DuplicateStore("spelled")
    version = store.info()["version"]
    assert load_text(tmp_path, loads[0])[1] == everything
    assert store.info()["version"] == version
    assert store.erase("born", ["19/12/1953", "1961-12-19"]) == 2
    stored = b"".join(path.read_bytes() for path in home().rglob("*.arrow"))
    assert not any(trace in stored for trace in (b"1953-12-19", b"19/12/1953", b"1961-12-19", b"12/19/1961"))


@pytest.mark.parametrize("where", ["true", "id <> 'z'"])
@pytest.mark.parametrize(("first", "last"), [("03/04/1980", "12/19/1961"), ("19/12/1953", "soon"), ("", "19/12/1953")])
def test_a_late_value_settles_the_stored_spelling_too(tmp_path, first, last, where):
    text = "".join(f"p{number};Ida Voss;{first};1;1\n" for number in range(400)) + f"z;Rex Cole;{last};1,5;1\n"
    rows, stored = load_text(tmp_path, text, where)
    assert stored == rows


def test_a_load_begins_again_if_a_pair_is_decided_meanwhile(store, monkeypatch):
    prepared, waiting = keeping.prepared, [lambda: store.not_same("a", "b")]

    def overtaken(*args, **options):
        if waiting:
            waiting.pop()()
        return prepared(*args, **options)

    monkeypatch.setattr(keeping, "prepared", overtaken)
    [row] = store.load(table(f=JO), id="id").to_arrow("duplicates").to_pylist()
    assert row["cluster_id"] == ids(store)["f"] == 3
    assert ids(store)["a"] != ids(store)["b"]


def test_somebody_who_moves_is_found_by_a_model_that_never_saw_a_move():
    def person(number, home):
        name = f"{IDA[0] if number % 3 else REX[0]}{('by', 'ford', 'ley', 'ton', 'wood')[number % 5]}"
        return [name, None, f"{home} {('Quay Street', 'Mill Lane')[home % 2]}", f"{number * 7919:x}@example.com"]

    store = siftwell.DuplicateStore("movers")
    store.load(table(**{f"{copy}{number}": person(number, number) for number in range(300) for copy in "ab"}), id="id")
    store.load(table(c=person(200, 7777)), id="id")
    assert ids(store)["c"] == ids(store)["a200"]


def test_an_erased_person_leaves_no_value_hash_or_id():
    store, email = siftwell.DuplicateStore("people"), "zelda.quaife@example.com"
    zelda = {f"zq-{day}": ["Zelda Quaife", f"1971-03-0{day}", "5 Xylo Wharf", email] for day in (1, 2, 3)}
    others = {f"p{number}": row for number, row in enumerate([IDA, REX, JO] * 9)}
    store.load(
        table(**zelda, **others, a=["Al Roe", "2001-01-01", "", ""], b=["Bo Kay", "1950-02-02", "", ""]), id="id"
    )
    store.same("a", "zq-1")
    store.same("zq-1", "b")
    store.load(table(**{"zq-3": IDA}), id="id")  # its earlier version is still in a file

    def traces():
        stored = b"".join(path.read_bytes() for path in home().rglob("*") if path.is_file())
        hashes = [hash.tobytes() for hash in hashed(as_text([email, "quaife", "xylo"]))]
        keys = [key.tobytes() for key in keys_of([RecordId("", "zq-1"), RecordId("", "zq-2")])]
        return [trace in stored for trace in [b"Quaife", b"zq-1", *hashes, *keys]]

    assert all(traces())
    assert store.holding("EMAIL", [f" {email}"])["id"].to_pylist() == ["zq-1", "zq-2"]
    assert store.erase("no such column", [email]) == store.erase("email", [""]) == 0
    assert store.erase("email", [email.upper()]) == 2
    assert not any(traces())
    assert ids(store)["a"] == ids(store)["b"]
    assert "zq-3" in ids(store)


def test_erasing_reaches_the_id_of_a_record_that_was_deleted_before(store):
    store.not_same("a", "b")
    store.delete(["b"])
    assert store.erase("id", ["b"]) == 0
    assert "b" not in [end.id for end in store.decisions()[0][:2]]


def test_only_the_links_on_which_clusters_hang_are_in_doubt(store):
    store.load(table(f=["Ida Voss", "1984-05-14", "3 Quay St", None]), id="id")
    assert len({ids(store)[id] for id in "abef"}) == 1
    assert store.doubtful().num_rows == 2  # of the three links among three different records
    store.same("e", "f")
    assert store.doubtful().num_rows == 1
    store.not_same("a", "e")
    assert store.doubtful().num_rows == 0


def test_a_reader_whose_version_is_swept_away_reads_the_next(store, monkeypatch):
    opened, overrides = keeping.opened, iter([{"links": "gone.arrow"}, {}])
    monkeypatch.setattr(keeping, "opened", lambda manifest, *rest: opened(manifest | next(overrides), *rest))
    assert len(ids(store)) == 5


@pytest.mark.parametrize(("seed", "settings"), [(1, {}), (2, {"source": "system", "across_sources": True})])
def test_any_history_gives_the_clusters_of_one_full_run(seed, settings, monkeypatch):
    for module in (blocking, revising):
        monkeypatch.setattr(module, "LARGEST_BLOCK", 4)  # so that many blocks are split
    dice, rows = random.Random(seed), people(250, seed)[0]
    store, held, decided = siftwell.DuplicateStore("daily"), {}, []

    def record(id):
        return (held[id]["system"], id) if settings else id

    for day in range(5):
        load = rows[day::5] + [
            {**dice.choice(rows), "id": id, "system": held[id]["system"]} for id in list(held)[day::17]
        ]
        store.load(pa.Table.from_pylist(load), id="id", **settings)
        held |= {row["id"]: row for row in load}
        gone = dice.sample(sorted(held.keys() - {id for _, *pair in decided for id in pair}), 5)
        store.delete(map(record, gone))
        held = {id: row for id, row in held.items() if id not in gone}
        cluster = max(groups(store.records()), key=len)
        decided += [("not_same", *sorted(cluster)[:2])] if day % 2 else [("same", *dice.sample(sorted(held), 2))]
        getattr(store, decided[-1][0])(*map(record, decided[-1][1:]))

    whole = siftwell.DuplicateStore("whole")
    whole.load(pa.Table.from_pylist(list(held.values())), id="id", model_of="daily", **settings)
    for decide, *pair in decided:
        getattr(whole, decide)(*map(record, pair))
    assert groups(store.records()) == groups(whole.records())
    levels = [{row["id"]: row["match_level"] for row in one.records().to_pylist()} for one in (store, whole)]
    assert levels[0] == levels[1]


def test_the_commands(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [["crm", "1", *IDA], ["shop", "1", "I Voss", "", IDA[2], ""], ["shop", "2", *REX]]
    (tmp_path / "in.csv").write_text("\n".join(map(",".join, [["system", *COLUMNS], *rows])))

    def run(line, status=0):
        result = CliRunner().invoke(app, line.split())
        assert result.exit_code == status, result.output
        return result.output

    assert "3 inserted" in run("dedupe in.csv --id id --source system --store s --out out.csv")
    assert json.loads(run("duplicates list --json"))[0]["records"] == 3
    assert [row["right_id"] for row in json.loads(run("duplicates doubtful s --json"))] == ["1"]
    run("duplicates not-same s crm:1 shop:1")
    assert "There are none" in run("duplicates doubtful s")
    assert "merge" in run("duplicates same s crm:1 shop:2")
    assert "not the same" in run("duplicates decisions s")
    assert "Rex Cole" in run("duplicates show s 1")
    assert "Ida Voss" in run("duplicates search s email=ida.voss@example.com")
    assert "split" in run("duplicates undo s crm:1 shop:2")
    assert "merge" in run("duplicates changes s")
    assert "full_name" in run("duplicates explain s")
    assert "SOURCE:ID" in run("duplicates delete s 2", status=2)
    run("duplicates delete s shop:2")
    run("duplicates write s all.csv")
    assert len((tmp_path / "all.csv").read_text().splitlines()) == 3
    assert "1 decision" in run("duplicates drop s", status=2)
    run("duplicates drop s --yes")
    assert "There is no duplicate store 's'" in run("duplicates show s 1", status=2)
