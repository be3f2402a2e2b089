"""The server's settings. Each is the default of a setting that a step or a dataset can have for itself."""

from __future__ import annotations

from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field
from sqlalchemy import Connection, delete, insert, select

from siftwell.access.tables import settings
from siftwell.catalog import events


def _watershed(year: int) -> int:
    if not (0 <= year < 100 or 1000 <= year <= 9900):
        raise ValueError("a watershed is a year of four digits, or a number of years from 0 to 99")
    return year


class Settings(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", use_attribute_docstrings=True, json_schema_serialization_defaults_required=True
    )

    watershed: Annotated[int, AfterValidator(_watershed)] = 50
    """The earliest year that two digits can mean: a year such as 1930, or so many years before the run."""
    compression: Annotated[int, Field(ge=0, le=19)] = 1
    """For new datasets: the zstd level, from 0 (none) to 19 (smallest and slowest)."""
    email_cache_days: Annotated[float, Field(ge=0, le=3650)] = 30
    """How long the answer about an e-mail domain is reused."""
    run_history_days: Annotated[int, Field(ge=35, le=36500)] = 400
    """How long the record of a run is kept."""


def read(db: Connection) -> Settings:
    return Settings(**{row.name: row.value["value"] for row in db.execute(select(settings))})


def change(db: Connection, given: Settings) -> Settings:
    """Only those that are set in `given` change."""
    values = given.model_dump(exclude_unset=True)
    db.execute(delete(settings).where(settings.c.name.in_(values)))
    for name, value in values.items():
        db.execute(insert(settings), {"name": name, "value": {"value": value}})  # SQLite unwraps a bare number
    events.record(db, None, "settings.changed", "", **values)
    return read(db)
