# /// script
# requires-python = ">=3.11"
# dependencies = ["polars", "fastexcel", "polars-readstat", "rustpy-xlsxwriter", "xlwt"]
# ///
"""Converts the customers with the fastest library for each format, which is told their types. Arguments: IN OUT."""

import csv
import sys
from pathlib import Path

import polars as pl


def customer_types():
    texts = ["first_name", "last_name", "email", "phone", "street", "city", "postcode", "country"]
    return {
        "customer_id": pl.Int64,
        **dict.fromkeys(texts, pl.String),
        "birth_date": pl.Date,
        "signed_up_at": pl.Datetime("us"),
        "balance": pl.Decimal(18, 2),
        "segment": pl.String,
    }


def read(path):
    types = customer_types()
    # Polars converts dates faster from text than inside its JSON parser.
    in_json = types | {"balance": pl.Float64, "birth_date": pl.String, "signed_up_at": pl.String}
    dates = pl.col("birth_date").str.to_date("%F"), pl.col("signed_up_at").str.to_datetime(time_unit="us")
    match path.suffix:
        case ".csv":
            return pl.scan_csv(path, schema=types)
        case ".parquet":
            return pl.scan_parquet(path)
        case ".jsonl":
            return pl.scan_ndjson(path, schema=in_json).with_columns(dates)
        case ".json":
            return pl.read_json(path, schema=in_json).lazy().with_columns(dates)
        case ".xlsx" | ".xls":
            import fastexcel

            return pl.DataFrame(fastexcel.read_excel(path).load_sheet(0))
        case ".sas7bdat":
            from polars_readstat import scan_readstat

            return scan_readstat(str(path), preserve_order=True, missing_string_as_null=True)
    lines = pl.scan_csv(path, has_header=False, separator="\x1f", quote_char=None, schema={"line": pl.String})
    cells = {}
    for field in csv.DictReader(path.with_name("layout.csv").read_text().splitlines()):
        cell = pl.col("line").str.slice(int(field["START_POSITION"]) - 1, int(field["LENGTH"])).str.strip_chars(" ")
        cells[field["COLUMN"]] = cell
    cut = lines.select(**cells).select(pl.when(pl.col(name) != "").then(name) for name in cells)
    return cut.with_columns(dates).cast(types)


def write(table, path):
    table = table.lazy()
    if path.suffix not in (".csv", ".parquet"):  # or a decimal would be written as text
        table = table.with_columns(pl.col(pl.Decimal).cast(pl.Float64))
    match path.suffix:
        case ".csv":
            table.sink_csv(path, datetime_format="%F %T")
        case ".parquet":
            table.sink_parquet(path, compression="snappy")
        case ".jsonl":
            table.sink_ndjson(path)
        case ".json":
            table.collect().write_json(path)
        case ".xlsx":
            from rustpy_xlsxwriter import write_worksheet

            write_worksheet(table.collect(), str(path))
        case ".xls":
            write_xls(table.collect(), path)


def write_xls(table, path):
    import xlwt

    book = xlwt.Workbook()
    sheet = book.add_sheet("Sheet1")
    formats = {"birth_date": "yyyy-mm-dd", "signed_up_at": "yyyy-mm-dd hh:mm:ss"}
    styles = [xlwt.easyxf(num_format_str=formats.get(name, "General")) for name in table.columns]
    for number, values in enumerate([table.columns, *table.rows()]):
        row = sheet.row(number)
        for index, value in enumerate(values):
            if value is not None:
                row.write(index, value, styles[index])
    book.save(str(path))


if __name__ == "__main__":
    write(read(Path(sys.argv[1])), Path(sys.argv[2]))
