"""What the commands print."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, NoReturn

import typer

import siftwell
from siftwell.errors import SiftwellError, counted

if TYPE_CHECKING:
    from siftwell.api.workflows import Watch
    from siftwell.profiling.model import Profile
    from siftwell.runs.result import Result
    from siftwell.steps.findings import Score

_INTERRUPTED = 130
_PROGRESS_DELAY_SECONDS = 0.4  # a run that is over by then does not pay for drawing a bar
_MOST_PROFILES = 5
_COLOURS = {"green": "green", "amber": "yellow", "red": "red"}


def say(text: str, *, err: bool = False) -> None:
    typer.echo(harmless(text), err=err)


def harmless(text: str) -> str:
    """Names and values come from files, and must not be able to steer the terminal."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


@contextmanager
def reporting(as_json: bool, status: int | None = None) -> Iterator[None]:
    """Turn any failure into a message and an exit status. SIFTWELL_DEBUG=1 shows the traceback."""
    try:
        yield
    except KeyboardInterrupt:
        _fail(SiftwellError("Interrupted."), as_json, _INTERRUPTED)
    except SiftwellError as error:
        if isinstance(error, siftwell.GateClosed):
            with suppress(OSError):
                show(error.result, as_json)
            _fail(error, as_json=False, status=error.exit_status)
        _fail(error, as_json, status or error.exit_status)
    except BrokenPipeError:
        raise
    except OSError as error:  # such as a full disk under the standard output
        _fail(SiftwellError(f"{error.strerror or error}."), as_json, 1)
    except Exception as error:
        if os.environ.get("SIFTWELL_DEBUG"):
            raise
        hint = "This is a fault in Siftwell. Please report it, with what SIFTWELL_DEBUG=1 shows."
        _fail(SiftwellError(f"{type(error).__name__}: {error}.", hint), as_json, 1)


def _fail(error: SiftwellError, as_json: bool, status: int) -> NoReturn:
    if as_json:
        with suppress(OSError):  # the message and the status still tell of the failure
            typer.echo(json.dumps({"status": "failed", "errors": [one.to_dict() for one in error.problems]}, indent=2))
    for problem in error.problems:
        say(str(problem), err=True)
    raise typer.Exit(status)


@contextmanager
def progress() -> Iterator[Watch | None]:
    """Draws a bar while the run lasts, if a person is watching."""
    if not sys.stderr.isatty():
        yield None
        return
    import threading

    asks: list[Callable[[], float | None]] = [lambda: None]
    over = threading.Event()

    def draw() -> None:
        if over.wait(_PROGRESS_DELAY_SECONDS):
            return
        from rich.console import Console
        from rich.progress import Progress, TimeElapsedColumn

        columns = [*Progress.get_default_columns()[:3], TimeElapsedColumn()]
        with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
            task = bar.add_task("Running", total=None)
            while not over.wait(0.1):
                if share := asks[-1]():
                    bar.update(task, total=1, completed=share)

    drawing = threading.Thread(target=draw, daemon=True)
    drawing.start()
    try:
        yield asks.append
    finally:
        over.set()
        drawing.join()


def show(result: Result, as_json: bool) -> None:
    if as_json:
        typer.echo(json.dumps(result.to_dict(), indent=2, default=str))
        return
    say(f"{result.name}: {result.status} in {result.seconds:.1f} s")
    for read in result.sources:
        empty = f", {counted(read.empty_lines, 'empty line')} dropped" if read.empty_lines else ""
        say(f"  Read {counted(read.rows, 'row')} from {read.file} ({read.rejected:,} rejected{empty})")
    for written in result.outputs:
        say(f"  Wrote {counted(written.rows, 'row')} to {written.file}")
    if result.report:
        say(f"  Wrote the report to {result.report}")
    for note in result.notes:
        say(f"  {note.step}: {note.text}" if note.step else f"  {note.text}")
    for step in dict.fromkeys(score.step for score in result.rules):
        _scores(step, [score for score in [*result.rules, *result.groups] if score.step == step])
    if result.trace:
        _trace(result)
    for profile in result.profiles[:_MOST_PROFILES]:
        _profile(profile)
    if len(result.profiles) > _MOST_PROFILES:
        say(f"  And {len(result.profiles) - _MOST_PROFILES:,} more profiles. --json gives them all.")


def _scores(step: str, scores: Sequence[Score]) -> None:
    from siftwell.runs.result import percent

    rows = [[f"Rules of {step}", "passed", "failed", "skipped", "score", "status"]]
    for score in scores:
        counts = [f"{count:,}" for count in (score.passed, score.failed, score.skipped)]
        rows.append([score.rule or f"group {score.group}", *counts, percent(score), score.status])
    rows = [[harmless(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    typer.echo()
    for (name, *figures, status), is_rule in zip(rows, [False, *(score.rule for score in scores)], strict=True):
        line = "  ".join(["", name.ljust(widths[0]), *map(str.rjust, figures, widths[1:]), ""])
        typer.echo(typer.style(line, bold=not is_rule) + typer.style(status, fg=_COLOURS.get(status)))


def _trace(result: Result) -> None:
    from siftwell.steps.findings import ACCOUNT_HEADINGS

    rows = [ACCOUNT_HEADINGS, *(list(map(harmless, one.in_words())) for one in result.trace)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    typer.echo()
    for number, (step, rows_in, fates, ports) in enumerate(rows):
        cells = ["", step.ljust(widths[0]), rows_in.rjust(widths[1]), fates.ljust(widths[2]), ports]
        typer.secho("  ".join(cells).rstrip(), bold=not number)
    typer.secho(f"  {result.balance_text}", bold=True)


def _profile(profile: Profile) -> None:
    from siftwell.profiling.model import share_text

    def short(text: str | None, length: int) -> str:
        text = harmless(text or "")
        return text if len(text) <= length else text[: length - 1] + "…"

    rows = [["column", "type", "filled", "distinct", "min", "max", "commonest format"]]
    for column in profile.columns:
        counts = [share_text(column.present, column.rows), f"{column.distinct:,}"]
        usual = [f"{share_text(one.rows, column.present):>5} {short(one.format, 20)}" for one in column.formats[:1]]
        ends = [short(end, 19) for end in (column.min, column.max)]
        rows.append([short(column.name, 28), column.type, *counts, *ends, "".join(usual)])
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    typer.echo()
    typer.secho("  " + harmless(f"{profile.title}: {counted(profile.rows, 'row')}"), bold=True)
    for number, row in enumerate(rows):
        cells = (cell.rjust(widths[at]) if at in (2, 3) else cell.ljust(widths[at]) for at, cell in enumerate(row))
        typer.secho("  ".join(["", *cells]).rstrip(), dim=not number)
    lines = [(short(one.name, 28), "; ".join(found)) for one in profile.columns if (found := one.warnings())]
    if lines:
        typer.echo()
        typer.secho("  Worth a look", bold=True)
    for name, warnings in lines:
        typer.echo(f"  {typer.style(name.ljust(widths[0]), fg='yellow')}  {harmless(warnings)}")
    typer.echo()
    say(f"  Candidate keys: {short(profile.keys_text, 200)}")
    if profile.suggestions:
        say(f"  Suggested rules: {len(profile.suggestions):,}")
