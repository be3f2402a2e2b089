"""Spark in local mode. It computes every step; the local engine reads and writes the files."""

from __future__ import annotations

import itertools
import logging
import os
import sys
import warnings
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from siftwell.engines import Answer, QueryFailed
from siftwell.engines.duckdb import DuckDBEngine
from siftwell.errors import SiftwellError, WorkflowError
from siftwell.sql.dialects import SPARK
from siftwell.sql.expr import Ref
from siftwell.sql.nodes import Scan
from siftwell.sql.operations import OPERATIONS
from siftwell.sql.planner import Query, plan
from siftwell.sql.relation import Relation, Value
from siftwell.sql.routines import called_in
from siftwell.sql.tables import ArrowInput, ParquetFile
from siftwell.sql.types import INTEGER, Type
from siftwell.startup import reveal_pandas

if TYPE_CHECKING:
    import pyarrow
    from pyspark.sql import SparkSession

_LAUNCH = {
    "spark.master": "local[*]",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.log.level": "OFF",
    "spark.driver.memory": "2g",
    "spark.driver.maxResultSize": "0",
    "spark.driver.extraJavaOptions": "-Xss64m -Duser.language=en -Duser.country=US",
}
_MEANING = {
    "spark.sql.ansi.enabled": "true",
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.timeType.enabled": "true",
    "spark.sql.decimalOperations.allowPrecisionLoss": "false",
    "spark.sql.variable.substitute": "false",
    "spark.sql.shuffle.partitions": str(os.cpu_count() or 2),
}


class SparkEngine:
    def __init__(self, local: DuckDBEngine, scratch: Path) -> None:
        self._local = local
        self._scratch = scratch
        self._serials = itertools.count()
        self._spark = _session()

    def progress(self) -> float | None:
        return None

    def compute(self, queries: Sequence[Query]) -> list[Answer]:
        from pyspark.errors import PySparkException

        planned = plan(queries, SPARK, self._scan, keeps_stored_order=False)
        shared = ", ".join(f"{name} AS ({select})" for name, select in planned.shared.items())
        for routine in called_in([shared, *planned.selects]):
            _declare(self._spark, routine.name, routine.batchwise(), routine.gives)
        try:
            tables = [self._spark.sql(f"WITH {shared} {select}" if shared else select) for select in planned.selects]
            results = [table.toArrow() for table in tables]
        except PySparkException as error:
            detail = str(error)
            raise QueryFailed(f"Spark failed: {detail.strip().splitlines()[0]}", detail=detail) from None
        return self._local.compute(list(map(_finishing, queries, results)))

    def _scan(self, scan: Scan, wanted: frozenset[Ref]) -> str:
        """Stage the needed columns as Parquet, so that both engines load by the same rules."""
        types = {ref: type for ref, type in scan.columns.items() if ref in wanted} | {scan.position: INTEGER}
        columns = {SPARK.spell(ref): Value(ref, type) for ref, type in types.items()}
        path = self._scratch / f"scan{next(self._serials)}.parquet"
        self._local.compute([Query(Relation(scan, columns), ParquetFile(path))])
        self._spark.read.schema(
            ", ".join(f"{name} {SPARK.type(value.type)}" for name, value in columns.items())
        ).parquet(str(path)).createOrReplaceTempView(view := f"scan{scan.serial}")
        return f"SELECT * FROM {view}"


def _finishing(query: Query, result: pyarrow.Table) -> Query:
    """The query that takes Spark's result to where the original one was to go."""
    return Query(Relation.stored(ArrowInput(result), query.relation.columns, result.num_rows), query.output)


@cache
def _session() -> SparkSession:
    reveal_pandas()
    try:
        from pyspark.sql import SparkSession
    except ImportError:
        raise WorkflowError("The Spark engine is not installed.", 'Install it with pip install ".[spark]".') from None
    os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    warnings.filterwarnings("ignore", module="pyspark")
    try:
        spark = SparkSession.builder.config(map=dict(_LAUNCH)).getOrCreate().newSession()
    except Exception as error:  # py4j and the launcher raise several unrelated kinds
        raise SiftwellError(f"Spark did not start: {error}", "It needs Java 17 or later.") from None
    for logger in ("SQLQueryContextLogger", "DataFrameQueryContextLogger"):
        logging.getLogger(logger).disabled = True
    for name, value in _MEANING.items():
        spark.conf.set(name, value)
    for type in {operation.spark for operation in OPERATIONS.values() if isinstance(operation.spark, Type)}:
        _declare(spark, f"duckdb_{type.kind}", _evaluate_with_duckdb, type)
    return spark


def _declare(spark: SparkSession, name: str, function: Callable[..., Any], gives: Type) -> None:
    from pyspark.sql.functions import arrow_udf

    # Wrapped, since Spark would read the function's annotations as the kind of UDF.
    spark.udf.register(name, arrow_udf(lambda *arrays: function(*arrays), returnType=SPARK.type(gives)))


def _evaluate_with_duckdb(*arrays: pyarrow.Array) -> pyarrow.Array:
    """Runs on Spark's workers. The first array repeats the expression; the others are a0, a1, ..."""
    import pyarrow

    expression, *args = arrays
    batch = pyarrow.table({"expression": expression, **{f"a{index}": arg for index, arg in enumerate(args)}})
    result = _worker_database().from_arrow(batch).select(expression[0].as_py())
    return result.to_arrow_table().column(0).combine_chunks()


@cache
def _worker_database() -> Any:
    import duckdb

    db = duckdb.connect(config={"threads": 1, "enable_external_access": False})
    return db.execute("SET TimeZone = 'UTC'; SET Calendar = 'gregorian'")
