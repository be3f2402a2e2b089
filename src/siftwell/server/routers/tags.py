"""The tags and trainings of a space's environment."""

from itertools import count

from fastapi import APIRouter

from siftwell.api.datasets import Dataset
from siftwell.api.tags import Tags
from siftwell.automation import pool
from siftwell.datasets.tags import Tag
from siftwell.server.dependencies import AsDesigner, ServerAdministrator
from siftwell.server.models import Line, Model

router = APIRouter(prefix="/spaces/{space_id}", tags=["tags"])


class NewTag(Model):
    name: Line
    parent: Line | None = None
    description: Line = ""


class TagTraining(Model):
    name: str
    tag: str
    threshold: float
    enabled: bool


class NewTraining(Model):
    tag: Line
    dataset: Line
    column: str
    name: Line | None = None
    """The other spaces of the environment see it. If not given, it is the tag's name with a number."""
    threshold: float | None = None


class TrainingEdit(Model):
    enabled: bool | None = None
    threshold: float | None = None


@router.get("/tags")
def list_tags(member: AsDesigner) -> list[Tag]:
    return Tags(member.space.environment).all()


@router.post("/tags", status_code=201)
def create_tag(member: AsDesigner, given: NewTag) -> Tag:
    return Tags(member.space.environment).create(**dict(given))


@router.delete("/tags/{name}", status_code=204)
def delete_tag(member: AsDesigner, _: ServerAdministrator, name: str) -> None:
    """It is taken off all columns, in every space of the environment."""
    Tags(member.space.environment).delete(name)


@router.get("/trainings")
def list_trainings(member: AsDesigner) -> list[TagTraining]:
    return [TagTraining.model_validate(one) for one in Tags(member.space.environment).trainings()]


@router.post("/trainings", status_code=201)
def train_tag(member: AsDesigner, given: NewTraining) -> TagTraining:
    tags, dataset = Tags(member.space.environment), Dataset(given.dataset, member.space.path)
    taken = {training.name for training in tags.trainings()}
    name = given.name or next(free for number in count(1) if (free := f"{given.tag} {number}") not in taken)
    training = pool.call(
        member.confinement, tags.train, given.tag, dataset, given.column, name=name, threshold=given.threshold
    )
    return TagTraining.model_validate(training)


@router.patch("/trainings/{name}", status_code=204)
def edit_training(member: AsDesigner, name: str, given: TrainingEdit) -> None:
    Tags(member.space.environment).edit_training(name, **dict(given))


@router.delete("/trainings/{name}", status_code=204)
def delete_training(member: AsDesigner, name: str) -> None:
    Tags(member.space.environment).delete_training(name)
