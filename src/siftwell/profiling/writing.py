"""Spells suggestions so that they run unchanged, whatever the names and values hold."""

from __future__ import annotations

import io
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from siftwell.errors import WorkflowError
from siftwell.profiling.model import Suggestion
from siftwell.sql.formula import Formula

GROUPS = {
    "completeness": "Values that should be there.",
    "uniqueness": "Keys that should not repeat.",
    "types": "Numbers, dates and times that should convert.",
    "formats": "Text that should have its usual form.",
    "values": "Columns with a fixed set of values.",
    "ranges": "Numbers and dates that should be plausible.",
    "placeholders": "Stand-ins for a value that is not known.",
}
_RED_BELOW = "95%"


def name_text(column: str) -> str:
    """In quotes, unless a formula reads it as this column without them."""
    if re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", column):
        with suppress(WorkflowError):
            nodes = Formula(f"{column} is null or is_number({column}) and {column} in (1)").tree.walk()
            if sum(node.key == "column" and node.name == column for node in nodes) == 3:
                return column
    return _in_quotes(column, '"')


def literal(text: str) -> str:
    return _in_quotes(text, "'")


def _in_quotes(text: str, quote: str) -> str:
    # An open `${` would make a parameter with the next `}` of the formula, unless a `{` comes first.
    closing = " /*{*/" if re.search(r"\$\{[^{}]*\Z", text) else ""
    return quote + text.replace(quote, quote * 2) + quote + closing


def rule_name(column: str, ending: str) -> str:
    return "_".join([*re.findall(r"[^\W_]+", column[:60].lower()), ending])


def validate_step(input: str, suggestions: Sequence[Suggestion]) -> dict[str, Any]:
    used = {one.group for one in suggestions}
    groups = [
        {"name": name, "description": GROUPS[name], "fail_threshold": _RED_BELOW} for name in GROUPS if name in used
    ]
    rules = [{key: getattr(one, key) for key in ("name", "group", "check", "description")} for one in suggestions]
    step: dict[str, Any] = without_parameters({"type": "validate", "input": input, "groups": groups, "rules": rules})
    return step


def workflow_yaml(source: Mapping[str, Any], suggestions: Sequence[Suggestion]) -> str:
    steps = {"rows": without_parameters({"type": "source", **source}), "rules": validate_step("rows", suggestions)}
    return "# Suggested by a profile. Keep the rules that say what you expect of the data.\n" + as_yaml(
        {"steps": steps}
    )


def without_parameters(value: Any) -> Any:
    """In a workflow file, `$${` stands for a literal `${`."""
    if isinstance(value, Mapping):
        return {key: without_parameters(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(without_parameters, value))
    return re.sub(r"\$\{[^{}]*\}", r"$\g<0>", value) if isinstance(value, str) else value


def as_yaml(data: Mapping[str, Any]) -> str:
    from ruamel.yaml import YAML

    yaml, text = YAML(), io.StringIO()
    yaml.width = 1 << 30
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.dump(_quoted(data), text)
    return text.getvalue()


def _quoted(value: Any) -> Any:
    """Only double quotes keep every line break and control character."""
    from ruamel.yaml.scalarstring import DoubleQuotedScalarString

    if isinstance(value, Mapping):
        return {key: _quoted(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_quoted, value))
    return DoubleQuotedScalarString(value) if isinstance(value, str) and not value.isprintable() else value
