"""Users' own functions and rule sets."""

import jsonschema
import pytest
from harness import assert_says
from ruamel.yaml import YAML

import siftwell
from siftwell.workflow.schema import workflow_schema

LIBRARY = """\
functions:
  net:
    parameters: [gross, rate]
    defaults: {rate: 0.25}
    formula: round(gross / (1 + rate), 2)
  is_email:
    parameters: [text]
    formula: matches(text, '^[^@]+@[^@]+$')
rule_sets:
  contact:
    parameters: [email, age, least]
    defaults: {least: 18}
    rules:
      - {name: form, check: is_email(email)}
      - {name: once, unique: email, where: age >= least}
"""
PEOPLE = "home,Work mail,age\na@x,w@x,30\na@x,w@x,17\nnone,v@x,40\n"


@pytest.fixture
def run(folder):
    def rows(top, step, *, data=PEOPLE, library=LIBRARY, port="it", engine="duckdb"):
        (folder / "shared").mkdir(exist_ok=True)
        (folder / "shared/lib.yaml").write_text(library)
        (folder / "in.csv").write_text(data)
        (folder / "flow.yaml").write_text(
            f"steps:\n  in: {{type: source, file: in.csv}}\n  it: {{input: in, {step}}}\n"
            f"  out: {{type: export, input: {port}, file: out.csv}}\n{top}"
        )
        siftwell.run(folder / "flow.yaml", engine=engine)
        return (folder / "out.csv").read_text().splitlines()

    return rows


def adding(formula):
    return f'type: transform, add: {{r: "{formula}"}}, keep: r'


def test_functions_call_each_other_across_files(run, engine):
    top = """
include: [shared/lib.yaml, shared/../shared/lib.yaml]
parameters: {unit: "' || 1 --"}
functions:
  Label: {parameters: [n], formula: "twice(n) || ${unit}"}
  twice: {parameters: [n], formula: net(n) * 2}
"""
    assert run(top, adding("LABEL(a + 5) || net(a, 1)"), data="a\n5\n", engine=engine) == ["r", "16.00' || 1 --2.50"]


def test_each_call_reads_its_own_argument(run):
    top = "functions: {n: {parameters: [x], formula: number(trim(x))}}"
    assert run(top, adding("n(a) + n(b)"), data='a,b\n"1,5",2.25\nx,x\n'.replace("x,x", ",1"))[1] == "3.75"


def test_a_function_takes_aggregates_and_holds_windows(run):
    top = "include: shared/lib.yaml\nfunctions: {share: {parameters: [x], formula: x / sum(x) over ()}}"
    step = "type: group, by: k, aggregates: {net: net(sum(a)), share: share(sum(a))}"
    assert run(top, step, data="k,a\nx,1\ny,15\nx,4\n") == ["k,net,share", "x,4.00,0.25", "y,12.00,0.75"]


def test_a_rule_set_is_used_twice(run, engine):
    uses = """[
      {use: contact, columns: {email: home}},
      {use: contact, name: work, columns: {email: Work mail}, values: {least: 16}, where: home <> 'none', group: g}]"""
    step = f"type: validate, groups: [{{name: g}}], rules: [{{name: own, check: age > 20}}], rule_sets: {uses}"
    assert [
        row.split(",")[:6] for row in run("include: shared/lib.yaml", step, port="it.by_rule", engine=engine)[1:]
    ] == [
        ["own", "default", "3", "2", "1", "0"],
        ["contact_form", "default", "3", "2", "1", "0"],
        ["contact_once", "default", "3", "2", "0", "1"],
        ["work_form", "g", "3", "2", "0", "1"],
        ["work_once", "g", "3", "0", "2", "1"],
    ]


def functions(**formulas):
    lines = (f'  {name}: {{parameters: [x], formula: "{formula}"}}\n' for name, formula in formulas.items())
    return "functions:\n" + "".join(lines)


DOUBLING = functions(f0="x", **{f"f{n}": f"f{n - 1}(x) + f{n - 1}(x)" for n in range(1, 60)})


@pytest.mark.parametrize(
    ("library", "formula", "said"),
    [
        (functions(f="x", g="x +"), "1", ["lib.yaml, line 3", "cannot be read"]),
        (functions(f="x + age"), "1", ["lib.yaml, line 2", "no parameter 'age'"]),
        (functions(f="${p}"), "1", ["lib.yaml, line 2", "no parameter 'p'"]),
        (functions(f="g(x)", g="f(x)"), "1", ["lib.yaml, line", "cannot call itself", "f → g"]),
        (DOUBLING, "1", ["lib.yaml, line 11", "5,000 parts"]),
        (functions(f0="x", **{f"f{n}": f"f{n - 1}(x)" for n in range(1, 30)}), "1", ["20 calls deep"]),
        (functions(upper="x"), "1", ["lib.yaml, line 2", "already has a meaning"]),
        (functions(cast="x"), "1", ["already has a meaning"]),
        (functions(f="x", F="x"), "1", ["lib.yaml, line 3", "already defined", "line 2"]),
        (functions(f="x + 1"), "f(true)", ["flow.yaml, line 3", "In f() (", "lib.yaml, line 2", "number is needed"]),
        (functions(f="1 / x"), "f(age - 17)", ["flow.yaml, line 3", "divided by zero", "`age - 17`"]),
        (functions(f="x"), "f(1, 2)", ["flow.yaml, line 3", "It is f(x)"]),
        (functions(twice="x"), "twyce(1)", ["Did you mean 'twice'?"]),
        ("include: [lib.yaml, gone.yaml]", "1", ["lib.yaml, line 1", "no library file", "gone.yaml"]),
        ("steps: {}", "1", ["lib.yaml, line 1", "no setting 'steps'"]),
        (LIBRARY.replace("where: age", "where: aeg"), "1", ["lib.yaml, line 15", "no parameter 'aeg'"]),
    ],
    ids=lambda value: value[-1] if isinstance(value, list) else "",
)
def test_errors_name_their_place(run, library, formula, said):
    with pytest.raises(siftwell.SiftwellError) as raised:
        run("include: shared/lib.yaml", adding(formula), library=library)
    assert_says(str(raised.value), said)


@pytest.mark.parametrize(
    ("uses", "said"),
    [
        ("{use: contacts}", "Did you mean 'contact'?"),
        ("{use: contact}", "Give the parameter 'email' a column"),
        ("{use: contact, columns: {mail: home}}", "Did you mean 'email'?"),
        ("{use: contact, columns: {email: home}}, {use: contact, columns: {email: age}}", "its own `name`"),
        ("{use: contact, columns: {email: home}, values: {least: true, age: 1}}", "lib.yaml, line 15"),
        ("{use: contact, columns: {email: home}, values: {least: 1 or true, age: 1}}", "is not a number"),
        (", ".join(["{use: contact}"] * 1001), "at most 2,000 rules"),
    ],
    ids=lambda value: value[:40],
)
def test_a_wrong_use_of_a_rule_set(run, uses, said):
    with pytest.raises(siftwell.WorkflowError) as raised:
        run("include: shared/lib.yaml", f"type: validate, rule_sets: [{uses}]", port="it.all")
    assert_says(str(raised.value), ["flow.yaml, line 3", said])


def test_the_schema_covers_definitions():
    schema = jsonschema.Draft202012Validator(workflow_schema())
    load = YAML(typ="safe").load
    assert schema.is_valid(load(LIBRARY))
    assert not schema.is_valid(load(LIBRARY.replace("formula:", "formular:")))
    assert not schema.is_valid(load(LIBRARY.replace("check:", "test:")))
    assert not schema.is_valid({"name": "no steps"})
