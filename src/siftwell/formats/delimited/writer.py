"""Writes delimited text in which no cell is a spreadsheet formula."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from siftwell.formats.writer import WriteOptions, Writing, transcode
from siftwell.sql.coerce import as_text
from siftwell.sql.expr import Expr, all_of, call, cast, joined, op, sql, when
from siftwell.sql.functions.text import WHITE_SPACE
from siftwell.sql.scope import Scope
from siftwell.sql.tables import CsvOutput
from siftwell.sql.types import INTEGER, TEXT

# A name before a bracket is a call. With a space between, only one in capitals is: `@ann (work)` is a handle.
_CALL = r"[A-Za-z][A-Za-z0-9_.]*\(|[A-Z][A-Z0-9_.]+ +\("
EXECUTABLE = rf"(?s)[{WHITE_SPACE}]*(?:=|[-+@].*(?:[|!]|{_CALL})).*"


def write_delimited(scope: Scope, options: WriteOptions) -> Writing:
    cells, escapes = {}, []
    for name in scope.input.columns:
        value = scope.input.column(name)
        text = scope.once(as_text(scope, value))
        if value.type == TEXT and not options.exact:
            escapes.append(scope.let(when(_is_executable(text), 1, 0)))
            text = text.at(when(sql("({0} = 1)", escapes[-1]), sql("({0} || {1})", "'", text), text))
        # Alone on its line, a missing value is written as "" so that no reader takes it for an empty line.
        cells[name] = text.at(call("coalesce", text, "")) if len(scope.input.columns) == 1 else text
    headings = ["'" + name if not options.exact and re.fullmatch(EXECUTABLE, name) else name for name in cells]
    header = _line(headings, options.delimiter) if options.header else ""
    in_header = sum(heading not in cells for heading in headings) if header else 0

    def finish(path: Path, rows: int) -> None:
        if not rows:
            path.write_bytes(header.encode())
        transcode(path, options.encoding)

    in_row = scope.let(_total(escapes))
    relation = scope.relation(cells)
    escaped = relation.totals(cells=cast(sql("(coalesce(sum({0}), 0) + {1})", in_row, in_header), INTEGER))
    return Writing(relation, partial(CsvOutput, delimiter=options.delimiter, header=header), finish, escaped)


def _is_executable(text: Expr) -> Expr:
    # Most cells start with a letter or a digit, and comparing is far cheaper than matching.
    suspect = sql("({0} < '0' OR ({0} >= '=' AND {0} < 'A') OR {0} > '~')", text)
    return all_of([suspect, op("fits", text, EXECUTABLE)])


def _total(numbers: Sequence[Expr]) -> Expr:
    """As a balanced tree, which stays shallow for thousands of columns."""
    if len(numbers) <= 2:
        return joined(" + ", numbers or [0])
    half = len(numbers) // 2
    return joined(" + ", [_total(numbers[:half]), _total(numbers[half:])])


def _line(cells: list[str], delimiter: str) -> str:
    line = io.StringIO()
    csv.writer(line, delimiter=delimiter, lineterminator="\r\n").writerow(cells)
    return line.getvalue().removesuffix("\r\n") + "\n"
