"""Looks into a store: for the records like a given one, and for the pairs that most need a person's eye."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from siftwell.errors import unknown
from siftwell.matching import explaining
from siftwell.matching.arrays import Values, as_text, distinct, packed, places_in, unpacked
from siftwell.matching.blocking import Keys
from siftwell.matching.clustering import Links
from siftwell.matching.fitting import records_for
from siftwell.matching.scoring import Scorer, bits, probability
from siftwell.matching.store.contents import Contents, compared_columns
from siftwell.matching.store.decisions import Decided
from siftwell.matching.store.loading import standing
from siftwell.matching.store.revising import records_of
from siftwell.sql.relation import loosely, unique_names

_MOST_CANDIDATES = 5_000


def found(contents: Contents, wanted: Mapping[str, str], limit: int) -> pa.Table:
    """The records that the given values speak for, likeliest first. A few columns are enough."""
    model, columns = contents.model, compared_columns(contents.model)
    given = dict.fromkeys(columns, "")
    by_heading = {loosely(name): name for name in columns}
    for name, value in wanted.items():
        if name not in given and loosely(name) not in by_heading:
            raise unknown("compared column", name, columns)
        given[name if name in given else by_heading[loosely(name)]] = value

    def with_stored(rows: np.ndarray) -> Scorer:
        stored = contents.cells(rows, columns)
        cells = {name: pa.concat_arrays([as_text([given[name]]), as_text(stored[name])]) for name in columns}
        values = {name: Values.of(text) for name, text in cells.items()}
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
    shown = [
        *contents.cells(rows[best], contents.columns).items(),
        *standing(contents, rows[best]).items(),
        ("probability", pa.array(probability(odds[best]).round(4))),
        *(
            (f"{name} agreement", texts)
            for name, texts in explaining.evidence_columns(scorer, outcomes[:, best]).items()
        ),
    ]
    return pa.table([column for _, column in shown], unique_names(name for name, _ in shown))


def doubtful_pairs(contents: Contents, limit: int) -> pa.Table:
    """The pairs nearest to the threshold that no decision settles, nearest first."""
    decided = Decided.of(contents.decisions)
    groups = np.append(decided.groups, -1)[places_in(decided.keys, contents.keys[contents.links])]
    settled = (groups >= 0).all(axis=0) & ((groups[0] == groups[1]) | np.isin(packed(*groups), packed(*decided.apart)))
    open = np.flatnonzero(~settled & np.isfinite(contents.odds))
    open = open[np.argsort(np.abs(contents.odds[open] - bits(contents.model.threshold)), kind="stable")[:limit]]

    rows = distinct(contents.links[:, open].ravel())
    scorer, identities = Scorer(contents.model, records_of(contents, rows, decided)), contents.identities(rows)
    pairs = packed(*scorer.records.of_row[places_in(rows, contents.links[:, open])])
    links = Links(pairs, contents.odds[open], scorer.outcomes(*unpacked(pairs)))
    table = explaining.pairs_table(scorer, links, identities, contents.clusters[rows], identities.order())
    doubt = np.abs(table["probability"].to_numpy() - contents.model.threshold)
    return table.take(np.argsort(doubt, kind="stable"))
