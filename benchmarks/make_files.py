"""Saves the customers in each format, by other code than Siftwell's."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.peers import formats_fastest
from tools.sas_file import Variable, write_sas

_SAS_DAYS = 3653  # from 1960 to 1970


def customers(data: Path) -> pl.DataFrame:
    return pl.read_csv(data / "customers.csv", schema=formats_fastest.customer_types())


def make(data: Path, path: Path, rows: int | None) -> None:
    if path.exists():
        return
    table = customers(data)[:rows]
    writers = {".sas7bdat": _write_sas, ".dat": _write_fixed_width}
    unfinished = path.with_stem("unfinished")
    writers.get(path.suffix, formats_fastest.write)(table, unfinished)
    unfinished.rename(path)


def _write_sas(table: pl.DataFrame, path: Path) -> None:
    variables = []
    for column in table:
        if column.dtype == pl.String:
            texts = np.array(column.fill_null("").cast(pl.Binary).to_list())
            variables.append(Variable(column.name, np.strings.ljust(texts, texts.itemsize)))
        elif column.dtype == pl.Date:
            variables.append(Variable(column.name, column.dt.epoch("d").cast(float).to_numpy() + _SAS_DAYS, "DATE"))
        elif column.dtype == pl.Datetime:
            seconds = column.dt.epoch("s").cast(float).to_numpy() + _SAS_DAYS * 86400
            variables.append(Variable(column.name, seconds, "DATETIME"))
        else:
            variables.append(Variable(column.name, column.cast(str).cast(float).to_numpy()))
    write_sas(path, variables)


def _write_fixed_width(table: pl.DataFrame, path: Path) -> None:
    texts = table.select(pl.col(pl.Datetime).dt.to_string("%F %T"), pl.exclude(pl.Datetime).cast(str))[table.columns]
    widths = texts.select(pl.all().str.len_chars().max()).row(0, named=True)
    layout, start = ["COLUMN,START_POSITION,END_POSITION,LENGTH,TYPE"], 1
    for name, type in table.schema.items():
        kind = "NUMERIC" if type.is_numeric() else "DATE" if type.is_temporal() else "ALPHANUMERIC"
        layout.append(f"{name},{start},{start + widths[name] - 1},{widths[name]},{kind}")
        start += widths[name]
    path.with_name("layout.csv").write_text("\n".join(layout) + "\n")
    lines = texts.select(pl.concat_str(pl.col(name).fill_null("").str.pad_end(width) for name, width in widths.items()))
    lines.write_csv(path, include_header=False, quote_style="never")
