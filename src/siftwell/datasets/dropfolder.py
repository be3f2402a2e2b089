"""The folder of a dropzone: which files are complete, the one that is being loaded, and those that failed."""

from __future__ import annotations

import datetime as dt
import itertools
import math
import os
import re
import shutil
import signal
import stat
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from siftwell.errors import WorkflowError, quoted
from siftwell.formats.patterns import in_order, is_unfinished
from siftwell.home import home, is_shared

_CLOSED_SECONDS = 1  # some programs close a file between their writes
_UNSEEN_SECONDS = 30  # if the system cannot tell whether a program is writing it
LOADING, _FAILED, _MARKER = ".loading", "failed", ".source-"
_REASON = ".reason.txt"
_LONGEST_NAME = 200  # bytes, which leaves room for a number and `_REASON`


def root() -> Path:
    return Path(os.environ.get("SIFTWELL_DROPZONES") or home() / "dropzones").absolute()


def are_offered() -> bool:
    """On one machine's own disk, a file would be out of the others' sight and an erasure's reach, and could be lost."""
    return not is_shared() or bool(os.environ.get("SIFTWELL_DROPZONES"))


def require_offered() -> None:
    if not are_offered():
        hint = "Set SIFTWELL_DROPZONES to one, or load from a bucket with a source that refreshes itself."
        raise WorkflowError("With SIFTWELL_STORAGE, dropzones need a folder that all machines share.", hint)


def is_idle(folders: str, label: str, owner: str) -> bool:
    """Whether a dropzone surely has nothing to do. It is asked of each, all day, so it makes no `Path`."""
    with suppress(OSError):
        inside = set(os.listdir(f"{folders}/{label}")) - {_FAILED}
        return inside == {_MARKER + owner} and not os.access(f"{folders}/{LOADING}/{owner}", os.F_OK)
    return False


@dataclass(frozen=True)
class Failure:
    file: str
    time: dt.datetime
    reason: str


@dataclass(frozen=True)
class Claim:
    """A file that was taken out of its sender's reach. `receipt` is stored with its batch."""

    receipt: str
    file: Path

    def count_attempt(self) -> int:
        with (self.file.parent / ".attempts").open("ab") as tally:
            tally.write(b"|")
            return tally.tell()

    def forgive_attempt(self) -> None:
        tally = self.file.parent / ".attempts"
        os.truncate(tally, tally.stat().st_size - 1)

    def age_seconds(self) -> float:
        return time.time() - self.file.parent.stat().st_mtime

    def release(self) -> None:
        shutil.rmtree(self.file.parent)


@dataclass(frozen=True)
class DropFolder:
    path: Path
    owner: str  # tells its source from all others, past and future

    @property
    def lock_file(self) -> Path:
        return self._loading.with_suffix(".lock")

    @property
    def _loading(self) -> Path:
        """Beside the folder, where a sender cannot put links."""
        return self.path.parent / LOADING / self.owner

    def prepare(self) -> None:
        """The folder follows its source to a new label. What a former holder of the label left is moved away."""
        marker = _MARKER + self.owner
        if (self.path / marker).exists():
            return
        with suppress(FileNotFoundError):  # another scan is doing the same
            if any(other.name != marker for other in self.path.glob(f"{_MARKER}*")):
                self.path.rename(self.path.with_name(f"{self.path.name}.former-{os.urandom(4).hex()}"))
            if (earlier := next(self.path.parent.glob(f"*/{marker}"), None)) and not self.path.exists():
                earlier.parent.rename(self.path)
        self.path.mkdir(parents=True, exist_ok=True)
        (self.path / marker).touch()

    def arrivals(self) -> list[Path]:
        """Oldest first, complete or not."""
        times = {}
        for entry in os.scandir(self.path):
            if not is_unfinished(entry.name):
                with suppress(FileNotFoundError):
                    if not entry.is_dir(follow_symlinks=False):
                        times[entry.name] = entry.stat(follow_symlinks=False).st_mtime_ns
        return [self.path / name for name in sorted(in_order(times), key=times.__getitem__)]

    def next_complete(self) -> Path | None:
        return next(filter(_is_complete, self.arrivals()), None)

    def claimed(self) -> Claim | None:
        """The file that is being loaded, or was when its load was cut short."""
        return next((Claim(file.parent.name, file) for file in self._loading.glob("*/[!.]*")), None)

    def claim(self) -> Claim | None:
        """Only for the holder of the lock."""
        if unfinished := self.claimed():
            return unfinished
        shutil.rmtree(self._loading, ignore_errors=True)
        while file := self.next_complete():
            folder = self._loading / os.urandom(8).hex()
            folder.mkdir(parents=True)
            with suppress(FileNotFoundError):  # its sender took it back
                return Claim(folder.name, file.rename(_unused(folder, file.name)))
        return None

    def set_aside(self, claim: Claim, reason: str) -> None:
        self._failed.mkdir(exist_ok=True)
        target = _unused(self._failed, claim.file.name)
        _reason_of(target).unlink(missing_ok=True)
        with _reason_of(target).open("x", encoding="utf-8", errors="replace") as note:
            note.write(reason + "\n")
        claim.file.rename(target)
        claim.release()

    def failures(self) -> list[Failure]:
        found = []
        for note in self._failed.glob(f"*{_REASON}"):
            name = note.name.removesuffix(_REASON)
            if os.path.lexists(self._failed / name) and _is_ordinary(note):
                when = dt.datetime.fromtimestamp(note.stat().st_mtime, dt.UTC).replace(tzinfo=None)
                found.append(Failure(name, when, note.read_text(encoding="utf-8", errors="replace").strip()))
        return sorted(found, key=lambda failure: failure.time)

    def retry(self, name: str) -> None:
        file = self._failure(name)
        file.rename(_unused(self.path, name))
        _reason_of(file).unlink()

    def discard(self, name: str) -> None:
        file = self._failure(name)
        file.unlink()
        _reason_of(file).unlink()

    @property
    def _failed(self) -> Path:
        if (folder := self.path / _FAILED).is_symlink():  # senders can write here, and must not redirect it
            folder.unlink()
        return folder

    def _failure(self, name: str) -> Path:
        if name not in (failure.file for failure in self.failures()):
            raise WorkflowError(f"No file {quoted(name)} is set aside in this dropzone.")
        return self._failed / name


def _reason_of(file: Path) -> Path:
    return file.with_name(file.name + _REASON)


def _unused(folder: Path, name: str) -> Path:
    """A name in UTF-8 that is not hidden. A number goes first, since the endings say how a file is read."""
    name = re.sub(r"^\.|\ufffd", "_", os.fsencode(name)[-_LONGEST_NAME:].decode(errors="replace"))
    names = itertools.chain([name], (f"{number}-{name}" for number in itertools.count(2)))
    return next(folder / one for one in names if not os.path.lexists(folder / one))


def _is_ordinary(file: Path) -> bool:
    return stat.S_ISREG(file.lstat().st_mode)


def _is_complete(file: Path) -> bool:
    try:
        status = file.lstat()
        # Copying can set the time of the last write to anything, but not the time of the last change.
        quiet = time.time() - (status.st_mtime if sys.platform == "win32" else status.st_ctime)
        if (chosen := _chosen_seconds()) is not None:
            return quiet >= chosen
        if not stat.S_ISREG(status.st_mode):
            return True
        if quiet < (_CLOSED_SECONDS if status.st_size else _UNSEEN_SECONDS):
            return False
        is_open = _is_open_for_writing(file)
        return quiet >= _UNSEEN_SECONDS if is_open is None else not is_open
    except FileNotFoundError:
        return False


def _chosen_seconds() -> float | None:
    given = os.environ.get("SIFTWELL_DROPZONE_SECONDS")
    with suppress(ValueError):
        if not given or 0 <= float(given) < math.inf:
            return float(given) if given else None
    raise WorkflowError("SIFTWELL_DROPZONE_SECONDS is not a number of seconds.")


def _is_open_for_writing(file: Path) -> bool | None:
    """Linux refuses a read lease on such a file. It answers only the file's owner, and root."""
    if sys.platform != "linux":
        return None
    import fcntl

    try:
        with open(os.open(file, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as opened:
            fcntl.fcntl(opened, fcntl.F_SETSIG, signal.SIGURG)  # the usual signal for a broken lease would end us
            fcntl.fcntl(opened, fcntl.F_SETLEASE, fcntl.F_RDLCK)
    except BlockingIOError:
        return True
    except OSError:
        return None
    return False
