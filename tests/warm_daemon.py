"""Spark forks its Python workers from this. It drops one after each error, and the imports take longer than a test."""

import pandas  # noqa: F401
import pyarrow.compute
import pyarrow.dataset
import pyarrow.parquet  # noqa: F401
from pyspark.daemon import manager

if __name__ == "__main__":
    manager()
