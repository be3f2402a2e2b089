"""Finding the duplicates in one file or data frame, and saving what was chosen."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ruamel.yaml.comments import CommentedMap, CommentedSeq

from siftwell.api.files import source_step
from siftwell.api.profiles import as_saved
from siftwell.api.workflows import File, Watch, run_steps
from siftwell.errors import Place, WorkflowError, unknown
from siftwell.runs import run as runs
from siftwell.runs.result import Result
from siftwell.runs.targets import check_target
from siftwell.steps.registry import step_class
from siftwell.workflow.document import Document
from siftwell.workflow.graph import Workflow

_STEP, _TYPE = "duplicates", "find_duplicates"
_CHOICES = f"{_STEP}.choices"


def dedupe(
    data: object,
    out: File | None = None,
    *,
    pairs: File | None = None,
    save: File | None = None,
    overwrite: bool = False,
    engine: str | None = None,
    memory_limit: str | None = None,
    space: str | None = None,
    watch: Watch | None = None,
    **settings: Any,
) -> Result:
    """Find the duplicates in a file, or in a pandas, Polars or Arrow table.

    The settings are those of `find_duplicates`, such as `id`, and then those of `source`. The rows go to the
    file `out`, and the explained pairs to the file `pairs`. Without `out`, the result holds them as the outputs
    `duplicates` and `duplicates.pairs` and, with a `store`, `duplicates.touched` and `duplicates.changes`.
    It always holds `duplicates.choices`. `save` is a file to write a
    workflow to, which makes the same choices again.
    """
    is_file = isinstance(data, str | os.PathLike)
    given = {name: value for name, value in settings.items() if value is not None}
    own = {name: value for name, value in given.items() if name in step_class(_TYPE).model_fields}
    reading = {name: value for name, value in given.items() if name not in own}
    source = {"type": "source", **reading}
    if isinstance(data, str | os.PathLike):
        source, reading = source_step(data, **reading), {"file": data, **reading}
    steps: dict[str, dict[str, Any]] = {"rows": source, _STEP: {"type": _TYPE, "input": "rows", **own}}
    for name, port, file in (("out", _STEP, out), ("pairs", f"{_STEP}.pairs", pairs)):
        if file is not None:
            steps[name] = {"type": "export", "input": port, "file": file, "overwrite": overwrite}
    if save is not None:
        check_target(Path(save), overwrite=overwrite)
    ports = ["rows", "pairs", *(["touched", "changes"] if "store" in own else [])]
    options = runs.Options(
        engine=engine,
        memory_limit=memory_limit,
        tables={} if is_file else {"rows": data},
        outputs=[_CHOICES, *(f"{_STEP}.{port}".removesuffix(".rows") for port in ([] if out else ports))],
        watch=watch,
        space=space,
    )
    result = run_steps(f"Find the duplicates in {data if is_file else 'a table'}", steps, options)
    if save is not None:
        steps["rows"] = {"type": "source", **as_saved(reading, Path(save))}
        steps[_STEP] |= _chosen(result, _CHOICES)
        for name in steps.keys() & {"out", "pairs"}:
            steps[name] |= as_saved({"file": steps[name]["file"]}, Path(save))
        Path(save).parent.mkdir(parents=True, exist_ok=True)
        document = Document("", Path(save))
        with document.editing() as tree:
            tree["steps"] = _as_yaml(steps, depth=0)
        document.save()
    return result


def save_choices(path: File, step: str, parameters: Mapping[str, object] | None = None) -> dict[str, Any]:
    """Write into a workflow's `find_duplicates` step all that it chooses on today's rows, and return that.

    Only the steps before it are run, and nothing is published.
    """
    document = Document.open(Path(path))
    workflow = Workflow.of(document, parameters or {})
    if not workflow.problems:
        if not isinstance(workflow.steps.get(step), step_class(_TYPE)):
            raise unknown(
                f"{_TYPE} step", step, [n for n, s in workflow.steps.items() if isinstance(s, step_class(_TYPE))]
            )
        needed, waiting = set(), [step]
        while waiting:
            needed.add(name := waiting.pop())
            waiting += {port.step for port in workflow.inputs[name]} - needed
        part = Document.open(Path(path))
        part.data.pop("layout", None)
        part.data["steps"] = {name: settings for name, settings in part.data["steps"].items() if name in needed}
        for setting in ("store", "relearn", "model_of"):
            part.data["steps"][step].pop(setting, None)
        workflow = Workflow.of(part, parameters or {})
    chosen = _chosen(runs.run(workflow, runs.Options(outputs=[f"{step}.choices"])), f"{step}.choices")
    with document.editing() as tree:
        tree["steps"][step].update(_as_yaml(chosen, depth=2))
    try:
        document.save()
    except OSError as error:
        raise WorkflowError(f"The workflow cannot be saved: {error.strerror}.", place=Place(str(path))) from None
    return chosen


def _chosen(result: Result, port: str) -> dict[str, Any]:
    from siftwell.matching.explaining import settings_in

    return settings_in(result.to_arrow(port))


def _as_yaml(value: Any, depth: int) -> Any:
    """A list of names, or a kind's weights, takes one line. Text is written so that it is no parameter."""
    if isinstance(value, dict):
        mapping = CommentedMap({key: _as_yaml(item, depth + 1) for key, item in value.items()})
        if depth > 2 and all(isinstance(item, float | int) for item in value.values()):
            mapping.fa.set_flow_style()
        return mapping
    if isinstance(value, list | tuple):
        items = CommentedSeq(_as_yaml(item, depth + 1) for item in value)
        if all(isinstance(item, str) for item in value):
            items.fa.set_flow_style()
        return items
    return str(value).replace("${", "$${") if isinstance(value, str | os.PathLike) else value
