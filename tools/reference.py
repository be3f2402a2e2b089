"""Writes the reference pages for steps and functions, from the code and the first test case of each."""

from __future__ import annotations

import inspect
import io
import sys
from collections.abc import Iterable, Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo
from ruamel.yaml import YAML

from siftwell.sql.formula import spelled
from siftwell.sql.functions import FUNCTIONS, Function
from siftwell.steps.base import Step
from siftwell.steps.registry import step_class, step_types
from siftwell.workflow.document import Document
from siftwell.workflow.schema import setting_docs

ROOT = Path(__file__).parents[1]
CASES = ROOT / "tests" / "cases"
_NOTICE = "<!-- Written by `make docs`. Change the docstrings or the test cases, not this page. -->"


def pages() -> dict[Path, str]:
    steps = {name: step_class(name) for name in step_types()}
    families: dict[str, list[Function]] = {}
    for function in FUNCTIONS.values():
        families.setdefault(function.body.__module__, []).append(function)
    blocks = {
        "steps/README.md": _step_index(steps),
        **{f"steps/{name}.md": _step_page(name, kind) for name, kind in steps.items()},
        "functions/README.md": _function_index(families),
        **{f"functions/{_last(module)}.md": _function_page(module, found) for module, found in families.items()},
    }
    return {ROOT / "docs" / name: "\n\n".join([_NOTICE, *page]) + "\n" for name, page in blocks.items()}


def _last(module: str) -> str:
    return module.rpartition(".")[2]


def _table(headings: list[str], rows: Iterable[list[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join(
        f"| {' | '.join(' '.join(cell.split()).replace('|', chr(92) + '|') for cell in line)} |" for line in lines
    )


def _doc(documented: object) -> str:
    return inspect.cleandoc(documented.__doc__ or "")


def _step_index(steps: dict[str, type[Step]]) -> Iterator[str]:
    yield "# Steps"
    by_family = sorted((kind.__module__.split(".")[-2], name, kind) for name, kind in steps.items())
    rows = ([family, f"[`{name}`]({name}.md)", _doc(kind).split("\n\n")[0]] for family, name, kind in by_family)
    yield _table(["Family", "Step", "What it does"], rows)


def _step_page(name: str, kind: type[Step]) -> Iterator[str]:
    yield from (f"# `{name}`", _doc(kind), "## Settings", _settings(kind))
    for nested in dict.fromkeys(_nested(kind)):
        yield from (f"### {nested.__name__}", _doc(nested), _settings(nested))
    if kind.ports:
        yield from ("## Outputs", _table(["Port", "Rows"], ([f"`{port}`", doc] for port, doc in kind.ports.items())))
    title, case = next(iter(Document.open(CASES / "steps" / f"{name}.yaml").data.items()))
    yield f"## Example: {title}"
    yield from _example(name, kind, case)


def _parts(annotation: Any) -> Iterator[Any]:
    yield annotation
    if get_origin(annotation) is not Literal:
        for argument in get_args(annotation):
            yield from _parts(argument)


def _models(field: FieldInfo) -> list[type[BaseModel]]:
    classes = (part for part in _parts(field.annotation) if isinstance(part, type) and not get_origin(part))
    return [part for part in classes if issubclass(part, BaseModel)]


def _nested(model: type[BaseModel]) -> Iterator[type[BaseModel]]:
    for field in model.model_fields.values():
        for nested in _models(field):
            yield nested
            yield from _nested(nested)


def _settings(model: type[BaseModel]) -> str:
    docs = setting_docs(model)

    def row(name: str, field: FieldInfo) -> list[str]:
        default = None if field.is_required() or field.default_factory else field.default
        choices = [arg for part in _parts(field.annotation) if get_origin(part) is Literal for arg in get_args(part)]
        meaning = [
            docs[name],
            *([f"One of {', '.join(f'`{choice}`' for choice in choices)}."] if choices else []),
            *(f"See [{nested.__name__}](#{nested.__name__.lower()})." for nested in _models(field)),
        ]
        shown = "required" if field.is_required() else "" if default in (None, "", ()) else f"`{spelled(default)}`"
        return [f"`{field.alias or name}`", shown, " ".join(meaning)]

    fields = sorted(model.model_fields.items(), key=lambda item: not (item[1].is_required() or item[0] == "file"))
    return _table(["Setting", "Default", "Meaning"], (row(*item) for item in fields))


def _code(text: str, language: str = "") -> str:
    return f"```{language}\n{text.rstrip()}\n```"


def _example(name: str, kind: type[Step], case: dict[str, Any]) -> Iterator[str]:
    given = case.get("given", {})
    for table, text in (given if isinstance(given, dict) and "text" not in given else {"in": given}).items():
        yield from (f"With `{table}`:", _code(text["text"] if isinstance(text, dict) else text))
    for file, text in case.get("files", {}).items():
        yield from (f"With `{file}`:", _code(text))
    for dataset, batches in case.get("datasets", {}).items():
        yield f"With the dataset `{dataset}`:"
        yield from map(_code, [batches] if isinstance(batches, str) else batches)
    for rules, text in case.get("labels", {}).items():
        yield from (f"With the label rules `{rules}`:", _code(text))
    if reviewed := case.get("reviewed"):
        yield from ("These rows were sent to the review set `invoices`:", _code(reviewed["sent"]))
        said = [
            f"In row {row}, `{column}` was corrected to `{value}`."
            for row, cells in reviewed.get("edited", {}).items()
            for column, value in cells.items()
        ]
        said += [f"Row {row} was {done}." for done in ("deleted", "approved") for row in reviewed.get(done, [])]
        yield " ".join(said)
    from_file = name in ("source", "load")
    reads = {"file": "in.csv"} if from_file else {"input": "in"} if "input" in kind.model_fields else {}
    yaml, written = YAML(typ="safe", pure=True), io.StringIO()
    yaml.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    yaml.representer.add_representer(
        Decimal, lambda to, number: to.represent_scalar("tag:yaml.org,2002:float", str(number))
    )
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.width = 120
    yaml.dump({"steps": {"it": {"type": name, **reads, **case.get("step", {})}, **case.get("more", {})}}, written)
    yield _code(written.getvalue(), "yaml")
    gives = case.get("gives", {})
    for output, text in (({"it": gives} if isinstance(gives, str) else gives) | case.get("writes", {})).items():
        yield from (f"`{output}` is:", _code(text))
    if "review_set" in case.get("step", {}):
        yield from (f"The run notes: {note}" for note in case.get("notes", []))
    for dataset, text in case.get("holds", {}).items():
        yield from (f"The dataset `{dataset}` then holds:", _code(text))


def _function_index(families: dict[str, list[Function]]) -> Iterator[str]:
    yield "# Functions"
    yield "Unless its entry says otherwise, a function gives a missing result for a missing argument."
    yield "[Formulas](../formulas.md) says what a bad value does."
    rows = (
        [f"[{_last(module)}]({_last(module)}.md)", ", ".join(f"`{function.name}`" for function in functions)]
        for module, functions in sorted(families.items())
    )
    yield _table(["Family", "Functions"], rows)


def _function_page(module: str, functions: list[Function]) -> Iterator[str]:
    cases = Document.open(CASES / "functions" / f"{_last(module)}.yaml").data

    def example(function: Function) -> str:
        case = dict(cases[function.name][0])
        formula, gives = case.pop("formula"), case.pop("gives")
        case.pop("types", None)
        values = "; ".join(f"{column} = {_shown(cells)}" for column, cells in case.items())
        return f"`{formula}`{f' on {values}' if values else ''} gives {_shown(gives)}"

    yield from (f"# Functions: {_last(module)}", _doc(sys.modules[module]))
    yield _table(["Function", "Result", "Example"], ([f"`{f.signature}`", f.doc, example(f)] for f in functions))


def _shown(cells: Any) -> str:
    if isinstance(cells, list):
        return ", ".join(map(_shown, cells))
    return "missing" if cells is None else f"`{repr(spelled(cells))[1:-1]}`" if cells != "" else "empty"


if __name__ == "__main__":
    for path, text in pages().items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")
