import json
import stat
import threading
import zipfile
from contextlib import closing

import pyarrow
import pytest
from reviewing import intake
from unattended import copying, publish, until

import siftwell
from siftwell import DataError, Dataset, WorkflowError
from siftwell.access import sealing
from siftwell.automation.service import Service
from siftwell.backups import copying as catalogs
from siftwell.catalog import database
from siftwell.home import home, space_folder
from siftwell.matching.secret import installation_key

PASSPHRASE = "correct horse battery"
service = pytest.mark.service


@pytest.fixture
def move(request, tmp_path_factory, monkeypatch, folder):
    """Goes to a new home, with a new catalog of this kind."""

    def to(kind="sqlite"):
        monkeypatch.setenv("SIFTWELL_HOME", str(tmp_path_factory.mktemp("new")))
        monkeypatch.setenv("SIFTWELL_CATALOG", request.getfixturevalue("postgres")() if kind == "postgres" else "")

    return to


def rows():
    with database.reading() as db:
        tables = [table for table in catalogs.tables() if table.name != "events"]
        return {table.name: db.execute(table.select().order_by(table.c.id)).all() for table in tables}


def load(*numbers):
    Dataset("orders").load(pyarrow.table({"n": numbers}))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("sqlite", "sqlite"),
        pytest.param("sqlite", "postgres", marks=service),
        pytest.param("postgres", "sqlite", marks=service),
    ],
)
def test_a_restored_backup_runs(move, folder, first, second):
    move(first)
    load(1, 2)
    Dataset("gone").create().delete()
    intake(folder, "invoice,amount\nA1,-1\nB2,-2\n")
    siftwell.ReviewSet("invoices").edit(1, {"amount": "10"})
    siftwell.DuplicateStore("people").load(pyarrow.table({"id": [1, 2], "name": ["Ann Lee", "Bob Roy"]}), id="id")
    (imports := space_folder(1) / "import").mkdir(parents=True)
    (imports / "layout.csv").write_text("name,length\nn,3\n")
    Dataset("orders").set_source("fixed", layout=str(imports / "layout.csv"))
    publish("copy", copying("orders", "copies"))
    siftwell.Runs().start("copy")
    sealed, key, before = sealing.seal(b"secret", first=True), installation_key(), rows()
    siftwell.backup("b.zip", passphrase=PASSPHRASE)
    with zipfile.ZipFile("b.zip") as packed:
        everything = b"".join(map(packed.read, packed.namelist()))
    assert key not in everything and (home() / "master.key").read_bytes() not in everything
    assert stat.S_IMODE((folder / "b.zip").stat().st_mode) == 0o600

    move(second)
    siftwell.restore("b.zip", passphrase=PASSPHRASE, paused=False)
    assert rows() | {"sources": []} == before | {"sources": []}
    assert (sealing.unseal(sealed), installation_key()) == (b"secret", key)
    assert Dataset("orders").sources()[1].settings["layout"] == str(space_folder(1) / "import" / "layout.csv")
    assert (space_folder(1) / "import" / "layout.csv").exists()
    assert len(siftwell.DuplicateStore("people").records()) == 2
    assert intake(folder, "invoice,amount\nA1,-1\n").to_arrow("checked.passing").num_rows == 0
    assert [row.cells["amount"] for row in siftwell.ReviewSet("invoices").rows()] == ["10", "-2"]
    with closing(Service()):
        until(lambda: siftwell.Runs().latest()[0].status == "done")
    assert Dataset("copies").read()["n"].to_pylist() == [1, 2]
    assert Dataset("copies").info().id == 3


def test_a_backup_is_of_one_moment_while_batches_are_replaced(catalog, move):
    Dataset("orders").create(single_batch=True)
    load(0)
    over = threading.Event()

    def replace():
        for size in range(2, 10_000):
            if over.is_set():
                return
            load(*[size] * size)

    (writer := threading.Thread(target=replace)).start()
    try:
        for number in range(3):
            until(lambda: Dataset("orders").batches()[0].number > number + 1)  # noqa: B023
            siftwell.backup(f"{number}.zip")
    finally:
        over.set()
        writer.join()
    for number in range(3):
        move()
        siftwell.restore(f"{number}.zip")
        [batch] = Dataset("orders").batches()
        assert Dataset("orders").read()["n"].to_pylist() == [batch.number] * batch.rows


def test_keys_are_never_in_the_open_and_never_quietly_missing(move, folder):
    load(1)
    key = installation_key()
    with pytest.raises(WorkflowError, match="has keys"):
        siftwell.backup("b.zip")
    siftwell.backup("locked.zip", passphrase=PASSPHRASE)
    siftwell.backup("bare.zip", without_keys=True)
    left = siftwell.Erasures().people("n", [1], dry_run=True).left
    assert [one.name.split()[0] for one in left] == [str(folder / "locked.zip"), str(folder / "bare.zip")]
    move()
    for file, passphrase, message in [
        ("locked.zip", None, "locked"),
        ("locked.zip", "another passphrase", "passphrase is wrong"),
        ("bare.zip", None, "without its installation.key"),
    ]:
        with pytest.raises(WorkflowError, match=message):
            siftwell.restore(file, passphrase=passphrase)
    (home() / "installation.key").write_text("0" * 64)
    with pytest.raises(WorkflowError, match="not the one of the backup"):
        siftwell.restore("bare.zip")
    (home() / "installation.key").write_bytes(key)
    siftwell.restore("bare.zip")
    with pytest.raises(WorkflowError, match="is in use"):
        siftwell.restore("bare.zip")


def test_a_damaged_backup_restores_nothing(move, folder):
    load(1)
    siftwell.backup("b.zip")
    whole = (folder / "b.zip").read_bytes()
    with zipfile.ZipFile("b.zip") as packed, zipfile.ZipFile("astray.zip", "w") as astray:
        for name in packed.namelist():
            astray.writestr(name.replace("datasets/", "datasets/../"), packed.read(name))
    move()
    for content in (
        whole[:-50],
        whole.replace(b"PAR1", b"PAR2"),
        json.dumps({}).encode(),
        (folder / "astray.zip").read_bytes(),
    ):
        (folder / "bad.zip").write_bytes(content)
        with pytest.raises(DataError, match="damaged"):
            siftwell.restore("bad.zip")
    assert [path.name for path in home().rglob("*")] == ["runs"]


def test_the_commands_and_a_paused_copy(move, cli):
    assert "nothing to back up" in cli("backup", "b.zip").stderr
    load(1)
    publish("copy", copying("orders", "copies"))
    siftwell.Scheduler().schedule("copy", "0 6 * * *")
    siftwell.Runs().start("copy")
    assert "1 file" in cli("backup", "b.zip").stdout
    move()
    with pytest.raises(WorkflowError, match="--live"):
        siftwell.restore("b.zip")
    assert cli("restore", "b.zip", "--paused").returncode == 0
    assert [one.enabled for one in siftwell.Scheduler().schedules()] == [False]
    assert [run.status for run in siftwell.Runs().latest()] == ["cancelled"]
