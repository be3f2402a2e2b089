"""The JSON Schema of workflow and library files, for editors."""

from __future__ import annotations

import ast
import inspect
import itertools
import textwrap
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue, models_json_schema
from pydantic_core import core_schema

from siftwell.steps.quality._rules import RuleSet
from siftwell.steps.registry import step_class, step_types
from siftwell.workflow.library import Function
from siftwell.workflow.outline import Outline

_PARAMETER = {"type": "string", "pattern": r"\$\{"}


def setting_docs(model: type[BaseModel]) -> dict[str, str]:
    """The docstring under each setting. Read here, not on import, since that would slow every run."""
    docs = {}
    for base in reversed(model.__mro__):
        if issubclass(base, BaseModel) and base is not BaseModel:
            definition = ast.parse(textwrap.dedent(inspect.getsource(base))).body[0]
            for first, second in itertools.pairwise(ast.iter_child_nodes(definition)):
                match first, second:
                    case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(doc))):
                        docs[name] = " ".join(doc.split())
    return docs


class _Documented(GenerateJsonSchema):
    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        described = super().model_schema(schema)
        for name, doc in setting_docs(schema["cls"]).items():
            if name in described["properties"]:
                described["properties"][name]["description"] = doc
        return described


class _ForForms(_Documented):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False  # so a title is one that the step's author gave


class _AsWritten(_Documented):
    """Describes settings as a file holds them: a parameter may stand for any value, a number for a text."""

    def str_schema(self, schema: core_schema.StringSchema) -> JsonSchemaValue:
        return {"type": ["string", "number"]}

    def bool_schema(self, schema: core_schema.BoolSchema) -> JsonSchemaValue:
        return {"anyOf": [super().bool_schema(schema), _PARAMETER]}

    def int_schema(self, schema: core_schema.IntSchema) -> JsonSchemaValue:
        return {"anyOf": [super().int_schema(schema), _PARAMETER]}

    def literal_schema(self, schema: core_schema.LiteralSchema) -> JsonSchemaValue:
        return {"anyOf": [super().literal_schema(schema), _PARAMETER]}


def form_schema(model: type[BaseModel]) -> dict[str, Any]:
    """What each setting means, for a form."""
    return model.model_json_schema(schema_generator=_ForForms)


def workflow_schema() -> dict[str, Any]:
    classes = {name: step_class(name) for name in step_types()}
    models: list[type[BaseModel]] = [Outline, Function, RuleSet, *classes.values()]
    refs, schema = models_json_schema([(model, "validation") for model in models], schema_generator=_AsWritten)
    definitions = schema["$defs"]
    choices = []
    for name, kind in classes.items():
        ref = refs[kind, "validation"]
        definitions[ref["$ref"].rpartition("/")[2]]["properties"]["type"] = {"const": name}
        choices.append({"if": {"properties": {"type": {"const": name}}, "required": ["type"]}, "then": ref})
    outline = definitions.pop("Outline")
    step = {"type": "object", "required": ["type"], "properties": {"type": {"enum": [*classes]}}, "allOf": choices}
    outline["properties"]["steps"]["additionalProperties"] = step
    for section, model in (("functions", Function), ("rule_sets", RuleSet)):
        outline["properties"][section]["additionalProperties"] = refs[model, "validation"]
    # A library file is a workflow without steps.
    outline["anyOf"] = [
        {"required": [section]} for section in (*outline.pop("required"), "functions", "rule_sets", "include")
    ]
    return {"$schema": _AsWritten.schema_dialect, **outline, "title": "Siftwell workflow", "$defs": definitions}
