import subprocess
import sys
from pathlib import Path

import pytest

pytest.register_assert_rewrite("harness")

SHARED = Path(__file__).parents[2] / "shared"


@pytest.fixture(autouse=True)
def _own_home(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("SIFTWELL_HOME", str(tmp_path_factory.mktemp("home")))
    monkeypatch.delenv("SIFTWELL_DEBUG", raising=False)


@pytest.fixture(params=["duckdb", pytest.param("spark", marks=pytest.mark.spark)])
def engine(request):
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
