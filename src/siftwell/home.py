"""Where Siftwell keeps its state."""

import os
from pathlib import Path


def home() -> Path:
    if chosen := os.environ.get("SIFTWELL_HOME"):
        return Path(chosen).absolute()
    from platformdirs import user_data_path

    return user_data_path("siftwell", appauthor=False)
