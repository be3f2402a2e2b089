"""How an editor offers the steps. A step that is in none of these tables is offered all the same."""

from __future__ import annotations

import inspect
from typing import NamedTuple

from siftwell.steps.base import Step
from siftwell.steps.io._parsing import Parsing
from siftwell.steps.io._table_settings import FromTable, ToTable
from siftwell.steps.secrets import Encryption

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
    "erase": "forget, gdpr, delete people, data logout, right to erasure",
    "export": "write, save, download, output, file, csv, excel, xlsx, json, parquet, database, table, insert, upsert",
    "filter": "where, keep rows, remove rows, exclude, select rows",
    "find_duplicates": "dedupe, deduplicate, fuzzy match, cluster, entity resolution, link",
    "fire_event": "notify, alert, trigger, e-mail, webhook",
    "group": "aggregate, summarise, summarize, sum, count, total, average, roll up",
    "harmonize": "harmonise, golden record, survivorship, merge duplicates, master",
    "join": "merge, match, combine, inner, outer, anti",
    "label": "indicator, tag people, classify, persona",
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
    "segment": "audience, cohort, group of people, crowd",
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


class Alternative(NamedTuple):
    """One of the settings of which a step takes just one, and those that go with it."""

    setting: str
    shown: list[str]
    folded: list[str]


def _only(setting: str) -> Alternative:
    return Alternative(setting, [setting], [])


def _readings() -> list[Alternative]:
    typing = ["types", "as_text"]
    table = [*FromTable.model_fields, *typing]
    parsing = [*Parsing.model_fields, *typing]
    return [
        Alternative("file", ["file"], ["system", *parsing]),
        Alternative("table", ["system", "table"], table),
        Alternative("query", ["system", "query"], table),
        Alternative("topic", ["system", "topic", "messages"], ["on_bad_message", "on_gap", *parsing]),
    ]


def _sources() -> list[Alternative]:
    refreshing = ["auto_refresh", "on_refresh_failure"]
    dataset = Alternative("dataset", ["dataset", "batches"], ["delete_batches", *refreshing])
    return [dataset, Alternative("view", ["view"], refreshing), *_readings()]


def _targets() -> list[Alternative]:
    writing = ["format", "encoding", "delimiter", "header", "sheet", "recipients", "exact", *Encryption.model_fields]
    return [
        Alternative("file", ["file", "overwrite"], ["system", *writing]),
        Alternative("table", ["system", "table", "mode", "keys", "create"], [*ToTable.model_fields]),
    ]


_TESTS = [Alternative("conditions", ["conditions", "combine"], []), _only("where")]

# A form starts with the first. It leaves out the settings that go only with the others.
ALTERNATIVES = {
    "export": _targets(),
    "filter": _TESTS,
    "load": _readings(),
    "map_to_target": [_only("dataset"), Alternative("table", ["system", "table"], [])],
    "script": [_only("code"), _only("file")],
    "source": _sources(),
    "split": _TESTS,
    "workflow": [_only("name"), _only("file")],
}

_MAIN_SETTINGS = {
    "export": [],
    "find_duplicates": ["id", "match", "threshold"],
    "group": ["by", "aggregates"],
    "join": ["how", "keys"],
    "load": ["dataset"],
    "map_to_target": ["map", "auto", "leave_out"],
    "snapshot": ["dataset", "replace"],
    "source": [],
    "transform": ["set", "rename", "drop"],
    "validate": ["rules", "gate"],
}
_MAIN_COUNT = 4


def family(kind: type[Step]) -> str:
    return FAMILIES.get(kind.__module__.removeprefix("siftwell.steps.").partition(".")[0], OTHER_FAMILY)


def main_settings(name: str, kind: type[Step]) -> list[str]:
    """Those that a form shows at once, besides the inputs and the alternatives."""
    others = {*kind.input_settings, "inputs", *(setting for one in ALTERNATIVES.get(name, []) for setting in one.shown)}
    settings = {setting: field for setting, field in kind.model_fields.items() if setting not in others}
    own_first = sorted(settings, key=lambda setting: setting not in inspect.get_annotations(kind))
    first = _MAIN_SETTINGS.get(name, [setting for setting in own_first if setting != "on_gate"][:_MAIN_COUNT])
    return list(dict.fromkeys([*first, *(setting for setting, field in settings.items() if field.is_required())]))
