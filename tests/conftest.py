import itertools
import os
import subprocess
import sys
from pathlib import Path

import pytest

pytest.register_assert_rewrite("harness")

# Here, so that all tests share one server of each kind.
from stores import azure_server, hdfs_server, s3_server, sftp_server, shared_storage, store  # noqa: E402, F401

# Tests end before the JVM's best compiler and its parallel collector have paid for themselves.
os.environ.setdefault(
    "SPARK_SUBMIT_OPTS",
    "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m -XX:+UseSerialGC -Xms1g -XX:-UsePerfData "
    "-XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote",
)
os.environ.setdefault(
    "PYSPARK_SUBMIT_ARGS",
    "--conf spark.python.daemon.module=warm_daemon "
    f"--conf 'spark.executorEnv.PYTHONPATH={Path(__file__).parent}' pyspark-shell",
)

SHARED = Path(__file__).parents[2] / "shared"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """With `--dist loadgroup`, one process has all that needs Spark, so that it is started and warmed up once."""
    for item in items:
        item.add_marker(pytest.mark.xdist_group("spark" if item.get_closest_marker("spark") else item.path.stem))


@pytest.fixture(scope="session", autouse=True)
def _migrated_once():
    """The migrations take longer than most tests, so an empty SQLite catalog gets a copy of what they made before."""
    from siftwell.catalog import database

    upgrade, statements = database._upgrade, []

    def copy_or_upgrade(db):
        if db.dialect.name != "sqlite" or db.exec_driver_sql("SELECT 1 FROM sqlite_master").first():
            upgrade(db)
        elif statements:
            for statement in statements:
                db.exec_driver_sql(statement)
        else:
            upgrade(db)
            _begin, *dump, _commit = db.connection.driver_connection.iterdump()
            statements.extend(sorted(dump, key=lambda one: not one.startswith("CREATE TABLE")))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(database, "_upgrade", copy_or_upgrade)
        yield


@pytest.fixture(autouse=True)
def _own_home(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("SIFTWELL_HOME", str(tmp_path_factory.mktemp("home")))
    for name in ("SIFTWELL_DEBUG", "SIFTWELL_CATALOG", "SIFTWELL_STORAGE", "SIFTWELL_SPACE", "SIFTWELL_SPARK"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("SIFTWELL_KEY_EXAMPLE", "an example, not a secret")


@pytest.fixture(params=["duckdb", pytest.param("spark", marks=pytest.mark.spark)])
def engine(request):
    return request.param


@pytest.fixture(scope="session")
def customers(tmp_path_factory):
    """A folder with a few customers and orders, of the kind that the benchmarks use."""
    folder = tmp_path_factory.mktemp("customers")
    script = Path(__file__).parents[1] / "benchmarks" / "make_data.py"
    subprocess.run([sys.executable, script, folder, "--customers", "600", "--orders", "1500"], check=True)
    return folder


@pytest.fixture(scope="session")
def postgres():
    """Starts a real server, and gives a function that makes an empty database on it and returns its URL."""
    import psycopg

    from benchmarks.postgres import free_port, running

    port, numbers = free_port(), itertools.count()
    url = f"postgresql://siftwell:hunter2@127.0.0.1:{port}/"

    def new_database():
        name = f"test{next(numbers)}"
        with psycopg.connect(url + "postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return url + name

    with running(port, "-F"):
        yield new_database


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
