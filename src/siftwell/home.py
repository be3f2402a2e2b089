"""Where Siftwell keeps its state."""

import os
import re
from pathlib import Path

_PLACE = r"s3://[A-Za-z0-9._-]{1,255}(/[A-Za-z0-9_-][A-Za-z0-9._-]*)*"


def home() -> Path:
    if chosen := os.environ.get("SIFTWELL_HOME"):
        return Path(chosen).absolute()
    from platformdirs import user_data_path

    return user_data_path("siftwell", appauthor=False)


def is_shared() -> bool:
    """Whether the files that matter are on an object store."""
    return bool(os.environ.get("SIFTWELL_STORAGE"))


def storage_place() -> str:
    """The bucket and its folder, or nothing."""
    place = os.environ.get("SIFTWELL_STORAGE", "").strip().rstrip("/")
    if is_shared() and not re.fullmatch(_PLACE, place):
        from siftwell.errors import WorkflowError

        hint = "The names have only letters, digits, dots, hyphens and underscores."
        raise WorkflowError("SIFTWELL_STORAGE is not like s3://BUCKET/FOLDER.", hint)
    return place


def kept_folder() -> Path:
    """Where the files that matter are, or else their copies. Those are apart, since any of them may be removed."""
    if not is_shared():
        return home()
    return Path(os.path.realpath(home()), "copies", storage_place().removeprefix("s3://").replace("/", "+"))


def on_this_machine(name: str) -> str:
    """A full path that another machine has saved may lead to one of its copies."""
    _, found, rest = name.partition(f"/copies/{kept_folder().name}/") if is_shared() else ("", "", "")
    return str(kept_folder() / rest) if found and os.path.isabs(name) else name


def space_folder(space_id: int) -> Path:
    """For a space's files on the server, which the machine's other users cannot enter."""
    spaces = Path(os.path.realpath(kept_folder()), "spaces")
    spaces.mkdir(mode=0o700, parents=True, exist_ok=True)
    return spaces / str(space_id)


def files_in(folder: Path) -> list[Path]:
    """Without following a link, which could lead anywhere."""
    found = [Path(root, name) for root, _, names in os.walk(folder) for name in names]
    return [] if folder.is_symlink() else sorted(file for file in found if file.is_file() and not file.is_symlink())


def flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
