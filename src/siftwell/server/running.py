"""Listening for requests."""

import ipaddress
import socket
from collections.abc import Callable, Sequence
from contextlib import suppress

import uvicorn

from siftwell.access import users
from siftwell.catalog import database
from siftwell.errors import SiftwellError
from siftwell.server import studio
from siftwell.server.app import create_app
from siftwell.storage import kept

_SHUTDOWN_SECONDS = 5


def serve(host: str, port: int, names: Sequence[str], say: Callable[[str], None]) -> None:
    """Until the process is interrupted. Port 0 is any free one."""
    kept().check()
    with database.writing() as db:
        is_set_up = users.has_administrator(db)
    with _listen(host, port) as listener:
        bound, port = listener.getsockname()[:2]
        address = ipaddress.ip_address(bound)
        shown = "localhost" if address.is_unspecified else f"[{address}]" if address.version == 6 else bound
        app = create_app([*names, shown, host])
        say(f"Siftwell is at http://{shown}:{port}")
        if not address.is_loopback:
            say("Other machines can reach it, and nothing is encrypted on the way. Put a proxy with HTTPS before it.")
        if not studio.is_built():
            say(studio.MISSING)
        if not is_set_up:
            link = f"http://{shown}:{port}/setup#token={app.state.setup_token}"
            say(f"Create the administrator with this link, which works once: {link}")
        config = uvicorn.Config(
            app, log_level="warning", server_header=False, ws="none", timeout_graceful_shutdown=_SHUTDOWN_SECONDS
        )
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        reason = str(error.strerror).partition(" (")[0]
        raise SiftwellError(f"Port {port} of {host} cannot be used: {reason}.", "Choose another with --port.") from None
    # Connections inherit this. Without it, each small answer waits 40 ms for the client's acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
