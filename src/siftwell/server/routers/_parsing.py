"""How a request says that a file is to be read. It cannot name a variable or just any file of the server."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import ConfigDict, Field

from siftwell.access import keys
from siftwell.access.permits import stored_keys
from siftwell.access.roles import Member
from siftwell.api.datasets import Dataset
from siftwell.catalog import database
from siftwell.home import on_this_machine
from siftwell.server.models import Line, Model
from siftwell.sql.relation import loosely


class _Sparse(Model):
    """One schema serves requests and responses, so that what was read can be sent back."""

    model_config = ConfigDict(json_schema_serialization_defaults_required=False)


class ColumnType(_Sparse):
    type: Line
    format: Line | None = None


class ParseSettings(_Sparse):
    """As for the step `source`. What is null is detected, or taken from the dataset's source."""

    format: Line | None = None
    encoding: Line | None = None
    delimiter: Line | None = None
    quote: Line | None = None
    escape: Line | None = None
    line_breaks: bool | None = None
    header: bool | None = None
    skip_rows: int | None = None
    subheader_rows: int | None = None
    footer_rows: int | None = None
    sheet: Line | None = None
    member: Line | None = None
    layout: Line | None = None
    """A file in the space's import folder."""
    key: Line | None = None
    """The name of an encryption key. A source that has one opens its files for whoever loads them."""
    null_markers: list[Line] | None = None
    locale: Line | None = None
    decimal_mark: Literal[".", ","] | None = None
    date_format: Line | None = None
    watershed: int | None = None
    as_text: bool | None = None
    types: dict[str, ColumnType] | None = Field(default=None, max_length=5000)

    @classmethod
    def of(cls, saved: Mapping[str, Any], member: Member) -> "ParseSettings":
        known = {name: value for name, value in saved.items() if name in cls.model_fields}
        known["key"] = next(iter(stored_keys(saved)), None)
        if layout := known.get("layout"):
            known["layout"] = on_this_machine(layout).removeprefix(f"{member.confinement.import_folder}{os.sep}")
        return cls(**known)

    def for_step(self, member: Member, saved: Mapping[str, Any]) -> dict[str, Any]:
        """`saved` is what the dataset's source has. Any other key than its own must be granted to the caller."""
        settings = self.model_dump(exclude_none=True, exclude={"key"})
        if self.layout:
            settings["layout"] = str(member.confinement.locate(Path(), self.layout, writing=False))
        if self.key:
            with database.reading() as db:
                key = keys.named(db, member.space, self.key)
                if key.name not in stored_keys(saved):
                    keys.granted(db, member.space, member.user, key.id)
            settings["password" if key.kind == "password" else "key"] = {"stored": key.name}
        return settings


class Origin(_Sparse):
    """What a source reads on an external system. The settings are those of the step `source`."""

    system: Line
    file: Line | None = None
    topic: Line | None = None
    messages: Literal["json", "text"] | None = None
    on_bad_message: Literal["stop", "skip"] | None = None
    on_gap: Literal["stop", "go_on"] | None = None
    table: Line | None = None
    query: str | None = Field(default=None, max_length=100_000)
    watermark: Line | None = None
    fields: list[Line] | None = None
    primary_key: list[Line] | None = None
    partition_key: list[Line] | None = None
    defaults: dict[str, str | int | float | bool] | None = None
    rules: dict[str, str] | None = None

    @classmethod
    def of(cls, saved: Mapping[str, Any]) -> "Origin | None":
        return cls(**{name: saved[name] for name in cls.model_fields.keys() & saved}) if saved.get("system") else None

    def for_step(self) -> dict[str, Any]:
        return {name: value for name, value in self if value}


def saved_settings(dataset: Dataset, source: str | None) -> dict[str, Any]:
    """Those of this source, or of the default one, if there is such a source."""
    for one in dataset.sources() if dataset.exists() else []:
        if loosely(one.name) == loosely(source) if source else one.is_default:
            return one.settings
    return {}
