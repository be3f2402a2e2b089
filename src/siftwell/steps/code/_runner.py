"""The main program of a script's process. It imports nothing of Siftwell."""

import ast
import json
import os
import pickle
import signal
import sys
import traceback
from pathlib import Path
from threading import Thread
from typing import Any

import pandas
import pyarrow
import pyarrow.parquet

_NAME = "<script>"


def _end_with_parent(lifeline: int) -> None:
    os.read(lifeline, 1)
    os.killpg(0, signal.SIGKILL) if hasattr(os, "killpg") else os._exit(1)


def _result(code: str, names: dict[str, Any]) -> Any:
    """Runs the code as the body of a function, so that it can `return`."""
    body = ast.parse(code).body
    if body and isinstance(last := body[-1], ast.Expr):
        body[-1] = ast.copy_location(ast.Return(last.value), last)
    module = ast.parse("def script(): pass")
    assert isinstance(module.body[0], ast.FunctionDef)
    module.body[0].body += body
    exec(compile(module, _NAME, "exec"), names)
    return names["script"]()


def _write(frame: Any, path: Path) -> list[str]:
    if not isinstance(frame, pandas.DataFrame):
        raise TypeError(f"it must return a pandas DataFrame, not {type(frame).__name__}")
    if named := [name for name in frame.index.names if name is not None and name not in frame.columns]:
        frame = frame.reset_index(named)  # the keys of a groupby
    if frame.columns.empty:
        raise ValueError("the frame that it returns has no columns")
    names = ["_".join(filter(None, map(str, name))) if isinstance(name, tuple) else str(name) for name in frame.columns]
    arrays = []
    for index, name in enumerate(names):
        try:
            array = pyarrow.array(frame.iloc[:, index], from_pandas=True)
        except (pyarrow.ArrowException, OverflowError):
            raise TypeError(f"the values of column {name!r} are not of one type") from None
        arrays.append(array.cast(pyarrow.string()) if pyarrow.types.is_null(array.type) else array)
    pyarrow.parquet.write_table(pyarrow.table(arrays, [f"v{index}" for index in range(len(names))]), path)
    return names


def main(scratch: Path) -> None:
    Thread(target=_end_with_parent, args=(os.dup(0),), daemon=True).start()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    code, inputs, parameters = pickle.loads((scratch / "task").read_bytes())
    tables = (pyarrow.parquet.ParquetFile(table).read() if isinstance(table, str) else table for table in inputs)
    frames = [table.to_pandas(types_mapper=pandas.ArrowDtype) for table in tables]
    sys.path.append(os.getcwd())
    report: dict[str, Any]
    try:
        frame = _result(code, {"__name__": "__main__", "INPUT_DATA": frames, "PARAMETERS": parameters})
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
