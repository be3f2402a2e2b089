"""Finds the records of a Metro 2 file, and holds them against its trailer."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from siftwell.errors import DataError, Place, counted, quoted
from siftwell.formats.blocks import Blocks
from siftwell.formats.delimited.body import open_text
from siftwell.formats.lines import END_OF_FILE, are_filled, read_lines
from siftwell.formats.metro2.segments import BASE, length_of
from siftwell.formats.reader import ReadOptions

_WORD = 4  # a descriptor word gives the length of a block or a record, itself included
_BASE_LENGTH = length_of(BASE)
_BLOCKED = re.compile(r"\d{8}HEADER")
_FILLED = re.compile(rf"[^ \r\n{END_OF_FILE}]")
_LINE_END = re.compile(r"[\r\n]")
_LONGEST_RECORD = 9999


def account_records(path: Path, encoding: str, options: ReadOptions) -> tuple[pa.Array, pa.Array]:
    """The records between header and trailer, and their numbers: lines, if the file has any."""
    with open_text(path, encoding) as file:
        start = file.read(_LONGEST_RECORD + 2)
        one_to_a_line = _LINE_END.search(start.rstrip()) and not _BLOCKED.match(start)
        if one_to_a_line:
            records = read_lines(Blocks(path, encoding), str(path)).combine_chunks()
        else:
            records = pa.array(_by_descriptors(start + file.read(), str(path)), pa.string())
    kinds = pc.utf8_slice_codeunits(records, _WORD, _WORD + len("TRAILER"))
    is_header, is_trailer = pc.starts_with(kinds, "HEADER"), pc.starts_with(kinds, "TRAILER")
    is_account = pc.and_not(are_filled(records), pc.or_(is_header, is_trailer))
    numbers = np.flatnonzero(is_account) + 1
    if options.footer_rows is None:
        trailers = {int(index) + 1: records[index].as_py() for index in np.flatnonzero(is_trailer)}
        _check_counts(numbers, trailers, str(path), len(records))
    return records.filter(is_account), pa.array(numbers)


def _by_descriptors(text: str, file: str) -> Iterator[str]:
    """Programs pad records and blocks with blanks, and some understate a block's length."""
    blocked, position, block_end, number = _BLOCKED.match(text), 0, 0, 0
    while found := _FILLED.search(text, position):
        position, number = found.start(), number + 1
        if blocked and position >= block_end and not text.startswith("TRAILER", position + _WORD):
            block_end = position + _length(text, position, Place(file, number))
            position += _WORD
        word = text[position : position + _WORD]
        length = int(word) if word.isdecimal() else 0
        record = text[position : position + max(length, _BASE_LENGTH)]
        if length < _BASE_LENGTH:
            raise _no_length(word, Place(file, number))
        if "\n" in record or "\r" in record:  # an editor took the blanks off its end
            record, block_end = _LINE_END.split(record)[0], 0
        position += len(record)
        yield record


def _length(text: str, position: int, place: Place) -> int:
    if not (word := text[position : position + _WORD]).isdecimal():
        raise _no_length(word, place)
    return int(word)


def _no_length(word: str, place: Place) -> DataError:
    problem = f"Record {place.line} starts with {quoted(word)}, which is not the length of a Metro 2 record."
    return DataError(problem, "The record before it may be longer or shorter than it says.", data=place)


def _check_counts(numbers: np.ndarray, trailers: dict[int, str], file: str, last: int) -> None:
    hint = "To read the accounts that are there, set `footer_rows: 1`."
    counted_before = 0
    for line, trailer in trailers.items():
        total, found = trailer[11:20].strip(), int(np.searchsorted(numbers, line)) - counted_before
        if not total.isdecimal() or int(total) != found:
            said = f"{int(total):,}" if total.isdecimal() else quoted(total)
            problem = f"The trailer's count of accounts is {said}, but it follows {counted(found, 'account')}."
            raise DataError(problem, hint, data=Place(file, line))
        counted_before += found
    if not trailers or counted_before < len(numbers):
        raise DataError("The Metro 2 file has no trailer, so it may be cut off.", hint, data=Place(file, last))
