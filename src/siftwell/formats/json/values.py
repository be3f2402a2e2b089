"""From decoded JSON values to columns. No number passes through a float."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import accumulate, chain, repeat
from types import NoneType
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from siftwell.formats.json.records import MAX_DEPTH
from siftwell.formats.memory import Column, is_text
from siftwell.formats.reader import MAX_COLUMNS
from siftwell.sql.relation import Role
from siftwell.sql.text import spellings
from siftwell.sql.text.reading import BEYOND_FLOAT
from siftwell.sql.types import MAX_DIGITS


class Number(str):
    """A number with a fraction or an exponent, as it was written."""

    __slots__ = ()


class TooDeep(Exception):
    pass


decoder = msgspec.json.Decoder(float_hook=Number)
_encoder = msgspec.json.Encoder(enc_hook=lambda number: msgspec.Raw(number.encode()))
_SCALARS = {str: pa.string(), Number: pa.string(), int: pa.int64(), bool: pa.bool_()}


class Gathered:
    """One column, block by block. Only nested values wait as Python objects, since their type depends on all."""

    def __init__(self, missing: int) -> None:
        self._blocks: list[pa.Array | Sequence[Any]] = [pa.nulls(missing)]
        self._kinds: set[type] = set()

    @property
    def kinds(self) -> frozenset[type]:
        return frozenset(self._kinds)

    def add(self, values: Sequence[Any]) -> None:
        kinds = _kinds(values)
        self._kinds |= kinds
        self._blocks.append(values if kinds & {dict, list} else _scalars(values, kinds))

    def add_array(self, array: pa.Array) -> None:
        """Of kinds that the column has already."""
        self._blocks.append(array)

    def column(self, heading: str) -> Column:
        kinds, blocks = self._kinds, self._blocks
        if kinds in ({dict}, {list}):
            values = chain.from_iterable([None] * len(b) if isinstance(b, pa.Array) else b for b in blocks)
            return Column(heading, _nested(list(values), 1))
        arrays = [block if isinstance(block, pa.Array) else as_texts(block) for block in blocks]
        types = {array.type for array in arrays} - {pa.null()}
        type = types.pop() if len(types) == 1 else pa.string()
        joined = pa.chunked_array([array if array.type == type else array.cast(type) for array in arrays], type)
        if not is_text(type):
            return Column(heading, joined)
        if Number in kinds:
            return Column(heading, joined, Role.PLAIN)
        # JSON has no dates, so texts may prove them. A number in quotes is meant as text.
        loaded = kinds != {str} or _is_moment(pc.first(joined).as_py())
        return Column(heading, joined, Role.LOADED if loaded else Role.COMPUTED)


def _is_moment(text: str) -> bool:
    pattern = spellings.padded(f"{spellings.ANY_DATE}|{spellings.ANY_TIME}")
    return bool(re.search(r"\d\d?[-/.:, ]", text) and spellings.compiled(pattern).fullmatch(text))


def _kinds(values: Iterable[Any]) -> set[type]:
    return set(map(type, values)) - {NoneType}


def _scalars(values: Sequence[Any], kinds: set[type]) -> pa.Array:
    if not kinds:
        return pa.nulls(len(values))
    if len(types := {_SCALARS[kind] for kind in kinds}) == 1:
        try:
            return pa.array(values, types.pop())
        except OverflowError:
            pass
    return as_texts(values)


def as_texts(values: Sequence[Any]) -> pa.Array:
    """Values of several kinds: each that is no text becomes its JSON."""
    encode = _encoder.encode
    if _kinds(values) != {str}:
        values = [v if v is None or isinstance(v, str) else encode(v).decode() for v in values]
    return pa.array(values, pa.string())


def keys_of(records: Iterable[dict[str, Any]]) -> list[str]:
    return list(dict.fromkeys(chain.from_iterable(records)))


def values_under(key: str, records: Iterable[dict[str, Any]]) -> list[Any]:
    return list(map(dict.get, records, repeat(key)))


def _nested(values: list[Any], depth: int) -> pa.Array:
    if depth > MAX_DEPTH:
        raise TooDeep
    kinds = _kinds(values)
    if not kinds & {dict, list}:
        array = _scalars(values, kinds) if kinds else pa.nulls(len(values), pa.string())
        return _decimals(array) if kinds in ({Number}, {Number, int}) else array
    absent = pa.array([value is None for value in values], pa.bool_())
    if kinds == {list}:
        lists = [value or () for value in values]
        starts = pa.array(accumulate(map(len, lists), initial=0), pa.int32())
        return pa.ListArray.from_arrays(starts, _nested(list(chain.from_iterable(lists)), depth + 1), mask=absent)
    if kinds == {dict} and _make_a_record(keys := keys_of(records := [value or {} for value in values])):
        fields = [_nested(values_under(key, records), depth + 1) for key in keys]
        return pa.StructArray.from_arrays(fields, keys, mask=absent)
    return as_texts(values)


def _make_a_record(keys: list[str]) -> bool:
    """The engines need names that differ in more than case. Very many keys are data rather than names."""
    return 0 < len({key.lower() for key in keys if key and "\0" not in key}) == len(keys) <= MAX_COLUMNS // 10


def _decimals(texts: pa.Array) -> pa.Array:
    if pc.any(pc.match_substring(texts, "e", ignore_case=True)).as_py():
        too_long = pc.any(pc.match_substring_regex(texts, f"^(?:{BEYOND_FLOAT})$")).as_py()
        return texts if too_long else pc.cast(texts, pa.float64())
    scale = pc.max(pc.binary_length(pc.replace_substring_regex(texts, r"^[^.]*\.?", ""))).as_py()
    digits = pc.max(pc.binary_length(pc.replace_substring_regex(texts, r"^-|\..*", ""))).as_py()
    return pc.cast(texts, pa.decimal128(MAX_DIGITS, scale)) if digits + scale <= MAX_DIGITS else texts
