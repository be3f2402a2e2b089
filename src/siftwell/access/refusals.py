"""Errors that the server answers with a status of their own. Any other SiftwellError is a 400."""

from siftwell.errors import WorkflowError


class Refusal(WorkflowError):
    http_status = 400


class NotSignedIn(Refusal):
    http_status = 401


class Forbidden(Refusal):
    http_status = 403


class NotFound(Refusal):
    """Also for what exists, but is none of the caller's business."""

    http_status = 404


class Conflict(Refusal):
    http_status = 409


class TooLarge(Refusal):
    http_status = 413


class TooOften(Refusal):
    http_status = 429

    def __init__(self, message: str, seconds: int) -> None:
        super().__init__(message, f"Try again in {seconds:,} s.")
        self.seconds = seconds
