"""Functions that look at other rows: `lag(amount) over (partition by customer order by day)`.

`partition by` keeps groups of rows apart. `order by` sorts as the `sort` step does, with missing values last,
and ties keep the order of the rows. Without `over`, these functions take all the rows in their order.
In a rule, they see only the rows within its `where`. The rows come out in the order in which they came in.

[Aggregates](aggregates.md) take `over` too, except `list` and `string_agg`. As in SQL, `sum(x) over (partition by k)`
covers the partition; with `order by` it ends at the last row that ties with the current one; and
`rows between 2 preceding and current row` counts rows.
"""

from siftwell.errors import WorkflowError
from siftwell.sql.coerce import as_text, one_of, to_one_choice
from siftwell.sql.expr import Expr, call, cast, sql
from siftwell.sql.functions.aggregates import sum_
from siftwell.sql.functions.catalogue import Anything, FixedInteger, Later, window
from siftwell.sql.functions.over import ROWS_SO_FAR, Over
from siftwell.sql.relation import Value
from siftwell.sql.types import INTEGER

_FARTHEST = 1_000_000_000


def _integer(number: Expr) -> Value:
    return Value(cast(number, INTEGER), INTEGER)


def _carried(over: Over, value: Value) -> Value:
    """A value that is ready to move to another row."""
    value = as_text(over.scope, value) if value.type.family in ("text", "missing") else value
    return value.at(over.scope.let(value))


@window
def row_number(over: Over) -> Value:
    """The row's number, from 1."""
    return _integer(over.position)


@window
def rank(over: Over) -> Value:
    """As `row_number`, but rows that tie share the first of their numbers. It needs `order by`."""
    return _integer(over.among_ties(sql("rank()")))


@window
def dense_rank(over: Over) -> Value:
    """As `rank`, without gaps after ties."""
    return _integer(over.among_ties(sql("dense_rank()")))


@window
def ntile(over: Over, parts: FixedInteger) -> Value:
    """Which of so many equal parts the row is in, from 1. If they cannot be equal, the first are larger."""
    if not 0 < parts <= _FARTHEST:
        raise WorkflowError(f"There can be from 1 to {_FARTHEST:,} parts.")
    return _integer(over.row_by_row(call("ntile", parts)))


def _neighbour(over: Over, name: str, value: Value, rows: int, default: Value | None) -> Value:
    if not 0 <= rows <= _FARTHEST:
        raise WorkflowError(f"{name}() can look from 0 to {_FARTHEST:,} rows away.")
    if default is None:
        value = _carried(over, value)
        return value.at(over.row_by_row(call(name, value, rows)))
    values = to_one_choice(over.scope, [value, default])
    return one_of(values, over.row_by_row(call(name, over.scope.let(values[0]), rows, over.scope.let(values[1]))))


@window
def lag(over: Over, value: Anything, rows: FixedInteger = 1, default: Anything | None = None) -> Value:
    """The value so many rows before. If there is no such row, the default, or else missing."""
    return _neighbour(over, "lag", value, rows, default)


@window
def lead(over: Over, value: Anything, rows: FixedInteger = 1, default: Anything | None = None) -> Value:
    """As `lag`, so many rows after."""
    return _neighbour(over, "lead", value, rows, default)


@window
def fill_down(over: Over, value: Anything) -> Value:
    """The value or, where it is missing, the nearest one before it."""
    value = _carried(over, value)
    return value.at(over.latest(value))


@window
def fill_up(over: Over, value: Anything) -> Value:
    """The value or, where it is missing, the nearest one after it."""
    value = _carried(over, value)
    return value.at(over.backwards().latest(value))


@window
def running_sum(over: Over, number: Later) -> Value:
    """The total up to and including this row, leaving out missing values. Rows that tie are added one by one."""
    return sum_(over.framed(ROWS_SO_FAR).group(), number)
