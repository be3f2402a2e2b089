"""What the `export` step asks of a format."""

from __future__ import annotations

import codecs
import shutil
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from siftwell.errors import DataError, quoted
from siftwell.sql.coerce import as_text
from siftwell.sql.relation import Relation, Value
from siftwell.sql.scope import Scope
from siftwell.sql.tables import Output
from siftwell.sql.text import views

_BLOCK = 1 << 20


@dataclass(frozen=True)
class WriteOptions:
    encoding: str = "utf-8"
    delimiter: str = ","
    header: bool = True
    exact: bool = False
    sheet: str = "Sheet1"


@dataclass(frozen=True)
class Writing:
    """The engine writes `relation` to `output(path)`; `finish(path, rows)` then completes that file."""

    relation: Relation
    output: Callable[[Path], Output]
    finish: Callable[[Path, int], None] = lambda path, rows: None
    escaped: Relation | None = None  # one number: the cells that got an apostrophe
    remarks: list[str] = field(default_factory=list)  # which `finish` adds to


def in_proven_types(scope: Scope) -> dict[str, Value]:
    """The columns for a format that has types: loaded text takes the one that all its values prove."""
    typed = {name: views.proven(scope, scope.input.column(name)) for name in scope.input.columns}
    return {name: as_text(scope, value) if value.type.kind == "missing" else value for name, value in typed.items()}


def transcode(path: Path, encoding: str) -> None:
    """Rewrite a UTF-8 file in another character set, which must have every character."""
    if codecs.lookup(encoding).name == "utf-8":
        return
    import tempfile

    with tempfile.TemporaryFile("w+", encoding="utf-8", newline="", dir=path.parent) as original:
        with path.open(encoding="utf-8", newline="") as written:
            shutil.copyfileobj(written, original, _BLOCK)
        original.seek(0)
        lines = 1
        with path.open("w", encoding=encoding, newline="") as result:
            while block := original.read(_BLOCK):
                try:
                    result.write(block)
                except UnicodeEncodeError as error:
                    line = lines + block.count("\n", 0, error.start)
                    problem = f"Line {line} of the output has {quoted(block[error.start])}, which {encoding} lacks."
                    raise DataError(problem, "Choose another `encoding`, such as utf-8.") from None
                lines += block.count("\n")
