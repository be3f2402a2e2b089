"""Finds the records of a store that are like a given one."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from siftwell.errors import unknown
from siftwell.matching import explaining
from siftwell.matching.arrays import Array, as_text
from siftwell.matching.blocking import Keys
from siftwell.matching.cells import Cells
from siftwell.matching.fitting import records_for
from siftwell.matching.scoring import Scorer, probability
from siftwell.matching.store.contents import Contents, compared_columns
from siftwell.matching.store.loading import standing
from siftwell.matching.store.reviewing import StoredRecord, stored_records
from siftwell.sql.relation import loosely, unique_names

_MOST_CANDIDATES = 5_000


@dataclass(frozen=True)
class Hit:
    record: StoredRecord
    probability: float


def hits(contents: Contents, wanted: Mapping[str, str], limit: int) -> list[Hit]:
    rows, chances, _ = _likest(contents, wanted, limit)
    return list(map(Hit, stored_records(contents, rows), chances.tolist()))


def found(contents: Contents, wanted: Mapping[str, str], limit: int) -> pa.Table:
    rows, chances, evidence = _likest(contents, wanted, limit)
    shown = [
        *contents.cells(rows, contents.columns).items(),
        *standing(contents, rows).items(),
        ("probability", pa.array(chances)),
        *((f"{name} agreement", texts) for name, texts in evidence.items()),
    ]
    return pa.table([column for _, column in shown], unique_names(name for name, _ in shown))


def _likest(contents: Contents, wanted: Mapping[str, str], limit: int) -> tuple[Array, Array, dict[str, pa.Array]]:
    """The rows that the given values speak for, likeliest first, with their probabilities and the evidence."""
    model, columns = contents.model, compared_columns(contents.model)
    given = dict.fromkeys(columns, "")
    by_heading = {loosely(name): name for name in columns}
    for name, value in wanted.items():
        if name not in given and loosely(name) not in by_heading:
            raise unknown("compared column", name, columns)
        given[name if name in given else by_heading[loosely(name)]] = value

    def with_stored(rows: Array) -> Scorer:
        stored = contents.cells(rows, columns)
        cells = {name: pa.concat_arrays([as_text([given[name]]), as_text(stored[name])]) for name in columns}
        values = {name: Cells.of(text) for name, text in cells.items()}
        return Scorer(model, records_for(model, values, np.zeros(len(rows) + 1, np.uint64), contents.frequencies))

    # The candidates are the rows that agree in the most, and the rarest, parts.
    keys, promise = Keys(model, with_stored(np.zeros(0, np.int64)).records), np.zeros(len(contents.clusters))
    for part in {*model.elements, *(part for key in model.blocking for part in key)}:
        if hash := keys.part(part).astype(np.uint32)[0]:
            agreeing = np.flatnonzero((contents.part(part) == hash) & contents.alive)
            promise[agreeing] += np.log1p(len(promise) / max(len(agreeing), 1))
    rows = np.flatnonzero(promise)
    rows = rows[np.argsort(-promise[rows], kind="stable")[: max(_MOST_CANDIDATES, limit)]]

    scorer = with_stored(rows)
    theirs = scorer.records.of_row[1:]
    ours = np.full(len(rows), scorer.records.of_row[0])
    outcomes = scorer.outcomes(ours, theirs)
    odds, evidence = scorer.judged(ours, theirs, outcomes), scorer.evidence(outcomes)[:, scorer.kinds.index("same")]
    best = np.lexsort([rows, -odds])
    best = best[evidence[best] > 0][:limit]
    return rows[best], probability(odds[best]).round(4), explaining.evidence_columns(scorer, outcomes[:, best])
