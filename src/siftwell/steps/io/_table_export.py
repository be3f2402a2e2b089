"""An export to a database's table."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from siftwell.connections.databases.delivery import Load, Target
from siftwell.connections.databases.model import Statement, Table, TableName
from siftwell.connections.databases.session import TableSystem
from siftwell.engines import Answer
from siftwell.errors import DataError, WorkflowError, did_you_mean, quoted
from siftwell.sql.coerce import as_type
from siftwell.sql.expr import missing
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation, Value, find_name, loosely
from siftwell.sql.scope import Fault, Scope
from siftwell.sql.tables import ParquetFile
from siftwell.sql.types import TEXT
from siftwell.steps.context import Context, Outbox, for_each, tell
from siftwell.steps.findings import Findings, Note, Written
from siftwell.steps.io._database import statement
from siftwell.steps.io._table_fitting import fitted, natural
from siftwell.steps.io._table_keys import repeated_key, shown_key
from siftwell.steps.io._table_settings import ToTable

_ENDING = ("commit", "rollback", "begin", "start", "end", "abort", "savepoint", "release")
_GROUP_ROWS = 1 << 15  # small groups share the writing more evenly among the cores


@dataclass(frozen=True)
class _Found:
    table: Table | None  # None if it is to be made
    committing: Sequence[str]  # the first words of the export's statements that may commit


def export(context: Context, settings: ToTable, system: TableSystem, scope: Scope) -> Mapping[str, Relation]:
    _require_consistent(context, settings)
    with context.at("table"):
        name = TableName.of(str(settings.table))
    before, after = (_statements(context, system, when, getattr(settings, when)) for when in ("before", "after"))
    found = context.knowledge.remember("table", lambda: _look_up(context, settings, system, name, [*before, *after]))
    table = found.table
    pairs = _paired(context, settings, scope.input, table)
    keys = _keys(context, settings, system, table, pairs)
    if settings.mode == "delete":
        pairs = {key: pairs[key] for key in keys}
    elif settings.mode == "update" and len(keys) == len(pairs):
        raise WorkflowError("There is nothing to update, since every column is one of the `keys`.")
    partition_key = for_each(
        context, "partition_key", enumerate(settings.partition_key), lambda _, key: find_name(key, dict.fromkeys(keys))
    )
    irreversible = _irreversible(system, found)
    caveat = irreversible or (settings.commit_every and f"it commits every {settings.commit_every:,} rows")
    load = Load(
        context.step,
        str(table.name if table else name),
        settings.mode,
        list(pairs),
        keys,
        settings.truncate,
        before,
        after,
        settings.commit_every,
        settings.unmatched == "skip",
        partition_key=partition_key,
        atomic=not caveat,
        transactional=system.transactional and (table is None or table.transactional),
        ledger=settings.ledger,
        place=context.knowledge.place,
    )

    def convert(column: str) -> Value:
        given = scope.input.column(pairs[column])
        value = given if table else natural(scope, given)
        if not table and column in keys and given.type == TEXT and value.type.kind in ("decimal", "float"):
            value = as_type(scope, given, TEXT)  # or the key 1.1 would overwrite 1.10
        target = table.columns[column] if table else system.new_column(column, value.type)
        value = scope.once(fitted(scope, value, target) if target else value)
        if column in keys:
            scope.fault(missing(given), "", lambda _: DataError(f"A row has no value in the key {quoted(column)}."))
        return value

    sifting = context.is_connected("rejected")
    if sifting and irreversible:
        problem = f"The `rejected` port needs a trial that can be rolled back, but {irreversible}."
        raise WorkflowError(problem, "Check the rows with `validate` instead.")
    faults: list[Fault] = []
    if sifting:
        with scope.catching() as faults:
            values = {column: convert(column) for column in pairs}
    else:
        values = {column: scope.strictly(partial(convert, column)) for column in pairs}
    load = load if table else replace(load, create=[str(value.type) for value in values.values()])
    shown = f"table {quoted(str(name))} of {settings.system or system.address}"
    rows = scope.relation({f"f{index}": value for index, value in enumerate(values.values())})
    delivery = TableDelivery(
        system, load, rows, shown, f"The {shown} is not written atomically: {caveat}." if caveat else None
    )
    context.deliver(delivery)
    planned = context.shared(("exports", system.account), dict[str, TableDelivery])
    planned[context.step] = delivery
    if not sifting:
        return {}
    from siftwell.steps.io._table_rejects import sift

    earlier = list(planned.values())[: list(planned).index(context.step)]
    return {"rejected": sift(context, scope, faults, delivery, earlier)}


def _require_consistent(context: Context, settings: ToTable) -> None:
    if settings.mode != "insert":
        settings.refuse_settings(context, {"truncate"}, f"the mode {settings.mode}")
    if settings.mode not in ("update", "delete"):
        settings.refuse_settings(context, {"unmatched"}, f"the mode {settings.mode}")
    if not settings.create:
        settings.refuse_settings(context, {"partition_key"}, "an export without `create`")


def _statements(context: Context, system: TableSystem, setting: str, texts: Sequence[str]) -> list[Statement]:
    def parsed(_: int, text: str) -> Statement:
        one = statement(text, system)
        if one.verb in _ENDING and not (one.verb == "begin" and ";" in text.strip("; \n")):
            hint = "Leave it out: the export commits its SQL together with its rows."
            raise WorkflowError(f"The SQL of `{setting}` cannot {one.verb.upper()}.", hint)
        return one

    return for_each(context, setting, enumerate(texts), parsed)


def _look_up(
    context: Context, settings: ToTable, system: TableSystem, name: TableName, statements: Sequence[Statement]
) -> _Found:
    with context.at("system" if settings.system else "database"), system.session() as session, context.at("table"):
        table = session.find(name) if settings.create else session.table(name, "To make it, set `create: true`.")
        verbs = [*(one.verb for one in statements), *([] if table else ["create"])]
        return _Found(table, [verb for verb in verbs if session.commits_on(verb)])


def _irreversible(system: TableSystem, found: _Found) -> str | None:
    if not system.transactional:
        return f"{system.title} has no transactions"
    if found.table and not found.table.transactional:
        return "the table's storage engine has no transactions"
    return f"{found.committing[0].upper()} may commit on this database" if found.committing else None


def _paired(context: Context, settings: ToTable, rows: Relation, table: Table | None) -> dict[str, str]:
    """For each column of the table that gets values, the input's column."""
    if table is None:
        return {name: name for name in rows.columns}
    known, pairs, extra = set(map(loosely, table.columns)), dict[str, str](), []
    for name in rows.columns:
        if loosely(name) not in known:
            extra.append(name)
        elif (other := pairs.setdefault(column := find_name(name, table.columns), name)) != name:
            raise WorkflowError(f"{quoted(other)} and {quoted(name)} would both go to the column {quoted(column)}.")
    if extra and ((settings.extra_columns == "error" and settings.mode != "delete") or not pairs):
        problem = f"The table has no column{'s' if extra[1:] else ''} {', '.join(map(quoted, extra[:15]))}."
        remedy = "Rename with `map_to_target`, or set `extra_columns: drop`."
        raise WorkflowError(problem, f"{did_you_mean(extra[0], table.columns)} {remedy}")
    if extra and settings.mode != "delete":
        note = Note(context.step, f"Left out, since the table lacks them: {', '.join(map(quoted, extra))}.", len(extra))
        tell(context, lambda findings: findings.notes.append(note))
    return pairs


def _keys(
    context: Context, settings: ToTable, system: TableSystem, table: Table | None, pairs: Mapping[str, str]
) -> list[str]:
    known = table.columns if table else pairs
    keys = for_each(context, "keys", enumerate(settings.keys), lambda _, name: find_name(name, known))
    with context.at("keys"):
        if not system.transactional and table and keys and set(keys) != set(table.primary_key):
            raise WorkflowError(f"On {system.title}, the `keys` are the primary key: {', '.join(table.primary_key)}.")
        if not keys and (settings.mode != "insert" or not system.transactional):
            if not (table and table.primary_key):
                raise WorkflowError("The setting `keys` is missing, and the table has no primary key.")
            keys = list(table.primary_key)
        if lacking := [key for key in keys if key not in pairs]:
            raise WorkflowError(f"The input has no column for the key {quoted(lacking[0])}.")
    return list(dict.fromkeys(keys))


@dataclass
class TableDelivery:
    system: TableSystem
    load: Load
    rows: Relation  # with the load's columns as f0, f1, ...
    shown: str
    caveat: str | None
    sifted: Load | None = None  # with its file, if the rows have been computed and tried
    _file: Path = field(init=False)
    claim = None

    def check(self, check_file: Callable[[Path, bool], None]) -> None:
        pass

    def staging(self, file: Path) -> list[Query]:
        keys = [f"f{self.load.columns.index(key)}" for key in self.load.keys]
        output = ParquetFile(file, zstd_level=0, group_rows=_GROUP_ROWS)
        return [Query(self.rows, output), *([repeated_key(self.rows, keys)] if keys else [])]

    def staged(self, file: Path, answers: Sequence[Answer]) -> Load:
        for *key, count in answers[1].rows() if self.load.keys else ():
            problem = f"{count:,} rows have the key {shown_key(self.load.keys, key)}."
            raise DataError(problem, "Keep one of them, as with `distinct`.", place=self.load.place)
        return replace(self.load, file=str(file), rows=answers[0].count)

    def queries(self, outbox: Outbox) -> Sequence[Query]:
        self._file = outbox.outgoing_file()
        return [] if self.sifted else self.staging(self._file)

    def finish(self, step: str, answers: Sequence[Answer], outbox: Outbox, findings: Findings) -> None:
        if load := self.sifted:
            files = {"file": self._file, "unsifted": outbox.outgoing_file()}
            load = replace(load, **{name: str(Path(getattr(load, name)).rename(to)) for name, to in files.items()})  # type: ignore[arg-type]
        else:
            load = self.staged(self._file, answers)
        findings.outputs.append(Written(step, self.shown, load.rows))
        findings.notes += [Note(step, self.caveat)] if self.caveat else []
        outbox.send_rows(
            Target(self.system), load.entry(), lambda notes: findings.notes.extend(Note(step, one) for one in notes)
        )
