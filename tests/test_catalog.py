"""The catalog itself: migrations, spaces and saved workflows, on each kind of database."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from importlib import import_module
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from harness import write_sources, write_workflow

import siftwell
from siftwell import Dataset, Environment, Space, WorkflowError
from siftwell.catalog import database
from siftwell.catalog.tables import metadata


def test_the_migrations_give_the_tables_of_the_code(catalog):
    for file in Path(siftwell.__file__).parent.glob("*/tables.py"):
        import_module(f"siftwell.{file.parent.name}.tables")
    with database.writing() as db:
        context = MigrationContext.configure(db, opts={"compare_type": True})
        assert compare_metadata(context, metadata) == []
        assert context.get_current_revision() == database._known_revisions()[-1]
    assert ScriptDirectory(database._MIGRATIONS).get_heads() == database._known_revisions()[-1:]


def test_a_later_catalog_is_refused(catalog):
    with database.writing() as db:
        db.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    database._up_to_date.clear()
    with pytest.raises(siftwell.SiftwellError, match="written by a later Siftwell"):
        Space.all()


def test_a_failed_transaction_leaves_nothing(catalog):
    Space("kept").create()
    with pytest.raises(ZeroDivisionError), database.writing() as db:
        db.exec_driver_sql("DELETE FROM spaces")
        raise ZeroDivisionError
    assert [space.name for space in Space.all()] == ["default", "kept"]


def test_a_transaction_inside_another_is_part_of_it(catalog):
    seen = []
    with pytest.raises(ZeroDivisionError), database.writing():
        Space("inner").create()
        database.afterwards(lambda: seen.append(len(Space.all())))
        seen.append(len(Space.all()))
        raise ZeroDivisionError
    assert seen == [2, 1]


def test_a_read_inside_another_does_not_wait_for_a_writer_who_waits_for_that():
    Dataset("d").create()
    with closing(sqlite3.connect(database.address(), timeout=0)) as writer, database.reading() as outer:
        assert outer.exec_driver_sql("SELECT name FROM datasets").scalar() == "d"
        writer.execute("UPDATE datasets SET name = 'e'")
        with pytest.raises(sqlite3.OperationalError, match="locked"):
            writer.commit()
        assert Dataset("d").exists()


def test_spaces_keep_datasets_apart(catalog, monkeypatch):
    Environment("Live").create("What counts")
    Space("live/sales").create()
    Dataset("orders", "LIVE/Sales").create({"a": "integer"})
    assert Environment.all() == {"Live": "What counts", "default": ""}
    assert not Dataset("orders").exists()
    monkeypatch.setenv("SIFTWELL_SPACE", "live/sales")
    assert Dataset(" Orders").exists() and not Dataset("orders", "default").exists()
    for refused, message in [
        (Space("SALES").create, "exists already"),
        (Space("sales").delete, "still holds datasets, such as 'orders'"),
        (Environment("live").delete, "still holds"),
        (Environment("default").delete, "cannot be deleted"),
        (Space("sale").datasets, "Did you mean 'sales'"),
        (Dataset("a/b").create, "cannot be the name"),
    ]:
        with pytest.raises(WorkflowError, match=message):
            refused()
    Dataset("orders").delete()
    Environment("live").delete()
    assert [space.path for space in Space.all()] == ["default/default"]


def test_a_saved_workflow_has_versions_and_runs_in_its_space(catalog, folder):
    space = Space("sales").create()
    Dataset("d", "sales").create({"a": "text"})
    steps = {"rows": {"type": "source", "dataset": "d"}, "out": {"type": "export", "input": "rows", "file": "1.csv"}}
    assert [space.save_workflow(write_workflow(folder, steps)).version for _ in range(2)] == [1, 1]
    steps["out"]["file"] = "2.csv"
    assert space.save_workflow(write_workflow(folder, steps)).version == 2
    siftwell.run(space.workflow("flow", version=1))
    assert (folder / "1.csv").read_text() == "a\n" and not (folder / "2.csv").exists()
    space.delete_workflow("FLOW")
    assert space.workflows() == []


@pytest.mark.service
def test_an_error_does_not_show_the_password(postgres, monkeypatch):
    monkeypatch.setenv("SIFTWELL_CATALOG", postgres() + "_absent")
    with pytest.raises(siftwell.SiftwellError, match="does not exist") as raised:
        Space.all()
    assert "hunter2" not in str(raised.value)


def test_a_wrong_address_or_a_damaged_file_is_named(monkeypatch):
    Path(os.environ["SIFTWELL_HOME"], "catalog.sqlite").write_text("not a database " * 99)
    with pytest.raises(siftwell.SiftwellError, match=r"catalog\.sqlite cannot be used: file is not a database"):
        Space.all()
    monkeypatch.setenv("SIFTWELL_CATALOG", "hunter2")
    with pytest.raises(WorkflowError, match=r"^SIFTWELL_CATALOG is not like postgresql://USER"):
        Space.all()


def home_files():
    return {path: path.read_bytes() for path in Path(os.environ["SIFTWELL_HOME"]).rglob("*") if path.is_file()}


def test_check_writes_nothing_and_sees_a_schema_change(folder):
    steps = write_sources(folder, {"in": "a,b\n1,2\n"}) | {"keep": {"type": "snapshot", "input": "in", "dataset": "d"}}
    assert siftwell.check(write_workflow(folder, steps)) == []
    assert os.listdir(os.environ["SIFTWELL_HOME"]) == []
    (folder / "a.csv").write_text("a\n1\n")
    Dataset("d").load("a.csv")
    before = home_files()
    steps["old"] = {"type": "source", "dataset": "d", "batches": "unprocessed"}
    [problem] = siftwell.check(write_workflow(folder, steps))
    assert "(step keep)" in str(problem) and "New: 'b' (integer)" in str(problem)
    assert home_files() == before


def test_a_run_from_files_to_files_imports_no_catalog(folder):
    (folder / "in.csv").write_text("a\n1\n")
    command = [sys.executable, "-X", "importtime", "-m", "siftwell", "convert", "in.csv", "out.csv"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "siftwell.runs.run" in imports
    assert not any(name in imports for name in ("sqlalchemy", "alembic", "siftwell.catalog", "siftwell.cli.datasets"))
