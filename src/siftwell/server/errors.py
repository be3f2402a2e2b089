"""Every failure is answered in one form: `{"errors": [...]}`."""

import json
from collections.abc import Mapping, Sequence

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import Response
from starlette.exceptions import HTTPException

from siftwell.access.refusals import NotSignedIn, Refusal, TooOften
from siftwell.catalog.database import CatalogAway
from siftwell.errors import SiftwellError
from siftwell.server.models import Model

_MOST_PROBLEMS = 20


class WorkflowPlace(Model):
    file: str
    line: int | None
    step: str | None


class DataPlace(Model):
    file: str
    line: int | None


class Problem(Model):
    message: str
    hint: str | None
    workflow: WorkflowPlace | None
    data: DataPlace | None


class Failure(Model):
    errors: list[Problem]


def _respond(status: int, problems: Sequence[SiftwellError], headers: Mapping[str, str] | None = None) -> Response:
    body = json.dumps({"errors": [problem.to_dict() for problem in problems]})
    return Response(body, status, headers, "application/json")


def response_to(error: Exception) -> Response:
    if isinstance(error, HTTPException):
        if isinstance(error.__cause__, Refusal):  # raised while the body was being read
            return response_to(error.__cause__)
        return _respond(error.status_code, [SiftwellError(f"{str(error.detail).rstrip('.')}.")], error.headers)
    if isinstance(error, RequestValidationError):
        # The values are left out, since one may be a password.
        found = [(".".join(map(str, one["loc"][1:] or one["loc"])), one["msg"]) for one in error.errors()]
        return _respond(422, [SiftwellError(f"{field[:200]}: {what}.") for field, what in found[:_MOST_PROBLEMS]])
    if isinstance(error, TooOften):
        return _respond(error.http_status, [error], {"Retry-After": str(error.seconds)})
    if isinstance(error, NotSignedIn):
        return _respond(error.http_status, [error], {"WWW-Authenticate": "Bearer"})
    if isinstance(error, CatalogAway):
        return _respond(503, [error])
    if isinstance(error, SiftwellError):
        return _respond(error.http_status if isinstance(error, Refusal) else 400, error.problems)
    return _respond(500, [SiftwellError("This is a fault in Siftwell.", "The server's log has the details.")])


async def handle(request: Request, error: Exception) -> Response:
    return response_to(error)


HANDLED = (SiftwellError, HTTPException, RequestValidationError, Exception)
