"""The values that people meant, in formats that store every number as a float."""

from __future__ import annotations

import datetime as dt
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from siftwell.formats.blocks import in_parallel
from siftwell.formats.memory import Column
from siftwell.sql.relation import Role

SURE_DIGITS = 15  # any number of so many digits survives being a float
_SHORT_DIGITS = 12
_LONGEST_PLAIN = 24


def number_column(heading: str, floats: pa.Array | pa.ChunkedArray) -> Column:
    """Integers if all are whole; otherwise each in the fewest digits that mean it."""
    try:
        if (pc.max(pc.abs(floats)).as_py() or 0) < 2**53:
            return Column(heading, pc.cast(floats, pa.int64()))
    except pa.ArrowInvalid:
        pass
    parts = floats.chunks if isinstance(floats, pa.ChunkedArray) else [floats]
    return Column(heading, pa.chunked_array(list(in_parallel(number_texts, parts)), pa.string()), Role.PLAIN)


def number_texts(floats: pa.Array) -> pa.Array:
    texts = pc.cast(floats, pa.string())
    scientific = pc.match_substring(texts, "e").fill_null(False)
    plain = [_plain(text) for text in texts.filter(scientific).to_pylist()]
    return pc.replace_with_mask(texts, scientific, pa.array(plain, pa.string())) if plain else texts


def _plain(text: str) -> str:
    plain = format(Decimal(text), "f")
    return plain if len(plain) <= _LONGEST_PLAIN else text


def duration_text(duration: dt.timedelta) -> str:
    """As a clock whose hours go on past 24, since there is no type for it."""
    minutes, rest = divmod(abs(duration), dt.timedelta(minutes=1))
    seconds = f"{rest.total_seconds():09.6f}".rstrip("0").rstrip(".")
    return f"{'-' * (duration.days < 0)}{minutes // 60:02}:{minutes % 60:02}:{seconds}"


def without_noise(floats: pa.Array) -> pa.Array:
    """A spreadsheet stores 19.99 * 3 as 59.96999999999999 and shows 59.97.

    A column of short numbers loses such noise. One with really long numbers keeps every digit.
    """
    values = floats.to_numpy(zero_copy_only=False)
    with np.errstate(all="ignore"):
        places = np.clip(_SHORT_DIGITS - 1 - np.floor(np.log10(np.abs(values))), 0, 22)
        short = np.round(values * 10.0**places) / 10.0**places
        close = np.abs(short - values) <= 0.5 * 10.0 ** (_SHORT_DIGITS - SURE_DIGITS - places)
        settled = (short == values) | np.isnan(values) | (close & (places > 0) & (places < 22))
    return pa.array(short, from_pandas=True) if settled.all() else floats
