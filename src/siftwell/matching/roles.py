"""Gives each column its role, in the light of the columns beside it."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
import pyarrow.compute as pc

from siftwell.matching import standardise, vocabulary
from siftwell.matching.arrays import Text, flags, in_parallel
from siftwell.matching.counts import words_of
from siftwell.matching.model import Entity, Role
from siftwell.matching.recognising import BY_VALUES, RANGES, Choice, Column, recognised

_MOST_OTHERS = 12
_JUST_NAME = ("name", "nom", "nombre", "nome", "naam")
_LETTERS = r"\pL{2}"


def inferred(columns: list[Column], given: Mapping[str, Choice], entity: Entity | None) -> dict[str, Choice]:
    table = _Table(columns, given, entity)
    table.find_date_parts()
    table.find_name_parts()
    table.settle_whole_names()
    table.find_any_name()
    table.leave_out_the_least()
    table.leave_out_repeats()
    table.leave_out_needless_titles()
    return table.choices


def entity_of(roles: Mapping[str, Role]) -> Entity:
    personal = {"given_name", "family_name", "full_name", "birth_date", "birth_year"} & set(roles.values())
    return "organisations" if "organisation" in roles.values() and not personal else "people"


class _Table:
    def __init__(self, columns: list[Column], given: Mapping[str, Choice], entity: Entity | None) -> None:
        self._columns, self._entity = columns, entity
        choices = in_parallel(lambda column: given.get(column.name) or recognised(column), columns)
        self.choices = {column.name: choice for column, choice in zip(columns, choices, strict=True)}

    def _having(self, *roles: Role) -> list[Column]:
        return [column for column in self._columns if self.choices[column.name].role in roles]

    def _open(self, *roles: Role) -> list[Column]:
        """Those that can still be given another role."""
        return [column for column in self._having(*roles) if not self.choices[column.name].settled]

    def find_date_parts(self) -> None:
        """Three columns side by side whose numbers are years, months and days are one date."""
        unknown = set(self._open("other"))
        for start in range(len(self._columns) - 2):
            three = [one for one in self._columns[start : start + 3] if one in unknown]
            three.sort(key=lambda one: (not one.within(*RANGES["birth_year"]), not one.within(*RANGES["birth_month"])))
            parts = list(zip(three, RANGES, strict=False))
            fitting = len(three) == 3 and all(one.within(*RANGES[role]) for one, role in parts)
            if fitting and not self._having("birth_date", *RANGES):
                self.choices |= {one.name: Choice(role, BY_VALUES) for one, role in parts}

    def find_name_parts(self) -> None:
        for further in self._open("given_name")[1:] + self._open("family_name")[1:]:
            if not further.mostly_filled:
                self.choices[further.name] = Choice("middle_name", "it holds further names")
        for given in self._having("given_name")[:1]:
            at = self._columns.index(given)
            for beside in self._columns[at + 1 : at + 2] + self._columns[at - 1 : at]:
                could_be = beside in self._open("other") and beside.share(r"^\D+$") > 0.9
                if could_be and beside.variety > 0.3 * given.variety and not self._having("family_name"):
                    self.choices[beside.name] = Choice("family_name", "its values, and its place by the given name")

    def settle_whole_names(self) -> None:
        """A `name` may be a person's, a part of one, an organisation's, or that of something beside the point."""
        unsure = self._open("full_name")
        unsure.sort(key=lambda column: (self._is_guessed(column), -column.spread.distinct))
        for column in unsure:
            self.choices[column.name].role = self._role_of_name(column, is_best=column is unsure[0])

    def _is_guessed(self, column: Column) -> bool:
        return self.choices[column.name].reason == BY_VALUES

    def _role_of_name(self, column: Column, *, is_best: bool) -> Role:
        given, family = self._having("given_name"), self._having("family_name")
        if bool(given) != bool(family) and (column.share(" ") < 0.5 or column.heading in _JUST_NAME):
            return "family_name" if given else "given_name"
        if not is_best or (given and family and column.known_given_names < 0.2):
            return "other"
        if given or family or self._having("birth_date", "birth_year", "gender"):
            return "full_name"
        if self._having("organisation"):
            return "full_name" if self._are_people(column) and not self._is_guessed(column) else "other"
        return "full_name" if self._are_people(column) else "organisation"

    def _are_people(self, column: Column) -> bool:
        if self._entity:
            return self._entity != "organisations"
        if column.share(rf"^{standardise.any_word(vocabulary.TITLES)}\.? ") > 0.3:
            return True
        if column.share(rf"\b{standardise.any_word(vocabulary.ORGANISATION_WORDS)}\b|&") > 0.12:
            return False
        whole_name = rf"^\D*\pL[,.]? +\pL\D*$|{standardise.UNSPACED_NAME}"
        return column.share(whole_name) > 0.8 and column.share(r"(?:\S+ +){5}") < 0.1

    def find_any_name(self) -> None:
        """Records are of something that has a name. It is the most varied column of words."""
        texts = [column for column in self._open("other") if column.share(_LETTERS) > 0.8]
        if texts and not self._having("full_name", "given_name", "family_name", "organisation"):
            best = max(texts, key=lambda column: column.spread.distinct)
            if best.share(" ") > 0.5:
                self.choices[best.name] = Choice("full_name" if self._are_people(best) else "organisation", BY_VALUES)

    def leave_out_repeats(self) -> None:
        """A column that only repeats others would have the same evidence counted twice."""
        parts: tuple[Role, ...] = ("given_name", "middle_name", "family_name")
        anywhere: tuple[Role, ...] = (*parts, "full_name", "organisation", "street", "city", "region", "other")
        searches: list[tuple[list[Column], tuple[Role, ...]]] = [
            (self._open("other"), anywhere),
            (self._open("full_name", *parts), parts),
        ]
        for suspects, roles in searches:
            for column in sorted(suspects, key=lambda one: (-one.share(" "), -self._columns.index(one))):
                others = [other.words for other in self._having(*roles) if other is not column]
                filled = flags(pc.not_equal(column.words, ""))
                if others and filled.sum() >= 2 and column.share(_LETTERS) > 0.5:
                    together = standardise.joined(*others, separator=" ").filter(filled)
                    if _repeated_share(column.words.filter(filled), together) > 0.9:
                        self.choices[column.name] = Choice("ignore", "it repeats other columns")

    def leave_out_needless_titles(self) -> None:
        for column in self._open("gender"):
            if column.holds_titles and len(self._having("gender")) > 1:
                self.choices[column.name] = Choice("ignore", "another column tells the gender")

    def leave_out_the_least(self) -> None:
        others = sorted(
            self._open("other"), key=lambda column: -column.spread.filled * np.log1p(column.spread.distinct)
        )
        for column in others[_MOST_OTHERS:]:
            self.choices[column.name] = Choice("ignore", f"{_MOST_OTHERS} other unrecognised columns tell more")


def _repeated_share(text: Text, others: Text) -> float:
    """Of the rows, those in which every word of the text is among the others."""
    (words, owners), (other_words, other_owners) = words_of(text), words_of(others)
    new = ~np.isin(words + owners.astype(np.uint64), other_words + other_owners.astype(np.uint64))
    return float(np.mean(np.bincount(owners, new, len(text)) == 0))
