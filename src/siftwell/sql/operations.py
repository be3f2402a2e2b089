"""Everything that DuckDB and Spark spell differently, in one table.

Where Spark has no equal (RE2, strftime, Unicode case, the text of a float), its entry is the
result's type instead of a spelling, and Spark's workers evaluate DuckDB's spelling over Arrow
batches. The two then agree by construction.

No operation but `stop` may fail on a value: a bad one gives NULL, and the caller decides.
"""

from typing import NamedTuple

from siftwell.sql.types import BOOLEAN, DATE, DATETIME, INTEGER, TEXT, Type, list_of


class Operation(NamedTuple):
    duckdb: str
    spark: str | Type


OPERATIONS = {
    # The partition id makes Spark treat this as volatile, and so never move it past a filter or join.
    "stop": Operation("error({0})", "raise_error(IF(spark_partition_id() >= 0, {0}, ''))"),
    # Our own patterns keep to what RE2 and Java read alike. Users' patterns are RE2.
    "fits": Operation("regexp_full_match({0}, {1})", r"regexp_like({0}, concat('\\A(?:', {1}, ')\\z'))"),
    "first_match": Operation("regexp_extract({0}, {1})", "regexp_extract({0}, {1}, 0)"),
    "remove": Operation("regexp_replace({0}, {1}, '', 'g')", "regexp_replace({0}, {1}, '')"),
    "re2_matches": Operation("regexp_matches({0}, {1})", BOOLEAN),
    "re2_extract": Operation("regexp_extract({0}, {1}, {2})", TEXT),
    "re2_replace": Operation("regexp_replace({0}, {1}, {2}, 'g')", TEXT),
    "re2_extract_all": Operation("regexp_extract_all({0}, {1}, {2})", list_of(TEXT)),
    "re2_split": Operation("regexp_split_to_array({0}, {1})", list_of(TEXT)),
    "like": Operation("({0} LIKE {1})", r"({0} LIKE replace({1}, '\\', '\\\\'))"),
    "upper": Operation("upper(replace({0}, 'ß', 'SS'))", TEXT),
    "lower": Operation("lower({0})", TEXT),
    "fold_case": Operation("lower(upper(replace(nfc_normalize({0}), 'ß', 'SS')))", TEXT),
    "trim": Operation("trim({0}, {1})", "trim(BOTH {1} FROM {0})"),
    "ltrim": Operation("ltrim({0}, {1})", "trim(LEADING {1} FROM {0})"),
    "rtrim": Operation("rtrim({0}, {1})", "trim(TRAILING {1} FROM {0})"),
    "starts_with": Operation("starts_with({0}, {1})", "startswith({0}, {1})"),
    "ends_with": Operation("ends_with({0}, {1})", "endswith({0}, {1})"),
    "split_part": Operation("list_extract(string_split({0}, {1}), {2})", TEXT),
    "split": Operation("string_split({0}, {1})", list_of(TEXT)),
    "join_different": Operation(  # of sorted words; twice as fast as list_distinct
        "array_to_string(list_filter({0}, lambda x, i: x <> '' AND (i = 1 OR x <> {0}[i - 1])), ' ')", TEXT
    ),
    "compose": Operation("nfc_normalize({0})", TEXT),
    "reverse": Operation("reverse({0})", TEXT),
    "translate": Operation("translate({0}, {1}, {2})", TEXT),
    "sha256": Operation("sha256({0})", "sha2({0}, 256)"),
    "utf8": Operation("encode({0})", "encode({0}, 'UTF-8')"),
    "byte_length": Operation("strlen({0})", "octet_length({0})"),
    "float_text": Operation("CAST({0} AS VARCHAR)", TEXT),
    "float_digits": Operation("printf('%.14e', {0})", TEXT),
    "json_text": Operation("CAST(to_json({0}) AS VARCHAR)", TEXT),
    "is_json": Operation("json_valid({0})", BOOLEAN),
    "json_value": Operation("TRY(json_extract_string({0}, {1}))", TEXT),
    "list": Operation("[{0}]", "array({0})"),
    "list_length": Operation("len({0})", "array_size({0})"),
    "list_item": Operation("list_extract({0}, {1})", "try_element_at({0}, TRY_CAST(nullif({1}, 0) AS INT))"),
    "list_contains": Operation("list_contains({0}, {1})", "array_contains({0}, {1})"),
    "list_sort": Operation("list_sort({0}, 'ASC', 'NULLS LAST')", "array_sort({0})"),
    "list_distinct": Operation(
        "list_filter({0}, lambda x, i: x IS NOT NULL AND list_position({0}, x) = i)",
        "array_distinct(array_compact({0}))",
    ),
    "list_join": Operation("array_to_string({0}, {1})", TEXT),
    "record": Operation("row({0})", "struct({0})"),
    "field": Operation("struct_extract({0}, {1})", "({0})[{1}]"),
    "power": Operation("TRY(pow({0}, {1}))", "pow({0}, {1})"),
    "add": Operation("TRY({0} + {1})", "try_add({0}, {1})"),
    "subtract": Operation("TRY({0} - {1})", "try_subtract({0}, {1})"),
    "multiply": Operation("TRY({0} * {1})", "try_multiply({0}, {1})"),
    "remainder": Operation("TRY({0} % nullif({1}, 0))", "try_mod({0}, {1})"),
    "parse_time": Operation("CAST(TRY(try_strptime({0}, {1})) AS TIMESTAMP)", DATETIME),
    "parse_time_quickly": Operation("try_strptime({0}, {1})", "CAST(NULL AS TIMESTAMP_NTZ)"),  # NULL is always right
    "format_time": Operation("strftime({0}, {1})", TEXT),
    "add_months": Operation("TRY({0} + to_months(CAST({1} AS INTEGER)))", DATETIME),
    "add_seconds": Operation("TRY({0} + to_microseconds(CAST({1} AS BIGINT) * 1000000))", DATETIME),
    "days_between": Operation("({1} - {0})", "datediff({1}, {0})"),
    "whole_units": Operation("date_sub({0}, {1}, {2})", INTEGER),
    "weekday": Operation("isodow({0})", "(weekday({0}) + 1)"),
    "make_date": Operation("TRY(make_date({0}, {1}, {2}))", DATE),
    "from_epoch_micros": Operation("TRY(make_timestamp({0}))", DATETIME),
    "epoch_micros": Operation("epoch_us({0})", "unix_micros(CAST({0} AS TIMESTAMP))"),
    "to_local": Operation("timezone({1}, timezone('UTC', {0}))", DATETIME),
    "from_local": Operation("timezone('UTC', timezone({1}, {0}))", DATETIME),
    # {1} is constants with commas between them. An enum is DuckDB's one hash table that keeps the order of rows.
    "place_among": Operation(
        "CAST(enum_code(TRY_CAST({0} AS ENUM({1}))) AS BIGINT) + 1", "nullif(array_position(array({1}), {0}), 0)"
    ),
    "item_at": Operation(  # left to itself, Spark gives some item for a missing place
        "list_extract([{1}], {0})", "IF({0} IS NULL, NULL, element_at(array({1}), CAST({0} AS INT)))"
    ),
    "least_values": Operation("min({0}, {1})", "min_by({0}, {0}, {1})"),  # an aggregate: a list of the {1} least
    "sum_integers": Operation("sum({0})", "sum(CAST({0} AS DECIMAL(38,0)))"),
    "last_present": Operation("last_value({0} IGNORE NULLS)", "last({0}, true)"),
    "value_at_least": Operation("arg_min_null({0}, {1})", "min_by({0}, {1})"),
    "value_at_most": Operation("arg_max_null({0}, {1})", "max_by({0}, {1})"),
    "list_in_order": Operation(
        "coalesce(list({0} ORDER BY {1}) FILTER (WHERE {0} IS NOT NULL), [])",
        "transform(array_sort(collect_list(IF({0} IS NULL, NULL, struct({1} AS n, {0} AS v)))), s -> s.v)",
    ),
    "join_in_order": Operation("string_agg({0}, {2} ORDER BY {1})", "listagg({0}, {2}) WITHIN GROUP (ORDER BY {1})"),
}
