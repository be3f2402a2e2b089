from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, ClassVar, Self

from pydantic import Field, model_validator

from siftwell.errors import WorkflowError, quoted
from siftwell.matching.model import Comparison, Entity, Kind, Level, Role
from siftwell.sql.relation import Relation, loosely
from siftwell.steps.base import MAIN_PORT, Settings, Step
from siftwell.steps.context import Context, for_each, tell
from siftwell.steps.findings import Note
from siftwell.steps.identity._rows import Kept, Staged, kept, relation_of, staged
from siftwell.steps.quality._contacts import PREFIX_HINT, refuse_taken
from siftwell.steps.settings import Column, Input, Name, one_or_more

if TYPE_CHECKING:
    from siftwell.matching.fitting import Wishes
    from siftwell.matching.identities import Identities
    from siftwell.matching.matcher import Matched
    from siftwell.steps.identity._storing import Loading

GATHERED_ROWS = 60_000  # so few would all be in the sample that is gathered for learning
Bits = Annotated[float, Field(ge=-100, le=100)]
Parts = Annotated[list[Name], one_or_more(Name), Field(min_length=1)]
_SHAPING = {
    "match",
    "across_sources",
    "roles",
    "threshold",
    "always_same",
    "never_same",
    "elements",
    "blocking",
    "priors",
}


class Element(Settings):
    """How one element, such as `given_name` or `street`, is compared. What is not set is chosen or learned."""

    comparison: Comparison | None = None
    """`exact` knows only equal and different. The others allow for the slips usual in that kind of value."""
    day_first: bool | None = None
    """Whether `03/04/1980` is in April."""
    weights: dict[Kind, dict[Level, Bits]] | None = None
    """In bits: how much likelier each level of agreement is for each kind of pair than for strangers."""
    usual_frequency: Annotated[float, Field(ge=0, le=40)] | None = None
    """The weights are for a value that 2 to this power other records have. A rarer one counts for more."""


class FindDuplicates(Step):
    """Gives the rows that stand for one person, household or organisation the same `cluster_id`.

    It needs no settings: it tells what the columns hold, and learns from the rows what each agreement
    is worth. The order of the rows has no effect. [Matching](../matching.md) explains how it decides.
    """

    ports: ClassVar = {
        MAIN_PORT: "Every row, with `cluster_id` and `match_level`: exact, close, probable, possible or none.",
        "pairs": "The pairs that match or nearly do: `left_id`, `right_id`, `cluster_id` if they share one, "
        "`match_level`, `probability`, `looks_like`, and for each element its agreement and weight.",
        "choices": "All that was chosen, as settings of this step: `setting`, `name`, `value` and `reason`.",
        "touched": "With a store: the records of the clusters that this load touched, each with its `match_status`.",
        "stored": "With a store: all its records after this load.",
        "changes": "With a store: each `change` of this load, merge or split, with `old_cluster_id`, "
        "`new_cluster_id` and how many `records` moved.",
    }

    input: Input
    """The rows to match."""
    id: Column | None = None
    """The column that tells the rows apart. Without it, they are known by their numbers."""
    match: Entity | None = None
    """What a cluster stands for. If not set, people or organisations, as the columns suggest."""
    source: Column | None = None
    """The column that says which system a row is from. An id need only be unique within its source."""
    across_sources: bool = False
    """Compare only rows of different sources."""
    roles: dict[str, Role] = Field(default_factory=dict)
    """What some columns hold. The others get their role from their tags, or from their heading and values."""
    threshold: Annotated[float, Field(gt=0, lt=1)] = 0.5
    """The least probability at which records, or clusters, are merged."""
    always_same: list[Parts] = Field(default_factory=list)
    """Rules, each a list of elements. Records that are equal in all the elements of one rule match."""
    never_same: Annotated[list[Name], one_or_more(Name)] = Field(default_factory=list)
    """Elements of which no cluster may have two different values. This goes before `always_same`."""
    elements: dict[str, Element] = Field(default_factory=dict)
    """Comparisons and weights, by element."""
    blocking: list[Parts] = Field(default_factory=list)
    """Keys, each a list of elements. Only records that share a key are compared. `street:start` is the
    first letters of an element, `family_name:end` its last ones, and `organisation:word` its rarest word."""
    priors: dict[Kind, Bits] = Field(default_factory=dict)
    """In bits, the odds that a pair is of each kind. With these, `elements` has all the weights and none is learned."""
    store: Name | None = None
    """A duplicate store, which is created if need be. The rows are added to it, or update its records of the same
    id, and are matched with all that it holds. Each gains a `match_status`: inserted, updated or unchanged, or
    affected if only its cluster or match level has changed."""
    relearn: bool | None = None
    """Whether to learn the store's model again from all its records. If not set, that happens when its records or its
    duplicates have doubled. It always does when a setting above has changed."""
    model_of: Name | None = None
    """Another store, whose model this store takes when it would learn one."""
    prefix: str = ""
    """Put before the names of the added columns."""

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if self.across_sources and self.source is None:
            raise ValueError(WorkflowError("`across_sources` needs `source`, the column that names each row's."))
        if self.priors and not ("same" in self.priors and any(one.weights for one in self.elements.values())):
            raise ValueError(WorkflowError("`priors` needs an entry for `same`, and weights under `elements`."))
        if self.store is not None and self.id is None:
            raise ValueError(WorkflowError("A store needs `id`, by which it knows a record again."))
        if self.store is None and (self.relearn or self.model_of):
            raise ValueError(WorkflowError("`relearn` and `model_of` are settings of a `store`."))
        return self

    def summary(self) -> str:
        return f"Find duplicate {self.match or 'records'}" + (" across sources" if self.across_sources else "")

    def build(self, context: Context) -> Mapping[str, Relation]:
        relation = context.input(self.input)
        self._require_columns(context, relation)
        found, rows = self._matched(context, relation) if self.store is None else self._stored(context, relation)
        notes = [Note(context.step, text) for text in found.notes]
        tell(context, lambda findings: findings.notes.extend(notes))
        others = {port: relation_of(table, loaded=port in ("touched", "stored")) for port, table in found.ports.items()}
        return {MAIN_PORT: rows, **others}

    def _matched(self, context: Context, relation: Relation) -> tuple[Matched, Relation]:
        spread = kept(context, relation) if context.tools.distributed else None
        if spread and spread.count > GATHERED_ROWS:
            found, standing = context.knowledge.remember("spread", lambda: self._match_spread(context, spread))
            added = {self.prefix + name: value for name, value in standing.columns.items() if name != "row"}
            return found, spread.joined_with(standing.columns["row"].ref, replace(standing, columns=added))
        rows = staged(context, spread or relation)
        return self._with_rows(context.knowledge.remember("matched", lambda: self._match(context, rows)), rows)

    def _stored(self, context: Context, relation: Relation) -> tuple[Matched, Relation]:
        from siftwell.steps.blocked import without_blocked

        context.gathers("its store is kept by one process")
        rows = staged(context, without_blocked(context, relation), respell=True)
        loading = context.knowledge.remember("loaded", lambda: self._load(context, rows))
        context.deliver(loading)
        return self._with_rows(loading.matched, rows)

    def _with_rows(self, found: Matched, rows: Staged) -> tuple[Matched, Relation]:
        return found, rows.with_columns({self.prefix + name: column for name, column in found.added.items()})

    def _require_columns(self, context: Context, relation: Relation) -> None:
        def require(name: str, _: object = None) -> None:
            if (kind := relation.column(name).type.kind) in ("list", "record"):
                raise WorkflowError(f"The column {quoted(name)} is a {kind}, which cannot be compared.")

        for setting, column in (("id", self.id), ("source", self.source)):
            with context.at(setting):
                if column is not None:
                    require(column)
        for_each(context, "roles", self.roles.items(), require)
        added = ["cluster_id", "match_level", *(["match_status"] if self.store else [])]
        refuse_taken(relation, [self.prefix + name for name in added], PREFIX_HINT)
        for port in ("touched", "stored", "changes"):
            if self.store is None and context.is_connected(port):
                raise WorkflowError(f"The port {quoted(port)} needs a `store`.")

    def _match(self, context: Context, rows: Staged) -> Matched:
        from siftwell.matching.fitting import HeldRows, fitted
        from siftwell.matching.linking import linked
        from siftwell.matching.matcher import matched, nothing_matched
        from siftwell.matching.scoring import Scorer

        identities = self._identities(context, rows)
        if not rows.count:
            return nothing_matched(identities)
        held = HeldRows(rows.values(self._evidence(rows)), identities.source_hashes() * self.across_sources)
        fit = fitted(held, self._wishes(rows.input))
        scorer = Scorer(fit.model, held.records)
        return matched(fit, scorer, linked(scorer), identities, with_pairs=context.is_connected("pairs"))

    def _match_spread(self, context: Context, rows: Kept) -> tuple[Matched, Relation]:
        from siftwell.steps.identity._spreading import SpreadRows

        id, source = (None if name is None else rows.input.name_of(name) for name in (self.id, self.source))
        spread = SpreadRows(context, rows, self._evidence(rows), id, source)
        if id is not None:
            with context.at("id"):
                spread.require_unique_ids(id)
        return spread.matched(self._wishes(rows.input), with_pairs=context.is_connected("pairs"))

    def _load(self, context: Context, rows: Staged) -> Loading:
        from siftwell.matching.store.keeping import current
        from siftwell.matching.store.loading import Learning
        from siftwell.steps.identity._storing import load

        with context.at("store"):
            seen = current(context.space, str(self.store), needed=False)
        # A setting that a later load leaves out stays as it was.
        before = seen.contents.settings if seen.contents else {}
        settings = {**before, **self.model_dump(mode="json", include=_SHAPING, exclude_unset=True)}
        now = seen.contents is None or self.relearn or settings != before
        at_hand = set(map(loosely, rows.texts))
        roles = {name: role for name, role in settings.get("roles", {}).items() if loosely(name) in at_hand}
        own = self.model_dump(include={"input", "id", "source"})
        step = FindDuplicates.model_validate({**own, **settings, "roles": roles})
        with context.at("model_of"):
            like = current(context.space, self.model_of, needed=True).contents if now and self.model_of else None
        learning = Learning(
            "now" if now else "outgrown" if self.relearn is None else "never",
            settings,
            step._wishes(rows.input),
            step._evidence(rows),
            like,
        )
        return load(context, seen, rows, self._identities(context, rows), learning, self.prefix)

    def _evidence(self, rows: Kept) -> list[str]:
        """The id is evidence only if it is given a role."""
        named = {rows.input.name_of(name) for name in self.roles}
        labels = {rows.input.name_of(name) for name in (self.id, self.source) if name is not None}
        return [name for name in rows.texts if name in named or name not in labels]

    def _identities(self, context: Context, rows: Staged) -> Identities:
        from siftwell.matching.identities import Identities

        ids, sources = (
            None if name is None else rows.text(rows.input.name_of(name)) for name in (self.id, self.source)
        )
        identities = Identities(ids, sources, rows.count)
        if self.id is not None:
            with context.at("id"):
                identities.require_unique(rows.input.name_of(self.id))
        return identities

    def _wishes(self, relation: Relation) -> Wishes:
        from siftwell.matching.fitting import Wishes
        from siftwell.matching.recognising import Choice, tagged

        roles = {name: choice for name, value in relation.columns.items() if (choice := tagged(value.tags))}
        roles = {} if self.priors else roles
        roles |= {
            relation.name_of(name): Choice(role, "it is set so", settled=True) for name, role in self.roles.items()
        }
        return Wishes(
            self.match,
            roles,
            {name: element.model_dump(exclude_none=True) for name, element in self.elements.items()},
            self.priors,
            list(map(tuple, self.blocking)),
            self.threshold,
            list(map(tuple, self.always_same)),
            self.never_same,
            self.across_sources,
        )
