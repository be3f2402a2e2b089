"""Opening, checking and saving workflow files."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import siftwell
from siftwell.workflow.document import Document

UNUSUAL = """\
# A comment.
a: [+44, -007, 0x1F, 1_000, NULL, True, 1e3, .5, 19.990000000000000001, 1.10, 2020-02-30, 2020-01-01T10:00:00+01:00]
b: &common {x: '1', y: =, 010: 12:30}  # Another.
c:
  <<: *common
  y: 2
"""


@pytest.mark.parametrize("text", [UNUSUAL, "# Only a comment.\n"])
def test_editing_changes_nothing_else(folder, text):
    (path := folder / "flow.yaml").write_text(text)
    document = Document.open(path)
    with document.editing() as tree:
        tree["new"] = ["1.10", "null", "+1"]
    document.save()
    assert path.read_text() == text + "new:\n  - '1.10'\n  - 'null'\n  - +1\n"


def test_saving_keeps_links_and_permissions(folder):
    (real := folder / "real.yaml").write_text("a: 1\n")
    real.chmod(0o600)
    (link := folder / "link.yaml").symlink_to(real)
    document = Document.open(link)
    with document.editing() as tree:
        tree["a"] = 2
    document.save()
    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (True, "a: 2\n", 0o600)


def test_a_merge_gives_way_to_own_settings(folder):
    assert Document(UNUSUAL, folder).data["c"] == {"x": "1", "y": 2, "010": "12:30"}


BOMB = "m0: &m0 {}\n" + "".join(f"m{n}: &m{n} {{<<: [{f'*m{n - 1}, ' * 9}]}}\n" for n in range(1, 30))


@pytest.mark.parametrize("text", [BOMB, "a: &a {<<: *a}"], ids=["growing", "endless"])
def test_merges_have_a_limit(folder, text):
    with pytest.raises(siftwell.WorkflowError, match="200,000 values"):
        Document(text, folder)


def problems(folder, step):
    (folder / "in.csv").write_text("name,day\nAnn,2024-01-01\nBob,2024-01-02\n")
    (folder / "flow.yaml").write_text(f"steps:\n  in: {{type: source, file: in.csv}}\n  it:\n    input: in\n    {step}")
    return [(problem.place.line, problem.message) for problem in siftwell.check(folder / "flow.yaml")]


@pytest.mark.parametrize(
    "step",
    [
        "type: transform\n    set:\n      b: uper(name)\n      c: nme",
        "type: validate\n    rules:\n      - {name: b, check: uper(name)}\n      - {name: c, check: nme = 1}",
    ],
)
def test_a_bad_formula_hides_no_other_problem(folder, step):
    assert problems(folder, step) == [(7, "There is no function 'uper'."), (8, "There is no column 'nme'.")]


def test_formulas_are_parsed_only_if_there_are_any():
    code = "import sys, siftwell.workflow.graph; print('sqlglot' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


@pytest.mark.parametrize(
    ("step", "said"),
    [
        ("type: filter\n    where: name > 5", ["A number is needed here, but column 'name' holds values like 'Ann'."]),
        (
            "type: filter\n    where: day > 5",
            ["A number is needed here, but column 'day' holds values like '2024-01-01'."],
        ),
        ("type: filter\n    where: try_number(name) > 5 or day + 1 > '2024-01-01'", []),
        ("type: filter\n    where: day is null and name > 5", []),
        ("type: validate\n    rules: [{name: r, check: name > 5}]", []),
    ],
)
def test_check_foresees_a_column_of_the_wrong_kind(folder, step, said):
    assert problems(folder, step) == [(6, message) for message in said]


@pytest.mark.parametrize("only_ascii", [True, False])
def test_json_means_what_it_does_as_json(only_ascii):
    data = {"text": "a\u2028 b\x85c\x7f 😀 \\ud83d\\ude00 \ufeff"}
    assert Document(json.dumps(data, ensure_ascii=only_ascii), Path("workflow")).data == data
