"""Commands for review sets. A workflow's `send_to_review` fills one."""

import datetime as dt
import shlex
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any

import typer

import siftwell
from siftwell.cli import display, listing, review_parts
from siftwell.cli.dataset_parts import assigned
from siftwell.cli.groups import group
from siftwell.cli.options import AsJson, InSpace
from siftwell.cli.review_parts import AsUser, Name
from siftwell.errors import WorkflowError, counted

if TYPE_CHECKING:
    from siftwell.review.editing import ReviewEdited
    from siftwell.review.showing import ReviewRow

commands = group()

Ids = Annotated[list[int] | None, typer.Argument(metavar="[ROW]...", help="The ids of rows.")]
Everything = Annotated[bool, typer.Option("--all", help="All the rows that match the other options.")]
Status = Annotated[list[str] | None, typer.Option(metavar="S", help="new, edited, approved or committed.")]
Problems = Annotated[bool | None, typer.Option("--problems/--no-problems", help="Rows with or without errors.")]
Batch = Annotated[str | None, typer.Option(metavar="NAME", help="The rows of this batch.")]
Rule = Annotated[str | None, typer.Option(metavar="NAME", help="The rows that fail this rule.")]
Search = Annotated[str, typer.Option(metavar="TEXT", help="The rows that hold this text.")]
Where = Annotated[list[str] | None, typer.Option(metavar="COLUMN=VALUE", help="The rows with this value.")]
Preview = Annotated[bool, typer.Option("--preview", help="Show the result, and save nothing.")]

_ACTIONS = {
    "approve": ("Approve rows. Those with errors need --reason.", "Approved"),
    "unapprove": ("Take an approval back, so that the rows can be edited.", "Unapproved"),
    "mark_edited": ("Say that the work on new rows is done.", "Marked as edited"),
    "mark_new": ("Make edited rows new again.", "Marked as new"),
    "delete": ("Mark rows as deleted.", "Deleted"),
    "restore": ("Take that mark away.", "Restored"),
}


def _filter(status: Status, problems: Problems, batch: Batch, rule: Rule, search: str, where: Where) -> dict[str, Any]:
    conditions = [{"column": name, "value": value} for name, value in assigned("--where", where).items()]
    given = {"statuses": status, "problems": problems, "batch": batch, "rule": rule}
    return {**given, "search": search, "conditions": conditions}


def _show_rows(rows: "Sequence[ReviewRow]") -> None:
    def line(row: "ReviewRow") -> list[str]:
        problems = "; ".join(
            one.rule or f"{', '.join(one.columns)}: {one.message}".lstrip(": ") for one in row.problems
        )
        return [str(row.id), row.status + ", deleted" * row.deleted, *map(listing.text, row.cells.values()), problems]

    if rows:
        listing.table(["row", "status", *rows[0].cells, "problems"], list(map(line, rows)))


def _show_edit(done: "ReviewEdited", name: str, as_json: bool) -> None:
    if as_json:
        listing.print_json(done)
        return
    if not done.count:
        display.say("Nothing changes: the cells have these values already, or none matches.")
        return
    _show_rows(done.rows)
    saved = f"changed. To undo it: siftwell review undo {shlex.quote(name)} {done.change}"
    display.say(f"{counted(done.count, 'row')} {saved if done.change else 'would change.'}")


@commands.command()
def rows(
    name: Name,
    status: Status = None,
    problems: Problems = None,
    batch: Batch = None,
    rule: Rule = None,
    search: Search = "",
    where: Where = None,
    sort: Annotated[str | None, typer.Option(metavar="COLUMN")] = None,
    offset: Annotated[int, typer.Option(metavar="N", help="How many to pass over.")] = 0,
    limit: Annotated[int, typer.Option(metavar="N", help="How many to show.")] = 50,
    space: InSpace = None,
    as_json: AsJson = False,
) -> None:
    """Show rows, with their problems."""
    with display.reporting(as_json):
        review_set, matching = siftwell.ReviewSet(name, space), _filter(status, problems, batch, rule, search, where)
        found = review_set.rows(sort=sort, offset=offset, limit=limit, **matching)
        if as_json:
            listing.print_json(found)
        else:
            _show_rows(found)
            display.say(f"{len(found):,} of {counted(review_set.count(**matching), 'row')}.")


@commands.command()
def edit(
    name: Name,
    row: int,
    cells: Annotated[list[str], typer.Argument(metavar="COLUMN=VALUE...")],
    preview: Preview = False,
    user: AsUser = None,
    space: InSpace = None,
    as_json: AsJson = False,
) -> None:
    """Change cells of a row, and check its rules again."""
    with display.reporting(as_json):
        done = siftwell.ReviewSet(name, space, user=user).edit(row, assigned("A cell", cells), preview=preview)
        _show_edit(done, name, as_json)


@commands.command()
def replace(
    name: Name,
    column: str,
    find: str,
    replacement: str,
    whole_cell: Annotated[bool, typer.Option("--whole-cell")] = False,
    match_case: Annotated[bool, typer.Option("--match-case")] = False,
    batch: Batch = None,
    rule: Rule = None,
    where: Where = None,
    preview: Preview = False,
    user: AsUser = None,
    space: InSpace = None,
    as_json: AsJson = False,
) -> None:
    """Replace a text in one column of all the rows that can be edited."""
    with display.reporting(as_json):
        how = {"preview": preview, "whole_cell": whole_cell, "match_case": match_case}
        matching = _filter(None, None, batch, rule, "", where)
        done = siftwell.ReviewSet(name, space, user=user).replace(column, find, replacement, matching, **how)
        _show_edit(done, name, as_json)


@commands.command()
def undo(name: Name, change: int, user: AsUser = None, space: InSpace = None, as_json: AsJson = False) -> None:
    """Put back what an edit or a replacement changed."""
    with display.reporting(as_json):
        _show_edit(siftwell.ReviewSet(name, space, user=user).undo(change), name, as_json)


def _add_action(action: str, help: str, done: str) -> None:
    approving = action == "approve"

    @commands.command(action.replace("_", "-"), help=help)
    def act(
        name: Name,
        ids: Ids = None,
        everything: Everything = False,
        status: Status = None,
        problems: Problems = None,
        batch: Batch = None,
        rule: Rule = None,
        search: Search = "",
        where: Where = None,
        reason: Annotated[str | None, typer.Option(metavar="TEXT", help="For the rows' history.")] = None,
        accept_until: Annotated[
            dt.datetime | None,
            typer.Option(formats=["%Y-%m-%d"], help="Accept their failures as exceptions.", hidden=not approving),
        ] = None,
        user: AsUser = None,
        space: InSpace = None,
    ) -> None:
        with display.reporting(False):
            matching = _filter(status, problems, batch, rule, search, where)
            if bool(ids) == everything or (ids and matching != _filter(None, None, None, None, "", None)):
                raise WorkflowError("Give either the ids of rows, or --all with any filters.")
            until = accept_until.date() if accept_until else None
            count = siftwell.ReviewSet(name, space, user=user).act(action, ids or matching, reason, until)
            display.say(f"{done}: {counted(count, 'row')}.")


for _action, (_help, _done) in _ACTIONS.items():
    _add_action(_action, _help, _done)


@commands.command()
def history(name: Name, row: int, space: InSpace = None, as_json: AsJson = False) -> None:
    """Show who did what to a row."""
    with display.reporting(as_json):
        listing.show(siftwell.ReviewSet(name, space).history(row), as_json)


@commands.command()
def batches(name: Name, space: InSpace = None, as_json: AsJson = False) -> None:
    """List the batches, with their statuses."""
    with display.reporting(as_json):
        listing.show(siftwell.ReviewSet(name, space).batches(), as_json)


commands.add_typer(review_parts.commands)
