"""From a pandas or Polars frame to an Arrow table with the same values."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

import pyarrow as pa

from siftwell.errors import DataError, quoted

_FAILURES = (pa.ArrowException, TypeError, ValueError, OverflowError)


def arrow_table(name: str, frame: Any) -> pa.Table:
    library = {kind.__module__.partition(".")[0] for kind in type(frame).__mro__ if kind.__name__.endswith("Frame")}
    try:
        if "pandas" in library:
            table = _from_pandas(frame)
        else:
            table = pa.table(frame.lazy().collect() if "polars" in library else frame)
    except _FAILURES as error:
        raise DataError(f"The table given for {quoted(name)} cannot be read: {error}.") from None
    columns = [c.cast(pa.float64()) if pa.types.is_float16(c.type) else c for c in table.columns]
    return pa.Table.from_arrays(columns, table.column_names)


def _from_pandas(frame: Any) -> pa.Table:
    """An index without a name only counts the rows."""
    levels = [(name, frame.index.get_level_values(n)) for n, name in enumerate(frame.index.names) if name is not None]
    columns = [*frame.items(), *levels]
    return pa.Table.from_arrays([_from_series(values) for _, values in columns], [str(name) for name, _ in columns])


def _from_series(values: Any) -> pa.Array:
    """Values of several kinds are text, and so are periods and intervals, which Arrow would store as numbers."""
    with suppress(*_FAILURES):
        array = pa.array(values, from_pandas=True)
        if not getattr(getattr(array.type, "value_type", array.type), "extension_name", "").startswith("pandas."):
            return array
    pairs = zip(values, values.isna(), strict=True)
    return pa.array([None if is_missing else str(value) for value, is_missing in pairs], pa.string())
