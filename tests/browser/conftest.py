"""The built studio in Chromium, on a real server. Each test has a space of its own, and fails on any console error."""

import fcntl
import itertools
import os
import shutil
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import pytest

import siftwell
from siftwell.catalog import database, spaces

ROOT = Path(__file__).parents[2]
WEB = ROOT / "web"
BUILT = ROOT / "src/siftwell/server/static/index.html"
ADMINISTRATOR = {"name": "admin", "password": "correct horse battery"}

_numbers = itertools.count(1)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if Path(__file__).parent in item.path.parents:
            item.add_marker(pytest.mark.service)


@dataclass
class Server:
    url: str
    setup_link: str
    home: Path
    said: str  # at its start


@pytest.fixture(scope="package")
def built_studio():
    with (WEB / "package.json").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # tests may run in several processes
        newest = max(file.stat().st_mtime for file in (WEB / "src").rglob("*"))
        if not BUILT.exists() or BUILT.stat().st_mtime < newest:
            assert shutil.which("npm") and (WEB / "node_modules").exists(), "install Node, and run `npm ci` in web/"
            subprocess.run(["npm", "run", "--silent", "build"], cwd=WEB, check=True)


@pytest.fixture(scope="package")
def serve(built_studio, tmp_path_factory):
    """Gives a context in which a new server runs."""

    @contextmanager
    def serving(python=sys.executable, **options):
        home = tmp_path_factory.mktemp("server")
        settings = {name: value for name, value in os.environ.items() if not name.startswith("SIFTWELL_")}
        options["env"] = options.get("env", settings) | {"SIFTWELL_HOME": str(home)}
        command = [python, "-m", "siftwell", "serve", "--port", "0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
            try:
                said = ""
                while "/setup#" not in said:
                    line = process.stdout.readline()
                    assert line, f"the server has ended: {said}"
                    said += line
                link = said.split()[-1]
                yield Server(link.partition("/setup#")[0], link, home, said)
            finally:
                process.terminate()

    return serving


@pytest.fixture(scope="package")
def server(serve):
    with serve() as running:
        yield running


@pytest.fixture(scope="package")
def api(server):
    """A client of the server's API, as its administrator."""
    with httpx.Client(base_url=server.url, timeout=60, trust_env=False) as client:
        token = server.setup_link.partition("token=")[2]
        client.post("/api/session/setup", json=ADMINISTRATOR | {"token": token}).raise_for_status()
        yield client


@pytest.fixture(scope="package")
def browser():
    from playwright.sync_api import expect, sync_playwright

    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "Chromium is not installed"
    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@dataclass
class Space:
    id: int
    path: str  # for `siftwell.Dataset` and the others
    url: str  # of its pages
    api: str  # of its routes
    folder: Path

    def load(self, name, text, **settings):
        file = self.folder / f"{name}.csv"
        file.write_text(text, encoding="utf-8")
        siftwell.Dataset(name, self.path).load(file, **settings)
        return siftwell.Dataset(name, self.path)


@pytest.fixture
def space(server, api, _own_home, monkeypatch, tmp_path):
    """The test's own process shares the server's catalog."""
    monkeypatch.setenv("SIFTWELL_HOME", str(server.home))
    path = f"default/Team {next(_numbers)}"
    with database.writing() as db:
        spaces.create(db, path, "")
        id = spaces.get(db, path).id
    return Space(id, path, f"{server.url}/spaces/{id}", f"/api/spaces/{id}", tmp_path)


@pytest.fixture
def refusals():
    """The statuses that a test expects the server to answer with. Chromium logs each as an error."""
    return set()


@pytest.fixture
def new_page(browser, refusals):
    """Gives pages that are not signed in, and share nothing."""
    errors = []

    def open_page(**options):
        context = contexts.enter_context(
            browser.new_context(viewport={"width": 1440, "height": 900}, reduced_motion="reduce", **options)
        )
        context.set_default_timeout(20_000)
        context.on("console", lambda message: errors.append(message.text) if message.type == "error" else None)
        context.on("weberror", lambda event: errors.append(str(event.error)))
        return context.new_page()

    with ExitStack() as contexts:
        yield open_page
    assert [error for error in errors if not any(f"status of {status} " in error for status in refusals)] == []


@pytest.fixture
def page(new_page, server, api):
    """Signed in as the server's administrator."""
    opened = new_page()
    opened.context.add_cookies([{"name": name, "value": api.cookies[name], "url": server.url} for name in api.cookies])
    return opened


@pytest.fixture
def shot(request):
    """If SCREENSHOTS names a folder, `shot(NAME)` saves the page there as NAME.png and NAME-dark.png."""

    def take(name, page=None):
        if folder := os.environ.get("SCREENSHOTS"):
            page = page or request.getfixturevalue("page")
            for scheme, ending in [("dark", "-dark.png"), ("light", ".png")]:
                page.emulate_media(color_scheme=scheme)
                page.wait_for_timeout(300)
                page.screenshot(path=Path(folder, name + ending), animations="disabled")

    return take
