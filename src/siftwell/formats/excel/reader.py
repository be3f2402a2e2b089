"""Opens a workbook's sheets as tables."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path

from siftwell.formats.excel.workbook import read_sheets
from siftwell.formats.patterns import is_pattern
from siftwell.formats.reader import Reader, ReadOptions, Tools


def open_workbook(path: Path, options: ReadOptions, tools: Tools) -> Reader | list[Reader]:
    """If `sheet` is a pattern, each sheet has a reader."""
    sheets = read_sheets(path, options.sheet)
    with ThreadPoolExecutor(1) as beside:
        first = beside.submit(next, sheets)  # the parser leaves Python free to import Arrow meanwhile
        from siftwell.formats.excel.table import open_sheet

    if not is_pattern(options.sheet or ""):
        return open_sheet(first.result(), str(path), options, tools)
    return [open_sheet(sheet, f"{path}/{sheet.name}", options, tools) for sheet in chain([first.result()], sheets)]
