"""From what was counted of a column to its figures."""

from __future__ import annotations

import datetime as dt
from collections import Counter
from dataclasses import dataclass
from decimal import Decimal

from siftwell.profiling import placeholders
from siftwell.profiling.census import Census, Family, Stratum
from siftwell.profiling.model import KINDS, ColumnProfile
from siftwell.profiling.scales import scale, size_text
from siftwell.profiling.spread import Spread, histogram
from siftwell.sql.types import TEXT, Type

_FAMILIES = {"number": Family.NUMBER, "date": Family.DATE, "time": Family.TIME, "boolean": Family.BOOLEAN}
_CODES = 0.01  # with more leading zeros or plus signs than this, digits are codes and not numbers


@dataclass
class Column:
    """One column of one part, while it is being profiled."""

    name: str
    stored: Type
    rows: int
    written: Census
    read: Census  # the same, or that of the values in plain spelling
    as_text: bool = False
    remark: str | None = None
    spread: Spread | None = None

    @property
    def meant_rows(self) -> int:
        """Those with a value that is neither blank nor a word for "not known"."""
        words = sum(one.rows for one in self.written.strata if one.suspect and one.family == Family.TEXT)
        return self.written.rows() - words - self.written.traits["blank"]

    @property
    def family(self) -> Family:
        if self.stored != TEXT:
            return _FAMILIES.get(self.stored.family, Family.TEXT)
        family = max(list(Family)[1:], key=self.read.rows)
        rows = self.read.rows(family)
        if self.as_text or not rows or rows * 2 <= self.meant_rows:
            return Family.TEXT
        if family is Family.NUMBER and self.read is self.written:
            wholes = [one for one in self.read.strata if self._kind(one) == "integer"]
            too_long = sum(one.rows for one in wholes if max(abs(Decimal(one.least)), abs(Decimal(one.most))) >= 2**63)
            if self.read.traits["digits"] + too_long > _CODES * rows:
                return Family.TEXT
        return family

    @property
    def kind(self) -> str:
        if self.stored != TEXT:
            return self.stored.kind
        if not self.written.strata:
            return "missing"
        family = self.family
        return (
            max((self._kind(one) for one in self.read.strata if one.family == family), key=KINDS.index, default="text")
            if family
            else "text"
        )

    def _kind(self, stratum: Stratum) -> str:
        format = (stratum.format or "").strip()
        if self.stored != TEXT:
            return self.stored.kind
        if stratum.family == Family.NUMBER:
            return "float" if "a" in format.lower() else "decimal" if "." in format else "integer"
        if stratum.family == Family.DATE:
            return "datetime" if ":" in format else "date"
        return Family(stratum.family).name.lower()

    def figures(self, top: int) -> ColumnProfile:
        written, present = self.written, self.written.rows()
        result = ColumnProfile(self.name, self.kind, self.rows, self.rows - present, written.distinct)
        if not present:
            return result
        kinds: Counter[str] = Counter()
        for stratum in self.read.strata:
            kinds[self._kind(stratum)] += stratum.rows
        result.types = {kind: kinds[kind] for kind in KINDS if kinds[kind]}
        result.most_common = written.values[:top]
        result.least_common = sorted(written.values, key=lambda one: one.rows)[:top]
        result.remark = self.remark
        if self.stored.family in ("list", "record"):
            return result
        result.blank = written.traits["blank"]
        result.padded = written.traits["padded"] - result.blank + written.lengths.get(0, 0)
        result.min, result.max = self._ends()
        result.min_length, result.max_length = min(written.lengths), max(written.lengths)
        result.mean_length = sum(length * rows for length, rows in written.lengths.items()) / present
        result.format_count, result.formats = written.format_count, written.formats[:top]
        result.placeholders = placeholders.likely(written, self.read, self.spread)
        if self.spread:
            self._add_spread(result, self.spread, top)
        else:
            lengths = scale(result.min_length, result.max_length, "integer")
            cells: Counter[int] = Counter()
            for length, rows in written.lengths.items():
                cells[int((length - lengths.edges[0]) // lengths.grid)] += rows
            result.histogram = histogram(cells, lengths, "integer")
        return result

    def _add_spread(self, result: ColumnProfile, spread: Spread, top: int) -> None:
        if spread.family is Family.NUMBER:
            result.mean, result.deviation = spread.steady_mean, spread.deviation
        quartiles = [size_text(size, spread.kind) for size in spread.quartiles]
        result.lower_quartile, result.median, result.upper_quartile = quartiles
        result.histogram_of, result.histogram = "value", spread.histogram
        result.outlier_rows, result.fences = spread.outlier_rows, spread.fences
        result.low_outliers, result.high_outliers = (
            [one for one, _ in spread.outliers[side][:top]] for side in (-1, 1)
        )

    def _ends(self) -> tuple[str, str]:
        """From the texts, since a float cannot hold every number."""
        if not self.spread:
            return min(one.least for one in self.written.strata), max(one.most for one in self.written.strata)
        family, texts = self.spread.family, []
        for one in self.read.strata:
            if one.family == family:
                with_exponent = family is Family.NUMBER and "a" in (one.format or "").lower()
                texts += [repr(one.low), repr(one.high)] if with_exponent else [one.least.strip(), one.most.strip()]
        if family is Family.NUMBER:
            texts.sort(key=lambda text: (Decimal(text), text))
        elif family is Family.DATE:
            texts.sort(key=lambda text: (dt.datetime.fromisoformat(text.removesuffix("Z")), text))
        else:
            texts.sort(key=lambda text: (text.zfill(5), text))
        return texts[0], texts[-1]
