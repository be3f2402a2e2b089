"""Work on single files."""

from __future__ import annotations

from typing import Any

from siftwell.api.workflows import File, Watch, run_steps
from siftwell.runs import run as runs
from siftwell.runs.result import Result
from siftwell.steps.registry import step_class
from siftwell.steps.secrets import Secret


def convert(
    source: File, target: File, *, memory_limit: str | None = None, watch: Watch | None = None, **settings: Any
) -> Result:
    """Turn one file into another. The settings are those of `source`, then those of `export`."""
    if isinstance(settings.get("password"), str):
        settings["password"] = Secret.given(settings["password"])
    reading = step_class("source").model_fields
    steps: dict[str, dict[str, Any]] = {
        "read": {"type": "source", "file": str(source)},
        "write": {"type": "export", "input": "read", "file": str(target)},
    }
    for name, value in settings.items():
        if value is not None:
            steps["read" if name in reading else "write"][name] = value
    return run_steps(f"Convert {source}", steps, runs.Options(memory_limit=memory_limit, watch=watch))
