import random
from decimal import Decimal
from pathlib import Path

import pytest

from siftwell.workflow.document import Document
from siftwell.workflow.merging import merged

WRITTEN = """\
# Checked every night.
version: 1
steps:
  people:  # from the shop
    type: source
    file: 'people.csv'
  checked:
    type: validate
    input: people
    rules:
      - {name: zip, check: zip = '04101'}  # asked for by sales
      - name: rate
        check: rate > 1.10  # the legal floor
    by: [2024, 04101]
"""


def document(text):
    return Document(text, Path("flow"))


def rename(data):
    data["steps"] = {name.replace("people", "buyers"): step for name, step in data["steps"].items()}


@pytest.mark.parametrize(
    ("change", "before", "after"),
    [
        (lambda data: None, "", ""),
        (lambda data: data["steps"]["checked"]["rules"][1].update(check="rate > 1.25"), "1.10", "1.25"),
        (lambda data: data["steps"]["checked"]["by"].append(Decimal("1.10")), "04101]", "04101, 1.10]"),
        (lambda data: data["steps"]["checked"]["by"].append("12"), "04101]", "04101, '12']"),
        (lambda data: data["steps"]["people"].pop("file"), "    file: 'people.csv'\n", ""),
        (rename, "  people:", "  buyers:"),
        (lambda data: data["steps"]["checked"]["rules"].insert(0, {}), "rules:\n", "rules:\n      - {}\n"),
        (lambda data: data.update(code="a\nb\n"), "04101]\n", "04101]\ncode: |\n  a\n  b\n"),
    ],
)
def test_only_what_changed_is_rewritten(change, before, after):
    wanted = document(WRITTEN).data
    change(wanted)
    assert merged(document(WRITTEN), wanted) == WRITTEN.replace(before, after)


def test_a_change_to_shared_settings_stays_in_its_step():
    text = "# Note\nsteps:\n  a: &all {type: source, file: x}\n  b: *all\n  c: {<<: *all, sheet: s}\n"
    wanted = document(text).data
    wanted["steps"]["a"]["file"] = "y"
    result = merged(document(text), wanted)
    assert document(result).data == wanted
    assert result.startswith("# Note")


def test_the_result_always_means_what_was_wanted():
    chance = random.Random(1)
    texts = ["", "04101", "1.10", "true", "null", "a: b", " x", "a\n b", "${p}", "<<", "2024", "#", "é\u2028", "\x7f"]
    scalars = [*texts, None, True, 1, Decimal("1.10"), Decimal("1.1"), 10**30]

    def value(depth):
        kind = chance.randrange(3) if depth else 0
        if kind == 1:
            return [value(depth - 1) for _ in range(chance.randrange(4))]
        return mapping(depth - 1) if kind == 2 else chance.choice(scalars)

    def mapping(depth):
        return {name: value(depth) for name in chance.sample(texts, chance.randrange(1, 4))}

    text = WRITTEN
    for _ in range(150):
        wanted = mapping(2)
        text = merged(document(text), wanted)
        assert repr(document(text).data) == repr(wanted)
