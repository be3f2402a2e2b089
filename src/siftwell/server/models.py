"""What the models of requests and responses share."""

import datetime as dt
from typing import Annotated

from pydantic import AfterValidator, Field

from siftwell.runs.preview.models import Model as Model
from siftwell.server.dependencies import LARGEST_ID

Time = Annotated[dt.datetime, AfterValidator(lambda time: time.replace(tzinfo=time.tzinfo or dt.UTC))]
"""The catalog's times have no zone, and a browser would take them for local ones."""
Line = Annotated[str, Field(max_length=1000)]
IdField = Annotated[int, Field(ge=0, le=LARGEST_ID)]
