"""Profiling a single file or data frame."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from siftwell.api.files import source_step
from siftwell.api.workflows import File, Watch, run_steps
from siftwell.runs import run as runs
from siftwell.runs.result import Result
from siftwell.steps.registry import step_class

_STEP = "profile"


def profile(
    source: object,
    *,
    columns: Sequence[str] | None = None,
    by: Sequence[str] | None = None,
    top: int | None = None,
    rules: File | None = None,
    overwrite: bool = False,
    report: File | None = None,
    engine: str | None = None,
    memory_limit: str | None = None,
    watch: Watch | None = None,
    tables: bool = True,
    **settings: Any,
) -> Result:
    """Profile a file, or a pandas, Polars or Arrow table. The other settings are those of `source`.

    The result's `profile` has the figures, keys and suggested rules; with `by`, `profiles` has one for each
    part. Unless `tables` is false, `to_pandas("profile")`, `to_pandas("profile.values")` and so on give
    the step's ports. `rules` is a file to write the suggested rules to, as a workflow.
    """
    given = {name: value for name, value in settings.items() if value is not None}
    reading = source_step(source, **given) if isinstance(source, str | os.PathLike) else {"type": "source", **given}
    is_file = "file" in reading
    own = {"columns": columns, "by": by, "top": top, "as_text": reading.get("as_text")}
    if rules is not None:
        own["save_rules"] = {"file": rules, "overwrite": overwrite, "source": as_saved(reading, Path(rules))}
    steps: dict[str, dict[str, Any]] = {
        "data": reading,
        _STEP: {
            "type": "profile",
            "input": "data",
            **{name: value for name, value in own.items() if value is not None},
        },
    }
    options = runs.Options(
        engine=engine,
        report=Path(report) if report else None,
        memory_limit=memory_limit,
        tables={} if is_file else {"data": source},
        outputs=[_STEP, *(f"{_STEP}.{port}" for port in step_class("profile").ports)] if tables else (),
        watch=watch,
    )
    return run_steps(f"Profile {source if is_file else 'of a table'}", steps, options)


def as_saved(reading: dict[str, Any], workflow: Path) -> dict[str, Any]:
    """The source's settings as that workflow needs them: with paths from its folder, and no password."""
    defaults = step_class("source").model_fields
    saved = {name: value for name, value in reading.items() if name not in defaults or value != defaults[name].default}

    def from_there(file: File) -> str:
        path = Path(file).expanduser()
        return (
            str(path) if path.is_absolute() else os.path.relpath(path.resolve(), workflow.expanduser().parent.resolve())
        )

    saved |= {name: from_there(saved[name]) for name in saved.keys() & {"file", "layout"}}
    if "key" in saved:
        saved["key"] = {"file": from_there(saved["key"]["file"])}
    if "password" in saved:
        saved["password"] = {"env": "SIFTWELL_PASSWORD"}
    return saved
