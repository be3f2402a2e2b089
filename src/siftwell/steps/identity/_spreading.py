"""Matches rows that stay on a cluster. It gives just what matching them in memory would.

Counts, a sample to learn from, and the rows that may have a duplicate come to this process; the rest is `portions`.
"""

from __future__ import annotations

import itertools
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa

from siftwell.matching import portions
from siftwell.matching.arrays import as_text, distinct, numbered
from siftwell.matching.counts import Census
from siftwell.matching.fitting import Wishes, fitted
from siftwell.matching.identities import Identities
from siftwell.matching.learning import Draws
from siftwell.matching.matcher import Matched, matched
from siftwell.matching.model import Element, Key, Model
from siftwell.matching.portions import COUNTS, KEYED, RECORD
from siftwell.matching.recognising import SAMPLED, Column, sampled_by
from siftwell.matching.records import Records
from siftwell.matching.scoring import Scorer
from siftwell.sql.expr import Expr, Ref, call, cast, present, sql
from siftwell.sql.nodes import Aggregate, Measure
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation, SortKey, Value
from siftwell.sql.scope import Scope
from siftwell.sql.tables import ParquetFile
from siftwell.sql.types import FLOAT, INTEGER, TEXT
from siftwell.steps.context import Context
from siftwell.steps.identity._rows import Kept, joined, relation_of

_COUNTS = dict.fromkeys(COUNTS, INTEGER) | {"text": TEXT}
_COUNT = Value(sql("count(*)"), INTEGER)
_LABELS = {"source": TEXT, "id": TEXT, "row": INTEGER}


class SpreadRows:
    def __init__(self, context: Context, rows: Kept, evidence: list[str], id: str | None, source: str | None) -> None:
        self.count = rows.count
        self._context, self._evidence = context, evidence
        self._labels = {"id": id is not None, "source": source is not None}
        self._serials = itertools.count()
        stored = rows.stored()
        scope = Scope(stored, context.knowledge)
        cells = {name: stored.columns[column] for name, column in rows.texts.items()}
        labels = {
            label: Value(cast("", TEXT) if name is None else call("coalesce", cells[name], ""), TEXT)
            for label, name in (("source", source), ("id", id))
        }
        self._cells = {name: f"cell{number}" for number, name in enumerate(evidence)}
        columns = {column: cells[name] for name, column in self._cells.items()}
        self._rows = scope.relation({**labels, "row": Value(scope.row_number(), INTEGER), **columns}, ())

    def require_unique_ids(self, column: str) -> None:
        ids = _grouped(self._rows, ["source", "id"], count=_COUNT)
        faulty = ids.where(sql("({0} > 1 OR {1} = '')", ids.columns["count"], ids.columns["id"]))
        if self._totals(faulty, ids=sql("count(*)"))[0]:
            self._identities(self._gathered(_only(self._rows, _LABELS)).sort_by("row")).require_unique(column)

    def columns(self) -> list[Column]:
        if not self._evidence:
            return []
        cells = _only(self._rows, self._cells.values())
        counts = _summed(cells.applied(portions.counted_cells, _COUNTS)).applied(portions.lowest_values, _COUNTS)
        table = self._gathered(counts.applied(portions.lowest_values, _COUNTS, by=["of"]))
        found = {name: portions.counts_of(table, of) for of, name in enumerate(self._evidence)}
        by = sampled_by({name: spread for name, (spread, _) in found.items()}, self.count)
        sample = partial(portions.sampled_cells, list(map(self._evidence.index, by)))
        ranked = cells.applied(sample, {"rank": INTEGER, **dict.fromkeys(cells.columns, TEXT)})
        table = self._gathered(ranked.first(SAMPLED, [SortKey(ranked.columns["rank"].ref)]))
        return [
            Column(name, as_text(table[self._cells[name]]), as_text(values["text"]), spread)
            for name, (spread, values) in found.items()
        ]

    def standardise(self, elements: Mapping[str, Element]) -> Collection[str]:
        used = list(dict.fromkeys(column for element in elements.values() for column in element.columns))
        self._elements = {name: f"element{number}" for number, name in enumerate(elements)}
        rows = _only(self._rows, [*_LABELS, *map(self._cells.__getitem__, used)])
        gives = _LABELS | dict.fromkeys(self._elements.values(), TEXT)
        self._rows = self._kept(rows.applied(partial(portions.standardised, elements, used), gives))
        filled = {name: _count(sql("{0} <> ''", self._rows.columns[name])) for name in self._elements.values()}
        return list(itertools.compress(elements, self._totals(self._rows, **filled)))

    def census(self, model: Model) -> Census:
        texts = {self._elements[name]: TEXT for name in model.elements}
        self._record = dict.fromkeys(RECORD, INTEGER) | texts
        gives = {"fingerprint": INTEGER, "origin": INTEGER} | _LABELS | texts
        self._printed = _only(self._rows, _LABELS | texts).applied(partial(portions.printed, model), gives)
        records = _grouped(self._printed, ["fingerprint", "origin", *texts], copies=_COUNT)
        self._records = self._kept(_only(records, self._record))
        self._is_copied = sql("{0} > 1", self._records.columns["copies"])
        totals = self._totals(self._records, records=sql("count(*)"), copied=_count(self._is_copied))
        counts = _summed(self._records.applied(partial(portions.counted_elements, model), _COUNTS))
        census = portions.census_of(model, self._gathered(counts.applied(portions.common_values, _COUNTS)), *totals)
        self._frequencies = census.frequencies
        return census

    def sample(self, model: Model, draws: Draws) -> Records:
        parts = [self._records.applied(partial(portions.leading, draws), self._record)]
        if further := [(key, share) for key, share in draws.keyed.items() if share > draws.random]:
            parts.append(self._keyed(model, further).applied(portions.sharing, self._record, by=KEYED))
        return portions.sample_of(model, self._frequencies, pa.concat_tables(map(self._gathered, parts)))

    def matched(self, wishes: Wishes, *, with_pairs: bool) -> tuple[Matched, Relation]:
        """The ports and notes; and for each `row`, its `cluster_id` and `match_level`."""
        fit = fitted(self, wishes)
        links = self._links(fit.model)
        rows = self._rows_in(links)
        records, identities = portions.records_in(fit.model, self._frequencies, rows), self._identities(rows)
        scorer = Scorer(fit.model, records)
        found = matched(fit, scorer, portions.links_among(records, links), identities, with_pairs=with_pairs)
        clusters, order = found.added["cluster_id"].to_numpy(), identities.order()
        leaders = rows["row"].to_numpy()[order[numbered(clusters[order])[1]]]
        outcome = {"linked": rows["row"], "leader": leaders[clusters - 1], "level": found.added["match_level"]}
        standing = self._numbered(relation_of(pa.table(outcome)))
        ports = dict(found.ports)
        if with_pairs:  # its clusters are numbered among the gathered rows, in the same order
            leading = standing.where(sql("{0} = {1}", standing.columns["row"], standing.columns["leader"]))
            numbers = pa.array(np.append(0, np.sort(self._gathered(_only(leading, ["cluster_id"]))[0].to_numpy())))
            at = ports["pairs"].column_names.index("cluster_id")
            ports["pairs"] = ports["pairs"].set_column(at, "cluster_id", numbers.take(ports["pairs"][at]))
        return Matched({}, ports, found.notes), _only(standing, ["row", "cluster_id", "match_level"])

    def _keyed(self, model: Model, shares: Sequence[tuple[Key, float]]) -> Relation:
        gives = dict.fromkeys(KEYED, INTEGER) | self._record
        return self._records.applied(partial(portions.keyed, model, self._frequencies, shares), gives)

    def _links(self, model: Model) -> pa.Table:
        """Several keys may find a pair, and only a rule's makes it certain."""
        pair = dict.fromkeys(["left", "right", *map(self._elements.__getitem__, model.elements)], INTEGER)
        score = partial(portions.links, model, self._frequencies)
        found = self._keyed(model, portions.link_shares(model)).applied(score, pair | {"odds": FLOAT}, by=KEYED)
        return self._gathered(_grouped(found, pair, odds=Value(call("max", found.columns["odds"]), FLOAT)))

    def _rows_in(self, links: pa.Table) -> pa.Table:
        """Those of the records that have a link or a copy."""
        ends = distinct(np.append(links["left"].to_numpy(), links["right"].to_numpy()))
        marked = joined(self._records, relation_of(pa.table({"end": ends})), "LEFT", "fingerprint", "end")
        wanted = marked.where(sql("({0} OR {1})", present(marked.columns["end"]), self._is_copied))
        wanted = replace(wanted, columns={"wanted": wanted.columns["fingerprint"]})
        rows = joined(self._printed, wanted, "INNER", "fingerprint", "wanted")
        return self._gathered(_only(rows, self._printed.columns)).sort_by("row")

    def _numbered(self, linked: Relation) -> Relation:
        """Clusters are numbered in the order of their leaders, as `Identities.order` has it."""
        scope = Scope(joined(self._rows, linked, "LEFT", "row", "linked"), self._context.knowledge)
        columns = scope.input.columns
        further = {
            "head": Value(call("coalesce", columns["leader"], columns["row"]), INTEGER),
            "match_level": columns["level"].at(call("coalesce", columns["level"], "none")),
            "length": Value(cast(call("length", columns["id"]), INTEGER), INTEGER),
        }
        rows, heads = self._kept_twice(scope.relation({name: columns[name] for name in (*_LABELS, "leader")} | further))
        heads = heads.where(sql("{0} = {1}", heads.columns["row"], heads.columns["head"]))
        keys = ["source", "length", "id"] if self._labels["id"] else ["row"]
        order = tuple(SortKey(heads.columns[name].ref) for name in keys)
        scope = Scope(replace(heads, order=order), self._context.knowledge)
        numbers = scope.relation({"first": heads.columns["row"], "cluster_id": Value(scope.row_number(), INTEGER)}, ())
        standing = joined(rows, numbers, "INNER", "head", "first")
        return self._kept(_only(standing, ["row", "leader", "cluster_id", "match_level"]))

    def _identities(self, rows: pa.Table) -> Identities:
        ids, sources = (as_text(rows[name]) if given else None for name, given in self._labels.items())
        return Identities(ids, sources, len(rows), rows["row"].to_numpy())

    def _gathered(self, rows: Relation) -> pa.Table:
        return self._context.ask(next(self._serials), Query(rows))[0].arrow()

    def _totals(self, rows: Relation, **measures: Expr) -> tuple[int, ...]:
        return self._context.ask(next(self._serials), Query(rows.totals(**measures)))[0].rows()[0]

    def _kept(self, rows: Relation) -> Relation:
        return self._kept_twice(rows)[0]

    def _kept_twice(self, rows: Relation) -> list[Relation]:
        """The two can be joined to each other."""
        key = next(self._serials)
        path = self._context.knowledge.remember(key, self._context.tools.scratch_file)
        [answer] = self._context.ask(key, Query(rows, ParquetFile(path, kept=True)))
        return [replace(Relation.stored(ParquetFile(path), rows.columns, answer.count), order=()) for _ in range(2)]


def _count(condition: Expr) -> Expr:
    return sql("count(CASE WHEN {0} THEN 1 END)", condition)


def _only(rows: Relation, names: Iterable[str]) -> Relation:
    return replace(rows, columns={name: rows.columns[name] for name in names})


def _grouped(rows: Relation, by: Iterable[str], **measures: Value) -> Relation:
    keys, refs = {name: rows.columns[name] for name in by}, {name: Ref() for name in measures}
    aggregates = {refs[name]: Measure(value.expr) for name, value in measures.items()}
    node = Aggregate(rows.node, tuple(dict.fromkeys(key.ref for key in keys.values())), aggregates)
    return Relation(node, keys | {name: value.at(refs[name]) for name, value in measures.items()})


def _summed(counts: Relation) -> Relation:
    count, times, text = (counts.columns[name] for name in COUNTS[2:])
    sums = {"count": cast(call("sum", count), INTEGER), "times": call("max", times), "text": call("max", text)}
    return _grouped(counts, COUNTS[:2], **{name: counts.columns[name].at(expr) for name, expr in sums.items()})
