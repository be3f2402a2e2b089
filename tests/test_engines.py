"""What steps ask of an engine beside SQL."""

from contextlib import closing

import pyarrow
import pytest

from siftwell.engines.duckdb import DuckDBEngine
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation
from siftwell.sql.tables import ArrowInput
from siftwell.sql.types import INTEGER, TEXT


@pytest.mark.parametrize(("count", "totals"), [(0, []), (5, [("a", 4), ("b", 6), (None, 5)])])
def test_a_function_is_given_whole_groups(count, totals):
    def total(rows):
        return rows.group_by("key").aggregate([("n", "sum")]).select(["key", "n_sum"])

    table = pyarrow.table({"key": ["a", "b", "a", "b", None], "n": [1, 2, 3, 4, 5]})[:count]
    columns = {"key": TEXT, "n": INTEGER}
    rows = Relation.stored(ArrowInput(table), columns, count).applied(total, columns, by=["key"])
    with closing(DuckDBEngine()) as engine:
        assert sorted(engine.compute([Query(rows)])[0].rows(), key=str) == totals
