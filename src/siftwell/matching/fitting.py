"""Makes a model for some columns. Whatever the user has not chosen is chosen here."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from siftwell.errors import DataError, WorkflowError, quoted, unknown
from siftwell.matching import learning, roles
from siftwell.matching.arrays import Array, Values, in_parallel
from siftwell.matching.blocking import split_part
from siftwell.matching.model import AREA, Element, Entity, Key, Kind, Model
from siftwell.matching.planning import Planner
from siftwell.matching.recognising import Choice, day_comes_first
from siftwell.matching.records import Frequencies, Records, elements_of, standardised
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
    records: Records
    reasons: Mapping[str, str]  # for the role of each column


def records_for(
    model: Model, columns: Mapping[str, Values], sources: Array, known: Frequencies, apart: Array | None = None
) -> Records:
    records = Records.of(_standardised(model.elements, columns), sources, apart)
    records.count_values(model.elements, known)
    return records


def _standardised(elements: Mapping[str, Element], columns: Mapping[str, Values]) -> dict[str, Values]:
    return dict(zip(elements, in_parallel(lambda one: standardised(one, columns), elements.values()), strict=True))


def fitted(columns: dict[str, Values], sources: Array, wishes: Wishes, apart: Array | None = None) -> Fitted:
    """It empties `columns` as soon as it can, to make room."""
    unnamed = {
        name: Choice("ignore", "the saved weights do not cover it", settled=True) for name in columns if wishes.priors
    }
    choices = roles.inferred(columns, unnamed | dict(wishes.roles), wishes.entity)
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
    rows = _standardised(elements, columns)
    columns.clear()
    parts = [part for key in (*wishes.blocking, *wishes.always_same) for part in key]
    named = {*wishes.elements, *wishes.never_same, *parts, *(part.rpartition(":")[0] for part in parts)}
    rows = {name: values for name, values in rows.items() if len(values.text) > 1 or name in named}
    if not {elements[name].role for name in rows} - {"gender", "generation", *AREA}:
        raise _no_usable_column(choices)
    generations = [name for name in rows if elements[name].role == "generation" and not wishes.priors]
    model = Model(
        entity,
        by_column,
        {name: elements[name] for name in rows},
        dict(wishes.priors),
        tuple(wishes.blocking),
        wishes.threshold,
        tuple(wishes.always_same),
        tuple(dict.fromkeys([*wishes.never_same, *generations])),  # Jr is there to tell two people apart
        wishes.across_sources,
    )
    _require_known_parts(model)
    records = Records.of(rows, sources, apart)
    only_categories = all(element.role in ("other", "gender", *AREA) for element in model.elements.values())
    if only_categories and 1 < len(records) < len(sources) / _ROWS_PER_CATEGORY and not wishes.roles:
        raise _no_usable_column(choices)
    records.count_values(model.elements)
    return Fitted(_completed(model, records, wishes), records, {name: one.reason for name, one in choices.items()})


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


def _completed(model: Model, records: Records, wishes: Wishes) -> Model:
    if model.priors and model.blocking:
        return model
    planner = Planner(model, records)
    sample = learning.sampled(model, records, planner.for_learning())
    if not model.priors:
        model = learning.learned(model, records, sample)
        model = replace(model, elements=_overridden(model.elements, wishes))
    if not model.blocking:
        model = replace(model, blocking=planner.for_matching(*learning.likely_matches(Scorer(model, records), sample)))
    return model


def _require_known_parts(model: Model) -> None:
    parts = [split_part(part, model)[0] for key in (*model.blocking, *model.always_same) for part in key]
    for name in [*parts, *model.never_same]:
        if name not in model.elements:
            raise unknown("element", name, model.elements)


def _no_usable_column(choices: Mapping[str, Choice]) -> DataError:
    left_out = [f"{quoted(name)}, since {one.reason}" for name, one in choices.items() if one.role == "ignore"]
    why = f" Left out: {'; '.join(left_out[:5])}{'; …' if left_out[5:] else '.'}" if left_out else ""
    return DataError(f"No column can show which rows are duplicates.{why}", _ROLES_HINT)
