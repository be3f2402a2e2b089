"""A stand-in for a Cassandra node: version 4 of its protocol, and just the CQL that the tests need.

The real driver talks to it, and does all encoding and paging. It keeps each value as the bytes that it was sent.
"""

import re
import socketserver
import struct
import threading
from contextlib import contextmanager

ERROR, STARTUP, READY, AUTHENTICATE = range(4)
OPTIONS, SUPPORTED, QUERY, RESULT, PREPARE, EXECUTE, REGISTER = range(5, 12)
AUTH_RESPONSE, AUTH_SUCCESS = 15, 16
TYPES = {"bigint": 2, "blob": 3, "boolean": 4, "decimal": 6, "double": 7, "float": 8, "int": 9, "timestamp": 11}
TYPES |= {"uuid": 12, "text": 13, "varint": 14, "inet": 16, "date": 17, "time": 18}
KEYSPACE, USER, PASSWORD = "shop", "siftwell", "hunter2"
NAME = r'"(?:[^"]|"")+"|\w+'


def short(data):
    data = data.encode() if isinstance(data, str) else data
    return struct.pack(">H", len(data)) + data


def cell(data):
    return struct.pack(">i", -1) if data is None else struct.pack(">i", len(data)) + data


def names(text):
    return [name.strip('"').replace('""', '"') for name in re.findall(NAME, text)]


def specs(columns):
    return short(KEYSPACE) + short("t") + b"".join(short(n) + struct.pack(">H", TYPES[type]) for n, type in columns)


def rows_result(columns, rows, more=None):
    head = struct.pack(">iii", 2, 1 if more is None else 3, len(columns)) + (b"" if more is None else cell(more))
    return head + specs(columns) + struct.pack(">i", len(rows)) + b"".join(cell(one) for row in rows for one in row)


class Invalid(Exception):
    pass


class Node:
    def __init__(self):
        self.tables, self.pages, self.lock = {}, 0, threading.Lock()  # name -> types, partition key, key, rows

    def table(self, text):
        *keyspace, name = names(text)
        if keyspace in (["system"], ["system_schema"]):
            return self.system(name)
        if name not in self.tables:
            raise Invalid(f"table {name} does not exist")
        return self.tables[name]

    def system(self, name):
        local = dict.fromkeys(["cluster_name", "data_center", "rack", "partitioner"], b"x")
        local |= {"key": b"local", "release_version": b"5.0.0", "host_id": bytes(16), "schema_version": bytes(16)}
        columns = [
            {
                "keyspace_name": KEYSPACE.encode(), "table_name": table.encode(), "column_name": column.encode(),
                "type": type.encode(), "position": struct.pack(">i", key.index(column) if column in key else -1),
                "kind": b"partition_key" if column in partition else b"clustering" if column in key else b"regular",
            }
            for table, (types, partition, key, _) in self.tables.items() for column, type in sorted(types.items())
        ]  # fmt: skip
        rows = {
            "local": [local],
            "keyspaces": [{"keyspace_name": one} for one in (KEYSPACE.encode(), b"system_auth")],
            "tables": [{"keyspace_name": KEYSPACE.encode(), "table_name": one.encode()} for one in self.tables],
            "columns": columns,
        }.get(name, [])
        return {"position": "int", "host_id": "uuid", "schema_version": "uuid"}, [], [], dict(enumerate(rows))

    def plan(self, cql):
        """The columns of its markers and of its result, and a function from their values to its rows."""
        if found := re.fullmatch(r"SELECT (.*?) FROM (\S+)(?: WHERE (.*?))?", cql.strip(), re.DOTALL):
            types, _, _, rows = self.table(found[2])
            wanted = names(found[1]) or list(next(iter(rows.values()), types))
            asked = names(" ".join(re.findall(rf"({NAME}) = \?", found[3] or "")))

            def select(values):
                chosen = (row for row in rows.values() if [row[name] for name in asked] == values)
                return [[row.get(name) for name in wanted] for row in chosen]

            return *([(name, types.get(name, "text")) for name in some] for some in (asked, wanted)), select
        if found := re.fullmatch(r"CREATE TABLE (\S+) \((.*), PRIMARY KEY \(\((.*?)\)(.*)\)\)", cql):
            words = names(found[2])
            made = dict(zip(words[::2], words[1::2], strict=True)), names(found[3]), names(found[3] + found[4]), {}
            return [], [], lambda _: self.tables.update({names(found[1])[-1]: made})
        if found := re.fullmatch(r"TRUNCATE (\S+)", cql):
            return [], [], lambda _: self.table(found[1])[3].clear()
        if not (found := re.match(r"(INSERT) INTO (\S+) \((.*?)\) VALUES|(UPDATE|DELETE FROM) (\S+)", cql)):
            raise Invalid(f"the stand-in does not know {cql}")
        types, _, key, rows = self.table(found[2] or found[5])
        given = names(found[3] or " ".join(re.findall(rf"({NAME}) = \?", cql)))

        def change(values):
            row = dict(zip(given, values, strict=True))
            place = tuple(row[name] for name in key)
            if applied := not cql.endswith("EXISTS") or (place in rows) != cql.endswith("NOT EXISTS"):
                rows[place] = rows.get(place, {}) | row
                if cql.startswith("DELETE"):
                    del rows[place]
            return [[bytes([applied])]] if cql.endswith("EXISTS") else None

        return [(name, types[name]) for name in given], [("[applied]", "boolean")], change

    def answer(self, opcode, body):
        if opcode == OPTIONS:
            lists = short("CQL_VERSION") + b"\0\1" + short("3.4.7") + short("COMPRESSION") + b"\0\0"
            return SUPPORTED, b"\0\2" + lists
        if opcode == STARTUP:
            return AUTHENTICATE, short("org.apache.cassandra.auth.PasswordAuthenticator")
        if opcode == AUTH_RESPONSE:
            right = body[4:] == f"\0{USER}\0{PASSWORD}".encode()
            return (AUTH_SUCCESS, cell(None)) if right else (ERROR, b"\0\0\1\0" + short("password is incorrect"))
        if opcode == REGISTER:
            return READY, b""
        width = 2 if opcode == EXECUTE else 4  # a prepared statement's id is its text
        end = width + int.from_bytes(body[:width])
        cql = body[width:end].decode()
        if cql.startswith("USE "):
            return RESULT, struct.pack(">i", 3) + short(KEYSPACE)
        markers, columns, run = self.plan(cql)
        if opcode == PREPARE:
            taken = struct.pack(">iii", 1, len(markers), 0) + specs(markers)
            return RESULT, struct.pack(">i", 4) + short(cql) + taken + struct.pack(">ii", 1, len(columns)) + specs(
                columns
            )
        values, size, start = parameters(body[end + 2 :])
        if (rows := run(values)) is None:
            return RESULT, struct.pack(">i", 1)
        self.pages += start > 0
        more = str(start + size).encode() if start + size < len(rows) else None
        return RESULT, rows_result(columns, rows[start : start + size], more)


def parameters(body):
    """The values, the page's size and its first row."""
    flags, at = body[0], 1

    def take(count):
        nonlocal at
        at += count
        return body[at - count : at]

    def value():
        size = int.from_bytes(take(4), signed=True)
        return None if size < 0 else take(size)

    values = [value() for _ in range(int.from_bytes(take(2)))] if flags & 1 else []
    size = int.from_bytes(take(4)) if flags & 4 else 1 << 30
    return values, size, int(value()) if flags & 8 else 0


@contextmanager
def running():
    """Gives the node and its port."""
    node = Node()

    class Connection(socketserver.StreamRequestHandler):
        disable_nagle_algorithm = True

        def handle(self):
            while len(head := self.rfile.read(9)) == 9:
                _, _, stream, opcode, size = struct.unpack(">BBhBi", head)
                body = self.rfile.read(size)
                try:
                    with node.lock:
                        opcode, body = node.answer(opcode, body)
                except Invalid as error:
                    opcode, body = ERROR, b"\0\0\x22\0" + short(str(error))
                self.wfile.write(struct.pack(">BBhBi", 0x84, 0, stream, opcode, len(body)) + body)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Connection) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield node, server.server_address[1]
        server.shutdown()
