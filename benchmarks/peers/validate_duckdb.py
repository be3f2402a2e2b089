# /// script
# requires-python = ">=3.11"
# dependencies = ["duckdb"]
# ///
"""The validate job as hand-written DuckDB SQL: the engine's floor. Arguments: DATA_DIR OUT_DIR."""

import sys

import duckdb

data, out = sys.argv[1:]
RULES = {
    "id_present": "customer_id IS NOT NULL",
    "id_unique": "customer_id NOT IN (SELECT customer_id FROM c GROUP BY 1 HAVING count(*) > 1)",
    "first_name_present": "first_name IS NOT NULL",
    "last_name_present": "last_name IS NOT NULL",
    "email_shape": r"regexp_matches(email, '^[^@ ]+@[^@ ]+\.[A-Za-z]+$')",
    "postcode_shape": "regexp_matches(postcode, '^[0-9]{5}$')",
    "country_known": "country IN ('US', 'GB', 'AU')",
    "segment_known": "segment IN ('retail', 'small business', 'enterprise')",
    "born_in_range": "birth_date BETWEEN DATE '1910-01-01' AND DATE '2020-01-01'",
    "balance_not_negative": "balance >= 0",
}
db = duckdb.connect()
db.execute("CREATE TABLE c AS FROM read_csv(?, types = {'postcode': 'VARCHAR'})", [f"{data}/customers.csv"])
flags = ", ".join(f"coalesce({test}, true) AS {name}" for name, test in RULES.items())
db.execute(f"CREATE TABLE failing AS FROM (SELECT *, {flags} FROM c) WHERE NOT ({' AND '.join(RULES)})")
db.table("failing").write_csv(f"{out}/failing.csv")
counts = db.sql(f"SELECT {', '.join(f'count_if(NOT {name})' for name in RULES)} FROM failing").fetchall()[0]
print(dict(zip(RULES, counts, strict=False)))
