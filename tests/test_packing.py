"""gzip and zip around any format, and several files as one table."""

import gzip
import tarfile
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from harness import run_steps

import siftwell
from siftwell.formats.packing import limits

TABLE = "id,town\n1,Hull\n2,Zürich\n"


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())


def load(folder, file, engine="duckdb", ports=("it",), **settings):
    texts = run_steps(folder, {"it": {"type": "source", "file": file, **settings}}, ports, engine)[1]
    return texts["it"] if len(ports) == 1 else texts


def refusal(folder, file, **settings):
    with pytest.raises(siftwell.SiftwellError) as raised:
        load(folder, file, **settings)
    assert not list(folder.glob("out*"))
    return str(raised.value)


@pytest.mark.parametrize("name", ["t.csv.gz", "t.tsv.ZIP", "t.parquet.gz", "t.parquet.zip", "t.zip", "t.psv.gz.zip"])
def test_what_is_packed_can_be_loaded(folder, name):
    write(folder, {"in.csv": TABLE})
    siftwell.convert("in.csv", name)
    assert load(folder, name) == TABLE


def test_packed_output_is_standard_and_repeatable(folder, engine):
    write(folder, {"in.csv": TABLE})
    exports = {
        name: {"type": "export", "input": "it", "file": name}
        for name in ("a.csv.gz", "b.csv.gz", "a.csv.zip", "again/a.csv.zip")
    }
    run_steps(folder, {"it": {"type": "source", "file": "in.csv"}, **exports}, [], engine)
    assert gzip.decompress((folder / "a.csv.gz").read_bytes()).decode() == TABLE
    with zipfile.ZipFile("a.csv.zip") as archive:
        assert {name: archive.read(name).decode() for name in archive.namelist()} == {"a.csv": TABLE}
    assert (folder / "a.csv.gz").read_bytes() == (folder / "b.csv.gz").read_bytes()
    assert (folder / "a.csv.zip").read_bytes() == (folder / "again/a.csv.zip").read_bytes()


def test_the_content_says_whether_a_file_is_gzip(folder):
    two_parts = gzip.compress(TABLE[:12].encode()) + gzip.compress(TABLE[12:].encode())
    write(folder, {"packed.csv": two_parts, "unpacked.csv.gz": TABLE})
    assert load(folder, "packed.csv") == load(folder, "unpacked.csv.gz") == TABLE


def test_clutter_in_a_zip_is_passed_over(folder):
    clutter = dict.fromkeys(["__MACOSX/d/._t.csv", "d/.DS_Store", "Thumbs.db", "d/"], "")
    zipped("t.zip", {**clutter, "d/t.csv": TABLE.replace(",", ";").encode("utf-16")})
    assert load(folder, "t.zip") == TABLE


def test_a_zip_with_several_files_needs_a_member(folder):
    zipped("t.zip", {"p10.csv": "a\n10\n", "d/p2.csv": "a\n2\n", "p9.csv": "a\n9\n", "readme.txt": "Hello"})
    assert "holds 4 files. Set `member`" in refusal(folder, "t.zip")
    assert "Did you mean 'p9.csv'?" in refusal(folder, "t.zip", member="p9.cs")
    assert load(folder, "t.zip", member="p2.csv") == "a\n2\n"
    assert load(folder, "t.zip", member="*.csv") == "a\n2\n9\n10\n"


def test_a_member_cannot_name_a_place_outside(folder):
    zipped("t.zip", {f"{folder}/escaped.csv": TABLE, "../escaped.csv": TABLE})
    assert load(folder, "t.zip", member="*").count("Hull") == 2
    assert not list(folder.parent.rglob("escaped.csv"))


def test_errors_name_the_packed_file(folder):
    early, late = "a,b\n1,2\n3\n", "a,b\n" + "1,2\n" * 2000 + "3\n"
    write(folder, {"early.csv.gz": gzip.compress(early.encode()), "empty.gz": gzip.compress(b"")})
    zipped("t.zip", {"late.csv": late})
    assert "early.csv.gz, line 3:" in refusal(folder, "early.csv.gz")
    assert "t.zip/late.csv, line 2002:" in refusal(folder, "t.zip")
    assert "empty.gz, line 1: The file is empty." in refusal(folder, "empty.gz")


@pytest.mark.parametrize("name", ["t.csv.gz", "t.csv.zip"])
@pytest.mark.parametrize("harm", ["cut", "cut at the end", "changed"])
def test_a_damaged_file_is_refused(folder, name, harm):
    write(folder, {"in.csv": "n\n" + "".join(f"{n}\n" for n in range(5000))})
    siftwell.convert("in.csv", name)
    whole = (folder / name).read_bytes()
    harmed = {"cut": whole[:3000], "cut at the end": whole[:-3], "changed": whole[:3000] + b"xyz" + whole[3003:]}
    write(folder, {name: harmed[harm]})
    assert "file is cut off or damaged" in refusal(folder, name)


def test_expansion_and_nesting_have_limits(folder, monkeypatch):
    monkeypatch.setattr(limits, "ALWAYS_ALLOWED", 1 << 20)
    rows = b"n\n" + b"0\n" * (1 << 20)
    zipped("t.zip", {"t.csv": rows})
    nested = TABLE.encode()
    for _ in range(5):
        nested = gzip.compress(nested)
    write(folder, {"t.gz": gzip.compress(rows), "nested.gz": nested})
    for name in ("t.gz", "t.zip"):
        assert "expands to more than 1 MB and to more than 200 times its size" in refusal(folder, name)
    assert "packed more than 4 times over" in refusal(folder, "nested.gz")


def test_files_follow_in_order_and_columns_match_by_heading(folder, engine):
    write(folder, {
        "d/part10.csv": "Title of the list\n\nTOWN ; id\nYork;10\n".replace(" ; ", " ;"),
        "d/Part2.csv": "id,town,\n2,Hull,\n",
        "d/part9.csv": "id,town\n",
        "d/part1.csv": gzip.compress(b"id,town\n1,Bath\n1,Ely\n"),
        "d/.hidden.csv": "x\n1\n",
        "d/~$part1.csv": "x\n1\n",
    })  # fmt: skip
    assert load(folder, "d/*.csv", engine) == "id,town\n1,Bath\n1,Ely\n2,Hull\n10,York\n"


def test_brackets_and_real_names_are_literal(folder):
    write(folder, {"g1.csv": "a\nplain\n", "g[1].csv": "a\nbracket\n", "g?.csv": "a\nmark\n", "[x]*/d/h.csv": "a\nh\n"})
    assert load(folder, "g[1].csv") == load(folder, "g[1]*") == "a\nbracket\n"
    assert load(folder, "g?.csv") == "a\nmark\n"
    assert load(folder, "[x]*/**/*.csv") == "a\nh\n"
    (folder / "g[1].csv").unlink()
    for out in folder.glob("out*"):
        out.unlink()
    assert "does not exist" in refusal(folder, "g[1].csv")


def test_a_pattern_that_fails_says_why(folder):
    write(folder, {"a1.csv": "id,town\n1,Hull\n", "a2.csv": "id,city\n2,York\n"})
    assert "b*.csv: No file matches" in refusal(folder, "b*.csv")
    message = refusal(folder, "a*.csv")
    assert "a2.csv: The columns differ from those of" in message
    assert "a1.csv: this file lacks 'town' and adds 'city'" in message


def test_types_are_proved_over_all_the_files(folder):
    first = "n,zip,day\n" + "4,90210,03/04/2019\n" * 1000
    write(folder, {"a1.csv": first, "a2.csv": first + "2.6,04101,25/04/2019\n"})
    siftwell.convert("a?.csv", "t.parquet")
    rows = pq.read_table("t.parquet").to_pylist()
    assert [list(map(str, row.values())) for row in (rows[0], rows[-1])] == [
        ["4.0", "90210", "2019-04-03"],
        ["2.6", "04101", "2019-04-25"],
    ]


def test_files_with_types_of_their_own_are_widened(folder, engine):
    pq.write_table(pa.table({"n": [1], "x": [0.5], "t": ["007"]}), "a1.parquet")
    pq.write_table(pa.table({"t": ["8"], "x": [2], "n": [2]}), "a2.parquet")
    assert load(folder, "a*.parquet", engine) == "n,x,t\n1,0.5,007\n2,2,8\n"


def test_errors_and_rejects_name_their_file_and_line(folder, engine):
    good = "k,n\n" + "a,1\n" * 1000
    write(folder, {"a1.csv": good, "a2.csv": good + "b,x\n", "b1.csv": good, "b2.csv": good + "\nc\n"})
    assert "a2.csv, line 1002: 'x' in column 'n'" in refusal(folder, "a*.csv", types={"n": "integer"})
    assert "b2.csv, line 1003: The line has 1 field" in refusal(folder, "b*.csv")
    total = {"type": "group", "input": "it", "aggregates": {"total": "sum(n)"}}
    with pytest.raises(siftwell.DataError, match=r"a2\.csv, line 1002: 'x'"):
        run_steps(folder, {"it": {"type": "source", "file": "a*.csv"}, "total": total}, ["total"])
    texts = load(folder, "??.csv", engine, ports=("it", "it.rejected"), types={"n": "integer"})
    assert texts["it"] == "k,n\n" + "a,1\n" * 4000
    assert [line.split(",")[:2] for line in texts["it.rejected"].splitlines()] == [
        ["file", "line"],
        ["a2.csv", "1002"],
        ["b2.csv", "1003"],
    ]


@pytest.mark.parametrize(("mode", "kind"), [("w:gz", "tar"), ("w:bz2", "bzip2"), ("w:xz", "xz")])
def test_another_kind_of_archive_is_named_and_not_read_as_text(folder, mode, kind):
    (folder / "a.csv").write_text("id,name\n1,Ann\n")
    with tarfile.open(folder / "a.tgz", mode) as archive:
        archive.add(folder / "a.csv", "a.csv")
    with pytest.raises(siftwell.DataError, match=f"a.tgz: The file is packed with {kind}"):
        siftwell.convert(folder / "a.tgz", folder / "out.csv")
