"""What every request passes first: the checks of its host, origin and size. It also sets the protective headers."""

import re
from collections.abc import Collection

from fastapi import Request
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from siftwell.access.refusals import Forbidden, Refusal, TooLarge
from siftwell.errors import SiftwellError, quoted
from siftwell.server import dependencies
from siftwell.server.errors import response_to

LOOPBACK = ("localhost", "127.0.0.1", "[::1]")
MOST_BYTES = 8 << 20
MOST_UPLOAD_BYTES = 10 << 30
_UPLOAD = re.compile(r"/api/spaces/([0-9]{1,9})/uploads")

# The studio's component libraries write style elements. No script runs but the server's own files.
_STUDIO_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; font-src 'self' data:; "
    "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
# What the API gives, such as a report, holds users' data. Shown as a page, it runs nothing and fetches nothing.
_API_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'self'; sandbox allow-downloads"
)
_HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}
_API_HEADERS = {**_HEADERS, "Content-Security-Policy": _API_POLICY, "Cache-Control": "no-store"}
_STUDIO_HEADERS = {**_HEADERS, "Content-Security-Policy": _STUDIO_POLICY, "Cache-Control": "no-cache"}


class Guard:
    def __init__(self, app: ASGIApp, hosts: Collection[str]) -> None:
        self._app = app
        self._hosts = {host.lower() for host in (*LOOPBACK, *hosts)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in (_API_HEADERS if scope["path"].startswith("/api/") else _STUDIO_HEADERS).items():
                    headers.setdefault(name, value)
            await send(message)

        request = Request(scope)
        try:
            self._check_host(request)
            _check_origin(request)
            limited = _limited(request, receive, await _most_bytes(request))
        except SiftwellError as error:
            return await response_to(error)(scope, receive, send_with_headers)
        return await self._app(scope, limited, send_with_headers)

    def _check_host(self, request: Request) -> None:
        """Another site can point its own name at this machine, and would then count as the same origin."""
        host = re.sub(r":[0-9]+$", "", request.headers.get("host", "")).lower()
        if host not in self._hosts:
            raise Refusal(f"This server does not answer to the name {quoted(host)}.", "Start it with --name.")


def _check_origin(request: Request) -> None:
    """Browsers say which page a request comes from. Other programs do not, and have no cookie to be misused."""
    if request.method in ("GET", "HEAD", "OPTIONS"):
        return
    if site := request.headers.get("sec-fetch-site"):
        foreign = site not in ("same-origin", "none")
    else:
        origin = request.headers.get("origin")
        foreign = origin is not None and origin.partition("://")[2] != request.headers["host"]
    if foreign:
        raise Forbidden("A page of another site cannot make changes here.")


async def _most_bytes(request: Request) -> int:
    """A form is read before its handler's dependencies, so an upload's sender is checked here."""
    if request.method == "POST" and (upload := _UPLOAD.fullmatch(request.scope["path"])):
        await dependencies.require_role(request, int(upload[1]), "designer")
        return MOST_UPLOAD_BYTES
    return MOST_BYTES


def _limited(request: Request, receive: Receive, most: int) -> Receive:
    refusal = TooLarge(f"This request is larger than the limit of {most >> 20:,} MB.")
    if re.fullmatch("[0-9]{1,30}", stated := request.headers.get("content-length", "")) and int(stated) > most:
        raise refusal
    received = 0

    async def receive_within_limit() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        if received > most:
            raise refusal
        return message

    return receive_within_limit
