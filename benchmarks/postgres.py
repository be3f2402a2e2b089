"""A PostgreSQL server of our own, on the loopback address, for benchmarks and tests."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

HOST, USER = "127.0.0.1", "siftwell"


def program(name: str) -> Path:
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    assert initdb, "PostgreSQL is not installed"
    return Path(initdb).resolve().with_name(name)


def free_port() -> int:
    with socket.create_server((HOST, 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def running(port: int, *options: str) -> Iterator[Callable[[], AbstractContextManager[None]]]:
    """It trusts USER. Any other account has to give its password. Gives a context in which it is stopped, abruptly."""
    owner = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
    with tempfile.TemporaryDirectory() as data:
        if owner:
            shutil.chown(data, owner)
        quietly = {"user": owner, "cwd": data, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        subprocess.run([program("initdb"), "-D", data, "-U", USER, "-E", "UTF8", "-N"], check=True, **quietly)
        Path(data, "pg_hba.conf").write_text(f"host all {USER} {HOST}/32 trust\nhost all all {HOST}/32 scram-sha-256\n")
        address = ["-h", HOST, "-p", str(port)]

        def start() -> subprocess.Popen[bytes]:
            return subprocess.Popen([program("postgres"), "-D", data, *address, "-k", "", *options], **quietly)

        def wait_until_ready() -> None:
            deadline = time.monotonic() + 60
            while subprocess.run([program("pg_isready"), *address, "-U", USER], **quietly).returncode:
                assert server.poll() is None and time.monotonic() < deadline, "PostgreSQL did not start"
                time.sleep(0.1)

        def stop() -> None:
            server.send_signal(signal.SIGQUIT)
            server.wait()

        @contextmanager
        def stopped() -> Iterator[None]:
            nonlocal server
            stop()
            yield
            server = start()
            wait_until_ready()

        server = start()
        try:
            wait_until_ready()
            yield stopped
        finally:
            stop()
