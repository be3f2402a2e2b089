"""What a file holds, before it is loaded: its tables, and how each would be read."""

from __future__ import annotations

import json
import os
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from siftwell.access.keys import revealed
from siftwell.access.permits import stored_keys
from siftwell.api.tags import Tags
from siftwell.api.workflows import checked_settings, run_steps
from siftwell.catalog.spaces import SpaceInfo
from siftwell.datasets.tagging.recognise import SAMPLE_ROWS, recognise, sample_of
from siftwell.formats.packing.keys import Keys
from siftwell.formats.packing.layers import Unpacking, outer_layer
from siftwell.formats.reader import ReadOptions, Tools
from siftwell.formats.registry import FORMATS, format_of
from siftwell.runs import run as runs
from siftwell.runs.sweeper import Sweeper
from siftwell.sql.text.reading import read
from siftwell.sql.text.spellings import Conventions
from siftwell.steps.io._reading import Reading
from siftwell.steps.secrets import Secret

if TYPE_CHECKING:
    import pyarrow

_SHOWN_ROWS = 50
_SHOWN_CHARACTERS = 200
_KINDS = {
    "integer": ("int", "uint"),
    "decimal": ("decimal",),
    "float": ("float", "double"),
    "boolean": ("bool",),
    "date": ("date",),
    "datetime": ("timestamp",),
    "time": ("time",),
    "list": ("list", "large_list"),
    "record": ("struct",),
}


@dataclass(frozen=True)
class TableInFile:
    """The settings that pick one table."""

    member: str | None
    sheet: str | None


@dataclass(frozen=True)
class DetectedColumn:
    name: str
    type: str
    tags: Sequence[str]
    two_readings: str | None  # a value that keeps the column text until a locale is chosen


@dataclass(frozen=True)
class Detection:
    columns: list[DetectedColumn]
    first_rows: list[list[str | None]]
    rows: int
    rejected: int
    detected: dict[str, str | int]
    notes: list[str]


def tables_in(space: SpaceInfo, settings: Mapping[str, Any], password: str | None) -> list[TableInFile]:
    """The files of a zip file, and the visible sheets of a workbook that are not empty."""
    from siftwell.formats.packing import zip as archives
    from siftwell.formats.packing.limits import Allowance

    file, keys = Path(settings["file"]), _keys(space, settings, password)
    members: Sequence[str | None] = [None]
    if outer_layer(file) == "zip" and len(names := archives.chosen(file, "*", Allowance(file.stat().st_size))) > 1:
        members = names
    with closing(Sweeper()) as sweeper, TemporaryDirectory(prefix="siftwell-") as folder:
        tools = Tools(lambda: Path(folder, os.urandom(8).hex()), lambda table: [], partial(sweeper.start, Path(folder)))
        return [
            TableInFile(member, sheet)
            for member in members
            for sheet in _sheets(Unpacking(file, str(file), keys, member, tools).files[0].path) or [None]
        ]


def _keys(space: SpaceInfo, settings: Mapping[str, Any], password: str | None = None) -> Keys:
    """The caller answers for the right to use a stored key."""
    reading = checked_settings(Reading, settings)
    salt = bytes.fromhex(reading.salt) if reading.salt else None
    keys = Keys(password, salt=salt, iterations=reading.iterations)
    for name in stored_keys(settings):
        material = revealed(space.path, name)
        keys = replace(
            keys,
            password=material.password or keys.password,
            private_key=material.private_key.encode() or keys.private_key,
        )
    return keys


def _sheets(file: Path) -> Sequence[str | None]:
    if format_of(file, None, ReadOptions()) in (FORMATS["xlsx"], FORMATS["xls"]):
        from siftwell.formats.excel.workbook import filled_sheets

        return filled_sheets(file)
    return []


def detect(space: SpaceInfo, settings: Mapping[str, Any], *, keep_rejected: bool) -> Detection:
    """The settings are those of `source`. The types are proved on all the rows, as a load proves them."""
    outputs = ["read", "read.rejected"] if keep_rejected else ["read"]
    if stored_keys(settings):  # it may be pinned to a dataset's source, of which this step knows nothing
        keys = _keys(space, settings)
        secrets = {"password": keys.password, "key": keys.private_key and keys.private_key.decode()}
        settings = {**settings, **{name: Secret.given(text) if text else None for name, text in secrets.items()}}
    options = runs.Options(outputs=outputs, row_limit=SAMPLE_ROWS, space=space.path)
    result = run_steps("Preview", {"read": {"type": "source", **settings}}, options)
    table, [source] = result.to_arrow("read"), result.sources
    rows = [list(map(_text, row)) for row in zip(*(column.to_pylist() for column in table.columns), strict=True)]
    sample = sample_of(table.column_names, list(map(tuple, rows)))
    tags = recognise(sample, Tags(space.environment).trainings())
    reading = checked_settings(Reading, settings)

    def column(field: pyarrow.Field) -> DetectedColumn:
        kind = next((kind for kind, starts in _KINDS.items() if str(field.type).startswith(starts)), "text")
        is_open = kind == "text" and not reading.as_text and field.name not in reading.types
        doubt = _two_readings(sample[field.name], reading.conventions()) if is_open else None
        return DetectedColumn(field.name, kind, tags[field.name], doubt)

    return Detection(
        columns=list(map(column, table.schema)),
        first_rows=[[cell and cell[:_SHOWN_CHARACTERS] for cell in row] for row in rows[:_SHOWN_ROWS]],
        rows=source.rows,
        rejected=source.rejected,
        detected=source.detected,
        notes=[note.text for note in result.notes],
    )


def _two_readings(values: Sequence[str], conventions: Conventions) -> str | None:
    readings = (read(family, Counter(values), conventions) for family in ("number", "date"))
    return next((one.ambiguous for one in readings if one.ambiguous and not one.strays), None)


def _text(value: object) -> str | None:
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    if isinstance(value, Decimal):  # str() gives a small one an exponent
        return format(value, "f")
    return None if value is None else str(value)
