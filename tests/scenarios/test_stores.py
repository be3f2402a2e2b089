"""Files in and out of S3, Azure Blob Storage, SFTP and HDFS."""

import gzip
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from harness import write_workflow
from stores import HOST, SECRET, define, export, read, rows, run, unreliable

import siftwell
from siftwell import Dataset
from siftwell.connections.kinds import defined
from siftwell.connections.stores import parts
from siftwell.errors import ExternalError


@pytest.mark.parametrize("store", ["hdfs"], indirect=True)
def test_either_engine_reads_and_writes_them(store, engine):
    store.put("in.csv", "id\n2\n1\n")
    steps = {"rows": {"type": "source", "system": "files", "file": "in.csv"}, "out": export("out.jsonl")}
    siftwell.run(write_workflow(Path.cwd(), steps), engine=engine)
    assert store.get("out.jsonl") == b'{"id":2}\n{"id":1}\n'


def test_patterns_and_mistakes(store):
    for path, text in {"in/10.csv": "id\n10\n", "in/2.csv": "id\n2\n", "in/sub/3.csv": "other\n3\n"}.items():
        store.put(path, text)
    store.put("in/4.csv.part", "id\n4\n")
    store.put("in/5.csv.gz", gzip.compress(b"id\n5\n"))
    found = read("in/*", lineage=["file"])
    assert found["id"] == [2, 5, 10] and found["source_file"][0] == store.system.name_of("in/2.csv")
    for file, words in {
        "**/*.csv": f"{store.system.name_of('in/sub/3.csv')}: The columns differ",
        "in/22.csv": "Did you mean '2.csv'?",
        "nowhere/*.csv": "No file matches",
        "in/../../other.csv": "cannot be a path",
    }.items():
        with pytest.raises(siftwell.SiftwellError) as refusal:
            read(file)
        assert words in str(refusal.value)


def test_a_dataset_takes_each_file_once(store):
    orders = Dataset("orders").create(auto_tag=False)
    orders.set_source("shop", system="files", file="in/*.csv")
    store.put("in/a.csv", "id\n1\n")
    assert orders.refresh().outputs[0].rows == 1
    orders.delete_batches(1)
    assert not orders.refresh().outputs
    store.put("in/b.csv", "id\n2\n")
    orders.refresh()
    assert orders.read(lineage=["file"]).to_pylist() == [{"id": 2, "source_file": store.system.name_of("in/b.csv")}]


def test_nothing_shows_until_it_is_published_and_a_rival_is_not_replaced(store, monkeypatch):
    monkeypatch.setattr(parts, "_PART_BYTES", 5 << 20)
    Path("big").write_bytes(content := os.urandom(6 << 20))
    path = store.system.whole("t.bin")
    with (
        pytest.raises(ExternalError),
        store.system.connected() as session,
        session.staging(Path("big"), path, "first") as publish,
    ):
        assert not store.system.browse()
        store.put("t.bin", "rival")
        publish(False)
    assert store.names() == ["t.bin"] and store.get("t.bin") == b"rival"
    store.put("t.bin", content)
    assert store.get("t.bin") == content


def test_failures_say_whether_a_retry_can_help_and_change_nothing(store):
    def failure(call):
        with pytest.raises(ExternalError) as caught:
            call()
        assert SECRET.rstrip("=") not in str(caught.value) and wrong not in str(caught.value)
        return caught.value

    wrong = "d3Jvbmcga2V5"
    credential = {"s3": "secret_access_key", "azure": "account_key", "sftp": "password", "hdfs": "delegation_token"}
    settings = (
        store.settings | {credential[store.kind]: wrong} | ({"private_key": None} if store.kind == "sftp" else {})
    )
    assert not failure(defined(store.kind, settings).test).retry
    with socket.socket() as closed:
        closed.bind((HOST, 0))
        assert failure(defined(store.kind, store.through(closed.getsockname()[1])[0]).test).retry
    with socket.create_server((HOST, 0)) as silent:
        assert failure(defined(store.kind, store.through(silent.getsockname()[1])[0] | {"timeout": 1}).test).retry

    text = "id\n" + "".join(f"{number}\n" for number in range(100_000))
    store.put("big.csv", text)
    with unreliable(store, 200_000) as settings:
        define("flaky", store.kind, settings | {"timeout": 10})
        assert failure(lambda: read("big.csv", "flaky")).retry
        local = {"type": "export", "input": "rows", "file": "local.csv"}
        steps = {"rows": rows(text + "0\n"), "local": local, "good": export("good.csv")}
        assert failure(lambda: run(**steps, cut=export("big.csv", "flaky", overwrite=True))).retry
    assert [one.name for one in store.system.browse()] == ["big.csv"] and store.get("big.csv") == text.encode()
    assert not Path("local.csv").exists()


KILLED_ONCE_ALL_IS_READY = """
import os, signal, siftwell
from siftwell.runs import workspace

def complete(journal):
    os.kill(os.getpid(), signal.SIGKILL)

workspace._complete = complete
siftwell.run("flow.yaml")
"""


def test_a_killed_run_is_finished_by_the_next_and_not_undone(store):
    Path("rows.csv").write_text("id\n1\n")
    Dataset("orders").load("rows.csv")
    steps = {"rows": {"type": "source", "dataset": "orders", "batches": "unprocessed"}}
    flow = write_workflow(Path.cwd(), steps | {"out": export("t.csv", overwrite=True)})
    assert subprocess.run([sys.executable, "-c", KILLED_ONCE_ALL_IS_READY]).returncode == -signal.SIGKILL
    assert not store.system.browse()
    assert "Finished publishing" in siftwell.run(flow).notes[0].text
    assert store.names() == ["t.csv"] and store.get("t.csv") == b"id\n1\n"


@pytest.mark.service
def test_an_sftp_server_must_show_its_key(sftp_server):
    def said(host_key):
        with pytest.raises(ExternalError, match="will not help") as refusal:
            defined("sftp", sftp_server | {"host_key": host_key}).test()
        return str(refusal.value)

    public = Path(sftp_server["folder"]).with_name("host.pub")
    fingerprint = subprocess.check_output(["ssh-keygen", "-lf", public], text=True).split()[1]
    assert fingerprint in said(None) and "not the one" in said("SHA256:" + "A" * 43)
    assert "Connected" in defined("sftp", sftp_server | {"host_key": fingerprint}).test()


@pytest.mark.service
def test_the_machines_own_credentials_are_never_used(s3_server, azure_server, monkeypatch, tmp_path):
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "test")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", SECRET)
    monkeypatch.setenv("AZURE_STORAGE_KEY", SECRET)
    (tmp_path / "netrc").write_text(f"machine {HOST} login someone password else")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    assert "Connected" in defined("azure", azure_server).test()
    for kind, settings in [
        ("s3", s3_server | {"access_key_id": None, "secret_access_key": None}),
        ("azure", azure_server | {"account_key": None}),
    ]:
        with pytest.raises(ExternalError, match="Check the credentials"):
            defined(kind, settings).test()
