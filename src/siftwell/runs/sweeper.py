"""Clears away a run's decrypted copies as soon as the run is killed, instead of at the next run."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING

from siftwell.runs.workspace import abandon

if TYPE_CHECKING:
    from subprocess import Popen


class Sweeper:
    """A small process that waits on a pipe, which the system closes however the run ends."""

    def __init__(self) -> None:
        self._process: Popen[bytes] | None = None

    def start(self, folder: Path) -> None:
        from subprocess import DEVNULL, PIPE, Popen

        command = [sys.executable, "-P", "-m", __name__, str(folder)]
        self._process = self._process or Popen(
            command, stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL, start_new_session=True
        )

    def close(self) -> None:
        if self._process:
            self._process.kill()
            self._process.communicate()


if __name__ == "__main__":
    sys.stdin.buffer.read()
    abandon(Path(sys.argv[1]))
