"""What the models of requests and responses share."""

import datetime as dt
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from siftwell.server.dependencies import LARGEST_ID


class Model(BaseModel):
    """A misspelled field is refused, and a field with a default is always there in a response."""

    model_config = ConfigDict(
        extra="forbid",
        from_attributes=True,
        use_attribute_docstrings=True,
        json_schema_serialization_defaults_required=True,
    )


Time = Annotated[dt.datetime, AfterValidator(lambda time: time.replace(tzinfo=time.tzinfo or dt.UTC))]
"""The catalog's times have no zone, and a browser would take them for local ones."""
Line = Annotated[str, Field(max_length=1000)]
IdField = Annotated[int, Field(ge=0, le=LARGEST_ID)]
