"""What is believed before the data is seen. A few rows leave these beliefs much as they are; many overrule them."""

from __future__ import annotations

import numpy as np

from siftwell.matching.arrays import Array
from siftwell.matching.model import AREA, LEVELS, PLACE, Comparison, Element, Entity, Kind

_NAMES = {"given_name", "middle_name", "family_name", "generation", "gender"}

# Some pairs agree in several elements for one reason, which must be counted once. These are the roles in which each
# such kind may agree more than strangers do. In every other role it is taken to be as strangers are.
SHARED: dict[Entity, dict[Kind, set[str]]] = {
    "people": {
        "relatives": PLACE | {"family_name", "phone", "email", "organisation", "other"},
        "neighbours": AREA | {"street", "phone", "organisation", "other"},
        "namesakes": _NAMES | {"email"},
    },
    "households": {
        "neighbours": AREA | {"street", "organisation", "other"},
        "namesakes": {"family_name", "email"},
    },
    "organisations": {
        "relatives": PLACE | {"phone", "other"},
        "neighbours": AREA | {"street", "other"},
        "namesakes": _NAMES | AREA | {"organisation", "phone", "email", "other"},
    },
}

# Those of these that have few values may go together in any way, as do the columns that only one source fills.
CATEGORIES = AREA | {"other", "gender", "generation"}

# How often strangers have the same value.
_COINCIDENCE = {
    "given_name": 5e-3, "middle_name": 2e-2, "family_name": 1e-3, "generation": 0.5, "organisation": 2e-4,
    "birth_date": 1e-4, "gender": 0.5, "identifier": 1e-6, "email": 1e-6, "phone": 1e-5, "street": 1e-4,
    "house_number": 2e-2, "postcode": 2e-3, "city": 3e-2, "region": 0.3, "other": 5e-2,
}  # fmt: skip
# For the levels typo, variant, similar and partial: their shares among matches, and among strangers.
_NEAR: dict[Comparison, tuple[list[float], list[float]]] = {
    "exact": ([0, 0, 0, 0], [0, 0, 0, 0]),
    "name": ([0.08, 0.05, 0.03, 0.01], [1e-3, 2e-3, 4e-3, 2e-2]),
    "date": ([0.06, 0.01, 0.02, 0.01], [2e-3, 2e-4, 3e-3, 4e-2]),
    "code": ([0.06, 0.01, 0.02, 0], [1e-3, 1e-5, 5e-3, 0]),
    "email": ([0.06, 0.03, 0.02, 0.01], [1e-5, 2e-5, 1e-4, 3e-4]),
    "street": ([0.1, 0.1, 0.04, 0.02], [1e-4, 1e-4, 1e-3, 5e-3]),
    "words": ([0.08, 0.1, 0.06, 0.04], [2e-4, 5e-4, 2e-3, 2e-2]),
}
# How often the two records of a match have nothing alike.
_CHANGED = {"given_name": 0.004, "birth_date": 0.005, "identifier": 0.01, "organisation": 0.02, "family_name": 0.03,
            "gender": 0.004, "generation": 0.01, "email": 0.15, "phone": 0.15, "other": 0.3}  # fmt: skip
_SAME_STREET = [0.035, 0.005, 0.005, 0.35, 0.55, 0.055]  # for each level: mostly, only the number differs
_CHANGED_IN_HOUSEHOLD = {"family_name": 0.2, "email": 0.6, "phone": 0.5, "street": 0.01}  # its members have their own
# For the levels from exact on: the shares of pairs that no data tells from matches with an error.
_ALSO: dict[tuple[Kind, str], list[float]] = {
    ("relatives", "birth_date"): [0.025],  # twins
    ("relatives", "given_name"): [0.05, 0.008, 0.005, 0.008, 0.02],  # named after each other, or alike
    ("relatives", "organisation"): [0, 0, 0, 0.01, 0.03],  # sister companies
    ("neighbours", "organisation"): [0, 0, 0, 0.01, 0.03],  # named after one place
}


def also_among(kind: Kind, element: Element) -> Array:
    shares = _ALSO.get((kind, element.role), [])
    return np.array(shares + [0] * (len(LEVELS) - len(shares)), float)


def among_matches(element: Element, entity: Entity) -> Array:
    """The share of each level."""
    near, changed = _NEAR[element.comparison][0], _CHANGED.get(element.role, 0.05)
    if entity == "households":
        changed = _CHANGED_IN_HOUSEHOLD.get(element.role, changed)
    return np.array([1 - sum(near) - changed, *near, changed])


def among_strangers(element: Element) -> Array:
    near, equal = _NEAR[element.comparison][1], _COINCIDENCE[element.role]
    return np.array([equal, *near, 1 - sum(near) - equal])


def among(kind: Kind, element: Element, entity: Entity) -> Array:
    """For an element that this kind of pair may share."""
    role = element.role
    if kind == "neighbours" and element.comparison == "street":
        return np.asarray(0.7 * among_strangers(element) + 0.3 * np.array(_SAME_STREET))
    if kind == "relatives":
        share = {"email": 0.1, "phone": 0.4, "other": 0.9, "organisation": 0.1, "family_name": 0.8}.get(role, 1)
    elif kind == "neighbours":
        share = {"city": 0.9, "region": 1, "postcode": 0.3, "other": 0.3}.get(role, 0.01)
    elif kind == "namesakes":
        share = {
            "email": 0.01,
            "phone": 0.3,
            "postcode": 0.1,
            "middle_name": 0.1,
            "city": 0.1,
            "region": 0.1,
            "other": 0.3,
        }.get(role, 1)
    else:
        share = 0.5 if kind == "lookalikes" else 1
    return share * among_matches(element, entity) + (1 - share) * among_strangers(element)
