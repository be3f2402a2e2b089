"""How `find_duplicates` loads a store. The store changes only when the run publishes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from siftwell.engines import Answer
from siftwell.errors import DataError, WorkflowError, quoted
from siftwell.matching.identities import Identities
from siftwell.matching.matcher import Matched
from siftwell.matching.store import keeping, loading
from siftwell.matching.store.contents import arrivals
from siftwell.sql.planner import Query
from siftwell.sql.relation import loosely
from siftwell.steps.context import Context, Outbox
from siftwell.steps.findings import Findings, Written
from siftwell.steps.identity._rows import Staged


@dataclass(frozen=True)
class Loading:
    seen: keeping.Seen
    load: loading.Load
    matched: Matched

    @property
    def claim(self) -> tuple[str, str]:
        return keeping.KIND, f"{self.seen.space}/{loosely(self.seen.name)}"

    def check(self, check_file: Callable[[Path, bool], None]) -> None:
        """Only the rows could stop it."""

    def queries(self, outbox: Outbox) -> Sequence[Query]:
        return []

    def finish(self, step: str, answers: Sequence[Answer], outbox: Outbox, findings: Findings) -> None:
        if len(self.load.written) or self.load.learned:
            entry = keeping.prepared(self.seen, self.load.revision, outbox.outgoing_file(), "loaded")
            outbox.send(keeping.PUBLISHER, entry, lambda _: None)
        findings.outputs.append(Written(step, f"{keeping.KIND} {quoted(self.seen.name)}", len(self.load.written)))


def load(
    context: Context,
    seen: keeping.Seen,
    rows: Staged,
    identities: Identities,
    learning: loading.Learning,
    prefix: str,
) -> Loading:
    has_sources = identities.sources is not None
    if seen.contents and seen.contents.has_sources != has_sources:
        by, hint = ("their ids alone", "Leave out `source`.") if has_sources else ("source and id", "Set `source`.")
        raise WorkflowError(f"The store {quoted(seen.name)} knows its records by {by}.", hint)
    if not rows.count and not seen.contents and not learning.like:
        raise DataError("There are no rows, so the new store has nothing to learn from.")
    arriving = arrivals(rows.cells(), rows.respelled(), identities)
    done = loading.loaded(seen.contents or loading.empty(has_sources), arriving, learning)
    return Loading(seen, done, loading.reported(done, context.connected_ports(), prefix))
