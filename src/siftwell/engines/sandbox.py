"""Runs a user's own SQL, on a connection that can reach nothing but the tables that it is given."""

from __future__ import annotations

import datetime as dt
import itertools
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb

from siftwell.engines import duckdb_io
from siftwell.engines.duckdb import connect, reason_of
from siftwell.errors import DataError, SiftwellError, WorkflowError, quoted, unknown
from siftwell.sql.dialects import DUCKDB
from siftwell.sql.expr import Scalar
from siftwell.sql.formula import PARAMETER
from siftwell.sql.relation import loosely, unique_names
from siftwell.sql.tables import ParquetFile
from siftwell.sql.types import Type

MAX_LENGTH = 100_000

_QUERIES = {"SELECT_NODE", "SET_OPERATION_NODE", "RECURSIVE_CTE_NODE", "CTE_NODE"}
# Any other tells about the machine, runs further SQL, or changes a setting.
_TABLE_FUNCTIONS = ("range", "generate_series", "unnest", "json_each", "json_tree")
_REFUSED_FUNCTIONS = {"current_setting", "json_execute_serialized_sql", "json_serialize_plan", "sleep_ms", "uuidv7"}
_ORDERING = {"min", "max", "least", "greatest", "median"}
_CLOCKS = {
    "{0}": ("now", "get_current_timestamp", "transaction_timestamp", "current_localtimestamp"),
    "CAST({0} AS DATE)": ("today", "current_date"),
    "CAST({0} AS TIME)": ("get_current_time", "current_localtime"),
}


class Sandbox:
    def __init__(
        self, query: str, parameters: Mapping[str, Scalar], spill: Path | None, memory_bytes: int | None
    ) -> None:
        if len(query) > MAX_LENGTH:
            raise WorkflowError(f"A query can have at most {MAX_LENGTH:,} characters.")
        # On one thread, whatever a query leaves open, such as the order of ties, is the same on every run.
        self._db = connect(spill, memory_bytes, threads=1, max_expression_depth=500)
        with self._reporting(WorkflowError):
            self._query = self._with_variables(query, parameters)
            self._nodes = list(_nodes(self._parse()))

    def close(self) -> None:
        self._db.close()

    @property
    def tables(self) -> set[str]:
        """The names that it reads from, in lower case. Some may be `own_tables`, which it defines by WITH."""
        return {node["table_name"].lower() for node in self._nodes if node.get("type") == "BASE_TABLE"}

    @property
    def own_tables(self) -> set[str]:
        return {entry["key"].lower() for node in self._nodes if "cte_map" in node for entry in node["cte_map"]["map"]}

    def may_read(self, column: str) -> bool:
        """False only if the query cannot mean a column of this name."""
        kinds = {node.get("class") for node in self._nodes} | {node.get("ref_type") for node in self._nodes}
        if kinds & {"STAR", "POSITIONAL_REFERENCE", "NATURAL"} or self._renames_or_bundles():
            return True
        return loosely(column).replace('"', '""') in loosely(self._query)

    def orders_by(self, column: str) -> bool:
        """Whether the query sorts a column of this name as it is, takes its least or greatest, or uses < on it."""
        terms = [term for node in self._nodes for term in _ordered_terms(node) if "column_names" in term]
        redefined = {str(node.get("alias")).lower() for node in self._nodes if "class" in node}
        return column.lower() in {term["column_names"][-1].lower() for term in terms} - redefined

    def _renames_or_bundles(self) -> bool:
        """Whether it names a table's columns by position, or takes a whole row as one value."""
        tables = [node for node in self._nodes if node.get("type") == "BASE_TABLE"]
        names = {str(node.get(key)).lower() for node in tables for key in ("table_name", "alias")}
        bundles = any(node["column_names"][-1].lower() in names for node in self._nodes if "column_names" in node)
        return bundles or any(node.get("column_name_alias") for node in tables)

    def define(self, name: str, columns: Mapping[str, Type], file: ParquetFile | None) -> None:
        """Give the query a table. Without a file it has no rows."""
        empty = ", ".join(f"CAST(NULL AS {DUCKDB.type(type)}) AS {DUCKDB.name(name)}" for name, type in columns.items())
        rows = f"FROM {duckdb_io.reader(file)}" if file else f"SELECT {empty} LIMIT 0"
        with self._reporting(WorkflowError):
            self._db.execute(f"CREATE VIEW {DUCKDB.name(name)} AS {rows}")

    def run(self, now: dt.datetime, files: list[ParquetFile], output: ParquetFile | None) -> dict[str, Type]:
        """The columns of the result. Its rows are computed only if there is an `output`."""
        self._refuse_other_tables()
        for template, names in _CLOCKS.items():
            for name in names:
                self._db.execute(f'CREATE MACRO "{name}"() AS {template.format(DUCKDB.constant(now))}')
        allowed = ", ".join(DUCKDB.string(duckdb_io.path_text(file.path)) for file in [*files, output] if file)
        self._db.execute(
            f"SELECT setseed(0); SET allowed_paths = [{allowed}]; "
            "SET enable_external_access = false; SET lock_configuration = true"
        )
        with self._reporting(WorkflowError):
            result = self._db.sql(self._query)
        columns = dict(zip(unique_names(result.columns), map(duckdb_io.our_type, result.types), strict=True))
        if output:
            cells = map(duckdb_io.cell, itertools.count(1), result.columns, result.types)
            select = ", ".join(f"{cell} AS v{index}" for index, cell in enumerate(cells))
            with self._reporting(DataError):
                result.select(select).to_parquet(duckdb_io.path_text(output.path), use_tmp_file=False)
        return columns

    def _with_variables(self, query: str, parameters: Mapping[str, Scalar]) -> str:
        numbers: dict[str, int] = {}

        def variable(found: re.Match[str]) -> str:
            return found[0][1:] if found[1] else f"getvariable('p{numbers.setdefault(found[2], len(numbers))}')"

        marked = PARAMETER.sub(lambda found: found[0][1:] if found[1] else " $siftwell ", query).encode()
        starts = [start for start, _ in duckdb.tokenize(marked.decode())]
        for start, end in zip(starts, [*starts[1:], None], strict=True):
            if re.match(rb"""(?:e?'[^']*|"[^"]*) \$siftwell """, marked[start:end], re.IGNORECASE):
                raise WorkflowError("A parameter is a value, and cannot stand inside quotes.", "Join it on with ||.")
        text = _without_semicolon(PARAMETER.sub(variable, query))
        for name, number in numbers.items():
            self._db.execute(f"SET VARIABLE p{number} = {DUCKDB.constant(parameters[name])}")
        return text

    def _parse(self) -> Any:
        tree = json.loads(self._db.execute("SELECT json_serialize_sql(?)", [self._query]).fetchall()[0][0])
        if tree["error"] and tree["error_type"] == "parser":
            raise WorkflowError(f"The query cannot be read: {reason_of(tree['error_message'])}")
        kinds = {node.get("type") for node in _nodes(tree) if "cte_map" in node}
        if tree["error"] or len(tree["statements"]) != 1 or not kinds <= _QUERIES:
            pivots = re.search(r"\bpivot\b", self._query, re.IGNORECASE)
            hint = "A PIVOT must list its values, as in ON year IN (2024, 2025). `rows_to_columns` finds them for you."
            raise WorkflowError("The query must be one SELECT.", hint if pivots else None)
        return tree

    def _refuse_other_tables(self) -> None:
        known = [name for (name,) in self._db.execute("SELECT view_name FROM duckdb_views").fetchall()]
        for node in self._nodes:
            if node.get("type") == "BASE_TABLE":
                name = ".".join(filter(None, (node.get(f"{part}_name") for part in ("catalog", "schema", "table"))))
                if name.lower() not in map(str.lower, [*known, *self.own_tables]):
                    raise unknown("input", name, known)
            elif node.get("type") == "TABLE_FUNCTION":
                name = str(node["function"].get("function_name")).lower()
                if name not in _TABLE_FUNCTIONS:
                    raise WorkflowError(f"A query cannot call {quoted(name)}.", "It reads only the step's inputs.")
            elif (name := str(node.get("function_name")).lower()) in _REFUSED_FUNCTIONS:
                raise WorkflowError(f"A query cannot call {quoted(name)}.")

    @contextmanager
    def _reporting(self, kind: type[SiftwellError]) -> Iterator[None]:
        try:
            yield
        except duckdb.InterruptException:
            raise KeyboardInterrupt from None
        except (duckdb.Error, RuntimeError) as error:
            if str(error) == "Query interrupted":
                raise KeyboardInterrupt from None
            suggestion = re.search(r"^(?:Did you mean|Candidate bindings).*", str(error), re.MULTILINE)
            raise kind(
                f"The query failed: {reason_of(error).replace('!.', '.')}", suggestion and suggestion[0]
            ) from None


def _without_semicolon(query: str) -> str:
    """The engine puts the query inside another, where it cannot have a closing one."""
    text = query.encode()
    for start, kind in reversed(duckdb.tokenize(query)):
        if kind != duckdb.token_type.comment and text[start : start + 1] != b";":
            break
        text = text[:start]
    return text.decode()


def _ordered_terms(node: Mapping[str, Any]) -> list[Any]:
    if re.match("COMPARE_(LESS|GREATER|BETWEEN)", node.get("type", "")):
        return [node[key] for key in ("left", "right", "input") if key in node]
    arguments = node.get("arguments", []) if str(node.get("function_name")).lower() in _ORDERING else []
    return [one["expression"] for one in [*arguments, *node.get("orders", [])]]


def _nodes(tree: Any) -> Iterator[dict[str, Any]]:
    waiting = [tree]
    while waiting:
        item = waiting.pop()
        if isinstance(item, dict):
            # A constant's or a cast's type is itself a node.
            yield {key: value for key, value in item.items() if key != "type" or isinstance(value, str)}
            waiting.extend(item.values())
        elif isinstance(item, list):
            waiting.extend(item)
