"""What the start of a delimited file shows: its dialect, its headings and a sample of rows."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from siftwell.errors import DataError, Place, quoted
from siftwell.formats.delimited import body
from siftwell.formats.delimited.detect import detect
from siftwell.formats.delimited.records import Dialect, Record, data_rows, physical_lines, records
from siftwell.formats.headers import is_distinctive, require_plain_header
from siftwell.formats.reader import ReadOptions, Sample, points_in_doubt, require_width
from siftwell.formats.titles import is_totals_row

SAMPLE_ROWS = 300
_HEAD_LINES = 400
_HEAD_CHARACTERS = 2 << 20


@dataclass(frozen=True)
class Head:
    encoding: str
    dialect: Dialect
    skipped: int
    title: str
    headings: list[str]
    header_line: str  # as it is written, if it has enough names to be known again
    header_is_regular: bool  # it has the width of the rows, which follow at once
    first_data_line: int
    sample: Sample
    row_length: float
    irregular: bool  # the engine could not read these lines as they are meant
    has_totals: bool  # totals stand among the rows, so a last one is no footer


def misfit_error(row: Record, file: str) -> DataError:
    return DataError(
        f"{row.problem} It reads {quoted(row.text.strip())}.",
        "Correct it, set `delimiter`, `quote`, `skip_rows` or `footer_rows` if the file was misunderstood, "
        "or connect the source's `rejected` port.",
        data=Place(file, row.line),
    )


def read_head(path: Path, encoding: str, options: ReadOptions, name: str = "") -> Head:
    file = name or str(path)
    with body.open_text(path, encoding, file) as text:
        source = physical_lines(text, file)
        lines = list(islice(source, options.skip_rows or 0))
        most, characters = len(lines) + _HEAD_LINES, 0
        for line in source:
            lines.append(line)
            characters += len(line)
            if len(lines) >= most or characters > _HEAD_CHARACTERS:
                break
        if not "".join(lines[options.skip_rows or 0 :]).strip():
            after = f" after line {options.skip_rows}" if options.skip_rows else ""
            raise DataError(f"The file has no table{after}.", data=Place(file, max(1, len(lines))))
        dialect, skipped = detect(lines, options, file)
        rest = (line for part in (lines[skipped:], source) for line in part)
        wanted = 1 + SAMPLE_ROWS + (options.footer_rows or 0) + (options.subheader_rows or 0)
        found = _take(records(rest, dialect, skipped + 1), wanted)
        complete = next(rest, None) is None

    first = found[0]
    if first.problem:
        raise misfit_error(first, file)
    require_width(len(first.cells), Place(file, first.line))
    above = int(options.header)
    if options.header and options.subheader_rows:
        filled = [index for index, record in enumerate(found) if not record.is_empty_line]
        above = filled[: options.subheader_rows + 1][-1] + 1
    below = _without_footer(found[above:], options.footer_rows or 0)
    headings = _headings(first.cells, below) if options.header else [""] * len(first.cells)
    rows = list(data_rows(below, len(headings), []))
    misfit = next((row for row in rows if row.problem), None)
    if misfit and not options.keeps_rejects:
        raise misfit_error(misfit, file)
    cells = [row.cells for row in rows if not row.problem]
    if options.header and options.keeps_rejects and is_distinctive(headings):  # a repeat of it will be rejected
        cells = [row for row in cells if [row[0].lstrip("\ufeff"), *row[1:]] != headings]
    doubt = dialect.delimiter == ";" or points_in_doubt(zip(*cells, strict=False))
    require_plain_header([first.cells, *cells[:100]], options, Place(file, first.line))
    last = found[above - 1]
    gaps = len(headings) == 1 and any(record.is_empty_line for record in below)
    return Head(
        encoding,
        dialect,
        skipped,
        title=next(filter(None, (line.strip(dialect.delimiter + " \r\n") for line in lines[:skipped])), ""),
        headings=[heading.lstrip("\ufeff") for heading in headings],  # a file that was saved twice has two marks
        header_line=first.text.strip("\ufeff\r\n") if options.header and is_distinctive(headings) else "",
        header_is_regular=len(headings) == len(first.cells) and above <= 1,
        first_data_line=last.line + len(last.text.encode().splitlines()) if above else first.line,
        sample=Sample(cells, complete, doubt_points=doubt),
        row_length=max(1, sum(len(row.text) for row in rows) / max(1, len(rows))),
        irregular=bool(misfit or dialect.spaced or not dialect.line_breaks or not dialect.delimiter.isascii() or gaps),
        has_totals=any(map(is_totals_row, cells[:-1])),
    )


def _take(found: Iterator[Record], most: int) -> list[Record]:
    """So many records, or fewer if they are very long."""
    taken: list[Record] = []
    characters = 0
    for record in islice(found, most):
        taken.append(record)
        if (characters := characters + len(record.text)) > _HEAD_CHARACTERS and len(taken) > 2:
            break
    return taken


def _without_footer(found: list[Record], footer_rows: int) -> list[Record]:
    filled = [index for index, record in enumerate(found) if record.problem or "".join(record.cells).strip()]
    kept = filled[: max(0, len(filled) - footer_rows)]
    return found[: kept[-1] + 1] if kept else []


def _headings(header: list[str], below: list[Record]) -> list[str]:
    """Some programs end every row with a delimiter but not the header, or the other way round."""
    rows = [record.cells for record in below if not record.is_empty_line]
    widths = set(map(len, rows))
    if widths == {len(header) + 1} and len(rows) > 1 and not any(row[-1] for row in rows):
        return [*header, ""]
    if widths == {len(header) - 1} and not header[-1]:
        return header[:-1]
    return header
