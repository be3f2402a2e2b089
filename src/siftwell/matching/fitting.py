"""Makes a model for some columns. Whatever the user has not chosen is chosen here."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

from siftwell.errors import DataError, WorkflowError, quoted, unknown
from siftwell.matching import learning, roles
from siftwell.matching.arrays import Array, side_by_side
from siftwell.matching.blocking import Keys, split_part
from siftwell.matching.cells import Cells
from siftwell.matching.counts import Census, Frequencies
from siftwell.matching.model import VAGUE, Element, Entity, Key, Kind, Model
from siftwell.matching.planning import Planner
from siftwell.matching.recognising import Choice, Column, day_comes_first, surveyed
from siftwell.matching.records import Records, all_standardised, elements_of
from siftwell.matching.scoring import Scorer

_ROLES_HINT = "Say under `roles` which columns hold names, addresses or other details that tell records apart."
_ROWS_PER_CATEGORY = 50


@dataclass(frozen=True)
class Wishes:
    """What the user has chosen. With `priors`, the model is taken to be whole, and nothing is learned."""

    entity: Entity | None = None
    roles: Mapping[str, Choice] = field(default_factory=dict)
    elements: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # fields of `Element`
    priors: Mapping[Kind, float] = field(default_factory=dict)
    blocking: Sequence[Key] = ()
    threshold: float = 0.5
    always_same: Sequence[Key] = ()
    never_same: Sequence[str] = ()
    across_sources: bool = False


@dataclass(frozen=True)
class Fitted:
    model: Model
    reasons: Mapping[str, str]  # for the role of each column


class Rows(Protocol):
    """The rows to match, wherever they are. These are called in turn."""

    count: int

    def columns(self) -> list[Column]: ...

    def standardise(self, elements: Mapping[str, Element]) -> Collection[str]:
        """Gives the elements that have a value in some row."""

    def census(self, model: Model) -> Census: ...

    def sample(self, model: Model, draws: learning.Draws) -> Records:
        """At least the records that these draws can meet."""


class HeldRows:
    """Rows in memory. It empties `columns` as soon as it can, to make room."""

    records: Records

    def __init__(self, columns: dict[str, Cells], sources: Array, apart: Array | None = None) -> None:
        self._columns, self._sources, self._apart = columns, sources, apart
        self.count = len(sources)

    def columns(self) -> list[Column]:
        return surveyed(self._columns)

    def standardise(self, elements: Mapping[str, Element]) -> Collection[str]:
        for name in self._columns.keys() - {column for element in elements.values() for column in element.columns}:
            del self._columns[name]
        self._elements = all_standardised(elements, self._columns)
        self._columns.clear()
        return [name for name, values in self._elements.items() if len(values.text) > 1]

    def census(self, model: Model) -> Census:
        records = Records.of({name: self._elements.pop(name) for name in model.elements}, self._sources, self._apart)
        census = records.census(model)
        self.records = records.with_frequencies(census.frequencies)
        return census

    def sample(self, model: Model, draws: learning.Draws) -> Records:
        return self.records


def records_for(
    model: Model, columns: Mapping[str, Cells], sources: Array, known: Frequencies, apart: Array | None = None
) -> Records:
    return Records.of(all_standardised(model.elements, columns), sources, apart).with_frequencies(known)


def fitted(rows: Rows, wishes: Wishes) -> Fitted:
    columns = {column.name: column for column in rows.columns()}
    unnamed = {
        name: Choice("ignore", "the saved weights do not cover it", settled=True) for name in columns if wishes.priors
    }
    choices = roles.inferred(list(columns.values()), unnamed | dict(wishes.roles), wishes.entity)
    by_column = {name: choice.role for name, choice in choices.items()}
    entity = wishes.entity or roles.entity_of(by_column)
    elements = elements_of(by_column, entity)
    for name, element in elements.items():
        if element.role == "birth_date":
            elements[name] = replace(element, day_first=day_comes_first(columns[next(iter(element.columns))]))
    for name in wishes.elements:
        if name not in elements:
            raise unknown("element", name, elements)
    elements = _overridden(elements, wishes)
    filled = rows.standardise(elements) if elements else ()
    parts = [part for key in (*wishes.blocking, *wishes.always_same) for part in key]
    named = {*wishes.elements, *wishes.never_same, *parts, *(part.rpartition(":")[0] for part in parts)}
    elements = {name: element for name, element in elements.items() if name in filled or name in named}
    if not {element.role for element in elements.values()} - VAGUE:
        raise _no_usable_column(choices)
    generations = [name for name in elements if elements[name].role == "generation" and not wishes.priors]
    model = Model(
        entity,
        by_column,
        elements,
        dict(wishes.priors),
        tuple(wishes.blocking),
        wishes.threshold,
        tuple(wishes.always_same),
        tuple(dict.fromkeys([*wishes.never_same, *generations])),  # Jr is there to tell two people apart
        wishes.across_sources,
    )
    _require_known_parts(model)
    census = rows.census(model)
    only_categories = all(element.role in {"other", *VAGUE} for element in model.elements.values())
    if only_categories and 1 < census.records < rows.count / _ROWS_PER_CATEGORY and not wishes.roles:
        raise _no_usable_column(choices)
    return Fitted(_completed(model, rows, census, wishes), {name: one.reason for name, one in choices.items()})


def _overridden(elements: Mapping[str, Element], wishes: Wishes) -> dict[str, Element]:
    result = {}
    for name, element in elements.items():
        given = dict(wishes.elements.get(name, {}))
        if given.get("comparison") == "date" and element.role != "birth_date":
            raise WorkflowError(f"The element {quoted(name)} holds no dates.", "Give its column the role birth_date.")
        weights = {**element.weights}
        for kind, levels in given.pop("weights", {}).items():
            weights[kind] = {**weights.get(kind, {}), **levels}
        result[name] = replace(element, weights=weights, **given)
    return result


def _completed(model: Model, rows: Rows, census: Census, wishes: Wishes) -> Model:
    if model.priors and model.blocking:
        return model
    planner = Planner(model, rows.sample(model, learning.Draws.of(census, {})))
    draws = learning.Draws.of(census, {key: planner.cost(key) for key in planner.for_learning()})
    records = rows.sample(model, draws)
    sample = learning.sampled(model, records, census, draws)

    def weighed() -> Model:
        if model.priors:
            return model
        learned = learning.learned(model, census, sample)
        return replace(learned, elements=_overridden(learned.elements, wishes))

    if model.blocking:
        return weighed()
    whole, options = side_by_side(weighed, planner.options)
    matches = (Keys(model, records, side) for side in learning.likely_matches(Scorer(whole, records), sample))
    return replace(whole, blocking=planner.for_matching(options, *matches))


def _require_known_parts(model: Model) -> None:
    parts = [split_part(part, model)[0] for key in (*model.blocking, *model.always_same) for part in key]
    for name in [*parts, *model.never_same]:
        if name not in model.elements:
            raise unknown("element", name, model.elements)


def _no_usable_column(choices: Mapping[str, Choice]) -> DataError:
    left_out = [f"{quoted(name)}, since {one.reason}" for name, one in choices.items() if one.role == "ignore"]
    why = f" Left out: {'; '.join(left_out[:5])}{'; …' if left_out[5:] else '.'}" if left_out else ""
    return DataError(f"No column can show which rows are duplicates.{why}", _ROLES_HINT)
