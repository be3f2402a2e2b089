"""Keeps pandas from being imported by accident.

Where it is installed, pyarrow imports it only to ask whether a list is a Series, which takes longer
than a small run. So the command line hides it, until something that may really need it is loaded.
"""

import sys


class _Hiding:
    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


_HIDING = _Hiding()


def hide_pandas() -> None:
    sys.meta_path.insert(0, _HIDING)


def reveal_pandas() -> None:
    if _HIDING in sys.meta_path:
        sys.meta_path.remove(_HIDING)
