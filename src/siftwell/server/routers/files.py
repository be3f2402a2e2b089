"""The files that a space's workflows read and write."""

from fastapi import APIRouter
from fastapi.responses import FileResponse

from siftwell.api import space_files
from siftwell.api.space_files import SpaceFile
from siftwell.api.uploads import Upload
from siftwell.server.dependencies import AsDesigner
from siftwell.server.models import Line, Model
from siftwell.server.routers import _rows
from siftwell.server.routers.uploads import Uploaded

router = APIRouter(prefix="/spaces/{space_id}", tags=["files"])


class NewFile(Model):
    upload: Line
    """The id of an upload."""
    name: Line
    """In the import folder, such as `in/orders.csv`."""
    replace: bool = False


@router.get("/files")
def list_files(member: AsDesigner) -> list[SpaceFile]:
    """The newest 5,000 of the import and export folders, named as a `source` step names them."""
    return space_files.every(member.confinement)


@router.post("/files", status_code=204)
def put_file(member: AsDesigner, given: NewFile) -> None:
    space_files.put(member.confinement, Upload.find(member, given.upload), given.name, replace=given.replace)


@router.get("/file", response_class=FileResponse)
def download_file(member: AsDesigner, name: Line) -> FileResponse:
    path = space_files.hand_out(member.confinement, name)
    return _rows.attachment(path, path.name)


@router.post("/file/upload", status_code=201)
def take_as_upload(member: AsDesigner, name: Line) -> Uploaded:
    """As if the caller had sent it, to preview it and load it into a dataset."""
    upload = space_files.as_upload(member, name)
    return Uploaded(id=upload.id, name=upload.path.name)


@router.delete("/file", status_code=204)
def delete_file(member: AsDesigner, name: Line) -> None:
    space_files.delete(member.confinement, name)
