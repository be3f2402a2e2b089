"""Users, groups, roles, API keys and the audit log."""

import datetime as dt

import pytest

import siftwell
from siftwell.access import tokens
from siftwell.catalog import database
from siftwell.home import home

PASSWORD = "correct horse battery"
DESIGNER, CONSUMER = 2, 3


def session(client, **options):
    return client.get("/api/session", **options).json()


def test_the_highest_role_and_all_rights_come_through_groups(administrator, consumer, space):
    form = {"name": "Stewards", "rights": ["scripts"], "user_ids": [CONSUMER, CONSUMER]}
    group = administrator.post("/api/groups", json=form).json()
    administrator.put(f"{space}/roles/group/{group['id']}", json={"role": "designer"})
    assert (session(consumer)["spaces"][0]["role"], session(consumer)["user"]["rights"]) == ("designer", ["scripts"])
    listed = [(one["name"], one["role"]) for one in administrator.get(f"{space}/roles").json()]
    assert listed == [("Stewards", "designer"), ("consumer", "consumer"), ("designer", "designer")]
    administrator.put(f"/api/groups/{group['id']}", json={**form, "user_ids": []})
    assert (session(consumer)["spaces"][0]["role"], session(consumer)["user"]["rights"]) == ("consumer", [])
    administrator.delete(f"{space}/roles/user/{CONSUMER}")
    assert session(consumer)["spaces"] == []


def test_an_api_key_acts_as_its_user_until_it_is_revoked(designer, consumer, nobody):
    issued = designer.post("/api/api-keys", json={"name": "nightly"}).json()
    headers = {"Authorization": f"Bearer {issued['key']}"}
    assert session(nobody, headers=headers)["user"]["name"] == "designer"
    assert issued["key"] not in designer.get("/api/api-keys").text
    stored = (home() / "catalog.sqlite").read_bytes()
    assert issued["key"].encode() not in stored and PASSWORD.encode() not in stored
    assert consumer.delete(f"/api/api-keys/{issued['id']}").status_code == 404
    assert designer.delete(f"/api/api-keys/{issued['id']}").status_code == 204
    assert nobody.get("/api/spaces", headers=headers).status_code == 401


def test_an_api_key_expires(designer, nobody, monkeypatch):
    headers = {"Authorization": "Bearer " + designer.post("/api/api-keys", json={"name": "a", "days": 2}).json()["key"]}
    for days, status in [(1, 200), (2, 401)]:
        monkeypatch.setattr(tokens, "now", lambda days=days: database.now() + dt.timedelta(days))
        assert nobody.get("/api/spaces", headers=headers).status_code == status


def test_a_disabled_user_is_shut_out_at_once(administrator, designer, nobody):
    headers = {"Authorization": "Bearer " + designer.post("/api/api-keys", json={"name": "a"}).json()["key"]}
    assert administrator.patch(f"/api/users/{DESIGNER}", json={"disabled": True}).json()["disabled"]
    assert designer.get("/api/spaces").status_code == nobody.get("/api/spaces", headers=headers).status_code == 401
    assert nobody.post("/api/session", json={"name": "designer", "password": PASSWORD}).status_code == 401


@pytest.mark.parametrize("change", [{"administrator": False}, {"disabled": True}, None])
def test_the_last_administrator_stays(administrator, change):
    def attempt():
        return administrator.request("PATCH" if change else "DELETE", "/api/users/1", json=change).status_code

    assert attempt() == 409 and session(administrator)["user"]["administrator"]
    administrator.post("/api/users", json={"name": "second", "password": PASSWORD, "administrator": True})
    assert attempt() in (200, 204)


def test_environments_and_spaces(administrator):
    administrator.post("/api/environments", json={"name": "live"})
    assert administrator.post("/api/spaces", json={"environment": "live", "name": "a/b"}).status_code == 400
    made = administrator.post("/api/spaces", json={"environment": "live", "name": "sales"}).json()
    administrator.patch(f"/api/spaces/{made['id']}", json={"description": "Orders"})
    assert administrator.get("/api/spaces").json()[-1] == {**made, "description": "Orders"}
    assert administrator.delete(f"/api/spaces/{made['id']}").status_code == 204
    assert administrator.delete("/api/environments/live").status_code == 204
    assert [one["name"] for one in administrator.get("/api/environments").json()] == ["default"]


def test_the_audit_log_says_who_did_what(administrator, outsider, nobody, other_space):
    outsider.put(f"{other_space}/roles/user/{DESIGNER}", json={"role": "consumer"})
    nobody.post("/api/session", json={"name": "my secret password", "password": "x"})
    administrator.patch(f"/api/users/{DESIGNER}", json={"password": "another long one"})
    log = administrator.get("/api/audit", params={"limit": 3})
    assert [(entry["user"], entry["space"], entry["kind"], entry["subject"]) for entry in log.json()] == [
        ("administrator", None, "user.password_changed", "designer"),
        (None, None, "user.sign_in_failed", ""),
        ("outsider", "default/other", "role.assigned", "designer"),
    ]
    assert log.json()[0]["time"].endswith("Z") and "secret" not in log.text and "long one" not in log.text
    older = administrator.get("/api/audit", params={"before": log.json()[1]["id"], "search": "OUTS", "limit": 1})
    assert older.json() == log.json()[2:]
    assert {entry["space"] for entry in outsider.get(f"{other_space}/audit").json()} == {"default/other"}


def test_an_exposure_does_not_pass_to_a_later_namesake(designer, consumer, space, folder):
    (folder / "flow.yaml").write_text("steps: {}")
    siftwell.Space().save_workflow("flow.yaml")
    assert designer.put(f"{space}/exposed", json={"kind": "workflow", "name": "FLOW", "exposed": True}).is_success
    (folder / "flow.yaml").write_text("steps: {a: {}}")
    siftwell.Space().save_workflow("flow.yaml")
    assert consumer.get(f"{space}/exposed").json() == {"views": [], "workflows": ["flow"]}
    siftwell.Space().delete_workflow("flow")
    siftwell.Space().save_workflow("flow.yaml")
    assert consumer.get(f"{space}/exposed").json()["workflows"] == []


def test_the_command_line_rescues_an_administrator(nobody, cli):
    assert cli("user", "password", "designer", input="a new password\n").returncode == 0
    assert cli("user", "set", "designer", "--administrator").returncode == 0
    answer = nobody.post("/api/session", json={"name": "designer", "password": "a new password"})
    assert answer.json()["user"]["administrator"]
