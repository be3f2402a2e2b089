# /// script
# requires-python = ">=3.11"
# dependencies = ["pandas", "psycopg[binary]", "pyarrow", "sqlalchemy"]
# ///
"""A CSV file into or out of PostgreSQL. Arguments: insert|upsert|read FILE URL.

The upsert prepares one statement for all rows, which is faster than the long VALUES lists of pandas' manual.
"""

import sys

import pandas
import sqlalchemy
from sqlalchemy.dialects.postgresql import insert

job, file, url = sys.argv[1:]
engine = sqlalchemy.create_engine(url.replace("postgresql:", "postgresql+psycopg:"))


def upsert(table, connection, keys, rows):
    statement = insert(table.table)
    changes = {key: statement.excluded[key] for key in keys[1:]}
    statement = statement.on_conflict_do_update(index_elements=keys[:1], set_=changes)
    connection.execute(statement, [dict(zip(keys, row, strict=True)) for row in rows])


if job == "read":
    pandas.read_sql("SELECT * FROM customers", engine).to_csv(file, index=False)
else:
    types = {"dtype": {"phone": str, "postcode": str}, "parse_dates": ["birth_date", "signed_up_at"]}
    frame = pandas.read_csv(file, keep_default_na=False, na_values=[""], **types)
    method = upsert if job == "upsert" else None
    frame.to_sql("customers", engine, if_exists="append", index=False, chunksize=50_000, method=method)
