"""Servers that hold files, on the loopback address and with made-up keys. HDFS is a stand-in; the others are real."""

import base64
import getpass
import itertools
import json
import os
import shutil
import socket
import subprocess
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit

import pytest
from harness import write_workflow

import siftwell
from siftwell.connections.kinds import defined

HOST = "127.0.0.1"
SECRET = base64.b64encode(b"made up, and no secret").decode()
_numbers = itertools.count()


def define(name, kind, settings):
    siftwell.System(name).create(kind, **settings)
    return defined(kind, settings)


def free_ports(count):
    with ExitStack() as held:
        return [held.enter_context(socket.create_server((HOST, 0))).getsockname()[1] for _ in range(count)]


@contextmanager
def running(program, *arguments, **options):
    """Gives a function that repeats a call until the server is ready for it."""
    path = shutil.which(program, path=f"{os.environ['PATH']}:/usr/sbin")
    assert path, f"{program} is not installed"
    quietly = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    server = subprocess.Popen([path, *map(str, arguments)], **quietly, **options)

    def once_ready(call):
        deadline = time.monotonic() + 120
        while True:
            try:
                return call()
            except Exception:
                if server.poll() is not None or time.monotonic() > deadline:
                    raise
                time.sleep(0.3)

    try:
        yield once_ready
    finally:
        server.kill()  # SeaweedFS takes half a minute to stop politely
        server.wait()


@pytest.fixture(scope="session")
def s3_server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("s3")
    keys = {"name": "test", "credentials": [{"accessKey": "test", "secretKey": SECRET}], "actions": ["Admin"]}
    (folder / "keys.json").write_text(json.dumps({"identities": [keys]}))
    listeners = [f"{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")]
    ports = dict(zip(listeners, free_ports(len(listeners)), strict=True))
    options = {"dir": folder, "ip": HOST, "ip.bind": HOST, "s3.config": folder / "keys.json", "s3.port.iceberg": 0}
    options |= {
        "master.telemetry": "false",
        "master.peers": "none",
        "master.volumeSizeLimitMB": 64,
        "volume.max": 100,
        **ports,
    }
    flags = [f"-{name}={value}" for name, value in options.items()]
    settings = {"bucket": "data", "endpoint": f"http://{HOST}:{ports['s3.port']}"}
    settings |= {"access_key_id": "test", "secret_access_key": SECRET}

    def create():
        with defined("s3", settings).connected() as session:
            with suppress(session._client.exceptions.BucketAlreadyOwnedByYou):
                session._client.create_bucket(Bucket="data")
            with session.staging(folder / "keys.json", "ready", "test") as publish:  # the first one takes 15 s
                publish(True)

    with running("weed", "server", "-s3", *flags, cwd=folder) as once_ready:
        once_ready(create)
        yield settings


@pytest.fixture
def shared_storage(s3_server, postgres, monkeypatch):
    """An installation with an empty folder on the object store, and an empty catalog on PostgreSQL."""
    settings = {"SIFTWELL_STORAGE": f"s3://data/installation-{next(_numbers)}", "SIFTWELL_CATALOG": postgres()}
    settings |= {
        "AWS_ENDPOINT_URL": s3_server["endpoint"],
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": SECRET,
    }
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    return settings


@pytest.fixture(scope="session")
def azure_server(tmp_path_factory):
    [port] = free_ports(1)
    flags = ["--blobHost", HOST, "--blobPort", port, "--inMemoryPersistence", "--disableTelemetry", "--silent"]
    settings = {"account": "test", "container": "data", "account_key": SECRET, "endpoint": f"http://{HOST}:{port}/test"}
    place = {"cwd": tmp_path_factory.mktemp("azure"), "env": os.environ | {"AZURITE_ACCOUNTS": f"test:{SECRET}"}}

    def create():
        with defined("azure", settings).connected() as session:
            session._client.create_container()

    with running("azurite-blob", *flags, "--skipApiVersionCheck", **place) as once_ready:
        once_ready(create)
        yield settings


@pytest.fixture(scope="session")
def sftp_server(tmp_path_factory):
    folder, [port] = tmp_path_factory.mktemp("sftp"), free_ports(1)
    for name, kind, passphrase in [("host", "ed25519", ""), ("second", "ecdsa", ""), ("user", "ecdsa", "open sesame")]:
        subprocess.run(["ssh-keygen", "-q", "-t", kind, "-a", "1", "-N", passphrase, "-f", folder / name], check=True)
    (folder / "sshd.conf").write_text(
        f"ListenAddress {HOST}:{port}\nHostKey {folder}/host\nHostKey {folder}/second\nPidFile none\nStrictModes no\n"
        f"AuthorizedKeysFile {folder}/user.pub\nPasswordAuthentication no\nKbdInteractiveAuthentication no\n"
        "DisableForwarding yes\nSubsystem sftp internal-sftp\nForceCommand internal-sftp\n"
    )
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)
    (folder / "data").mkdir()
    settings = {"host": HOST, "port": port, "user": getpass.getuser(), "folder": str(folder / "data")}
    settings |= {"host_key": (folder / "second.pub").read_text(), "private_key": (folder / "user").read_text()}
    settings |= {"passphrase": "open sesame"}
    with running("sshd", "-D", "-e", "-f", folder / "sshd.conf") as once_ready:
        once_ready(defined("sftp", settings).test)
        yield settings


class _WebHdfs(BaseHTTPRequestHandler):
    """The operations that Siftwell uses, as Hadoop's manual describes them, over a local folder."""

    def log_message(self, *args):
        pass

    def _reply(self, status, body=b"", **headers):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def _fail(self, status, kind, message):
        self._reply(status, {"RemoteException": {"exception": kind, "message": message}})

    def _answer(self):
        url = urlsplit(self.path)
        asked, path = dict(parse_qsl(url.query)), self.server.root / unquote(url.path).removeprefix("/webhdfs/v1/")
        operation = f"{self.command} {asked['op']}"

        def status(one, suffix):
            facts = {"length": one.stat().st_size, "modificationTime": one.stat().st_mtime_ns // 10**6}
            return {"pathSuffix": suffix, "type": "DIRECTORY" if one.is_dir() else "FILE", **facts}

        if asked.get("delegation") != SECRET:
            return self._fail(403, "InvalidToken", "The token cannot be found in the cache")
        if self.command == "GET" and not path.exists():
            return self._fail(404, "FileNotFoundException", "File does not exist")
        if asked["op"] in ("OPEN", "CREATE") and "datanode" not in asked:
            return self._reply(307, Location=f"http://{self.headers['Host']}{self.path}&datanode=1")
        match operation:
            case "GET GETFILESTATUS":
                return self._reply(200, {"FileStatus": status(path, "")})
            case "GET LISTSTATUS":
                listed = [status(one, one.name) for one in path.iterdir()] if path.is_dir() else [status(path, "")]
                return self._reply(200, {"FileStatuses": {"FileStatus": listed}})
            case "GET OPEN":
                return self._reply(200, path.read_bytes())
            case "PUT CREATE":
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(self.rfile.read(int(self.headers.get("Content-Length", 0))))
                return self._reply(201)
            case "PUT RENAME":
                target = self.server.root / asked["destination"].lstrip("/")
                if done := "renameoptions" in asked or not target.exists():
                    path.replace(target)
                return self._reply(200, b"" if "renameoptions" in asked else {"boolean": done})
            case "DELETE DELETE":
                path.unlink(missing_ok=True)
                return self._reply(200, {"boolean": True})
        return self._fail(400, "IllegalArgumentException", "Invalid value for webhdfs parameter")

    do_GET = do_PUT = do_DELETE = _answer


@pytest.fixture(scope="session")
def hdfs_server(tmp_path_factory):
    with ThreadingHTTPServer((HOST, 0), _WebHdfs) as server:
        server.root = tmp_path_factory.mktemp("hdfs")
        server.handle_error = lambda *args: None  # some tests cut the connection
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield {"url": f"http://{HOST}:{server.server_port}", "delegation_token": SECRET}
        server.shutdown()


class Store:
    """An external system, in a folder that no other test uses."""

    def __init__(self, kind, settings, name="files"):
        self.kind = kind
        self.settings = settings | {"folder": f"{settings.get('folder', '')}/test {next(_numbers)}"}
        self.system = define(name, kind, self.settings)

    def put(self, path, content):
        (local := Path("to send")).write_bytes(content if isinstance(content, bytes) else content.encode())
        whole = self.system.whole(path)
        with self.system.connected() as session, session.staging(local, whole, "test") as publish:
            publish(bool(session.item(whole)))

    def get(self, path):
        with self.system.connected() as session:
            session.download(self.system.whole(path), Path("received"))
        return Path("received").read_bytes()

    def names(self, path=""):
        """Hidden ones too."""
        with self.system.connected() as session:
            return sorted(item.name for item in session.items(self.system.whole(path)))

    def through(self, port):
        """The settings, with another port of this machine in place of the server's, and the server's own port."""
        if self.kind == "sftp":
            return self.settings | {"port": port}, self.settings["port"]
        name = "url" if self.kind == "hdfs" else "endpoint"
        own = urlsplit(self.settings[name]).port
        return self.settings | {name: self.settings[name].replace(f":{own}", f":{port}")}, own


@pytest.fixture(params=["hdfs", *(pytest.param(kind, marks=pytest.mark.service) for kind in ("s3", "azure", "sftp"))])
def store(request, folder, monkeypatch):
    monkeypatch.setattr("siftwell.steps.io._remote_files._WATCH_SECONDS", 0)
    return Store(request.param, request.getfixturevalue(f"{request.param}_server"))


@contextmanager
def unreliable(store, most_bytes):
    """Gives the settings for a relay to the store, which cuts each connection once it has carried so much."""

    def carry(source, target):
        left = most_bytes
        with suppress(OSError):
            while left > 0 and (data := source.recv(min(left, 65536))):
                target.sendall(data)
                left -= len(data)
        for end in (source, target):
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)
        source.close()

    def serve():
        with suppress(OSError):
            while True:
                ends = listener.accept()[0], socket.create_connection((HOST, own))
                for pair in (ends, ends[::-1]):
                    threading.Thread(target=carry, args=pair, daemon=True).start()

    with socket.create_server((HOST, 0)) as listener:
        settings, own = store.through(listener.getsockname()[1])
        threading.Thread(target=serve, daemon=True).start()
        yield settings
        listener.shutdown(socket.SHUT_RDWR)


def run(outputs=(), **steps):
    return siftwell.run(write_workflow(Path.cwd(), steps), outputs=outputs)


def read(file, system="files", **settings):
    return run(["it"], it={"type": "source", "system": system, "file": file, **settings}).to_arrow("it").to_pydict()


def export(file, system="files", **settings):
    return {"type": "export", "input": "rows", "system": system, "file": file, **settings}


def rows(text="id\n1\n"):
    Path("rows.csv").write_text(text)
    return {"type": "source", "file": "rows.csv"}
