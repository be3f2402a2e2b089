"""What an erasure is asked for, and what it reports. A report holds no key and no value."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal

from pydantic import Field

from siftwell.automation.models import Time
from siftwell.runs.preview.models import Model

RemovedKind = Literal["dataset", "review set", "duplicate store", "dropzone", "export", "history", "temporary"]
LeftKind = Literal[
    "other column", "other space", "definition", "file", "source", "export", "backup", "under way", "catalog"
]


class Removed(Model):
    kind: RemovedKind
    name: str
    counts: dict[str, int]
    """Such as `{"rows": 3, "batches": 1}`."""

    def __str__(self) -> str:
        return ", ".join(f"{what}: {count:,}" for what, count in self.counts.items())


class Left(Model):
    """A place that may still hold the data."""

    kind: LeftKind
    name: str
    advice: str


class ErasurePlan(Model):
    people: int
    """How many keys were given, or found in the dataset."""
    columns: list[str]
    dataset: str | None
    """Null if people are erased from the whole space."""
    removed: list[Removed] = Field(default_factory=list)
    left: list[Left] = Field(default_factory=list)

    def remove(self, kind: RemovedKind, name: str, **counts: int) -> None:
        """Counts add up, and those of zero are not shown."""
        if not (counts := {what.replace("_", " "): count for what, count in counts.items() if count}):
            return
        if known := next((one for one in self.removed if (one.kind, one.name) == (kind, name)), None):
            known.counts |= {what: known.counts.get(what, 0) + count for what, count in counts.items()}
        else:
            self.removed.append(Removed(kind=kind, name=name, counts=counts))

    def leave(self, kind: LeftKind, names: Iterable[str], advice: str) -> None:
        known = {one.name for one in self.left if one.kind == kind}
        self.left += [Left(kind=kind, name=name, advice=advice) for name in dict.fromkeys(names) if name not in known]


class Receipt(ErasurePlan):
    id: int
    time: Time
    by: str
    """Empty if it was not through the server."""
    reference: str
    blocked: int
    """How many of its keys are still kept from being loaded."""
