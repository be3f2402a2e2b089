"""What `send_to_review` and `record_issues` have in common: rows go to a set by their key."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from siftwell.catalog import database
from siftwell.datasets.storage import flush
from siftwell.engines import Answer
from siftwell.errors import WorkflowError, quoted, raise_all
from siftwell.review import issues, layout, overtaking
from siftwell.review.checking import Input, Rulebook
from siftwell.review.layout import ColumnType
from siftwell.review.sets import KIND, SetInfo
from siftwell.sql.expr import FALSE, NULL, missing, present
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation, Role, Value
from siftwell.sql.scope import Scope
from siftwell.sql.tables import ParquetFile
from siftwell.sql.types import TEXT
from siftwell.steps.blocked import without_blocked
from siftwell.steps.context import Context, Outbox, for_each
from siftwell.steps.findings import Findings, Note, Written
from siftwell.steps.refusals import refused_after
from siftwell.steps.review import _sets
from siftwell.steps.review._cells import cell_text, conventions_of, key_of, likely_type, with_key_among
from siftwell.steps.review._judged import Judged, judged

REFUSED = "refused"
_LINEAGE = ("source_file", "source_sheet", "source_line", "source_batch", "source_loaded_at")


@dataclass
class Outcome:
    title: str
    rows: int | None = None
    notes: list[tuple[str, int | None]] = field(default_factory=list)

    def __str__(self) -> str:
        return f"to the {self.title}"


@dataclass
class Change:
    """A change to a set. The journal's entry names a file for each of its tables."""

    entry: dict[str, Any]
    tables: Mapping[str, Relation]
    refused: Callable[[], Sequence[Relation]] = list  # which rows exports have set aside, once all are built
    claim = None
    _files: dict[str, Path] = field(init=False)

    def check(self, check_file: Callable[[Path, bool], None]) -> None:
        """Only the rows could stop it."""

    def queries(self, outbox: Outbox) -> Sequence[Query]:
        tables = {**self.tables, **{f"{REFUSED}{index}": rows for index, rows in enumerate(self.refused())}}
        self._files = {name: outbox.outgoing_file() for name in tables}
        return [Query(rows, ParquetFile(self._files[name])) for name, rows in tables.items()]

    def finish(self, step: str, answers: Sequence[Answer], outbox: Outbox, findings: Findings) -> None:
        written = Written(step, f"{KIND} {quoted(self.entry['set'])}", answers[0].count)
        findings.outputs.append(written)

        def done(outcome: Outcome) -> None:
            rows = written.rows if outcome.rows is None else outcome.rows
            findings.outputs[findings.outputs.index(written)] = Written(step, outcome.title, rows)
            findings.notes += [Note(step, *note) for note in outcome.notes]

        for file in self._files.values():
            flush(file)
        entry = self.entry | {name: str(file) for name, file in self._files.items()}
        outbox.send(_sets.PUBLISHER, entry | {"passed_on": False} if findings.closed_gates else entry, done)


@dataclass(frozen=True)
class Sending:
    context: Context
    name: str
    info: SetInfo | None
    scope: Scope
    judged: Judged
    columns: list[str]
    key: list[str]

    @classmethod
    def of(cls, context: Context, input: str, name: str, key: Sequence[str]) -> Sending:
        scope = Scope(without_blocked(context, context.input(input)), context.knowledge)
        info = _sets.look_at(context, name, "admin")
        found = judged(context, scope.input.node)
        columns = found.data_columns(scope.input)
        given = for_each(context, "key", enumerate(key), lambda _, one: scope.input.name_of(one))
        with context.at("key"):
            known = _sets.key_headings(info, scope.input) if info else []
            if not (given or known) or not set(given) <= set(columns):
                raise WorkflowError("`key` needs the columns by which a row is known from one run to the next.")
            if info and given and known and set(given) != set(known):
                raise WorkflowError(f"The {info.title} knows its rows by {', '.join(map(quoted, known))}.")
        if info is None:
            layout.completed(new_definition(name, dict.fromkeys(columns, "string"), given), None, 0)
        return cls(context, name, info, scope, found, columns, known or list(dict.fromkeys(given)))

    def _entry(self, kind: str, declared: Mapping[str, ColumnType], ignored: Sequence[str] = ()) -> dict[str, Any]:
        values = {name: self.scope.input.columns[name] for name in self.columns}
        book = Rulebook(
            inputs=tuple(_input(name, value) for name, value in values.items()),
            checks=tuple(self.judged.checks.values()),
            ignored=tuple(name for name in self.columns if name in (*_LINEAGE, *ignored) and name not in self.key),
        )
        types = {name: likely_type(value) for name, value in values.items()}
        own = {"key": self.key, "types": types, "declared": dict(declared), "book": book.model_dump()}
        return _sets.entry(self.context, self.name, kind) | own

    def _rows(self, with_cells: bool) -> Relation:
        scope = self.scope
        names = self.columns if with_cells else []
        cells = {f"c{index}": cell_text(scope, scope.input.column(name)) for index, name in enumerate(names)}
        return scope.relation(
            {"key": key_of(scope, self.key, self.info), "failed": Value(self.judged.failed(scope), TEXT), **cells}
        )

    def _seen(self, open_keys: Callable[..., list[str]], columns: Sequence[str] = ()) -> Relation | None:
        """The key and the failed rules of each row that the run has judged, if the set is waiting for news of it."""

        def look() -> list[str]:
            with database.reading() as db:
                return open_keys(db, self.info)

        whole = self.judged.whole(self.context, [*self.key, *columns])
        if not (whole and self.info and not self.context.checking):
            return None
        (scope, failed), keys = whole, self.context.knowledge.remember(open_keys.__name__, look)
        key = key_of(scope, self.key, self.info)
        cells = {f"c{index}": cell_text(scope, scope.input.column(name)) for index, name in enumerate(columns)}
        return with_key_among(scope, key, keys, {"key": key, "failed": failed, **cells}) if keys else None

    def send(self, declared: Mapping[str, ColumnType], ignored: Sequence[str], batch_by: str | None) -> None:
        if self.info:
            require_columns(self.info, self.columns)
        else:
            types = {name: declared.get(name, "string") for name in self.columns}
            with self.context.at("batch_by"):
                layout.completed(new_definition(self.name, types, self.key, batch_by), None, 0)
        tables = {"rows": self._rows(with_cells=True)}
        if seen := self._seen(overtaking.open_keys):
            tables["seen"] = seen.where(missing(seen.columns["failed"]))
        entry: dict[str, Any] = self._entry("send", declared, ignored) | {"batch_by": batch_by}
        entry["judged"] = [
            name for name in self.judged.as_judged(self.scope.input) if name not in entry["book"]["ignored"]
        ]
        entry["passed_on"] = any(one.passes_on for one in self.judged.direct[:1])
        if seen := self._seen(overtaking.approved_keys, entry["judged"]):
            tables["approved"] = seen.where(missing(seen.columns["failed"]))
        self.context.deliver(Change(entry, tables, partial(self._refused_keys, self.context.upstream())))

    def _refused_keys(self, upstream: set[str]) -> list[Relation]:
        """Where the refused rows no longer have their key, any of the rows may be among them."""
        found = []
        for rows in refused_after(self.context, upstream).values():
            has_key = set(self.key) <= rows.columns.keys()
            scope = Scope(rows, self.context.knowledge)
            found.append(scope.relation({"key": key_of(scope, self.key, self.info) if has_key else Value(NULL, TEXT)}))
        return found

    def record(self, complete: bool, owner: str | None) -> None:
        if not self.judged.checks and self.columns == list(self.scope.input.columns):
            raise WorkflowError(
                "These rows have not been through a `validate` step.", "Use one of its ports as `input`."
            )
        rows = self._rows(with_cells=self.info is None)
        tables = {"rows": rows.where(present(rows.columns["failed"]))}
        if self.info and not self.judged.whole(self.context, self.key):
            tables["seen"] = rows
        else:
            tables["seen"] = self._seen(issues.open_keys) or rows.where(FALSE)
        own = {"complete": complete, "owner": owner, "now": self.context.knowledge.now.isoformat(), "batch_by": None}
        self.context.deliver(Change(self._entry("record", {}) | own, tables))


def _input(name: str, value: Value) -> Input:
    if value.type != TEXT:
        return Input(name=name, kind="typed")
    conventions = conventions_of(value)
    kinds: dict[Role, Any] = {Role.DECLARED: "declared", Role.COMPUTED: "computed"}
    spelling, words = (
        asdict(conventions) if conventions else None,
        not (value.origin and value.origin.likeliest.prevails),
    )
    return Input(name=name, kind=kinds.get(value.role, "loaded"), conventions=spelling, words=words)


def new_definition(
    name: str, types: Mapping[str, ColumnType], key: Sequence[str], batch_by: str | None = None
) -> layout.ReviewDefinition:
    return layout.ReviewDefinition(name=name, columns=layout.from_headings(types), key=tuple(key), batch_by=batch_by)


def require_columns(info: SetInfo, headings: Sequence[str]) -> dict[str, int]:
    """The id of the set's column for each of these."""
    ids = {heading: id for id, heading in _sets.headings_of(info, headings).items()}
    hint = "Add it to the set's layout, or drop it before this step."
    raise_all(
        WorkflowError(f"The {info.title} has no column {quoted(one)}.", hint) for one in headings if one not in ids
    )
    return ids
