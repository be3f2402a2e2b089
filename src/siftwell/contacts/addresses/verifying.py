"""Gives each distinct address its match result, standard form and extra columns."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple, Protocol

import pyarrow

from siftwell.contacts.addresses.candidates import Reference, probes
from siftwell.contacts.addresses.comparing import Fit, compare, postcode_key, words_of
from siftwell.contacts.addresses.parsing import parse
from siftwell.contacts.addresses.parts import SEPARATOR, Address
from siftwell.contacts.addresses.standard import PARTS, LetterCase, spell, unpack
from siftwell.contacts.addresses.typos import with_keywords_mended
from siftwell.contacts.addresses.words import Country, keys
from siftwell.engines import Answer
from siftwell.sql.planner import Query

CORRECT = "Verified correct"
GOOD = "Good match"
PARTIAL = "Good premise partial"
TENTATIVE = "Tentative match"
UNMATCHED = "Unmatched"
COLUMNS = ("text", "result", "suggestion", *PARTS)


class Ask(Protocol):
    def __call__(self, key: Hashable, *queries: Query) -> list[Answer]: ...


class _Candidate(NamedTuple):
    fit: Fit
    row: int
    address: Address


class Verdict(NamedTuple):
    result: str | None
    address: Address
    row: int | None = None  # the one that may lend its extra columns
    suggestion: Address | None = None


def verify(texts: list[str], reference: Reference, ask: Ask, case: LetterCase) -> pyarrow.Table:
    """A row for each text, with the `COLUMNS` and then the reference's extra ones.

    Most addresses are settled by rows with the very same keys. Only the others pay for a wider search.
    """
    country = reference.country
    found = _Found(len(texts), country, case)

    def addresses(positions: Collection[int]) -> Iterator[tuple[int, Address]]:
        return ((position, parse(texts[position], country)) for position in positions)

    offered = (one for pair in addresses(range(len(texts))) for one in probes(*pair, country, loosely=False))
    close = ask("same keys", reference.same_keys(offered))[0].arrow()
    for position, rows in _by_address(close, 0):
        address = parse(texts[position], country)
        candidates = _candidates(address, rows, country)
        if (
            candidates
            and not candidates[0].fit.doubtful
            and candidates[0].fit.distance == candidates[0].fit.inside == 0
        ):
            found.record(position, decide(address, candidates, country))

    tables = [close]
    if left := found.open_positions():
        loose = [
            probe
            for position in left
            for address in _readings(texts[position], country)
            for probe in probes(position, address, country, loosely=True)
        ]
        *wide, streets = ask("similar keys", *reference.similar_keys(loose), reference.known_streets(loose))
        tables.append(pyarrow.concat_tables(answer.arrow() for answer in wide).sort_by("address"))
        real_words: dict[int, set[str]] = {}
        for position, word in streets.rows():
            real_words.setdefault(position, set()).update(keys(word))
        for position, rows in _by_address(tables[1], close.num_rows):
            found.record(position, _best_verdict(texts[position], rows, country, real_words.get(position, ())))
        for position, address in addresses(found.open_positions()):
            found.record(position, decide(address, [], country))

    extras = pyarrow.concat_tables(tables).drop_columns(["address", "text"])
    lent = [column.take(pyarrow.array(found.rows, pyarrow.int64())) for column in extras.columns]
    own = [pyarrow.array(cells, pyarrow.string()) for cells in (texts, found.results, found.suggestions)]
    return pyarrow.table([*own, *unpack(found.spelled), *lent], names=[*COLUMNS, *extras.column_names])


class _Found:
    """Verdicts as columns, which is far smaller than an object for each."""

    def __init__(self, count: int, country: Country, case: LetterCase) -> None:
        self._spell: Callable[[Address], str] = lambda address: spell(address, country, case)
        self.spelled = [""] * count
        self.results: list[str | None] = [None] * count
        self.suggestions: list[str | None] = [None] * count
        self.rows: list[int | None] = [None] * count

    def record(self, position: int, verdict: Verdict) -> None:
        self.results[position], self.rows[position] = verdict.result, verdict.row
        self.spelled[position] = self._spell(verdict.address)
        if verdict.suggestion:
            self.suggestions[position] = self._spell(verdict.suggestion).split(SEPARATOR)[PARTS.index("full")]

    def open_positions(self) -> list[int]:
        return [position for position, spelled in enumerate(self.spelled) if not spelled]


def _by_address(table: pyarrow.Table, first_row: int) -> Iterator[tuple[int, dict[str, int]]]:
    """For each address, the texts of its candidates and the first row that has each."""
    batches = table.select(["address", "text"]).to_batches(50_000)
    pairs = (pair for batch in batches for pair in zip(*batch.to_pydict().values(), strict=True))
    numbered = ((position, text, row) for row, (position, text) in enumerate(pairs, first_row))
    for position, group in groupby(numbered, itemgetter(0)):
        rows: dict[str, int] = {}
        for _, text, row in group:
            rows.setdefault(text, row)
        yield position, rows


def _readings(text: str, country: Country) -> list[Address]:
    return list(dict.fromkeys([parse(text, country), parse(with_keywords_mended(text, country), country)]))


def _best_verdict(text: str, rows: dict[str, int], country: Country, real_words: Collection[str]) -> Verdict:
    written, *mended = _readings(text, country)
    verdict = decide(written, _candidates(written, rows, country, real_words), country)
    for address in mended if verdict.result not in (CORRECT, GOOD) else ():
        other = decide(address, _candidates(address, rows, country, real_words), country)
        if other.result in (CORRECT, GOOD):
            return other._replace(result=GOOD)
    return verdict


def _candidates(
    given: Address, rows: dict[str, int], country: Country, real_words: Collection[str] = ()
) -> list[_Candidate]:
    """Best first. `real_words` of the address start a street in its postcode, and so are no typing errors."""
    candidates = []
    for text, row in rows.items():
        known = parse(text, country)
        if fit := compare(given, known, country):
            if fit.misspelt and any(word in keys(given.street) and word not in words_of(known) for word in real_words):
                fit = fit._replace(doubtful=True)
            candidates.append(_Candidate(fit, row, known))
    return sorted(candidates)


def decide(given: Address, candidates: Sequence[_Candidate], country: Country) -> Verdict:
    if not candidates:
        return Verdict(UNMATCHED if any(given) else None, given)
    (fit, row, known), *others = candidates
    near = [other for other in others if other.fit[:2] == fit[:2]]
    if fit.doubtful or any(_building(other.address, country) != _building(known, country) for other in near):
        return Verdict(TENTATIVE, given, suggestion=known)

    # What the reference leaves empty is kept from the address.
    same_zip = given.postcode.startswith(known.postcode)
    merged = known._replace(
        name=known.name or given.name,
        box=known.box or given.box,
        locality=known.locality if known.city else given.locality,
        city=known.city or given.city,
        state=known.state or given.state,
        postcode=given.postcode if same_zip else known.postcode,
    )
    rivals = any(other.fit == fit and keys(other.address.name) != keys(known.name) for other in near)
    if fit.inside or rivals:
        partial = merged._replace(name=given.name if known.number else known.name, unit=given.unit)
        return Verdict(PARTIAL, partial, row if fit.inside == 1 and not rivals else None)
    return Verdict(CORRECT if fit.exact and same_zip else GOOD, merged, row)


def _building(address: Address, country: Country) -> Hashable:
    name = () if address.number or address.box else keys(address.name)
    place = postcode_key(address.postcode, country) or keys(f"{address.city} {address.state}")
    return name, address.number, keys(address.street), address.box, place
