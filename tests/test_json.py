import datetime as dt
import json
from decimal import Decimal

import pytest
from files import as_csv, assert_refused, notes, table, with_rejected
from harness import run_steps

import siftwell
from siftwell.formats import blocks

ANN, BO = '{"id": 1, "name": "Änn"}', '{"name": "Bo", "id": 2}'


def saved(folder, text, name="in.json", encoding="utf-8"):
    (folder / name).write_bytes(text.encode(encoding))
    return folder / name


@pytest.mark.parametrize(
    "text",
    [
        f"[{ANN}, {BO}]",
        f"\ufeff[\r\n{ANN},\r\n{BO}\r\n]\r\n",
        f"{ANN}\n{BO}",
        f"\n{ANN}\r\n\r\n{BO}\r\n \r\n",
        f'{{"count": 2, "data": [{ANN}, {BO}], "errors": [{{"code": 0}}]}}',
        f'{{"response": {{"people": [{ANN}, {BO}]}}}}',
        '[["id", "name"], [1, "Änn"], [2, "Bo"]]',
        '{"columns": ["id", "name"], "index": [0, 1], "data": [[1, "Änn"], [2, "Bo"]]}',
        '{"id": [1, 2], "name": ["Änn", "Bo"]}',
        '{"id": {"0": 1, "1": 2}, "name": {"0": "Änn", "1": "Bo"}}',
    ],
)
def test_the_usual_shapes_give_one_table(folder, text):
    assert as_csv(saved(folder, text)) == "id,name\n1,Änn\n2,Bo\n"


@pytest.mark.parametrize(("name", "encoding"), [("in.txt", "utf-8"), ("in.jsonl", "utf-16"), ("in.json", "cp1252")])
def test_other_endings_and_character_sets(folder, name, encoding):
    assert as_csv(saved(folder, f"[{ANN}, {BO}]", name, encoding)) == "id,name\n1,Änn\n2,Bo\n"


def test_one_object_or_plain_values(folder):
    assert as_csv(saved(folder, ANN)) == "id,name\n1,Änn\n"
    assert as_csv(saved(folder, "[3, 4]")) == "value\n3\n4\n"
    assert as_csv(saved(folder, "[[1, 2], [3, 4]]")) == "column_1,column_2\n1,2\n3,4\n"
    assert table(saved(folder, '{"id": 1, "items": [{"n": 1}]}\n', "in.jsonl")).column_names == ["id", "items"]


def test_a_wrapper_says_what_is_left_out_or_asks(folder):
    assert "'people', and nothing else of 'page'" in notes(saved(folder, f'{{"page": 1, "people": [{ANN}]}}'))
    path = saved(folder, f'{{"a": [{ANN}], "b": [{BO}]}}')
    assert_refused(path, "'a', 'b'", "`sheet`")
    assert as_csv(path, sheet="b") == "name,id\nBo,2\n"


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (["1.10", "2"], [Decimal("1.10"), Decimal("2.00")]),
        (["12345678901234567890.123456789"], [Decimal("12345678901234567890.123456789")]),
        (["9007199254740993", "null"], [9007199254740993, None]),
        (["123456789012345678901234567890", "1"], ["123456789012345678901234567890", "1"]),
        (["1e3", "0.5"], [1000.0, 0.5]),
        (['"12"', '"true"'], ["12", "true"]),
        (['"12"', '""'], ["12", ""]),
        (['"2024-01-31"'], [dt.date(2024, 1, 31)]),
        (['"2024-01-31T01:00:00+03:00"'], [dt.datetime(2024, 1, 30, 22)]),
        (["true", "false"], [True, False]),
        (["1", '"a"', "true", '{"b": 1.50}'], ["1", "a", "true", '{"b":1.50}']),
        (["[1.10, 2]", "[]", "null"], [[Decimal("1.10"), Decimal("2.00")], [], None]),
        (['{"a": 1}', '{"b": ["x"]}', "null"], [{"a": 1, "b": None}, {"a": None, "b": ["x"]}, None]),
        (['{"a": 1, "A": 2}', "{}"], ['{"a":1,"A":2}', "{}"]),
        (["[1e2, 9007199254740993]"], [["1e2", "9007199254740993"]]),
        (['[1, "a"]'], [["1", "a"]]),
    ],
)
def test_values_keep_their_digits_and_kinds(folder, written, expected):
    path = saved(folder, "\n".join(f'{{"v": {value}}}' for value in written), "in.jsonl")
    assert repr(table(path)["v"].to_pylist()) == repr(expected)


def test_nested_values_are_written_back_as_they_were(folder, engine):
    text = '{"id":1,"lines":[{"price":19.90,"tags":["a",null]},null],"to":{"zip":"04101"}}\n'
    text += '{"id":2,"lines":[],"to":null}\n'
    (folder / "f.yaml").write_text(
        "steps: {in: {type: source, file: in.jsonl}, out: {type: export, input: in, file: out.jsonl}}"
    )
    saved(folder, text, "in.jsonl")
    siftwell.run("f.yaml", engine=engine)
    assert (folder / "out.jsonl").read_text() == text


@pytest.mark.parametrize("last", ['{"a": 1.5, "late": "x"}', '{"a": 1.5}', '{"a": "x"}', '{"a": [1]}'])
def test_what_comes_late_in_a_file_is_not_lost(folder, last):
    rows = table(saved(folder, '{"a": 1}\n' * 20_000 + last, "in.jsonl"), as_text=True).to_pylist()
    expected = {key: str(value) for key, value in json.loads(last).items()}
    assert (len(rows), rows[0], rows[-1]) == (20_001, dict.fromkeys(expected) | {"a": "1"}, expected)


@pytest.mark.parametrize("indent", [None, 1])
def test_a_long_file_keeps_every_digit_and_key(folder, indent):
    rows = [{"n": n, "x": f"#{n}.10#" if n % 7 else n, "s": f"é:{n}", "b": n % 2 == 0} for n in range(70_000)]
    rows[20_000] = {"late": "yes"}
    rows[-1]["x"] = "#12345678901234567890.123456789#"
    path = saved(folder, json.dumps(rows, indent=indent).replace('"#', "").replace('#"', ""))
    written = [[str(row.get(key, "")).strip("#").lower() for key in ("n", "x", "s", "b", "late")] for row in rows]
    assert as_csv(path).splitlines() == ["n,x,s,b,late", *map(",".join, written)]


def test_a_locale_does_not_reread_numbers(folder):
    assert table(saved(folder, '[{"n": 1.234}]'), locale="de-DE")["n"].to_pylist() == [Decimal("1.234")]


@pytest.mark.parametrize(
    ("name", "text", "parts"),
    [
        ("in.json", f"[\n{ANN},\n{{'id': 2}}\n]", ["line 3", "not valid JSON"]),
        ("in.json", f'[\n{ANN},\n{{"id": 2', ["line 3", "cut off"]),
        ("in.json", f"[\n{ANN},\n\n7]", ["line 4", "'7' is not an object"]),
        ("in.json", '[["a", "b"],\n[1]]', ["line 2", "1 value, but the table has 2"]),
        ("in.json", '[["a", "b"],\n[1, 2]]\n]', ["line 3", "not valid JSON"]),
        ("in.jsonl", f'{ANN}\n\n{{"id": NaN}}\n', ["line 3", "NaN"]),
        ("in.jsonl", f'{ANN}\n{{"id": 2', ["line 2", "cut off"]),
        ("in.json", f'[{ANN},\n{{"id": 1, "id": 2}}]', ["line 2", "key 'id' more than once"]),
        ("in.jsonl", '{"a": [{"b": 1, "b": "\\u003a"}]}', ["line 1", "key 'b' more than once"]),
        ("in.jsonl", f"{ANN}\n" * 2000 + '{"id": null, "id": 2}', ["line 2001", "key 'id' more than once"]),
        ("in.jsonl", f"{ANN}\n" * 2000 + '{"id": 1} {"id": 2}', ["line 2001", "not valid JSON"]),
        ("in.json", f'{{"data": [{ANN}], "data": [{BO}]}}', ["in.json", "key 'data' more than once"]),
        ("in.json", "[]", ["no records"]),
        ("in.json", '{"data": []}', ["no records"]),
        ("in.json", "id,name\n1,Ann\n", ["line 1", "not valid JSON"]),
        ("in.json", '[{"a": ' + "[" * 60 + "]" * 60 + "}]", ["50 levels"]),
        ("in.jsonl", '{}\n{"a": "' + "x" * (16 << 20) + '"}', ["line 2", "longer than the limit"]),
        ("in.json", "[" * 100_000, ["50 levels"]),
        ("in.json", json.dumps([{f"k{n}": 1} for n in range(5001)]), ["5,001 columns"]),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_json_is_refused_with_its_line(folder, name, text, parts):
    assert_refused(saved(folder, text, name), *parts)


def test_lines_that_do_not_fit_can_be_rejected(folder, engine):
    path = saved(folder, '{"n": \n{"n": 1}\n\n[2]\n{"n": "x"}\n{"n": 3}\n', "in.jsonl")
    rows, rejected = with_rejected(path, engine, types={"n": "integer"})
    assert (rows, [line for line, _ in rejected]) == ("n\n1\n3\n", [1, 4, 5])


def test_a_value_that_does_not_fit_names_the_line_of_its_record(folder):
    path = saved(folder, json.dumps({"data": [{"n": 1}, {"n": 1}, {"n": "x"}]}, indent=1))
    assert_refused(path, "line 9", "'x'", types={"n": "integer"})


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_lines_are_read_block_by_block(folder, monkeypatch, encoding):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 64)
    lines = [f'{{"n": {n}, "x": {n}.10}}' for n in range(60)]
    lines[20], lines[30], lines[40], lines[50] = " ", '{"n": 30} {"n": 31}', ' {"n": 40, "s": "Änn"}', '{"n": '
    path = saved(folder, "\r\n".join(lines), "in.jsonl", encoding)
    assert_refused(path, "line 31", "not valid JSON")
    rows, rejected = with_rejected(path)
    kept = ["40,,Änn" if n == 40 else f"{n},{n}.10," for n in range(60) if n not in (20, 30, 50)]
    assert (rows.splitlines(), [line for line, _ in rejected]) == (["n,x,s", *kept], [31, 51])


@pytest.mark.parametrize(
    ("full", "empty", "settings"),
    [
        (f"[{ANN}]", "[]", {}),
        (f'{{"data": [{ANN}]}}', '{"data": [ ]}', {}),
        (f'{{"day": 1, "invoices": [{ANN}]}}', '{"day": 2, "invoices": []}', {}),
        (f'{{"day": 1, "invoices": [{ANN}]}}', '{"day": 2, "invoices": []}', {"sheet": "invoices"}),
    ],
)
def test_an_empty_delivery_among_others_adds_no_row(folder, full, empty, settings):
    saved(folder, empty, "1.json")
    saved(folder, full, "2.json")
    result, outputs = run_steps(folder, {"in": {"type": "source", "file": "*.json", **settings}}, ["in"])
    assert outputs["in"] == "id,name\n1,Änn\n"
    assert "Passed over 1 file without records." in [note.text for note in result.notes]


def test_an_empty_delivery_alone_has_the_declared_columns(folder):
    saved(folder, "[]")
    source = {"type": "source", "file": "in.json", "types": {"id": "integer", "name": "text"}}
    assert run_steps(folder, {"in": source}, ["in"])[1]["in"] == "id,name\n"


def test_an_object_with_a_declared_column_is_a_record(folder):
    saved(folder, '{"id": 1, "items": []}')
    source = {"type": "source", "file": "in.json", "types": {"id": "integer"}}
    assert run_steps(folder, {"in": source}, ["in"])[1]["in"] == "id,items\n1,[]\n"


def test_a_lone_record_is_never_passed_over_for_its_empty_list(folder):
    saved(folder, '{"id": 1, "items": ["a"]}', "1.json")
    saved(folder, '{"id": 2, "items": []}', "2.json")
    with pytest.raises(siftwell.DataError, match=r"2\.json: The file has no records"):
        run_steps(folder, {"in": {"type": "source", "file": "*.json"}}, ["in"])
