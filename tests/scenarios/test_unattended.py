"""Files are dropped, and two chained workflows process them, while the workers are killed and frozen."""

import json
import random
import sqlite3
import time
from contextlib import ExitStack, closing, contextmanager

import forking
import psutil
import pytest
import unattended
from sqlalchemy import select
from standardwebhooks import Webhook
from unattended import copying, publish, until

from siftwell import Automations, Dataset, Runs, Scheduler, Server
from siftwell.api import dropzones
from siftwell.automation import monitoring, overview
from siftwell.automation.tables import runs
from siftwell.catalog import database
from siftwell.home import home

pytestmark = pytest.mark.service

KILLS = 20


class Workers:
    def __init__(self):
        self.processes = {}

    def start(self):
        process = forking.start(forking.worker)
        self.processes[process.pid] = process

    def kill(self, pid):
        self.processes[pid].kill()
        self.processes.pop(pid).join()

    def busy(self):
        """One that is computing a run."""
        with database.reading() as db:
            names = db.scalars(select(runs.c.server).filter_by(status="running", publishing=False)).all()
        return next((pid for name in names if (pid := int(name.split()[1])) in self.processes), None)

    def close(self):
        for pid in list(self.processes):
            self.kill(pid)


@contextmanager
def nobody_at_the_catalog(kind):
    """Gives a way to ask it. A process that froze while it held a lock would hold up all the others."""
    with ExitStack() as locks:
        if kind == "postgres":
            yield locks.enter_context(database.writing()).exec_driver_sql
        else:
            for file in ("queue.sqlite", "catalog.sqlite"):
                db = locks.enter_context(closing(sqlite3.connect(home() / file, timeout=60, isolation_level=None)))
                db.execute("BEGIN EXCLUSIVE")
            yield db.execute


def attention():
    with database.reading() as db:
        return overview.of(db, 1)


def column(dataset, name):
    return Dataset(dataset).read()[name].to_pylist()


def test_no_batch_is_lost_or_processed_twice(catalog, folder, monkeypatch):
    monkeypatch.setenv("SIFTWELL_LEASE_SECONDS", "1")
    monkeypatch.setenv("SIFTWELL_DROPZONE_SECONDS", "0")
    chance, dropped = random.Random(9), [0]
    (folder / "first.csv").write_text("file,n\n0,1\n0,2\n")
    Dataset("orders").load("first.csv")
    zone = dropzones.every(dataset="orders")[0].folder.path

    def drop():
        dropped.append(number := len(dropped))
        (zone / "next.tmp").write_text(f"file,n\n{number},1\n{number},2\n")
        (zone / "next.tmp").rename(zone / f"{number}.csv")

    def settled(but=0):
        with database.reading() as db:
            ended = db.execute(select(runs.c["id", "status"]).where(runs.c.status.not_in(["queued", "running"]))).all()
        assert [Runs().get(run.id).log for run in ended if run.status != "done"] == []
        return len(ended) >= 2 * (len(dropped) - but)

    publish("clean", copying("orders", "clean", told={"type": "fire_event", "input": "new", "event": "Cleaned"}))
    publish("report", copying("clean", "reported"))
    Scheduler().schedule("clean", "real time")
    Scheduler().plan("report", relies_on=["clean"], period="run")

    with unattended.mail_server() as box, unattended.webhook() as hook, closing(Workers()) as workers:
        Server().set_mail("127.0.0.1", port=box.port, security="none", sender="siftwell@example.com")
        secret = Automations().create_webhook("hook", hook.url)
        Automations().create("mail", "run.succeeded", about="report", email=["ada@example.com"])
        Automations().create("call", "custom", about="Cleaned", webhook="hook")
        workers.start(), workers.start()

        for kill in range(KILLS):
            drop()
            # Every other one is aimed at a run. The rest meet a start, a load, a delivery, or whatever there is.
            victim = until(lambda: workers.busy() or settled()) if kill % 2 else None
            time.sleep(chance.uniform(0, 0.1 if victim else 0.5))
            workers.kill(victim if victim in workers.processes else chance.choice(sorted(workers.processes)))
            workers.start()
            until(lambda: settled(but=1) and len(Dataset("orders").batches()) == len(dropped), 300)
        until(settled, 300)

        frozen = []
        while not frozen:
            drop()
            if (pid := until(lambda: workers.busy() or settled())) in workers.processes:
                with nobody_at_the_catalog(catalog) as ask:
                    computing = ask("SELECT id, server FROM runs WHERE status = 'running' AND NOT publishing")
                    if caught := [id for id, server in computing if f" {pid} " in server]:
                        frozen = [psutil.Process(pid), *psutil.Process(pid).children()]
                        for process in frozen:
                            process.suspend()
                        until(lambda: all(one.status() in ("stopped", "zombie") for one in frozen))  # noqa: B023
        try:
            until(settled)
            assert Runs().get(caught[0]).attempt > 1
        finally:
            for process in frozen:
                process.resume()
        until(lambda: len(Server().workers()) == 2)
        drop()
        until(settled)
        until(lambda: [one.status for one in Automations().deliveries(1000)] == ["delivered"] * 2 * len(dropped))
        (zone / "broken.csv").write_bytes(b'file,n\n1,"')
        assert [one.file for one in until(lambda: attention().datasets)] == ["broken.csv"]

    assert attention().failed == []
    assert f'status="done",workflow="report"}} {len(dropped)}.0' in monitoring.metrics().decode()
    every_row = sorted(dropped * 2)
    assert [column(name, "file") for name in ("orders", "clean", "reported")] == [every_row] * 3
    history = Runs().latest(limit=1000)
    assert [run.status for run in history] == ["done"] * 2 * len(dropped)
    assert sum(run.attempt > 1 for run in history) >= 3
    told = {headers["webhook-id"]: json.loads(body) for headers, body in hook.calls}
    assert sorted(event["data"]["run"] for event in told.values()) == sorted(r.id for r in Runs().latest("clean", 100))
    assert Webhook(secret).verify(hook.calls[-1][1], hook.calls[-1][0])["data"]["rows"] == 2
    assert len({message["Message-ID"] for message in box.messages}) == len(dropped)
