"""Work on single files."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from siftwell.api.workflows import File, Watch, run_steps
from siftwell.errors import SiftwellError
from siftwell.formats.packing import layers
from siftwell.formats.patterns import matching
from siftwell.runs import run as runs
from siftwell.runs.result import Result
from siftwell.steps.registry import step_class
from siftwell.steps.secrets import Secret

_PASSWORD_VARIABLE = "SIFTWELL_PASSWORD"


def convert(
    source: File,
    target: File,
    *,
    password: str | None = None,
    out_password: str | None = None,
    memory_limit: str | None = None,
    watch: Watch | None = None,
    **settings: Any,
) -> Result:
    """Turn one file into another. The settings are those of `source`, then those of `export`.

    `password` opens the source. It also locks the target if the source is not encrypted, or if the target's
    ending calls for encryption. `out_password` is for the target alone. `key` is the file of a private key.
    """
    given = {name: value for name, value in settings.items() if value is not None}
    reading = step_class("source").model_fields
    read = source_step(source, password, **{name: value for name, value in given.items() if name in reading})
    write: dict[str, Any] = {"type": "export", "input": "read", "file": str(target)}
    write |= {name: value for name, value in given.items() if name not in reading}

    wrapping = set(layers.layers_named(Path(target).name))
    if wrapping & layers.ENCRYPTING - ({"pgp"} if given.get("recipients") else set()):
        password = _or_from_environment(password)
    elif password is not None and (given.get("recipients") or _may_need_password(source, target)):
        password = None
    if (locking := password if out_password is None else out_password) is not None:
        write["password"] = Secret.given(locking)
    if "openssl" in wrapping:
        write |= {name: given[name] for name in ("salt", "iterations") if name in given}
    steps = {"read": read, "write": write}
    return run_steps(f"Convert {source}", steps, runs.Options(memory_limit=memory_limit, watch=watch))


def source_step(file: File, password: str | None = None, key: File | None = None, **settings: Any) -> dict[str, Any]:
    """The `source` of a command that takes a file. Without a password, SIFTWELL_PASSWORD is used if it is set."""
    password = _or_from_environment(password)
    secrets = {"password": None if password is None else Secret.given(password), "key": key and {"file": key}}
    return {"type": "source", "file": str(file)} | {
        name: value for name, value in (secrets | settings).items() if value is not None
    }


def _or_from_environment(password: str | None) -> str | None:
    return os.environ.get(_PASSWORD_VARIABLE) or None if password is None else password


def _may_need_password(source: File, target: File) -> bool:
    """A zip or gzip file may hold an encrypted one. In that doubt, a target that can be locked is."""
    can_be_locked = {".zip", ".xlsx"} & set(map(str.lower, Path(target).suffixes))
    try:
        files = matching(Path(source).expanduser())
        return any(map(layers.is_locked if can_be_locked else layers.outer_layer, filter(Path.is_file, files)))
    except (OSError, SiftwellError):  # the run will say what is wrong with it
        return True
