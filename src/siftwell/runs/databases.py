"""The databases' part of publishing, which comes first.

A run's journal lists what goes to each database, and is marked before the first commit. It holds no credentials,
so only a later run of the same workflow can finish it. That asks each database's ledger what has arrived.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from siftwell.errors import SiftwellError
from siftwell.runs.journal import Journal
from siftwell.steps.context import Database, DatabaseTransaction


class Journaled(NamedTuple):
    key: str
    workflow: str
    account: str
    entries: list[dict[str, Any]]
    committed: bool


def journaled(journal: Journal) -> list[Journaled]:
    rows = journal.execute("SELECT * FROM databases ORDER BY rowid").fetchall()
    return [
        Journaled(key, flow, account, json.loads(entries), bool(done)) for key, flow, account, entries, done in rows
    ]


@dataclass
class _Sent:
    database: Database
    entries: list[Mapping[str, Any]] = field(default_factory=list)
    listeners: list[Callable[[Sequence[str]], None]] = field(default_factory=list)


class Databases:
    def __init__(self, journal: Journal, key: str, fence: Callable[[], None]) -> None:
        self._journal, self._key, self._fence = journal, key, fence
        self._fenced_off = False
        self._sent: dict[str, _Sent] = {}
        self._open: dict[str, DatabaseTransaction] = {}

    def __bool__(self) -> bool:
        return bool(self._sent)

    @property
    def are_atomic(self) -> bool:
        return all(transaction.atomic for transaction in self._open.values())

    def send(self, database: Database, entry: Mapping[str, Any], noted: Callable[[Sequence[str]], None]) -> None:
        sent = self._sent.setdefault(database.account, _Sent(database))
        sent.entries.append(entry)
        sent.listeners.append(noted)

    @contextmanager
    def prepared(self, flushing: Iterable[None]) -> Iterator[None]:
        """What is not committed inside is rolled back. The rows' files reach the disk while the databases work."""
        with ExitStack() as stack:
            for account, sent in self._sent.items():
                transaction = sent.database.begin(self._key, sent.entries, self._require_lease, resumed=False)
                stack.enter_context(closing(transaction)).prepare()
                self._open[account] = transaction
            list(flushing)
            # What is written only now may still be refused, and the others can then be rolled back.
            self._open = dict(sorted(self._open.items(), key=lambda item: item[1].atomic))
            yield

    def _require_lease(self) -> None:
        self._fenced_off = True
        self._fence()
        self._fenced_off = False

    def mark(self, workflow: str) -> None:
        rows = [(self._key, workflow, account, json.dumps(one.entries())) for account, one in self._open.items()]
        self._journal.executemany("INSERT INTO databases VALUES (?, ?, ?, ?, 0)", rows)

    def commit(self, give_up: Callable[[], None]) -> None:
        for number, (account, transaction) in enumerate(self._open.items()):
            try:
                transaction.commit()
            except SiftwellError as error:
                if self._fenced_off and (number or not transaction.atomic):
                    raise  # the attempt that now holds the lease finishes it
                if self._fenced_off or not (number or error.retry):
                    give_up()
                elif error.retry and not transaction.can_be_repeated:
                    problem = f"{error.message} Without a ledger, it is not known whether the rows arrived."
                    raise SiftwellError(problem, "Look in the table.", place=error.place) from None
                else:
                    done = "".join(f" {one} has its rows." for one in list(self._open)[:number])
                    error.message += f"{done} The next run of this workflow will finish publishing."
                raise
            _committed(self._journal, account)
            for listener, notes in zip(self._sent[account].listeners, transaction.notes, strict=True):
                listener(notes)

    def can_finish(self, earlier: Sequence[Journaled]) -> bool:
        return all(one.account in self._sent for one in earlier)

    def repeats(self, earlier: Sequence[Journaled]) -> bool:
        """Whether this run has the very rows that the earlier one had."""
        return len(earlier) == len(self._sent) and all(
            (sent := self._sent[one.account]).database.same_rows(one.entries, sent.entries) for one in earlier
        )

    def finish(self, journal: Journal, earlier: Sequence[Journaled]) -> bool:
        """Deliver what a dead run left, unless none of it went out."""
        if not (any(one.committed for one in earlier) or self._may_have_begun(earlier[0])):
            return False
        for one in earlier:
            if not one.committed:
                with closing(self._resumed(one)) as transaction:
                    transaction.prepare()
                    transaction.commit()
                _committed(journal, one.account)
        return True

    def _resumed(self, one: Journaled) -> DatabaseTransaction:
        return self._sent[one.account].database.begin(one.key, one.entries, self._fence, resumed=True)

    def _may_have_begun(self, one: Journaled) -> bool:
        with closing(self._resumed(one)) as transaction:
            return transaction.may_have_begun()


def _committed(journal: Journal, account: str) -> None:
    journal.execute("UPDATE databases SET committed = 1 WHERE account = ?", [account])
    journal.save()
