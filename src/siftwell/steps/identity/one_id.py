from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal, get_args

from pydantic import AfterValidator, Field

from siftwell.catalog import database, spaces
from siftwell.contacts.emails import standard_email
from siftwell.contacts.phones import read_phone
from siftwell.datasets import store
from siftwell.errors import WorkflowError, counted, quoted, unknown
from siftwell.matching import vocabulary
from siftwell.matching.secret import installation_key
from siftwell.sql.expr import Expr, call, cast, joined, missing, op, sql, when
from siftwell.sql.functions.privacy import hmac, named_key
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation, Role, Value
from siftwell.sql.scope import Scope
from siftwell.sql.stacking import stacked
from siftwell.sql.text.spellings import Conventions
from siftwell.sql.types import TEXT
from siftwell.steps.base import MAIN_PORT, Step
from siftwell.steps.context import Context, for_each, tell
from siftwell.steps.findings import Note
from siftwell.steps.identity._rows import relation_of, staged
from siftwell.steps.io import _kept
from siftwell.steps.io._selection import Batches
from siftwell.steps.io.snapshot import Snapshot
from siftwell.steps.quality._contacts import note_rows, written
from siftwell.steps.quality.validate_phones import _country
from siftwell.steps.settings import Column, Input, Name, checked, one_or_more

if TYPE_CHECKING:
    import pyarrow

Identifier = Literal["phone", "member_id", "email", "app_id", "open_id"]
IDENTIFIERS: tuple[Identifier, ...] = ("phone", "app_id", "open_id", "member_id", "email")
LINK_COLUMNS = ["identifier", "one_id", "run"]
ID_DIGITS = 32
_NO_PHONE = rf"\+?(?:{'|'.join(f'{digit}*' for digit in range(10))}|{vocabulary.COUNTING})|.{{0,4}}"
_FILLER = f"(?:{'|'.join(word for word in vocabulary.PLACEHOLDER_MAILBOXES if word[1:])})"
_NO_MAILBOX = "|".join([
    r"[^@]*|[^\pL\pN]*@.*|.*@[^\pL\pN]*",
    f"(?:{'|'.join(vocabulary.NOBODYS_MAILBOXES)}|no[._-]?(?:e?mail|reply))@.*",
    rf"{_FILLER}@(?:{_FILLER}|e?mail)\..*",
])  # fmt: skip
_SPOILED = rf"(?i:{vocabulary.ROUNDED}| *(?:{vocabulary.FORMULA_ERROR}|#n/a|\\n) *)"


class OneId(Step):
    """Gives each row of several tables a `one_id`, by which one customer is known in all of them.

    The id is a keyed hash (HMAC-SHA-256) of the first identifier that the row has, so nobody without the key
    can find it by trying phone numbers. Letter case in e-mail addresses and punctuation in phone numbers have
    no effect, and placeholders such as `n/a` count as missing, as does a spreadsheet's `4.47701E+11`.
    Each run replaces the dataset.
    """

    input_settings: ClassVar = ("inputs.*",)
    ports: ClassVar = {
        MAIN_PORT: "As in the dataset, a row for each input row: `one_id`, `phone`, `app_id`, `open_id`, "
        "`member_id` and `email`. Identifiers outside `priority` are missing.",
        "merges": "In linked mode, each `old_id` that this run replaced by a `new_id`.",
    }

    inputs: Annotated[list[Input], one_or_more(Input), Field(min_length=1)]
    """The tables."""
    columns: dict[str, dict[Identifier, Column]] = Field(default_factory=dict)
    """For some inputs, the column of each identifier that is not under its own name."""
    priority: Annotated[list[Identifier], one_or_more(Identifier), Field(min_length=1)] = Field(
        default=list(get_args(Identifier))
    )
    """The identifiers to use, first choice first."""
    linked: bool = False
    """Give rows that share any identifier, also through others, one id that lasts. The links are remembered in a
    second dataset, with `_links` after its name. Where two ids turn out to be one customer, the older stays.
    To undo links, delete that dataset: the next run links its own rows afresh."""
    country: Annotated[str, AfterValidator(checked(_country))] | None = None
    """Where phone numbers without a calling code belong. With it, `07700 900123` is `+44 7700 900123`."""
    dataset: Name = "dim_cust_oneid"
    """The dataset to replace."""
    key: Name | None = None
    """The name of a key, as for `keyed_hash`. If not set, the installation's own: `installation.key` in
    `$SIFTWELL_HOME`, which is made on first use. Keep a copy, since another key gives other ids."""

    def summary(self) -> str:
        return f"Give one id by {', '.join(self.priority)}"

    def build(self, context: Context) -> Mapping[str, Relation]:
        for_each(context, "columns", self.columns.items(), lambda name, _: self._require_input(name))
        tables = for_each(context, "inputs", enumerate(self.inputs), lambda _, name: self._identifiers(context, name))
        scope = Scope(stacked([Scope(table, context.knowledge) for table in tables]), context.knowledge)
        with context.at("key"):
            key = named_key(self.key) if self.key else b"" if context.checking else installation_key()
        tagged = {name: sql("({0} || {1})", f"{name}:", self._standard(scope, name)) for name in self.priority}

        def hashed(text: Expr) -> Value:
            return Value(call("substr", hmac(scope.let(text), key), 1, ID_DIGITS), TEXT, Role.DECLARED)

        if self.linked:
            hashes = {f"hash of {name}": hashed(text) for name, text in tagged.items()}
            rows, merges = self._linked(context, scope.relation({**scope.input.columns, **hashes}), list(hashes))
        else:
            if context.is_connected("merges"):
                raise WorkflowError("Ids merge only with `linked: true`, so there is no port `merges`.")
            first = hashed(call("coalesce", *tagged.values(), None))
            rows = merges = scope.relation({"one_id": first, **scope.input.columns})
        rows = replace(rows, columns={name: rows.columns[name] for name in ("one_id", *IDENTIFIERS)})
        note_rows(context, rows, missing(rows.columns["one_id"]), _without_id)
        _replace(context, self.dataset, rows)
        return {MAIN_PORT: rows, "merges": merges}

    def _require_input(self, name: str) -> None:
        if name not in self.inputs:
            raise unknown("input", name, self.inputs)

    def _identifiers(self, context: Context, reference: str) -> Relation:
        scope = Scope(context.input(reference), context.knowledge)
        headings = {_bare(name): name for name in reversed(list(scope.input.columns))}
        found = {name: headings[_bare(name)] for name in IDENTIFIERS if _bare(name) in headings}
        found |= self.columns.get(reference, {})
        texts = {name: written(scope, column) for name, column in found.items() if name in self.priority}
        if not texts:
            problem = f"{quoted(reference)} has no column {' or '.join(self.priority)}."
            raise WorkflowError(problem, "Say under `columns` where its identifiers are.")
        note = Note(context.step, f"{quoted(reference)} gives {', '.join(texts)}.")
        tell(context, lambda findings: findings.notes.append(note))
        return scope.relation(
            {name: Value(texts.get(name, cast(None, TEXT)), TEXT, Role.DECLARED) for name in IDENTIFIERS}
        )

    def _standard(self, scope: Scope, name: str) -> Expr:
        given = scope.input.columns[name]
        given = given.at(scope.let(when(op("fits", given, _SPOILED), None, given)))
        if name == "email":
            email = scope.let(standard_email(given))
            return when(op("fits", email, _NO_MAILBOX), None, email)
        if name == "phone":
            digits = scope.let(op("remove", given, r"[^0-9+]"))
            phone = call("coalesce", read_phone(scope, given, self.country).e164, digits) if self.country else digits
            return when(op("fits", digits, _NO_PHONE), None, phone)
        text = scope.let(op("trim", given, " \t\r\n\u00a0"))
        words = op("lower", op("remove", text, r"[ ./_?-]"))
        placeholders = joined(", ", ["", *(word.replace(" ", "") for word in vocabulary.PLACEHOLDERS)])
        return when(sql("({0} IN {1} OR {2})", words, placeholders, op("fits", text, "0+")), None, text)

    def _linked(self, context: Context, rows: Relation, hashes: list[str]) -> tuple[Relation, Relation]:
        from siftwell.matching.lasting_ids import lasting_ids

        context.gathers("it links their identifiers")
        name, held = f"{self.dataset}_links", staged(context, rows)
        known = _remembered(context, name)
        found = context.knowledge.remember("ids", lambda: lasting_ids([held.text(one) for one in hashes], known))
        _replace(context, name, relation_of(found.links))
        return held.with_columns({"one_id": found.ids}), relation_of(found.merges)


def _bare(heading: str) -> str:
    return "".join(filter(str.isalnum, heading.lower()))


def _remembered(context: Context, name: str) -> pyarrow.Table | None:
    def exists() -> bool:
        with database.reading() as db:
            return store.find(db, spaces.get(db, context.space), name) is not None

    if not context.knowledge.remember("has links", exists):
        return None
    rows = _kept.dataset_rows(context, _kept.Choice(name, Batches(), False, None), (), Conventions())
    if list(rows.columns) != LINK_COLUMNS:
        raise WorkflowError(f"The dataset {quoted(name)} holds something else than links.", "Name another `dataset`.")
    return context.ask("links", Query(rows))[0].arrow()


def _replace(context: Context, dataset: str, rows: Relation) -> None:
    snapshot = Snapshot(input=context.step, dataset=dataset)
    snapshot.store(context, rows, snapshot.target(context, single_batch=True, auto_tag=False))


def _without_id(count: int) -> str:
    return f"There is no identifier, and so no id, in {counted(count, 'row')}."
