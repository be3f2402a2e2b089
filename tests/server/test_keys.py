"""Encryption keys: keeping them, granting them, and pinning them."""

import hmac
import json
import stat

import pytest

import siftwell
from siftwell import SiftwellError
from siftwell.access.refusals import Forbidden
from siftwell.home import home

SECRET = "a password of some length"
DESIGNER = 2
ROWS = {"type": "source", "file": "rows.csv"}
STORED = {"stored": "Partner"}


@pytest.fixture(autouse=True)
def imports(confinement_of, no_workers):
    folder = confinement_of("designer").import_folder
    (folder / "rows.csv").write_text("name\nAda\n")
    return folder


@pytest.fixture
def key(administrator, space):
    """The address of a password that only the administrator holds."""
    return f"{space}/keys/" + str(
        administrator.post(f"{space}/keys", json={"name": "Partner", "password": SECRET}).json()["id"]
    )


@pytest.fixture
def save_as(confinement_of, folder):
    def save(name, steps, saver=lambda file: siftwell.Space().save_workflow(file)):
        (folder / "flow.yaml").write_text(json.dumps({"steps": steps}))
        with confinement_of(name).in_force():
            return saver("flow.yaml")

    return save


def exporting(file="out.zip", **settings):
    return {"rows": ROWS, "out": {"type": "export", "input": "rows", "file": file, "overwrite": True, **settings}}


def test_a_key_is_stored_encrypted_and_never_shown(administrator, key, space):
    shown = "".join(administrator.get(address).text for address in (key, f"{space}/keys", "/api/audit"))
    assert "Partner" in shown and SECRET not in shown
    assert SECRET.encode() not in (home() / "catalog.sqlite").read_bytes()
    assert stat.S_IMODE((home() / "master.key").stat().st_mode) == 0o600


def test_a_lost_master_key_is_not_replaced(administrator, key, space):
    (home() / "master.key").unlink()
    assert "master key is missing" in administrator.post(f"{space}/keys", json={"name": "b", "password": "b"}).text
    assert not (home() / "master.key").exists()


def test_a_grant_lets_a_designer_use_a_key_but_not_manage_it(administrator, designer, key, space, run_as):
    assert designer.get(f"{space}/keys").json() == []
    with pytest.raises(Forbidden, match="neither granted to you nor pinned here"):
        run_as("designer", exporting(password=STORED))
    group = administrator.post("/api/groups", json={"name": "g", "user_ids": [DESIGNER]}).json()
    administrator.put(f"{key}/grants", json=[{"kind": "group", "id": group["id"]}])
    assert [one["name"] for one in designer.get(f"{space}/keys").json()] == ["Partner"]
    run_as("designer", exporting(password=STORED))
    assert designer.post(f"{key}/export", json={"passphrase": SECRET}).status_code == 403


def test_the_right_alone_opens_nobody_elses_key(administrator, designer, key):
    administrator.patch(f"/api/users/{DESIGNER}", json={"rights": ["keys"]})
    assert designer.post(f"{key}/export", json={"passphrase": SECRET}).status_code == 404
    assert designer.put(f"{key}/grants", json=[{"kind": "user", "id": DESIGNER}]).status_code == 404


def test_pinned_to_an_export_it_works_for_anyone_but_only_there(key, save_as, run_as, imports, folder):
    steps = exporting(password=STORED)
    with pytest.raises(Forbidden):
        save_as("designer", steps)
    save_as("administrator", steps)
    save_as("designer", steps | {"more": ROWS})
    run_as("designer", steps)
    siftwell.convert(imports / "../export/out.zip", folder / "plain.csv", password=SECRET)
    assert (folder / "plain.csv").read_text() == "name\nAda\n"
    for other in exporting("b.zip", password=STORED), {"it": ROWS | {"file": "../export/out.zip", "password": STORED}}:
        with pytest.raises(Forbidden):
            run_as("designer", other)
    with pytest.raises(SiftwellError, match="cannot come from a parameter"):
        run_as("designer", exporting(password={"stored": "${k}"}), parameters={"k": "Partner"})


def test_a_pin_can_be_taken_away(administrator, key, save_as, run_as):
    save_as("administrator", exporting(password=STORED))
    [pin] = administrator.get(key).json()["steps"]
    assert pin["label"] == "export out.zip"
    assert administrator.delete(f"{key}/pins/{pin['id']}").status_code == 204
    with pytest.raises(Forbidden):
        run_as("designer", exporting(password=STORED))


def test_pinned_to_a_source_it_opens_the_files_that_anyone_loads(key, run_as, confinement_of):
    run_as("administrator", exporting(password=STORED))
    dataset = siftwell.Dataset("people").create()
    with confinement_of("designer").in_force(), pytest.raises(Forbidden):
        dataset.set_source("partner", password=STORED)
    with confinement_of("administrator").in_force():
        dataset.set_source("partner", password=STORED)
    with confinement_of("designer").in_force():
        dataset.set_source("partner", encoding="utf-8")
    run_as("designer", {"load": {"type": "load", "dataset": "people", "file": "../export/out.zip"}})
    assert dataset.read().to_pydict() == {"name": ["Ada"]}


def test_a_shared_view_hashes_with_a_key_that_its_readers_cannot_use(key, save_as, run_as, imports):
    siftwell.Dataset("people").load(imports / "rows.csv")
    hashed = {"type": "transform", "input": "rows", "set": {"name": "keyed_hash(name, 'partner')"}}
    steps = {"rows": {"type": "source", "dataset": "people"}, "it": hashed}
    save_as("administrator", steps, siftwell.View("masked").save).share("other")
    view = {"type": "source", "view": "masked"}
    assert run_as("outsider", {"it": view}, 2) == {"name": [hmac.new(SECRET.encode(), b"Ada", "sha256").hexdigest()]}
    with pytest.raises(Forbidden):
        run_as("outsider", {"rows": view, "it": hashed}, 2)


def test_a_generated_pair_survives_export_and_import(administrator, space, run_as):
    made = administrator.post(f"{space}/keys", json={"name": "Partner", "generate": True}).json()
    address = f"{space}/keys/{made['id']}"
    public_key = administrator.get(address).json()["public_key"]
    theirs = administrator.post(f"{space}/keys", json={"name": "public", "public_key": public_key}).json()
    assert (made["kind"], theirs["kind"]) == ("key_pair", "public_key")
    run_as("administrator", exporting("out.csv.gpg", recipients={"stored": "public"}))

    file = administrator.post(f"{address}/export", json={"passphrase": SECRET}).json()
    assert "PGP" not in file["content"] and administrator.delete(address).status_code == 204
    assert "is wrong" in administrator.post(f"{space}/keys/import", json=file | {"passphrase": "another"}).text
    assert administrator.post(f"{space}/keys/import", json=file | {"passphrase": SECRET}).json()["name"] == "Partner"
    source = {"type": "source", "file": "../export/out.csv.gpg"}
    assert run_as("administrator", {"it": source | {"key": STORED}}) == {"name": ["Ada"]}
    with pytest.raises(SiftwellError, match="The key 'public' has no private key"):
        run_as("administrator", {"it": source | {"key": {"stored": "public"}}})


def test_a_private_key_in_the_wrong_box_is_not_shown(administrator, space):
    import pysequoia

    made = administrator.post(f"{space}/keys", json={"name": "a", "public_key": str(pysequoia.Tsk.generate("a"))})
    shown = administrator.get(f"{space}/keys/{made.json()['id']}").json()["public_key"]
    assert "PUBLIC KEY" in shown and "PRIVATE" not in shown


@pytest.mark.parametrize(
    ("route", "body", "message"),
    [
        ("", {"name": "a"}, "needs a password"),
        ("", {"name": "a", "private_key": "text"}, "not a private OpenPGP key"),
        ("", {"name": "a", "public_key": "text"}, "not a public OpenPGP key"),
        ("/import", {"content": "a:b:c", "passphrase": "a"}, "not a key that Siftwell has exported"),
    ],
)
def test_what_is_no_key_is_refused(administrator, space, route, body, message):
    answer = administrator.post(f"{space}/keys{route}", json=body)
    assert answer.status_code == 400 and message in answer.text
