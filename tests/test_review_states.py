"""Any sequence of actions by any roles does to a set what the tables in docs/review.md say, and nothing else."""

import datetime as dt
import itertools
import random
from collections import Counter
from dataclasses import dataclass, field

import hypothesis
import pyarrow as pa
import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test
from reviewing import add_users

from siftwell import ReviewSet
from siftwell.access.refusals import Conflict, Forbidden, NotFound
from siftwell.catalog import database, spaces
from siftwell.review import arriving, lifecycle, sets, storage
from siftwell.review.checking import Check, Input, Judge, Rulebook

RANKS = {"nobody": -1, "reader": 0, "editor": 1, "approver": 2, "admin": 3}
MOVES = {
    "mark_edited": ("editor", {"new": "edited"}),
    "mark_new": ("editor", {"edited": "new"}),
    "approve": ("approver", {"new": "approved", "edited": "approved"}),
    "unapprove": ("approver", {"approved": "edited"}),
    "delete": ("editor", {"new": "new", "edited": "edited"}),
    "restore": ("editor", {"new": "new", "edited": "edited"}),
}
SENT = {1: "5", 2: "-5", 3: "7"}
BOOK = Rulebook(
    inputs=[Input(name="id", column=1, kind="loaded"), Input(name="amount", column=2, kind="loaded")],
    checks=[Check(name="positive", message="", columns=["amount"], settings="judged by the test")],
)
JUDGE = Judge(lambda book, checks, types, rows: [[int(row[2]) <= 0 for row in rows]])

serials = itertools.count()


@dataclass
class Row:
    sent: str
    amount: str
    status: str = "new"
    deleted: bool = False
    editors: set = field(default_factory=set)
    version: int = 0
    events: int = 1


class Reviewing(RuleBasedStateMachine):
    seen = set()  # noqa: RUF012

    @initialize(seed=st.integers(0, 2**32))
    def create(self, seed):
        self.chance, own_approval = random.Random(seed), bool(seed % 2)
        self.set = ReviewSet(f"set{next(serials)}")
        self.set.create({"id": "integer", "amount": "integer"}, key=["id"], own_approval=own_approval)
        for name in sets.ROLES:
            self.set.assign(name, name)
        self.own_approval, self.disabled, self.purged = own_approval, False, set()
        self.rows = {id: Row(amount, amount) for id, amount in SENT.items()}
        self.send()
        self.look()

    def attempt(self, what, user, least, allowed, call, *, even_disabled=False):
        """Whether it was done. Otherwise it must have been refused for the right reason."""
        refusal = None if allowed is True else allowed or Conflict
        refusal = Conflict if self.disabled and not even_disabled else refusal
        refusal = NotFound if user == "nobody" else Forbidden if RANKS[user] < RANKS[least] else refusal
        self.seen.add((what, refusal is None))
        if refusal is None:
            call(ReviewSet(self.set.name, user=user))
            return True
        with pytest.raises(refusal):
            call(ReviewSet(self.set.name, user=user))
        return False

    @rule(seed=st.integers(0, 2**32))
    def step(self, seed):
        """One rule with weights, since a row gets far only if most steps are allowed ones."""
        self.chance.seed(self.chance.random() + seed)
        pick, coin = self.chance.choice, self.chance.random() < 0.7
        user, id = pick(["admin"] * 4 + ["approver"] * 4 + ["editor", "editor", "reader", "nobody"]), pick([*SENT])
        which = pick([{id}, {id}, {id}, {id, pick([*SENT])}, pick(["new", "edited", "approved"])])
        steps = {
            lambda: self.act(user, pick([*MOVES]), which, "It is so." if coin else None): 14,
            lambda: self.edit(user, id, pick(["5", "-5", "9"]), stale=not coin): 5,
            lambda: self.commit(id, fresh=coin): 2,
            lambda: self.purge(31 if coin else 29): 1,
            lambda: self.disable(user, not self.disabled): 30 if self.disabled else 1,
            lambda: self.resign(user): 0.5,
            self.send: 1,
            self.look: 1,
        }
        self.chance.choices([*steps], steps.values())[0]()

    def info(self, db):
        return sets.find(db, spaces.get(db, None), self.set.name)

    def send(self):
        keys, amounts = pa.array(list(map(str, SENT))), pa.array(SENT.values())
        failed = pa.array(["positive" if int(amount) <= 0 else None for amount in SENT.values()])
        with database.writing() as db:
            arriving.arrive(
                db,
                self.info(db),
                "a run",
                arriving.Arrivals(keys, {1: keys, 2: amounts}, failed, BOOK),
                JUDGE,
                {},
                passed_on=False,
            )

    def look(self):
        if not self.disabled:
            self.shown = {row.id: (row, self.rows[row.id].version) for row in self.set.rows()}

    def edit(self, user, id, amount, stale):
        row, (shown, version) = self.rows.get(id), self.shown.get(id, (id, None))
        allowed = row and row.status in ("new", "edited") and not row.deleted and (not stale or version == row.version)
        edit = lambda one: one.edit(shown if stale else id, {"amount": amount})  # noqa: E731
        if self.attempt("edit", user, "editor", allowed if row else NotFound, edit) and amount != row.amount:
            row.amount, row.editors = amount, (row.editors | {user} if amount != row.sent else set())
            row.version, row.events = row.version + 1, row.events + 1

    def act(self, user, action, which, reason):
        least, moves = MOVES[action]
        by_filter = isinstance(which, str)
        rows = [row for id, row in self.rows.items() if (row.status == which if by_filter else id in which)]

        def may(row):
            if action == "approve":
                sound = reason or row.deleted or int(row.amount) > 0
                return row.status in moves and sound and (self.own_approval or user not in row.editors)
            return row.status in moves and {"delete": not row.deleted, "restore": row.deleted}.get(action, True)

        allowed = NotFound if not by_filter and which & self.purged else all(map(may, rows))
        selection = {"statuses": [which]} if by_filter else which
        if self.attempt(action, user, least, allowed, lambda one: one.act(action, selection, reason)):
            for row in rows:
                row.status, row.version, row.events = moves[row.status], row.version + 1, row.events + 1
                row.deleted = {"delete": True, "restore": False}.get(action, row.deleted)
                row.editors |= {user} if action == "delete" else set()

    def commit(self, id, fresh):
        if fresh:
            self.look()
        if self.disabled or id not in self.shown:
            return
        (shown, version), row = self.shown[id], self.rows.get(id)

        def commit(_):
            with database.writing() as db:
                lifecycle.commit(db, self.info(db), "a run", {id: shown.version}, skip_changed=False)

        if self.attempt(
            "commit", "admin", "admin", bool(row) and (row.status, row.version) == ("approved", version), commit
        ):
            row.status, row.version, row.events = "committed", row.version + 1, row.events + 1

    def purge(self, days):
        due = {id for id, row in self.rows.items() if row.status == "committed" and days > 30 and not self.disabled}
        with database.reading() as db:
            info = self.info(db)
        assert lifecycle.purge(database.now() + dt.timedelta(days), info) == len(due)
        self.purged |= due
        self.rows = {id: row for id, row in self.rows.items() if id not in due}

    def disable(self, user, disabled):
        if self.attempt("disable", user, "admin", True, lambda one: one.disable(disabled), even_disabled=True):
            self.disabled = disabled

    def resign(self, user):
        self.attempt("resign", user, "admin", Forbidden, lambda one: one.assign("admin", "editor"), even_disabled=True)

    @invariant()
    def the_set_is_as_expected(self):
        if self.disabled:
            self.attempt("read", "reader", "reader", True, lambda one: one.rows())
            return
        with database.reading() as db:
            info = self.info(db)
            rows = storage.fetch(db, info)
        found = {row.id: (row.status, row.deleted, bool(row.problems), row.cells[2]) for row in rows}
        assert found == {
            id: (one.status, one.deleted, int(one.amount) <= 0, one.amount) for id, one in self.rows.items()
        }
        assert info.counts == Counter(state[:3] for state in found.values())

    def teardown(self):
        if hasattr(self, "rows"):
            self.set.disable(False)
            assert {id: len(self.set.history(id)) for id in self.rows} == {
                id: row.events for id, row in self.rows.items()
            }
            self.set.drop()


def test_roles_and_transitions(catalog, monkeypatch):
    monkeypatch.setattr("siftwell.api.review._JUDGE", JUDGE)
    add_users(*RANKS)
    Reviewing.seen.clear()
    quick = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
    outcomes = {(action, done) for action in [*MOVES, "edit", "commit"] for done in (True, False)}
    # What a seed gives depends on the modules that are loaded, so go on until every outcome has been met.
    for number in range(20):
        machine = hypothesis.seed(number)(Reviewing)
        run_state_machine_as_test(machine, settings=settings(max_examples=5, stateful_step_count=50, **quick))
        if outcomes <= Reviewing.seen:
            break
    assert outcomes <= Reviewing.seen
