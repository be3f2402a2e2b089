"""Whether domains take e-mail: concurrent DNS look-ups, and a cache of their answers."""

from __future__ import annotations

import ipaddress
import sqlite3
import time
from collections.abc import Collection, Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from siftwell.errors import SiftwellError, WorkflowError, quoted
from siftwell.home import home

if TYPE_CHECKING:
    from dns.resolver import Resolver

_AT_ONCE = 32
_SAVE_EVERY = 500
_GIVE_UP_AFTER = 200  # failures in a row: the server is down, and each further try would wait in vain
_DAY = 86_400
_CACHE = "email-domains.sqlite"
_TABLE = """
    CREATE TABLE IF NOT EXISTS domains (
        server TEXT, domain TEXT, takes_mail INTEGER, checked_at REAL, PRIMARY KEY (server, domain)
    )
"""


class Server(NamedTuple):
    address: str
    port: int

    @classmethod
    def parse(cls, text: str) -> Server:
        """An IP address, perhaps with a port: `10.0.0.2`, `10.0.0.2:5353`, `[::1]:5353`."""
        address, port = text.strip(), "53"
        if address.count(":") == 1 or "]:" in address:
            address, _, port = address.rpartition(":")
        try:
            server = cls(str(ipaddress.ip_address(address.strip("[]"))), int(port))
        except ValueError:
            server = None
        if server is None or not 0 < server.port < 2**16:
            raise WorkflowError(f"{quoted(text)} is not an IP address.", "Write it like 10.0.0.2 or 10.0.0.2:5353.")
        return server


def is_disposable(domain: str) -> bool:
    from disposable_email_domains import blocklist

    labels = domain.split(".")
    return any(".".join(labels[start:]) in blocklist for start in range(len(labels) - 1))


def forget(domains: Collection[str]) -> None:
    if domains and (path := home() / _CACHE).exists():
        with closing(sqlite3.connect(path, timeout=30)) as cache, cache:
            cache.execute("PRAGMA secure_delete = ON")
            cache.execute(_TABLE)
            cache.executemany("DELETE FROM domains WHERE domain = ?", [(domain,) for domain in domains])


def take_mail(domains: Collection[str], server: Server | None, timeout: float, cache_days: float) -> dict[str, bool]:
    """The answer for each domain whose look-up did not fail. Without a server, the system's is asked."""
    path = home() / _CACHE
    asked = f"{server.address}:{server.port}" if server else ""  # two servers may know different domains
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=30)) as cache:
            cache.execute(_TABLE)
            fresh = "SELECT domain, takes_mail FROM domains WHERE server = ? AND checked_at > ?"
            known = dict(cache.execute(fresh, (asked, time.time() - cache_days * _DAY)))
            answers = {domain: bool(known[domain]) for domain in domains if domain in known}
            with closing(_look_up_all([name for name in domains if name not in known], server, timeout)) as found:
                while some := dict(islice(found, _SAVE_EVERY)):
                    answers |= some
                    with cache:
                        rows = [(asked, domain, answer, time.time()) for domain, answer in some.items()]
                        cache.executemany("REPLACE INTO domains VALUES (?, ?, ?, ?)", rows)
    except (OSError, sqlite3.Error) as error:
        hint = "It is safe to delete that file."
        raise SiftwellError(f"The cache of e-mail domains, {path}, cannot be used: {error}.", hint) from None
    return answers


def _look_up_all(domains: list[str], server: Server | None, timeout: float) -> Generator[tuple[str, bool], None, None]:
    if not domains:
        return
    resolver = _resolver(server, timeout)
    failures = 0
    pool = ThreadPoolExecutor(_AT_ONCE)
    try:
        for domain, answer in zip(domains, pool.map(lambda name: _look_up(name, resolver), domains), strict=True):
            failures = failures + 1 if answer is None else 0
            if answer is not None:
                yield domain, answer
            elif failures == _GIVE_UP_AFTER:
                return
    finally:
        pool.shutdown(cancel_futures=True)


def _resolver(server: Server | None, timeout: float) -> Resolver:
    from dns.resolver import NoResolverConfiguration, Resolver

    try:
        resolver = Resolver(configure=server is None)
    except NoResolverConfiguration:
        raise SiftwellError("This computer has no DNS server.", "Name one in `dns_server`.") from None
    if server:
        resolver.port, resolver.nameservers = server.port, [server.address]
    resolver.lifetime = timeout
    return resolver


def _look_up(domain: str, resolver: Resolver) -> bool | None:
    from dns.resolver import NXDOMAIN, NoAnswer
    from email_validator import EmailUndeliverableError
    from email_validator.deliverability import validate_email_deliverability

    try:
        return True if "mx" in validate_email_deliverability(domain, domain, dns_resolver=resolver) else None
    except EmailUndeliverableError as error:
        # The library raises this also for errors that say nothing about the domain.
        return False if isinstance(error.__cause__, NXDOMAIN | NoAnswer | None) else None
