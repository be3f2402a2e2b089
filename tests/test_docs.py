import re

import pytest
import reference
import typer

from siftwell.cli import app
from siftwell.sql.functions import FUNCTIONS
from siftwell.steps.registry import step_class, step_types
from siftwell.workflow.schema import setting_docs

PAGES = [
    reference.ROOT / "README.md",
    *sorted(reference.ROOT.glob("docs/**/*.md")),
    *reference.ROOT.glob("examples/*/*.md"),
]


def test_the_reference_is_up_to_date():
    stale = [
        path.name for path, text in reference.pages().items() if not path.exists() or path.read_text("utf-8") != text
    ]
    assert stale == [], "run `make docs`"


@pytest.mark.parametrize("name", step_types())
def test_every_step_and_setting_is_described(name):
    kind = step_class(name)
    assert kind.__doc__
    assert set(kind.model_fields) <= set(setting_docs(kind))


def test_every_function_is_described():
    assert [name for name, function in FUNCTIONS.items() if not function.doc] == []


def test_links_lead_somewhere():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\(([\w./-]+\.\w+)[#)]", page.read_text("utf-8"))]
    assert links
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []


def test_every_command_in_the_manual_exists():
    def exists(words, command):
        if not (words and hasattr(command, "get_command")):
            return True
        return (inner := command.get_command(None, words[0])) is not None and exists(words[1:], inner)

    pattern = r"(?:^ *|\$ |`)siftwell ([a-z][a-z-]*(?: [a-z][a-z-]*)?)"
    named = {found for page in PAGES for found in re.findall(pattern, page.read_text("utf-8"), re.MULTILINE)}
    assert "dataset load" in named
    commands = typer.main.get_command(app)
    assert [line for line in named if not exists(line.split(), commands)] == []
