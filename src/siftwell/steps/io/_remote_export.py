"""A file that goes to an external system. It is uploaded out of sight, and published in one step."""

from __future__ import annotations

import filecmp
import hashlib
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from siftwell.catalog import spaces
from siftwell.connections.store import revealed
from siftwell.connections.stores.base import FileStore, Item, Session, hidden_beside, relative
from siftwell.engines import Answer
from siftwell.errors import DataError, Place, SiftwellError, WorkflowError, quoted
from siftwell.formats.patterns import is_pattern
from siftwell.formats.writer import Writing
from siftwell.sql.planner import Query
from siftwell.steps.context import LEFTOVERS, Context, Outbox
from siftwell.steps.findings import Findings, Note, Written
from siftwell.steps.io._remote_files import store_named

PUBLISHER = f"{__name__}:publish"
_OVERWRITE = "Set `overwrite: true` to replace it."


@dataclass
class RemoteDelivery:
    store: FileStore
    space: str
    system: str
    path: str
    overwrite: bool
    writing: Writing
    hidden: str | None  # the path at which Spark's executors leave it, if they can
    _file: Path = field(init=False)

    @classmethod
    def of(
        cls, context: Context, system: str, file: str, overwrite: bool, writing: Writing, *, whole: bool
    ) -> RemoteDelivery:
        """`whole` says that the engine writes all of the file, with nothing left to do if there are rows."""
        if not relative(file) or file.endswith("/") or is_pattern(file):
            raise WorkflowError(f"{quoted(file)} is not the name of one file.")
        store, space = store_named(context, system), "/".join(spaces.split(context.space))
        hidden = None
        if context.tools.distributed and whole and store.remote(file):
            hidden = context.knowledge.remember("hidden", lambda: hidden_beside(relative(file), os.urandom(8).hex()))
            context.shared(LEFTOVERS, dict[str, Callable[[], None]])[hidden] = partial(_remove, store, hidden)
        return cls(store, space, system, relative(file), overwrite, writing, hidden)

    @property
    def claim(self) -> tuple[str, str]:
        return "remote file", self.store.name_of(self.path)

    def check(self, check_file: Callable[[Path, bool], None]) -> None:
        with self.store.connected() as session:
            if self._present(session) and not self.overwrite:
                raise self._exists()

    def queries(self, outbox: Outbox) -> Sequence[Query]:
        self._file = outbox.outgoing_file()
        output = self.writing.output(self._file)
        return [
            Query(
                self.writing.relation, replace(output, remote=self.store.remote(self.hidden)) if self.hidden else output
            )
        ]

    def finish(self, step: str, answers: Sequence[Answer], outbox: Outbox, findings: Findings) -> None:
        [answer], there = answers, None
        name = self.store.name_of(self.path)
        findings.outputs.append(Written(step, name, answer.count))
        with self.store.connected() as session:
            present = self._present(session)
            is_in_the_way = present and not self.overwrite
            if self.hidden and answer.written and answer.count and not is_in_the_way:
                there = [self.hidden, answer.written[0]]
            else:
                if self.hidden:
                    session.download(self.store.whole(self.hidden), self._file)
                self.writing.finish(self._file, answer.count)
                findings.notes += [Note(step, text) for text in self.writing.remarks]
            if present and is_in_the_way:
                if not self._is_the_same(session, present, outbox.outgoing_file()):
                    raise self._exists()
                findings.notes.append(Note(step, f"{name} is there already, with the very same content."))
                return
        entry = {"space": self.space, "system": self.system, "path": self.path, "name": name, "file": str(self._file)}
        more = {
            "replaces": present and present.version,
            "overwrite": self.overwrite,
            "claim": self.claim,
            "there": there,
        }
        outbox.send(PUBLISHER, entry | more, lambda outcome: None, stage="files")

    def _present(self, session: Session) -> Item | None:
        item = session.item(self.store.whole(self.path))
        if item and item.is_folder:
            raise DataError("This is a folder, so it cannot be replaced.", data=Place(self.store.name_of(self.path)))
        return item

    def _is_the_same(self, session: Session, present: Item, copy: Path) -> bool:
        """An attempt that was cut short may have sent it."""
        if present.size != self._file.stat().st_size:
            return False
        session.download(self.store.whole(self.path), copy)
        return filecmp.cmp(self._file, copy, shallow=False)

    def _exists(self) -> DataError:
        return DataError("The file exists.", _OVERWRITE, data=Place(self.store.name_of(self.path)))


def _remove(store: FileStore, hidden: str) -> None:
    with suppress(SiftwellError), store.connected() as session:
        session.remove(store.whole(hidden))


@contextmanager
def publish(run: str, entries: Sequence[dict[str, Any]], resumed: bool) -> Iterator[list[str | None]]:
    """All are uploaded before the first is published."""
    with ExitStack() as uploads:
        ready = [uploads.enter_context(_uploaded(run, entry, resumed=resumed)) for entry in entries]
        yield [entry["name"] if finish else None for finish, entry in zip(ready, entries, strict=True)]
        for finish in filter(None, ready):
            finish()


@contextmanager
def _uploaded(run: str, entry: dict[str, Any], *, resumed: bool) -> Iterator[Callable[[], None] | None]:
    store = revealed(entry["space"], entry["system"])
    if not isinstance(store, FileStore) or store.name_of(entry["path"]) != entry["name"]:
        raise SiftwellError(f"The system {quoted(entry['system'])} no longer leads to {entry['name']}.")
    path, token = store.whole(entry["path"]), hashlib.sha256(f"{run} {entry['name']}".encode()).hexdigest()[:16]
    with store.connected() as session:
        if resumed and ((now := session.item(path)) and now.version) != entry["replaces"]:
            yield None  # it went out before, or somebody has written a newer one since
            return
        hidden, size = entry["there"] or (None, 0)
        staging = (
            session.copying(store.whole(hidden), size, path)
            if hidden
            else session.staging(Path(entry["file"]), path, token)
        )
        with staging as publish_it:

            def finish() -> None:
                with store.explaining():  # or another file's system would get the blame
                    publish_it(bool(entry["overwrite"] and session.item(path)))
                if hidden:
                    _remove(store, hidden)

            yield finish
