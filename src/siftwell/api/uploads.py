"""Files that have been sent to the server, and wait to be loaded."""

from __future__ import annotations

import re
import secrets
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from siftwell.access.refusals import NotFound
from siftwell.access.roles import Member
from siftwell.home import kept_folder
from siftwell.storage import kept

_KEPT_SECONDS = 24 * 3600
_LONGEST_NAME = 60  # characters, which stays within 255 bytes


@dataclass(frozen=True)
class Upload:
    """A file alone in a folder with a random name. Only its sender finds it, and only in that space."""

    path: Path

    @property
    def id(self) -> str:
        return self.path.parent.name.rpartition("-")[2]

    @classmethod
    def reserve(cls, sender: Member, name: str) -> Upload:
        """The name is kept for its endings and for messages, without anything that a path or pattern could use."""
        forget_old()
        folder = _folder(sender, secrets.token_hex(16))
        folder.mkdir(mode=0o700, parents=True)
        last = re.split(r"[/\\]", name)[-1]
        plain = "".join(char if char.isprintable() and char not in '*?:"<>|$' else "_" for char in last)
        return cls(folder / (plain[-_LONGEST_NAME:].strip(". ") or "file"))

    @classmethod
    def find(cls, sender: Member, id: str) -> Upload:
        if re.fullmatch("[0-9a-f]{32}", id):
            for path in kept().files(_folder(sender, id)):
                kept().refresh(path)
                return cls(path)
        raise NotFound("The uploaded file is no longer there.", "An upload is kept for a day. Send it again.")

    def complete(self) -> None:
        """From now on every server finds it."""
        kept().save(self.path)

    def keep_in(self, folder: Path, kind: str) -> str:
        """Gives its new name, from that folder."""
        name = f"{kind}/{self.id[:12]}/{self.path.name}"
        kept().move(self.path, folder / name)
        self.discard()
        return name

    def discard(self) -> None:
        with suppress(OSError):
            kept().remove(self.path.parent)


def _folder(sender: Member, id: str) -> Path:
    return kept_folder() / "uploads" / f"{sender.space.id}-{sender.user.id}-{id}"


def forget_old() -> None:
    for file, stat in kept().files(kept_folder() / "uploads").items():
        if time.time() - stat.modified > _KEPT_SECONDS:
            Upload(file).discard()
