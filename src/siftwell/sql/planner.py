"""Turns relations into SQL in which every node is computed once, with only the columns needed."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from graphlib import TopologicalSorter
from typing import NamedTuple

from siftwell.sql.bundles import Bundle, best_bundle, stated_types
from siftwell.sql.dialects import DUCKDB, Dialect
from siftwell.sql.expr import Expr, Ref, call, cast, joined, sql
from siftwell.sql.nodes import (
    Aggregate,
    Expand,
    Filter,
    Join,
    Limit,
    Node,
    Numbered,
    Project,
    Scan,
    Series,
    Union,
    Window,
    Zip,
    ancestry,
    beneath,
    estimated_rows,
)
from siftwell.sql.relation import Relation, clauses
from siftwell.sql.tables import Output
from siftwell.sql.types import Type

_MIRRORED = {"LEFT": "RIGHT", "RIGHT": "LEFT"}


@dataclass(frozen=True, eq=False)
class Query:
    """A relation to compute: into `output`, or else to be handed back."""

    relation: Relation
    output: Output | None = None
    limit: int | None = None
    offset: int = 0  # of the `limit`
    as_arrow: bool = False  # many rows for `Answer.arrow` alone, and so cheap that they share no work with others


@dataclass(frozen=True)
class Plan:
    shared: dict[str, str]  # name -> SELECT, for what several consumers read; inputs first
    selects: list[str]  # one for each query, with the columns v0, v1, ...


def plan(
    queries: Sequence[Query],
    dialect: Dialect,
    scan: Callable[[Scan, frozenset[Ref]], str],
    *,
    keeps_stored_order: bool,
) -> Plan:
    """`scan` gives the engine's own SELECT for the needed columns of a stored table."""
    readers = Counter(query.relation.node for query in queries)
    readers.update(input for node in ancestry(readers) for input in node.inputs)
    endings = [_ending(query, readers, keeps_stored_order) for query in queries]
    nodes = ancestry(ending.node for ending in endings)
    planner = _Planner(dialect, scan, _hubs(nodes), keeps_stored_order)
    if keeps_stored_order:  # Spark has no need of bundles
        planner.may_ride = stated_types(nodes)
    nodes = planner.inputs_first(nodes)
    for query, ending in zip(queries, endings, strict=True):
        planner.need(ending.node, ending.needed | _refs(ending.order), query)
    for node in reversed(nodes):
        planner.prune(node)
    for node in nodes:
        planner.spell(node)
    return Plan(planner.shared, [planner.finish(*pair) for pair in zip(queries, endings, strict=True)])


def needs_of(queries: Sequence[Query]) -> dict[Node, set[Ref]]:
    """The columns that are asked of each node, if every result is sorted."""
    wanted = [
        (one.relation.node, _refs([*one.relation.columns.values(), *clauses(one.relation.order)])) for one in queries
    ]
    return _pruned(wanted, DUCKDB, lambda scan, refs: "").needed


def select_of(node: Node, wanted: set[Ref], dialect: Dialect, scan: Callable[[Scan, frozenset[Ref]], str]) -> str:
    """A SELECT in brackets that has these columns under their own names, and perhaps others."""
    planner = _pruned([(node, wanted)], dialect, scan)
    for one in ancestry([node]):
        planner.spell(one)
    shared = ", ".join(f"{name} AS ({select})" for name, select in planner.shared.items())
    return f"(WITH {shared} SELECT * FROM {planner.tables[node]})" if shared else planner.tables[node]


def _pruned(
    wanted: Sequence[tuple[Node, set[Ref]]], dialect: Dialect, scan: Callable[[Scan, frozenset[Ref]], str]
) -> _Planner:
    nodes = ancestry(node for node, _ in wanted)
    planner = _Planner(dialect, scan, {node: node for node in nodes}, keeps_stored_order=False)
    for node, refs in wanted:
        planner.need(node, refs, node)
    for node in reversed(nodes):
        planner.prune(node)
    return planner


def beside_joins(queries: Sequence[Query], is_large: Callable[[float], bool]) -> list[Query]:
    """The counts and checks of a large table that also streams through a join.

    DuckDB holds all the rows that a join shares with another reader, so these are better off reading them again.
    """
    joins = [node for node in ancestry(query.relation.node for query in queries) if type(node) is Join]
    streams = {beneath(_streamed(join), Project, Filter) for join in joins}
    large = {node for node in streams if isinstance(node, Scan) and is_large(node.rows)}

    def reads_only_those(query: Query) -> bool:
        nodes = ancestry([query.relation.node])
        return all(node in large if not node.inputs else not isinstance(node, Join) for node in nodes)

    return [query for query in queries if large and not query.output and reads_only_those(query)]


def _streamed(join: Join) -> Node:
    """A hash join keeps its other side in memory, and the engine cannot tell the size of a text file."""
    return max(join.inputs, key=estimated_rows)


class _Ending(NamedTuple):
    """How a query ends: the `needed` columns of a node are sorted, and `late` computes more from them."""

    node: Node
    order: tuple[Expr, ...]
    needed: set[Ref]
    late: dict[Ref, Expr]


def _ending(query: Query, readers: Counter[Node], keeps_stored_order: bool) -> _Ending:
    """What leads up to a sort runs on one thread if it numbers rows. What only dresses the result comes after it."""
    relation, node = query.relation, query.relation.node
    order = () if keeps_stored_order and relation.arrives_in_order else clauses(relation.order)
    wanted = _refs(relation.columns.values())
    movable = keeps_stored_order and order and query.limit is None and readers[node] == 1
    if movable and isinstance(node, Project) and not _refs(order) & node.definitions.keys():
        late, needed = used(node.definitions, wanted)
        return _Ending(node.input, order, needed, late)
    return _Ending(node, order, wanted, {})


def _hubs(nodes: Sequence[Node]) -> dict[Node, Node]:
    """For a node under a projection, the highest projection that still has all its rows and columns.

    Consumers read that instead, so that a scan fans out at one place. DuckDB streams into one
    fan-out, but holds in memory whatever feeds another.
    """
    above: dict[Node, list[Node]] = defaultdict(list)
    for node in nodes:
        if isinstance(node, Project):
            above[node.input].append(node)
    hubs: dict[Node, Node] = {}
    for node in reversed(nodes):
        hubs[node] = hubs[above[node][0]] if len(above[node]) == 1 else node
    return hubs


def _refs(exprs: Iterable[Expr]) -> set[Ref]:
    return set().union(*(expr.refs for expr in exprs))


def used(definitions: Mapping[Ref, Expr], wanted: set[Ref]) -> tuple[dict[Ref, Expr], set[Ref]]:
    """The definitions that `wanted` depends on, and the columns that must come from elsewhere."""
    needed = set(wanted)
    for ref in reversed(list(definitions)):
        if ref in needed:
            needed |= definitions[ref].refs
    return {ref: expr for ref, expr in definitions.items() if ref in needed}, needed - definitions.keys()


class _Planner:
    def __init__(
        self,
        dialect: Dialect,
        scan: Callable[[Scan, frozenset[Ref]], str],
        hubs: dict[Node, Node],
        keeps_stored_order: bool,
    ) -> None:
        self.keeps_stored_order = keeps_stored_order
        self.dialect = dialect
        self.scan = scan
        self.hubs = hubs
        self.needed: dict[Node, set[Ref]] = defaultdict(set)
        self.consumers: Counter[Node] = Counter()
        self.tables: dict[Node, str] = {}  # what to write after FROM
        self.shared: dict[str, str] = {}
        self.may_ride: dict[Ref, Type] = {}
        self.packed: dict[Node, list[Bundle]] = defaultdict(list)
        self.opened: dict[Node | Query, tuple[Bundle, set[Ref]]] = {}  # with the consumer's other columns

    def source(self, node: Node, consumer: Node | Query) -> Node:
        return node if isinstance(consumer, Project) else self.hubs[node]

    def inputs_first(self, nodes: Sequence[Node]) -> list[Node]:
        """A hub may be younger than a node that is to read it."""
        sources = {node: [self.source(input, node) for input in node.inputs] for node in nodes}
        return list(TopologicalSorter(sources).static_order())

    def need(self, node: Node, refs: set[Ref], consumer: Node | Query) -> None:
        may_open = isinstance(consumer, Project | Filter | Query)
        if may_open and (bundle := best_bundle(self.source(node, consumer), refs, self.may_ride)):
            self.packed[bundle.packed_at].append(bundle)
            self.opened[consumer] = bundle, refs - bundle.riders.keys()
            refs = refs - bundle.riders.keys() | bundle.lists.keys()
        self.needed[self.source(node, consumer)] |= refs
        self.consumers[self.source(node, consumer)] += 1

    def table(self, node: Node, consumer: Node | Query) -> str:
        table = self.tables[self.source(node, consumer)]
        if consumer not in self.opened:
            return table
        bundle, others = self.opened[consumer]
        return f"(SELECT {self._items(others, bundle.riders)} FROM {table})"

    def _own(self, node: Node) -> set[Ref]:
        """The columns that are needed of a node before it packs any."""
        bundles = self.packed[node]
        return self.needed[node].difference(*(one.lists for one in bundles)).union(*(one.riders for one in bundles))

    def prune(self, node: Node) -> None:
        """Pass on to a node's inputs what it needs of them."""
        wanted = self._own(node)
        match node:
            case Project() | Window():
                self.need(node.input, used(node.definitions, wanted)[1], node)
            case Filter():
                self.need(node.input, wanted | node.condition.refs, node)
            case Numbered():
                sorts = node.number in wanted and not self._streams(node)
                self.need(node.input, wanted - {node.number} | _refs(node.order if sorts else ()), node)
            case Limit():
                self.need(node.input, wanted | _refs(node.order), node)
            case Expand():
                values = [value for column in self._expanded(node).values() for value in column]
                self.need(node.input, wanted - node.columns.keys() | _refs(values), node)
            case Aggregate():
                self.need(node.input, _refs([*node.keys, *self._measures(node).values()]), node)
            case Join():
                keys = node.keys
                if isinstance(node, Zip):
                    wanted, keys = wanted - {node.number}, () if self._streams(node) else keys
                self.need(node.left, wanted - node.right_refs | {left for left, _ in keys}, node)
                self.need(node.right, wanted & node.right_refs | {right for _, right in keys}, node)
            case Union():
                for index, part in enumerate(node.parts):
                    self.need(part, _refs(node.columns[ref][index] for ref in wanted), node)

    def spell(self, node: Node) -> None:
        select = self._select(node, self._own(node))
        if bundles := self.packed[node]:
            packs = {ref: packing for one in bundles for ref, packing in one.lists.items()}
            select = f"SELECT {self._items(self.needed[node] - packs.keys(), packs)} FROM ({select})"
        if self.consumers[node] > 1:
            self.tables[node] = f"t{node.serial}"
            self.shared[self.tables[node]] = select
        else:
            self.tables[node] = f"({select})"

    def finish(self, query: Query, ending: _Ending) -> str:
        values = query.relation.columns.values()
        items = ", ".join(f"{self.dialect.spell(cast(one, one.type))} AS v{index}" for index, one in enumerate(values))
        rows = self.table(ending.node, query) + self._order_by(ending.order)
        if ending.late:
            rows = f"({self._layers(ending.late, _refs(values), f'(SELECT {self._items(ending.needed)} FROM {rows})')})"
        rows += "" if query.limit is None else f" LIMIT {query.limit}"
        return f"SELECT {items} FROM {rows}" + (f" OFFSET {query.offset}" if query.offset else "")

    def _order_by(self, order: Sequence[Expr]) -> str:
        return " ORDER BY " + ", ".join(map(self.dialect.spell, order)) if order else ""

    def _streams(self, node: Numbered | Zip) -> bool:
        return self.keeps_stored_order and node.arrives_in_order

    def _expanded(self, node: Expand) -> dict[Ref, Sequence[Expr]]:
        own = self._own(node)
        kept = {ref: values for ref, values in node.columns.items() if ref in own}
        return kept or {node.turn: node.columns[node.turn]}

    def _measures(self, node: Aggregate) -> dict[Ref, Expr]:
        own = self._own(node)
        kept = {ref: measure.expr for ref, measure in node.measures.items() if ref in own}
        # Without keys, it takes an aggregate to make the one row.
        return kept if kept or node.keys else {Ref(): sql("count(*)")}

    def _items(self, passed: Iterable[Ref], defined: Mapping[Ref, Expr] | None = None) -> str:
        spell = self.dialect.spell
        items = [spell(ref) for ref in sorted(passed, key=lambda ref: ref.serial)]
        items += [f"{spell(expr)} AS {spell(ref)}" for ref, expr in (defined or {}).items()]
        return ", ".join(items) or f"1 AS {spell(Ref())}"

    def _select(self, node: Node, wanted: set[Ref]) -> str:
        spell = self.dialect.spell
        match node:
            case Scan():
                return self.scan(node, frozenset(wanted))
            case Series():
                return f"SELECT n AS {spell(node.number)} FROM range({node.count}) AS series(n)"
            case Project() | Window():
                return self._layers(used(node.definitions, wanted)[0], wanted, self.table(node.input, node))
            case Filter():
                return f"SELECT {self._items(wanted)} FROM {self.table(node.input, node)} WHERE {spell(node.condition)}"
            case Numbered():
                order = () if self._streams(node) else [joined(", ", node.order, "ORDER BY {}")]
                number = joined("", order, "row_number() OVER ({})")
                return self._layers(used({node.number: number}, wanted)[0], wanted, self.table(node.input, node))
            case Limit():
                rows = self.table(node.input, node) + self._order_by(node.order)
                return f"SELECT {self._items(wanted)} FROM {rows} LIMIT {node.count}"
            case Expand():
                items = f"{self._items(wanted - node.columns.keys())}, {self.dialect.expansion(self._expanded(node))}"
                return f"SELECT {items} FROM {self.table(node.input, node)}"
            case Aggregate():
                keys = set(node.keys)
                select = (
                    f"SELECT {self._items(keys & wanted, self._measures(node))} FROM {self.table(node.input, node)}"
                )
                return f"{select} GROUP BY {self._items(keys)}" if keys else select
            case Zip():
                return self._zip(node, wanted)
            case Join():
                return f"SELECT {self._items(wanted)} FROM {self._joined(node)}"
            case Union():
                return " UNION ALL ".join(
                    f"SELECT {self._items([], {ref: node.columns[ref][index] for ref in sorted(wanted)})} "
                    f"FROM {self.table(part, node)}"
                    for index, part in enumerate(node.parts)
                )
        raise TypeError(node)

    def _layers(self, definitions: dict[Ref, Expr], wanted: set[Ref], table: str) -> str:
        """Nest SELECTs so that each definition is computed once, just above the ones that it uses."""
        depths: dict[Ref, int] = {}
        layers: dict[int, dict[Ref, Expr]] = defaultdict(dict)
        for ref, expr in definitions.items():
            depths[ref] = 1 + max((depths.get(other, 0) for other in expr.refs), default=0)
            layers[depths[ref]][ref] = expr
        selects = []
        for depth in range(max(layers, default=1), 0, -1):
            passed = wanted - layers[depth].keys()
            selects.append(f"SELECT {self._items(passed, layers[depth])} FROM ")
            wanted = passed | _refs(layers[depth].values())
        return "(".join(selects) + table + ")" * (len(selects) - 1)

    def _zip(self, node: Zip, wanted: set[Ref]) -> str:
        number, tables = call("coalesce", *node.keys[0]), self._joined(node)
        if self._streams(node):
            number = sql("row_number() OVER ()")
            tables = f"{self.table(node.left, node)} AS a POSITIONAL JOIN {self.table(node.right, node)} AS b"
        return f"SELECT {self._items(wanted - {node.number}, used({node.number: number}, wanted)[0])} FROM {tables}"

    def _joined(self, node: Join) -> str:
        first, second, kind = node.left, node.right, str(node.kind)
        if _streamed(node) is not first:
            first, second, kind = second, first, _MIRRORED.get(kind, kind)
        tables = f"{self.table(first, node)} AS a {kind} JOIN {self.table(second, node)} AS b"
        test = "({0} IS NOT DISTINCT FROM {1})" if node.missing_keys_match else "({0} = {1})"
        on = joined(" AND ", [sql(test, *pair) for pair in node.keys])
        return f"{tables} ON {self.dialect.spell(on)}" if node.keys else tables
