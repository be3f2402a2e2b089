"""The closed catalogue of functions that formulas can call. A module holds one family."""

from siftwell.sql.functions import aggregates, conversion, dates, logic, numbers, patterns, text
from siftwell.sql.functions.catalogue import FUNCTIONS, Function

__all__ = ["FUNCTIONS", "Function", "aggregates", "conversion", "dates", "logic", "numbers", "patterns", "text"]
