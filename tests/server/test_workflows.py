import json
import re

import pytest

import siftwell
from siftwell.steps.registry import step_class, step_types
from siftwell.workflow import palette

TEXT = "# Why\nsteps:\n  a:\n    type: source  # how\n    file: a.csv\n"
SCRIPT = "steps:\n  a: {type: script, code: return 1}\n"
PASSWORD = "steps:\n  a: {type: source, file: a.zip, password: hunter2}\n"
URL = "steps:\n  a: {type: source, table: t, database: 'postgresql://bob:%s@db.invalid/x'}\n"


def create(client, space, name="Flow", document=TEXT, **more):
    return client.post(f"{space}/workflows", json={"name": name, "document": document, **more})


def save(client, space, version, document, **more):
    return client.put(f"{space}/workflows/Flow", json={"version": version, "document": document, **more})


def listed(client, space):
    return [(one["folder"], one["name"], one["version"]) for one in client.get(f"{space}/workflows").json()]


def test_an_edit_keeps_comments_and_may_be_unfinished(designer, space):
    create(designer, space)
    content = {"steps": {"a": {"type": "source", "file": "b.csv"}, "b": {"type": "unheard_of"}, "c": {"type": "join"}}}
    saved = save(designer, space, 1, TEXT, content=json.dumps(content)).json()
    assert saved["document"] == TEXT.replace("a.csv", "b.csv") + "  b:\n    type: unheard_of\n  c:\n    type: join\n"
    assert (saved["version"], saved["saved_by"]) == (2, "designer")


def test_the_tree_keeps_spelling_and_order(designer, space):
    text = "z: [1.10, 04101, 12345678901234567890123, '7', true, 0.0000001]\n2: null\n"
    numbers = [{"number": "1.10"}, "04101", {"number": "12345678901234567890123"}, "7", True, {"number": "0.0000001"}]
    assert create(designer, space, document=text).json()["tree"] == {"entries": [["z", numbers], ["2", None]]}


def test_a_stale_save_is_refused(designer, administrator, space):
    create(designer, space)
    assert save(administrator, space, 1, TEXT + "name: first\n").status_code == 200
    refused = save(designer, space, 1, TEXT + "name: second\n")
    assert refused.status_code == 409
    assert "administrator has saved version 2" in refused.text
    assert designer.post(f"{space}/workflows/Flow/restore", json={"version": 1, "restore": 1}).status_code == 409
    assert designer.get(f"{space}/workflows/flow").json()["document"].endswith("first\n")


def test_restoring_adds_a_version(designer, space):
    create(designer, space)
    save(designer, space, 1, "steps: {}\n")
    restored = designer.post(f"{space}/workflows/Flow/restore", json={"version": 2, "restore": 1}).json()
    assert restored["document"] == TEXT
    assert [one["version"] for one in designer.get(f"{space}/workflows/Flow/versions").json()] == [3, 2, 1]
    assert designer.get(f"{space}/workflows/Flow?version=2").json()["document"] == "steps: {}\n"


def test_folders(designer, space):
    create(designer, space, folder=" Sales / 2024/")
    create(designer, space, "Other")
    assert create(designer, space, " flow").status_code == 409
    save(designer, space, 1, "steps: {}\n")
    designer.post(f"{space}/workflow-moves", json={"names": ["Other"], "folder": "Old"})
    assert listed(designer, space) == [("Sales/2024", "Flow", 2), ("Old", "Other", 1)]
    assert designer.delete(f"{space}/workflows/Flow").status_code == 204
    assert designer.get(f"{space}/workflows/Flow").status_code == 404


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ("a: [", "not valid YAML"),
        ("- a", "not a workflow"),
        ("a: \0", "UTF-8"),
        (PASSWORD, "holds a password"),
        (PASSWORD.replace("password: hunter2", "key: {text: hunter2}"), "holds a password"),
        *((PASSWORD.replace("password:", f"{name}:"), "holds a password") for name in ("pasword", "dbPasswrod", "PWD")),
        (PASSWORD.replace("password: hunter2", "options: {secret_key: hunter2}"), "holds a password"),
        ("steps: {a: {type: sorce, password: {text: hunter2}}}", "holds a password"),
        ("steps: {a: {type: source, databse: 'mysql://me:hunter2@db.invalid/x'}}", "holds a password"),
        ("steps: {a: {type: source}, password: hunter2}", "holds a password"),
        ("steps: {}\npassword: hunter2", "holds a password"),
        ("steps: {}\nparameters: {url: 'mysql://me:hunter2@db.invalid/x'}", "holds a password"),
        (URL % "hunter2", "holds a password"),
        (URL % "${pw}" + "parameters: {pw: hunter2}", "holds a password"),
        ("steps: {a: {type: export, database: 'mysql://db.invalid/x?password=hunter2'}}", "holds a password"),
        ("steps: {a: {type: source, file: 'sftp://bob:hunter2@files.invalid/a.csv'}}", "holds a password"),
    ],
)
def test_what_cannot_be_kept(designer, space, document, message):
    refused = create(designer, space, document=document)
    assert refused.status_code == 400
    assert message in refused.text
    assert "hunter2" not in refused.text
    assert listed(designer, space) == []


def test_a_password_can_be_left_to_the_run(designer, space):
    assert create(designer, space, document=URL % "${pw}" + "parameters: {pw: null}").status_code == 201


def test_other_things_may_be_called_password(designer, space):
    steps = "{a: {type: transform, add: {password: x}, passport: y, pasword: {env: PW}}}"
    assert create(designer, space, document=f"steps: {steps}\nparameters: {{password_column: pw}}").status_code == 201


def test_export_and_import(designer, outsider, space, other_space):
    create(designer, space, folder="Sales")
    create(designer, space, "Other")
    file = designer.post(f"{space}/workflow-exports", json={"names": ["Flow", "Other"]}).text
    create(outsider, other_space, "Other", "steps: {}\n")
    assert outsider.post(f"{other_space}/workflow-imports", json={"file": file}).status_code == 409
    assert listed(outsider, other_space) == [("", "Other", 1)]
    outsider.post(f"{other_space}/workflow-imports", json={"file": file, "replace": True})
    assert listed(outsider, other_space) == [("Sales", "Flow", 1), ("", "Other", 2)]
    assert outsider.get(f"{other_space}/workflows/Flow").json()["document"] == TEXT
    assert "or it is damaged" in outsider.post(f"{other_space}/workflow-imports", json={"file": file[:-9]}).text


def test_a_password_that_was_saved_elsewhere_is_not_exported(designer, space, tmp_path, monkeypatch):
    (tmp_path / "Flow.yaml").write_text(PASSWORD)
    with pytest.raises(siftwell.WorkflowError):
        siftwell.Space().save_workflow(tmp_path / "Flow.yaml")
    with monkeypatch.context() as patch:
        patch.setattr("siftwell.api.spaces.refuse_secrets", lambda document: None)
        siftwell.Space().save_workflow(tmp_path / "Flow.yaml")
    refused = designer.post(f"{space}/workflow-exports", json={"names": ["Flow"]})
    assert refused.status_code == 400
    assert "hunter2" not in refused.text


def test_scripts_need_the_right(designer, administrator, outsider, space, other_space):
    assert create(designer, space, document=SCRIPT).status_code == 403
    assert create(administrator, space, document=SCRIPT).status_code == 201
    assert save(designer, space, 1, SCRIPT.replace("1", "2")).status_code == 403
    assert save(designer, space, 1, SCRIPT + "  b: {type: sort, input: a}\n").status_code == 200
    file = designer.post(f"{space}/workflow-exports", json={"names": ["Flow"]}).text
    assert outsider.post(f"{other_space}/workflow-imports", json={"file": file}).status_code == 403
    assert listed(outsider, other_space) == []


def test_every_list_that_a_setting_is_picked_from_can_be_read(designer, space):
    listings = set(re.findall(r'"x-listing":"([^"]+)"', designer.get("/api/steps").text))
    assert {"datasets", "views", "workflows", "keys"} <= listings
    for listing in listings:
        assert isinstance(designer.get(f"{space}/{listing}").raise_for_status().json(), list)


def test_the_catalogue_has_every_step(designer):
    kinds = {kind["type"]: kind for kind in designer.get("/api/steps").json()}
    assert sorted(kinds) == step_types()
    for name, kind in kinds.items():
        named = [setting for one in kind["alternatives"] for setting in one["shown"] + one["folded"]]
        assert {*kind["main_settings"], *named} <= set(step_class(name).model_fields)
    assert set(palette.SYNONYMS) <= set(kinds)
    assert kinds["join"]["settings_schema"]["properties"]["left"]["format"] == "input"
    assert "upper(text)" in [function["signature"] for function in designer.get("/api/functions").json()]


def test_a_workflows_own_file_can_be_imported(designer, space):
    for text in (TEXT, "name: Named\n" + TEXT):
        designer.post(f"{space}/workflow-imports", json={"file": text, "name": "orders"}).raise_for_status()
    assert listed(designer, space) == [("", "Named", 1), ("", "orders", 1)]
    assert designer.get(f"{space}/workflows/orders").json()["document"] == TEXT


def test_a_renamed_workflow_keeps_its_versions_its_automations_and_its_place(designer, space, folder):
    def rename(old, new):
        return designer.post(f"{space}/workflows/{old}/rename", json={"name": new})

    def read(name):
        return len(siftwell.run(siftwell.Space().workflow(name), outputs=["a"]).tables["a"])

    (folder / "a.csv").write_text("a\n1\n")
    siftwell.Dataset("d").load("a.csv")
    text = "steps:\n  a: {type: source, dataset: d, batches: unprocessed}\n"
    create(designer, space)
    save(designer, space, 1, text)
    siftwell.Scheduler().publish("Flow")
    siftwell.Automations().create("again", "run.failed", about="flow", run="Flow")
    assert read("Flow") == 1

    create(designer, space, "Outer", "steps:\n  a: {type: workflow, name: flow}\n")
    assert "is used by 'Outer'" in rename("Flow", "Daily").text
    assert "exists already" in rename("Outer", "FLOW").text
    designer.delete(f"{space}/workflows/Outer")
    assert rename("Flow", "Daily").status_code == 200
    create(designer, space, "Flow", text)
    assert listed(designer, space) == [("", "Daily", 2), ("", "Flow", 1)]
    assert (read("Daily"), read("Flow")) == (0, 1)
    [automation] = designer.get(f"{space}/automations").json()
    assert (automation["about"], automation["run"]) == ("Daily", "Daily")
