"""Files on an external system. They are copied into the run's folder, and read there like any other."""

from __future__ import annotations

import itertools
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from siftwell.catalog.database import now
from siftwell.connections.stores.base import FileStore, Item, Session, joined, relative
from siftwell.errors import DataError, Place, did_you_mean, quoted
from siftwell.formats.opening import Fetched
from siftwell.formats.packing.layers import scratch_named
from siftwell.formats.patterns import MAX_FILES, fits, in_order, is_pattern, is_unfinished
from siftwell.steps.context import Context
from siftwell.steps.io._reading import NothingNew, Progress
from siftwell.steps.systems import named_system

if TYPE_CHECKING:
    from siftwell.formats.distant import Distant

_MOST_LOOKED_AT = 1_000_000
_DEEPEST = 30  # links can make a folder endless
_LONGEST_NAME = 60  # characters, which stays within 255 bytes
_FRESH_SECONDS, _WATCH_SECONDS = 300, 1.0
_SETTLING_SECONDS = 30


def store_named(context: Context, system: str) -> FileStore:
    return named_system(context, system, FileStore)  # type: ignore[type-abstract]


def fetch(context: Context, system: str, file: str, progress: Progress | None) -> Fetched:
    """With `progress`, only the files that a dataset's source has not taken as they are now."""
    store = store_named(context, system)
    name = store.name_of(file)
    with store.connected() as session:
        found, several = _named(store, session, relative(file))
        found, versions = _news(store, found, progress) if progress else (found, {})
        if not found:
            raise DataError("No file matches this pattern.", data=Place(name))
        if len(found) > MAX_FILES:
            raise DataError(f"{len(found):,} files match; the limit is {MAX_FILES:,}.", data=Place(name))
        started, copies, distant = time.monotonic(), {}, {}
        for path, item in found.items():
            copy = copies[store.name_of(path)] = scratch_named(context.tools, PurePosixPath(path).name[-_LONGEST_NAME:])
            if context.tools.distributed and (left := _left_there(context, store, path, item)):
                distant[store.name_of(path)] = left
            else:
                session.download(store.whole(path), copy)
        if store.shows_unfinished_files and not context.checking:
            _require_finished(store, session, found, started)
    return Fetched(name, copies, several, {"files": versions} if progress else None, distant)


def _left_there(context: Context, store: FileStore, path: str, item: Item) -> Distant | None:
    """For Spark's executors to read, if they can and it is large."""
    from siftwell.engines.spark import session as spark
    from siftwell.formats import distant

    if not (item.size and item.size >= distant.LEAST_BYTES and (remote := store.remote(path))):
        return None
    remote = replace(remote, version=item.tag)

    def fetch(copy: Path) -> None:
        with store.connected() as session:
            session.download(store.whole(path), copy)
            _require_finished(store, session, {path: item}, 0)

    content_hash = (lambda: item.version) if context.checking else partial(spark.content_hash, remote)
    return distant.Distant(remote, item.size, content_hash, fetch)


def _news(store: FileStore, found: dict[str, Item], progress: Progress) -> tuple[dict[str, Item], dict[str, str]]:
    """The files to load, and the version of each that the source will then have taken."""
    if not (found or progress.position or progress.polled):  # nothing has ever matched, which is an error
        return {}, {}
    taken: Mapping[str, str] = progress.position.get("files", {})
    versions = {path: item.version for path, item in found.items()}
    new = {path: item for path, item in found.items() if taken.get(path) != item.version}
    # Who asks often is bound to meet an upload that has only paused.
    waits = progress.polled and store.shows_unfinished_files
    young = {path for path, item in new.items() if waits and _is_younger(item, _SETTLING_SECONDS)}
    if young and (progress.replacing or young == new.keys()):
        raise NothingNew(f"{quoted(min(young))} may still be growing. It waits until it is {_SETTLING_SECONDS} s old.")
    if (found and taken == versions) if progress.replacing else not new:
        raise NothingNew
    if progress.replacing:
        return found, versions
    return (
        {path: item for path, item in new.items() if path not in young},
        {path: version for path, version in versions.items() if path not in young},
    )


def _is_younger(item: Item, seconds: float) -> bool:
    """The two clocks may differ either way."""
    return item.modified is not None and abs((now() - item.modified).total_seconds()) < seconds


def _named(store: FileStore, session: Session, path: str) -> tuple[dict[str, Item], bool]:
    """The files that a name stands for, and whether it is a pattern."""
    if is_pattern(path):
        found = dict(_Search(store, session).matching("", path.split("/")))
        return {one: found[one] for one in in_order(found)}, True
    item = session.item(store.whole(path)) if path else None
    if item is None:
        beside = itertools.islice(session.items(store.whole(path.rpartition("/")[0])), MAX_FILES)
        hint = did_you_mean(PurePosixPath(path).name, (one.name for one in beside if not one.is_folder))
        place = Place(store.name_of(path))
        raise DataError("The file does not exist.", hint if hint.startswith("Did") else None, data=place)
    if item.is_folder:
        hint = f"For its files, write {quoted(f'{path}/*')}."
        raise DataError("This is a folder.", hint, data=Place(store.name_of(path)))
    return {path: item}, False


class _Search:
    """As in a local pattern, `*` and `?` stay within one folder, and `**` stands for any number of folders."""

    def __init__(self, store: FileStore, session: Session) -> None:
        self._store, self._session = store, session
        self._looked_at = 0

    def matching(self, folder: str, parts: Sequence[str]) -> Iterator[tuple[str, Item]]:
        first, *rest = parts
        if rest and not is_pattern(first):
            yield from self.matching(joined(folder, first), rest)
            return
        if first == "**":
            yield from self.matching(folder, rest or ["*"])
        start = first.replace("?", "*").partition("*")[0]
        for item in self._session.items(self._store.whole(folder), start):
            self._looked_at += 1
            if self._looked_at > _MOST_LOOKED_AT or folder.count("/") > _DEEPEST:
                limits = f"{_MOST_LOOKED_AT:,} files, or {_DEEPEST} folders deep"
                raise DataError(f"The pattern leads through more than {limits}.", "Narrow it.")
            if not fits(item.name, first) or (is_unfinished(item.name) and not is_unfinished(first)):
                continue
            if item.is_folder and (rest or first == "**"):
                yield from self.matching(joined(folder, item.name), parts if first == "**" else rest)
            elif not (item.is_folder or rest or first == "**"):
                yield joined(folder, item.name), item


def _require_finished(store: FileStore, session: Session, found: Mapping[str, Item], started: float) -> None:
    """A recent file is watched for a moment, to see whether it still grows."""
    if any(_is_younger(item, _FRESH_SECONDS) for item in found.values()):
        time.sleep(max(0.0, started + _WATCH_SECONDS - time.monotonic()))
    for path, item in found.items():
        if (later := session.item(store.whole(path))) is None or later.version != item.version:
            raise store.failure(f"{quoted(path)} changed while it was read", retry=True)
