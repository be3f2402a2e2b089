"""Values that probably stand for "not known". The engine finds the suspects; their column decides."""

from __future__ import annotations

from typing import TYPE_CHECKING

from siftwell.profiling.model import Frequency
from siftwell.profiling.scales import YEAR

if TYPE_CHECKING:
    from siftwell.profiling.census import Census
    from siftwell.profiling.spread import Spread

_WORDS = (
    r"n/?a|n\.a\.?|n/[dk]|nan|nat|null|nil|none|\(?(?:blank|empty|null|none)\)?|<(?:na|null)>|\\n|undefined|unk|unknown"
    r"|missing|tb[acd]|not (?:applicable|available|known|provided|set|specified|given)|no data|unspecified|xxx+"
    r"|#(?:n/a|value!|ref!|div/0!|name\?|num!|null!)"
)
_FILLERS = r"[-?.*_–—]+|0[-0 ./():]{3,}0|9[-9 ()]{5,}9|\(?000\) ?000-0000"
_NUMBERS = r"-(?:1|9+)(?:\.0+)?|99+(?:\.0+)?"
_DAYS = (
    "0001-01-01|1753-01-01|1800-01-01|1899-12-3[01]|190[014]-01-01|1970-01-01|2[09]99-12-31|9999-(?:01-01|09-09|12-31)"
)
# Of these, only dates start with a digit from 1 to 8. The census relies on that.
SUSPECT = rf"(?i:{_WORDS})|{_FILLERS}|{_NUMBERS}|(?:{_DAYS})(?:[T ](?:00:00|23:59)[0-9:.]*Z?)?"

MAY_BE_MEANT = ("none", "unknown", "missing", "unspecified")  # where common, these are answers like any other
_ALSO_NAMES = ("na", "nan", "nat", "nil", "unk", "tba", "tbc", "tbd", "null")
_SPIKE = 10  # times the usual frequency
_LEAST_SPIKE = 5
_MANY = 60  # different values: more than a list of choices has


def likely(written: Census, read: Census, spread: Spread | None) -> list[Frequency]:
    """`read` differs from `written` for a column in a local spelling."""
    found = [one for one, _, size in written.suspects if size is None and _is_stand_in(one, written)]
    if spread:
        suspects = [(one, size) for one, family, size in read.suspects if family == spread.family and size is not None]
        listed = {size for _, size in suspects}
        found += [one for one, size in suspects if _stands_apart(one, size, read, spread)]
        # Whatever it is, the furthest outlier is no accident if it keeps coming back.
        furthest = [side[0] for side in spread.outliers.values() if side]
        found += [one for one, size in furthest if size and size not in listed and _is_spike(one, read)]
    else:
        # Among codes, such as postcodes, only a run of nines says anything.
        nines = [one for one, _, size in written.suspects if size and one.value.strip().startswith("9999")]
        found += [one for one in nines if _is_spike(one, written)]
    return sorted(found, key=lambda one: (-one.rows, one.value))


def _is_spike(one: Frequency, census: Census) -> bool:
    usual = (census.rows() - one.rows) / max(census.distinct - 1, 1)
    return one.rows >= max(_SPIKE * usual, _LEAST_SPIKE)


def _is_stand_in(one: Frequency, census: Census) -> bool:
    """NA is Namibia among country codes, and Nat a name among names."""
    word = one.value.strip()
    if word.lower() not in _ALSO_NAMES or word in ("NULL", "null", "NaN", "NaT"):
        return True
    format = "".join("A" if letter.isupper() else "a" for letter in word)
    others = census.rows() - one.rows
    if word.upper() == word and (sum(rows for own, rows in _formats(census) if own == format) - one.rows) * 2 > others:
        return False
    names = word not in ("NA", "na") and (census.distinct > _MANY or census.distinct * 2 > census.rows())
    alike = sum(rows for own, rows in _formats(census) if own.startswith(format[:2]))
    return not names or (alike - one.rows) * 2 < others or _is_spike(one, census)


def _formats(census: Census) -> list[tuple[str, int]]:
    return [(one.format, one.rows) for one in census.formats]


def _stands_apart(one: Frequency, size: float, census: Census, spread: Spread) -> bool:
    """99 is an age like any other, but no answer on a scale from 1 to 5."""
    others = [stratum for stratum in census.strata if stratum.family == spread.family and not stratum.suspect]
    dated = spread.kind in ("date", "datetime")
    if not others:
        return dated
    low, high = min(other.low or 0 for other in others), max(other.high or 0 for other in others)
    gap = max(low - size, size - high)
    if dated:
        # Where only the year is known, every 1 January is common.
        suspects = {suspect.value for suspect, _, _ in census.suspects}
        next_commonest = next((other.rows for other in census.values if other.value not in suspects), 0)
        return gap > max(YEAR, (high - low) / 4) or (_is_spike(one, census) and one.rows > 2 * next_commonest)
    if size < 0:
        # Where nothing else is negative, -1 is more than the next number down only if it is common or alone.
        common = one.rows >= _LEAST_SPIKE and one.rows * census.distinct > 2 * census.rows() and census.distinct > 3
        return ((low >= 0 and (size < -1 or low >= 1 or common)) and high > 1) or gap > 2 * (high - low) > 0
    return census.distinct > 3 and size > 2 * high > 0
