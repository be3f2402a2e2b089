"""The rules of `label` steps, which a space keeps apart from its workflows."""

from __future__ import annotations

import datetime as dt
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, delete, insert, select, update

from siftwell.access.refusals import Conflict
from siftwell.api.workflows import checked_settings
from siftwell.catalog import database, events, names, spaces, workflows
from siftwell.catalog.spaces import SpaceInfo
from siftwell.datasets import tables
from siftwell.datasets.tables import label_sets
from siftwell.errors import SiftwellError, WorkflowError, quoted
from siftwell.sql.relation import loosely
from siftwell.steps.shape import _labels
from siftwell.workflow.document import Document

_KIND = "set of label rules"


@dataclass(frozen=True)
class LabelInfo:
    name: str
    indicators: list[str] | None  # those that all its steps declare; None if no saved step tells
    used_by: list[str]
    version: int = 0  # 0 until it is first saved
    rules: Sequence[dict[str, Any]] = ()
    changed_at: dt.datetime | None = None
    changed_by: str = ""


@dataclass(frozen=True)
class LabelRules:
    """The rules of this name. They need not exist yet. `space` is `SPACE` or `ENVIRONMENT/SPACE`."""

    name: str
    space: str | None = None

    @staticmethod
    def every(space: str | None = None) -> list[LabelInfo]:
        """Also those that a saved workflow or view names, and that have no rules yet."""
        with database.reading() as db:
            found = spaces.get(db, space)
            uses = list(_uses(db, found))
            saved = {loosely(row.name): row for row in db.execute(select(label_sets).filter_by(space_id=found.id))}
        known = {loosely(name): name for name, *_ in uses} | {key: row.name for key, row in saved.items()}
        infos = []
        for key, name in sorted(known.items()):
            own = [(user, declared) for used, user, declared in uses if loosely(used) == key]
            lists = [declared for _, declared in own if declared]
            shared = [one for one in lists[0] if all(_among(one, other) for other in lists)] if lists else None
            facts = ("version", "rules", "changed_at", "changed_by") if key in saved else ()
            kept = {fact: getattr(saved[key], fact) for fact in facts}
            infos.append(LabelInfo(name, shared, sorted({user for user, _ in own}), **kept))
        return infos

    def info(self) -> LabelInfo:
        found = (one for one in self.every(self.space) if loosely(one.name) == loosely(self.name))
        return next(found, None) or LabelInfo(names.valid(_KIND, self.name), None, [])

    def set(self, rules: Sequence[Mapping[str, Any]], *, version: int | None = None) -> LabelInfo:
        """Replace all the rules. Each has a `label`, `conditions` as in the step `filter`, and perhaps `combine`.

        With `version`, that is refused if somebody has saved a later one.
        """
        checked = checked_settings(_labels.LabelRules, {"rules": rules}).rules
        plain = [
            {"label": rule.label, "combine": rule.combine, "conditions": [dict(one) for one in rule.conditions]}
            for rule in checked
        ]
        with database.writing() as db:
            space, info = spaces.get(db, self.space), self.info()
            if version not in (None, info.version):
                problem = f"{info.changed_by or 'Someone'} has saved version {info.version} of these rules meanwhile."
                raise Conflict(problem, "Your changes are not saved.")
            for column in (condition.column for rule in checked for condition in rule.conditions):
                if info.indicators is not None and not _among(column, info.indicators):
                    hint = f"The workflows that use these rules declare {', '.join(map(quoted, info.indicators))}."
                    raise WorkflowError(f"{quoted(column)} is no indicator.", hint)
            values = {"rules": json.loads(json.dumps(plain, default=_number)), "version": info.version + 1}
            values |= {"changed_at": database.now(), "changed_by": events.actor() or ""}
            own = {"space_id": space.id, "name": info.name}
            db.execute(update(label_sets).filter_by(**own) if info.version else insert(label_sets).values(own), values)
            events.record(db, space.id, "labels.saved", info.name, version=info.version + 1, rules=len(plain))
            return self.info()

    def delete(self) -> None:
        with database.writing() as db:
            space = spaces.get(db, self.space)
            row = names.get(db, label_sets, _KIND, self.name, label_sets.c.space_id == space.id)
            db.execute(delete(label_sets).filter_by(id=row.id))
            events.record(db, space.id, "labels.deleted", row.name)


def _number(value: Decimal) -> float | str:
    """One with more digits than a float has goes as text, which a comparison with a number reads as one again."""
    return float(value) if Decimal(repr(float(value))) == value else str(value)


def _among(name: str, others: Sequence[str]) -> bool:
    return loosely(name) in map(loosely, others)


def _uses(db: Connection, space: SpaceInfo) -> Iterator[tuple[str, str, list[str]]]:
    """Of each `label` step: its rules, its workflow or view, and its indicators unless parameters choose them."""
    own_views = db.execute(select(tables.views.c.name, tables.views.c.document).filter_by(space_id=space.id)).all()
    for name, text in [*((one.name, one.document) for one in workflows.every(db, space)), *own_views]:
        steps = None
        with suppress(SiftwellError):
            data = Document(text, Path(name)).data if "label" in text else None
            steps = data.get("steps") if isinstance(data, dict) else None
        for step in steps.values() if isinstance(steps, dict) else ():
            if isinstance(step, dict) and step.get("type") == "label" and "${" not in str(step.get("rules") or "${"):
                given = step.get("indicators") or []
                declared = list(map(str, given if isinstance(given, list) else [given]))
                yield str(step["rules"]), name, [] if "${" in str(declared) else declared
