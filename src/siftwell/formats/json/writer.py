"""Writes JSON and JSON Lines."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from siftwell.errors import DataError
from siftwell.formats.writer import WriteOptions, Writing, in_proven_types, transcode
from siftwell.sql.coerce import as_text
from siftwell.sql.expr import sql
from siftwell.sql.relation import Value
from siftwell.sql.scope import Scope
from siftwell.sql.tables import JsonOutput
from siftwell.sql.types import FLOAT


def write_json(scope: Scope, options: WriteOptions, *, lines: bool = False) -> Writing:
    def finish(path: Path, rows: int) -> None:
        if not rows:
            path.write_bytes(b"" if lines else b"[]\n")
        transcode(path, options.encoding)

    columns = {name: scope.strictly(partial(_finite, scope, value)) for name, value in in_proven_types(scope).items()}
    return Writing(scope.relation(columns), partial(JsonOutput, lines=lines), finish)


def write_json_lines(scope: Scope, options: WriteOptions) -> Writing:
    return write_json(scope, options, lines=True)


def _finite(scope: Scope, value: Value) -> Value:
    if value.type == FLOAT:
        scope.fault(
            sql("(abs({0}) >= {1})", value, float("inf")),  # NaN is above infinity on both engines
            as_text(scope, value),
            lambda text: DataError(f"JSON has no way to write {text}, which is in {value.label}."),
        )
    return value
