"""A standalone Spark cluster of two workers, reached through Spark Connect, with S3 storage and PostgreSQL."""

import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
from cryptography.fernet import Fernet
from harness import NOW, write_workflow
from stores import HOST, SECRET, define, free_ports

import siftwell
from siftwell.connections.stores.s3 import _Bucket

pytestmark = [pytest.mark.spark, pytest.mark.service]
TOKEN = "not-a-real-token"


def wait_for(condition, seconds=600):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return found


def end(process):
    for one in [process, *process.children(recursive=True)] if process.is_running() else []:
        with suppress(psutil.Error):
            one.send_signal(signal.SIGKILL)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    import pyspark

    folder, home = tmp_path_factory.mktemp("cluster"), Path(pyspark.__file__).parent
    master_port, connect_port, *ports = free_ports(5)
    master, quick = f"spark://{HOST}:{master_port}", os.environ["SPARK_SUBMIT_OPTS"]
    settings = {
        "spark.driver.host": HOST,
        "spark.connect.grpc.binding.address": HOST,
        "spark.connect.grpc.binding.port": connect_port,
        "spark.ui.enabled": "false",
        "spark.master.rest.enabled": "false",
        "spark.sql.shuffle.partitions": 2,
        "spark.executor.extraJavaOptions": quick,
        "spark.eventLog.enabled": "true",
        "spark.eventLog.compress": "false",
        "spark.eventLog.dir": folder,
    }
    (folder / "spark-defaults.conf").write_text("".join(f"{name} {value}\n" for name, value in settings.items()))
    # Neither keys nor settings of ours: the executors get all that they need from the run.
    environment = {name: os.environ[name] for name in ("PATH", "PYTHONPATH", "JAVA_HOME") if name in os.environ}
    environment |= {"SPARK_HOME": str(home), "SPARK_CONF_DIR": str(folder), "SPARK_LOCAL_DIRS": str(folder / "local")}
    environment |= {"SPARK_LOCAL_IP": HOST, "SPARK_PUBLIC_DNS": HOST, "PYSPARK_PYTHON": sys.executable}
    environment |= {"SPARK_DAEMON_JAVA_OPTS": quick, "SPARK_SUBMIT_OPTS": quick, "SPARK_SCALA_VERSION": "2.13"}

    with ExitStack() as running:

        def start(name, program, *arguments, **more):
            log = running.enter_context((folder / f"{name}.log").open("w"))
            command = [home / "bin" / program, *map(str, arguments)]
            process = psutil.Popen(command, stdout=log, stderr=subprocess.STDOUT, env=environment | more, cwd=folder)
            running.callback(end, process)
            return process

        def says(name, text):
            return lambda: text in (folder / f"{name}.log").read_text()

        deploy = "org.apache.spark.deploy"
        start(
            "master", "spark-class", f"{deploy}.master.Master", "-h", HOST, "-p", master_port, "--webui-port", ports[2]
        )
        wait_for(says("master", "I have been elected leader"))
        workers = []
        for number in range(2):
            sizes = ["-c", 1, "-m", "1g", "-d", folder / f"work{number}", "-h", HOST, "--webui-port", ports[number]]
            workers.append(start(f"worker{number}", "spark-class", f"{deploy}.worker.Worker", *sizes, master))
        server = ["--class", "org.apache.spark.sql.connect.service.SparkConnectServer", "--master", master]
        start("connect", "spark-submit", *server, "spark-internal", SPARK_CONNECT_AUTHENTICATE_TOKEN=TOKEN)
        wait_for(says("connect", "Spark Connect server started"))
        address = f"sc://localhost:{connect_port}/;token={TOKEN}"
        yield SimpleNamespace(address=address, workers=workers, folder=folder)


@pytest.fixture
def on_cluster(cluster, shared_storage, monkeypatch):
    monkeypatch.setenv("SIFTWELL_SPARK", cluster.address)


def put(store, file, name):
    with store.connected() as session, session.staging(file, store.whole(name), "") as publish:
        publish(True)


@pytest.fixture
def lake(s3_server, customers, folder, monkeypatch):
    """A bucket with the customers, whose few rows are taken for many."""
    for name, value in {"LEAST_BYTES": 1, "HEAD_BYTES": 60_000, "TAIL_BYTES": 2000}.items():
        monkeypatch.setattr(f"siftwell.formats.distant.{name}", value)
    monkeypatch.setattr("siftwell.engines.spark.inputs._FEWEST_PIECES", 2)
    monkeypatch.setattr("siftwell.steps.identity.find_duplicates.GATHERED_ROWS", 0)
    store = define("lake", "s3", s3_server | {"folder": folder.name})
    put(store, customers / "customers.csv", "in.csv")
    return store


def cleaning(folder, name):
    rules = [{"name": "has_email", "check": "email is not null"}, {"name": "solvent", "check": "balance >= 0"}]
    steps = {
        "in": {"type": "source", "dataset": f"{name} raw"},
        "checked": {"type": "validate", "input": "in", "rules": rules},
        "matched": {"type": "find_duplicates", "input": "checked.passing", "id": "customer_id"},
        "kept": {"type": "snapshot", "input": "matched", "dataset": f"{name} clean"},
        "failing": {"type": "export", "input": "checked.failing", "system": "lake", "file": f"{name}.csv"},
    }
    return write_workflow(folder, steps)


def load_and_clean(folder, engine, **options):
    load = {"type": "load", "system": "lake", "file": "in.csv", "dataset": f"{engine} raw"}
    loaded = siftwell.run(write_workflow(folder, {"load": load}), engine=engine, now=NOW)
    return loaded.sources, siftwell.run(cleaning(folder, engine), engine=engine, now=NOW, **options).rules


def held(folder, dataset):
    flow = write_workflow(folder, {"it": {"type": "source", "dataset": dataset}})
    return siftwell.run(flow, outputs=["it"]).tables["it"]


@contextmanager
def losing(worker, cluster):
    """Gives a run's `watch`. The worker is killed, with its executor, once that has finished a task of the run."""
    over, shares = threading.Event(), []
    [log] = (cluster.folder / "work0").glob("*/*/stderr")

    def kill_midway(progress):
        finished = log.read_text().count("Finished task")
        while not over.wait(0.02):
            shares.append(progress() or 0)
            if log.read_text().count("Finished task") > finished + 1:
                end(worker)

    try:
        yield lambda progress: threading.Thread(target=kill_midway, args=[progress]).start()
    finally:
        over.set()
    assert 0 < max(shares) <= 1


def assert_not_logged(cluster, *secrets):
    logs = [file for pattern in ("*.log", "work*/*/*/std*", "eventlog*/*") for file in cluster.folder.glob(pattern)]
    assert any(file.name.startswith("events") for file in logs)
    for file in logs:
        assert not any(secret.encode() in file.read_bytes() for secret in secrets), file


def test_load_validate_match_and_snapshot_outlast_a_worker(cluster, on_cluster, lake, folder, monkeypatch):
    key = Fernet.generate_key()
    monkeypatch.setattr(Fernet, "generate_key", lambda: key)
    expected = load_and_clean(folder, "duckdb")
    wait_for(lambda: list((cluster.folder / "work0").glob("*/*/stderr")))
    with monkeypatch.context() as patch, losing(cluster.workers[0], cluster) as watch:
        patch.setattr(_Bucket, "download", lambda *_: pytest.fail("It was fetched."))
        assert load_and_clean(folder, "spark", watch=watch) == expected
    assert "Lost executor" in (cluster.folder / "connect.log").read_text()

    for dataset in ("raw", "clean"):
        assert held(folder, f"spark {dataset}") == held(folder, f"duckdb {dataset}")
    clusters = held(folder, "spark clean")["cluster_id"]
    assert 100 < len(clusters.unique()) < len(clusters)
    hashes = {siftwell.Dataset(f"{engine} raw").batches()[0].content_hash for engine in ("duckdb", "spark")}
    assert len(hashes) == 1
    with lake.connected() as session:
        assert [item.name for item in session.items(lake.whole(""))] == ["duckdb.csv", "in.csv", "spark.csv"]
        for name in ("duckdb.csv", "spark.csv"):
            session.download(lake.whole(name), folder / name)
    assert (folder / "spark.csv").read_bytes() == (folder / "duckdb.csv").read_bytes()

    assert_not_logged(cluster, SECRET, TOKEN, "hunter2", key.decode())


def test_storage_that_the_executors_cannot_see_is_named_first(cluster, on_cluster, lake, folder, monkeypatch):
    from siftwell.engines.spark import files

    monkeypatch.setattr(files, "upload", lambda path, target: None)  # as if they saw another store at its address
    with pytest.raises(siftwell.SiftwellError, match=r"The executors cannot use the run's storage.* s3://data/"):
        load_and_clean(folder, "spark")


def test_a_wrong_token_is_named(cluster, folder, monkeypatch):
    monkeypatch.setenv("SIFTWELL_SPARK", cluster.address + "-either")
    (folder / "in.csv").write_text("a,b\n1,2\n")
    [problem] = siftwell.check(write_workflow(folder, {"in": {"type": "source", "file": "in.csv"}}), engine="spark")
    assert "refuses the token" in str(problem) and TOKEN not in str(problem)


def test_the_cluster_stops_working_for_a_run_that_is_killed(cluster, on_cluster):
    """That is how a queued run is cancelled."""
    log = cluster.folder / "connect.log"
    before = len(log.read_text())
    sleep = "import time; from siftwell.engines.spark import session\n"
    sleep += f"session.opened().each(lambda key: time.sleep(3600), [{SECRET!r}])"
    with subprocess.Popen([sys.executable, "-c", sleep]) as client:
        try:
            wait_for(lambda: "Starting task" in log.read_text()[before:])
        finally:
            client.kill()
    wait_for(lambda: "TaskKilled" in log.read_text()[before:], seconds=120)
    assert_not_logged(cluster, SECRET)  # the server logs the plan of work that it abandons


def downloads(monkeypatch):
    """The list of the files that this process fetches from now on."""
    fetched, download = [], _Bucket.download
    monkeypatch.setattr(_Bucket, "download", lambda *given: (fetched.append(given[1]), download(*given)))
    return fetched


def copying(folder, lake, engine, file, **more):
    steps = {"in": {"type": "source", "system": "lake", "file": file}, **more}
    steps["out"] = {"type": "export", "input": list(steps)[-1], "system": "lake", "file": f"{engine}.csv"}
    try:
        result = siftwell.run(write_workflow(folder, steps), engine=engine)
    except siftwell.DataError as error:
        return str(error)
    with lake.connected() as session:
        session.download(lake.whole(f"{engine}.csv"), folder / "copy")
    return result.sources, (folder / "copy").read_bytes()


@pytest.mark.parametrize(
    ("middle", "where", "is_fetched"),
    [
        ('\n\n7,"two\nlines"\n', "n > 5", False),
        ("", "n < 0", False),
        ('7, "spaced" \n', "n > 5", True),
        ("7,8,9\n", "n > 5", True),
        ("seven,8\n", "n > 5", True),
    ],
)
def test_a_text_is_fetched_only_if_something_in_it_is_odd(middle, where, is_fetched, lake, folder, monkeypatch):
    rows = "".join(f"{number},plain\n" for number in range(10_000))
    (folder / "odd.csv").write_text(f"n,t\n{rows}{middle}{rows}")
    put(lake, folder / "odd.csv", "odd.csv")
    kept = {"type": "filter", "input": "in", "where": where}
    expected = copying(folder, lake, "duckdb", "odd.csv", kept=kept)
    fetched = downloads(monkeypatch)
    assert copying(folder, lake, "spark", "odd.csv", kept=kept) == expected
    assert (lake.whole("odd.csv") in fetched) == is_fetched
    with lake.connected() as session:
        assert not any(item.name.startswith(".") for item in session.items(lake.whole("")))


def test_parquet_is_read_where_it_lies(lake, folder, customers, monkeypatch):
    siftwell.convert(customers / "orders.csv", folder / "orders.parquet")
    put(lake, folder / "orders.parquet", "orders.parquet")
    expected = copying(folder, lake, "duckdb", "orders.parquet")
    fetched = downloads(monkeypatch)
    assert copying(folder, lake, "spark", "orders.parquet") == expected
    assert fetched == [lake.whole("spark.csv")]
