"""The command that finds the duplicates in a file."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

import siftwell
from siftwell.cli import display, listing, options
from siftwell.cli.files import asking_for_password

if TYPE_CHECKING:
    from siftwell.runs.result import Result

commands = typer.Typer()
Entity = Literal["people", "households", "organisations"]


@commands.command()
@options.reads_a_file
def dedupe(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The file to read, or a pattern in quotes.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="Gets every row, with cluster_id and match_level.")],
    reading: options.Reading,
    id: Annotated[str | None, typer.Option(metavar="COLUMN", help="The column that tells the rows apart.")] = None,
    match: Annotated[Entity | None, typer.Option(help="What a cluster stands for.")] = None,
    source: Annotated[str | None, typer.Option(metavar="COLUMN", help="Names the system of each row.")] = None,
    across_sources: Annotated[bool, typer.Option("--across-sources", help="Compare only across sources.")] = False,
    role: Annotated[list[str] | None, typer.Option(metavar="COLUMN=ROLE", help="Can be repeated.")] = None,
    threshold: Annotated[float | None, typer.Option(metavar="P", help="The least probability, if not 0.5.")] = None,
    pairs: Annotated[Path | None, typer.Option(metavar="FILE", help="Gets the pairs, each explained.")] = None,
    explain: Annotated[bool, typer.Option("--explain", help="Show the roles, weights and keys it chose.")] = False,
    save: Annotated[Path | None, typer.Option(metavar="FILE.yaml", help="Save its choices as a workflow.")] = None,
    store: Annotated[str | None, typer.Option(metavar="NAME", help="Add the rows to this duplicate store.")] = None,
    relearn: Annotated[bool | None, typer.Option(help="Learn the store's model again now, or keep it.")] = None,
    space: options.InSpace = None,
    prefix: Annotated[str | None, typer.Option(metavar="TEXT", help="Put before the added columns' names.")] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace files that exist.")] = False,
    as_json: options.AsJson = False,
    password: options.Password = None,
    engine: options.Engine = None,
    memory_limit: options.MemoryLimit = None,
) -> None:
    """Find the rows of a file that stand for the same person, household or organisation."""

    def run(password: str | None) -> "Result":
        from siftwell.cli.dataset_parts import assigned

        with display.progress() as watch:
            return siftwell.dedupe(
                file,
                out,
                id=id,
                match=match,
                source=source,
                across_sources=across_sources or None,
                roles=assigned("--role", role, last=True) or None,
                threshold=threshold,
                store=store,
                relearn=relearn,
                space=space,
                prefix=prefix,
                pairs=pairs,
                save=save,
                overwrite=overwrite,
                engine=engine,
                memory_limit=memory_limit,
                watch=watch,
                **reading,
                password=password,
            )

    with display.reporting(as_json):
        result = asking_for_password(run, password)
        choices = result.to_arrow("duplicates.choices").to_pylist() if explain else []
        if as_json and explain:
            shown = [{**choice, "value": json.loads(choice["value"])} for choice in choices]
            listing.print_json(result.to_dict() | {"choices": shown})
            return
        display.show(result, as_json)
        if explain:
            show_choices(choices)


def show_choices(choices: list[dict[str, str]]) -> None:
    from siftwell.matching.model import LEVELS

    roles, weights, keys = [["Column", "role", "because"]], [["Weights in bits", "compared as", *LEVELS]], [["Keys"]]
    for choice in choices:
        value = json.loads(choice["value"])
        if choice["setting"] == "roles":
            roles.append([choice["name"], value, choice["reason"] or ""])
        elif choice["setting"] == "elements":
            same = value["weights"].get("same", {})
            figures = [f"{same[level]:+.1f}" if level in same else "" for level in LEVELS]
            weights.append([choice["name"], value["comparison"], *figures])
        elif choice["setting"] == "blocking":
            keys += [[" + ".join(key)] for key in value]
    for table in (roles, weights, keys):
        typer.echo()
        listing.table(table[0], table[1:])
