"""The settings for reading and writing a database's tables. The code behind them is imported only when it is used."""

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field

from siftwell.steps.io._database import InDatabase, Sql
from siftwell.steps.settings import Column, Columns, Constant, Expression, Name, one_or_more, within


class FromTable(InDatabase):
    query: Sql | None = None
    """In place of `table`: a SELECT in the database's own SQL. A `${parameter}` in it is passed as a value."""
    fields: Columns = Field(default_factory=list)
    """The columns to read from a table or query, if not all."""
    defaults: dict[Column, Constant] = Field(default_factory=dict)
    """For a table or query: what stands in for a column's missing values. A name that it lacks adds a column."""
    primary_key: Columns = Field(default_factory=list)
    """For a table or query: columns that must be filled and, together, unique. The rows come in their order."""
    partition_key: Columns = Field(default_factory=list)
    """Columns that must be filled. Rows that are alike in them come together."""
    rules: dict[Name, Expression] = Field(default_factory=dict)
    """For a table or query: formulas, by name, that are scored as in `validate`. Failing rows are passed on too."""
    watermark: Column | None = None
    """A column that only ever grows, such as an id or the time of change. Rows that were read before are left out."""


class ToTable(InDatabase):
    mode: Literal["insert", "update", "delete", "insert_or_update", "update_or_insert"] = "insert"
    """What each row does to the `table`. The last two both update a row whose key is there, and insert any other."""
    keys: Columns = Field(default_factory=list)
    """The columns that identify a row of the table; its primary key if not set."""
    truncate: bool = False
    """Empty the table before inserting, in the same transaction."""
    create: bool = False
    """Make the table if it does not exist, with the input's types and `keys` as its primary key."""
    partition_key: Columns = Field(default_factory=list)
    """For a Cassandra table that is made: those of the `keys` that choose the partition, if not just the first."""
    extra_columns: Literal["error", "drop"] = "error"
    """What to do with the input's columns that the table lacks."""
    unmatched: Literal["error", "skip"] = "error"
    """What to do with a row to update or delete whose key is not in the table."""
    before: Annotated[list[Sql], one_or_more(Sql)] = Field(default_factory=list)
    """SQL statements to run before the rows are written, in their transaction."""
    after: Annotated[list[Sql], one_or_more(Sql)] = Field(default_factory=list)
    """SQL statements to run after them."""
    commit_every: Annotated[int, within(1, 10**9)] | None = None
    """Commit after so many rows. A failure then leaves the earlier ones in the table."""
    ledger: bool = True
    """Record the delivery in the table `siftwell_deliveries`, so that no retry repeats it."""
