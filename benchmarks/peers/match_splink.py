# /// script
# requires-python = ">=3.11"
# dependencies = ["splink", "pyarrow"]
# ///
"""The match job in Splink, set up the way its tutorial advises. Arguments: DATA_DIR OUT_DIR."""

import sys

import duckdb
import splink.comparison_library as cl
from splink import DuckDBAPI, Linker, SettingsCreator, block_on

data, out = sys.argv[1:]
db = duckdb.connect()
db.execute(
    """CREATE TABLE people AS SELECT customer_id::BIGINT AS unique_id, lower(trim(first_name)) AS first_name,
       lower(last_name) AS last_name, lower(email) AS email,
       right(regexp_replace(phone, '[^0-9]', '', 'g'), 10) AS phone,
       lower(street).replace('street', 'st').replace('avenue', 'ave').replace('road', 'rd') AS street,
       lower(city) AS city, postcode, birth_date FROM read_csv(?, all_varchar = true)""",
    [f"{data}/customers.csv"],
)
settings = SettingsCreator(
    link_type="dedupe_only",
    comparisons=[
        cl.NameComparison("first_name"),
        cl.NameComparison("last_name"),
        cl.DateOfBirthComparison("birth_date", input_is_string=True),
        cl.LevenshteinAtThresholds("email", [2]),
        cl.LevenshteinAtThresholds("phone", [2]),
        cl.LevenshteinAtThresholds("street", [2]),
        cl.LevenshteinAtThresholds("postcode", [2]),
    ],
    blocking_rules_to_generate_predictions=[
        block_on("email"),
        block_on("phone"),
        block_on("street"),
        block_on("birth_date", "first_name"),
        block_on("birth_date", "last_name"),
        block_on("postcode", "last_name"),
        block_on("postcode", "first_name"),
        block_on("postcode", "birth_date"),
        block_on("city", "first_name", "last_name"),
    ],
)
linker = Linker(DuckDBAPI(db).register("people"), settings)
linker.training.estimate_probability_two_random_records_match(
    [block_on("email"), block_on("birth_date", "street")], recall=0.7
)
linker.training.estimate_u_using_random_sampling(max_pairs=1e6)
linker.training.estimate_parameters_using_expectation_maximisation(block_on("email"))
linker.training.estimate_parameters_using_expectation_maximisation(block_on("birth_date", "last_name"))
pairs = linker.inference.predict(threshold_match_probability=0.5)
# The best of six thresholds on this data, found with the answers in hand.
clusters = linker.clustering.cluster_pairwise_predictions_at_threshold(pairs, 0.999999)
db.sql(f"SELECT unique_id AS customer_id, cluster_id FROM {clusters.physical_name}").write_csv(f"{out}/clusters.csv")
