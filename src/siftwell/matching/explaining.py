"""Shows what was chosen, and why each pair does or does not match."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from siftwell.matching.arrays import Array, as_text, unpacked
from siftwell.matching.clustering import Links
from siftwell.matching.identities import Identities
from siftwell.matching.model import LEVELS, Element, Model
from siftwell.matching.resolving import MATCH_LEVELS, NONE, pair_levels
from siftwell.matching.scoring import OUTCOMES, Scorer, level_of, probability
from siftwell.sql.relation import unique_names


def level_names(levels: Array) -> pa.Array:
    return pa.array(MATCH_LEVELS).take(levels)


def evidence_columns(scorer: Scorer, outcomes: Array) -> dict[str, pa.Array]:
    """For each element, its level of agreement and its weight in bits, like `typo +6.2`."""
    columns = {}
    levels = level_of(np.arange(OUTCOMES))
    for name, table, row in zip(scorer.model.elements, scorer.tables, outcomes, strict=True):
        weights = table[:, scorer.kinds.index("same")]
        texts = [
            f"{LEVELS[at - 1]} {weight:+.1f}" if at else "missing" for at, weight in zip(levels, weights, strict=True)
        ]
        columns[name] = pa.array(texts).take(row)
    return columns


def pairs_table(scorer: Scorer, links: Links, rows: Identities, clusters: Array, order: Array) -> pa.Table:
    """A record with copies is shown by the first of them in `order`, and each further one is paired with that."""
    of_row, rank = scorer.records.of_row, np.empty(len(order), np.int64)
    rank[order] = np.arange(len(order))
    first = np.full(len(scorer.records), len(order))
    np.minimum.at(first, of_row, rank)
    left, right = unpacked(links.pairs)
    own_link = np.full(len(scorer.records), -1)
    own_link[left[left == right]] = np.flatnonzero(left == right)
    copies = np.flatnonzero((own_link[of_row] >= 0) & (rank != first[of_row]))
    at = np.append(np.flatnonzero(left != right), own_link[of_row[copies]])
    ends = np.stack([first[left[at]], np.append(first[right[left != right]], rank[copies])])
    ends.sort(axis=0)
    turn = np.lexsort(ends[::-1])
    return explained(scorer, links.only(at[turn]), rows, clusters, order[ends[:, turn]])


def explained(scorer: Scorer, links: Links, rows: Identities, clusters: Array, ends: Array) -> pa.Table:
    """`ends` has the two rows of each link."""
    left, right = ends
    together = clusters[left] == clusters[right]
    likeliest = as_text([*scorer.kinds, "strangers"]).take(scorer.rivals(scorer.evidence(links.outcomes)))
    columns = {
        **rows.columns(left, "left_"),
        **rows.columns(right, "right_"),
        "cluster_id": pa.array(clusters[left], mask=~together),
        "match_level": level_names(np.where(together, pair_levels(scorer, links), NONE)),
        "probability": pa.array(probability(links.odds).round(4)),
        "looks_like": likeliest,
    }
    evidence = evidence_columns(scorer, links.outcomes)
    return pa.table([*columns.values(), *evidence.values()], unique_names([*columns, *evidence]))


def no_pairs(rows: Identities) -> pa.Table:
    none = np.zeros(0, np.int64)
    types = {"cluster_id": "int64", "match_level": "string", "probability": "double", "looks_like": "string"}
    outcome = {name: pa.array([], type) for name, type in types.items()}
    return pa.table(rows.columns(none, "left_") | rows.columns(none, "right_") | outcome)


def no_choices() -> pa.Table:
    return pa.table({name: pa.array([], pa.string()) for name in ("setting", "name", "value", "reason")})


def _element_settings(element: Element) -> dict[str, Any]:
    order = {"day_first": element.day_first} if "birth_date" in element.columns.values() else {}
    return {
        "comparison": element.comparison,
        **order,
        "usual_frequency": element.usual_frequency,
        "weights": element.weights,
    }


def choices_table(model: Model, reasons: Mapping[str, str]) -> pa.Table:
    """A row for each setting of the step that was, or could have been, chosen for the user. Values are JSON."""
    rows: list[tuple[str, str | None, Any, str | None]] = [("match", None, model.entity, None)]
    rows += [("roles", column, role, reasons.get(column)) for column, role in model.roles.items()]
    rows += [
        ("elements", name, _element_settings(element), f"the {element.role} in {', '.join(element.columns)}")
        for name, element in model.elements.items()
    ]
    rows += [("priors", None, model.priors, None), ("blocking", None, model.blocking, None)]
    rows += [("never_same", None, model.never_same, None)] if model.never_same else []
    rows += [("threshold", None, model.threshold, None)]
    cells = zip(*((setting, name, json.dumps(value), why) for setting, name, value, why in rows), strict=True)
    return pa.table([pa.array(column, pa.string()) for column in cells], no_choices().column_names)


def settings_in(choices: pa.Table) -> dict[str, Any]:
    """The step's settings that make all these choices again."""
    settings: dict[str, Any] = {}
    for row in choices.to_pylist():
        if row["name"] is None:
            settings[row["setting"]] = json.loads(row["value"])
        else:
            settings.setdefault(row["setting"], {})[row["name"]] = json.loads(row["value"])
    return settings
