"""Finds a password that was typed into a workflow, in the right place or a wrong one, before that is kept."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from typing import Any, get_args

from siftwell.errors import WorkflowError, quoted
from siftwell.sql.formula import PARAMETER
from siftwell.steps.registry import step_class
from siftwell.steps.secrets import Secret, password_in
from siftwell.workflow.document import Document, Setting

_ADDRESSES = ("database", "system", "file")  # where people put a URL, rightly or not
_LONG_WORDS = ("password", "passphrase", "credentials", "privatekey", "secretkey", "accesskey", "apikey", "secret")
_SHORT_WORDS = ("pw", "pwd", "pass", "passwd", "token")
_LIKENESS = 0.85  # a letter dropped, added or changed, or two swapped, but not `passport`


def refuse_secrets(document: Document) -> None:
    """A workflow that could not run can be kept, but not one with a password in place of where to find it."""
    for setting in _in_document(document.data) if isinstance(document.data, dict) else ():
        raise WorkflowError(
            f"{quoted(str(document.path))} holds a password or a private key in `{setting[-1]}`.",
            "A workflow can only say where one is kept, as in `password: {env: NAME}`.",
            place=document.place(setting),
        )


def refuse_secret_parameters(document: Document, values: Mapping[str, object]) -> None:
    """Those that look like a secret, or that stand where an address has its password."""
    passwords = " ".join(map(password_in, _texts(document.data)))
    within = {name for _, name in PARAMETER.findall(passwords)}
    for name in (name for name, value in values.items() if (value and name in within) or _is_stray(name, value)):
        raise WorkflowError(
            f"The parameter {quoted(name)} looks like a secret, and the history of runs would show it.",
            "Keep it in a stored key or an external system.",
        )


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)
    elif isinstance(value, str):
        yield value


def _in_document(data: Mapping[str, Any]) -> Iterator[Setting]:
    steps, defaults = (part if isinstance(part := data.get(name), dict) else {} for name in ("steps", "parameters"))
    defaults = {name: one.get("default") if isinstance(one, dict) else one for name, one in defaults.items()}
    for step, settings in steps.items():
        if isinstance(settings, dict):
            yield from (("steps", step, name) for name in _in_step(settings, defaults))
        elif _is_stray(step, settings):  # a setting that lost its indentation
            yield "steps", step
    yield from (("parameters", name) for name, value in defaults.items() if _is_stray(name, value))
    others = data.keys() - {"steps", "parameters", "layout", "functions", "name", "description"}
    yield from ((name,) for name in data if name in others and _is_stray(name, data[name]))


def _in_step(settings: Mapping[str, Any], defaults: Mapping[str, Any]) -> Iterator[str]:
    """Known settings are not searched by name, since a column may well be called `password`."""
    try:
        fields = step_class(str(settings.get("type"))).model_fields
    except WorkflowError:
        fields = {}
    known = {field.alias or name: field for name, field in fields.items()}
    for name, value in settings.items():
        if name in known and Secret in (known[name].annotation, *get_args(known[name].annotation)):
            found = value is not None and not _says_where(value)
        else:
            found = name not in known and _is_stray(name, value)
        if name in _ADDRESSES or name not in known:  # a parameter's default is in the file too
            filled = PARAMETER.sub(lambda one: str(defaults.get(one[2]) or ""), str(value))
            found |= bool(password_in(filled))
        if found:
            yield name


def _says_where(value: object) -> bool:
    return isinstance(value, dict) and value.keys() <= Secret.model_fields.keys()


def _is_stray(name: object, value: object) -> bool:
    """Whether a setting that we do not know looks like a secret, or has one inside."""
    if isinstance(value, list):
        return any(_is_stray(name, one) for one in value)
    if isinstance(value, dict):
        return (_names_secret(str(name)) and not _says_where(value)) or any(map(_is_stray, value, value.values()))
    text = "" if value is None or isinstance(value, bool) else PARAMETER.sub("", str(value))
    return bool(text) and (_names_secret(str(name)) or bool(password_in(text)) or "PRIVATE KEY" in text)


def _names_secret(name: str) -> bool:
    """By its end: `db_pasword` does, and `password_column` does not."""
    words = re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower())
    ends = ["".join(words[-count:]) for count in (1, 2)]
    return ends[0] in _SHORT_WORDS or any(get_close_matches(end, _LONG_WORDS, 1, _LIKENESS) for end in ends)
