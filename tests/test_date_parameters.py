import datetime as dt
import json
from zoneinfo import ZoneInfo

import pytest

import siftwell
from siftwell.workflow import dates

# Half an hour after Berlin's clocks went from 02:00 to 03:00.
AT = dt.datetime(2024, 3, 31, 3, 30, tzinfo=ZoneInfo("Europe/Berlin"))


@pytest.mark.parametrize(
    ("written", "meant"),
    {
        "${yyyy-MM-dd-1}": "2024-03-30",
        "pt=${yyyyMMdd+1}.csv": "pt=20240401.csv",
        "${YYYY-MM-DD - 2 weeks}": "2024-03-17",
        "${yyyy-MM-1}": "2024-02",
        "${yyyy-1}": "2023",
        "${dd.MM.yy-1M}": "29.02.24",
        "${yyyy-MM-dd-1y+1d}": "2023-04-01",
        "${yyyy-MM-dd HH:mm-1h}": "2024-03-31 01:30",
        "${yyyy-MM-ddTHH:mm:ss-1d}": "2024-03-30T03:30:00",
        "${HH:mm+45min}": "04:15",
        "$${yyyy} ${other} $${other}": "${yyyy} ${other} $${other}",
    }.items(),
)
def test_dates(written, meant):
    with dates.scheduled_for(AT):
        assert dates.fill(written) == meant


@pytest.mark.parametrize(
    ("written", "problem"),
    {
        "${yyyy-mm-dd}": "The month is `MM`",
        "${yyyy-MM-1m}": "needs a unit",
        "${yyyyMMddHH-1}": "needs a unit",
        "${yyyy-9999}": "outside the years",
    }.items(),
)
@pytest.mark.parametrize(
    "place", ["parameters:\n  pt: '%s'\nsteps: {a: {type: source, file: x}}", "steps:\n  a: {type: source, file: '%s'}"]
)
def test_a_date_with_two_readings_is_refused_at_its_line(written, problem, place, folder):
    (folder / "flow.yaml").write_text(place % written)
    [error] = siftwell.check("flow.yaml")
    assert problem in str(error) and error.place.line == 2


def test_in_defaults_settings_formulas_and_on_the_command_line(cli, folder):
    (folder / "in.csv").write_text("day\n2024-02-28\n2024-02-29\n2024-03-01\n")
    steps = {
        "in": {"type": "source", "file": "in.csv"},
        "kept": {"type": "filter", "input": "in", "where": "day >= ${pt} and day < ${yyyy-MM-dd}"},
        "out": {"type": "export", "input": "kept", "file": "${name}-${yyyyMMdd}.csv"},
    }
    (folder / "flow.yaml").write_text(
        json.dumps({"parameters": {"pt": "${yyyy-MM-dd-1}", "name": "a"}, "steps": steps})
    )
    done = cli("run", "flow.yaml", "--at", "2024-02-29T20:00Z", "--zone", "Asia/Tokyo", "--set", "name=${MM-1}")
    assert (folder / "02-20240301.csv").read_text() == "day\n2024-02-29\n", done.stderr
    assert "Did you mean 'Asia/Tokyo'?" in cli("run", "flow.yaml", "--zone", "tokyo").stderr


def test_an_event_is_fired_only_by_a_run_that_publishes(folder):
    (folder / "in.csv").write_text("n\n1\nx\n")
    steps = {
        "in": {"type": "source", "file": "in.csv"},
        "fire": {"type": "fire_event", "input": "in", "event": "Seen", "data": {"day": "${yyyy-MM-dd}"}},
    }
    broken = {
        "sum": {"type": "transform", "input": "in", "set": {"n": "n + 1"}},
        "out": {"type": "export", "input": "sum", "file": "out.csv"},
    }
    (folder / "flow.yaml").write_text(json.dumps({"steps": steps | broken}))
    with pytest.raises(siftwell.SiftwellError):
        siftwell.run("flow.yaml")
    (folder / "flow.yaml").write_text(json.dumps({"steps": steps}))
    assert siftwell.check("flow.yaml") == []
    siftwell.run("flow.yaml", at=AT)
    fired = [(event.kind, event.subject, event.details) for event in siftwell.Space().events()]
    assert fired == [("custom", "Seen", {"rows": 2, "data": {"day": "2024-03-31"}})]
