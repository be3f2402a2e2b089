"""Work on whole columns: hashing text, and finding and pairing equal values."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeAlias, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

Array: TypeAlias = np.ndarray[Any, Any]
Text: TypeAlias = pa.LargeStringArray  # without nulls: a missing value is empty
T = TypeVar("T")
R = TypeVar("R")

_LOW_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)
_HASHED_AT_ONCE = 1 << 16  # few enough to stay in the processor's cache
_MOST_THREADS = 8  # each holds working arrays as long as a column


@cache
def _helpers(threads: int) -> ThreadPoolExecutor:
    """They last, since a new thread would first have to get memory of its own."""
    return ThreadPoolExecutor(threads)


def in_parallel(work: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """NumPy and Arrow let go of the interpreter while they work, so threads are enough.

    The caller works too, and waits for no helper that has not begun, so calls can be nested.
    """
    threads = int(os.environ.get("SIFTWELL_THREADS") or min(pa.cpu_count(), _MOST_THREADS))
    waiting, results = deque(enumerate(items)), dict[int, R]()

    def work_off() -> None:
        try:
            while task := _next_of(waiting):
                results[task[0]] = work(task[1])
        finally:
            waiting.clear()  # after an error, the others stop too

    helpers = [_helpers(threads).submit(work_off) for _ in range(min(threads, len(waiting)) - 1)]
    work_off()
    for helper in helpers:
        if not helper.cancel():
            helper.result()
    return [results.pop(number) for number in range(len(results))]


def _next_of(waiting: deque[T]) -> T | None:
    with suppress(IndexError):
        return waiting.popleft()
    return None


def side_by_side(first: Callable[[], T], second: Callable[[], R]) -> tuple[T, R]:
    works: list[Callable[[], Any]] = [first, second]
    one, other = in_parallel(lambda work: work(), works)
    return one, other


def release_memory() -> None:
    """The C library keeps what NumPy has freed, and the engine, with its own allocator, could not use it."""
    pa.default_memory_pool().release_unused()
    pa.system_memory_pool().release_unused()


def slices(count: int, size: int) -> Iterator[slice]:
    return (slice(start, start + size) for start in range(0, max(count, 1), size))


def mixed(hashes: Array) -> Array:
    """Spread every bit over all the others. Zero, which stands for a missing value, stays zero."""
    result: Array = hashes >> 32
    result ^= hashes
    result *= np.uint64(0x9E37_79B9_7F4A_7C15)
    result ^= result >> 29
    result *= np.uint64(0xBF58_476D_1CE4_E5B9)
    result ^= result >> 32
    return result


def as_text(values: pa.Array | pa.ChunkedArray | list[str]) -> Text:
    array = pa.array(values, pa.large_string()) if isinstance(values, list) else values.cast(pa.large_string())
    if isinstance(array, pa.ChunkedArray):
        array = array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()
    if not len(array):
        return array
    offsets, missing = _offsets(array), array.is_null() if array.null_count else None
    if not (offsets[0] or array.offset or missing):
        return array
    # A cast slice starts in the middle of its bytes. Arrow's `ascii_lower` then gives other rows' text.
    data = (array.buffers()[2] or pa.py_buffer(b"")).slice(offsets[0], offsets[-1] - offsets[0])
    text = pa.LargeStringArray.from_buffers(len(array), pa.py_buffer(offsets - offsets[0]), data)
    return pc.if_else(missing, "", text) if missing and np.diff(offsets)[flags(missing)].any() else text


def _offsets(text: Text) -> Array:
    return np.frombuffer(text.buffers()[1], np.int64)[text.offset : text.offset + len(text) + 1]


def only_digits(text: Text) -> Text:
    offsets = _offsets(text)
    data = np.frombuffer(text.buffers()[2] or b"", np.uint8)[offsets[0] : offsets[-1]]
    is_digit = data - np.uint8(ord("0")) < 10
    before = np.zeros(len(data) + 1, np.int64)
    np.cumsum(is_digit, out=before[1:])
    buffers = map(pa.py_buffer, (before.take(offsets - offsets[0]), data.compress(is_digit)))
    return pa.LargeStringArray.from_buffers(len(text), *buffers)


def flags(array: pa.BooleanArray) -> Array:
    result: Array = array.to_numpy(zero_copy_only=False)
    return result


def hashed(text: Text, first_bytes: int | None = None) -> Array:
    """64 bits for each text, and zero for an empty one. Stores keep these, so they must never change."""
    parts = [_hashed(text[part], first_bytes) for part in slices(len(text), _HASHED_AT_ONCE)]
    return np.concatenate(parts)


def _hashed(text: Text, first_bytes: int | None) -> Array:
    if not len(text):
        return np.zeros(0, np.uint64)
    offsets, data = _offsets(text), np.frombuffer(text.buffers()[2] or b"", np.uint8)
    padded = np.concatenate([data[offsets[0] : offsets[-1]], np.zeros(8, np.uint8)])
    eight_bytes: Array = np.ndarray(len(padded) - 7, "<u8", padded, strides=(1,))
    at, lengths = offsets[:-1] - offsets[0], np.diff(offsets)
    left = np.minimum(lengths, first_bytes or 4096)  # a page is enough, with the length, to tell two texts apart
    hashes = mixed((left if first_bytes else lengths).view(np.uint64))
    hashes = mixed(hashes + (eight_bytes[at] & _LOW_BYTES.take(left, mode="clip")))
    rows, done = np.flatnonzero(left > 8), 8
    while len(rows):
        rest = left.take(rows) - done
        word = eight_bytes[at.take(rows) + done] & _LOW_BYTES.take(rest, mode="clip")
        hashes[rows] = mixed(hashes.take(rows) + word)
        rows, done = rows.take(np.flatnonzero(rest > 8)), done + 8
    return hashes


def firsts(ordered: Array) -> Array:
    """Which entries of a sorted array start a run of equal values."""
    starts = np.ones(len(ordered), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=starts[1:])
    return starts


def run_lengths(starts: Array) -> Array:
    return np.diff(np.flatnonzero(starts), append=len(starts))


def distinct(values: Array) -> Array:
    """In order. Sorting is many times faster than `numpy.unique`."""
    ordered = np.sort(values)
    return ordered.compress(firsts(ordered))


def with_order(values: Array) -> tuple[Array, Array]:
    """The values in order, and the place that each came from. Equal ones keep their order.

    A plain sort is several times faster than `argsort`, so a hash carries its place in its lowest bits.
    """
    if values.dtype != np.uint64:
        order = np.argsort(values, kind="stable")
        return values[order], order
    low = np.uint64((1 << len(values).bit_length()) - 1)
    carrying = values & ~low
    carrying |= np.arange(len(values), dtype=np.uint64)
    carrying.sort()
    order = np.bitwise_and(carrying, low, out=carrying).view(np.int64)
    ordered = values.take(order)
    if (ordered[1:] < ordered[:-1]).any():  # some differ only in those bits; this sort is quick on the rest
        turn = np.argsort(ordered, kind="stable")
        return ordered[turn], order[turn]
    return ordered, order


def numbered(values: Array) -> tuple[Array, Array]:
    """The rank of each value among the distinct ones, and for each rank a place that has it."""
    ordered, order = with_order(values)
    starts = firsts(ordered)
    ranks = np.empty(len(values), np.int32)
    ranks[order] = np.cumsum(starts, dtype=np.int32)
    ranks -= 1
    return ranks, order.compress(starts)


def places_in(ordered: Array, values: Array) -> Array:
    """Where a sorted array has each value, or -1."""
    if not len(ordered):
        return np.full(values.shape, -1)
    places = np.searchsorted(ordered, values)
    return np.where(ordered.take(places, mode="clip") == values, places, -1)


def counting(counts: Array) -> tuple[Array, Array]:
    """For the counts 2 and 3: the owners 0 0 1 1 1, and the numbers 0 1 0 1 2."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]


def packed(left: Array, right: Array) -> Array:
    """One number for each pair, whichever way round it is given."""
    result: Array = np.minimum(left, right).astype(np.int64) << 32 | np.maximum(left, right)
    return result


def unpacked(pairs: Array) -> tuple[Array, Array]:
    return pairs >> 32, pairs & 0xFFFF_FFFF


def components(count: int, left: Array, right: Array) -> Array:
    """For each of `count` points, the first of those that these links connect it with.

    SciPy has this too, but importing it would be a sixth of a day's load into a store.
    """
    labels = np.arange(count)
    while (open := left != right).any():
        left, right = left[open], right[open]
        np.minimum.at(labels, np.maximum(left, right), np.minimum(left, right))
        while ((further := labels[labels]) != labels).any():
            labels = further
        left, right = labels[left], labels[right]
    return labels


def coded(parts: Iterable[Array]) -> tuple[Array, Array, Array]:
    """From the hashes of a column's rows: the fields of `Coded`, and for each code but the first a row that has it."""
    hashes = np.concatenate([*parts, np.zeros(1, np.uint64)])
    codes, places = numbered(hashes)
    return codes[:-1], hashes.take(places), places[1:]


@dataclass(frozen=True)
class Coded:
    """A column as the numbers of its distinct values, in the order of their hashes. Code 0 is the missing value."""

    codes: Array  # for each row
    hashes: Array  # for each code

    @property
    def row_hashes(self) -> Array:
        return self.hashes.take(self.codes)

    @property
    def counts(self) -> Array:
        """How many rows have each code. The missing value counts as none."""
        counts = np.bincount(self.codes, minlength=len(self.hashes))
        counts[0] = 0
        return counts


@dataclass(frozen=True)
class Values(Coded):
    text: Text  # for each code

    @classmethod
    def of(cls, text: Text) -> Values:
        codes, hashes, examples = coded([hashed(text)])
        gap_first = pa.array(np.append(0, examples), mask=hashes == 0)
        return cls(codes, hashes, as_text(text.take(gap_first)))

    def taken(self, rows: Array) -> Values:
        return Values(self.codes.take(rows), self.hashes, self.text)

    @property
    def row_text(self) -> Text:
        return self.text.take(self.codes)


def prints_of(columns: Sequence[Coded]) -> Array:
    """A hash that is equal for the rows that agree in all these columns."""

    def of(rows: slice) -> Array:
        result = np.zeros(len(columns[0].codes[rows]), np.uint64)
        for values in columns:
            result = mixed(result + values.hashes.take(values.codes[rows]) + np.uint64(1))
        return result

    return np.concatenate(in_parallel(of, slices(len(columns[0].codes), _HASHED_AT_ONCE)))
