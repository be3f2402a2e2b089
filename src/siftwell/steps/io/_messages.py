"""A Kafka topic's messages, written as JSON Lines for the usual reader."""

from __future__ import annotations

import datetime as dt
from collections.abc import Callable
from contextlib import closing, suppress
from typing import Any

import msgspec

from siftwell.connections.kafka import Kafka
from siftwell.errors import DataError, Place, counted
from siftwell.formats.opening import Fetched
from siftwell.formats.packing.layers import scratch_named
from siftwell.steps.context import Context
from siftwell.steps.io._reading import NothingNew, Progress, Reading
from siftwell.steps.systems import named_system

_BATCH_MESSAGES = 1_000_000  # about; the rest waits for the next load
_EPOCH = dt.datetime(1970, 1, 1, tzinfo=dt.UTC)
_ONE_LINE = bytes.maketrans(b"\r\n", b"  ")  # in JSON, a line break can only be white space
_fields = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode
_json = msgspec.json.Encoder().encode


def fetch(context: Context, reading: Reading, progress: Progress | None, note: Callable[[str], None]) -> Fetched:
    kafka, topic = named_system(context, str(reading.system), Kafka), str(reading.topic)
    name, file = f"{kafka.address}/{topic}", scratch_named(context.tools, "messages.jsonl")
    offsets = {int(part): offset for part, offset in (progress.position.get("offsets", {}) if progress else {}).items()}
    most = 1 if context.checking else _BATCH_MESSAGES if progress else float("inf")
    rows, skipped = 0, []
    arriving = kafka.messages(topic, offsets, note if reading.on_gap == "go_on" else None)
    with file.open("wb") as lines, closing(arriving):
        for messages in arriving:
            for message in messages:
                try:
                    lines.write(_line(message, as_json=reading.messages == "json"))
                    rows += 1
                except (ValueError, RecursionError):
                    skipped.append(f"partition {message.partition()}, offset {message.offset()}")
                    if reading.on_bad_message == "stop":
                        raise _bad(reading, Place(f"{name}, {skipped[0]}")) from None
            if rows >= most:
                note("More messages may be waiting. The next load goes on from here.")
                break
    if skipped:
        note(f"Skipped {counted(len(skipped), 'bad message')}. The first is at {skipped[0]}.")
    if not rows:
        raise NothingNew if progress else DataError("The topic has no messages.", data=Place(name))
    position = {"offsets": {str(part): offset for part, offset in offsets.items()}}
    return Fetched(name, {name: file}, position=position if progress else None)


def _line(message: Any, *, as_json: bool) -> bytes:
    """A message's own text is kept, so that no number in it is rounded. One without a value has no fields."""
    value, key, milliseconds = message.value(), message.key(), message.timestamp()[1]
    ours = {"kafka_key": key and key.decode(errors="backslashreplace"), "kafka_partition": message.partition()}
    ours |= {"kafka_offset": message.offset(), "kafka_time": None}
    with suppress(OverflowError):
        ours["kafka_time"] = _EPOCH + dt.timedelta(milliseconds=milliseconds) if milliseconds >= 0 else None
    text = None if value is None else value.decode("utf-8-sig")
    if not as_json:
        return _json({"value": text, **ours}) + b"\n"
    if text is None or not (fields := _fields(text)):
        return _json(ours) + b"\n"
    if not fields.keys().isdisjoint(ours):
        raise ValueError
    own: bytes = text.strip().encode()
    return own[:-1].translate(_ONE_LINE) + b"," + _json(ours)[1:] + b"\n"


def _bad(reading: Reading, place: Place) -> DataError:
    if reading.messages == "text":
        return DataError("The message is not UTF-8 text.", "To pass over it, set `on_bad_message: skip`.", data=place)
    hint = "Set `messages: text` to take each as it is, or `on_bad_message: skip` to pass over it."
    return DataError("The message is not a JSON object, or has a field named like kafka_offset.", hint, data=place)
