"""Siftwell as users install it: outside the checkout, with only the libraries that it declares."""

import os
import subprocess
import sys
import zipfile

import httpx
import pytest
from playwright.sync_api import expect

from browser.conftest import ROOT

APART = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "VIRTUAL_ENV"))}


def uv(*arguments, **settings):
    subprocess.run([sys.executable, "-m", "uv", "--quiet", *arguments], check=True, env=APART | settings)


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """Of a new environment, with a wheel that was built where there is no Node."""
    folder = tmp_path_factory.mktemp("installed")
    uv("build", "--wheel", ROOT, "--out-dir", folder, "--python", sys.executable, PATH=str(folder))
    [wheel] = folder.glob("*.whl")
    assert not [name for name in zipfile.ZipFile(wheel).namelist() if "/static/" in name]
    uv("venv", folder / "venv", "--python", sys.executable)
    uv("pip", "install", wheel, "--constraint", ROOT / "constraints.txt", "--python", folder / "venv")
    return folder / "venv/bin/python"


def test_without_node_all_else_works_and_serve_says_what_is_missing(python, serve, folder):
    (folder / "in.csv").write_text("town,postcode\nHopkinton,08748\n")
    steps = "{in: {type: source, file: in.csv}, out: {type: export, input: in, file: out.csv}}"
    (folder / "flow.yaml").write_text(f"steps: {steps}")
    subprocess.run([python.with_name("siftwell"), "run", "flow.yaml"], check=True, env=APART)
    assert (folder / "out.csv").read_text() == "town,postcode\nHopkinton,08748\n"
    with serve(python, env=APART, cwd=folder) as server, httpx.Client(trust_env=False, timeout=60) as client:
        assert "Node.js" in server.said and "Node.js" in client.get(server.url).text
        assert client.get(f"{server.url}/api/session").json()["needs_setup"]


def test_the_wheel_holds_the_studio(python, serve, folder, new_page):
    uv("build", ROOT, "--out-dir", folder, "--python", sys.executable)  # by way of the source archive
    uv("pip", "install", *folder.glob("*.whl"), "--no-deps", "--target", folder / "site", "--python", python)
    with serve(python, env=APART | {"PYTHONPATH": str(folder / "site")}, cwd=folder) as server:
        page = new_page()
        page.goto(server.setup_link)
        expect(page.get_by_role("button", name="Create administrator")).to_be_visible()
        page.close()
