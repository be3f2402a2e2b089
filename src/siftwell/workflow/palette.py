"""How an editor offers the steps. A step that is in none of these tables is offered all the same."""

from __future__ import annotations

import inspect

from siftwell.steps.base import Step

FAMILIES = {
    "io": "Read and write",
    "shape": "Shape",
    "combine": "Combine",
    "quality": "Quality",
    "identity": "Duplicates",
    "review": "Review",
    "show": "Show",
    "code": "Code and reuse",
}
OTHER_FAMILY = "Other"

# What people who come from spreadsheets, SQL and other tools would search for.
SYNONYMS = {
    "add_column": "constant, literal, new column, fixed value",
    "apply_corrections": "overrides, remembered fixes, reapply, patch",
    "branch": "fork, copy, tee",
    "chart": "graph, plot, bar, line, pie, scatter, visualise",
    "columns_to_rows": "unpivot, melt, normalise, transpose",
    "commit_reviewed": "mark delivered, finish review, close",
    "compare": "diff, difference, reconcile, changes, delta",
    "convert": "cast, change type, parse date, data type",
    "distinct": "unique, remove duplicates, dedupe, drop duplicates",
    "export": "write, save, download, output, file, csv, excel, xlsx, json, parquet, database, table, insert, upsert",
    "filter": "where, keep rows, remove rows, exclude, select rows",
    "find_duplicates": "dedupe, deduplicate, fuzzy match, cluster, entity resolution, link",
    "fire_event": "notify, alert, trigger, e-mail, webhook",
    "group": "aggregate, summarise, summarize, sum, count, total, average, roll up",
    "harmonize": "harmonise, golden record, survivorship, merge duplicates, master",
    "join": "merge, match, combine, inner, outer, anti",
    "load": "import, ingest, upload",
    "lookup": "vlookup, xlookup, enrich, reference, translate codes",
    "map_to_target": "mapping, conform, schema",
    "output": "return, result",
    "profile": "statistics, describe, analyse, analyze, discover",
    "read_reviewed": "approved rows, corrected rows, steward",
    "record_issues": "findings, tickets, track, log failures",
    "report": "dashboard, layout",
    "rows_to_columns": "pivot, crosstab, spread, transpose",
    "sample": "limit, top, first, head, random",
    "script": "python, pandas, code",
    "send_to_review": "steward, approve, manual correction, quarantine, human in the loop",
    "snapshot": "save dataset, store, keep, batch",
    "sort": "order by, rank, arrange",
    "source": "read, input, open, dataset, view, file, csv, excel, database, table, query",
    "splice": "zip, side by side, paste",
    "split": "route, partition, if, condition",
    "sql": "query, select",
    "transform": "formula, calculate, compute, derive, clean, trim, replace, rename, drop, hide, reorder, columns",
    "union": "append, stack, concatenate, combine",
    "validate": "rules, check, test, assert, quality, gate, score",
    "validate_addresses": "postal, postcode, zip code, standardise",
    "validate_emails": "e-mail, mail",
    "validate_phones": "telephone, mobile",
    "workflow": "sub-workflow, reuse, call, include",
}

# Settings of which a step takes just one. A form starts with the first.
ALTERNATIVES = {
    "filter": ["conditions", "where"],
    "script": ["code", "file"],
    "source": ["dataset", "view", "file"],
    "split": ["conditions", "where"],
    "workflow": ["name", "file"],
}

_MAIN_SETTINGS = {
    "export": ["file", "overwrite"],
    "find_duplicates": ["id", "match", "threshold"],
    "group": ["by", "aggregates"],
    "join": ["how", "keys"],
    "load": ["file", "dataset"],
    "snapshot": ["dataset"],
    "source": [],
    "transform": ["set", "rename", "drop"],
    "validate": ["rules", "gate"],
}
_MAIN_COUNT = 4


def family(kind: type[Step]) -> str:
    return FAMILIES.get(kind.__module__.removeprefix("siftwell.steps.").partition(".")[0], OTHER_FAMILY)


def main_settings(name: str, kind: type[Step]) -> list[str]:
    """Those that a form shows at once, besides the inputs and the alternatives."""
    others = {*kind.input_settings, "inputs", *ALTERNATIVES.get(name, [])}
    settings = {setting: field for setting, field in kind.model_fields.items() if setting not in others}
    own_first = sorted(settings, key=lambda setting: setting not in inspect.get_annotations(kind))
    first = _MAIN_SETTINGS.get(name, [setting for setting in own_first if setting != "on_gate"][:_MAIN_COUNT])
    return list(dict.fromkeys([*first, *(setting for setting, field in settings.items() if field.is_required())]))
