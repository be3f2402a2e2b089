"""SAS data sets."""

from __future__ import annotations

import datetime as dt
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl
from polars_readstat import ScanReadstat

from siftwell.errors import DataError, Place
from siftwell.formats.blocks import CORES, in_parallel
from siftwell.formats.reader import Annotation, Reader, ReadOptions, Remarks, Tools, require_width

if TYPE_CHECKING:
    from siftwell.formats.memory import Column

_MOST_THREADS = 4  # each goes through the whole file


def open_sas(path: Path, options: ReadOptions, tools: Tools) -> Reader:
    """A row's line is its observation number."""
    place = Place(str(path))
    try:
        data = None if path.suffix == ".sas7bdat" else path.read_bytes()  # the library goes by the ending
        stored = ScanReadstat(
            str(path.absolute().with_suffix(".sas7bdat")), data=data, missing_string_as_null=True, preserve_order=True
        )
        about = stored.metadata
        require_width(about["column_count"], place)
        if path.stat().st_size < about["header_length"] + about["page_count"] * about["page_size"]:
            raise DataError("The SAS data set is cut off.", data=place)
        if not stored.schema:
            raise DataError("The SAS data set has no columns.", data=place)
        columns = _columns(stored, path)
    except (DataError, KeyboardInterrupt, MemoryError):
        raise
    except BaseException as error:  # a panic in the library is no Exception
        reason = str(error).partition("\n")[0].rstrip(".")
        raise DataError(f"This is no SAS data set, or it is damaged or cut off: {reason}.", data=place) from None
    from siftwell.formats.memory import MemoryReader, counting

    remarks = Remarks({"encoding": about["file_encoding"].lower()})
    reader = MemoryReader(str(path), columns, counting(1, len(columns[0].values)), options, tools, remarks)
    reader.annotations = [Annotation(column["label"] or "") for column in about["columns"]]
    return reader


def _columns(stored: ScanReadstat, path: Path) -> list[Column]:
    """The library uses one core and leaves Python free. So each core takes some columns, and Arrow loads meanwhile."""
    width = len(stored.schema)
    threads = min(CORES, _MOST_THREADS, width)
    with ThreadPoolExecutor(threads) as pool:
        parts = [pool.submit(stored.df.select(pl.nth(range(n, width, threads))).collect) for n in range(threads)]
        from siftwell.formats.floats import number_column
        from siftwell.formats.memory import Column

    def column(series: pl.Series) -> Column:
        values = series.to_frame().to_arrow(compat_level=pl.CompatLevel.newest())[0]  # which copies no text
        return number_column(series.name, values) if series.dtype.is_float() else Column(series.name, values)

    read = {series.name: series for part in parts for series in part.result()}
    read |= _durations([series for series in read.values() if series.dtype == pl.Time and series.has_nulls()], path)
    return list(in_parallel(column, [read[name] for name in stored.schema]))


def _durations(times: list[pl.Series], path: Path) -> dict[str, pl.Series]:
    """The fast reader gives a time below zero or past 24 hours as missing, so a second one looks at the gaps."""
    if not times:
        return {}
    import pyreadstat

    from siftwell.formats.floats import duration_text

    names, found = [series.name for series in times], {}
    stored, _ = pyreadstat.read_sas7bdat(path, usecols=names, disable_datetime_conversion=True, output_format="dict")
    for name, series in zip(names, times, strict=True):
        if (seconds := pl.Series(stored[name], dtype=pl.Float64).fill_nan(None)).null_count() < series.null_count():
            texts = [None if one is None else duration_text(dt.timedelta(seconds=one)) for one in seconds]
            found[name] = pl.Series(name, texts, pl.String)
    return found
