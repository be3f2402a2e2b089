"""What the parser does not tell of a workbook: its size, codes, dates below zero, formulas without a value."""

from __future__ import annotations

import datetime as dt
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

# Postcodes, phone numbers and the like: 00000, 00000-0000, 000-00-0000, 0# ## ## ## ##
_CODE_FORMAT = re.compile(r"0[-0# ]*[0#]")
_XLS_CODE_FORMAT = re.compile(rb"\x1e\x04.\x00...\x00(?:\x000[0#]|\x010\x00[0#]\x00)", re.DOTALL)
_BUILT_IN_FORMATS = dict.fromkeys(map(str, [14, 15, 16, 17, 22]), "d") | dict.fromkeys(map(str, range(18, 22)), "h")
_NO_VALUE = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")
_RESULT = re.compile(rb"</f><v>(?!0<)[^<]")
_ZERO = re.compile(rb"</f><v>0</v></c>")
_CELL = rb'<c r="([A-Z]{1,3})(\d{1,7})"'


@dataclass
class Oddities:
    """Rows and columns count from 0."""

    codes: dict[tuple[int, int], str] = field(default_factory=dict)  # the format of cells that show leading zeros
    below_zero: dict[tuple[int, int], dt.date | dt.timedelta] = field(default_factory=dict)  # parsed as times of day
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
    plain = re.sub(r'[\\"]|;@$', "", format)
    return plain.replace("#", "0") if _CODE_FORMAT.fullmatch(plain) else None


def _letters(format: str) -> set[str]:
    """Those that make it the format of a date or time."""
    return set(re.sub(r'"[^"]*"|\[[^]]*]|\\.', "", format).lower()) & set("ydhs")


def _below_zero(days: float, format: str, *, from_1904: bool) -> dt.date | dt.timedelta:
    """Excel shows no such dates, but other programs write them."""
    span = dt.timedelta(milliseconds=round(days * 86_400_000))
    if not _letters(format) & set("yd"):
        return span
    moment = (dt.datetime(1904, 1, 1) if from_1904 else dt.datetime(1899, 12, 30)) + span
    return moment.date() if moment.time() == dt.time() else moment


def xls_may_have_codes(path: Path) -> bool:
    return _XLS_CODE_FORMAT.search(path.read_bytes()) is not None


def xls_oddities(path: Path, sheet: str) -> Oddities:
    """By a second parser, which is slow."""
    import xlrd

    data, found = path.read_bytes(), Oddities()
    book = xlrd.open_workbook(file_contents=data, formatting_info=True, on_demand=True, logfile=io.StringIO())
    formats = [book.format_map[style.format_key].format_str or "" for style in book.xf_list]
    codes = list(map(_code_format, formats))
    for row, cells in enumerate(book.sheet_by_name(sheet).get_rows()):
        for column, cell in enumerate(cells):
            if code := codes[cell.xf_index]:
                found.codes[row, column] = code
            elif cell.ctype == xlrd.XL_CELL_DATE and cell.value < 0:
                found.below_zero[row, column] = _below_zero(cell.value, formats[cell.xf_index], from_1904=book.datemode)
    return found


def xlsx_oddities(path: Path, sheet: str) -> Oddities:
    found = Oddities()
    with zipfile.ZipFile(path) as archive:
        package = _Package(archive)
        formats, from_1904 = package.formats(), package.counts_from_1904()
        codes = {style: code for style, format in formats.items() if (code := _code_format(format))}
        moments = [style for style, format in formats.items() if _letters(format)]
        coded = re.compile(_CELL + rb'[^>]* s="(%b)"' % b"|".join(codes))
        negative = re.compile(_CELL + rb'[^>]* s="(%b)"[^>]*>(?:<f[^<]*(?:</f>)?)?<v>(-[^<]+)' % b"|".join(moments))
        # XlsxWriter saves 0 for every formula, and asks for them to be calculated on opening.
        zeros: list[tuple[int, int]] | None = [] if package.awaits_calculation() else None
        for block in package.blocks(sheet):
            if codes:
                found.codes.update((_position(cell), codes[cell[3]]) for cell in coded.finditer(block))
            if b"</f>" in block:
                found.uncalculated += _formulas(_NO_VALUE, block)
                if zeros is not None:
                    zeros = None if _RESULT.search(block) else [*zeros, *_formulas(_ZERO, block)]
            for start in _starts_of_negative_cells(block) if moments else ():
                if cell := negative.match(block, start):
                    value = _below_zero(float(cell[4]), formats[cell[3]], from_1904=from_1904)
                    found.below_zero[_position(cell)] = value
    found.uncalculated += zeros or []
    return found


class _Package:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._parts = {"/" + name.replace("\\", "/").lower(): name for name in archive.namelist()}

    def _elements(self, part: str, tags: str) -> list[ElementTree.Element]:
        name = self._parts.get(f"/xl/{part}")
        return ElementTree.fromstring(self._archive.read(name)).findall(tags) if name else []

    def formats(self) -> dict[bytes, str]:
        """The number format of each style."""
        own = self._elements("styles.xml", "{*}numFmts/{*}numFmt")
        formats = _BUILT_IN_FORMATS | {format.get("numFmtId", ""): format.get("formatCode", "") for format in own}
        styles = enumerate(self._elements("styles.xml", "{*}cellXfs/{*}xf"))
        return {b"%d" % index: formats.get(style.get("numFmtId", ""), "") for index, style in styles}

    def counts_from_1904(self) -> bool:
        return any(said.get("date1904") in ("1", "true") for said in self._elements("workbook.xml", "{*}workbookPr"))

    def awaits_calculation(self) -> bool:
        return any(said.get("fullCalcOnLoad") in ("1", "true") for said in self._elements("workbook.xml", "{*}calcPr"))

    def blocks(self, sheet: str) -> Iterator[bytes]:
        """The sheet's XML, cut between cells."""
        sheets = self._elements("workbook.xml", "{*}sheets/{*}sheet")
        ids = [id for one in sheets if one.get("name") == sheet for key, id in one.items() if key.endswith("}id")]
        links = self._elements("_rels/workbook.xml.rels", "{*}Relationship")
        targets = [posixpath.join("/xl", link.get("Target", "")).lower() for link in links if link.get("Id") in ids]
        for name in filter(None, map(self._parts.get, targets)):
            rest = b""
            with self._archive.open(name) as file:
                while block := file.read(_BLOCK):
                    whole, end, rest = (rest[-_BLOCK:] + block).rpartition(b"</c>")
                    yield whole + end


def _starts_of_negative_cells(block: bytes) -> Iterator[int]:
    position = len(block)
    while (position := block.rfind(b"<v>-", 0, position)) >= 0:
        yield block.rfind(b"<c ", 0, position)


def _formulas(ending: re.Pattern[bytes], block: bytes) -> Iterator[tuple[int, int]]:
    for formula in ending.finditer(block):
        cell = block[block.rfind(b"<c ", 0, formula.start()) : formula.start()]
        if b't="str"' not in cell and (named := re.match(_CELL, cell)):  # such a cell's value is an empty text
            yield _position(named)


def _position(cell: re.Match[bytes]) -> tuple[int, int]:
    column = 0
    for letter in cell[1]:
        column = column * 26 + letter - ord("A") + 1
    return int(cell[2]) - 1, column - 1
