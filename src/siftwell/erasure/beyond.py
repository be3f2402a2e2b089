"""Lists what an erasure cannot reach, or must not change."""

from __future__ import annotations

import datetime as dt
import json
import os
from collections.abc import Sequence
from pathlib import Path

from sqlalchemy import Connection, or_, select

from siftwell.automation import pruning, records
from siftwell.automation.tables import automations, runs, schedules
from siftwell.automation.tables import plans as workflow_plans
from siftwell.catalog.spaces import SpaceInfo
from siftwell.catalog.tables import events, workflows
from siftwell.connections.tables import watermarks
from siftwell.datasets import dropfolder, sources, tables
from siftwell.erasure.batches import Held
from siftwell.erasure.clues import Clues
from siftwell.erasure.models import ErasurePlan
from siftwell.home import home
from siftwell.review.storage import chunks

_KEPT_HERE = ("dataset '", "review set '", "duplicate store '")


def list_copies(db: Connection, space: SpaceInfo, plan: ErasurePlan, affected: Sequence[Held]) -> None:
    """What left the space since it first held the data. Without a batch to tell when that was, all that ever did."""
    since = min((one.batch.loaded_at for one in affected), default=dt.datetime.min)
    outside = [one.batch.file for one in affected if one.batch.file and not _is_own(one.batch.file)]
    plan.leave("source", outside, "The data was loaded from this file. Erase it there too.")
    external = [
        f"{dataset.name}: {source.name}"
        for dataset in {one.dataset.id: one.dataset for one in affected}.values()
        for source in sources.every(db, dataset)
        if sources.is_external(source.settings)
    ]
    plan.leave("source", external, "The dataset is refreshed from an external system. Erase the data there too.")

    finished = select(runs.c.workflow, runs.c.outcome).filter_by(space_id=space.id).where(runs.c.started_at >= since)
    written = [(run.workflow, name) for run in db.execute(finished) for name in records.targets(run.outcome)]
    for event in db.execute(select(events).filter_by(space_id=space.id, kind=pruning.EVENT)):
        if dt.datetime.fromisoformat(event.details["until"]) >= since:
            written += [(event.subject, target["name"]) for target in event.details["targets"]]
    direct = select(events).filter_by(space_id=space.id, kind="rows.written").where(events.c.time >= since)
    written += [(event.subject, name) for event in db.execute(direct) for name in event.details["to"]]
    delivered = [f"{name} (workflow {by})" for by, name in written if not any(kind in name for kind in _KEPT_HERE)]
    plan.leave("export", delivered, "A run wrote it. Erase the data from wherever it went.")
    kinds = ["rows.downloaded", "dataset.exported", "backup.made"]
    here = or_(events.c.space_id == space.id, events.c.space_id.is_(None))
    for event in db.execute(select(events).where(here, events.c.kind.in_(kinds), events.c.time >= since)):
        when = f"{event.time:%Y-%m-%d %H:%M} UTC"
        if event.kind == "backup.made":
            plan.leave("backup", [f"{event.subject} ({when})"], "Delete it, or erase again after restoring it.")
        else:
            by = f" by {event.details['by']}" if "by" in event.details else ""
            plan.leave(
                "export", [f"{event.details.get('file', event.subject)} ({when}{by})"], "Have this copy deleted."
            )


def list_other_spaces(db: Connection, space: SpaceInfo, plan: ErasurePlan, affected: Sequence[Held]) -> None:
    """Without looking into them, or this would tell who is in a space to somebody who may not know."""
    advice = "Another space may have the rows. An administrator of the server can erase people in every space."
    others = select(tables.datasets.c.id).where(tables.datasets.c.space_id != space.id)
    twins = select(tables.batches.c.id).where(tables.batches.c.dataset_id.in_(others))
    hashes = {one.batch.content_hash for one in affected}
    if any(db.scalar(twins.where(tables.batches.c.content_hash.in_(some))) for some in chunks(hashes)):
        plan.leave("other space", ["Copies of these batches"], advice)
    shared = select(tables.views.c.name).filter_by(space_id=space.id).join(tables.shared_views)
    once_shared = select(events.c.subject).filter_by(space_id=space.id, kind="view.shared")
    plan.leave("other space", (f"view {name}" for name in [*db.scalars(shared), *db.scalars(once_shared)]), advice)


def _is_own(file: str) -> bool:
    return any(Path(os.path.realpath(file)).is_relative_to(root.resolve()) for root in (home(), dropfolder.root()))


def list_definitions(db: Connection, space: SpaceInfo, plan: ErasurePlan, clues: Clues) -> None:
    """They would work differently without the key."""
    dataset_sources = select(tables.datasets.c.name, tables.sources.c.position).join(tables.sources)
    timed = select(workflows.c.name, schedules.c.settings).select_from(schedules.join(workflow_plans))
    places = {
        "workflow": select(workflows.c.name, workflows.c.document).filter_by(space_id=space.id),
        "view": select(tables.views.c.name, tables.views.c.document).filter_by(space_id=space.id),
        "label rules": select(tables.label_sets.c.name, tables.label_sets.c.rules).filter_by(space_id=space.id),
        "watermark of": select(watermarks.c.reader, watermarks.c.value).filter_by(space_id=space.id),
        "watermark of the dataset": dataset_sources.where(tables.datasets.c.space_id == space.id),
        "automation": select(automations.c.name, automations.c.settings).filter_by(space_id=space.id),
        "queued run of": select(runs.c.workflow, runs.c.parameters).filter_by(space_id=space.id, status="queued"),
        "schedule of": timed.join(workflows, workflow_plans.c.workflow_id == workflows.c.id).filter_by(
            space_id=space.id
        ),
    }
    for kind, query in places.items():
        texts = [
            (name, one if isinstance(one, str) else json.dumps(one, ensure_ascii=False))
            for name, one in db.execute(query)
        ]
        naming = [f"{kind} {name}" for name, text in texts if clues.long_keys.occur_in(text)]
        plan.leave("definition", naming, "It, or an earlier version of it, names a key. Change or delete it.")
