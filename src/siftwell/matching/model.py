"""All that decides whether two records match. It holds no value of any record, so it can be shown and saved."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeAlias, get_args

Entity = Literal["people", "households", "organisations"]
Role = Literal[
    "full_name", "given_name", "middle_name", "family_name", "organisation",
    "birth_date", "birth_year", "birth_month", "birth_day", "gender", "identifier", "email", "phone",
    "street", "house_number", "postcode", "city", "region", "other", "ignore",
]  # fmt: skip
Comparison = Literal["exact", "name", "date", "code", "email", "street", "words"]
Level = Literal["exact", "typo", "variant", "similar", "partial", "different"]
Kind = Literal["same", "moved", "relatives", "neighbours", "namesakes", "lookalikes"]

LEVELS: tuple[Level, ...] = get_args(Level)
MISSING, EXACT, TYPO, VARIANT, SIMILAR, PARTIAL, DIFFERENT = range(len(LEVELS) + 1)
MATCHES: tuple[Kind, ...] = ("same", "moved")  # the other kinds of pair only look like matches

AREA = {"postcode", "city", "region"}
PLACE = AREA | {"street", "house_number"}
VAGUE = AREA | {"gender", "generation"}  # these alone cannot show that two records are one

Key: TypeAlias = tuple[str, ...]  # its parts are `element`, `element:start`, `element:end` or `element:word`


@dataclass(frozen=True)
class Element:
    """One thing that is compared, such as the family name in a column of whole names."""

    role: str
    comparison: Comparison
    columns: Mapping[str, Role]
    day_first: bool = True
    # In bits: how much likelier each level of agreement is for a kind of pair than for strangers.
    weights: Mapping[Kind, Mapping[Level, float]] = field(default_factory=dict)
    usual_frequency: float = 0  # in bits, of the values that the weights are for; rarer ones count for more

    def weight(self, kind: Kind, level: Level) -> float:
        if kind == "moved":
            return 0 if self.role in PLACE else self.weight("same", level)
        return self.weights.get(kind, {}).get(level, 0)


@dataclass(frozen=True)
class Model:
    entity: Entity
    roles: Mapping[str, Role]
    elements: Mapping[str, Element]
    priors: Mapping[Kind, float] = field(default_factory=dict)  # in bits: the odds of each kind against strangers
    blocking: tuple[Key, ...] = ()
    threshold: float = 0.5
    always_same: tuple[Key, ...] = ()
    never_same: tuple[str, ...] = ()
    across_sources: bool = False

    @property
    def wordy(self) -> list[str]:
        """The elements in which it matters how common each word is."""
        return [name for name, element in self.elements.items() if element.comparison in ("words", "street")]

    @property
    def swaps(self) -> list[tuple[str, str]]:
        """The pairs of elements whose values people put in each other's place."""
        by_role: dict[str, list[str]] = {}
        for name, element in self.elements.items():
            by_role.setdefault(element.role, []).append(name)
        names = [by_role[role][0] for role in ("given_name", "family_name") if role in by_role]
        groups = [names, *(by_role.get(role, []) for role in ("phone", "email", "street"))]
        return [(group[0], group[1]) for group in groups if len(group) > 1]
