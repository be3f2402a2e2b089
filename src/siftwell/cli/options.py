"""Options that several commands have."""

from pathlib import Path
from typing import Annotated, Literal

import typer

AsJson = Annotated[bool, typer.Option("--json", help="Print the outcome as JSON.")]
InSpace = Annotated[
    str | None,
    typer.Option("--space", metavar="[ENV/]SPACE", help="The space with the datasets, if not that of SIFTWELL_SPACE."),
]
MemoryLimit = Annotated[
    str | None, typer.Option(metavar="SIZE", help="The most memory to use, such as 2GB. The rest goes to disk.")
]
Report = Annotated[Path | None, typer.Option(metavar="FILE.html", help="Also write a report.")]
Engine = Annotated[
    Literal["duckdb", "spark"] | None, typer.Option(help="Where to compute, if not on duckdb or the workflow's own.")
]
At = Annotated[
    str | None, typer.Option(metavar="TIME", help="What date parameters count from, if not now: 2026-03-01 06:00.")
]
Zone = Annotated[str, typer.Option(metavar="NAME", help="The time zone, such as Europe/Berlin.")]

# How to read a file.
NoHeader = Annotated[bool, typer.Option("--no-header", help="The first row is data.")]
SkipRows = Annotated[int | None, typer.Option(metavar="N", help="Lines above the table.")]
SubheaderRows = Annotated[int | None, typer.Option(metavar="N", help="Lines between the header and the data.")]
FooterRows = Annotated[int | None, typer.Option(metavar="N", help="Lines below the table.")]
Encoding = Annotated[str | None, typer.Option(metavar="E", help="The character set to read.")]
Delimiter = Annotated[str | None, typer.Option(metavar="D", help="The delimiter to read, or tab or none.")]
Quote = Annotated[str | None, typer.Option(metavar="Q", help="The quote character to read, or none.")]
Locale = Annotated[str | None, typer.Option(metavar="L", help="How numbers and dates are spelled: en-GB.")]
Format = Annotated[str | None, typer.Option(metavar="F", help="The format to read, if the ending misleads.")]
Sheet = Annotated[str | None, typer.Option(metavar="S", help="The sheet to read, or '*' for all.")]
Layout = Annotated[Path | None, typer.Option(metavar="FILE", help="The columns of fixed-width text.")]
Member = Annotated[str | None, typer.Option(metavar="NAME", help="The file, or files, of a zip file.")]
Password = Annotated[
    str | None,
    typer.Option(metavar="P", help="Other users can see it here: set SIFTWELL_PASSWORD, or leave it out to be asked."),
]
Salt = Annotated[str | None, typer.Option(metavar="HEX", help="The agreed salt of an .enc file.")]
Iterations = Annotated[int | None, typer.Option(metavar="N", help="The PBKDF2 rounds of an .enc file.")]
Key = Annotated[Path | None, typer.Option(metavar="FILE", help="The private OpenPGP key to read with.")]
