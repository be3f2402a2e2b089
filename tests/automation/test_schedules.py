import datetime as dt
import sqlite3
from contextlib import closing
from itertools import islice

import pytest
from unattended import copying, publish

from automation.conftest import TOUCH, column, history, load, tick, work
from siftwell import Dataset, Runs, Scheduler, Space, System, WorkflowError
from siftwell.api import intake
from siftwell.automation import orders, overview, real_time
from siftwell.automation.timing import Timing
from siftwell.catalog import database, spaces, workflows

DATED = TOUCH | {
    "dated": {"type": "transform", "input": "in", "set": {"day": "${pt}"}},
    "kept": {"type": "snapshot", "input": "dated", "dataset": "days"},
}


@pytest.mark.parametrize(
    ("when", "cron"),
    {
        "every 15 minutes": "*/15 * * * *",
        "Hourly": "0 * * * *",
        "every 6 hours at minute 20": "20 */6 * * *",
        "daily": "0 0 * * *",
        "every weekday at 6:30": "30 6 * * 1-5",
        "every day at 12am, noon and 6 pm": "0 0,12,18 * * *",
        "on Mondays, Wed and Friday at 17.05": "5 17 * * 1,3,5",
        "every week on Sunday": "0 0 * * 0",
        "every month on the last day at 18:00": "0 18 L * *",
        "monthly on the 1st and 15th": "0 0 1,15 * *",
        "the first Monday of the month at 9": "0 9 * * 1#1",
        "last friday of each month": "0 0 * * 5L",
        "At 6:30 p.m. every weekday.": "30 18 * * 1-5",
        "at 6 am and 6 pm on Thurs": "0 18,6 * * 4",
        "Monday to Friday at 9 o'clock": "0 9 * * 1-5",
        "fri-sun 06:15": "15 6 * * 5-7",
        "weekly": "0 0 * * 1",
        "quarterly at noon": "0 12 1 1,4,7,10 *",
        "every half hour on weekends": "*/30 * * * 6,0",
        "every 120 minutes": "0 */2 * * *",
        "every 5 min from 9 to 5 pm on weekdays": "*/5 9-16 * * 1-5",
        "every 2 hours on Mondays between 8 and 18": "0 8-18/2 * * 1",
        " 5 4  * JAN sun": "5 4 * jan sun",
    }.items(),
)
def test_plain_language(when, cron):
    assert Timing.of(when, "UTC").cron == cron


@pytest.mark.parametrize(
    ("when", "problem"),
    {
        "every 7 minutes": "do not divide an hour",
        "every day at 6:15 and 18:30": "the same minutes",
        "every day at 25:00": "Bad hour",
        "every day at 13pm": "not a schedule",
        "every 2 days": "not a schedule",
        "every 3 months": "not a schedule",
        "the last day of every quarter": "not a schedule",
        "every 15 minutes at 6": "not a schedule",
        "every hour from 9 to 5": "whole ones of one day",
        "every month on the 15th and 30th": "Not every month has 30 days",
        "every second monday": "not a schedule",
        "* * * * * *": "not a schedule",
        "0 0 30 2 *": "Bad day-of-month",
        "2024-02-30 06:00": "is no time",
        "2024-02-01 06:00": "has passed",
        "real time": "batches: unprocessed",
    }.items(),
)
def test_what_could_be_misread_is_refused(when, problem):
    publish("flow", TOUCH)
    with pytest.raises(WorkflowError, match=problem):
        Scheduler().schedule("flow", when)


@pytest.mark.parametrize(
    ("when", "after", "times"),
    [
        ("every day at 2:30", "2024-03-30 00:00", ["30 01:30", "31 01:00", "01 00:30"]),  # skipped: at 03:00
        ("every day at 2:30", "2024-10-26 00:00", ["26 00:30", "27 00:30", "28 01:30"]),  # repeated: the first
        ("every day at 2:30", "2024-10-27 01:10", ["28 01:30"]),
        ("hourly", "2024-10-26 23:30", ["27 00:00", "27 01:00", "27 02:00"]),
        ("hourly", "2024-03-30 23:30", ["31 00:00", "31 01:00", "31 02:00"]),
    ],
)
def test_clock_changes(when, after, times):
    found = Timing.of(when, "Europe/Berlin").after(dt.datetime.fromisoformat(after))
    assert [f"{time:%d %H:%M}" for time in islice(found, len(times))] == times


def test_a_schedule_runs_the_published_version_for_its_own_date(clock):
    publish("flow", DATED, pt="${yyyy-MM-dd-1}")
    with database.writing() as db:
        workflows.save(db, spaces.get(db, None), "flow", "steps: {half: {type: source, batches: x}}")
        workflows.save(db, spaces.get(db, None), "draft", "steps: {}")
    with pytest.raises(WorkflowError, match="no published version"):
        Scheduler().schedule("draft", "daily")
    with pytest.raises(WorkflowError, match="batches"):
        Scheduler().publish("flow")
    schedule = Scheduler().schedule("flow", "every day at 1:00", zone="Asia/Tokyo")
    assert schedule.next_runs[0].isoformat() == "2024-03-02T01:00:00+09:00"
    assert tick() == []
    clock("2024-03-01 16:00")
    work()
    clock("2024-03-01 20:00")
    Scheduler().change_schedule(schedule.id, enabled=False)
    clock("2024-03-09 20:00")
    Scheduler().change_schedule(schedule.id, enabled=True)
    Runs().repeat(1)
    assert len(Scheduler().backfill(schedule.id, "2024-02-28", "2024-02-29")) == 2
    work()
    assert list(map(str, column("days", "day"))) == ["2024-03-01", "2024-03-01", "2024-02-27", "2024-02-28"]
    assert history("version", "status") == [(1, "done")] * 4
    assert len(Scheduler().backfill(schedule.id, "2024-03-10", "2030-01-01")) == 1  # only what is past
    assert (Scheduler().cancel_queued(schedule.id), tick()) == (1, [])


@pytest.mark.parametrize(
    ("missed", "pt", "back_at", "days"),
    [
        ("auto", "${yyyy-MM-dd}", "07:00", [2, 3, 4]),
        ("auto", "x", "07:00", [4]),
        ("latest", "${yyyy-MM-dd}", "06:01", [4]),
        ("skip", "x", "07:00", []),
        ("skip", "x", "06:01", [4]),
    ],
)
def test_missed_runs(clock, missed, pt, back_at, days):
    publish("flow", DATED, pt=pt)
    Scheduler().schedule("flow", "every day at 6", missed=missed)
    clock(f"2024-03-04 {back_at}")
    tick(), tick()
    assert history("scheduled_for") == [f"03-0{day} 06:00" for day in days]
    assert sum(event.details["times"] for event in Space().events() if event.kind == "schedule.missed") == 3 - len(days)


@pytest.mark.parametrize(("overlap", "queued", "ready"), [("wait", 2, 1), ("skip", 1, 1), ("allow", 2, 2)])
def test_overlapping_runs(clock, overlap, queued, ready):
    publish("flow", TOUCH)
    Scheduler().schedule("flow", "every minute", overlap=overlap)
    for minute in (1, 2):
        clock(f"2024-03-01 12:0{minute}")
        found = tick()
    assert (len(history("id")), len(found)) == (queued, ready)


def test_once(clock):
    publish("flow", TOUCH)
    Scheduler().schedule("flow", "2024-03-02 09:00", zone="America/New_York")
    clock("2024-03-05 00:00")
    tick(), tick()
    assert (history("scheduled_for"), Scheduler().schedules()[0].next_runs) == (["03-02 14:00"], [])


def needing_attention():
    with database.reading() as db:
        return [run.id for run in overview.of(db, 1).failed]


def test_real_time_takes_each_batch_once_and_a_bad_one_holds_up_no_other():
    gate = {"check": {"type": "validate", "input": "new", "gate": True, "rules": [{"name": "r", "check": "n <> 2"}]}}
    publish("flow", copying("orders", "copy", **gate))
    Scheduler().schedule("flow", "real time")
    load("orders", 2), load("orders", 3)
    work()
    assert (history("status"), column("copy")) == (["done", "stopped", "done"], [1, 3])
    assert needing_attention() == [2]  # the next batch's success does not make it good
    publish("flow", copying("orders", "copy"))
    Runs().repeat(2, published=True)
    work()
    assert (len(history("id")), column("copy")) == (4, [1, 3, 2])
    assert needing_attention() == []


def test_real_time_follows_a_table_by_its_watermark(clock, folder):
    with closing(sqlite3.connect("crm.db", isolation_level=None)) as crm:
        crm.execute("CREATE TABLE t (n INTEGER)")
        System("crm").create("sqlite", file=str(folder / "crm.db"))
        Dataset("new").create(auto_tag=False).set_source("t", system="crm", table="t", watermark="n", refresh_seconds=9)
        publish("flow", copying("new", "copy"))
        Scheduler().schedule("flow", "real time")
        for minute, rows in enumerate([[1, 2], [], [3]]):
            crm.executemany("INSERT INTO t VALUES (?)", zip(rows))
            clock(f"2024-03-01 12:0{minute}")
            intake.take(*intake.due())
            work()
    assert (history("status"), column("copy")) == (["done"] * 2, [1, 2, 3])


def test_real_time_tells_of_batches_that_a_limit_took_from_it():
    publish("flow", copying("orders", "copy"))
    Scheduler().schedule("flow", "real time")
    work()
    Dataset("orders").edit(max_batches=1)
    load("orders", 2), load("orders", 3), load("orders", 4)
    work()
    assert (history("status"), column("copy"), needing_attention()) == (["done", "failed", "done"], [1, 4], [2])
    assert Runs().get(2).problems[0].message.startswith("2 of the batches of 'orders', from number 2 on, went")


def test_a_workflow_that_feeds_itself_is_stopped(monkeypatch):
    monkeypatch.setattr(orders, "LONGEST_CHAIN", 2)
    publish("flow", copying("orders", "orders"))
    Scheduler().schedule("flow", "real time")
    work()
    assert history("status") == ["done", "done", "done", "failed"]


def test_a_repeat_reads_the_same_batches_or_says_that_they_are_gone():
    publish("flow", TOUCH | {"kept": {"type": "snapshot", "input": "in", "dataset": "copy"}})
    Runs().start("flow")
    work()
    load("orders", 2)
    Runs().repeat(1)
    work()
    assert column("copy") == [1, 1]
    Dataset("orders").delete_batches(1)
    Runs().repeat(1)
    work()
    assert "have been deleted" in Runs().get(3).problems[0].message
    load("orders", 3), load("orders", 4), load("orders", 5)
    Dataset("orders").delete_batches(4)
    Runs().start("flow")
    work()
    assert [Runs().get(id).batches for id in (2, 4)] == [{"in": [1]}, {"in": [2, 3, 5]}]
    assert "Read 3 rows from dataset 'orders', batches 2 to 3, 5." in [line.text for line in Runs().get(4).log]


def test_a_workflow_starts_when_all_that_it_relies_on_has_succeeded_for_the_day(clock):
    for name in "abc":
        publish(name, TOUCH)
    Scheduler().plan("c", relies_on=["a", "b"])
    with pytest.raises(WorkflowError, match=r"would wait for each other: (a → c → a|c → a → c)"):
        Scheduler().plan("a", relies_on=["c"])
    Scheduler().schedule("a", "every day at 0:30 and 22:30", zone="Europe/Berlin")
    Scheduler().schedule("b", "every day at 1:00", zone="Europe/Berlin")
    for time in ["01 21:30", "01 23:30", "02 00:00", "02 21:30"]:
        clock(f"2024-03-{time}")
        work()
    assert history("workflow") == ["a", "a", "b", "c", "a"]


@pytest.mark.parametrize("end", ["done", "cancelled"])
def test_a_period_that_is_run_again_is_waited_for_again(end):
    publish("a", TOUCH), publish("b", TOUCH)
    Scheduler().plan("b", relies_on=["a"])
    first, second = (Scheduler().schedule(name, "every day at 7").id for name in "ab")
    Scheduler().backfill(first, "2024-03-01", "2024-03-01")
    work()
    for schedule in (first, second):
        Scheduler().backfill(schedule, "2024-03-01", "2024-03-01")
    assert history("waiting_for") == [None, None, "a"]
    if end == "cancelled":
        Runs().cancel(2)
    work()
    assert history("status") == ["done", end, "done"]


def test_a_real_time_workflow_that_has_come_to_be_wrong_holds_up_no_other():
    for name in "ab":
        publish(name, copying("orders", name))
        Scheduler().schedule(name, "real time")
    with database.writing() as db:
        db.exec_driver_sql("UPDATE workflows SET document = replace(document, 'snapshot', 'gone') WHERE name = 'a'")
    real_time._watched.clear()
    work()
    assert history("workflow", "status") == [("a", "failed"), ("b", "done")]
    assert [one.enabled for one in Scheduler().schedules()] == [False, True]


def test_a_scheduled_run_waits_for_its_own_period(clock):
    publish("a", TOUCH), publish("b", TOUCH)
    Scheduler().plan("b", relies_on=["a"])
    first = Scheduler().schedule("a", "every day at 7", enabled=False)
    Scheduler().schedule("b", "every day at 6", missed="all")
    clock("2024-03-03 12:00")
    with database.writing() as db:
        workflows.save(db, spaces.get(db, None), "a", "steps: {draft: {type: source, dataset: orders}}")
    Runs().start("a")  # a draft does not count
    work()
    assert history("waiting_for", workflow="b") == ["a", "a"]
    Scheduler().backfill(first.id, "2024-03-03", "2024-03-03")
    work()
    assert history("status", workflow="b") == ["queued", "done"]
    Space().delete_workflow("a")
    clock("2024-03-04 06:00")
    work()
    assert "has been deleted" in Runs().get(Runs().latest()[0].id).problems[0].message
