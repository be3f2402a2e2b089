"""Workflows to start from. A template turns a few answers into ordinary steps, and then plays no further part."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from siftwell.errors import WorkflowError, raise_all, unknown
from siftwell.sql.relation import loosely
from siftwell.workflow.document import Document, literal
from siftwell.workflow.merging import merged

Steps = dict[str, dict[str, Any]]
Answers = Mapping[str, Any]  # a list for columns, and None for what is not answered


@dataclass(frozen=True)
class Question:
    name: str
    title: str
    kind: Literal["text", "formula", "columns", "dataset", "system", "choice"]
    help: str = ""
    required: bool = False
    choices: Sequence[str] = ()  # the first is taken if there is no answer


@dataclass(frozen=True)
class Template:
    name: str
    title: str
    summary: str
    questions: Sequence[Question]


def _keeping(given: Answers, *, only_new: bool) -> dict[str, Any]:
    """Rows that are read again must not be added again."""
    return {"dataset": given["into"], "replace": None if only_new else True}


def _integrate(given: Answers) -> Steps:
    names = ("system", "table", "fields", "primary_key", "partition_key", "watermark")
    return {
        "read": {"type": "source", **{name: given[name] for name in names}},
        "keep": {"type": "snapshot", "input": "read", **_keeping(given, only_new=bool(given["watermark"]))},
    }


def _derive(given: Answers) -> Steps:
    steps: Steps = {"main": {"type": "source", "dataset": given["main"], "batches": given["batches"]}}

    def then(name: str, type: str, **settings: Any) -> None:
        steps[name] = {"type": type, "input": next(reversed(steps)), **settings}

    if given["filter"]:
        then("filtered", "filter", where=given["filter"])
    if bool(given["related"]) != bool(given["on"]):
        raise WorkflowError("A related table, `related`, and the columns to join it by, `on`, go together.")
    if given["related"]:
        left, pairs = next(reversed(steps)), [key.partition("=") for key in given["on"]]
        keys = [{"left": one.strip(), "right": other.strip()} if other else one for one, _, other in pairs]
        steps["related"] = {"type": "source", "dataset": given["related"], "batches": given["related_batches"]}
        steps["joined"] = {"type": "join", "left": left, "right": "related", "keys": keys, "how": "left"}
    partition = given["partition_key"] or []
    if fields := given["fields"]:
        then(
            "fields",
            "transform",
            keep=[*fields, *(one for one in partition if loosely(one) not in map(loosely, fields))],
        )
    if partition:
        names = ['"{}"'.format(one.replace('"', '""')) for one in partition]
        rule = {"name": "The partition key is filled", "check": " and ".join(f"{one} is not null" for one in names)}
        rows = next(reversed(steps))
        then("checked", "validate", rules=[rule], gate=True)
        steps["partitioned"] = {"type": "sort", "input": rows, "by": partition}
    then("keep", "snapshot", **_keeping(given, only_new=given["batches"] == "unprocessed"))
    return steps


def _output(given: Answers) -> Steps:
    steps: Steps = {"main": {"type": "source", "dataset": given["main"], "batches": given["batches"]}}
    if given["fields"]:
        steps["fields"] = {"type": "transform", "input": "main", "keep": given["fields"]}
    target = {name: given[name] for name in ("system", "table", "keys")}
    mode = "insert_or_update" if given["keys"] else "insert"
    return steps | {"write": {"type": "export", "input": next(reversed(steps)), **target, "mode": mode}}


_SYSTEM = Question("system", "External system", "system", required=True)
_TABLE = Question("table", "Its table", "text", "TABLE or SCHEMA.TABLE.", required=True)
_MAIN = Question("main", "Main table", "dataset", required=True)
_BATCHES = Question(
    "batches", "Its batches", "choice", "Unprocessed takes each batch once.", choices=("unprocessed", "latest", "all")
)
_FIELDS = Question("fields", "Fields", "columns", "The columns to take, if not all.")
_PARTITION = Question("partition_key", "Partition key", "columns", "It must be filled. Rows alike in it come together.")
_INTO = Question("into", "Dataset for the result", "dataset", required=True)
_INTEGRATING = (
    Question("primary_key", "Primary key", "columns", "It must be filled and unique."),
    _PARTITION,
    Question("watermark", "Watermark", "text", "A column that only grows. Without one, each run replaces all rows."),
)
_DERIVING = (
    _MAIN,
    replace(
        _BATCHES,
        help="Unprocessed takes each batch once, and adds to the result. The others replace it.",
        choices=("all", "latest", "unprocessed"),
    ),
    Question("filter", "Filter", "formula", "A formula on the main table, such as amount > 0."),
    Question("related", "Related table", "dataset", "Its columns are added to the rows that it matches."),
    Question("related_batches", "The related table's batches", "choice", choices=("all", "latest")),
    Question("on", "Join by", "columns", "A column of both tables, or MAIN=RELATED."),
    _FIELDS,
)
_KEYS = Question("keys", "Keys", "columns", "With keys, a row that the table has already is updated.")

_TEMPLATES: list[tuple[Template, Callable[[Answers], Steps]]] = [
    (
        Template(
            "integrate",
            "Integrate",
            "Bring a table of an external system into a dataset.",
            (_SYSTEM, _TABLE, _FIELDS, *_INTEGRATING, _INTO),
        ),
        _integrate,
    ),
    (
        Template(
            "clean",
            "Clean",
            "Filter a dataset, join a related one, and keep chosen fields under a partition key.",
            (*_DERIVING, replace(_PARTITION, required=True), _INTO),
        ),
        _derive,
    ),
    (
        Template(
            "extract",
            "Extract",
            "Take some rows and fields of a dataset, and of a related one, into another.",
            (*_DERIVING, _PARTITION, _INTO),
        ),
        _derive,
    ),
    (
        Template(
            "output",
            "Output",
            "Write a dataset to a table of an external system.",
            (_MAIN, _BATCHES, _FIELDS, _SYSTEM, _TABLE, _KEYS),
        ),
        _output,
    ),
]


def templates() -> list[Template]:
    """The templates, and what each asks."""
    return [template for template, _ in _TEMPLATES]


def from_template(template: str, /, **answers: str | Sequence[str]) -> str:
    """A workflow as YAML. Columns are a list, or a text with commas between them."""
    known = {one.name: (one, build) for one, build in _TEMPLATES}
    if template not in known:
        raise unknown("template", template, known)
    chosen, build = known[template]
    questions = {question.name: question for question in chosen.questions}
    raise_all(unknown("question", name, questions) for name in answers if name not in questions)
    given = {name: _answer(question, answers.get(name)) for name, question in questions.items()}
    raise_all(
        WorkflowError(f"The template needs `{one.name}`: {one.title.lower()}.")
        for one in chosen.questions
        if one.required and not given[one.name]
    )
    steps = {
        name: {setting: value for setting, value in step.items() if value is not None}
        for name, step in build(given).items()
    }
    return merged(Document("version: 1\n", Path(template)), {"version": 1, "steps": steps})


def _answer(question: Question, given: str | Sequence[str] | None) -> Any:
    if question.kind == "columns":
        names = given.split(",") if isinstance(given, str) else given or []
        return [literal(name.strip()) for name in names if name.strip()] or None
    if not isinstance(given, str | None):
        raise WorkflowError(f"`{question.name}` takes one text.")
    text = (given or "").strip()
    if question.choices and text and text not in question.choices:
        raise unknown(f"choice of `{question.name}`", text, question.choices)
    return (text if question.kind == "formula" else literal(text)) or next(iter(question.choices), None)
