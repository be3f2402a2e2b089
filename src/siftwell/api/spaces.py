"""Environments and spaces, and the views and workflows that they hold."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from siftwell.api.datasets import Dataset, read_source, write_source
from siftwell.api.workflows import File, Watch
from siftwell.catalog import database, events, spaces, workflows
from siftwell.catalog.events import Event
from siftwell.catalog.spaces import SpaceInfo
from siftwell.catalog.workflows import SavedWorkflow
from siftwell.datasets import store, views
from siftwell.datasets.views import ViewInfo
from siftwell.errors import WorkflowError, raise_all
from siftwell.home import is_shared, space_folder
from siftwell.runs import run as runs
from siftwell.runs.result import Result
from siftwell.steps.context import Stored
from siftwell.storage import kept
from siftwell.workflow import renaming
from siftwell.workflow.approval import approve
from siftwell.workflow.document import Document
from siftwell.workflow.graph import Workflow
from siftwell.workflow.passwords import refuse_secrets

if TYPE_CHECKING:
    import pyarrow


@dataclass(frozen=True)
class Environment:
    """A set of spaces with its own tags, such as `test` or `live`."""

    name: str

    @staticmethod
    def all() -> dict[str, str]:
        """The description of each."""
        with database.reading() as db:
            return spaces.every_environment(db)

    def create(self, description: str = "") -> Self:
        """It starts with a space named `default`."""
        with database.writing() as db:
            spaces.create_environment(db, self.name, description)
        return self

    def delete(self) -> None:
        """Its spaces must be empty."""
        with database.writing() as db:
            spaces.delete_environment(db, self.name)


@dataclass(frozen=True)
class Space:
    """`path` is `SPACE` or `ENVIRONMENT/SPACE`. What is left out is that of SIFTWELL_SPACE, or else `default`."""

    path: str | None = None

    @staticmethod
    def all() -> list[SpaceInfo]:
        with database.reading() as db:
            return spaces.every(db)

    def create(self, description: str = "") -> Self:
        with database.writing() as db:
            spaces.create(db, "/".join(spaces.split(self.path)), description)
        return self

    def delete(self) -> None:
        """It must be empty."""
        with database.writing() as db:
            spaces.remove(db, spaces.get(db, self.path))

    def publish_odata(self, published: bool = True) -> None:
        """Let whoever has a role in it read, through OData, those of its datasets that have `odata` set."""
        with database.writing() as db:
            spaces.publish_odata(db, spaces.get(db, self.path), published)

    def import_place(self) -> str:
        """Where its workflows find their files, when a schedule or the studio runs them. It may be in a bucket."""
        return kept().shown(self._import_folder())

    def import_folder(self) -> Path:
        """That place, if it is on a disk."""
        if is_shared():
            raise WorkflowError(f"The space's files are in {self.import_place()}.", "Put yours there.")
        return self._import_folder()

    def _import_folder(self) -> Path:
        with database.reading() as db:
            folder = space_folder(spaces.get(db, self.path).id) / "import"
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def datasets(self) -> list[Dataset]:
        with database.reading() as db:
            space = spaces.get(db, self.path)
            return [Dataset(dataset.name, space.path) for dataset in store.every(db, [space.id])]

    def views(self) -> list[ViewInfo]:
        """Its own, and those shared into it."""
        with database.reading() as db:
            return views.every(db, spaces.get(db, self.path))

    def events(self, limit: int = 100) -> list[Event]:
        with database.reading() as db:
            return events.latest(db, spaces.get(db, self.path).id, limit)

    def workflows(self) -> list[SavedWorkflow]:
        with database.reading() as db:
            return workflows.every(db, spaces.get(db, self.path))

    def save_workflow(self, file: File, name: str | None = None) -> SavedWorkflow:
        """Keep a workflow file as the next version of this name. It need not be able to run yet."""
        refuse_secrets(document := Document.open(Path(file)))
        with database.writing() as db:
            space = spaces.get(db, self.path)
            approve(db, space, document)
            return workflows.save(db, space, name or Path(file).stem, _text(document))

    def workflow(self, name: str, version: int | None = None) -> Stored:
        """For `siftwell.run` and `siftwell.check`. Its paths are relative to the current folder."""
        with database.reading() as db:
            space = spaces.get(db, self.path)
            saved = workflows.get(db, space, name, version)
            return Stored(
                saved.name, saved.document, space.path, tracked_as=workflows.tracked_as(db, space, saved.name)
            )

    def rename_workflow(self, name: str, new_name: str) -> SavedWorkflow:
        """Its versions, runs, schedules and automations go with it, as does how far it has read."""
        with database.writing() as db:
            return renaming.rename(db, spaces.get(db, self.path), name, new_name)

    def delete_workflow(self, name: str) -> None:
        """With all its versions."""
        with database.writing() as db:
            workflows.remove(db, spaces.get(db, self.path), name)


@dataclass(frozen=True)
class View:
    """Saved steps over the datasets of a space. It need not exist yet."""

    name: str
    space: str | None = None

    def save(self, file: File, *, output: str | None = None, summary: str = "", replace: bool = False) -> Self:
        """From a workflow file that only reads. `output` is the port with the rows, if not the last step's."""
        text = _text(Document.open(Path(file)))
        return self.save_text(text, output=output, summary=summary, replace=replace, title=str(file))

    def save_text(
        self, text: str, *, output: str | None = None, summary: str = "", replace: bool = False, title: str = "view"
    ) -> Self:
        """As `save`. `title` is how messages name the text."""
        document = Document(text, Path(title))
        Workflow.of(document, {})  # refuses what has no steps, or a parameter without a default
        port = output or list(document.data["steps"])[-1]
        with database.writing() as db:
            space = spaces.get(db, self.space)
            approve(db, space, document)
        stored = Stored(views.title(self.name), text, space.path, port)
        trial = Workflow.of(Document.of({"steps": {"view": {"type": "source"}}}), {})
        problems = runs.check(trial, runs.Options(tables={"view": stored}, space=space.path))
        for problem in problems:
            if problem.place and problem.place.file == "workflow":
                problem.place = None
        raise_all(problems)
        with database.writing() as db:
            views.save(db, spaces.get(db, self.space), self.name, stored.text, port, summary, replace=replace)
        return self

    def info(self) -> ViewInfo:
        with database.reading() as db:
            return views.get(db, spaces.get(db, self.space), self.name)

    def read(self, *, limit: int | None = None, **settings: Any) -> pyarrow.Table:
        """The settings are `types` and `as_text`, as in the step `source`."""
        return read_source({"view": self.name, **settings}, self.space, limit)

    def write(self, file: File, *, overwrite: bool = False, watch: Watch | None = None) -> Result:
        return write_source({"view": self.name}, self.space, file, overwrite=overwrite, watch=watch)

    def share(self, space: str, *, name: str | None = None) -> View:
        """Let another space of the environment read the rows. It sees neither the steps nor the datasets."""
        with database.writing() as db:
            own = spaces.get(db, self.space)
            other = spaces.get(db, _beside(own, space))
            views.share(db, own, self.name, other, name)
        return View(name or self.name, other.path)

    def unshare(self, space: str) -> None:
        with database.writing() as db:
            own = spaces.get(db, self.space)
            views.unshare(db, own, self.name, spaces.get(db, _beside(own, space)))

    def delete(self) -> None:
        with database.writing() as db:
            views.remove(db, spaces.get(db, self.space), self.name)


def _beside(own: SpaceInfo, path: str) -> str:
    return path if "/" in path else f"{own.environment}/{path}"


def _text(document: Document) -> str:
    try:
        return document.path.read_text(encoding="utf-8-sig")
    except UnicodeError:
        raise WorkflowError("Save the workflow as UTF-8 first.", place=document.place(())) from None
