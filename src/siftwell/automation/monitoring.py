"""What a monitor asks: whether all is well, and figures in Prometheus's format."""

from __future__ import annotations

import datetime as dt
from collections.abc import Iterator

from prometheus_client import CollectorRegistry, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from sqlalchemy import Connection, func, literal, null, select

from siftwell.automation import leases, queues
from siftwell.automation.tables import automations, deliveries, plans, run_totals, runs
from siftwell.catalog import database, spaces
from siftwell.catalog.tables import workflows
from siftwell.errors import SiftwellError
from siftwell.runs.preview.models import Model


class Health(Model):
    catalog: bool
    """Whether it answers."""
    workers: bool
    """Whether any has renewed its lease in time."""


def health() -> Health:
    try:
        with database.reading() as db:
            return Health(catalog=True, workers=bool(leases.living(db)))
    except SiftwellError:
        return Health(catalog=False, workers=False)


def metrics() -> bytes:
    """They come from the catalog, so every server gives the same."""
    registry = CollectorRegistry(auto_describe=False)
    registry.register(_Collector())
    return generate_latest(registry)


class _Collector:
    def collect(self) -> Iterator[Metric]:
        with database.reading() as db:
            paths = {space.id: space.path for space in spaces.every(db)}
            return iter([*_of_queues(db), *_of_runs(db, paths), _of_deliveries(db, paths)])


def _of_queues(db: Connection) -> Iterator[Metric]:
    yield GaugeMetricFamily("siftwell_workers", "Workers that hold a lease.", len(leases.living(db)))
    held = GaugeMetricFamily("siftwell_queue_runs", "Runs that have not ended.", labels=["queue", "status"])
    for queue in queues.every(db):
        held.add_metric([queue.name, "queued"], queue.queued)
        held.add_metric([queue.name, "running"], queue.running)
    yield held
    oldest = db.scalar(select(func.min(runs.c.queued_at)).filter_by(status="queued"))
    waited = (database.now() - oldest).total_seconds() if oldest else 0
    yield GaugeMetricFamily("siftwell_oldest_queued_seconds", "The age of the oldest queued run.", waited)


def _of_runs(db: Connection, paths: dict[int, str]) -> Iterator[Metric]:
    labels = ["space", "workflow", "status"]
    ended = CounterMetricFamily("siftwell_runs", "Runs that have ended.", labels=labels)
    spent = CounterMetricFamily("siftwell_run_seconds", "The time that they took.", labels=labels)
    last = GaugeMetricFamily("siftwell_last_run_timestamp_seconds", "When the latest began.", labels=labels)
    recorded = select(runs.c.plan_id, runs.c.status, literal(1).label("runs"), runs.c.seconds, runs.c.started_at)
    pruned = select(*run_totals.c["plan_id", "status", "runs", "seconds"], null())
    both = recorded.where(runs.c.status.not_in(["queued", "running"])).union_all(pruned).subquery()
    groups = plans.c.space_id, workflows.c.name, both.c.status
    query = select(*groups, func.sum(both.c.runs), func.sum(both.c.seconds), func.max(both.c.started_at))
    query = query.select_from(both.join(plans, plans.c.id == both.c.plan_id)).group_by(*groups)
    for space_id, workflow, status, count, seconds, started in db.execute(
        query.join(workflows, workflows.c.id == plans.c.workflow_id)
    ):
        values = [paths[space_id], workflow, status]
        ended.add_metric(values, int(count))
        spent.add_metric(values, seconds or 0)
        if started:
            last.add_metric(values, started.replace(tzinfo=dt.UTC).timestamp())
    yield from (ended, spent, last)


def _of_deliveries(db: Connection, paths: dict[int, str]) -> Metric:
    logged = GaugeMetricFamily("siftwell_deliveries", "Deliveries in the log.", labels=["space", "status"])
    groups = automations.c.space_id, deliveries.c.status
    for space_id, status, count in db.execute(
        select(*groups, func.count()).join_from(deliveries, automations).group_by(*groups)
    ):
        logged.add_metric([paths[space_id], status], count)
    return logged
