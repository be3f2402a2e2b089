from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import ClassVar

from siftwell.catalog import database
from siftwell.datasets.empty import no_rows
from siftwell.errors import counted, quoted
from siftwell.review import correcting, memory, values
from siftwell.review.correcting import Arrival, Patch, Waiting
from siftwell.review.layout import KEY_JOINT
from siftwell.review.sets import SetInfo
from siftwell.sql.coerce import to_one_type
from siftwell.sql.expr import FALSE, all_of, call, cast, missing, present, when
from siftwell.sql.looking_up import look_up
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation, Role, Value
from siftwell.sql.scope import Scope
from siftwell.sql.types import INTEGER, TEXT
from siftwell.steps.base import MAIN_PORT, Step
from siftwell.steps.context import Context, scope_of
from siftwell.steps.review import _sets
from siftwell.steps.review._cells import cell_text, conventions_of, key_of, table_of, with_key_among
from siftwell.steps.review.read_reviewed import ReadReviewed
from siftwell.steps.settings import Input, ReviewSetName

_OUTDATED = ("key", "column", "wrong_value", "corrected_to", "source_value")


class ApplyCorrections(Step):
    """Corrects again what people have corrected and approved in a review set.

    A [correction](../review.md#corrections) applies where the key, the column and the wrong value are the
    same. Put the step right before the `validate` whose failing rows go to the set.
    """

    ports: ClassVar = {
        MAIN_PORT: "The rows, corrected.",
        "deleted": "The rows that were deleted in review, and that the source has sent again unchanged.",
        "approved": "If this workflow also has a `read_reviewed` step: the rows that it delivers from the set.",
        "outdated": "The corrections that were not applied, since the source now sends yet another value: "
        "`key`, `column`, `wrong_value`, `corrected_to` and `source_value`.",
    }
    partitions: ClassVar = ((MAIN_PORT, "deleted", "approved"),)

    input: Input
    """The rows, as the source sends them."""
    review_set: ReviewSetName
    """The set's code or name. Until it exists, the rows pass unchanged."""

    def summary(self) -> str:
        return f"Apply the corrections of the review set {self.review_set}"

    def build(self, context: Context) -> Mapping[str, Relation]:
        scope, info = scope_of(context, self.input), _sets.look_at(context, self.review_set, "reader")
        rows = scope.input
        ports = {MAIN_PORT: rows, "deleted": rows.where(FALSE), "approved": rows.where(FALSE)}
        ports["outdated"] = no_rows(context.knowledge, dict.fromkeys(_OUTDATED, TEXT))
        if info is None:
            _sets.note(context, f"There is no review set {quoted(self.review_set)} yet, so nothing was corrected.")
            return ports
        key, headings = _sets.key_headings(info, rows), _sets.headings_of(info, rows.columns)
        if context.checking:
            return ports
        patch = _patch(context, info, key, headings, rows)
        notes = {
            "Corrected": (sum(map(len, patch.cells.values())), "value"),
            "Left out, since they were deleted in review": (len(patch.deleted), "row"),
            "Left out, since `read_reviewed` delivers them": (len(patch.approved), "row"),
            "Not applied, since the source has changed the value": (len(patch.outdated), "correction"),
        }
        for what, (count, noun) in notes.items():
            if count:
                _sets.note(context, f"{what}: {counted(count, noun)}.", count)
        if patch.outdated:
            found = [
                (row.key.replace(KEY_JOINT, ", "), headings[id], one.wrong, one.right, row.cells[id])
                for row, one in patch.outdated
                if (id := one.column)
            ]
            ports["outdated"] = table_of(
                dict(zip(_OUTDATED, map(values.texts_of, zip(*found, strict=True)), strict=True))
            )
        return ports | (
            _patched(scope, info, patch, headings) if patch.cells or patch.deleted or patch.approved else {}
        )


def _patch(context: Context, info: SetInfo, key: list[str], headings: Mapping[int, str], rows: Relation) -> Patch:
    def remembered() -> tuple[list[memory.Correction], list[Waiting]]:
        with database.reading() as db:
            readers = [step for step in context.neighbours() if isinstance(step, ReadReviewed)]
            return memory.corrections(db, info), [row for one in readers for row in one.approved_rows(db, info)]

    corrections, approved = context.knowledge.remember("corrections", remembered)
    if not (corrections or approved):
        return Patch()
    scope = Scope(rows, context.knowledge)
    position, keys = Value(scope.row_number(), INTEGER), key_of(scope, key, info)
    needed = {id for one in corrections for id in (one.column, *(one.twin.columns if one.twin else ()))}
    ids = [id for id in headings if approved or id in needed or headings[id] in key]
    cells = {f"c{id}": cell_text(scope, rows.column(headings[id])) for id in ids}
    columns = info.definition.key_columns
    known = list(
        {one.key for one in corrections} | {text for row, _ in approved for text in (row.key, row.key_now(columns))}
    )
    [answer] = context.ask(
        "corrected", Query(with_key_among(scope, keys, known, {"n": position, "key": keys, **cells}))
    )
    arrivals = (Arrival(row[0], row[1], dict(zip(ids, row[2:], strict=True))) for row in sorted(answer.rows()))
    return context.knowledge.remember(
        "patch", lambda: correcting.patch(arrivals, corrections, approved, info.definition)
    )


def _patched(scope: Scope, info: SetInfo, patch: Patch, headings: Mapping[int, str]) -> dict[str, Relation]:
    """In the table of changes, a missing value changes nothing, and an empty text empties the cell."""
    positions = sorted(patch.cells.keys() | patch.deleted | patch.approved)
    ids = sorted({id for cells in patch.cells.values() for id in cells})
    aside = {"deleted": patch.deleted, "approved": patch.approved}
    changes: dict[str, list[str | None]] = {
        "position": list(map(str, positions)),
        **{port: ["yes" if at in own else None for at in positions] for port, own in aside.items()},
        **{
            str(id): [own[id] or "" if id in (own := patch.cells.get(at, {})) else None for at in positions]
            for id in ids
        },
    }
    table = Scope(table_of({name: values.texts_of(cells) for name, cells in changes.items()}), scope.knowledge)
    before = {id: scope.input.column(headings[id]) for id in ids}
    texts = {id: cell_text(scope, value) for id, value in before.items() if value.type == TEXT}
    position = Value(scope.let(cast(scope.row_number(), TEXT)), TEXT)
    scope, found, _ = look_up(scope, [position], table, [table.input.columns["position"]])

    columns = dict(scope.input.columns)
    for id, value in before.items():
        right = Value(
            scope.let(call("nullif", found[str(id)], "")), TEXT, Role.PLAIN, label=f"a correction of {value.label}"
        )
        if id in texts:
            role = Role.PLAIN if value.role is Role.LOADED else value.role
            corrected = Value(
                when(present(found[str(id)]), right, texts[id]), TEXT, role, conventions=conventions_of(value)
            )
        else:
            corrected = scope.strictly(partial(_either, scope, found[str(id)], right, value))
        respelled = info.definition.by_id[id].type == "date" or bool(
            value.origin and value.origin.likeliest.spelled and not conventions_of(value)
        )
        columns[headings[id]] = replace(corrected, tags=value.tags, respelled=respelled)
    rows = scope.relation(columns)
    rest = rows.where(all_of([missing(found[port]) for port in aside]))
    return {MAIN_PORT: rest, **{port: rows.where(present(found[port])) for port in aside}}


def _either(scope: Scope, change: Value, right: Value, value: Value) -> Value:
    right, value = to_one_type(scope, [right, value])
    return Value(when(present(change), right, value), value.type)
