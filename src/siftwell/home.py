"""Where Siftwell keeps its state."""

import os
from pathlib import Path


def home() -> Path:
    if chosen := os.environ.get("SIFTWELL_HOME"):
        return Path(chosen).absolute()
    from platformdirs import user_data_path

    return user_data_path("siftwell", appauthor=False)


def space_folder(space_id: int) -> Path:
    """For a space's files on the server, which the machine's other users cannot enter."""
    spaces = Path(os.path.realpath(home()), "spaces")
    spaces.mkdir(mode=0o700, parents=True, exist_ok=True)
    return spaces / str(space_id)


def files_in(folder: Path) -> list[Path]:
    """Without following a link, which could lead anywhere."""
    found = [Path(root, name) for root, _, names in os.walk(folder) for name in names]
    return [] if folder.is_symlink() else sorted(file for file in found if file.is_file() and not file.is_symlink())
