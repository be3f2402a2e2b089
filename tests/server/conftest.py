"""Clients of the API, in this process. Each test has a new catalog with the same users and spaces."""

import pickle
import shutil

import pytest
from argon2 import PasswordHasher
from fastapi.testclient import TestClient

from siftwell.access import passwords, roles, tokens, users
from siftwell.access.signing_in import Doorkeeper
from siftwell.automation import pool
from siftwell.catalog import database, spaces
from siftwell.home import home
from siftwell.runs import run as runs
from siftwell.server.app import create_app
from siftwell.server.dependencies import COOKIE
from siftwell.workflow.document import Document
from siftwell.workflow.graph import Workflow

PASSWORD = "correct horse battery"
ROLES = {
    "designer": ("default", "designer"),
    "consumer": ("default", "consumer"),
    "outsider": ("other", "administrator"),
}


@pytest.fixture(scope="session")
def _application():
    return create_app()


@pytest.fixture(scope="session")
def _first_catalog(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(passwords, "_hasher", PasswordHasher(time_cost=1, memory_cost=8, parallelism=1))
        with pytest.MonkeyPatch.context() as briefly:
            briefly.setenv("SIFTWELL_HOME", str(tmp_path_factory.mktemp("first")))
            briefly.delenv("SIFTWELL_CATALOG", raising=False)
            with database.writing() as db:
                spaces.create(db, "default/other", "")
                users.create(db, "administrator", passwords.hashed(PASSWORD), administrator=True)
                for name, (space, role) in ROLES.items():
                    user = users.create(db, name, passwords.hashed(PASSWORD))
                    roles.assign(db, spaces.get(db, f"default/{space}"), roles.holder(db, "user", user.id), role)
            file = database.address()
        yield file


@pytest.fixture
def app(_application, _first_catalog, _own_home):
    shutil.copy(_first_catalog, home())
    _application.state.doorkeeper = Doorkeeper()
    return _application


@pytest.fixture
def started(app):
    """Runs the routers' lifespans around the test."""
    with TestClient(app):
        yield app


@pytest.fixture
def no_workers(monkeypatch):
    """What a worker would do is done in this process, under the same confinement."""

    def call(lane, confinement, function, watch=None):
        return pool._confined(*pickle.loads(pickle.dumps((confinement, function))))

    monkeypatch.setattr(pool.Lane, "call", call)


@pytest.fixture
def client_of(app):
    """Gives a client that is signed in as the user of this name, or as nobody."""

    def client(name=None):
        made = TestClient(app, base_url="http://localhost")
        if name:
            with database.writing() as db:
                made.cookies.set(COOKIE, tokens.start_session(db, users.named(db, name)), "localhost.local", "/api")
        return made

    return client


@pytest.fixture
def space():
    """The address of the space default/default, which `siftwell.Dataset` and the others use too."""
    return "/api/spaces/1"


@pytest.fixture
def other_space():
    """The address of the space default/other."""
    return "/api/spaces/2"


@pytest.fixture
def nobody(client_of):
    return client_of()


@pytest.fixture
def administrator(client_of):
    """Of the server, with every right."""
    return client_of("administrator")


@pytest.fixture
def designer(client_of):
    """In `space`, without the rights for scripts and keys."""
    return client_of("designer")


@pytest.fixture
def consumer(client_of):
    """In `space`."""
    return client_of("consumer")


@pytest.fixture
def outsider(client_of):
    """The administrator of `other_space`, with no role in `space`."""
    return client_of("outsider")


@pytest.fixture
def confinement_of(app):
    def confinement(name, space_id=1):
        with database.reading() as db:
            return roles.member(db, users.named(db, name), space_id, "consumer").confinement

    return confinement


@pytest.fixture
def run_as(confinement_of):
    """Runs steps as a worker would for this user, and gives the rows of the step `it`, if there is one."""

    def run(name, steps, space_id=1, **top):
        with confinement_of(name, space_id).in_force():
            workflow = Workflow.of(Document.of({**top, "steps": steps}), {})
            result = runs.run(workflow, runs.Options(outputs=["it"] if "it" in steps else []))
        return result.tables["it"].to_pydict() if "it" in steps else None

    return run
