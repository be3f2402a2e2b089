"""A session of Spark: on this machine, or on the cluster that SIFTWELL_SPARK names."""

from __future__ import annotations

import json
import logging
import os
import re
import sys
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen
from typing import TYPE_CHECKING, Any, TypeVar

from siftwell.engines import QueryFailed
from siftwell.engines.spark import release, sealing, tasks
from siftwell.engines.spark.release import ADDRESS
from siftwell.errors import ExternalError, SiftwellError, WorkflowError
from siftwell.sql.dialects import SPARK
from siftwell.sql.operations import OPERATIONS
from siftwell.sql.routines import called_in
from siftwell.sql.tables import Remote
from siftwell.sql.types import Type
from siftwell.startup import reveal_pandas

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession

T = TypeVar("T")

_CONNECT_SECONDS = 20
_LOG = Path(__file__).with_name("log4j2.properties").as_uri()
_LAUNCH = {
    "spark.master": "local[*]",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.driver.maxResultSize": "0",
    "spark.driver.extraJavaOptions": f"-Xss64m -Duser.language=en -Duser.country=US -Dlog4j2.configurationFile={_LOG}",
    "spark.sql.shuffle.partitions": str(4 * (os.cpu_count() or 2)),
    "spark.sql.artifact.isolation.enabled": "false",
    "spark.sql.maxPlanStringLength": "0",  # no page shows the plans
    "spark.broadcast.compress": "false",
    "spark.python.sql.dataFrameDebugging.enabled": "false",
}
_ALWAYS = {
    "spark.sql.ansi.enabled": "true",
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.timeType.enabled": "true",
    "spark.sql.decimalOperations.allowPrecisionLoss": "false",
    "spark.sql.variable.substitute": "false",
    # Spark takes whatever comes from Python for a few rows. It may broadcast only what it has measured.
    "spark.sql.autoBroadcastJoinThreshold": "-1",
    "spark.sql.adaptive.autoBroadcastJoinThreshold": "10MB",
    "spark.sql.adaptive.maxShuffledHashJoinLocalMapThreshold": "64MB",  # a join of such partitions needs no sort
    "spark.sql.constraintPropagation.enabled": "false",  # its cost is exponential in our layers of aliases
    "spark.sql.legacy.parameterSubstitution.constantsOnly": "true",  # or each query is parsed twice
    "spark.sql.lightweightPlanChangeValidation": "false",
    "spark.sql.ui.explainMode": "simple",
}
# Compiling a query, and planning it again at each stage, take far longer than computing a few rows.
_FOR_FEW_ROWS = {
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.codegen.factoryMode": "NO_CODEGEN",
    "spark.sql.shuffle.partitions": "1",
    "spark.sql.leafNodeDefaultParallelism": "1",
}
_BORROWED = {f"duckdb_{one.spark.kind}": one.spark for one in OPERATIONS.values() if isinstance(one.spark, Type)}


def require_installed() -> None:
    reveal_pandas()
    if not all(map(find_spec, ["pyspark", "pandas", "grpc"])):
        raise WorkflowError("The Spark engine is not installed.", 'Install it with pip install ".[spark]".')


def require_available() -> None:
    """As far as that shows without starting any work."""
    require_installed()
    if os.environ.get(ADDRESS):
        opened().close([])


def content_hash(remote: Remote) -> str:
    """As an executor finds it."""
    session = opened()
    try:
        with session.translating():
            return str(session.each(tasks.content_hash, [remote])[0])
    finally:
        session.close([])


def opened() -> Session:
    require_installed()
    warnings.filterwarnings("ignore", module="pyspark")
    session = _Cluster(address) if (address := os.environ.get(ADDRESS)) else _local()
    for logger in ("SQLQueryContextLogger", "DataFrameQueryContextLogger"):
        logging.getLogger(logger).disabled = True
    return session


class Session(ABC):
    is_local: bool

    def __init__(self, spark: SparkSession) -> None:
        self.spark = spark
        self._declared: set[str] = set()
        self._few_rows = False
        for name, value in _ALWAYS.items():
            spark.conf.set(name, value)
        self._usual = {name: spark.conf.get(name, None) for name in _FOR_FEW_ROWS}

    @abstractmethod
    def tasks_done(self) -> float:
        """Of what is being computed, from 0 to 1. Called from another thread."""

    @abstractmethod
    def close(self, views: Sequence[str]) -> None:
        """End the run that made these views."""

    @abstractmethod
    def _interrupt(self) -> None: ...

    def _packed(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """As it is sent to the executors."""
        return function

    def _failure(self, error: Exception, detail: str) -> SiftwellError:
        cause = [*re.findall(r"(?m)^\w+Error: .*", detail)[-1:], detail.strip().partition("\n")[0]][0]
        return QueryFailed(f"Spark failed: {cause[:500]}", detail=detail)

    def expect(self, *, few_rows: bool) -> None:
        if few_rows != self._few_rows:
            for name, value in (_FOR_FEW_ROWS if few_rows else self._usual).items():
                self.spark.conf.unset(name) if value is None else self.spark.conf.set(name, value)
            self._few_rows = few_rows

    def sql(self, select: str) -> DataFrame:
        for routine in called_in([select]):
            self._declare(routine.name, routine.batchwise(), routine.gives)
        for name, type in _BORROWED.items():
            if name in select:
                self._declare(name, tasks.evaluate, type)
        return self.spark.sql(select)

    def _declare(self, name: str, function: Callable[..., Any], gives: Type) -> None:
        from pyspark.sql.functions import arrow_udf

        if name not in self._declared:
            packed = self._packed(function)
            # Wrapped, since Spark would read the function's annotations as the kind of UDF.
            self.spark.udf.register(name, arrow_udf(lambda *arrays: packed(*arrays), returnType=SPARK.type(gives)))
            self._declared.add(name)

    def numbers(self, count: int) -> DataFrame:
        """From 0, each for a task of its own."""
        return self.spark.range(0, count, 1, max(count, 1))

    def each(self, function: Callable[[T], object], items: Sequence[T]) -> list[Any]:
        """Call it on the executors. Its results come back as JSON would have them."""
        return self.results(self.numbers(len(items)), partial(tasks.call_each, function, items))

    def mapped(self, frame: DataFrame, task: Callable[[tasks.Batches], tasks.Batches], schema: Any) -> DataFrame:
        return frame.mapInArrow(self._packed(task), schema)

    def results(self, frame: DataFrame, task: Callable[[tasks.Batches], Iterator[object]]) -> list[Any]:
        """What the task yields for each partition, in their order."""
        answers = self.mapped(frame, partial(tasks.answering, task), "answer STRING").toArrow()
        return list(map(json.loads, answers[0].to_pylist()))

    @contextmanager
    def translating(self) -> Iterator[None]:
        try:
            yield
        except KeyboardInterrupt:
            with suppress(Exception):
                self._interrupt()
            raise
        except Exception as error:
            if not error.__class__.__module__.startswith(("pyspark", "py4j", "grpc")):
                raise
            if _was_interrupted(error):
                raise KeyboardInterrupt from None
            detail = str(error)
            raise tasks.reported_in(detail) or self._failure(error, detail) from None


def _was_interrupted(error: BaseException | None) -> bool:
    """On Ctrl-C, Spark's handler calls the JVM in the middle of another call, which py4j reports as its own failure."""
    while error and not isinstance(error, KeyboardInterrupt):
        if "reentrant call" in str(error):
            return True
        error = error.__context__
    return error is not None


class _Local(Session):
    is_local = True

    def tasks_done(self) -> float:
        tracker = self.spark.sparkContext.statusTracker()
        jobs = filter(None, map(tracker.getJobInfo, tracker.getActiveJobsIds()))
        stages = [stage for job in jobs for stage in map(tracker.getStageInfo, job.stageIds) if stage]
        return _share([(stage.numCompletedTasks, stage.numTasks) for stage in stages])

    def close(self, views: Sequence[str]) -> None:
        with suppress(Exception):  # the JVM may be gone
            for view in views:
                self.spark.catalog.dropTempView(view)

    def _interrupt(self) -> None:
        self.spark.sparkContext.cancelAllJobs()

    def _failure(self, error: Exception, detail: str) -> SiftwellError:
        if "OutOfMemoryError" in detail:
            return QueryFailed("Spark needs more memory than it may use.", "Allow more with SIFTWELL_SPARK_MEMORY.")
        return super()._failure(error, detail)


@cache
def _local() -> _Local:
    """It takes long to start, so it stays for the next run."""
    import signal
    import threading

    from py4j.java_gateway import java_import
    from pyspark.sql import SparkSession

    os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    settings = {**_LAUNCH, "spark.driver.memory": os.environ.get("SIFTWELL_SPARK_MEMORY") or "2g"}
    on_interrupt = signal.getsignal(signal.SIGINT)
    try:
        spark = SparkSession.builder.config(map=settings).getOrCreate().newSession()
    except Exception as error:  # py4j and the launcher raise several unrelated kinds
        raise SiftwellError(f"Spark did not start: {error}", "It needs Java 17 or later.") from None
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGINT, on_interrupt)  # Spark has put in its own, for good
    # Each table that is sent would otherwise have all the jars searched for this name, under each imported package.
    java_import(spark._jvm, "org.apache.spark.sql.api.python.PythonSQLUtils")
    return _Local(spark)


class _Cluster(Session):
    is_local = False

    def __init__(self, address: str) -> None:
        from pyspark.sql.connect.client.retries import DefaultPolicy
        from pyspark.sql.connect.session import SparkSession

        # What follows the port may hold a token.
        if not (parts := re.fullmatch(r"(sc://[\w.:\[\]-]+)(?:/(?:;(.*))?)?", address)):
            raise WorkflowError(f"{ADDRESS} is no address of Spark Connect.", "Write it as sc://HOST:15002.")
        self._name = parts[1]
        self._secrets = re.findall(r"token=([^;]+)", parts[2] or "")
        self._stages: list[tuple[int, int]] = []
        self._key: bytes | None = None
        with self.translating():
            spark = SparkSession(address)
            spark.client.set_retry_policies([DefaultPolicy(max_retries=3)])
            spark.registerProgressHandler(self._follow)
            self.spark = spark
            try:
                self._greet()
                super().__init__(spark)
            except BaseException:
                spark.client.close()
                raise
        command = [sys.executable, "-P", "-m", release.__name__, spark.session_id]
        self._release = Popen(command, stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL, start_new_session=True)

    def _greet(self) -> None:
        """The client would wait for ever for a server that takes the connection and says nothing."""
        from concurrent.futures import ThreadPoolExecutor

        pool = ThreadPoolExecutor(1)
        try:
            pool.submit(lambda: self.spark.conf.get("spark.sql.ansi.enabled")).result(_CONNECT_SECONDS)
        except TimeoutError:
            raise self._unreachable() from None
        finally:
            pool.shutdown(wait=False)

    def _packed(self, function: Callable[..., Any]) -> Callable[..., Any]:
        self._key = self._key or sealing.shared_key(self.spark)
        return sealing.sealed(function, self._key)

    def _unreachable(self) -> SiftwellError:
        hint = f"Check that its Connect server is running, or unset {ADDRESS} to use Spark on this machine."
        return ExternalError(f"The Spark cluster at {self._name} cannot be reached.", hint, retry=True)

    def _follow(self, stages: Any, inflight_tasks: int, operation_id: str | None, done: bool) -> None:
        self._stages = [] if done else [(stage.num_completed_tasks, stage.num_tasks) for stage in stages or ()]

    def tasks_done(self) -> float:
        return _share(self._stages)

    def close(self, views: Sequence[str]) -> None:
        with suppress(Exception):
            self.spark.stop()
        self._release.kill()
        self._release.communicate()

    def _interrupt(self) -> None:
        self.spark.interruptAll()

    def _failure(self, error: Exception, detail: str) -> SiftwellError:
        for secret in self._secrets:
            detail = detail.replace(secret, "***")
        if "RETRIES_EXCEEDED" in detail or "StatusCode.UNAVAILABLE" in detail:
            return self._unreachable()
        if "StatusCode.UNAUTHENTICATED" in detail:
            return ExternalError(f"The Spark cluster at {self._name} refuses the token in {ADDRESS}, or wants one.")
        if missing := re.search(r"No module named '(\w+)|\[(PYTHON_VERSION_MISMATCH)", detail):
            python = f"{sys.version_info.major}.{sys.version_info.minor}"
            return SiftwellError(
                f"The executors of {self._name} do not have {missing[1] or f'Python {python}'}.",
                f"Install this version of siftwell[spark] on each, for Python {python}, and set PYSPARK_PYTHON.",
            )
        return super()._failure(error, detail)


def _share(stages: Sequence[tuple[int, int]]) -> float:
    return sum(done for done, _ in stages) / max(1, sum(count for _, count in stages))
