import json
import shutil

import pytest
import unattended
from standardwebhooks import Webhook
from typer.testing import CliRunner
from unattended import publish

from automation.conftest import TOUCH, column, history, load, tick, work
from siftwell import Automations, DataError, Dataset, Erasures, Runs, Scheduler, Server, Space, WorkflowError
from siftwell.automation import housekeeping, monitoring, orders, records
from siftwell.cli import app
from siftwell.home import home

FIRING = TOUCH | {"it": {"type": "fire_event", "input": "in", "event": "Seen", "data": {"why": "${why}"}}}


@pytest.fixture
def box():
    with unattended.mail_server() as box:
        settings = {"port": box.port, "security": "none", "studio": "https://example.com/"}
        Server().set_mail("127.0.0.1", sender="siftwell@example.com", **settings)
        yield box


@pytest.fixture
def hook():
    with unattended.webhook() as hook:
        hook.secret = Automations().create_webhook("hook", hook.url)
        yield hook


def outcomes():
    return [(one.status, len(one.attempts)) for one in reversed(Automations().deliveries())]


def test_mail_is_retried_and_an_events_text_stays_text(box, clock):
    publish("flow", FIRING, why="Größe\r\nBcc: other@example.com")
    Automations().create("tell", "custom", about="seen", email=["ada@example.com"], title="${rows} row: ${why}")
    Automations().create("other", "custom", "run.failed", about="unseen", email=["bob@example.com"])
    box.answers.append("451 Later")
    Runs().start("flow")
    work()
    assert (outcomes(), box.messages) == ([("waiting", 1)], [])
    clock("2024-03-01 12:01")
    tick(), tick()
    [message], [delivery] = box.messages, Automations().deliveries()
    assert (message["Subject"], message["Bcc"]) == ("1 row: Größe Bcc: other@example.com", None)
    assert "https://example.com/spaces/1/runs/1" in message.get_content()
    assert (delivery.status, message["Message-ID"]) == ("delivered", f"<{delivery.key}@example.com>")


def test_a_failure_is_told_without_the_cell_that_caused_it(box):
    load("people", "Lovelace")
    steps = {"in": {"type": "source", "dataset": "people"}, "sum": {"type": "filter", "input": "in", "where": "n > 1"}}
    publish("flow", steps | {"kept": {"type": "snapshot", "input": "sum", "dataset": "out"}})
    Automations().create("tell", "run.failed", email=["ada@example.com"])
    Runs().start("flow")
    work()
    assert "Lovelace" in Runs().get(1).problems[0].message
    assert [(one["Subject"], "Lovelace" in one.get_content()) for one in box.messages] == [("flow has failed", False)]


def test_a_webhook_is_signed_keeps_its_id_and_follows_no_redirect(hook, clock):
    Automations().create("call", "dataset.loaded", webhook="hook")
    hook.answers += [503, 307]
    load("orders", 2)
    for minute in range(3):
        clock(f"2024-03-01 12:0{minute}")
        tick()
    assert (outcomes(), len(hook.calls)) == ([("failed", 2)], 2)
    Automations().retry(1)
    tick()
    assert outcomes() == [("delivered", 3)]
    assert len({headers["webhook-id"] for headers, _ in hook.calls}) == 1
    told = Webhook(hook.secret).verify(hook.calls[-1][1], hook.calls[-1][0])
    assert (told["type"], told["subject"], told["data"]["batch"]) == ("dataset.loaded", "orders", 2)
    assert not any(secret.encode() in (home() / "catalog.sqlite").read_bytes() for secret in (hook.secret, hook.url))
    with pytest.raises(WorkflowError, match="calls this webhook"):
        Automations().delete_webhook("hook")


def test_an_event_starts_a_run_with_its_items_and_a_circle_ends(monkeypatch):
    monkeypatch.setattr(orders, "LONGEST_CHAIN", 2)
    publish("flow", FIRING, why="a")
    with pytest.raises(WorkflowError, match="no parameter 'wyh'"):
        Automations().create("again", "custom", run="flow", parameters={"wyh": "${why}+"})
    Automations().create("again", "custom", run="flow", parameters={"why": "${why}+"})
    Runs().start("flow")
    work()
    assert history("parameters")[1:3] == [{"why": "a+"}, {"why": "a++"}]
    assert outcomes() == [("delivered", 1)] * 2 + [("failed", 1)]


@pytest.mark.parametrize(
    ("settings", "problem"),
    [
        ({}, "does one thing"),
        ({"email": ["ada@example.com"]}, "No mail server"),
        ({"email": ["ada@example.com\nBcc: x@example.com"]}, "`email` is not valid"),
        ({"webhook": "http://127.0.0.1/"}, "There is no webhook"),
        ({"run": "flow", "parameters": {"wy": "x"}}, "Did you mean 'why'"),
    ],
)
def test_what_could_never_be_delivered_is_refused(settings, problem):
    publish("flow", FIRING, why="a")
    with pytest.raises(WorkflowError, match=problem):
        Automations().create("a", "custom", **settings)


def test_an_automation_is_about_a_workflow_that_exists_and_follows_it_to_a_new_name(hook):
    publish("orders", TOUCH)
    with pytest.raises(WorkflowError, match="Did you mean 'orders'"):
        Automations().create("typo", "run.failed", about="ordres", webhook="hook")
    for name, event in {"loads": "dataset.loaded", "paused": "run.started", "runs": "run.succeeded"}.items():
        Automations().create(name, event, about="orders", webhook="hook", enabled=name != "paused")
    Space().rename_workflow("orders", "flow")
    Automations().change("paused", enabled=True)
    Runs().start("flow")
    work()
    Dataset("orders").edit(name="sales")
    load("sales", 2)
    tick()
    assert [json.loads(body)["subject"] for _, body in hook.calls] == ["flow", "flow", "sales"]
    assert [one.about for one in Automations().all()] == ["sales", "flow", "flow"]


def test_a_late_file_does_not_count_for_the_next_day(clock):
    Scheduler().expect("orders", "every day at 9", zone="Europe/Berlin")
    for day, loaded in enumerate(["07:00", "08:30", None], 2):
        for time in sorted(filter(None, [loaded, "08:00"])):
            clock(f"2024-03-0{day} {time}")
            load("orders", day) if time == loaded else tick()
    late = [event.details["deadline"] for event in Space().events() if event.kind == "dataset.late"]
    assert late == ["2024-03-03T08:00:00Z", "2024-03-04T08:00:00Z"]


def test_housekeeping(hook, clock):
    Dataset("orders").edit(max_age_days=70)
    Automations().create("call", "dataset.loaded", webhook="hook")
    load("orders", 2)
    tick()
    clock("2024-04-15 12:00")
    for chore in housekeeping.CHORES:
        chore()
    assert (len(list(home().glob("datasets/*/*.parquet"))), outcomes()) == (1, [])


def test_old_runs_go_but_still_count_and_are_still_on_a_receipt(clock, monkeypatch):
    monkeypatch.setattr(records, "KEPT_RUNS", 1)
    for name in ("flow", "gone"):
        publish(name, TOUCH | {"out": {"type": "export", "input": "in", "file": "${name}.csv"}}, name=name)
    Runs().start("gone"), Runs().start("flow", {"name": "a"}), Runs().start("flow")
    work()
    Space().delete_workflow("gone")
    for time, runs in [("2025-04-01", [1, 2, 3]), ("2025-04-10", [3])]:
        clock(time)
        for chore in housekeeping.CHORES:
            chore()
        assert (history("id"), [one.name for one in home().glob("spaces/1/runs/*")]) == (runs, ["3"])
        assert 'runs_total{space="default/default",status="done",workflow="flow"} 2.0' in monitoring.metrics().decode()
    left = {one.name for one in Erasures().people("n", [1], dry_run=True).left}
    assert left >= {"gone.csv (workflow gone)", "a.csv (workflow flow)", "flow.csv (workflow flow)"}


def test_any_load_that_fails_gives_one_event(folder):
    (folder / "cut.csv").write_text('n\n1\n"2')
    (folder / "wide.csv").write_text("n,more\n1,2\n")
    for file in ("cut.csv", "wide.csv"):
        with pytest.raises(DataError):
            Dataset("orders").load(file)
    (imports := home() / "spaces/1/import").mkdir(parents=True)
    shutil.copy("cut.csv", imports / "late.csv")
    publish("flow", {"in": {"type": "load", "file": "late.csv", "dataset": "orders"}})
    Runs().start("flow")
    work()
    assert [event.details for event in Space().events() if event.kind == "dataset.load_failed"] == [
        {"file": "cut.csv", "line": 3, "cause": "content"},
        {"file": "wide.csv", "line": None, "cause": "columns"},
        {"file": "late.csv", "line": 3, "cause": "content", "run": 1, "by": "Siftwell"},
    ]


def test_commands(box, hook, folder):
    def cli(line, *more):
        done = CliRunner().invoke(app, [*line.split(), *more])
        assert done.exit_code == 0, done.output
        return done.output

    (folder / "flow.yaml").write_text(json.dumps({"steps": unattended.copying("orders", "copy")}))
    cli("workflow save flow.yaml"), cli("workflow publish flow"), cli("queue set slow --most-runs 1")
    assert json.loads(cli("workflow plan flow --queue SLOW --priority 5 --json"))["queue"] == "slow"
    assert "Mon 2024-03-04 06:30 CET" in cli("schedule add flow --zone Europe/Berlin", "every weekday at 6:30")
    assert "Queued 1 run" in cli("schedule backfill 1 2024-03-01 2024-03-03")
    cli("automation add tell --on run.succeeded --email ada@example.com"), cli("deadline set orders daily")
    work()
    assert column("copy") == [1]
    assert "For 2024-03-01 06:30 (Europe/Berlin)" in cli("runs show 1")
    assert "from dataset 'orders', batch 1." in cli("runs show 1") and "repeating run 1" in cli("runs repeat 1")
    cli("runs cancel 2"), cli("schedule pause 1"), cli("automation pause tell"), cli("mail test ada@example.com")
    assert [one["Subject"] for one in box.messages] == ["flow has succeeded", "A test from Siftwell"]
    shown = {"runs": "cancelled", "schedule": "06:30", "queue": "slow", "webhook": "127.0.0.1", "deadline": "00:00"}
    for group, text in (shown | {"automation": "ada@example.com"}).items():
        assert text in cli(f"{group} list") and json.loads(cli(f"{group} list --json"))
    assert "Sent." in cli("automation deliveries")
