"""Tags, and training them."""

from __future__ import annotations

from dataclasses import dataclass

from sqlalchemy import Connection

from siftwell.api.datasets import Dataset
from siftwell.catalog import database, spaces
from siftwell.datasets import sampling, tags
from siftwell.datasets.tagging import fingerprints
from siftwell.datasets.tagging.recognise import Training
from siftwell.datasets.tags import Tag
from siftwell.errors import DataError, counted, quoted

_EXAMPLES = 2000


@dataclass(frozen=True)
class Tags:
    """The tags of an environment: that of SIFTWELL_SPACE, unless another is named."""

    environment: str | None = None

    def _id(self, db: Connection) -> int:
        return spaces.environment_id(db, self.environment or spaces.split(None)[0])

    def all(self) -> list[Tag]:
        with database.reading() as db:
            return tags.every(db, self._id(db))

    def create(self, name: str, *, parent: str | None = None, description: str = "") -> Tag:
        with database.writing() as db:
            return tags.create(db, self._id(db), name, parent, description)

    def delete(self, name: str) -> None:
        """With its trainings. It is taken off all columns."""
        with database.writing() as db:
            tags.remove(db, self._id(db), name)

    def train(
        self, tag: str, dataset: Dataset, column: str, *, name: str | None = None, threshold: float | None = None
    ) -> Training:
        """Learn from an example column. Without a `threshold`, the one that the examples suggest is taken."""
        info = dataset.info()
        column = info.schema.column(column).name
        sample = sampling.of_dataset(info, dataset.batches(), _EXAMPLES, having=column)
        examples = sample.pop(column)
        if len(examples) < fingerprints.LEAST_EXAMPLES:
            problem = f"Column {quoted(column)} has {counted(len(examples), 'value')}"
            raise DataError(f"{problem}, and a training needs at least {fingerprints.LEAST_EXAMPLES}.")
        if threshold is None:
            threshold = fingerprints.suggested_threshold(examples, sample.values())
        name = name or f"{tag} from {info.name}.{column}".replace("/", " ")
        training = Training(name, tag, fingerprints.fingerprint(examples), threshold)
        with database.writing() as db:
            return tags.add_training(db, self._id(db), training)

    def trainings(self) -> list[Training]:
        with database.reading() as db:
            return tags.every_training(db, self._id(db))

    def edit_training(self, name: str, *, enabled: bool | None = None, threshold: float | None = None) -> None:
        with database.writing() as db:
            tags.edit_training(db, self._id(db), name, enabled, threshold)

    def delete_training(self, name: str) -> None:
        with database.writing() as db:
            tags.remove_training(db, self._id(db), name)
