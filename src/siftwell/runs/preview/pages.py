"""Pages of a port's rows, as text."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import pyarrow.parquet

from siftwell.errors import SiftwellError
from siftwell.runs.preview import cache, columns
from siftwell.runs.preview.cache import Loan
from siftwell.runs.preview.lending import LARGE_ROWS, Cells, Lender, completed, scans_of
from siftwell.runs.preview.models import (
    MOST_CHARACTERS,
    MOST_ROWS,
    Arrangement,
    Drill,
    Filter,
    Page,
    Preview,
    StepProblem,
    Table,
    Trial,
    Window,
)
from siftwell.runs.preview.session import Given, Session, identity, opened, session, shown_port
from siftwell.sql.binder import Binder
from siftwell.sql.coerce import as_text
from siftwell.sql.expr import Expr, any_of, equal, is_true, missing, negate
from siftwell.sql.formula import Formula
from siftwell.sql.knowledge import Knowledge
from siftwell.sql.ordering import lenient_keys
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation
from siftwell.sql.scope import Scope
from siftwell.sql.tables import ParquetFile
from siftwell.steps.io.source import Source
from siftwell.workflow.graph import Port, Workflow

_GROUP_ROWS = 8192


def preview(table: Table, window: Window, given: Given) -> Preview:
    try:
        return Preview(page=page(table, window, given), problems=[])
    except SiftwellError as error:
        return Preview(page=None, problems=StepProblem.all_of(error))


def page(table: Table, window: Window, given: Given) -> Page:
    """The first pages are computed by themselves, which is quick. Any other needs all the rows, which are then kept."""
    workflow = Workflow.of(opened(table), table.parameters)
    port = shown_port(workflow, table.port)
    how = table.model_dump(include=set(Arrangement.model_fields))
    key = cache.digest(identity(workflow, port.step, table, given), port, how)
    found: Page | cache.Entry | None = cache.find(key, cache.Entry)
    if not found:
        with session(table, given, workflow) as look:
            is_early = window.offset + window.limit <= MOST_ROWS
            if is_early or (window.pace != "background" and _is_dataset(workflow, table, port)):
                found = look.at_port(port, partial(_first, look, table, port, window, key))
            else:
                with cache.alone(key):
                    found = cache.find(key, cache.Entry) or look.at_port(port, partial(_keep, look, table, port, key))
    return found if isinstance(found, Page) else _filled(found.frame, window, _read(found, window), found.loan)


def _is_dataset(workflow: Workflow, table: Table, port: Port) -> bool:
    """The engine finds any row of one without reading those before it."""
    step = workflow.steps.get(port.step)
    return isinstance(step, Source) and bool(step.dataset) and not (table.filters or table.where or table.sort)


def trial(asked: Trial, given: Given) -> Preview:
    """The columns that a formula uses and, last, its result. Its own problems have no step."""
    name = "formula " + cache.digest(asked.document)[:8]
    settings: dict[str, Any] = {"type": "transform", "add": {name: asked.formula}}
    if asked.by is not None:
        settings = {"type": "group", "by": asked.by, "aggregates": {name: asked.formula}}
    if asked.column is not None:
        each = {"columns": [asked.column], "formula": asked.formula, "prefix": name}
        settings = {key: settings[key] for key in ("type", "by") if key in settings} | {"each": [each]}
    try:
        document = opened(asked)
        if isinstance(document.data, dict) and isinstance(document.data.get("steps"), dict):
            document.data["steps"][name] = {**settings, "input": asked.port}
        with session(asked, given, Workflow.of(document, asked.parameters)) as look:
            return Preview(page=look.at_port(look.port(name), partial(_tried, look, asked, name)), problems=[])
    except SiftwellError as error:
        own: dict[str, object] = {"step": None, "setting": [], "line": None}
        problems = [one.model_copy(update=own) if one.step == name else one for one in StepProblem.all_of(error)]
        return Preview(page=None, problems=problems)


def _tried(look: Session, asked: Trial, name: str, relation: Relation) -> Page:
    step: Any = look.workflow.steps[name]
    formula = step.each[0].formula if step.each else (step.add if asked.by is None else step.aggregates)[name]
    result = next(column for column in relation.columns if column.startswith(name))
    used = columns.existing(relation, [*(asked.by or []), *filter(None, [asked.column]), *columns.named_in(formula)])
    shown = {column: relation.columns[column] for column in used if column != result}
    shown["result" if "result" not in shown else "(result)"] = relation.columns[result]
    window = Window(limit=asked.limit, pace="hurried")
    return _computed(look, Port(name, "rows"), replace(relation, columns=shown), window)


def arranged(relation: Relation, how: Arrangement, knowledge: Knowledge) -> Relation:
    if how.filters:
        scope = Scope(relation, knowledge)
        tests = [scope.let(_test(scope, one)) for one in how.filters]
        relation = scope.relation(relation.columns)
        for test in tests:
            relation = relation.where(test)
    if how.where:
        scope = Scope(relation, knowledge)
        test = scope.let(is_true(scope.strictly(Binder(scope, Formula(how.where)).condition)))
        relation = scope.relation(relation.columns).where(test)
    if how.sort:
        scope = Scope(relation, knowledge)
        keys = [key for one in how.sort for key in lenient_keys(scope, relation.column(one.column), one.descending)]
        relation = scope.relation(relation.columns, [*keys, *relation.order])
    return relation


def _test(scope: Scope, filter: Filter) -> Expr:
    text = scope.let(as_text(scope, scope.input.column(filter.column)))
    found = is_true(any_of(missing(text) if value is None else equal(text, value) for value in filter.values))
    return found if filter.keep else negate(found)


def _framed(look: Session, port: Port, relation: Relation, lender: Lender | None) -> tuple[Page, Loan | None, Relation]:
    """A page without rows, and the rows as text: the columns, and after them the keys to drill down by."""
    source, keys = columns.group_behind(look, port, relation) or (None, {})
    frame = Page(
        columns=columns.headings(relation, look.knowledge),
        offset=0,
        rows=[],
        cut=[],
        total=0,
        first_rows_only=look.first_rows_only(port.step),
        rules=columns.rules_at(look, port),
        failed=[],
        drill=Drill(port=".".join(source), columns=list(keys), keys=[]) if source else None,
    )
    scope = Scope(relation, look.knowledge)
    values = [*map(relation.column, relation.columns), *keys.values()]
    texts = scope.relation({f"c{index}": as_text(scope, value) for index, value in enumerate(values)})
    return (frame, *lender.lend(look, values, texts)) if lender else (frame, None, texts)


def _first(look: Session, table: Table, port: Port, window: Window, key: str, relation: Relation) -> Page | cache.Entry:
    if look.job.is_slow:  # to build again for the next page
        return _keep(look, table, port, key, relation)
    return _computed(look, port, arranged(relation, table, look.knowledge), window)


def _computed(look: Session, port: Port, relation: Relation, window: Window) -> Page:
    """Each query has a statement of its own. In one, all the rows would be held for them to share."""
    lender = Lender.behind(look, relation)
    frame, loan, texts = _framed(look, port, relation, lender if lender and lender.is_ready else None)
    is_large = sum(scan.rows for scan in scans_of(relation.node)) >= LARGE_ROWS
    frame.complete = not (window.pace == "hurried" and is_large and not window.offset)
    counted = look.compute(Query(columns.counting(look, relation))) if frame.complete else look.compute()
    rows = look.compute(Query(texts, limit=window.limit, offset=window.offset))[0].rows()
    frame.total = counted[0].rows()[0][0] if counted else len(rows)
    return _filled(frame, window, rows, loan)


def _keep(look: Session, table: Table, port: Port, key: str, relation: Relation) -> cache.Entry:
    read = look.job.read_so_far()
    relation = arranged(relation, table, look.knowledge)
    if lender := Lender.behind(look, relation):
        lender.get_ready(look)
    frame, loan, texts = _framed(look, port, relation, lender)
    file = look.job.tools.scratch_file()
    written = Query(texts, ParquetFile(file, group_rows=_GROUP_ROWS))
    frame.total = look.compute(written, Query(columns.counting(look, relation)))[0].count
    return cache.keep(key, cache.Entry(**vars(read), frame=frame, file=cache.take(file), loan=loan))


def _read(entry: cache.Entry, window: Window) -> list[tuple[str | None, ...]]:
    with pyarrow.parquet.ParquetFile(cache.folder() / entry.file) as file:
        groups, start, skipped = [], 0, 0
        for group in range(file.num_row_groups):
            end = start + file.metadata.row_group(group).num_rows
            if end <= window.offset:
                skipped = end
            elif start < window.offset + window.limit:
                groups.append(group)
            start = end
        rows = file.read_row_groups(groups, use_threads=False).slice(window.offset - skipped, window.limit)
    return list(zip(*(column.to_pylist() for column in rows.columns), strict=True))


def _filled(frame: Page, window: Window, rows: Sequence[Cells], loan: Loan | None) -> Page:
    width, rows = len(frame.columns), completed(loan, rows) if loan else rows
    frame.offset = window.offset
    frame.rows = [[cell and cell[:MOST_CHARACTERS] for cell in row[:width]] for row in rows]
    frame.cut = [
        (y, x) for y, row in enumerate(rows) for x, cell in enumerate(row[:width]) if len(cell or "") > MOST_CHARACTERS
    ]
    if frame.rules:
        frame.failed = [columns.failed(row[width - 1], frame.rules) for row in rows]
    if frame.drill:
        frame.drill.keys = [list(row[width:]) for row in rows]
    return frame
