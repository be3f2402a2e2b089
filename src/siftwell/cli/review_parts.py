"""Commands for the settings of review sets, and for their corrections, exceptions and issues."""

import datetime as dt
from typing import Annotated, Any, Literal

import typer

import siftwell
from siftwell.cli import display, listing
from siftwell.cli.dataset_parts import assigned
from siftwell.cli.groups import group
from siftwell.cli.options import AsJson, InSpace
from siftwell.errors import WorkflowError, counted, quoted

commands = group()

Name = Annotated[str, typer.Argument(metavar="SET", help="The review set's code or name.")]
AsUser = Annotated[str | None, typer.Option("--user", metavar="NAME", help="Act as this user of the studio.")]
Description = Annotated[str | None, typer.Option(metavar="TEXT")]
Retention = Annotated[int | None, typer.Option(metavar="DAYS", help="How long committed rows are kept.")]
BatchBy = Annotated[str | None, typer.Option(metavar="COLUMN", help="The column of the batches, or '' for none.")]
OwnApproval = Annotated[bool | None, typer.Option(help="Whether people may approve their own edits.")]
NewColumns = Annotated[list[str] | None, typer.Option("--column", metavar="NAME=TYPE", help="A column to add.")]


def _given(**settings: Any) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if value is not None}


@commands.command("list")
def list_sets(space: InSpace = None, as_json: AsJson = False) -> None:
    """List the review sets of a space."""
    with display.reporting(as_json):
        listing.show(
            [one.info() for one in siftwell.ReviewSet.every(space)], as_json, leave_out=["description", "role"]
        )


@commands.command("show")
def show_set(name: Name, space: InSpace = None, as_json: AsJson = False) -> None:
    """Show a set's settings, columns and roles."""
    with display.reporting(as_json):
        review_set = siftwell.ReviewSet(name, space)
        definition = review_set.definition()
        facts = {**definition.model_dump(), "roles": {one.name: role for one, role in review_set.members().items()}}
        if as_json:
            listing.print_json(facts)
        else:
            display.say(listing.text({name: fact for name, fact in facts.items() if name != "columns"}))
            listing.show(definition.columns, False, leave_out=["id", "heading"])


@commands.command()
def create(
    name: Name,
    columns: NewColumns = None,
    key: Annotated[list[str] | None, typer.Option(metavar="COLUMN", help="A column of the business key.")] = None,
    description: Description = None,
    retention: Retention = None,
    batch_by: BatchBy = None,
    own_approval: OwnApproval = None,
    space: InSpace = None,
) -> None:
    """Create a set. `send_to_review` does that by itself, from its input's columns."""
    with display.reporting(False):
        settings = _given(key=key, description=description, retention_days=retention, own_approval=own_approval)
        types = assigned("--column", columns, last=True)
        made = siftwell.ReviewSet(name, space).create(types, batch_by=batch_by, **settings)
        display.say(f"Created the review set with the code {made.name}.")


@commands.command()
def configure(
    name: Name,
    rename: Annotated[str | None, typer.Option(metavar="NAME")] = None,
    description: Description = None,
    retention: Retention = None,
    batch_by: BatchBy = None,
    own_approval: OwnApproval = None,
    columns: NewColumns = None,
    delete_column: Annotated[list[str] | None, typer.Option(metavar="COLUMN", help="With its values.")] = None,
    enabled: Annotated[bool | None, typer.Option("--enable/--disable")] = None,
    space: InSpace = None,
) -> None:
    """Change a set's settings, and add or delete columns."""
    with display.reporting(False):
        review_set = siftwell.ReviewSet(name, space)
        review_set = siftwell.ReviewSet(review_set.info().code, space)
        before = review_set.definition()
        gone = list(map(before.column, delete_column or []))
        added = [{"name": one, "heading": one, "type": type} for one, type in assigned("--column", columns).items()]
        settings = _given(name=rename, description=description, retention_days=retention, batch_by=batch_by)
        if added or gone:
            settings["columns"] = [*(one for one in before.columns if one not in gone), *added]
        review_set.configure(**settings, **_given(own_approval=own_approval))
        if enabled is not None:
            review_set.disable(not enabled)
        display.say("Saved.")


@commands.command()
def column(
    name: Name,
    column: str,
    rename: Annotated[str | None, typer.Option(metavar="NAME")] = None,
    code: Annotated[str | None, typer.Option(metavar="NAME", help="Its technical name.")] = None,
    type: Annotated[str | None, typer.Option("--type", metavar="TYPE", help="Only while the set is empty.")] = None,
    description: Description = None,
    visibility: Literal["visible", "hidden", "always_hidden"] | None = None,
    editable: Annotated[bool | None, typer.Option("--editable/--read-only")] = None,
    lookup: Annotated[str | None, typer.Option(metavar="DATASET/COLUMN", help="Its values, or '' for any.")] = None,
    space: InSpace = None,
) -> None:
    """Change a column."""
    with display.reporting(False):
        settings = _given(name=rename, code=code, type=type, description=description, visibility=visibility)
        if lookup is not None:
            dataset, _, among = lookup.partition("/")
            settings["lookup"] = {"dataset": dataset, "column": among} if lookup else None
        siftwell.ReviewSet(name, space).configure_column(column, **settings, **_given(editable=editable))
        display.say("Saved.")


@commands.command()
def role(
    name: Name,
    user: str,
    role: Literal["admin", "approver", "editor", "reader", "none"],
    is_group: Annotated[bool, typer.Option("--group", help="USER is a group.")] = False,
    space: InSpace = None,
) -> None:
    """Give a user or a group a role in a set."""
    with display.reporting(False):
        siftwell.ReviewSet(name, space).assign(user, None if role == "none" else role, "group" if is_group else "user")
        display.say("Saved.")


@commands.command()
def drop(
    name: Name,
    yes: Annotated[bool, typer.Option("--yes", help="Do it, although it cannot be undone.")] = False,
    space: InSpace = None,
) -> None:
    """Delete a set, with its rows, history, corrections, exceptions and issues."""
    with display.reporting(False):
        review_set = siftwell.ReviewSet(name, space)
        title = quoted(review_set.info().name)
        if not yes:
            raise WorkflowError(f"All the work in the review set {title} would be lost.", "To go on, add --yes.")
        review_set.drop()
        display.say(f"Deleted the review set {title}.")


@commands.command()
def purge(name: Name, space: InSpace = None) -> None:
    """Remove the committed rows that are past the set's retention period."""
    with display.reporting(False):
        display.say(f"Purged {counted(siftwell.ReviewSet(name, space).purge(), 'row')}.")


@commands.command()
def corrections(name: Name, space: InSpace = None, as_json: AsJson = False) -> None:
    """List the corrections that are remembered."""
    with display.reporting(as_json):
        listing.show(siftwell.ReviewSet(name, space).corrections(), as_json)


@commands.command()
def exceptions(name: Name, space: InSpace = None, as_json: AsJson = False) -> None:
    """List the accepted exceptions."""
    with display.reporting(as_json):
        listing.show(siftwell.ReviewSet(name, space).exceptions(), as_json)


@commands.command()
def accept(
    name: Name,
    rule: str,
    key: Annotated[list[str], typer.Argument(metavar="KEY...", help="The value of each column of the key.")],
    reason: Annotated[str, typer.Option(metavar="TEXT")],
    until: Annotated[dt.datetime, typer.Option(formats=["%Y-%m-%d"])],
    user: AsUser = None,
    space: InSpace = None,
) -> None:
    """Let one row fail one rule for a time."""
    with display.reporting(False):
        siftwell.ReviewSet(name, space, user=user).accept(key, rule, reason, until.date())
        display.say("Accepted.")


@commands.command()
def forget(name: Name, kind: Literal["correction", "exception"], id: int, space: InSpace = None) -> None:
    """Withdraw a correction or an exception."""
    with display.reporting(False):
        siftwell.ReviewSet(name, space).forget(kind, id)
        display.say(f"Withdrew the {kind}.")


@commands.command()
def issues(
    name: Name,
    status: Annotated[list[str] | None, typer.Option(metavar="S", help="open, reopened or fixed.")] = None,
    owner: Annotated[str | None, typer.Option(metavar="NAME")] = None,
    search: Annotated[str, typer.Option(metavar="TEXT")] = "",
    offset: Annotated[int, typer.Option(metavar="N", help="How many to pass over.")] = 0,
    limit: Annotated[int, typer.Option(metavar="N", help="How many to show.")] = 100,
    space: InSpace = None,
    as_json: AsJson = False,
) -> None:
    """List the issues that are not fixed, or those of some statuses."""
    with display.reporting(as_json):
        query = _given(statuses=status, owner=owner, search=search, offset=offset, limit=limit)
        listing.show(siftwell.ReviewSet(name, space).issues(**query), as_json, leave_out=["message"])


@commands.command()
def issue(
    name: Name,
    id: int,
    owner: Annotated[str | None, typer.Option(metavar="NAME", help="Its owner, or '' for none.")] = None,
    comment: Annotated[str | None, typer.Option(metavar="TEXT")] = None,
    user: AsUser = None,
    space: InSpace = None,
) -> None:
    """Give an issue an owner or a comment."""
    with display.reporting(False):
        review_set = siftwell.ReviewSet(name, space, user=user)
        if owner is None and comment is None:
            raise WorkflowError("Give --owner or --comment.")
        if owner is not None:
            review_set.assign_issue(id, owner)
        if comment is not None:
            review_set.comment(id, comment)
        display.say("Saved.")
