"""The names that functions have elsewhere."""

from siftwell.errors import WorkflowError, quoted, unknown

# Only names that mean the same wherever they are known, with the arguments in the same order.
ALIASES = {
    alias: name
    for name, aliases in {
        "ceil": "ceiling",
        "coalesce": "ifnull nvl",
        "day": "dayofmonth",
        "day_of_year": "dayofyear",
        "ends_with": "endswith",
        "extract": "date_part",
        "first": "first_value",
        "if": "iff iif",
        "jaro_winkler": "jaro_winkler_similarity",
        "last": "last_value",
        "length": "len char_length character_length array_length list_length cardinality",
        "levenshtein": "edit_distance",
        "list": "array_agg collect_list",
        "list_contains": "array_contains",
        "list_distinct": "array_distinct",
        "list_item": "element_at list_extract",
        "list_join": "array_join array_to_string",
        "list_sort": "array_sort",
        "lower": "lcase",
        "matches": "regexp_like regexp_matches regexp_contains",
        "mean": "average",
        "now": "current_timestamp",
        "power": "pow",
        "split": "string_split string_to_array",
        "starts_with": "startswith",
        "stddev": "stddev_samp stdev",
        "strip_accents": "unaccent",
        "substring": "substr mid",
        "title_case": "initcap proper",
        "today": "current_date",
        "truncate": "trunc",
        "upper": "ucase",
        "variance": "var_samp",
        "week": "weekofyear",
        "weekday": "isodow",
    }.items()
    for alias in aliases.split()
}

_INSTEAD = {
    other: advice
    for advice, others in {
        "Use days_between(), or its kin for seconds, months and years.": "datediff date_diff timestampdiff",
        "Use years_between(born, today()).": "age",
        "Write date + interval 3 day, with a column or a number.": "dateadd date_add date_sub adddate",
        "Use weekday(), which counts from 1 for Monday.": "dayofweek day_of_week",
        "Use date() or datetime(), with a format like '%d/%m/%Y'.": "to_date to_timestamp strptime parse_date",
        "Use format_date(), with a format like '%d/%m/%Y'.": "to_char strftime date_format dayname monthname",
        "Use number() or try_number().": "to_number",
        "Use is_number().": "isnumeric",
        "Use text().": "to_string str to_json",
        "Use position(part in text).": "instr strpos locate charindex find",
        "Write `x is null`, or use is_blank() or coalesce().": "isnull is_null is_missing is_empty",
        "Use ln() or log10().": "log",
        "Use sha256(), or keyed_hash() to hide a value.": "hash sha sha1 sha2 hmac",
        "Use string_agg().": "group_concat listagg",
        "Use percentile().": "quantile quantile_cont percentile_cont",
        "Use json_value().": "json_extract json_extract_string get_json_object",
        "Write a list like [a, b].": "array list_value",
        "Write a record like {name: a, size: b}.": "struct named_struct struct_pack record",
        "A run gives the same result each time. Use row_number(), sha256() or the `sample` step.": "rand random uuid",
    }.items()
    for other in others.split()
}


def no_such_function(name: str, known: list[str]) -> WorkflowError:
    if advice := _INSTEAD.get(name.lower()):
        return WorkflowError(f"There is no function {quoted(name)}.", advice)
    return unknown("function", name, known)
