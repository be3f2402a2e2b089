"""A space's workflows: their folders and versions, and `.workflow` files."""

from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from pydantic import Field
from sqlalchemy import Connection

from siftwell.access.refusals import Conflict, NotFound
from siftwell.access.roles import Member
from siftwell.catalog import database, workflows
from siftwell.catalog.workflows import SavedWorkflow
from siftwell.errors import WorkflowError, quoted
from siftwell.server.dependencies import LARGEST_ID, AsDesigner
from siftwell.server.models import IdField, Line, Model, Time
from siftwell.workflow import bundle, renaming
from siftwell.workflow.approval import approve
from siftwell.workflow.document import Document
from siftwell.workflow.merging import merged
from siftwell.workflow.passwords import refuse_secrets

router = APIRouter(prefix="/spaces/{space_id}", tags=["workflows"])

_EMPTY = "version: 1\nsteps: {}\n"


class WorkflowVersion(Model):
    version: int
    saved_at: Time
    saved_by: str


class WorkflowEntry(WorkflowVersion):
    name: str
    folder: str


class WorkflowText(Model):
    document: str
    """As YAML."""
    tree: Any
    """What it says, in a form that no JSON reader can round or reorder: a number is `{"number": "1.10"}`,
    and a mapping is `{"entries": [[name, value], ...]}`."""


class OpenWorkflow(WorkflowEntry, WorkflowText):
    pass


class WorkflowEdit(Model):
    document: str = _EMPTY
    """As YAML or JSON."""
    content: str | None = None
    """If given, a workflow as JSON. `document` is changed to mean that, and keeps its comments and order."""


class NewWorkflow(WorkflowEdit):
    name: Line
    folder: Line = ""


class WorkflowSave(WorkflowEdit):
    version: IdField
    """The version that was edited. If there is a later one, the save is refused with 409."""


class WorkflowRestore(Model):
    version: IdField
    """The latest version that the caller knows of."""
    restore: IdField


class WorkflowRename(Model):
    name: Line


class WorkflowChoice(Model):
    names: Annotated[list[Line], Field(min_length=1, max_length=bundle.MAX_WORKFLOWS)]


class WorkflowMove(WorkflowChoice):
    folder: Line


class WorkflowImport(Model):
    file: str
    """The text of a `.workflow` file, or of one workflow."""
    name: Line = "workflow"
    """For one workflow that has no `name` of its own."""
    replace: bool = False
    """One whose name is taken becomes the next version of that workflow. Otherwise nothing is imported."""


def _tree(value: Any) -> Any:
    if isinstance(value, dict):
        return {"entries": [[name, _tree(item)] for name, item in value.items()]}
    if isinstance(value, list):
        return list(map(_tree, value))
    return {"number": format(Decimal(value), "f")} if type(value) in (int, Decimal) else value


def _document(name: str, text: str) -> Document:
    """It need not be able to run, but an editor must be able to open it."""
    if "\0" in text or text.encode(errors="replace").decode() != text:
        raise WorkflowError("A workflow must be text in UTF-8.")
    document = Document(text, Path(name))
    if not isinstance(document.data, dict):
        raise WorkflowError("This is not a workflow: it has no `steps`.", place=document.place(()))
    return document


def _edited(name: str, edit: WorkflowEdit) -> Document:
    written = _document(name, edit.document)
    if edit.content is None:
        return written
    return _document(name, merged(written, _document(name, edit.content).data))


def _opened(saved: SavedWorkflow, document: Document | None = None) -> OpenWorkflow:
    return OpenWorkflow(**vars(saved), tree=_tree((document or Document(saved.document, Path(saved.name))).data))


def _latest(db: Connection, member: Member, name: str, known: int | None = None) -> SavedWorkflow:
    if (latest := workflows.find(db, member.space, name)) is None:
        raise NotFound(f"There is no workflow {quoted(name)}.")
    if known not in (None, latest.version):
        raise Conflict(
            f"{latest.saved_by or 'Someone'} has saved version {latest.version} of {quoted(latest.name)} meanwhile.",
            "Your changes are not saved. Open that version, or keep yours as a copy.",
        )
    return latest


def _keep(db: Connection, member: Member, name: str, document: Document) -> SavedWorkflow:
    refuse_secrets(document)
    approve(db, member.space, document)
    return workflows.save(db, member.space, name, document.text, member.user.name)


def _refuse_taken(db: Connection, member: Member, names: list[str], hint: str) -> None:
    if taken := [quoted(other.name) for name in names if (other := workflows.find(db, member.space, name))]:
        raise Conflict(f"There already is a workflow named {', and one named '.join(taken[:5])}.", hint)


@router.get("/workflows")
def list_workflows(member: AsDesigner) -> list[WorkflowEntry]:
    with database.reading() as db:
        return [WorkflowEntry.model_validate(saved) for saved in workflows.every(db, member.space)]


@router.post("/workflows", status_code=201)
def create_workflow(given: NewWorkflow, member: AsDesigner) -> OpenWorkflow:
    document = _edited(given.name, given)
    with database.writing() as db:
        _refuse_taken(db, member, [given.name], "Choose another name.")
        saved = _keep(db, member, given.name, document)
        return _opened(workflows.move(db, member.space, saved.name, given.folder), document)


@router.get("/workflows/{name}")
def open_workflow(
    name: str, member: AsDesigner, version: Annotated[int | None, Query(ge=1, le=LARGEST_ID)] = None
) -> OpenWorkflow:
    with database.reading() as db:
        saved = workflows.get(db, member.space, _latest(db, member, name).name, version)
    return _opened(saved)


@router.put("/workflows/{name}")
def save_workflow(name: str, given: WorkflowSave, member: AsDesigner) -> OpenWorkflow:
    """Each change is a new version. A half-filled or unknown step can be saved."""
    document = _edited(name, given)
    with database.writing() as db:
        return _opened(_keep(db, member, _latest(db, member, name, given.version).name, document), document)


@router.delete("/workflows/{name}", status_code=204)
def delete_workflow(name: str, member: AsDesigner) -> None:
    """With all its versions."""
    with database.writing() as db:
        workflows.remove(db, member.space, _latest(db, member, name).name)


@router.get("/workflows/{name}/versions")
def list_versions(name: str, member: AsDesigner) -> list[WorkflowVersion]:
    """The latest first."""
    with database.reading() as db:
        found = workflows.history(db, member.space, _latest(db, member, name).name)
    return [WorkflowVersion(version=version, saved_at=time, saved_by=author) for version, time, author in found]


@router.post("/workflows/{name}/restore")
def restore_version(name: str, given: WorkflowRestore, member: AsDesigner) -> OpenWorkflow:
    """An earlier version becomes the next one, so nothing is lost."""
    with database.writing() as db:
        earlier = workflows.get(db, member.space, _latest(db, member, name, given.version).name, given.restore)
        document = _document(name, earlier.document)
        return _opened(_keep(db, member, earlier.name, document), document)


@router.post("/workflows/{name}/rename")
def rename_workflow(name: str, given: WorkflowRename, member: AsDesigner) -> WorkflowEntry:
    """Its versions, runs, schedules and automations go with it, as does how far it has read."""
    with database.writing() as db:
        return WorkflowEntry.model_validate(
            renaming.rename(db, member.space, _latest(db, member, name).name, given.name)
        )


@router.post("/workflow-text")
def read_workflow_text(given: WorkflowEdit, _: AsDesigner) -> WorkflowText:
    """What a save would keep, and what that means. Nothing is saved."""
    document = _edited("workflow", given)
    return WorkflowText(document=document.text, tree=_tree(document.data))


@router.post("/workflow-moves", status_code=204)
def move_workflows(given: WorkflowMove, member: AsDesigner) -> None:
    with database.writing() as db:
        for name in given.names:
            workflows.move(db, member.space, _latest(db, member, name).name, given.folder)


@router.post("/workflow-exports", response_class=Response)
def export_workflows(given: WorkflowChoice, member: AsDesigner) -> Response:
    """A `.workflow` file, with the latest version of each. It holds no data and no secrets."""
    with database.reading() as db:
        chosen = {saved.name: saved for saved in (_latest(db, member, name) for name in given.names)}
    for saved in chosen.values():
        refuse_secrets(Document(saved.document, Path(saved.name)))
    text = bundle.packed([bundle.Entry.model_validate(vars(saved)) for saved in chosen.values()])
    headers = {"Content-Disposition": 'attachment; filename="workflows.workflow"'}
    return Response(text, headers=headers, media_type="application/json")


@router.post("/workflow-imports")
def import_workflows(given: WorkflowImport, member: AsDesigner) -> list[WorkflowEntry]:
    """All the workflows of a `.workflow` file, or none."""
    entries = [(entry, _document(entry.name, entry.document)) for entry in bundle.unpacked(given.file, given.name)]
    imported = []
    with database.writing() as db:
        if not given.replace:
            names = [entry.name for entry, _ in entries]
            _refuse_taken(db, member, names, "Choose to replace them. Their earlier versions are kept.")
        for entry, document in entries:
            saved = _keep(db, member, entry.name, document)
            saved = workflows.move(db, member.space, saved.name, entry.folder or saved.folder)
            imported.append(WorkflowEntry.model_validate(saved))
    return imported
