"""Quartiles, deviation, histogram and outliers, from the sizes that the census has set aside."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, field

from siftwell.profiling.census import SCALE, Census, Family
from siftwell.profiling.model import Bin, Frequency
from siftwell.profiling.quartiles import quartiles
from siftwell.profiling.queries import Means, Slot, by_slot, grouped, least, picked, total, with_settings
from siftwell.profiling.scales import Scale, scale, size_text
from siftwell.sql.expr import call, case, cast, sql, when
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation, SortKey, Value
from siftwell.sql.types import FLOAT, INTEGER

_REACH = 1.5  # Tukey's: an outlier lies more than so many interquartile ranges outside the quartiles
_FENCE_NOISE = 1e-9  # so that rounding puts no value on a fence outside it
_SETTINGS = ("mean", "unit", "low_fence", "high_fence", "start", "end", "grid", "noise")


@dataclass
class Spread:
    """Of the values of one family in one slot."""

    family: Family
    kind: str
    rows: int
    low: float
    high: float
    mean: float
    quartiles: list[float] = field(default_factory=list)
    deviation: float | None = None
    histogram: list[Bin] = field(default_factory=list)
    outlier_rows: int = 0
    outliers: dict[int, list[tuple[Frequency, float]]] = field(default_factory=lambda: {-1: [], 1: []})

    @classmethod
    def of(cls, census: Census, family: Family, kind: str) -> Spread:
        strata = [stratum for stratum in census.strata if stratum.family == family]
        rows = census.rows(family)
        low, high = min(one.low or 0.0 for one in strata), max(one.high or 0.0 for one in strata)
        mean = math.fsum(one.scaled_sum or 0 for one in strata) / rows / SCALE
        return cls(family, kind, rows, low, high, min(max(mean, low), high))

    @property
    def fences(self) -> tuple[float, float]:
        """If half the values are the same, there is no telling what is far from them."""
        lower, _, upper = self.quartiles
        reach = _REACH * (upper - lower) * (1 + _FENCE_NOISE)
        return (max(lower - reach, self.low), min(upper + reach, self.high)) if reach else (self.low, self.high)

    @property
    def scale(self) -> Scale:
        return scale(*self.fences, self.kind)

    @property
    def unit(self) -> float:
        """Distances are squared in this unit, so that they neither overflow nor vanish."""
        return max(abs(self.low), abs(self.high)) or 1.0

    @property
    def steady_mean(self) -> float:
        """Without the digits that depend on the order of adding up."""
        size = math.hypot(self.mean / 2, (self.deviation or 0) / 2)
        return round(self.mean, 12 - math.floor(math.log10(size))) + 0.0 if size else 0.0


def measure(means: Means, name: str, sizes: Relation, spreads: Mapping[Slot, Spread], top: int) -> None:
    """Fill in the rest of each spread."""
    if not spreads:
        return
    ranges = {slot: (one.family.value, one.rows, one.low, one.high) for slot, one in spreads.items()}
    for slot, found in quartiles(means, name, sizes, ranges).items():
        spreads[slot].quartiles = found
    scales = {slot: spread.scale for slot, spread in spreads.items()}
    settings = (
        (*slot, one.family.value, one.mean, one.unit, *one.fences, on.edges[0], on.edges[-1], on.grid, on.noise)
        for (slot, one), on in zip(spreads.items(), scales.values(), strict=True)
    )
    scope = with_settings(means, sizes, _SETTINGS, settings)
    size, rows = sizes.columns["size"], sizes.columns["rows"]
    mean, unit, low_fence, high_fence, start, end, grid, noise = (scope.input.columns[key] for key in _SETTINGS)
    side = scope.let(case([(sql("({0} < {1})", size, low_fence), -1), (sql("({0} > {1})", size, high_fence), 1)], 0))
    offset = sql("floor(({0} / 2 - {1} / 2) / {2} * 2 + {3})", call("least", size, end), start, grid, noise)
    cell = Value(when(sql("({0} < {1})", size, start), -1, cast(offset, INTEGER)), INTEGER)
    distance = scope.let(sql("(({0} / 2 - {1} / 2) / {2} * 2)", size, mean, unit))
    placed = scope.relation({**sizes.columns, "cell": cell, "side": Value(side, INTEGER)}, ())
    cells = grouped(
        means.scope(placed),
        picked(placed, "cell"),
        rows=total(rows),
        outliers=total(when(sql("({0} <> 0)", side), rows)),
        squares=Value(sql("sum({0} * {0} * {1})", distance, rows), FLOAT),
        distances=Value(sql("sum({0} * {1})", distance, rows), FLOAT),
    )
    outliers = _furthest(means, placed.where(sql("({0} <> 0)", side)), top)
    counted, furthest = map(by_slot, (cells, outliers), means.ask((name, "spread"), Query(cells), Query(outliers)))

    for slot, spread in spreads.items():
        spread.outlier_rows = sum(row[2] for row in counted[slot])
        if spread.rows > 1:
            squares, drift = (math.fsum(row[index] for row in counted[slot]) for index in (3, 4))
            # The drift takes out the mean's rounding error, which matters where long numbers lie close together.
            deviation = spread.unit * math.sqrt(max(squares - drift**2 / spread.rows, 0) / (spread.rows - 1))
            spread.deviation = float(f"{deviation:.12g}") if math.isfinite(deviation) else None
        spread.histogram = histogram({row[0]: row[1] for row in counted[slot]}, scales[slot], spread.kind)
        for _, outside, at, times, text in sorted(furthest[slot]):
            value = text.strip() if text else size_text(at, spread.kind)
            spread.outliers[outside].append((Frequency(value, times), at))


def _furthest(means: Means, outliers: Relation, top: int) -> Relation:
    own = outliers.columns
    merged = grouped(
        means.scope(outliers), picked(outliers, "side", "size"), rows=total(own["rows"]), value=least(own["value"])
    )
    scope = means.scope(merged)
    distance = SortKey(scope.let(sql("({0} * {1})", own["size"], own["side"])), descending=True)
    rank = scope.rank(picked(merged, "side").values(), [distance])
    ranked = scope.relation({**picked(merged), "rank": Value(rank, INTEGER), **merged.columns})
    return ranked.where(sql("({0} <= {1})", rank, top))


def histogram(cells: Mapping[int, int], scale: Scale, kind: str) -> list[Bin]:
    """From the rows in each cell of the scale's grid. Cell -1 is all that lies before it."""
    edges, grid = scale
    starts = [round(edge / grid - edges[0] / grid) for edge in edges]
    rows = [0] * (len(edges) + 1)
    for cell, count in cells.items():
        rows[bisect_right(starts, cell)] += count
    texts = [None, *(size_text(edge, kind) for edge in edges), None]
    bins = [Bin(*ends) for ends in zip(texts, texts[1:], rows, strict=False)]
    return [one for one in bins if one.rows or (one.start and one.end)]
