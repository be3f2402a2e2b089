"""Erasing people, or a dataset's data, from a space."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import Field

from siftwell.access.refusals import Forbidden
from siftwell.access.roles import Member
from siftwell.automation import pool
from siftwell.erasure.clues import MOST_KEYS
from siftwell.erasure.interface import Erasures
from siftwell.erasure.models import ErasurePlan, Receipt
from siftwell.errors import WorkflowError
from siftwell.server.dependencies import AsAdministrator, Id
from siftwell.server.models import Line, Model

router = APIRouter(prefix="/spaces/{space_id}/erasures", tags=["erasures"])

Keys = Annotated[list[Line], Field(max_length=MOST_KEYS)]


class NewErasure(Model):
    """Either `keys` or a `dataset`."""

    columns: Annotated[list[Line], Field(max_length=100)] = Field(default_factory=list)
    """The columns with the keys. With a dataset, those by which review sets and stores hold its people."""
    keys: Keys = Field(default_factory=list)
    dataset: Line | None = None
    only_excluded: bool = False
    """Of the dataset, only what old batches hold of excluded columns."""
    block: bool = False
    """Keep the keys from being loaded again."""
    everywhere: bool = False
    """Erase the people in every space. That takes an administrator of the server."""
    keep_files: bool = False
    """List the failed drops and the exports that hold the people, instead of deleting them."""
    reference: Line = ""


class Unblocking(Model):
    keys: Keys | None = None
    """Null for all the keys of the receipt."""


def _erase(member: Member, new: NewErasure, *, dry_run: bool) -> ErasurePlan:
    erasures, common = Erasures(member.space.path), new.model_dump(include={"keep_files", "reference"})
    common["dry_run"] = dry_run
    if new.everywhere and not member.user.administrator:
        raise Forbidden("Only an administrator of the server can erase in every space.")
    if new.dataset is None and not new.only_excluded:
        common |= new.model_dump(include={"block", "everywhere"})
        return pool.call_slow(member.confinement, erasures.people, new.columns, new.keys, **common)
    if new.dataset is None or new.keys or new.block or new.everywhere:
        raise WorkflowError("`keys`, `block` and `everywhere` are for people, and `only_excluded` for a `dataset`.")
    common["only_excluded"] = new.only_excluded
    return pool.call_slow(member.confinement, erasures.dataset, new.dataset, new.columns, **common)


@router.post("/plan")
def plan_erasure(member: AsAdministrator, new: NewErasure) -> ErasurePlan:
    """What would go. Nothing changes."""
    return _erase(member, new, dry_run=True)


@router.post("", status_code=201)
def erase(member: AsAdministrator, new: NewErasure) -> Receipt:
    return Receipt.model_validate(_erase(member, new, dry_run=False))


@router.get("")
def list_receipts(member: AsAdministrator) -> list[Receipt]:
    """The newest first."""
    return Erasures(member.space.path).receipts()


@router.post("/{receipt_id}/unblock")
def unblock_keys(member: AsAdministrator, receipt_id: Id, given: Unblocking) -> Receipt:
    erasures = Erasures(member.space.path)
    erasures.unblock(receipt_id, given.keys)
    return erasures.receipt(receipt_id)
