import itertools
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

pytest.register_assert_rewrite("harness")

SHARED = Path(__file__).parents[2] / "shared"


@pytest.fixture(autouse=True)
def _own_home(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("SIFTWELL_HOME", str(tmp_path_factory.mktemp("home")))
    for name in ("SIFTWELL_DEBUG", "SIFTWELL_CATALOG", "SIFTWELL_SPACE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("SIFTWELL_KEY_EXAMPLE", "an example, not a secret")


@pytest.fixture(params=["duckdb", pytest.param("spark", marks=pytest.mark.spark)])
def engine(request):
    return request.param


@pytest.fixture(scope="session")
def postgres():
    """Starts a real server, and gives a function that makes an empty database on it and returns its URL."""
    import psycopg

    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    assert initdb, "PostgreSQL is not installed"
    user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
    with tempfile.TemporaryDirectory() as data, socket.socket() as probe:
        if user:
            shutil.chown(data, user)
        quietly = {"user": user, "cwd": data, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        subprocess.run([initdb, "-D", data, "-A", "trust", "-U", "siftwell", "-E", "UTF8", "-N"], check=True, **quietly)
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()
        options = ["-h", "127.0.0.1", "-p", str(port), "-k", "", "-F"]
        server = subprocess.Popen([Path(initdb).resolve().with_name("postgres"), "-D", data, *options], **quietly)
        url, numbers = f"postgresql://siftwell:hunter2@127.0.0.1:{port}/", itertools.count()

        def new_database():
            name, deadline = f"test{next(numbers)}", time.monotonic() + 60
            while True:
                try:
                    with psycopg.connect(url + "postgres", autocommit=True) as connection:
                        connection.execute(f"CREATE DATABASE {name}")
                    return url + name
                except psycopg.OperationalError:
                    assert server.poll() is None and time.monotonic() < deadline, "PostgreSQL did not start"
                    time.sleep(0.1)

        try:
            yield new_database
        finally:
            server.send_signal(signal.SIGINT)
            server.wait()


@pytest.fixture(scope="session")
def mariadb():
    from databases import start_mariadb

    yield from start_mariadb()


@pytest.fixture(params=["sqlite", *(pytest.param(kind, marks=pytest.mark.service) for kind in ("postgresql", "mysql"))])
def database(request, folder, monkeypatch):
    """Runs the test on an empty database of each kind."""
    from databases import Database

    if request.param == "sqlite":
        (folder / "data.db").touch()
        url = f"sqlite:///{folder}/data.db"
    else:
        url = request.getfixturevalue({"postgresql": "postgres", "mysql": "mariadb"}[request.param])()
    monkeypatch.setenv("DB", url)
    return Database(request.param, url, folder)


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.service)])
def catalog(request, monkeypatch):
    """Runs the test on each kind of catalog."""
    if request.param == "postgres":
        monkeypatch.setenv("SIFTWELL_CATALOG", request.getfixturevalue("postgres")())
    return request.param


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty folder, which is also the current one."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def cli(folder):
    """Runs the real command. Whatever happens, it must show no traceback."""

    def run(*args, **options):
        command = [sys.executable, "-m", "siftwell", *map(str, args)]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
        assert "Traceback" not in done.stderr and "fault in Siftwell" not in done.stderr, done.stderr
        return done

    return run
