"""Which columns of two tables are the same one."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable

from siftwell.sql.relation import loosely


def aligned(names: Collection[str], known: Collection[str]) -> dict[str, str]:
    """For each name, the known one that it means, or else itself.

    Names that differ in case or outer spaces are one column, unless another could be meant as well.
    """
    own = _by_loose_name(name for name in names if name not in known)
    free = _by_loose_name(name for name in known if name not in names)
    pairs = {alike[0]: free[loose][0] for loose, alike in own.items() if len(alike) == len(free[loose]) == 1}
    return {name: pairs.get(name, name) for name in names}


def _by_loose_name(names: Iterable[str]) -> defaultdict[str, list[str]]:
    found = defaultdict(list)
    for name in names:
        found[loosely(name)].append(name)
    return found
