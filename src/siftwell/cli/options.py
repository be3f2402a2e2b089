"""Options that several commands have."""

from typing import Annotated

import typer

AsJson = Annotated[bool, typer.Option("--json", help="Print the outcome as JSON.")]
InSpace = Annotated[
    str | None,
    typer.Option("--space", metavar="[ENV/]SPACE", help="The space with the datasets, if not that of SIFTWELL_SPACE."),
]
MemoryLimit = Annotated[
    str | None, typer.Option(metavar="SIZE", help="The most memory to use, such as 2GB. The rest goes to disk.")
]
