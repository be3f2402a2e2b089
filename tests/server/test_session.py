"""Setting up, and signing in and out."""

import pytest

from siftwell.access import signing_in, tokens
from siftwell.catalog import database
from siftwell.home import home

PASSWORD = "correct horse battery"


def sign_in(client, name="designer", password=PASSWORD):
    return client.post("/api/session", json={"name": name, "password": password})


def who(client):
    user = client.get("/api/session").json()["user"]
    return user and user["name"]


def test_the_link_creates_the_administrator_once(app, nobody, client_of):
    (home() / "catalog.sqlite").unlink()
    assert nobody.get("/api/session").json() == {"needs_setup": True, "user": None, "spaces": []}
    form = {"name": "ada", "password": PASSWORD, "token": app.state.setup_token}
    assert nobody.post("/api/session/setup", json={**form, "token": "é"}).status_code == 403
    assert "10 to 500 characters" in nobody.post("/api/session/setup", json={**form, "password": "short"}).text
    session = nobody.post("/api/session/setup", json=form).json()
    assert session["user"]["administrator"] and session["spaces"][0]["role"] == "administrator"
    assert who(nobody) == "ada"
    assert client_of().post("/api/session/setup", json={**form, "name": "second"}).status_code == 403


def test_signing_in_and_out(nobody, client_of):
    answer = sign_in(nobody, " Designer ")
    assert [(space["name"], space["role"]) for space in answer.json()["spaces"]] == [("default", "designer")]
    assert {"httponly", "samesite=strict"} <= set(answer.headers["set-cookie"].lower().split("; "))
    copy = client_of()
    copy.cookies.update(nobody.cookies)
    assert who(copy) == "designer"
    assert nobody.delete("/api/session").status_code == 204
    assert who(nobody) is None and who(copy) is None


def test_the_cookie_stays_on_https(nobody):
    answer = nobody.post("https://localhost/api/session", json={"name": "designer", "password": PASSWORD})
    assert "; secure" in answer.headers["set-cookie"].lower()


def test_a_session_ends_by_itself(designer, monkeypatch):
    assert who(designer) == "designer"
    monkeypatch.setattr(tokens, "now", lambda: database.now() + tokens.SESSION_LIFE)
    assert who(designer) is None


@pytest.mark.parametrize("name", ["designer", "no such user"])
def test_guessing_is_throttled_alike_for_every_name(nobody, name, monkeypatch):
    for _ in range(5):
        answer = sign_in(nobody, name, "")
        assert (answer.status_code, answer.json()["errors"][0]["message"]) == (
            401,
            "The name or the password is wrong.",
        )
    refused = sign_in(nobody, name.upper())
    assert refused.status_code == 429 and 0 < int(refused.headers["retry-after"]) <= 300
    assert sign_in(nobody, "consumer").status_code == 200
    monkeypatch.setattr(signing_in, "_WINDOW_SECONDS", 0)
    assert sign_in(nobody).status_code == 200


def test_a_new_password_ends_the_other_sessions(designer, client_of):
    elsewhere, new = client_of("designer"), "caf\u00e9 and cake"
    assert designer.put("/api/session/password", json={"current": "wrong", "new": new}).status_code == 403
    assert designer.put("/api/session/password", json={"current": PASSWORD, "new": new}).status_code == 200
    assert who(designer) == "designer" and who(elsewhere) is None
    assert sign_in(elsewhere).status_code == 401
    assert sign_in(elsewhere, password="cafe\u0301 and cake").status_code == 200


def test_a_wrong_request_does_not_repeat_the_password(nobody):
    answer = nobody.post("/api/session", json={"password": PASSWORD})
    assert answer.status_code == 422 and "name: Field required" in answer.text and PASSWORD not in answer.text
