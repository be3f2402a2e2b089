"""Ad hoc SQL over the datasets and views of a space."""

from __future__ import annotations

import os
import re
from contextlib import closing
from typing import TYPE_CHECKING, Any

from siftwell.api.workflows import File, note_outputs, run_steps
from siftwell.catalog import database, spaces
from siftwell.datasets import store, views
from siftwell.engines.sandbox import Sandbox
from siftwell.errors import WorkflowError, quoted, unknown
from siftwell.runs.result import Result
from siftwell.runs.run import Options
from siftwell.workflow.document import literal

if TYPE_CHECKING:
    import pyarrow

STEP = "query"
_FIRST_ROWS = re.compile(r'(?i)\s*(?:select\s+\*\s+)?from\s+(?:\w+|(?:"[^"]*")+)\s+limit\s+([0-9]{1,9})[\s;]*')


def query(sql: str, *, space: str | None = None, limit: int | None = None, as_text: bool = False) -> pyarrow.Table:
    """The rows of one SELECT, in DuckDB's dialect. Its tables are the space's datasets and views."""
    steps, most = limited_steps(sql, space)
    last, limit = "text" if as_text else STEP, min((one for one in (limit, most) if one is not None), default=None)
    if as_text:
        steps[last] = {"type": "transform", "input": STEP, "each": {"columns": "*", "formula": "cast(value as text)"}}
    return run_steps("sql", steps, Options(space=space, outputs=[last], row_limit=limit)).to_arrow(last)


def write_sql(query: str, file: File, *, space: str | None = None, overwrite: bool = False) -> Result:
    export = {"type": "export", "input": STEP, "file": os.fspath(file), "overwrite": overwrite}
    result = run_steps("sql", {**query_steps(query, space), "out": export}, options := Options(space=space))
    note_outputs("sql", result, options)
    return result


def limited_steps(query: str, space: str | None) -> tuple[dict[str, dict[str, Any]], int | None]:
    """With the number of rows to take from them. A look at a table's first rows need not hand all of it to a query."""
    steps = query_steps(query, space)
    if look := _FIRST_ROWS.fullmatch(query):
        return {STEP: next(iter(steps.values()))}, int(look[1])
    return steps, None


def query_steps(query: str, space: str | None) -> dict[str, dict[str, Any]]:
    """A source for each table that the query names, and the query. Their settings are to be taken literally."""
    with closing(Sandbox(literal(query), {}, None, None)) as sandbox:
        named, own = sandbox.tables, sandbox.own_tables
    with database.reading() as db:
        here = spaces.get(db, space)
        known = [("dataset", one.name) for one in store.every(db, [here.id])]
        known += [("view", one.name) for one in views.every(db, here)]
    if re.match(r"(?i)\s*show\s+(all\s+)?tables\b", query):  # the query would see none, since it names none
        listed = ", ".join(quoted(name) for _, name in known) or "none"
        raise WorkflowError("A query cannot list the tables.", f"This space has {listed}.")
    sources: dict[str, dict[str, Any]] = {}
    inputs: dict[str, str] = {}
    for table in sorted(named):
        found = [(kind, name) for kind, name in known if name.lower() == table]
        if len(found) > 1:
            raise WorkflowError(f"Both a dataset and a view are named {quoted(table)}.", "Rename one of them.")
        if not found and table not in own:
            raise unknown("dataset or view", table, [name for _, name in known])
        for kind, name in found:
            step = inputs[name] = f"table{len(sources)}"
            sources[step] = {"type": "source", kind: name}
    return {**sources, STEP: {"type": "sql", "inputs": inputs, "query": query}}
