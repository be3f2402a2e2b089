"""A workflow is known by its path, so one that has been moved or renamed has lost track of what it has read."""

from pathlib import Path


def may_have_become(old: Path, new: Path) -> bool:
    is_alike = old.name == new.name or old.parent == new.parent
    return old.is_absolute() and new.is_absolute() and is_alike and not old.exists()
