from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from siftwell.datasets.empty import no_rows
from siftwell.errors import WorkflowError, quoted
from siftwell.formats.reader import Reader
from siftwell.sql.coerce import as_type
from siftwell.sql.expr import NULL
from siftwell.sql.relation import Relation, Value
from siftwell.sql.scope import Scope
from siftwell.sql.text.spellings import Conventions
from siftwell.sql.types import MISSING, TEXT, parse_type
from siftwell.steps.base import MAIN_PORT, Step
from siftwell.steps.context import Context, Stored, for_each
from siftwell.steps.io._loading import LINEAGE_COLUMNS, REJECTED, Loading
from siftwell.steps.io._reading import Declared, Progress, Reading
from siftwell.steps.io._selection import Batches, Selection
from siftwell.steps.settings import DatasetName, Name, one_or_more, picked_from

Trace = Literal["file", "sheet", "line", "batch", "loaded_at"]

_SPELLING = {"locale", "decimal_mark", "date_format", "watershed"}
_KEPT = {"types", "as_text", "auto_refresh", "on_refresh_failure"}
_APPLICABLE = {
    "file": {*Reading.model_fields, "lineage"},
    "dataset": {"dataset", "batches", "delete_batches", "processed_by", "lineage", *_KEPT, *_SPELLING},
    "table": {*Reading.model_fields, "processed_by"},
    "view": {"view", *_KEPT},
}


class Source(Step, Reading):
    """Reads a table from a file, a dataset, a view, a [database](../databases.md) or another external system.

    Whatever is not set about a file is detected. A line that does not fit the table or its declared
    types stops the run, unless the `rejected` port is connected.

    Of a [dataset](../datasets.md), it reads the batches that exist when the run begins, oldest first.
    """

    ports: ClassVar = {
        MAIN_PORT: "The rows, in the order of the file.",
        "rejected": "A file's lines that do not fit, with the columns `line`, `text` and `reason`.",
    }
    input_settings: ClassVar = ()
    nothing_to_read: ClassVar = "A source needs a `file`, `dataset`, `view` or `table`."

    dataset: DatasetName | None = None
    """A dataset of the run's space, in place of `file`."""
    view: Annotated[Name, picked_from("views")] | None = None
    """A view that the run's space owns or was given, in place of `file`."""
    batches: Selection | None = None
    """Of a dataset: `all` (if not set), `latest`, `unprocessed`, or settings such as `{last: 3}`."""
    delete_batches: bool = False
    """Delete the batches that were read, once the run has succeeded. The dataset must allow it."""
    processed_by: Name | None = None
    """The name under which `unprocessed` or a `watermark` keeps track. If not set, it is the workflow's path."""
    auto_refresh: bool = False
    """First [refresh](../connections.md#refreshing) the dataset, or those of the view, if they and the run allow it."""
    on_refresh_failure: Literal["stop", "go_on"] = "stop"
    """`go_on` reads the old rows if the refresh fails, and says so."""
    lineage: Annotated[list[Trace], one_or_more(Trace)] = Field(default_factory=list)
    """Adds columns such as `source_line`, which say where each row came from. Only a dataset has the last two."""

    def summary(self) -> str:
        kept = f"the dataset {self.dataset}" if self.dataset else self.view and f"the view {self.view}"
        return f"Read {self.origin() or kept or 'a table from Python'}"

    def gathering(self) -> str | None:
        return self.why_read_whole()

    def build(self, context: Context) -> Mapping[str, Relation]:
        given = context.given_table
        self._refuse_strays(context)
        if isinstance(given, Relation):
            return self._typed(context, self._untraced(context, given))
        if not isinstance(given, Stored) and (given is not None or not (self.dataset or self.view)):
            return self._from_file(context)

        from siftwell.steps.io import _refreshing  # a run from files to files does not pay for the catalog

        if (refreshing := _refreshing.of(context)) is None:
            return self._from_catalog(context)
        with refreshing.around(context, allows=self.auto_refresh, goes_on=self.on_refresh_failure == "go_on"):
            return self._from_catalog(context)

    def _from_catalog(self, context: Context) -> Mapping[str, Relation]:
        from siftwell.steps.io import _kept

        if self.dataset:
            choice = _kept.Choice(self.dataset, self.batches or Batches(), self.delete_batches, self.processed_by)
            return self._typed(context, _kept.dataset_rows(context, choice, self.lineage, self.conventions()))
        view = context.given_table if isinstance(context.given_table, Stored) else str(self.view)
        return self._typed(context, _kept.view_rows(context, view))

    def _refuse_strays(self, context: Context) -> None:
        kind = "dataset" if self.dataset else "view" if self.view else "table" if self.reads_table else "file"
        for name in sorted(self.model_fields_set - _APPLICABLE[kind]):
            if getattr(self, name) not in (None, False, [], type(self).model_fields[name].default):
                with context.at(name):
                    raise WorkflowError(f"`{name}` does not apply to a source that reads a {kind}.")
        if kind == "file" and (untraceable := [trace for trace in self.lineage if trace not in LINEAGE_COLUMNS]):
            with context.at("lineage"):
                raise WorkflowError(f"Only the rows of a dataset have a {quoted(untraceable[0])}.")

    def _from_file(self, context: Context) -> Mapping[str, Relation]:
        lineage = [trace for trace in self.lineage if trace in LINEAGE_COLUMNS]
        loading = Loading(context, self._opened(context), self.null_markers, self.conventions(), lineage)
        self.declare(context, loading)
        rows, rejected = loading.finish(notes_ambiguity=True)
        return {MAIN_PORT: self._untraced(context, self.modelled(context, rows)), "rejected": rejected}

    def _opened(self, context: Context) -> Reader:
        if not (self.watermark and self.reads_table and context.given_table is None):
            return self.reader(context)
        from siftwell.steps.io._table_source import watermarked

        system = self.table_system(context, self.password)
        return watermarked(
            context, self, system, self.processed_by, lambda at: self.reader(context, Progress(at, False))
        )

    def _untraced(self, context: Context, rows: Relation) -> Relation:
        """Rows that a caller gave in place of the source's own may lack some of its lineage."""
        lacking = [name for trace in self.lineage if (name := f"source_{trace}") not in rows.columns]
        nothing = dict.fromkeys(lacking, Value(NULL, MISSING))
        return Scope(rows, context.knowledge).relation({**rows.columns, **nothing}) if lacking else rows

    def _typed(self, context: Context, rows: Relation) -> Mapping[str, Relation]:
        """Rows that come from no file. None is rejected: one that does not fit `types` stops the run."""
        scope = Scope(rows, context.knowledge)
        columns = dict(rows.columns)
        if self.as_text:
            columns = {name: as_type(scope, value, TEXT) for name, value in columns.items()}

        def declare(name: str, declared: Declared) -> None:
            exact = Conventions(date_format=declared.format, only_date_format=True) if declared.format else None
            convert = partial(as_type, scope, rows.column(name), parse_type(declared.type), exact)
            columns[rows.name_of(name)] = scope.strictly(convert)

        for_each(context, "types", self.types.items(), declare)
        return {MAIN_PORT: scope.relation(columns), "rejected": no_rows(context.knowledge, REJECTED)}
