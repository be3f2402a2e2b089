"""How much memory a run may use."""

import os
import re
from contextlib import suppress
from pathlib import Path

from siftwell.errors import WorkflowError, quoted

_UNITS = {"mb": 10**6, "gb": 10**9, "tb": 10**12, "mib": 2**20, "gib": 2**30, "tib": 2**40}
_LEAST = 200 * 10**6
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def memory_bytes(limit: str | int | None) -> int | None:
    """The given limit, or SIFTWELL_MEMORY_LIMIT, or a container's. None leaves it to the engine."""
    limit = limit or os.environ.get("SIFTWELL_MEMORY_LIMIT")
    if not limit:
        return _container_limit()
    limit = f"{limit / 10**6:.0f}MB" if isinstance(limit, int | float) else str(limit)
    size = re.fullmatch(r"([0-9]{1,6}(?:\.[0-9]+)?) *([mgt]i?b)", limit.strip().lower())
    if not size or float(size[1]) * _UNITS[size[2]] < _LEAST:
        raise WorkflowError(f"{quoted(limit)} is not a memory limit of 200MB or more.", "Write it like 2GB.")
    return int(float(size[1]) * _UNITS[size[2]])


def _container_limit() -> int | None:
    """The engine sees it too, but would leave too little of it for everything else."""
    for file in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            return min(int(Path(file).read_text()), os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"))
    return None
