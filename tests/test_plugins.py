"""A step from another package registers by an entry point, and has all that a built-in one has."""

import sys
import textwrap

import pytest
from harness import run_steps, write_sources, write_workflow

import siftwell

PLUGIN = '''
    import pyarrow.compute

    from siftwell.sql.coerce import as_text
    from siftwell.sql.planner import Query
    from siftwell.sql.relation import Value
    from siftwell.sql.routines import routine
    from siftwell.sql.types import TEXT
    from siftwell.steps.base import Step
    from siftwell.steps.context import scope_of


    @routine(TEXT, TEXT, gives=TEXT)
    def backwards(text, end):
        import pyarrow.compute as compute

        return compute.binary_join_element_wise(compute.utf8_reverse(text), end, pyarrow.scalar("", text.type))


    class Mirror(Step):
        """Names a column after the first value of `a`, and fills it with `a` backwards."""

        input: str

        def summary(self):
            return "Mirror"

        def build(self, context):
            scope = scope_of(context, self.input)
            text = as_text(scope, scope.input.column("a"))
            [first] = context.ask("first", Query(scope.relation({"a": text}), limit=1))
            return {"rows": scope.relation({first.rows()[0][0]: Value(backwards(text, "!"), TEXT)})}
'''


@pytest.fixture
def steps(folder, monkeypatch):
    (folder / "mirror_plugin.py").write_text(textwrap.dedent(PLUGIN))
    info = folder / "mirror-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: mirror\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[siftwell.steps]\nmirror = mirror_plugin:Mirror\n")
    monkeypatch.syspath_prepend(folder)
    yield {"it": {"type": "mirror", "input": "in"}}
    sys.modules.pop("mirror_plugin", None)


def test_a_plug_in_asks_about_rows_and_calls_python(folder, steps, engine):
    steps |= write_sources(folder, {"in": "a,b\nxy,1\n,2\nxy,3\npq,4\n"})
    assert run_steps(folder, steps, ["it"], engine)[1]["it"] == 'xy\nyx!\n""\nyx!\nqp!\n'


def test_an_answer_rests_on_all_the_rows(folder, steps):
    steps |= write_sources(folder, {"in": "a;b\n" + "1,5;x\n" * 1000 + "n/a;x\n"})
    assert run_steps(folder, steps, ["it"])[1]["it"].startswith('"1,5"\n"5,1!"\n')


def test_check_asks_nothing(folder, steps):
    steps |= write_sources(folder, {"in": "a,b\n"})
    assert siftwell.check(write_workflow(folder, steps)) == []
