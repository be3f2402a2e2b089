"""Gives each distinct address its match result, standard form and extra columns."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import NamedTuple

import pyarrow

from siftwell.contacts.addresses.candidates import Probe, Reference, as_table, probes
from siftwell.contacts.addresses.comparing import Fit, compare, postcode_key, words_of
from siftwell.contacts.addresses.parsing import parse
from siftwell.contacts.addresses.parts import SEPARATOR, Address
from siftwell.contacts.addresses.standard import PARTS, LetterCase, spell, unpack
from siftwell.contacts.addresses.typos import with_keywords_mended
from siftwell.contacts.addresses.words import Country, keys
from siftwell.sql.expr import Ref, cast, missing
from siftwell.sql.nodes import Join, Union, estimated_rows
from siftwell.sql.relation import Relation, Value
from siftwell.sql.routines import listed
from siftwell.sql.types import INTEGER, TEXT, Type

CORRECT = "Verified correct"
GOOD = "Good match"
PARTIAL = "Good premise partial"
TENTATIVE = "Tentative match"
UNMATCHED = "Unmatched"
COLUMNS = ("text", "result", "suggestion", *PARTS)
_ITSELF, _STREETS = 0, 1  # the first two of the wider searches


class _Candidate(NamedTuple):
    fit: Fit
    row: int
    address: Address


class Verdict(NamedTuple):
    result: str | None
    address: Address
    row: int | None = None  # the one that may lend its extra columns
    suggestion: Address | None = None


def verify(
    texts: Relation, reference: Reference, keep: Callable[[str, Relation], Relation], case: LetterCase
) -> Relation:
    """A row for each text, with the `COLUMNS` and then the reference's extra ones. `keep` computes rows once.

    Most addresses are settled by rows with the very same keys. Only the others pay for a wider search.
    """
    country, probe = reference.country, dict.fromkeys(Probe._fields, TEXT)
    kinds: dict[str, Value | Type] = {**dict.fromkeys(COLUMNS, TEXT), **reference.extras}
    texts = keep("addresses", texts)
    close = reference.same_keys(texts.applied(partial(_offers, country, False), probe))
    settled = keep("settled", close.applied(partial(_settled, country, case), kinds, by=["address"]))

    text, done = texts.columns["text"], settled.columns["text"]
    beside = Join(texts.node, settled.node, "LEFT", ((text.ref, done.ref),), frozenset([done.ref]))
    left = keep("left", Relation(beside, {"address": text}).where(missing(done)))
    if not estimated_rows(left.node):
        return settled
    offered = keep("offered", left.applied(partial(_offers, country, True), probe))
    searches = [left, reference.known_streets(offered), *reference.similar_keys(offered)]
    wide = _together(searches, close.columns, numbered_as="search")
    judged = keep("judged", wide.applied(partial(_judged, country, case), kinds, by=["address"]))
    return _together([settled, judged], settled.columns)


def _together(parts: Sequence[Relation], like: Mapping[str, Value], numbered_as: str | None = None) -> Relation:
    columns = {name: replace(value, expr=Ref()) for name, value in like.items()}
    cells = {value.ref: [cast(part.columns.get(name), value.type) for part in parts] for name, value in columns.items()}
    if numbered_as:
        columns[numbered_as] = Value(number := Ref(), INTEGER)
        cells[number] = [cast(index, INTEGER) for index in range(len(parts))]
    return Relation(Union(tuple(part.node for part in parts), cells), columns)


def _offers(country: Country, loosely: bool, texts: pyarrow.Table) -> pyarrow.Table:
    return as_table(
        probe
        for text in texts[0].to_pylist()
        for address in (_readings(text, country) if loosely else [parse(text, country)])
        for probe in probes(text, address, country, loosely=loosely)
    )


def _settled(country: Country, case: LetterCase, close: pyarrow.Table) -> pyarrow.Table:
    close = close.sort_by([("address", "ascending"), ("row", "ascending")])
    found = _Found(country, case)
    for text, group in _by_address(close, "row"):
        address = parse(text, country)
        candidates = _candidates(address, _first_places(group), country)
        if (
            candidates
            and not candidates[0].fit.doubtful
            and candidates[0].fit.distance == candidates[0].fit.inside == 0
        ):
            found.record(text, decide(address, candidates, country))
    return found.table(close.drop_columns(["address", "row", "text"]))


def _judged(country: Country, case: LetterCase, wide: pyarrow.Table) -> pyarrow.Table:
    wide = wide.sort_by([(name, "ascending") for name in ("address", "search", "row")])
    found = _Found(country, case)
    for text, group in _by_address(wide, "search"):
        real_words = {key for _, word, search in group if search == _STREETS for key in keys(word)}
        if rows := _first_places(one for one in group if one[2] not in (_ITSELF, _STREETS)):
            found.record(text, _best_verdict(text, rows, country, real_words))
        else:
            found.record(text, decide(parse(text, country), [], country))
    return found.table(wide.drop_columns(["address", "row", "text", "search"]))


class _Found:
    """Verdicts as columns, which is far smaller than an object for each."""

    def __init__(self, country: Country, case: LetterCase) -> None:
        self._spell: Callable[[Address], str] = lambda address: spell(address, country, case)
        self._texts: list[str] = []
        self._spelled: list[str] = []
        self._results: list[str | None] = []
        self._suggestions: list[str | None] = []
        self._rows: list[int | None] = []

    def record(self, text: str, verdict: Verdict) -> None:
        self._texts.append(text)
        self._results.append(verdict.result)
        self._rows.append(verdict.row)
        self._spelled.append(self._spell(verdict.address))
        suggestion = verdict.suggestion
        self._suggestions.append(self._spell(suggestion).split(SEPARATOR)[PARTS.index("full")] if suggestion else None)

    def table(self, extras: pyarrow.Table) -> pyarrow.Table:
        lent = [column.take(pyarrow.array(self._rows, pyarrow.int64())) for column in extras.columns]
        own = [pyarrow.array(cells, pyarrow.string()) for cells in (self._texts, self._results, self._suggestions)]
        return pyarrow.table([*own, *unpack(self._spelled), *lent], names=[*COLUMNS, *extras.column_names])


def _by_address(table: pyarrow.Table, further: str) -> Iterator[tuple[str, list[tuple[int, str, int]]]]:
    """For each address, the place in the table, the text and a further column of each of its rows."""
    batches = table.select(["address", "text", further]).to_batches(50_000)
    rows = (row for batch in batches for row in zip(*map(listed, batch.columns), strict=True))
    for address, group in groupby(enumerate(rows), lambda pair: pair[1][0]):
        yield address, [(place, text, more) for place, (_, text, more) in group]


def _first_places(rows: Iterable[tuple[int, str, int]]) -> dict[str, int]:
    places: dict[str, int] = {}
    for place, text, _ in rows:
        places.setdefault(text, place)
    return places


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
