"""The pipeline job as hand-written PySpark, on the same installation of it. Arguments: DATA_DIR OUT_DIR."""

import os
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from pyspark.sql import SparkSession
from pyspark.sql import functions as f

data, out = sys.argv[1:]
os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
settings = {
    "spark.master": "local[*]",
    "spark.driver.memory": "2g",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.log.level": "OFF",
    "spark.sql.shuffle.partitions": str(4 * os.cpu_count()),
}
spark = SparkSession.builder.config(map=settings).getOrCreate()


def read(name, **types):
    """With declared types, which saves the pass that would infer them."""
    with open(f"{data}/{name}.csv") as file:
        schema = ", ".join(f"{column} {types.get(column, 'string')}" for column in file.readline().strip().split(","))
    return spark.read.csv(f"{data}/{name}.csv", schema, header=True, escape='"')


customers = read("customers", customer_id="long").withColumns(
    {"first_name": f.upper(f.trim("first_name")), "email": f.lower("email")}
)
# These times sort as their text does, which is quicker than parsing them.
orders = read("orders", customer_id="long", quantity="int", unit_price="decimal(10,2)")
revenue = (
    orders.where(f.col("status") != "cancelled")
    .join(customers, "customer_id")
    .groupBy("customer_id", "first_name", "email", "segment")
    .agg(
        f.count("*").alias("orders"),
        f.sum(f.col("quantity") * f.col("unit_price")).alias("revenue"),
        f.max("ordered_at").alias("last_order"),
    )
    .sort(f.desc("revenue"), "customer_id")
)
with TemporaryDirectory(dir=out) as folder, open(f"{out}/revenue.csv", "wb") as result:
    revenue.write.csv(f"{folder}/parts", escape='"', ignoreLeadingWhiteSpace=False, ignoreTrailingWhiteSpace=False)
    result.write(",".join(revenue.columns).encode() + b"\n")
    for part in sorted(Path(folder, "parts").glob("part-*")):
        with part.open("rb") as file:
            shutil.copyfileobj(file, result)
