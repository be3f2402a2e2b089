"""Workflow files: their errors, parameters, checking, saving and schema."""

from pathlib import Path

import jsonschema
import pytest
from harness import assert_says
from ruamel.yaml import YAML

import siftwell
from siftwell.home import home
from siftwell.workflow.document import Document
from siftwell.workflow.schema import workflow_schema

ROOT = Path(__file__).parents[1]

FLOW = """\
parameters:
  least: 1
  who: Ann
steps:
  people:
    type: source
    file: people.csv
  chosen:
    type: filter
    input: people
    where: id >= ${least}
  ranked:
    type: sort
    input: chosen
    by:
      - id desc
      - name
  write:
    type: export
    input: ranked
    file: out.csv
"""
WHERE = "id >= ${least}"

# What is replaced, by what, the line of the error, and parts of its message.
MISTAKES = {
    "step type": ("type: filter", "type: fliter", 9, "Did you mean 'filter'?"),
    "no type": ("    type: sort\n", "", 12, "`type` is missing"),
    "setting": ("where:", "wher:", 11, "Did you mean 'where'?"),
    "top setting": ("  who: Ann", "nmae: Ann", 3, "Did you mean 'name'?"),
    "choice": ("where:", "combine: andd\n    where:", 11, "Did you mean 'and'?"),
    "input": ("input: people", "input: peple", 10, "Did you mean 'people'?"),
    "port": ("input: people", "input: people.row", 10, "Did you mean 'rows'?"),
    "column in a formula": (WHERE, "nme = 'Ann'", 11, "Did you mean 'name'?"),
    "column in a list": ("- name", "- nme", 17, "Did you mean 'name'?"),
    "function": (WHERE, "lenght(name) > 1", 11, "Did you mean 'length'?"),
    "parameter": (WHERE, "id >= ${lest}", 11, "Did you mean 'least'?"),
    "parameter without a value": ("least: 1", "least:", 2, "--set least=VALUE"),
    "cycle": ("input: people", "input: ranked", 8, ["cycle", "chosen", "ranked"]),
    "not a test": (WHERE, "id + 1", 11, ["boolean", "integer"]),
    "type mismatch": (WHERE, "length(name) > date '2020-01-01'", 11, ["integer", "date"]),
    "half a formula": (WHERE, "id >", 11, "cannot be read"),
    "text in double quotes": (WHERE, 'name = "Ann"', 11, "single quotes"),
    "pattern": (WHERE, "matches(name, '(')", 11, "RE2"),
    "step given twice": ("  ranked:", "  chosen:", 12, "given twice"),
    "indentation": ("    input: chosen", "   input: chosen", 14, "not valid YAML"),
    "format": ("out.csv", "out.cvs", 21, "parquet"),
}


@pytest.fixture
def flow(folder):
    (folder / "people.csv").write_text("id,name\n1,Ann\n2,Bob\n3,O'Neill\n")

    def write(text=FLOW):
        (folder / "flow.yaml").write_text(text)
        return folder / "flow.yaml"

    return write


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.mark.parametrize(("old", "new", "line", "parts"), MISTAKES.values(), ids=MISTAKES)
def test_a_mistake_is_named_with_its_line_before_anything_is_written(flow, folder, old, new, line, parts):
    path = flow(FLOW.replace(old, new))
    with pytest.raises(siftwell.WorkflowError) as raised:
        siftwell.run(path)
    assert_says(str(raised.value), parts)
    assert [problem.place.line for problem in raised.value.problems] == [line]
    assert list(map(str, siftwell.check(path))) == [str(raised.value)]
    assert names(folder) == ["flow.yaml", "people.csv"]


def test_check_lists_the_problems_of_every_step(flow):
    text = FLOW.replace("where:", "wher:").replace("type: export", "type: exprot")
    text += "  other: {type: sort, input: people, by: [nme]}\n"
    assert [problem.place.line for problem in siftwell.check(flow(text))] == [11, 19, 22]


def test_check_writes_nothing(flow, folder):
    assert siftwell.check(flow(FLOW.replace("out.csv", "new/out.csv"))) == []
    assert names(folder) == ["flow.yaml", "people.csv"]
    assert names(home()) == []


@pytest.mark.parametrize(
    ("old", "new", "says"), [("people.csv", "peple.csv", "Did you mean"), ("out.csv", "people.csv", "overwrite")]
)
def test_check_looks_at_the_files(flow, old, new, says):
    (problem,) = siftwell.check(flow(FLOW.replace(old, new)))
    assert says in str(problem)


@pytest.mark.parametrize(
    ("where", "given", "ids"),
    [
        (WHERE, {}, [3, 2, 1]),
        (WHERE, {"least": 3}, [3]),
        (WHERE, {"least": "1.5"}, [3, 2]),
        ("name = ${who}", {}, [1]),
        ("name = ${who}", {"who": "O'Neill"}, [3]),
        ("name = '${who}'", {"who": "O'Neill"}, [3]),
        ("name = ${who}", {"who": "name"}, []),
        ("name = ${who}", {"who": "x' or '1' = '1"}, []),
        ("name = '${who}'", {"who": "x' or '1' = '1"}, []),
        ("length(${who}) = 8", {"who": "${least}"}, [3, 2, 1]),
    ],
)
def test_a_parameter_is_a_value(flow, where, given, ids):
    result = siftwell.run(flow(FLOW.replace(WHERE, where)), given, outputs=["ranked"])
    assert result.to_arrow("ranked")["id"].to_pylist() == ids


@pytest.mark.parametrize(
    ("given", "says"),
    [({"lest": 1}, "Did you mean 'least'?"), ({"least": "1 or true"}, "is a number"), ({"who": []}, "single value")],
)
def test_a_wrong_parameter_is_refused(flow, given, says):
    with pytest.raises(siftwell.WorkflowError) as raised:
        siftwell.run(flow(), given)
    assert says in str(raised.value)


def test_paths_take_parameters_and_are_relative_to_the_workflow(flow, folder, monkeypatch, tmp_path_factory):
    path = flow(FLOW.replace("out.csv", "${who}/out.csv"))
    monkeypatch.chdir(tmp_path_factory.mktemp("elsewhere"))
    siftwell.run(path, {"least": 3})
    assert (folder / "Ann/out.csv").read_text() == "id,name\n3,O'Neill\n"


DRAFT = """\
# Who is in town?
name: 'Draft'   # not final
parameters:
  zip: 04101
  rate: 1.10
steps:
  # The second step comes first.
  later:
    type: not_yet_invented
    things:
      - one  # the first
      - "two"
  half:
    type: filter
    where:
"""


def test_saving_keeps_comments_order_and_half_filled_steps(flow, folder):
    path = flow(DRAFT)
    document = Document.open(path)
    with document.editing() as tree:
        tree["steps"]["half"]["input"] = "later"
    document.save()
    assert path.read_text() == DRAFT + "    input: later\n"
    assert names(folder) == ["flow.yaml", "people.csv"]
    with pytest.raises(siftwell.WorkflowError, match="not_yet_invented"):
        siftwell.run(path)


@pytest.fixture(scope="module")
def schema():
    schema = workflow_schema()
    jsonschema.Draft202012Validator.check_schema(schema)
    return jsonschema.Draft202012Validator(schema)


@pytest.mark.parametrize(
    "path",
    [*sorted(ROOT.glob("benchmarks/workflows/*.yaml")), ROOT / "examples/customers/workflow.yaml"],
    ids=lambda path: path.name,
)
def test_the_schema_accepts_our_workflows(schema, path):
    schema.validate(YAML(typ="safe").load(path))


@pytest.mark.parametrize("mistake", ["step type", "no type", "setting", "top setting", "choice"])
def test_the_schema_finds_mistakes(schema, mistake):
    old, new, _, _ = MISTAKES[mistake]
    assert schema.is_valid(YAML(typ="safe").load(FLOW))
    assert not schema.is_valid(YAML(typ="safe").load(FLOW.replace(old, new)))


def test_a_step_that_is_typed_under_the_layout_is_named(folder):
    text = "steps:\n  in: {type: source, file: in.csv}\nlayout:\n  in: [0, 0]\n  out: {type: export, input: in}\n"
    (folder / "flow.yaml").write_text(text)
    [problem] = siftwell.check(folder / "flow.yaml")
    assert (problem.place.line, problem.hint) == (5, "Move it to `steps`.")
