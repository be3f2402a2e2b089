"""Writes delimited text in which no cell is a spreadsheet formula."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from siftwell.formats.writer import WriteOptions, Writing, transcode
from siftwell.sql.coerce import as_text
from siftwell.sql.expr import Expr, all_of, call, cast, equal, joined, op, sql, when
from siftwell.sql.functions.text import WHITE_SPACE
from siftwell.sql.scope import Scope
from siftwell.sql.tables import CsvOutput
from siftwell.sql.types import INTEGER, TEXT

# A name before a bracket is a call. With a space between, only one in capitals is: `@ann (work)` is a handle.
_CALL = r"[A-Za-z][A-Za-z0-9_.]*\(|[A-Z][A-Z0-9_.]+ +\("
EXECUTABLE = rf"(?s)[{WHITE_SPACE}]*(?:=|[-+@].*(?:[|!]|{_CALL})).*"


@dataclass
class _Danger:
    """Counting defused cells keeps a large result from streaming, so it starts only once there is one."""

    seen: bool = False


def write_delimited(scope: Scope, options: WriteOptions) -> Writing:
    names = list(scope.input.columns)
    headings = ["'" + name if not options.exact and re.fullmatch(EXECUTABLE, name) else name for name in names]
    header = _line(headings, options.delimiter) if options.header else ""
    in_header = sum(map(str.__ne__, headings, names)) if header else 0
    danger = scope.knowledge.remember("danger", lambda: _Danger(in_header > 0))
    alarm = scope.knowledge.alarm("", lambda value, ask: setattr(danger, "seen", True))

    cells, escapes = {}, []
    for name in names:
        value = scope.input.column(name)
        text = scope.once(as_text(scope, value))
        if value.type == TEXT and not options.exact:
            if danger.seen:
                escapes.append(scope.let(when(_is_executable(text), 1, 0)))
                text = text.at(when(equal(escapes[-1], 1), sql("({0} || {1})", "'", text), text))
            else:
                text = text.at(when(_is_executable(text), alarm, text))
        # Alone on its line, a missing value is written as "" so that no reader takes it for an empty line.
        cells[name] = text.at(call("coalesce", text, "")) if len(names) == 1 else text

    def finish(path: Path, rows: int) -> None:
        if not rows:
            path.write_bytes(header.encode())
        transcode(path, options.encoding)

    in_row = scope.let(_total(escapes))
    relation = scope.relation(cells)
    escaped = relation.totals(cells=cast(sql("(coalesce(sum({0}), 0) + {1})", in_row, in_header), INTEGER))
    output = partial(CsvOutput, delimiter=options.delimiter, header=header)
    return Writing(relation, output, finish, escaped if danger.seen else None)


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
