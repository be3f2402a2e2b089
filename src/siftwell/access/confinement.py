"""What work that the server does for a user may reach. Without a confinement in force, there are no limits.

Every run imports this, so it imports nothing of the catalog until a confinement is in force.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from siftwell.access.refusals import Forbidden
from siftwell.errors import SiftwellError, quoted
from siftwell.home import home, is_shared, kept_folder, on_this_machine, space_folder
from siftwell.sql import defaults

if TYPE_CHECKING:
    from siftwell.access.settings import Settings
    from siftwell.access.users import User

_in_force: ContextVar[Confinement | None] = ContextVar("confinement", default=None)


@dataclass(frozen=True)
class Confinement:
    user: User
    space_id: int
    space: str
    settings: Settings
    allowed: tuple[Path, ...] = ()
    author: str | None = None  # of a workflow that runs unattended; empty if it was saved outside the server

    @property
    def import_folder(self) -> Path:
        return self._folder("import")

    @property
    def export_folder(self) -> Path:
        return self._folder("export")

    def allowing(self, *paths: Path) -> Confinement:
        """With files or folders that the server has chosen itself, such as an upload."""
        return replace(self, allowed=(*self.allowed, *(Path(os.path.abspath(path)) for path in paths)))

    @contextmanager
    def in_force(self) -> Iterator[None]:
        from siftwell.access import permits
        from siftwell.catalog import events

        with (
            defaults.setting(_in_force, self),
            defaults.setting(defaults.watershed, self.settings.watershed),
            defaults.setting(defaults.hash_keys, partial(permits.hashing_key, self.space, None)),
            events.acting_as(self.user.name),
        ):
            try:
                yield
            except SiftwellError as error:
                for problem in error.problems:
                    problem.message, problem.hint = shown(problem.message), problem.hint and shown(problem.hint)
                    problem.place = problem.place and replace(problem.place, file=shown(problem.place.file))
                    problem.data = problem.data and replace(problem.data, file=shown(problem.data.file))
                raise

    def reaches(self, path: Path, *, writing: bool = False) -> bool:
        """Links are followed. The folders themselves may be links, which an administrator has made."""
        folders = [self.export_folder] if writing else [self.import_folder, self.export_folder]
        if "\0" in str(path) or (writing and path == self.export_folder):
            return False
        real = Path(os.path.realpath(path))
        return any(real.is_relative_to(os.path.realpath(root)) for root in (*folders, *self.allowed))

    def locate(self, folder: Path, name: str, *, writing: bool) -> Path:
        imports = self.import_folder
        start = self.export_folder if writing else folder if folder.is_relative_to(imports) else imports
        # Without `..`, a pattern cannot lead anywhere but down.
        path = Path(os.path.normpath(start / name))
        if name.startswith("~") or not self.reaches(path, writing=writing):
            raise outside(name, writing=writing)
        return path

    def _folder(self, name: str) -> Path:
        folder = space_folder(self.space_id) / name
        folder.mkdir(parents=True, exist_ok=True)
        return folder


def current() -> Confinement | None:
    return _in_force.get()


def shown(text: str) -> str:
    """On the server, a message names files as its reader does, and not by where the server keeps them."""
    if current() is None:
        return text
    homes = "|".join(re.escape(str(path)) for path in (kept_folder(), os.path.realpath(home()), home()))
    own = r"spaces/\d+/(?:import|export)/|uploads/[\w-]+/".replace("/", re.escape(os.sep))
    return re.sub(f"(?<![\\w.-])(?:{homes}){re.escape(os.sep)}(?:{own})?", "", text)


def located(folder: Path, name: str, *, writing: bool = False) -> Path:
    """Where a file is that a workflow in this folder names. Every such name passes through here."""
    name, confinement = on_this_machine(name), current()
    path = confinement.locate(folder, name, writing=writing) if confinement else folder / os.path.expanduser(name)
    if is_shared() and not writing and path != folder and path.is_relative_to(kept_folder()):
        from siftwell.storage import kept

        kept().refresh(Path(os.path.normpath(path)))
    return path


def own_space(asked: str | None) -> str | None:
    """The space of a run."""
    return confinement.space if (confinement := current()) else asked


@contextmanager
def building(step: Mapping[str, Any], space: str | None, *, included: bool) -> Iterator[None]:
    """Around the building of a step, as it is written.

    The user's own rights do not count for an included step, which someone without them may have written.
    """
    if (confinement := current()) is None:
        yield
        return
    from siftwell.access import permits

    space, user = space or confinement.space, None if included else confinement.user
    permits.admit(step, space, user)
    with defaults.setting(defaults.hash_keys, partial(permits.hashing_key, space, user)):
        yield


def require_reachable(path: Path, shown: str, *, writing: bool = False) -> None:
    if (confinement := current()) and not confinement.reaches(path, writing=writing):
        raise outside(shown, writing=writing)


def outside(name: str, *, writing: bool = False) -> Forbidden:
    deed, folder = ("writes only to", "export") if writing else ("reads only from", "import")
    return Forbidden(
        f"{quoted(name)} is outside this space's {folder} folder.",
        f"On the server, a workflow {deed} there. Name the file without a full path.",
    )


def refuse(deed: str, hint: str) -> None:
    """For what would reach the server's own secrets or network."""
    if current():
        raise Forbidden(f"On the server, a workflow cannot {deed}.", hint)
