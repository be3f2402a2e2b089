"""SAS data sets."""

from __future__ import annotations

import datetime as dt
from pathlib import Path

import pyarrow as pa
from polars import CompatLevel
from polars_readstat import ScanReadstat

from siftwell.errors import DataError, Place
from siftwell.formats.floats import duration_text, number_column
from siftwell.formats.memory import Column, MemoryReader
from siftwell.formats.reader import Annotation, Reader, ReadOptions, Remarks, Tools, require_width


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
        table = stored.df.collect().to_arrow(compat_level=CompatLevel.newest())  # which copies no text
        table = _with_durations(table, path)
    except (DataError, KeyboardInterrupt, MemoryError):
        raise
    except BaseException as error:  # a panic in the library is no Exception
        reason = str(error).partition("\n")[0].rstrip(".")
        raise DataError(f"This is no SAS data set, or it is damaged or cut off: {reason}.", data=place) from None
    if not table.num_columns:
        raise DataError("The SAS data set has no columns.", data=place)
    columns = [
        number_column(name, values.combine_chunks()) if pa.types.is_floating(values.type) else Column(name, values)
        for name, values in zip(table.column_names, table.columns, strict=True)
    ]
    remarks = Remarks({"encoding": about["file_encoding"].lower()})
    reader = MemoryReader(str(path), columns, pa.arange(1, table.num_rows + 1), options, tools, remarks)
    reader.annotations = [Annotation(column["label"] or "") for column in about["columns"]]
    return reader


def _with_durations(table: pa.Table, path: Path) -> pa.Table:
    """The fast reader gives a time below zero or past 24 hours as missing, so a second one looks at the gaps."""
    names = [field.name for field in table.schema if pa.types.is_time(field.type) and table[field.name].null_count]
    if not names:
        return table
    import pyreadstat

    stored, _ = pyreadstat.read_sas7bdat(path, usecols=names, disable_datetime_conversion=True, output_format="dict")
    for name in names:
        if (seconds := pa.array(stored[name], pa.float64(), from_pandas=True)).null_count < table[name].null_count:
            texts = [None if one is None else duration_text(dt.timedelta(seconds=one)) for one in seconds.to_pylist()]
            table = table.set_column(table.column_names.index(name), name, pa.array(texts, pa.string()))
    return table
