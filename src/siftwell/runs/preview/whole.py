"""What takes all the rows of a port: its profile, and a file of them."""

from __future__ import annotations

from pathlib import Path

from siftwell.formats.opening import prepare_writing
from siftwell.formats.packing.keys import Keys
from siftwell.profiling.profiler import Profiler
from siftwell.profiling.queries import Means
from siftwell.runs.preview.models import ColumnFigures, Table, TableProfile
from siftwell.runs.preview.pages import arranged
from siftwell.runs.preview.session import Given, session
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation
from siftwell.sql.scope import Scope

_LISTED_VALUES = 10


def profile(table: Table, given: Given) -> TableProfile:
    with session(table, given, whole=True) as look:

        def of(relation: Relation) -> TableProfile:
            rows = arranged(relation, table.model_copy(update={"sort": []}), look.knowledge)
            means = Means(look.knowledge, look.job.ask, look.job.tools.scratch_file)
            [found] = Profiler(means, rows, list(rows.columns), [], _LISTED_VALUES, False).profiles("", table.port)
            return TableProfile(
                rows=found.rows,
                columns=[ColumnFigures(**column.to_dict(), warnings=column.warnings()) for column in found.columns],
                keys=found.keys,
                suggestions=found.suggestions,
                validate_step=found.validate_step(),
            )

        return look.at_port(look.port(table.port), of)


def write(table: Table, given: Given, target: Path, limit: int | None = None) -> int:
    """In the format of the target's ending, just as `export` would. Gives the number of rows."""
    with session(table, given, whole=True) as look:

        def of(relation: Relation) -> int:
            scope = Scope(arranged(relation, table, look.knowledge), look.knowledge)
            writing = prepare_writing(scope, target, None, Keys(), look.job.tools)
            rows = look.compute(Query(writing.relation, writing.output(target), limit))[0].count
            writing.finish(target, rows)
            return rows

        return look.at_port(look.port(table.port), of)
