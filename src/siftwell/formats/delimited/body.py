"""The bytes of a delimited file: its character set, and its table without what surrounds it."""

from __future__ import annotations

import codecs
import math
import operator
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO, Literal, NamedTuple, TextIO

from charset_normalizer import from_bytes

from siftwell.errors import DataError, Place
from siftwell.formats.delimited.records import BLANKS, MAX_LINE, Dialect

_BLOCK = 1 << 18
_MOST_MESS = 0.2  # the library's own threshold
_UTF8_SIGNS = re.compile(rb"\xc3[\xa1-\xbf]|\xe2\x80[\x93-\x9d]")  # small letters with accents; dashes and quotes
_ENCODING_HINT = "Set `encoding`, such as cp1252, cp1250, cp1251, shift_jis or utf-16-le."


def detect_encoding(path: Path, blocks: int | None, name: str = "") -> str:
    """Judged on the first block that is not plain ASCII, among so many."""
    with path.open("rb") as file:
        first = file.read(_BLOCK)
        later = islice(iter(partial(file.read, _BLOCK), b""), blocks)
        block = next((block for block in chain([first], later) if not block.isascii()), first)
        while block[-1] > 0x7F and (more := file.read(2)):  # so as not to end inside a character
            block += more
    matches = from_bytes(block, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=math.inf)
    # Unicode proves itself by decoding. Nearly any bytes decode as cp1252, so that must also read well.
    match = min(matches, key=lambda match: match.encoding == "cp1252", default=None)
    if match is None or (match.encoding == "cp1252" and match.chaos >= _MOST_MESS) or "\0" in str(match)[:4]:
        raise DataError(
            "This is not text in UTF-8, UTF-16 or Windows-1252.", _ENCODING_HINT, data=Place(name or str(path))
        )
    if match.encoding == "cp1252" and _UTF8_SIGNS.search(block):
        return "utf-8"  # with a stray byte, which will be named; the other reading would garble every accent
    return codecs.lookup(match.encoding).name


@contextmanager
def open_text(path: Path, encoding: str, name: str = "") -> Iterator[TextIO]:
    """The text after any byte order mark. A byte that does not decode is an error with its line."""
    try:
        with path.open(encoding=encoding, newline="") as file:
            if file.read(1) != "\ufeff":
                file.seek(0)
            yield file
    except UnicodeError:
        with path.open(encoding=encoding, errors="replace") as file:
            line = next((number for number, line in enumerate(file, 1) if "\ufffd" in line), None)
        raise DataError(
            f"The text is not valid {encoding}.", _ENCODING_HINT, data=Place(name or str(path), line)
        ) from None


def copy_as_utf8(path: Path, encoding: str, skipped_lines: int, target: Path, name: str) -> None:
    with open_text(path, encoding, name) as source, target.open("w", encoding="utf-8", newline="") as copy:
        for _ in range(skipped_lines):
            source.readline()
        shutil.copyfileobj(source, copy, _BLOCK)


def _strip_back(file: BinaryIO, end: int, characters: bytes) -> int:
    """The offset after the last byte before `end` that is none of these, or a place in a line that is too long."""
    line_end = end
    while end and line_end - end <= MAX_LINE:
        file.seek(start := max(0, end - _BLOCK))
        block = file.read(end - start)
        if kept := len(block.rstrip(characters)):
            return start + kept
        end, line_end = start, start if b"\n" in block or b"\r" in block else line_end
    return end


def last_line(path: Path, end: int, dialect: Dialect) -> tuple[int, bytes, int]:
    """Of the last line before `end` with anything in it: its start, its bytes, and the empty lines after it."""
    nothing = BLANKS.encode() + (dialect.delimiter.encode() if dialect.delimiter.isascii() else b"")
    with path.open("rb") as file:
        filled = _strip_back(file, end, nothing)
        file.seek(start := max(0, filled - _BLOCK))
        before = file.read(filled - start)
        after = file.read(end - filled).splitlines(keepends=True)
    line = before[max(before.rfind(b"\n"), before.rfind(b"\r")) + 1 :]
    return filled - len(line), line + b"".join(after[:1]), max(0, len(after) - 1)


def last_lines(path: Path, end: int, count: int) -> list[str]:
    with path.open("rb") as file:
        file.seek(start := max(0, end - _BLOCK))
        return [line.decode(errors="replace") for line in file.read(end - start).splitlines(True)[-count:]]


def count_lines(path: Path) -> int:
    lines, last = 0, b"\n"
    with path.open("rb", buffering=0) as file:
        for block in iter(partial(file.read, _BLOCK), b""):
            lines, last = lines + block.count(b"\n"), block[-1:]
    return lines + (last != b"\n")


class Survey(NamedTuple):
    empty_lines: int
    may_repeat_header: bool


def survey(path: Path, dialect: Dialect, header: bytes, starts_with_it: bool) -> Survey:
    """One quick pass for signs of either. A file with mixed line ends is read carefully anyway."""
    has_gap = repeats = False
    with path.open("rb", buffering=0) as file:
        block = file.read(_BLOCK)
        ending = re.search(rb"\r\n|\r|\n", block)
        gap = ending[0][-1:] + ending[0] if ending else b"\n\n"
        start, overlap = len(header) if starts_with_it else 0, max(2, len(header))
        while True:
            has_gap = has_gap or block.rfind(gap) >= 0  # twice as fast as find
            repeats = repeats or (bool(header) and block.find(header, start) >= 0)
            if not (more := file.read(_BLOCK)):
                break
            block, start = block[-overlap:] + more, 0
    if not has_gap:
        return Survey(0, repeats)
    with path.open(encoding="latin-1", newline="") as text:
        return Survey(operator.countOf(dialect.reader(text, strict=False), []), repeats)


def has_blank_line(path: Path) -> bool:
    """Whether a line has nothing but spaces, even one inside quotes."""
    with path.open("rb") as file:
        for block in iter(lambda: file.read(_BLOCK) + file.readline(_BLOCK), b""):
            ending = b"\n" if b"\n" in block else b"\r"
            if re.search(ending + rb"[ \t\0\x1a]*[\r\n]", ending + block):
                return True
    return False


def quotes_in(path: Path, dialect: Dialect) -> Literal["none", "tight", "spaced"]:
    """`spaced` if a space may stand before a cell's opening quote or after its closing one. It errs towards that."""
    if not (quote := dialect.quote.encode()):
        return "none"
    mark, edge = re.escape(quote), re.escape(dialect.delimiter.encode()) + rb"\r\n"
    after_space = rb"(?<=[%b] %b)(?!%b\w)" % (edge, mark, mark)
    suspect = re.compile(rb"%b(?:%b| +(?:[%b%b]|\Z))" % (mark, after_space, edge, mark))
    with path.open("rb", buffering=0) as file:
        end, found = b"\n", False
        while block := file.read(_BLOCK):
            if quote[-1:] in block or quote[-1:] in end:  # the quickest tests come first
                text, found = end + block, True
                if (text.rfind(b" " + quote) >= 0 or text.rfind(quote + b" ") >= 0) and suspect.search(text):
                    return "spaced"
            end = block[-2:]
    return "tight" if found else "none"
