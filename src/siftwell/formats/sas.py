"""SAS data sets."""

from __future__ import annotations

from pathlib import Path

import pyarrow as pa
from polars_readstat import ScanReadstat

from siftwell.errors import DataError, Place
from siftwell.formats.floats import number_column
from siftwell.formats.memory import Column, MemoryReader
from siftwell.formats.reader import Annotation, Reader, ReadOptions, Remarks, Tools, require_width


def open_sas(path: Path, options: ReadOptions, tools: Tools) -> Reader:
    """A row's line is its observation number."""
    place = Place(str(path))
    try:
        stored = ScanReadstat(str(path), missing_string_as_null=True, preserve_order=True)
        about = stored.metadata
        require_width(about["column_count"], place)
        if path.stat().st_size < about["header_length"] + about["page_count"] * about["page_size"]:
            raise DataError("The SAS data set is cut off.", data=place)
        table = stored.df.collect().to_arrow()
    except (DataError, KeyboardInterrupt, MemoryError):
        raise
    except BaseException as error:  # a panic in the library is no Exception
        reason = str(error).partition("\n")[0].rstrip(".")
        raise DataError(f"This is no SAS data set, or it is damaged or cut off: {reason}.", data=place) from None
    if not table.num_columns:
        raise DataError("The SAS data set has no columns.", data=place)
    if table.num_rows != about["row_count"] - about.get("deleted_row_count", 0):
        problem = f"The SAS data set should have {about['row_count']:,} rows, but {table.num_rows:,} can be read."
        raise DataError(problem, data=place)
    columns = [
        number_column(name, values.combine_chunks()) if pa.types.is_floating(values.type) else Column(name, values)
        for name, values in zip(table.column_names, table.columns, strict=True)
    ]
    remarks = Remarks({"encoding": about["file_encoding"].lower()})
    reader = MemoryReader(str(path), columns, pa.arange(1, table.num_rows + 1), options, tools, remarks)
    reader.annotations = [Annotation(column["label"] or "") for column in about["columns"]]
    return reader
