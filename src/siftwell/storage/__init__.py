"""The files that matter: in Siftwell's home, or in the object store that SIFTWELL_STORAGE names.

Either way a file is known by its path under `home.kept_folder()`. With an object store, what lies there is only a copy.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from siftwell.home import is_shared, kept_folder
from siftwell.storage.local import Storage

if TYPE_CHECKING:
    from siftwell.storage.s3 import Bucket


def kept() -> Storage:
    return bucket() or Storage(kept_folder())


def bucket() -> Bucket | None:
    """For what only several machines need."""
    if not is_shared():
        return None
    from siftwell.storage.s3 import configured

    return configured()
