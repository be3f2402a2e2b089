"""The main program of a script's process. It imports nothing of Siftwell."""

import ast
import json
import os
import pickle
import signal
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from threading import Thread
from types import ModuleType
from typing import Any

import pandas
import pyarrow
import pyarrow.parquet

_NAME = "<script>"
_INEXACT = ("mean", "median", "prod")


def _end_with_parent(lifeline: int) -> None:
    os.read(lifeline, 1)
    os.killpg(0, signal.SIGKILL) if hasattr(os, "killpg") else os._exit(1)


def _floats(column: Any) -> Any:
    is_decimal = isinstance(column.dtype, pandas.ArrowDtype) and pyarrow.types.is_decimal(column.dtype.pyarrow_dtype)
    return column.astype("string[pyarrow]").astype("double[pyarrow]") if is_decimal else column


def _average_decimals_as_floats() -> None:
    """pandas keeps the few places of decimals, so that 0.1 and 0.2 average 0.2, and cannot `describe` them at all."""

    def patch(owner: type, name: str, prepare: Callable[..., Any]) -> None:
        method = getattr(owner, name)
        setattr(owner, name, lambda *args, **options: method(prepare(*args, **options), *args[1:], **options))

    columns = pandas.arrays.ArrowExtensionArray
    patch(columns, "_reduce", lambda column, name, **_: _floats(column) if name in _INEXACT else column)
    patch(columns, "_groupby_op", lambda column, how, **_: _floats(column) if how in _INEXACT else column)
    patch(columns, "fillna", lambda column, value, **_: _floats(column) if isinstance(value, float) else column)
    patch(pandas.Series, "describe", lambda column, *_, **__: _floats(column))
    patch(pandas.DataFrame, "describe", lambda frame, *_, **__: frame.apply(_floats) if len(frame) else frame)


def _frame(rows: str | pyarrow.Table, names: list[str]) -> Any:
    table = pyarrow.parquet.ParquetFile(rows).read() if isinstance(rows, str) else rows
    return table.rename_columns(names).to_pandas(types_mapper=pandas.ArrowDtype)


def _result(code: str, given: dict[str, Any]) -> Any:
    """Runs the code as the main module, so that `global`, `import *` and pickling work as they do in a file."""
    module = sys.modules["__main__"] = ModuleType("__main__")
    names = vars(module)
    names.update(given)
    body = ast.parse(code).body
    last = None
    if body and isinstance(end := body[-1], ast.Expr | ast.Return):
        body, last = body[:-1], end.value
    try:
        program = compile(ast.Module(body, []), _NAME, "exec")
    except SyntaxError:  # it returns before its end, as only a function can
        function = ast.parse("def script(): pass").body[0]
        assert isinstance(function, ast.FunctionDef)
        function.body = [*body, ast.copy_location(ast.Return(last), last or function)]
        exec(compile(ast.Module([function], []), _NAME, "exec"), names)
        return names["script"]()
    exec(program, names)
    return eval(compile(ast.Expression(last), _NAME, "eval"), names) if last else None


def _with_labels(frame: Any) -> Any:
    """The keys of a groupby and the row names of describe() become columns. Mere row numbers do not."""
    labels = [
        level
        for level, name in enumerate(frame.index.names)
        if name not in frame.columns and (name is not None or not _numbers_rows(frame.index, level))
    ]
    return frame.reset_index(labels, allow_duplicates=True) if labels else frame


def _numbers_rows(index: Any, level: int) -> bool:
    return index.get_level_values(level).inferred_type in ("integer", "empty")


def _array(column: Any) -> pyarrow.Array:
    kind = column.dtype.categories.dtype if isinstance(column.dtype, pandas.CategoricalDtype) else column.dtype
    if isinstance(kind, pandas.IntervalDtype | pandas.PeriodDtype):  # Arrow would keep only what they are made of
        column = column.map(str, na_action="ignore")
    array = pyarrow.array(column, from_pandas=True)
    return array.cast(pyarrow.string()) if pyarrow.types.is_null(array.type) else array


def _write(frame: Any, path: Path) -> list[str]:
    if not isinstance(frame, pandas.DataFrame):
        raise TypeError(f"it must return a pandas DataFrame, not {type(frame).__name__}")
    frame = _with_labels(frame)
    if frame.columns.empty:
        raise ValueError("the frame that it returns has no columns")
    names = ["_".join(filter(None, map(str, name))) if isinstance(name, tuple) else str(name) for name in frame.columns]
    arrays = []
    for index, name in enumerate(names):
        try:
            arrays.append(_array(frame.iloc[:, index]))
        except (pyarrow.ArrowException, OverflowError):
            raise TypeError(f"the values of column {name!r} are not of one type") from None
    pyarrow.parquet.write_table(pyarrow.table(arrays, [f"v{index}" for index in range(len(names))]), path)
    return names


def main(scratch: Path) -> None:
    Thread(target=_end_with_parent, args=(os.dup(0),), daemon=True).start()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    code, inputs, parameters = pickle.loads((scratch / "task").read_bytes())
    _average_decimals_as_floats()
    frames = [_frame(rows, names) for rows, names in inputs]
    sys.path.append(os.getcwd())
    report: dict[str, Any]
    try:
        frame = _result(code, {"INPUT_DATA": frames, "PARAMETERS": parameters})
        report = {"names": _write(frame, scratch / "result")}
    except Exception as error:
        lines = [place.lineno for place in traceback.extract_tb(error.__traceback__) if place.filename == _NAME]
        kind = f"{type(error).__name__}: " if lines else ""
        report = {"error": f"The script failed: {kind}{str(error).rstrip('.')}.", "line": lines[-1] if lines else None}
    (scratch / "report").write_text(json.dumps(report))
    sys.stdout.flush()
    os._exit(0)  # without waiting for threads that the script left


if __name__ == "__main__":
    main(Path(sys.argv[1]))
