import json
import random
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
from conftest import SHARED
from harness import run_steps, write_sources, write_workflow
from matching_data import groups, people
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from typer.testing import CliRunner

import siftwell
from benchmarks.made_up_records import RECIPES, made_up
from benchmarks.matching_quality import Accuracy, labelled, measured
from siftwell.cli import app
from siftwell.matching import standardise
from siftwell.matching.arrays import as_text, components, hashed, with_order
from siftwell.matching.cells import Cells
from siftwell.matching.explaining import settings_in
from siftwell.matching.recognising import surveyed
from siftwell.matching.roles import inferred


@pytest.mark.parametrize(
    ("file", "least"),
    [
        ("febrl3.csv.gz", 0.997),
        ("splink_fake_1000.csv", 0.935),
        ("splink_historical_50k.csv.gz", 0.87),
        ("chicago_childhood_sites.csv.gz", 0.90),
        ("fodors_zagats.csv", 0.90),
    ],
)
def test_accuracy_on_public_sets(file, least):
    if not (path := SHARED / "data" / "match" / file).exists():
        pytest.skip("the public sets are not here")
    assert measured(*labelled(path)).f1 >= least


@pytest.mark.parametrize("name", ["Polish, headings a to f", "Italian companies", "British, no duplicates"])
def test_accuracy_on_made_up_sets(name):
    rows, truth = made_up(replace(RECIPES[name], entities=500), seed=3)
    assert measured(pa.Table.from_pylist(rows), truth).f1 >= 0.95


@pytest.mark.parametrize("gap", [None, ""])
def test_a_long_column_is_standardised_as_its_values_are_one_by_one(gap):
    given = [gap, *(f"Ann{number}@Example.org" for number in range(150_000))]
    found = Cells.of(pa.chunked_array([given])).mapped(standardise.email).row_text
    assert found.equals(as_text([(one or "").lower() for one in given]))


@pytest.mark.parametrize(
    ("clean", "spellings", "standard"),
    [
        (standardise.phone, ["+44 (0)7700 900123", "07700-900123", "7700900123.0", "07700 900123 ext. 4"], "700900123"),
        (standardise.phone, ["000-000-0000", "n/a", "123456789", "555", "4.15556E+09"], ""),
        (standardise.code, ["#VALUE!", "#REF!", "#N/A", "######", "1,23457E+11"], ""),
        (lambda text: standardise.name_part(text, "family"), ["王芳", "王 芳", "王小明"], "王"),
        (lambda text: standardise.name_part(text, "given"), ["山田太郎", "山田\u3000太郎"], "太郎"),
        (
            lambda text: standardise.date(text, day_first=True),
            ["1er août 1984", "1 de agosto de 1984", "1984年8月1日", "01.08.1984 г.", "30895", "010884", "1081984"],
            "19840801",
        ),
        (
            standardise.email,
            [" Ida@Example.com", "ida at example.com", "Ida <ida+shop@example.com>"],
            "ida@example.com",
        ),
        (standardise.email, ["none@example.com", "no.email@example.com", "unknown"], ""),
        (standardise.street, ["12 North Alder Avenue", "12 N. ALDER AVE", "12, n alder av"], "12 n alder av"),
        (standardise.street, ["Hauptstraße 5", "Haupt Strasse 5", "Hauptstr. 5"], "hauptstr 5"),
        (standardise.postcode, ["04101", "4101", "04101-2345", "4101.0"], "4101"),
        (standardise.organisation, ["The Pike & Sons Co., Ltd.", "PIKE AND SONS S.A."], "pike sons"),
        (standardise.region, ["New South Wales", "NSW", "nsw"], "nsw"),
        (standardise.given_name, ["Dr. José", "JOSE", "Prof Dr Jose"], "jose"),
        (
            lambda text: standardise.name_part(text, "family"),
            ["O'Neil, Ms Jo Ann", "Jo A. O’Neil Jr., PhD", "ONeil"],
            "oneil",
        ),
        (
            lambda text: standardise.name_part(text, "given"),
            ["Berg, Jo Ann", "Mrs Jo van der Berg", "Jo Berg Jr"],
            "jo",
        ),
        (
            lambda text: standardise.date(text, day_first=True),
            ["1984-05-04", "4.5.1984", "04/05/84", "4th May 1984", "May 4, 1984", "19840504", "1984-05-04T00:00:00Z"],
            "19840504",
        ),
        (lambda text: standardise.date(text, day_first=True), ["05/14/1984", "14-MAY-84", "14051984"], "19840514"),
        (lambda text: standardise.date(text, day_first=False), ["1900-01-01", "0000-00-00", "soon"], ""),
    ],
)
def test_spellings_become_one(clean, spellings, standard):
    assert clean(as_text(spellings)).to_pylist() == [standard] * len(spellings)


@pytest.mark.parametrize("seed", range(5))
def test_components_are_those_of_scipy(seed):
    ends = np.random.default_rng(seed).integers(2000, size=(2, 600 * seed))
    theirs = connected_components(coo_array((np.ones(ends.shape[1]), ends), shape=(2000, 2000)), directed=False)[1]
    assert components(2000, *ends).tolist() == np.unique(theirs, return_index=True)[1][theirs].tolist()


@pytest.mark.parametrize("bits", [3, 14, 64])
def test_hashes_are_ordered_as_by_a_stable_sort(bits):
    hashes = np.random.default_rng(1).integers(1 << bits, size=1000, dtype=np.uint64)
    assert with_order(hashes)[1].tolist() == np.argsort(hashes, kind="stable").tolist()


def test_hashes_never_change_since_stores_keep_them():
    assert hashed(as_text(["", "a", "a text of more than eight bytes"])).tolist() == [
        0,
        5441731199427510421,
        16847053807993667458,
    ]


def test_roles_come_from_headings_and_values():
    dice, rows = random.Random(1), people(200, 1)[0]
    columns = {
        "row_key": range(len(rows)),
        "x1": [f"{row['Forename']} {row['Surname']}" for row in rows],
        "x2": [row["DOB"] for row in rows],
        "x3": [row["Postcode"] for row in rows],
        "x4": [f"{row['Forename']}.{row['Surname']}@example.com" for row in rows],
        "email_opt_in": [dice.choice("YN") for _ in rows],
        "changed": [f"2025-03-{dice.randint(10, 28)}" for _ in rows],
        "loaded": ["2024-03-01 10:15:00"] * len(rows),
        "x5": [f"{dice.random() * 100:.2f}" for _ in rows],
        "patient_no": [100_000 + dice.randrange(250) for _ in rows],
        "household_no": [100_000 + dice.randrange(250) for _ in rows],
    }
    choices = inferred(surveyed({name: Cells.of(as_text([*map(str, one)])) for name, one in columns.items()}), {}, None)
    roles = "ignore full_name birth_date postcode email other ignore ignore ignore identifier other"
    assert [choice.role for choice in choices.values()] == roles.split()


@pytest.mark.parametrize(
    "headings",
    ["Ad Soyad,Doğum Tarihi,GSM", "客户姓名,出生日期,手机号码", "성명,생년월일,전화번호", "Nom,Né(e) le,Tél."],
)
def test_headings_of_other_languages_give_roles(headings):
    cells = [["王芳", "张伟"], ["2015-01-02", "2016-03-04"], ["13800138000", "13912345678"]]
    columns = {name: Cells.of(as_text(texts)) for name, texts in zip(headings.split(","), cells, strict=True)}
    choices = inferred(surveyed(columns), {}, None)
    assert [choice.role for choice in choices.values()] == ["full_name", "birth_date", "phone"]


@pytest.mark.parametrize("count", [1, 2, 3, 30, 200, 400])
def test_any_number_of_rows_with_a_common_value_is_matched(count):
    rows, truth = people(400, 1)
    table = pa.Table.from_pylist([{**row, "country": "UK"} for row in rows[:count]])
    clusters = siftwell.dedupe(table, id="id").to_arrow("duplicates")["cluster_id"].to_pylist()
    assert Accuracy.of(clusters, truth[:count]).f1 > 0.95


def test_a_difference_never_speaks_for_a_match():
    rows = [{**row, "country": "UK"} for row in people(2000, 1)[0]]
    rows[0]["country"] = "France"
    choices = siftwell.dedupe(pa.Table.from_pylist(rows), id="id").to_arrow("duplicates.choices")
    assert settings_in(choices)["elements"]["region"]["weights"]["same"]["different"] <= 0


@pytest.mark.parametrize(
    ("settings", "headings", "lines"),
    [
        (
            {},
            "company",
            "1 Johnson & Johnson;1 Johnson and Johnson Inc.;2 Johnson Controls;3 Apple;4 Apple Bank;5 Studio 54;"
            "6 Studio 55;7 Fund I LP;8 Fund II LP;9 Procter & Gamble;9 Proctor & Gamble;9 Gamble Procter;"
            "10 Coca-Cola;10 CocaCola;11 AT&T;11 ATT;12 ABC Plumbing;13 ABD Plumbing;14 Xerox;14 Zerox",
        ),
        (
            {},
            "supplier,street,phone",
            "1 Royal Bank of Scotland,36 Mill Rd,01314960000;1 RBS,36 Mill Road,01314960000;"
            "2 Delta Cleaning,10 Quay St,01332496003;3 Omega Legal,10 Quay St,01332496003",
        ),
        (
            {},
            "first,last,address,city",
            "1 John,Smith Jr,5 Oak Ave,Reno;2 John,Smith Sr,5 Oak Ave,Reno;3 Paul,Reed,2 Ash St,Provo;"
            "4 Paula,Reed,2 Ash St,Provo;5 Sara,Kerr,8 Lake Dr,Omaha;5 Sarah,Kerr,8 Lake Dr,Omaha;"
            "6 Linh,Tran,3 Bay St,Miami;7 unknown,unknown,n/a,Miami;8 unknown,unknown,n/a,Miami",
        ),
        ({}, "phone", "1 020 7946 0001;1 +44 20 7946 0001;2 020 7946 0002;3 0161 496 0123"),
        ({}, "email", "1 ann.lee@x.com;1 Ann.Lee@X.com;2 ann.lee2@x.com;3 sales@gamma.com;4 sales@delta.com"),
        (
            {},
            "name",
            "1 John Smith;1 Smith John;2 Maria Garcia;3 Mario Garcia;4 Tim Cook;5 Tom Cook;6 Mr J Hart;7 Mrs J Hart;"
            "8 Козлова Анна Сергеевна;8 Анна Сергеевна Козлова;9 Denis Petit;10 Denise Petit",
        ),
        (
            {},
            "title,first,last,address",
            "1 Mr,J,Smith,4 Oak Rd;2 Mrs,J,Smith,4 Oak Rd;3 Miss,Amy,Cole,2 Bay St;3 Mrs,Amy,Cole,2 Bay Street;"
            "4 Dr,Raj,Patel,7 Hill Rd;4 Mr,Raj,Patel,7 Hill Rd",
        ),
        (
            {},
            "first,last,address,born",
            "1 Lukas,Braun,Bergweg 1,2001-09-09;2 Jonas,Braun,Bergweg 1,2001-09-09;3 Andreas,Weiß,Ring 9,1975-05-05;"
            "3 Andreas,Weiss,Ring 9,1975-05-05;4 Andrea,Weiß,Ring 9,1977-11-17;5 Kai,Roth,Allee 7,1988-02-23",
        ),
        (
            {"match": "households"},
            "name,address,postcode",
            "1 Ida Voss,1 Mill Road,HU1 1AA;1 Tom Voss,1 Mill Rd,HU1 1AA;"
            "2 Sam Cole,Flat 2 9 Quay St,LS1 2BB;3 Jo Park,Flat 3 9 Quay St,LS1 2BB;3 Al Wu,Apt 3 9 Quay St,LS1 2BB;"
            "4 Rex Voss,3 Mill Road,HU1 1AA;5 Pat Kay,5A Fen Way,N1 1AA;6 Pam Kay,5B Fen Way,N1 1AA",
        ),
    ],
)
def test_lookalikes_in_a_short_list_are_told_apart(settings, headings, lines):
    truth, rows = zip(*(line.split(" ", 1) for line in lines.split(";")), strict=True)
    table = pa.Table.from_pylist([dict(zip(headings.split(","), row.split(","), strict=True)) for row in rows])
    clusters = siftwell.dedupe(table, **settings).to_arrow("duplicates")["cluster_id"]
    assert clusters.to_pylist() == list(map(int, truth))


def test_a_tag_gives_the_role(tmp_path):
    dataset = siftwell.Dataset("rows")
    dataset.load(pa.table({"a": ["Voss", "Cole"], "b": ["Hull", "Leeds"]}))
    dataset.edit_column("a", tags=["last_name"])
    steps = {"in": {"type": "source", "dataset": "rows"}, "it": {"type": "find_duplicates", "input": "in"}}
    assert 'roles,a,"""family_name""",its tag last_name' in run_steps(tmp_path, steps, ["it.choices"])[1]["it.choices"]


def test_neither_order_nor_threads_nor_engine_has_an_effect(engine, monkeypatch):
    rows = people(400, 2)[0]
    first = siftwell.dedupe(pa.Table.from_pylist(rows), id="id")
    monkeypatch.setenv("SIFTWELL_THREADS", "1")
    second = siftwell.dedupe(pa.Table.from_pylist(random.Random(1).sample(rows, len(rows))), id="id", engine=engine)
    assert first.to_arrow("duplicates").sort_by("id") == second.to_arrow("duplicates").sort_by("id")
    assert first.to_arrow("duplicates.pairs") == second.to_arrow("duplicates.pairs")


def test_an_unrecognised_column_counts_for_what_it_is_worth():
    dice, (rows, truth) = random.Random(1), people(400, 2)
    extra = [{"kept": f"w{person % 150}", "noise": f"w{dice.randrange(150)}"} for person in truth]
    result = siftwell.dedupe(pa.Table.from_pylist([row | more for row, more in zip(rows, extra, strict=True)]), id="id")
    elements = settings_in(result.to_arrow("duplicates.choices"))["elements"]
    assert elements["kept"]["weights"]["same"]["different"] < -4
    assert elements["noise"]["weights"]["same"]["different"] > -0.2


def test_identical_rows_are_one_cluster_with_a_pair_each():
    count = 100_000
    rows = pa.table({"id": np.arange(count), "name": ["Ida Voss"] * count, "city": ["Hull"] * count})
    result = siftwell.dedupe(rows, id="id")
    assert result.to_arrow("duplicates").group_by(["cluster_id", "match_level"]).aggregate([]).to_pylist() == [
        {"cluster_id": 1, "match_level": "exact"}
    ]
    assert result.to_arrow("duplicates.pairs").num_rows == count - 1


def test_an_oversized_block_is_split_and_its_matches_are_found():
    rows, truth = people(400, 2)
    result = siftwell.dedupe(pa.Table.from_pylist([row | {"Town": "Hull"} for row in rows]), id="id", blocking=["city"])
    assert Accuracy.of(result.to_arrow("duplicates")["cluster_id"].to_pylist(), truth).f1 > 0.9


def test_thousands_of_variants_of_one_record_are_one_cluster():
    count = 3_000
    same = {"name": "Ida Voss", "dob": "1984-05-14", "email": "ida.voss@example.com"}
    rows = pa.table({name: [value] * count for name, value in same.items()} | {"phone": np.arange(count) + 7700900000})
    clusters = siftwell.dedupe(rows, always_same=["email"]).to_arrow("duplicates")["cluster_id"]
    assert clusters.unique().to_pylist() == [1]


def test_columns_that_are_only_categories_are_refused():
    with pytest.raises(siftwell.DataError, match="No column can show"):
        siftwell.dedupe(pa.table({"plan": ["basic", "plus", "pro"] * 100}))


def test_choices_that_are_saved_into_a_step_are_made_again(tmp_path):
    rows = people(200, 1)[0]
    pa.csv.write_csv(pa.Table.from_pylist(rows), tmp_path / "in.csv")
    steps = {"in": {"type": "source", "file": "in.csv"}, "it": {"type": "find_duplicates", "input": "in", "id": "id"}}
    flow = write_workflow(tmp_path, steps | {"out": {"type": "export", "input": "it", "file": "out.csv"}})
    flow.write_text("# mine\n" + flow.read_text())
    chosen = siftwell.save_choices(flow, "it")
    assert not (tmp_path / "out.csv").exists()
    assert flow.read_text().startswith("# mine\n")
    assert "given_name" in flow.read_text()
    saved = siftwell.run(flow, outputs=["it", "it.choices"])
    assert settings_in(saved.to_arrow("it.choices")) == chosen
    assert groups(saved.to_arrow("it")) == groups(siftwell.dedupe(tmp_path / "in.csv", id="id").to_arrow("duplicates"))


def test_the_command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_sources(tmp_path, {"in": "Ref;Name;Zip\n07;Ida Voss;04101\n08;Rex Cole;90210\n09;VOSS, Ida;04101\n"})
    line = "dedupe in.csv --id ref --out out.csv --pairs pairs.csv --save again/flow.yaml --explain"
    result = CliRunner().invoke(app, line.split())
    assert result.exit_code == 0, result.output
    assert "full_name" in result.output
    written = (tmp_path / "out.csv").read_text()
    assert written.splitlines()[1:] == [
        "07,Ida Voss,04101,1,exact",
        "08,Rex Cole,90210,2,none",
        '09,"VOSS, Ida",04101,1,exact',
    ]
    assert (tmp_path / "pairs.csv").read_text().splitlines()[1].startswith("07,09,1,exact,")

    again = CliRunner().invoke(app, [*line.split(), "--json"])
    assert again.exit_code == 1
    assert json.loads(again.stdout)["errors"][0]["message"] == "The file exists."
    for name in ("out.csv", "pairs.csv"):
        (tmp_path / name).unlink()
    siftwell.run("again/flow.yaml")
    assert (tmp_path / "out.csv").read_text() == written
