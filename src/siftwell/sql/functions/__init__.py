"""The closed catalogue of functions that formulas can call. A module holds one family."""

from siftwell.sql.functions import (  # noqa: F401  (importing a family declares its functions)
    aggregates,
    cleaning,
    conversion,
    countries,
    dates,
    identifiers,
    lists,
    logic,
    numbers,
    patterns,
    privacy,
    records,
    similarity,
    text,
    windows,
)
from siftwell.sql.functions.catalogue import FUNCTIONS, Function

__all__ = ["FUNCTIONS", "Function"]
