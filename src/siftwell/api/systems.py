"""External systems: databases, stores of files and queues."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from siftwell.access import roles, systems, users
from siftwell.access.roles import Holder
from siftwell.access.systems import SystemInfo
from siftwell.access.tables import groups as group_table
from siftwell.catalog import database, names, spaces
from siftwell.connections import store
from siftwell.connections.kinds import defined
from siftwell.connections.system import Entry


@dataclass(frozen=True)
class System:
    """An external system in the environment of this space, or of SIFTWELL_SPACE."""

    name: str
    space: str | None = None

    @classmethod
    def all(cls, space: str | None = None) -> list[SystemInfo]:
        with database.reading() as db:
            return systems.usable(db, spaces.get(db, space), None)

    def info(self) -> SystemInfo:
        """Of its credentials, it has only the names."""
        with database.reading() as db:
            return systems.named(db, spaces.get(db, self.space), self.name)

    def create(self, kind: str, /, *, description: str = "", **settings: object) -> SystemInfo:
        given = defined(kind, settings)
        with database.writing() as db:
            return systems.create(db, spaces.get(db, self.space), self.name, description, kind, given)

    def edit(self, /, *, description: str | None = None, **settings: object) -> None:
        """None takes a setting away. To change where credentials go, give them again."""
        with database.writing() as db:
            system = self.info()
            given = store.changed(db, system, settings) if settings else None
            systems.change(db, spaces.get(db, self.space), system, description, given)

    def delete(self) -> None:
        with database.writing() as db:
            systems.remove(db, spaces.get(db, self.space), self.info())

    def test(self) -> str:
        """Sign in, and say what answered. An `ExternalError` has `retry`, which says whether that can help."""
        return store.revealed(self.space, self.name).test()

    def browse(self, path: str = "") -> list[Entry]:
        """The tables, folders or topics at the top, or at the `path` of an earlier entry."""
        return store.revealed(self.space, self.name).browse(path)

    def holders(self) -> list[Holder]:
        with database.reading() as db:
            return systems.holders(db, self.info())

    def grant(self, *, users: Iterable[str] = (), groups: Iterable[str] = ()) -> None:
        with database.writing():
            self._grant_to([*self.holders(), *_holders(users, groups)])

    def revoke(self, *, users: Iterable[str] = (), groups: Iterable[str] = ()) -> None:
        """The steps that they have saved stop working for others too."""
        with database.writing():
            gone = _holders(users, groups)
            self._grant_to([holder for holder in self.holders() if holder not in gone])

    def _grant_to(self, holders: list[Holder]) -> None:
        with database.writing() as db:
            systems.grant(db, spaces.get(db, self.space), self.info(), holders)


def _holders(user_names: Iterable[str], group_names: Iterable[str]) -> list[Holder]:
    with database.reading() as db:
        return [
            *(roles.holder(db, "user", users.named(db, name).id) for name in user_names),
            *(roles.holder(db, "group", names.get(db, group_table, "group", name).id) for name in group_names),
        ]
