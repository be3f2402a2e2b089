"""What a workflow can reach when the server runs it."""

import ast
import datetime as dt
import json
import re
import typing
from pathlib import Path

import pytest
from pydantic import BaseModel

import siftwell
from siftwell import SiftwellError
from siftwell.access import permits
from siftwell.access.refusals import Forbidden
from siftwell.steps import secrets, settings
from siftwell.steps.quality import validate_emails
from siftwell.steps.registry import step_class, step_types

ROWS = {"type": "source", "file": "rows.csv"}
SCRIPT = {"type": "script", "code": "import pandas\npandas.DataFrame({'n': [1]})"}
READERS = {"source": {"file": "rows.csv"}, "load": {"file": "rows.csv", "dataset": "d"}}
# What else each step needs, to get as far as its files.
VALID = {
    **READERS,
    "export": {"input": "rows", "file": "out.csv.gpg"},
    "profile": {"input": "rows"},
    "script": {},
    "workflow": {},
}
INSIDE_AN_ARCHIVE = {"member"}
SOUNDS_LIKE_A_PLACE = (
    r"(^|_)(files?|paths?|folders?|dir|directory|url|uri|host|server|space|env|connection|command)($|_)"
)
# Each has a test below.
REFUSED = {"env", "dns_server"}


def leaves(annotation, path=(), seen=()):
    """Every setting inside a type, with what it is annotated with, and every group of settings."""
    yield path, annotation
    if isinstance(annotation, type) and issubclass(annotation, BaseModel) and annotation not in seen:
        annotation.model_rebuild()
        for name, field in annotation.model_fields.items():
            for part in (field.annotation, *field.metadata):
                yield from leaves(part, (*path, name), (*seen, annotation))
    for argument in typing.get_args(annotation):
        yield from leaves(argument, path, seen)


SETTINGS = [(kind, path, part) for kind in step_types() for path, part in leaves(step_class(kind)) if path]
FILES = sorted({(kind, path) for kind, path, part in SETTINGS if part is settings.File.__metadata__[0]})


def with_setting(kind, path, value):
    for name in reversed(path):
        value = {name: value}
    return {"rows": ROWS, "step": {"type": kind, **VALID[kind], **value}}


@pytest.fixture
def imports(confinement_of):
    folder = confinement_of("designer").import_folder
    (folder / "rows.csv").write_text("email,born\na@example.org,01-Jan-60\n")
    return folder


@pytest.fixture
def private(folder, imports):
    """A file of the server's own, in the current folder."""
    (folder / "private.csv").write_text("secret\n42\n")
    (imports / "link.csv").symlink_to(folder / "private.csv")
    (imports / "door").symlink_to(folder)
    return folder / "private.csv"


def test_files_come_from_the_import_folder_and_go_to_the_export_folder(run_as, imports, folder):
    run_as("designer", {"rows": ROWS, "out": {"type": "export", "input": "rows", "file": "new/out.csv"}})
    assert (imports / "../export/new/out.csv").read_text().startswith("email,born\n") and not list(folder.iterdir())
    assert imports.parents[1].stat().st_mode & 0o077 == 0
    for name in ("../export/new/out.csv", "*.csv", "sub/../rows.csv", str(imports / "rows.csv")):
        assert run_as("designer", {"it": {"type": "source", "file": name}})["email"] == ["a@example.org"]


@pytest.mark.parametrize(("kind", "path"), [one for one in FILES if one[1][-1] not in INSIDE_AN_ARCHIVE], ids=str)
def test_no_setting_reaches_a_file_outside(run_as, private, kind, path):
    with pytest.raises(Forbidden, match=r"is outside this space's|cannot run a script from a file"):
        run_as("administrator", with_setting(kind, path, str(private)))


def test_every_setting_that_sounds_like_a_place_is_accounted_for():
    assert len(FILES) > 10
    found = {(kind, path) for kind, path, _ in SETTINGS if re.search(SOUNDS_LIKE_A_PLACE, path[-1])}
    found.remove(("erase", ("keep_files",)))  # a switch
    assert {(kind, path) for kind, path in found - set(FILES) if path[-1] not in REFUSED} == set()


def test_stored_keys_are_only_where_permits_look():
    places = {path for _, path, part in SETTINGS if part in (secrets.Secret, secrets.StoredKey)}
    assert places == {(name,) for name in permits.KEY_SETTINGS}


def test_no_step_makes_its_own_way_to_a_file_or_a_variable():
    found = {
        (file.name, name)
        for file in Path(secrets.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(file.read_text()))
        if (name := getattr(node, "attr", None)) in ("environ", "getenv", "expanduser", "expandvars", "cwd", "getcwd")
    }
    assert found == {("secrets.py", "environ"), ("_process.py", "environ"), ("_runner.py", "getcwd")}


@pytest.mark.parametrize(
    "name",
    [
        *["link.csv", "door/private.csv", "door/privat.csv", "door/*.csv", "*/private.csv", "l*.csv", "**/p*.csv"],
        *["../../../catalog.sqlite", "../../2/import/rows.csv", "../import2/x.csv", "..", "**/../../*/import/*"],
        *["~/private.csv", "~"],
    ],
)
def test_ways_out_of_the_import_folder(run_as, private, monkeypatch, name):
    monkeypatch.setenv("HOME", str(private.parent))
    with pytest.raises(Forbidden, match="is outside this space's import folder") as refused:
        run_as("designer", {"it": {"type": "source", "file": name}})
    assert "private.csv" not in str(refused.value).replace(name, "")


@pytest.mark.parametrize("name", ["../import/rows.csv", "door/new.csv", "link.csv", "../x.csv", "."])
def test_ways_out_of_the_export_folder(run_as, confinement_of, private, name):
    exports = confinement_of("designer").export_folder
    (exports / "door").symlink_to(private.parent)
    (exports / "link.csv").symlink_to(private)
    export = {"type": "export", "input": "rows", "file": name, "format": "csv", "overwrite": True}
    with pytest.raises(Forbidden, match="is outside this space's export folder"):
        run_as("designer", {"rows": ROWS, "out": export})


def test_the_current_folder_is_not_searched(run_as, private):
    with pytest.raises(SiftwellError, match="does not exist"):
        run_as("designer", {"it": {"type": "source", "file": "private.csv"}})


def test_included_workflows_and_libraries_are_confined_too(run_as, imports, private):
    (imports / "sub").mkdir()
    for name, file in [("good", "../rows.csv"), ("bad", str(private))]:
        steps = {"in": {"type": "source", "file": file}, "out": {"type": "output", "input": "in"}}
        (imports / f"sub/{name}.yaml").write_text(json.dumps({"steps": steps}))
    assert run_as("designer", {"it": {"type": "workflow", "file": "sub/good.yaml"}})["email"]
    with pytest.raises(Forbidden):
        run_as("designer", {"it": {"type": "workflow", "file": "sub/bad.yaml"}})
    (imports / "library.yaml").write_text(json.dumps({"include": str(private)}))
    for library in (str(private), "library.yaml"):
        with pytest.raises(Forbidden):
            run_as("designer", {"it": ROWS}, include=library)


def test_a_source_saved_on_the_command_line_is_confined_too(run_as, private):
    siftwell.Dataset("d").create().set_source("s", layout=str(private))
    with pytest.raises(Forbidden):
        run_as("designer", {"step": {"type": "load", **READERS["load"]}})


def test_a_run_stays_in_its_space(run_as, private):
    siftwell.Dataset("theirs").load(private)
    assert run_as("designer", {"it": {"type": "source", "dataset": "theirs"}}) == {"secret": [42]}
    for name in ("theirs", "default/theirs", "default/default/theirs"):
        with pytest.raises(SiftwellError, match=r"There is no dataset .* There are none"):
            run_as("outsider", {"it": {"type": "source", "dataset": name}}, space_id=2)


VARIABLES = sorted({(kind, path) for kind, path, _ in SETTINGS if path[-1] == "env" and path[0] != "database"})


@pytest.mark.parametrize("url", ["sqlite:///data.db", {"env": "SIFTWELL_KEY_EXAMPLE"}], ids=str)
@pytest.mark.parametrize("kind", sorted({kind for kind, path, _ in SETTINGS if path == ("database",)}))
def test_no_step_names_a_database_by_its_url(run_as, imports, kind, url):
    more = {"source": {}, "load": {"dataset": "d"}}.get(kind, {"input": "rows"})
    with pytest.raises(Forbidden, match="cannot name a database by its URL"):
        run_as("administrator", {"rows": ROWS, "step": {"type": kind, "database": url, "table": "t", **more}})


@pytest.mark.parametrize(("kind", "path"), VARIABLES, ids=str)
def test_no_setting_reads_the_environment(run_as, imports, kind, path):
    with pytest.raises(Forbidden, match="cannot read an environment variable"):
        run_as("administrator", with_setting(kind, path, "SIFTWELL_KEY_EXAMPLE"))


def test_nor_does_a_formula(run_as, imports):
    hashed = {"type": "transform", "input": "rows", "set": {"email": "keyed_hash(email, 'example')"}}
    with pytest.raises(SiftwellError, match="There is no stored key 'example'"):
        run_as("administrator", {"rows": ROWS, "it": hashed})


def test_a_script_needs_the_right_until_it_is_saved(run_as, imports, folder):
    with pytest.raises(Forbidden, match="needs the right `scripts`"):
        run_as("designer", {"it": SCRIPT})
    (folder / "flow.yaml").write_text(json.dumps({"steps": {"it": SCRIPT}}))
    siftwell.Space().save_workflow("flow.yaml")
    assert run_as("designer", {"it": SCRIPT}) == {"n": [1]}
    for changed in ({"code": SCRIPT["code"] + " "}, {"parameters": {"path": "x"}}):
        with pytest.raises(Forbidden):
            run_as("designer", {"it": SCRIPT | changed})
    with pytest.raises(Forbidden):
        run_as("outsider", {"it": SCRIPT}, space_id=2)


def test_a_script_cannot_be_slipped_to_someone_with_the_right(run_as, confinement_of, imports):
    (imports / "flow.yaml").write_text(json.dumps({"steps": {"s": SCRIPT, "out": {"type": "output", "input": "s"}}}))
    with confinement_of("designer").in_force(), pytest.raises(Forbidden, match=r"\(step s\).*needs the right"):
        siftwell.Space().save_workflow(imports / "flow.yaml")
    assert siftwell.Space().workflows() == []
    with pytest.raises(Forbidden, match="not saved in the space"):
        run_as("administrator", {"it": {"type": "workflow", "file": "flow.yaml"}})


@pytest.fixture
def look_ups(monkeypatch):
    """The days of the cache, for each look-up. None goes out."""
    asked = []
    monkeypatch.setattr(validate_emails, "take_mail", lambda *arguments: asked.append(arguments[-1]) or {})
    return asked


EMAILS = {"type": "validate_emails", "input": "rows", "column": "email", "level": "domain"}


def test_a_workflow_cannot_choose_whom_the_server_asks(run_as, imports, look_ups):
    with pytest.raises(Forbidden, match="cannot choose a DNS server"):
        run_as("administrator", {"rows": ROWS, "it": EMAILS | {"dns_server": "127.0.0.1:5353"}})
    assert look_ups == []


def test_the_settings_are_the_defaults_of_runs(administrator, run_as, imports, look_ups):
    chosen = {"watershed": 1900, "compression": 7, "email_cache_days": 2, "run_history_days": 90}
    assert administrator.patch("/api/settings", json={"watershed": 500}).status_code == 422
    for name, value in chosen.items():
        administrator.patch("/api/settings", json={name: value})
    assert administrator.get("/api/settings").json() == chosen
    dated = ROWS | {"types": {"born": "date"}}
    assert run_as("designer", {"it": dated})["born"] == [dt.date(1960, 1, 1)]
    assert run_as("designer", {"it": dated | {"watershed": 2000}})["born"] == [dt.date(2060, 1, 1)]
    formula = {"type": "transform", "input": "rows", "set": {"born": "date('01/01/05', '%d/%m/%y')"}}
    assert run_as("designer", {"rows": ROWS, "it": formula})["born"] == [dt.date(1905, 1, 1)]
    run_as("designer", {"rows": ROWS, "a": EMAILS, "it": EMAILS | {"cache_days": 30}})
    assert look_ups == [2, 30]
    run_as("designer", {"step": {"type": "load", **READERS["load"]}})
    assert siftwell.Dataset("d").info().details.compression == 7
