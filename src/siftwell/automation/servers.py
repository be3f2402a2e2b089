"""Tells whether the server that began some work is still there to finish it."""

import socket
from contextlib import suppress

import psutil


def this_server() -> str:
    return _name(psutil.Process())


def may_be_alive(server: str) -> bool:
    """One on another machine cannot be seen from here."""
    if server.partition(" on ")[2] not in ("", socket.gethostname()):
        return True
    with suppress(psutil.Error):
        process = psutil.Process(int(server.partition(" ")[0]))
        return _name(process) == server and process.status() != psutil.STATUS_ZOMBIE
    return False


def _name(process: psutil.Process) -> str:
    """With its start, since a process id is used again."""
    return f"{process.pid} {process.create_time():.0f} on {socket.gethostname()}"
