import json

import pytest
from harness import write_sources, write_workflow

import siftwell
from siftwell.steps.findings import GAINS, LOSSES

TABLES = {
    "people": {"text": "id,name\n1,Ann\n2,Bob\n3,Cy\nx,Di\n", "types": {"id": "integer"}},
    "orders": "id,item\n1,pen\n1,pad\n2,ink\n9,cap\n2,void\n",
}
STEPS = {
    "live": {"type": "filter", "input": "orders", "where": "item <> 'void'"},
    "joined": {"type": "join", "left": "people", "right": "live", "keys": "id"},
    "totals": {"type": "group", "input": "joined", "by": "name"},
    "write": {"type": "export", "input": "totals", "file": "totals.csv"},
    "misfits": {"type": "export", "input": "people.rejected", "file": "misfits.csv"},
}


def traced(folder, steps, engine="duckdb", **options):
    return siftwell.run(write_workflow(folder, steps), engine=engine, trace=True, **options)


def test_every_row_is_accounted_for(folder, engine):
    result = traced(folder, write_sources(folder, TABLES) | STEPS, engine)
    assert {one.step: (one.rows_in, one.ports, one.fates) for one in result.trace} == {
        "people": (0, {"rows": 3, "rejected": 1}, {"read": 4, "rejected": 1, "copied": 1}),
        "orders": (0, {"rows": 5, "rejected": 0}, {"read": 5}),
        "live": (5, {"rows": 4}, {"filtered": 1}),
        "joined": (7, {"rows": 3}, {"filtered": 2, "added": 1, "merged": 3}),
        "totals": (3, {"rows": 2}, {"merged": 1}),
        "write": (2, {}, {"written": 2}),
        "misfits": (1, {}, {"written": 1}),
    }
    assert [(note.step, note.count) for note in result.notes if "multiplies" in note.text] == [("joined", 1)]


RULES = {"type": "validate", "input": "orders", "rules": [{"name": "small", "check": "id < 5"}]}


@pytest.mark.parametrize(
    ("step", "ports", "balance"),
    [
        (RULES, ["it.passing"], {"written": 4, "filtered": 1}),
        (RULES, ["it.all"], {"written": 5}),
        (RULES, ["it.by_rule"], {"written": 1, "summarised": 4}),
        (RULES, ["it.passing", "it.failing", "orders"], {"copied": 5, "written": 10}),
        (RULES, [], {"unused": 5}),
        ({"type": "harmonize", "input": "orders", "by": "id"}, ["it"], {"written": 3, "merged": 2}),
        ({"type": "union", "inputs": ["orders", "orders"]}, ["it"], {"copied": 5, "written": 10}),
        (
            {"type": "join", "left": "orders", "right": "orders", "how": "cross"},
            ["it"],
            {"copied": 5, "added": 20, "written": 25, "merged": 5},
        ),
    ],
)
def test_the_balance(folder, step, ports, balance):
    result = traced(folder, write_sources(folder, {"orders": TABLES["orders"]}) | {"it": step}, outputs=ports)
    assert {fate: rows for fate, rows in result.balance.items() if rows} == {"read": 5, **balance}


def fates_of(result):
    gained, lost = (sum(result.balance[fate] for fate in side) for side in (GAINS, LOSSES))
    assert gained == lost
    return {one.step: one.fates for one in result.trace}


def test_a_table_that_is_only_consulted_says_so(folder):
    steps = write_sources(folder, {"orders": TABLES["orders"], "names": "id,name\n1,Ann\n2,Bob\n3,Cy\n"}) | {
        "known": {"type": "split", "input": "names", "where": "id < 3"},
        "it": {
            "type": "lookup",
            "input": "orders",
            "lookups": {"name": {"table": "known.passing", "keys": "id", "column": "name"}},
        },
    }
    assert fates_of(traced(folder, steps, outputs=["it"]))["known"] == {"used for lookups": 2, "filtered": 1}


@pytest.mark.parametrize(
    ("ports", "fates"),
    [(["it.stored"], {"written": 4}), (["it", "it.stored"], {"written": 5, "copied": 1})],
)
def test_the_earlier_records_of_a_store_are_not_added(folder, ports, fates):
    step = {"it": {"type": "find_duplicates", "input": "people", "id": "id", "store": "people"}}
    for rows in ("1,Ann Lee,ann@a.org\n2,Bob Ray,bob@b.org\n3,Cy Fox,cy@c.org\n", "4,Di Orr,di@d.org\n"):
        result = traced(folder, write_sources(folder, {"people": "id,name,email\n" + rows}) | step, outputs=ports)
    assert fates_of(result)["it"] == {"from the store": 3, **fates}


def test_the_steps_inside_a_workflow_step_are_traced(folder):
    sources = write_sources(folder, {"people": "id,name\n1,Ann\n2,Bob\n3,Cy\n", "orders": TABLES["orders"]})
    inner = sources | {name: STEPS[name] for name in ("live", "joined")}
    inner |= {
        "kept": {"type": "export", "input": "live", "file": "l.csv"},
        "out": {"type": "output", "input": "joined"},
    }
    write_workflow(folder, inner).rename(folder / "inner.yaml")
    step = {"type": "workflow", "file": "inner.yaml", "inputs": {"orders": "orders"}}
    result = traced(folder, {"orders": sources["orders"], "it": step}, outputs=["it"])
    assert {one.step: one.fates for one in result.trace if one.fates} == {
        "orders": {"read": 5},
        "it/people": {"read": 3},
        "it/live": {"filtered": 1, "copied": 4},
        "it/joined": {"filtered": 2, "added": 1, "merged": 3},
        "it/kept": {"written": 4},
        "it": {"written": 3},
    }
    assert [note.step for note in result.notes if "multiplies" in note.text] == ["it/joined"]


def test_the_command_shows_it(folder, cli):
    flow = write_workflow(
        folder,
        write_sources(folder, TABLES)
        | {k: v for k, v in STEPS.items() if k != "misfits"}
        | {"people": {"type": "source", "file": "people.csv"}},
    )
    assert "9 read + 1 added = 2 written + 4 filtered + 4 merged" in cli("run", flow, "--trace").stdout
    (folder / "totals.csv").unlink()
    assert json.loads(cli("run", flow, "--trace", "--json").stdout)["balance"]["merged"] == 4
