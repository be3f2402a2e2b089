"""Finds the records of a JSON file, as pieces of its text."""

from __future__ import annotations

import codecs
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path

import msgspec
from msgspec import Raw

from siftwell.errors import DataError, Place, counted, quoted, unknown
from siftwell.formats.blocks import Blocks
from siftwell.formats.delimited.body import detect_encoding, open_text
from siftwell.formats.json.stretches import lines_in
from siftwell.formats.reader import NoRecords, ReadOptions

MAX_DEPTH = 50
TOO_DEEP = f"The values are nested more deeply than the limit of {MAX_DEPTH} levels."
_WRAPPER_DEPTH = 4
_USUAL_KEYS = ("data", "records", "rows", "results", "items", "value")
_FILLED = re.compile(rb"\S")
_ESCAPED_COLON = re.compile(rb"\\u003[aA]")
_encoder = msgspec.json.Encoder(enc_hook=len)  # only for counting colons, of which a number has none
_OF_OBJECTS = re.compile(rb"\[\s*\{")
_EMPTY = re.compile(rb"\[\s*\]")
_OF_ARRAYS = re.compile(rb"\[\s*\[")


@dataclass
class Records:
    texts: Sequence[bytes | Raw]
    lines: Callable[[], list[int]]
    headings: list[str] | None = None  # of rows that are arrays, if the file has them apart
    key: str | None = None  # under which they stand
    empty_lists: Sequence[str] = ()  # of a lone object: the keys under which it might have had records
    empty_lines: int = 0
    notes: list[str] = field(default_factory=list)
    more: Iterable[bytes] = ()  # blocks of further lines, of which `lines` knows too


def streamed_records(blocks: Blocks) -> Records | None:
    """If the file starts with two lines that are each an object, it need not be read at once."""
    rest = iter(blocks)
    first = _by_lines(next(rest, b""))
    if len(first.texts) < 2 or not all(bytes(text).startswith(b"{") and _is_whole(text) for text in first.texts[:2]):
        return None

    def lines() -> list[int]:
        return [number for number, line in enumerate(chain.from_iterable(map(lines_in, blocks)), 1) if line.strip()]

    return replace(first, lines=lines, more=rest)


def utf8_content(path: Path, options: ReadOptions) -> tuple[bytes, str]:
    """The file's text in UTF-8, and the character set that it has."""
    data = path.read_bytes()
    plain = data.isascii() and b"\0" not in data[:4]
    encoding = options.encoding or ("utf-8" if plain else detect_encoding(path, None))
    if encoding == "utf-8":  # the parser checks it
        return data.removeprefix(codecs.BOM_UTF8), encoding
    with open_text(path, encoding) as file:
        return file.read().encode(), encoding


def find_records(data: bytes, file: str, options: ReadOptions) -> Records:
    """Whatever the file's ending, it may be one JSON value or one on each line."""
    if options.skip_rows:
        data = b"\n" * options.skip_rows + b"".join(data.split(b"\n", options.skip_rows)[options.skip_rows :])
    first = _FILLED.search(data)
    if first is None:
        raise NoRecords(Place(file, 1))
    is_lines = file.lower().endswith((".jsonl", ".ndjson"))
    line_end = data.find(b"\n", first.start())
    if is_lines and first[0] == b"{" and (line_end < 0 or not _FILLED.search(data, line_end)):
        return _by_lines(data)  # its one record is no wrapper
    try:
        if first[0] == b"[":
            return _within(data, msgspec.json.decode(data, type=list[Raw]), first.start())
        whole = msgspec.json.decode(data, type=Raw)
        return _unwrapped(data, whole, file, options) if first[0] == b"{" else _within(data, [whole], 0)
    except DataError as error:
        error.data = error.data or Place(file)
        raise
    except RecursionError:
        raise DataError(TOO_DEEP, data=Place(file)) from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        start = data[first.start() : first.start() + (1 << 24)].split(b"\n", 2)[:2]
        if _is_whole(start[0].partition(b"\r")[0]) or (
            is_lines and len(start[0].strip()) > 1 and any(map(_is_whole, start[1:]))
        ):
            return _by_lines(data)
        position = re.search(r"\(byte (\d+)\)", str(error))
        line = data.count(b"\n", 0, int(position[1]) if position else len(data.rstrip())) + 1
        raise DataError(syntax_problem(error, data), data=Place(file, line)) from None


def syntax_problem(error: Exception, text: bytes) -> str:
    if isinstance(error, RecursionError):
        return TOO_DEEP
    if isinstance(error, UnicodeDecodeError):
        return "The text is not valid UTF-8."
    if found := re.search(r"(?:JSON is malformed: )?(.*) \(byte (\d+)\)", str(error)):
        start = max(0, int(found[2]) - 15, text.rfind(b"\n", 0, int(found[2])) + 1)
        near = text[start : int(found[2]) + 15].decode(errors="replace").partition("\n")[0].strip()
        return f"This is not valid JSON: {found[1]} near {quoted(near)}."
    return "The JSON is cut off." if "truncated" in str(error) else f"This is not valid JSON: {error}."


def _is_whole(text: bytes | Raw) -> bool:
    try:
        msgspec.json.decode(text, type=Raw)
    except (msgspec.DecodeError, RecursionError, UnicodeDecodeError):
        return False
    return True


def _by_lines(data: bytes) -> Records:
    lines = lines_in(data)
    texts = list(filter(bytes.strip, lines))
    numbers = lambda: [number for number, line in enumerate(lines, 1) if line.strip()]  # noqa: E731
    return Records(texts, numbers, empty_lines=len(lines) - len(texts))


def _within(data: bytes, texts: Sequence[Raw], start: int) -> Records:
    def lines() -> list[int]:
        numbers, line, counted_to, position = [], 1, 0, start
        for text in texts:
            position = data.find(memoryview(text), position)
            line += data.count(b"\n", counted_to, position)
            numbers.append(line)
            counted_to, position = position, position + len(text)
        return numbers

    return Records(texts, lines)


def _members(text: Raw) -> dict[str, Raw]:
    if memoryview(text)[0] != ord("{"):
        return {}
    members = msgspec.json.decode(text, type=dict[str, Raw])
    if _encoder.encode(members).count(b":") != bytes(text).count(b":") and (problem := repeated_key(bytes(text))):
        raise DataError(problem)
    return members


def may_repeat_keys(text: bytes, decoded: object) -> bool:
    """The decoder keeps only the last value of a key. A colon is lost with each of the others."""
    return _encoder.encode(decoded).count(b":") != text.count(b":") or bool(_ESCAPED_COLON.search(text))


def repeated_key(text: bytes) -> str | None:
    """The problem, if an object anywhere in this text has a key twice. It is slow."""
    repeated: list[str] = []

    def look(pairs: list[tuple[str, object]]) -> None:
        repeated.extend(key for key, count in Counter(key for key, _ in pairs).items() if count > 1)

    json.loads(text, object_pairs_hook=look, parse_int=str)
    return f"An object has the key {quoted(repeated[0])} more than once." if repeated else None


def _tables(members: dict[str, Raw], prefix: str, depth: int) -> Iterator[tuple[str, Raw]]:
    """The lists of objects in an object, and its empty lists, by their keys."""
    for key, text in members.items():
        view = memoryview(text)
        if _OF_OBJECTS.match(view) or _EMPTY.match(view) or (key.lower() in _USUAL_KEYS and _OF_ARRAYS.match(view)):
            yield prefix + key, text
        elif depth:
            yield from _tables(_members(text), f"{prefix}{key}.", depth - 1)


def _unwrapped(data: bytes, whole: Raw, file: str, options: ReadOptions) -> Records:
    members = _members(whole)
    if rows := _from_columns(members):
        return Records(rows, lambda: [1] * len(rows), list(members))
    lists = dict(_tables(members, "", _WRAPPER_DEPTH))
    if options.sheet is not None and options.sheet not in lists:
        raise unknown("list of records under the key", options.sheet, lists)
    tables = {key: text for key, text in lists.items() if key == options.sheet or not _EMPTY.match(memoryview(text))}
    if not tables:
        is_wrapper = any(key.lower() in _USUAL_KEYS for key in lists) and members.keys().isdisjoint(options.declared)
        return replace(_within(data, [] if is_wrapper else [whole], 0), empty_lists=list(lists))
    usual = [key for key in tables if key.lower() in _USUAL_KEYS]
    keys = [options.sheet] if options.sheet is not None else usual or list(tables)
    if len(keys) > 1:
        problem = f"The file has {counted(len(keys), 'list')} of records: {', '.join(map(quoted, keys[:10]))}."
        raise DataError(problem, "Set `sheet` to the key of the one to read.", data=Place(file))
    [key] = keys
    table = tables[key]
    records = _within(data, msgspec.json.decode(table, type=list[Raw]), data.find(memoryview(table)))
    records.key = key
    if "columns" in members and _OF_ARRAYS.match(memoryview(table)):
        names = msgspec.json.decode(members.pop("columns"))
        if isinstance(names, list):
            records.headings = [str(name.get("name", "") if isinstance(name, dict) else name) for name in names]
    if (others := [name for name in members if name != key]) and options.sheet is None:
        beside = ", ".join(map(quoted, others[:10]))
        records.notes.append(f"Read the records under {quoted(key)}, and nothing else of {beside}.")
    return records


def _from_columns(members: dict[str, Raw]) -> list[bytes]:
    """The rows of a table that is stored column by column: in lists, or by row number as pandas does."""
    columns: list[list[Raw]] = []
    numbers: list[str] | None = None
    for text in members.values():
        view = memoryview(text)
        if view[0] == ord("[") and not (_OF_OBJECTS.match(view) or _OF_ARRAYS.match(view)):
            columns.append(msgspec.json.decode(text, type=list[Raw]))
        elif (cells := _members(text)) and "".join(cells).isdecimal() and numbers in (None, list(cells)):
            numbers = list(cells)
            columns.append(list(cells.values()))
        else:
            return []
    if len(set(map(len, columns))) != 1:
        return []
    return [b"[" + b",".join(map(memoryview, row)) + b"]" for row in zip(*columns, strict=True)]
