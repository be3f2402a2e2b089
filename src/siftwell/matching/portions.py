"""What a cluster's executors do, each with a portion of a large input, and how their results are put together.

A table of records has a fingerprint, a number of copies, a source's hash and then the text of each element.
Hashes travel as signed numbers. No result depends on how the rows are shared out.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pyarrow as pa

from siftwell.matching.arrays import Array, Values, as_text, hashed, numbered, packed, places_in, prints_of, unpacked
from siftwell.matching.blocking import Blocks, Keys
from siftwell.matching.cells import Cells
from siftwell.matching.clustering import Links
from siftwell.matching.counts import RARE, Census, Frequencies, Spread, Tally, word_counts
from siftwell.matching.learning import Draws
from siftwell.matching.linking import keys_of, linked
from siftwell.matching.model import Element, Key, Model
from siftwell.matching.recognising import SAMPLED, lowest
from siftwell.matching.records import Records, all_standardised, contents_of, last_print
from siftwell.matching.scoring import Scorer

RECORD = ("fingerprint", "copies", "origin")
COUNTS = ("of", "hash", "count", "times", "text")  # of one value, or with the hash 0 of `times` values
KEYED = ("key", "hash")  # before the columns of a record


def _table(columns: Iterable[Array | pa.Array | pa.ChunkedArray]) -> pa.Table:
    given = [one.astype(np.int64) if isinstance(one, np.ndarray) and one.dtype.kind in "iu" else one for one in columns]
    return pa.table(given, [f"f{number}" for number in range(len(given))])


def _hashes(column: pa.ChunkedArray) -> Array:
    hashes: Array = column.to_numpy().view(np.uint64)
    return hashes


def _values(names: Iterable[str], columns: Sequence[pa.ChunkedArray]) -> dict[str, Values]:
    return {name: Values.of(as_text(column)) for name, column in zip(names, columns, strict=True)}


def _counts(of: int, hashes: Array, counts: Array, shown: pa.Array | None = None) -> pa.Table:
    """`shown` has the text of the first values."""
    known = as_text([]) if shown is None else shown
    text = pa.concat_arrays([known, pa.nulls(len(hashes) - len(known), known.type)])
    return _table([np.full(len(hashes), of), hashes, counts, np.ones_like(counts), text])


def counted_cells(rows: pa.Table) -> pa.Table:
    columns = map(Cells.of, rows.columns)
    return pa.concat_tables(
        _counts(of, values.hashes[1:], values.counts[1:], *values.at(values.examples[:SAMPLED]))
        for of, values in enumerate(columns)
    )


def counted_elements(model: Model, rows: pa.Table) -> pa.Table:
    """The values of each element, and then the words of some."""
    elements = _values(model.elements, rows.columns[len(RECORD) :])
    counts = [(values.hashes[1:], values.counts[1:]) for values in elements.values()]
    counts += [word_counts(elements[name]) for name in model.wordy]
    return pa.concat_tables(_counts(of, *found) for of, found in enumerate(counts))


def lowest_values(counts: pa.Table) -> pa.Table:
    of, hashes = counts["of"].to_numpy(), _hashes(counts["hash"])
    kept = np.zeros(len(counts), bool)
    for column in np.unique(of):
        rows = np.flatnonzero((of == column) & (hashes != 0))
        kept[rows[lowest(hashes[rows])]] = True
    return _condensed(counts, kept)


def common_values(counts: pa.Table) -> pa.Table:
    return _condensed(counts, counts["count"].to_numpy() > RARE)


def _condensed(counts: pa.Table, kept: Array) -> pa.Table:
    """Of the other values there stays only how many have each count."""
    of, count, times = counts.filter(~kept).group_by(["of", "count"]).aggregate([("times", "sum")]).columns
    rest = [of, np.zeros(len(of), np.int64), count, times, pa.nulls(len(of), counts["text"].type)]
    return pa.concat_tables([_table(counts.filter(kept).columns), _table(rest)])


def counts_of(counts: pa.Table, of: int) -> tuple[Spread, pa.Table]:
    """Also the values that are listed singly, in the order of their hashes."""
    own = counts.filter(counts["of"].to_numpy() == of)
    single = own.filter(own["hash"].to_numpy() != 0)
    return Spread(own["count"].to_numpy(), own["times"].to_numpy()), single.take(np.argsort(_hashes(single["hash"])))


def census_of(model: Model, counts: pa.Table, records: int, copied: int) -> Census:
    spreads, tallies = [], []
    for of in range(len(model.elements) + len(model.wordy)):
        spread, common = counts_of(counts, of)
        spreads.append(spread)
        tallies.append(Tally.of(_hashes(common["hash"]), common["count"].to_numpy()))
    words = dict(zip(model.wordy, tallies[len(model.elements) :], strict=True))
    frequencies = Frequencies(records, dict(zip(model.elements, tallies, strict=False)), words)
    return Census(frequencies, dict(zip(model.elements, spreads, strict=False)), copied)


def sampled_cells(by: Sequence[int], rows: pa.Table) -> pa.Table:
    """The rows that may be in the sample, each after its rank."""
    prints = prints_of([Cells.of(rows.column(number)) for number in by])
    chosen = lowest(prints)
    return _table([prints[chosen] >> 1, *rows.take(chosen).columns])


def standardised(elements: Mapping[str, Element], columns: Sequence[str], rows: pa.Table) -> pa.Table:
    """The last columns, which have these names, give way to the elements."""
    found = all_standardised(elements, dict(zip(columns, map(Cells.of, rows.columns[-len(columns) :]), strict=True)))
    return _table([*rows.columns[: -len(columns)], *(values.row_text for values in found.values())])


def printed(model: Model, rows: pa.Table) -> pa.Table:
    """Each row gains its fingerprint and its source's hash. It has its source first, and its elements last."""
    origins = hashed(as_text(rows.column(0))) * model.across_sources
    contents = contents_of(_values(model.elements, rows.columns[-len(model.elements) :]))
    return _table([contents + origins, origins, *rows.columns])


def records_in(model: Model, frequencies: Frequencies, rows: pa.Table) -> Records:
    elements = _values(model.elements, rows.columns[-len(model.elements) :])
    return Records.of(elements, _hashes(rows["origin"])).with_frequencies(frequencies)


def leading(draws: Draws, rows: pa.Table) -> pa.Table:
    """The records that learning needs whatever their keys are."""
    prints, copied = _hashes(rows["fingerprint"]), rows["copies"].to_numpy() > 1
    return rows.filter((prints <= last_print(draws.random)) | (copied & (prints <= last_print(draws.copied))))


def keyed(model: Model, frequencies: Frequencies, shares: Sequence[tuple[Key, float]], rows: pa.Table) -> pa.Table:
    """A record once for each key that it has, if it is in that key's leading share."""
    records = records_in(model, frequencies, rows)
    keys, row_of, parts = Keys(model, records), np.argsort(records.of_row), []
    for number, (key, share) in enumerate(shares):
        hashes = keys(key, records.leading(share))
        at = np.flatnonzero(hashes)
        parts.append(_table([np.full(len(at), number), hashes[at], *rows.take(row_of[at]).columns]))
    return pa.concat_tables(parts)


def sharing(rows: pa.Table) -> pa.Table:
    """The keyed records that are not alone in their block."""
    members = Blocks.of(_hashes(rows["hash"]) + rows["key"].to_numpy().astype(np.uint64)).members
    return rows.drop_columns(list(KEYED)).take(members)


def sample_of(model: Model, frequencies: Frequencies, rows: pa.Table) -> Records:
    """A record may be listed several times. One that has copies is to have two rows."""
    once = numbered(_hashes(rows["fingerprint"]))[1]
    return records_in(model, frequencies, rows.take(np.append(once, once[rows["copies"].to_numpy()[once] > 1])))


def link_shares(model: Model) -> list[tuple[Key, float]]:
    """Within one source, identical rows are one record already."""
    return [(key, float(bool(key) or model.across_sources)) for key in keys_of(model)]


def links(model: Model, frequencies: Frequencies, rows: pa.Table) -> pa.Table:
    """From whole blocks of keyed records: two fingerprints, the outcome in each element, and the odds."""
    records = records_in(model, frequencies, rows)
    paired_by = np.zeros((len(keys_of(model)), len(records)), bool)
    paired_by[rows["key"].to_numpy(), records.of_row] = True
    found = linked(Scorer(model, records), paired_by=paired_by)
    ends = (records.fingerprints[side] for side in unpacked(found.pairs))
    return _table([*ends, *found.outcomes, found.odds.astype(np.float64)])


def links_among(records: Records, found: pa.Table) -> Links:
    left, right, *outcomes, odds = found.columns
    pairs = packed(*(places_in(records.fingerprints, _hashes(side)) for side in (left, right)))
    rows = np.stack([column.to_numpy().astype(np.uint8) for column in outcomes])
    return Links(pairs, odds.to_numpy().astype(np.float32), rows).only(np.argsort(pairs))
