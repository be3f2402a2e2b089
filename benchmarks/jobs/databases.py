"""The customers into and out of a PostgreSQL table with a primary key, on a server with its usual settings.

The upsert finds half of its rows in the table. It is held against psql's plain copy of all of them.
"""

import subprocess
from collections.abc import Iterator
from functools import partial

from benchmarks import postgres
from benchmarks.harness import HERE, Bench, Command, Job, script, siftwell

_TABLE = """
    CREATE TABLE customers (
        customer_id integer PRIMARY KEY, first_name text, last_name text, email text, phone text, street text,
        city text, postcode text, country varchar(30), birth_date date, signed_up_at timestamp,
        balance numeric(12, 2), segment text
    )
"""
_DIGEST = "SELECT count(*), sum(hashtext(customers::text)::bigint) FROM customers"
_LIMITS = {"insert": 1.5, "read": 1.5, "upsert": 3}
_OF_PANDAS = 0.2


def jobs(bench: Bench) -> Iterator[Job]:
    port = postgres.free_port()
    return (_job(bench, port, kind, peer) for peer in ("psql", "pandas") for kind in _LIMITS)


def _job(bench: Bench, port: int, kind: str, peer: str) -> Job:
    customers = bench.data / "customers.csv"
    files = {side: bench.out(side) / "customers.csv" if kind == "read" else customers for side in ("ours", "peer")}

    def url(database: str) -> str:
        return f"postgresql://{postgres.USER}@{postgres.HOST}:{port}/{database}"

    def psql(database: str, *commands: str) -> Command:
        options = ["-XqAt", "-v", "ON_ERROR_STOP=1", *(f"--command={command}" for command in commands)]
        return [postgres.program("psql"), *options, url(database)]

    def ask(database: str, *commands: str) -> bytes:
        return subprocess.check_output(psql(database, *commands))

    def prepare() -> None:
        bench.make_data()
        ask("postgres", "CREATE DATABASE ours", "CREATE DATABASE peer")
        for side in files:
            ask(side, _TABLE)
            if kind == "read":
                ask(side, f"\\copy customers FROM '{customers}' csv header", "VACUUM ANALYZE", "CHECKPOINT")

    def reset() -> None:
        half = f"\\copy customers FROM '{customers}' csv header WHERE customer_id % 2 = 0"
        for side in files if kind != "read" else ():
            upserts = kind == "upsert" and (side == "ours" or peer == "pandas")
            ask(side, "TRUNCATE customers", *([half, "VACUUM ANALYZE customers"] if upserts else []), "CHECKPOINT")

    def agree() -> None:
        if kind != "read":
            assert ask("ours", _DIGEST) == ask("peer", _DIGEST)
        elif peer == "psql":
            ours, theirs = (sorted(file.read_bytes().splitlines()) for file in files.values())
            assert ours == theirs  # psql's are in the order in which they are stored, ours in that of the key
        else:  # which writes 1.50 as 1.5
            assert len({file.read_bytes().count(b"\n") for file in files.values()}) == 1

    def theirs() -> Command:
        if peer == "pandas":
            return script(HERE / "peers" / "postgres_pandas.py", kind, files["peer"], url("peer"))
        return psql("peer", f"\\copy customers {'TO' if kind == 'read' else 'FROM'} '{files['peer']}' csv header")

    flow = HERE / "workflows" / ("from_database.yaml" if kind == "read" else "to_database.yaml")
    mode = ["--set", "mode=insert_or_update"] if kind == "upsert" else []
    ours = siftwell("run", flow, "--set", f"file={files['ours']}", "--set", f"database={url('ours')}", *mode)
    limit = _LIMITS[kind] if peer == "psql" else _OF_PANDAS
    server = partial(postgres.running, port)
    return Job(f"postgres, {peer}: {kind}", ours, limit, peer, theirs, agree, prepare, reset, server)
