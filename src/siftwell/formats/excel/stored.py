"""What the parser does not tell of a workbook: its size, numbers shown as codes, formulas without a value."""

from __future__ import annotations

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

from siftwell.errors import DataError, Place

MAX_EXPANDED_BYTES = 4 << 30
MAX_EXPANSION = 200  # times the file's size; real workbooks stay below 30
_ALWAYS_ALLOWED_BYTES = 64 << 20
_BLOCK = 1 << 20

# Postcodes and the like: 00000, 00000-0000, 000-00-0000
_CODE_FORMAT = re.compile(r"00[-0 ]*(?<=0)")
_XLS_CODE_FORMAT = re.compile(rb"\x1e\x04.\x00...\x00(?:\x0000|\x010\x000\x00)", re.DOTALL)
_NO_VALUE = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")
_CELL = rb'<c r="([A-Z]{1,3})(\d{1,7})"'


@dataclass
class Oddities:
    """Rows and columns count from 0."""

    codes: dict[tuple[int, int], str] = field(default_factory=dict)  # the format of cells that show leading zeros
    uncalculated: list[tuple[int, int]] = field(default_factory=list)


def require_modest_expansion(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        expanded = sum(part.file_size for part in archive.infolist())
    if expanded > min(MAX_EXPANDED_BYTES, max(_ALWAYS_ALLOWED_BYTES, MAX_EXPANSION * path.stat().st_size)):
        limit = f"{MAX_EXPANSION} times its size and at most {MAX_EXPANDED_BYTES >> 30} GB"
        raise DataError(f"The workbook expands to {expanded >> 20:,} MB; the limit is {limit}.", data=Place(str(path)))


def as_code(number: float, format: str) -> str | None:
    """The number as its format shows it, if that rounds nothing."""
    digits = str(int(number)).zfill(format.count("0"))
    if number < 0 or number != int(number) or len(digits) > format.count("0"):
        return None
    return format.replace("0", "{}").format(*digits)


def _code_format(format: str) -> str | None:
    plain = re.sub(r'[\\"]', "", format)
    return plain if _CODE_FORMAT.fullmatch(plain) else None


def xls_oddities(path: Path, sheet: str) -> Oddities:
    data = path.read_bytes()
    if not _XLS_CODE_FORMAT.search(data):  # the second parser is slow
        return Oddities()
    import xlrd

    book = xlrd.open_workbook(file_contents=data, formatting_info=True, on_demand=True, logfile=io.StringIO())
    formats = {key: _code_format(format.format_str or "") for key, format in book.format_map.items()}
    styles = [formats.get(style.format_key) for style in book.xf_list]
    rows = enumerate(book.sheet_by_name(sheet).get_rows())
    cells = ((row, column, styles[cell.xf_index]) for row, cells in rows for column, cell in enumerate(cells))
    return Oddities({(row, column): format for row, column, format in cells if format})


def xlsx_oddities(path: Path, sheet: str) -> Oddities:
    found = Oddities()
    with zipfile.ZipFile(path) as archive:
        parts = {name.replace("\\", "/").lower(): name for name in archive.namelist()}

        def elements(part: str, tags: str) -> list[ElementTree.Element]:
            return ElementTree.fromstring(archive.read(parts[part])).findall(tags) if part in parts else []

        formats = {
            format.get("numFmtId"): _code_format(format.get("formatCode", ""))
            for format in elements("xl/styles.xml", "{*}numFmts/{*}numFmt")
        }
        styles = enumerate(elements("xl/styles.xml", "{*}cellXfs/{*}xf"))
        codes = {b"%d" % index: code for index, style in styles if (code := formats.get(style.get("numFmtId")))}
        coded = re.compile(_CELL + rb'[^>]* s="(%b)"' % b"|".join(codes))
        sheets = elements("xl/workbook.xml", "{*}sheets/{*}sheet")
        ids = [id for one in sheets if one.get("name") == sheet for key, id in one.items() if key.endswith("}id")]
        links = elements("xl/_rels/workbook.xml.rels", "{*}Relationship")
        targets = [posixpath.join("/xl", link.get("Target", "")).lower() for link in links if link.get("Id") in ids]
        for part in filter(None, (parts.get(target.lstrip("/")) for target in targets)):
            for block in _whole_cells(archive, part):
                if codes:
                    found.codes.update((_position(cell), codes[cell[3]]) for cell in coded.finditer(block))
                if b"</f>" in block:
                    found.uncalculated += _without_value(block)
    return found


def _whole_cells(archive: zipfile.ZipFile, part: str) -> Iterator[bytes]:
    rest = b""
    with archive.open(part) as file:
        while block := file.read(_BLOCK):
            whole, end, rest = (rest[-_BLOCK:] + block).rpartition(b"</c>")
            yield whole + end


def _without_value(block: bytes) -> Iterator[tuple[int, int]]:
    for formula in _NO_VALUE.finditer(block):
        cell = block[block.rfind(b"<c ", 0, formula.start()) : formula.start()]
        if b't="str"' not in cell and (named := re.match(_CELL, cell)):  # such a cell's value is an empty text
            yield _position(named)


def _position(cell: re.Match[bytes]) -> tuple[int, int]:
    column = 0
    for letter in cell[1]:
        column = column * 26 + letter - ord("A") + 1
    return int(cell[2]) - 1, column - 1
