"""The kinds of external system. Each is imported only when it is used."""

from __future__ import annotations

import pkgutil
from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from siftwell.connections.system import System
from siftwell.errors import WorkflowError, raise_all, unknown

KINDS = {
    "postgresql": "siftwell.connections.databases.postgresql:PostgreSQL",
    "mysql": "siftwell.connections.databases.mysql:MySQL",
    "sqlite": "siftwell.connections.databases.sqlite:SQLite",
    "cassandra": "siftwell.connections.databases.cassandra:Cassandra",
    "database": "siftwell.connections.databases.other:OtherDatabase",
    "s3": "siftwell.connections.stores.s3:S3",
    "azure": "siftwell.connections.stores.azure:AzureBlob",
    "sftp": "siftwell.connections.stores.sftp:Sftp",
    "hdfs": "siftwell.connections.stores.hdfs:Hdfs",
    "kafka": "siftwell.connections.kafka:Kafka",
}


def kind_named(name: str) -> type[System]:
    if name not in KINDS:
        raise unknown("kind of system", name, KINDS)
    kind: type[System] = pkgutil.resolve_name(KINDS[name])
    return kind


def defined(kind: str, settings: Mapping[str, Any]) -> System:
    """No error repeats a value, since it may be a password."""
    model = kind_named(kind)
    try:
        return model.model_validate(dict(settings))
    except ValidationError as error:
        problems = error.errors(include_input=False)
    raise_all(_problem(model, problem) for problem in problems)
    raise AssertionError


def _problem(model: type[System], problem: Mapping[str, Any]) -> WorkflowError:
    name = str(problem["loc"][0]) if problem["loc"] else ""
    if problem["type"] == "extra_forbidden":
        return unknown("setting", name, model.model_fields)
    if problem["type"] == "missing":
        return WorkflowError(f"The setting `{name}` is missing.")
    reason = problem["msg"].removeprefix("Value error, ").rstrip(".")
    return WorkflowError(f"`{name}`: {reason}." if name else f"{reason}.")
