# /// script
# requires-python = ">=3.11"
# dependencies = ["great-expectations"]
# ///
"""The validate job in Great Expectations on pandas. Arguments: DATA_DIR OUT_DIR."""

import os
import sys
from datetime import datetime

os.environ["GX_ANALYTICS_ENABLED"] = "false"
import great_expectations as gx
import great_expectations.expectations as e
import pandas as pd

data, out = sys.argv[1:]
frame = pd.read_csv(
    f"{data}/customers.csv",
    dtype={"postcode": str, "phone": str},
    parse_dates=["birth_date"],
    keep_default_na=False,
    na_values=[""],
)
context = gx.get_context(mode="ephemeral")
asset = context.data_sources.add_pandas("files").add_dataframe_asset("customers")
batch = asset.add_batch_definition_whole_dataframe("all").get_batch({"dataframe": frame})
suite = gx.ExpectationSuite(
    "rules",
    [
        *(e.ExpectColumnValuesToNotBeNull(column=c) for c in ("customer_id", "first_name", "last_name")),
        e.ExpectColumnValuesToBeUnique(column="customer_id"),
        e.ExpectColumnValuesToMatchRegex(column="email", regex=r"^[^@ ]+@[^@ ]+\.[A-Za-z]+$"),
        e.ExpectColumnValuesToMatchRegex(column="postcode", regex="^[0-9]{5}$"),
        e.ExpectColumnValuesToBeInSet(column="country", value_set=["US", "GB", "AU"]),
        e.ExpectColumnValuesToBeInSet(column="segment", value_set=["retail", "small business", "enterprise"]),
        e.ExpectColumnValuesToBeBetween(
            column="birth_date", min_value=datetime(1910, 1, 1), max_value=datetime(2020, 1, 1)
        ),
        e.ExpectColumnValuesToBeBetween(column="balance", min_value=0),
    ],
)
results = batch.validate(suite, result_format="COMPLETE").results
frame.loc[sorted({i for r in results for i in r.result["unexpected_index_list"]})].to_csv(
    f"{out}/failing.csv", index=False
)
print([(r.expectation_config.kwargs["column"], r.result["unexpected_count"]) for r in results])
