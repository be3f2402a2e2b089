"""What comes into datasets by itself. A scheduler asks `due` several times a second, and has a worker `take` each."""

from __future__ import annotations

from typing import TypeAlias

from siftwell.api import dropzones
from siftwell.api.dropzones import Dropzone

Due: TypeAlias = Dropzone  # it pickles, hashes, and has `space_id`, `space`, `dataset` and `source`


def due() -> list[Due]:
    """It reads no file and asks no other system. Whatever a process is taking right now is left out."""
    return dropzones.waiting()


def take(item: Due) -> bool:
    """Whether a batch was added. Failures become events. Any number of processes may try at once."""
    return any(dropped.rows is not None for dropped in item.load())
