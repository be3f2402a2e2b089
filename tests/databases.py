"""Real databases for tests, and a way to look into them that does not go through Siftwell."""

import itertools
import os
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import forking
import pytest
import sqlalchemy as sa
from harness import assert_says, run_steps, write_sources, write_workflow

import siftwell
from benchmarks.postgres import free_port
from siftwell import SiftwellError
from siftwell.connections.databases.delivery import Transaction

PASSWORD = "hunter2"
ROWS = [(1,), (2,), (3,)]


def only_on(*kinds):
    marks = {kind: [] if kind == "sqlite" else [pytest.mark.service] for kind in kinds}
    return pytest.mark.parametrize("database", [pytest.param(one, marks=marks[one]) for one in kinds], indirect=True)


def refused(call, *parts):
    with pytest.raises(SiftwellError) as raised:
        call()
    assert_says(str(raised.value), parts)
    return raised.value


def notes(result):
    return " ".join(note.text for note in result.notes)


def start_mariadb():
    """Gives a function that makes an empty database and returns its URL."""
    import pymysql

    server_program = shutil.which("mariadbd", path=f"{os.environ['PATH']}:/usr/sbin")
    assert server_program, "MariaDB is not installed"
    with tempfile.TemporaryDirectory() as folder:
        common = ["--no-defaults", f"--datadir={folder}/data", "--innodb-log-file-size=8M"]
        if os.geteuid() == 0:
            shutil.chown(folder, "mysql")
            common.append("--user=mysql")
        quietly = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        subprocess.run(["mariadb-install-db", *common, "--skip-test-db"], check=True, **quietly)
        (start := Path(folder, "start.sql")).write_text(
            f"GRANT ALL ON *.* TO siftwell@'127.0.0.1' IDENTIFIED BY '{PASSWORD}' WITH GRANT OPTION;\n"
        )
        port, numbers = free_port(), itertools.count()
        options = ["--bind-address=127.0.0.1", f"--port={port}", f"--socket={folder}/s", f"--init-file={start}"]
        options += ["--skip-name-resolve", "--innodb-flush-log-at-trx-commit=0", "--sql-mode="]  # as lax as it gets
        server = subprocess.Popen([server_program, *common, *options], **quietly)

        def new_database():
            name, deadline = f"test{next(numbers)}", time.monotonic() + 120
            while True:
                try:
                    with pymysql.connect(host="127.0.0.1", port=port, user="siftwell", password=PASSWORD) as db:
                        db.cursor().execute(f"CREATE DATABASE {name} CHARACTER SET utf8mb4")
                    return f"mysql://siftwell:{PASSWORD}@127.0.0.1:{port}/{name}"
                except pymysql.OperationalError:
                    assert server.poll() is None and time.monotonic() < deadline, "MariaDB did not start"
                    time.sleep(0.1)

        try:
            yield new_database
        finally:
            server.kill()
            server.wait()


class Database:
    """Its URL is in the environment variable DB."""

    def __init__(self, kind, url, folder):
        self.kind, self.url, self.folder = kind, url, folder
        self.settings = {"database": {"env": "DB"}}
        driver = {"postgresql": "postgresql+psycopg", "mysql": "mysql+pymysql"}.get(kind, "sqlite")
        self.engine = sa.create_engine(sa.make_url(url).set(drivername=driver), poolclass=sa.NullPool)

    def run(self, *statements):
        """The rows of the last one. Names are in double quotes on every database."""
        with self.engine.begin() as db:
            if self.kind == "mysql":
                db.exec_driver_sql("SET sql_mode = 'ANSI_QUOTES', time_zone = '+00:00'")
            for statement in statements:
                result = db.exec_driver_sql(statement, execution_options={"no_parameters": True})
            return [tuple(row) for row in result] if result.returns_rows else None

    def rows(self, table):
        return self.run(f"SELECT * FROM {table} ORDER BY 1")

    def source(self, **settings):
        return {"type": "source", **self.settings, **settings}

    def target(self, table, input="in", **settings):
        return {"type": "export", "input": input, **self.settings, "table": table, **settings}

    def read(self, **settings):
        """As CSV text."""
        return run_steps(self.folder, {"it": self.source(**settings)}, ["it"])[1]["it"]

    def write(self, text, table, ports=(), **settings):
        """The result, and the CSV text of each port."""
        steps = write_sources(self.folder, {"in": text}) | {"it": self.target(table, **settings)}
        return run_steps(self.folder, steps, ports)


def flow_of(database, text="id\n1\n2\n3\n", **settings):
    """The table has no key, so nothing but the ledger keeps a row from arriving twice."""
    database.run("CREATE TABLE IF NOT EXISTS t (id INTEGER)")
    steps = write_sources(database.folder, {"in": text}) | {"to": database.target("t", **settings)}
    return write_workflow(database.folder, steps | {"copy": {"type": "export", "input": "in", "file": "copy.csv"}})


def is_tidy(folder):
    return not list(Path(os.environ["SIFTWELL_HOME"], "runs").iterdir()) and not list(folder.glob(".siftwell*"))


def kill(moment):
    """Runs flow.yaml, and is killed just `before` or `after` the database's commit."""
    assert forking.status_of(_run_until, moment) == -signal.SIGKILL


def _run_until(moment):
    commit = Transaction.commit

    def killed(self):
        if moment == "after":
            commit(self)
        forking.die()

    Transaction.commit = killed
    siftwell.run("flow.yaml")
