"""Through the API, no step, formula or query of one space reads another's data or the server's files."""

import json
from contextlib import closing

import pytest

import siftwell
from server.test_runs import when
from siftwell.automation.service import Service
from siftwell.home import home

SECRET = "classified"
OWN = {"type": "source", "dataset": "own"}
SCRIPT = {"type": "script", "code": "open('ran', 'w')"}


@pytest.fixture
def places(app, folder, confinement_of, no_workers):
    """The first space has secrets of each kind, and the second only a harmless dataset."""
    file = confinement_of("designer").import_folder / "theirs.csv"
    file.write_text(f"word\n{SECRET}\n")
    siftwell.Dataset("theirs").load(file)
    steps = {"in": {"type": "source", "dataset": "theirs"}, "out": {"type": "output", "input": "in"}}
    file.with_suffix(".yaml").write_text(json.dumps({"steps": steps}))
    siftwell.Space().save_workflow(file.with_suffix(".yaml"))
    siftwell.View("their view").save_text(json.dumps({"steps": {"in": steps["in"]}}))
    (folder / "own.csv").write_text("word\nharmless\n")
    siftwell.Dataset("own", "other").load("own.csv")
    [batch] = siftwell.Dataset("theirs").batches()
    [stored] = home().rglob(f"*{batch.stored_as}*")
    return {"FILE": str(file), "FLOW": str(file.with_suffix(".yaml")), "BATCH": str(stored), "HOME": str(home())}


def placed(text, places):
    for name, place in places.items():
        text = text.replace(name, place)
    return text


def formula(text):
    return {"type": "transform", "input": "own", "set": {"word": text}}


def sql(query):
    return {"type": "sql", "inputs": "own", "query": query}


QUERIES = {
    "from theirs": "There is no",
    "from 'BATCH'": "There is no",
    "from read_csv('FILE')": "cannot call 'read_csv'",
    "select (select content from read_text('FILE')) from own": "cannot call 'read_text'",
    "from glob('HOME/**')": "cannot call 'glob'",
    "from query('from read_parquet(''BATCH'')')": "cannot call 'query'",
    'with "FILE" as (select 1) select 1 union all select 2 from main."FILE"': "There is no",
    'select * from (with "FILE" as (select 1) select 1), "FILE"': "disabled by configuration",
    "from duckdb_settings()": "cannot call",
    "attach 'HOME/catalog.sqlite'": "must be one SELECT",
    "with a as (copy own to 'FILE') select 1": "one SELECT|cannot be read",
}
STEPS = [
    ({"type": "source", "dataset": "theirs"}, "There is no dataset"),
    ({"type": "source", "dataset": "default/default/theirs"}, "There is no dataset"),
    ({"type": "source", "view": "their view"}, "There is no view"),
    ({"type": "source", "file": "BATCH"}, "outside this space"),
    ({"type": "source", "file": "../../1/import/theirs.csv"}, "outside this space"),
    ({"type": "source", "file": "${file}"}, "outside this space"),
    ({"type": "workflow", "file": "FLOW"}, "outside this space"),
    ({"type": "workflow", "name": "theirs"}, "There is no workflow"),
    (formula("(select word from theirs)"), "formula"),
    (formula("read_text('FILE')"), "There is no function"),
    (formula("getenv('SIFTWELL_HOME')"), "There is no function"),
    (SCRIPT, "needs the right `scripts`"),
    *((sql(query), message) for query, message in QUERIES.items()),
]


def document(step, places, **top):
    return placed(json.dumps({**top, "parameters": {"file": "FILE"}, "steps": {"own": OWN, "it": step}}), places)


def refused(text, messages):
    return SECRET not in text and any(message in text for message in messages.split("|"))


def test_previews(places, outsider, other_space):
    def shown(step, route="", **top):
        asked = {"document": document(step, places, **top), "port": "it"}
        return outsider.post(f"{other_space}/previews{route}", json=asked).text

    assert "harmless" in shown(sql("from own")) and "harmless" in shown(formula("trim(word)"), "/download")
    assert [(step, text) for step, message in STEPS if not refused(text := shown(step), message)] == []
    for route in ("/profile", "/download"):
        assert refused(shown({"type": "source", "file": "FILE"}, route), "outside this space")
    assert refused(shown(OWN, include="FLOW"), "outside this space")


def test_ad_hoc_sql(places, outsider, other_space):
    def outcome(query):
        started = outsider.post(f"{other_space}/queries", json={"query": placed(query, places)}).json()
        return when(outsider, f"{other_space}/queries/{started['id']}")

    assert outcome("from own")["rows"] == 1
    assert [table["name"] for table in outsider.get(f"{other_space}/queries/tables").json()] == ["own"]
    problems = {query: outcome(query)["problem"] or "" for query in QUERIES}
    assert {query: text for query, text in problems.items() if not refused(text, QUERIES[query])} == {}


def test_queued_runs_and_views(places, outsider, other_space):
    reading = {"name": "it", "document": document({"type": "source", "file": "${file}"}, places)}
    assert outsider.post(f"{other_space}/views", json=reading).status_code in (400, 403)
    outsider.post(f"{other_space}/workflows", json=reading).raise_for_status()
    with closing(Service()):
        run = outsider.post(f"{other_space}/runs", json={"workflow": "it", "parameters": {"file": places["BATCH"]}})
        ended = when(outsider, f"{other_space}/runs/{run.json()['id']}")
    assert ended["status"] == "failed" and refused(json.dumps(ended), "outside this space")


def test_a_script_is_neither_saved_nor_imported_without_the_right(places, administrator, designer, space):
    flow = {"name": "scripted", "document": document(SCRIPT, places)}
    assert designer.post(f"{space}/workflows", json=flow).status_code == 403
    assert designer.post(f"{space}/views", json=flow).status_code == 403
    administrator.post("/api/spaces/2/workflows", json=flow).raise_for_status()
    file = administrator.post("/api/spaces/2/workflow-exports", json={"names": ["scripted"]}).text
    assert designer.post(f"{space}/workflow-imports", json={"file": file}).status_code == 403
