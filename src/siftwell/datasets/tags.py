"""The tags of an environment: the system's, its users' own, and the trainings by which they are recognised."""

from __future__ import annotations

from dataclasses import asdict, dataclass, replace

from sqlalchemy import Connection, delete, insert, select, update

from siftwell.catalog import events, names, spaces
from siftwell.datasets import store
from siftwell.datasets.schema import Schema
from siftwell.datasets.tables import tags, trainings
from siftwell.datasets.tagging.recognise import Training
from siftwell.datasets.tagging.system import SYSTEM_TAGS
from siftwell.errors import WorkflowError, quoted, unknown
from siftwell.sql.relation import loosely


@dataclass(frozen=True)
class Tag:
    name: str
    parent: str | None
    description: str
    system: bool = False


def every(db: Connection, environment: int) -> list[Tag]:
    """A parent comes before its children."""
    own = db.execute(select(tags).where(tags.c.environment_id == environment).order_by(tags.c.id))
    system = [Tag(name, tag.parent, tag.description, system=True) for name, tag in SYSTEM_TAGS.items()]
    return [*system, *(Tag(row.name, row.parent, row.description) for row in own)]


def _find(known: list[Tag], name: str) -> Tag | None:
    def key(text: str) -> str:
        return loosely(text).replace(" ", "_")

    return next((tag for tag in known if key(tag.name) == key(name)), None)


def find(db: Connection, environment: int, name: str) -> Tag | None:
    return _find(every(db, environment), name)


def get(db: Connection, environment: int, name: str) -> Tag:
    known = every(db, environment)
    if (tag := _find(known, name)) is None:
        raise unknown("tag", name, (tag.name for tag in known))
    return tag


def create(db: Connection, environment: int, name: str, parent: str | None = None, description: str = "") -> Tag:
    if other := find(db, environment, name):
        raise WorkflowError(f"The tag {quoted(other.name)} exists already.")
    parent = get(db, environment, parent).name if parent else None
    row = {"name": names.valid("tag", name), "parent": parent, "description": names.storable(description)}
    db.execute(insert(tags), {"environment_id": environment, **row})
    events.record(db, None, "tag.created", name.strip())
    return get(db, environment, name)


def adopted(db: Connection, environment: int, schema: Schema) -> Schema:
    """The schema with its tags spelled as the environment has them. Those that it lacks are created."""
    known = every(db, environment)
    spelled = {}
    for name in dict.fromkeys(name for column in schema.columns for name in column.tags):
        tag = _find(known, name) or create(db, environment, name)
        known.append(tag)
        spelled[name] = tag.name
    columns = [column.but(tags=tuple(dict.fromkeys(map(spelled.get, column.tags)))) for column in schema.columns]
    return schema.but(columns=tuple(columns))


def remove(db: Connection, environment: int, name: str) -> None:
    """Its trainings go too, and it is taken off all columns."""
    tag = get(db, environment, name)
    if tag.system:
        raise WorkflowError(f"{quoted(tag.name)} is a system tag, which cannot be changed.")
    if child := next((other for other in every(db, environment) if other.parent == tag.name), None):
        raise WorkflowError(f"The tag {quoted(tag.name)} has the child {quoted(child.name)}.", "Delete that first.")
    for dataset in store.every(db, [space.id for space in spaces.every(db) if space.environment_id == environment]):
        columns = [one.but(tags=tuple(t for t in one.tags if t != tag.name)) for one in dataset.schema.columns]
        store.set_schema(db, dataset, dataset.schema.but(columns=tuple(columns)))
    db.execute(delete(trainings).where(trainings.c.environment_id == environment, trainings.c.tag == tag.name))
    db.execute(delete(tags).where(tags.c.environment_id == environment, tags.c.name == tag.name))
    events.record(db, None, "tag.deleted", tag.name)


def every_training(db: Connection, environment: int) -> list[Training]:
    rows = db.execute(select(trainings).where(trainings.c.environment_id == environment).order_by(trainings.c.id))
    return [Training(row.name, row.tag, row.fingerprint, row.threshold, row.enabled) for row in rows]


def add_training(db: Connection, environment: int, training: Training) -> Training:
    name = names.unused(db, trainings, "training", training.name, trainings.c.environment_id == environment)
    training = replace(training, name=name, tag=get(db, environment, training.tag).name)
    _require_share(training.threshold)
    db.execute(insert(trainings), {"environment_id": environment, **asdict(training)})
    events.record(db, None, "tag.trained", training.tag, training=name)
    return training


def edit_training(db: Connection, environment: int, name: str, enabled: bool | None, threshold: float | None) -> None:
    row = names.get(db, trainings, "training", name, trainings.c.environment_id == environment)
    threshold = row.threshold if threshold is None else threshold
    _require_share(threshold)
    values = {"enabled": row.enabled if enabled is None else enabled, "threshold": threshold}
    db.execute(update(trainings).where(trainings.c.id == row.id), values)


def remove_training(db: Connection, environment: int, name: str) -> None:
    row = names.get(db, trainings, "training", name, trainings.c.environment_id == environment)
    db.execute(delete(trainings).where(trainings.c.id == row.id))


def _require_share(threshold: float) -> None:
    if not 0 < threshold <= 1:
        raise WorkflowError("A threshold is above 0 and at most 1.")
