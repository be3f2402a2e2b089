import gzip
import json
import os
import subprocess
import sys
import time

import pytest
from test_dataset_crashes import each_kill

from siftwell import Dataset
from siftwell.api import dropzones
from siftwell.datasets import dropfolder


def new_zone(name="orders", **settings):
    Dataset(name).create().set_source("shop", external_label=f"{name}-in", **settings)
    return dropzones.every(dataset=name)[0].folder


@pytest.fixture
def zone(monkeypatch):
    monkeypatch.setenv("SIFTWELL_DROPZONE_SECONDS", "0")
    return new_zone()


def ids(name="orders"):
    return Dataset(name).read()["id"].to_pylist()


def test_files_become_batches_oldest_first_with_the_sources_settings(zone):
    Dataset("orders").set_source("shop", null_markers=["NA"])
    (zone.path / "z*.csv").write_text("id\n1\nNA\n")
    os.utime(zone.path / "z*.csv", (1, 1))
    (zone.path / "a.csv.gz").write_bytes(gzip.compress(b"id\n2\n"))
    for name in ("b.csv.part", ".hidden.csv", "~$book.xlsx"):
        (zone.path / name).write_text("id\n9\n")
    assert [(one.file, one.rows) for one in dropzones.scan()] == [("z*.csv", 2), ("a.csv.gz", 1)]
    rows = Dataset("orders").read(lineage=["file", "line"]).to_pylist()
    assert rows[2] == {"id": 2, "source_file": "orders-in/a.csv.gz", "source_line": 2}
    assert ids() == [1, None, 2] and not zone.arrivals() and (zone.path / "b.csv.part").exists()

    (zone.path / "sent twice.csv").write_text("id\n2\n")
    assert [(one.rows, one.error) for one in dropzones.scan()] == [(None, None)]
    assert ids() == [1, None, 2] and not dropzones.waiting()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells whether a file is open")
def test_a_file_waits_while_its_writer_has_it_open(monkeypatch):
    zone = new_zone()
    monkeypatch.setattr(dropfolder, "_CLOSED_SECONDS", 0)
    with (zone.path / "slow.csv").open("w") as writer:
        writer.write("id\n1\n")
        writer.flush()
        with monkeypatch.context() as later:
            later.setattr(time, "time", lambda now=time.time: now() + 3600)
            assert dropzones.scan() == []
        writer.write("2\n")
    assert dropzones.scan()[0].rows == 2


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_name_need_not_be_in_utf_8(zone):
    (zone.path / os.fsdecode(b"M\xe4rz.csv")).write_text("id\n1\n")
    assert [(one.file, one.rows) for one in dropzones.scan()] == [("M_rz.csv", 1)]


def test_a_file_waits_until_it_has_been_quiet(zone, monkeypatch):
    monkeypatch.setenv("SIFTWELL_DROPZONE_SECONDS", "600")
    (zone.path / "copied.csv").write_text("id\n1\n")
    os.utime(zone.path / "copied.csv", (1, 1))
    assert dropzones.scan() == []


def test_failed_files_are_set_aside_and_can_be_retried(zone, cli, tmp_path):
    (tmp_path / "private.csv").write_text("id\n7\n")
    for name, text in [("1.csv", "id\n1\n"), ("2.csv", "id,more\n2,x\n"), ("3.csv", "id\nsecret\n"), ("4.csv", "")]:
        (zone.path / name).write_text(text)
    (zone.path / "5.csv").symlink_to(tmp_path / "private.csv")
    (zone.path / "6.csv").write_text("id\n6\n")
    done = cli("dropzone", "scan", "--json")
    assert done.returncode == 1 and [one["rows"] for one in json.loads(done.stdout)] == [1, None, None, None, None, 1]
    reasons = {one.file: one.reason for one in zone.failures()}
    assert "'more'" in reasons["2.csv"] and "orders-in/3.csv, line 2" in reasons["3.csv"]
    assert reasons["4.csv"] == "orders-in/4.csv, line 1: The file is empty." and "link" in reasons["5.csv"]
    events = [event.details for event in Dataset("orders").events() if event.kind == "dataset.load_failed"]
    assert [event["file"] for event in events] == list(reasons) and "secret" not in str(events)

    (zone.path / "2.csv").write_text("id,more\n3,y\n")
    dropzones.scan()
    Dataset("orders").decide(accept=True)
    zone.retry("2.csv"), zone.retry("2-2.csv"), zone.discard("5.csv")
    dropzones.scan()
    assert ids() == [1, 6, 2, 3] and [one.file for one in zone.failures()] == ["3.csv", "4.csv"]


def test_the_folder_follows_its_label_and_is_never_inherited(zone):
    (zone.path / "mine.csv").write_text("id\n1\n")
    Dataset("orders").set_source("shop", external_label="renamed")
    assert dropzones.scan()[0].rows == 1 and not zone.path.exists()
    (zone.path.with_name("renamed") / "late.csv").write_text("id\n2\n")
    Dataset("orders").delete()
    Dataset("other").create().set_source("shop", external_label="renamed")
    assert dropzones.scan() == [] and list(dropfolder.root().glob("renamed.former-*/late.csv"))


def test_a_file_that_keeps_killing_its_loader_is_set_aside(zone):
    (zone.path / "huge.csv").write_text("id\n1\n")
    for _ in range(3):
        zone.claim().count_attempt()
    assert "cut short 3 times" in dropzones.scan()[0].error


def test_a_killed_scan_loads_the_file_once_even_if_its_batch_is_used_up(monkeypatch):
    monkeypatch.setenv("SIFTWELL_DROPZONE_SECONDS", "0")

    def prepare():
        (new_zone("d").path / "a.csv").write_text("id\n1\n")

    for _ in each_kill(prepare, dropzones.scan):
        orders = Dataset("d")
        used = [batch.number for batch in orders.batches()]
        orders.delete_batches(*used)
        dropzones.scan()
        assert len(used) + len(orders.batches()) == 1 and not dropzones.waiting()


@pytest.mark.service
def test_several_scanners_load_each_file_once(zone):
    for number in range(6):
        (zone.path / f"{number}.csv").write_text(f"id\n{number}\n")
    command = [sys.executable, "-m", "siftwell", "dropzone", "scan"]
    scanners = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for _ in range(3)]
    assert [scanner.wait() for scanner in scanners] == [0, 0, 0]
    assert ids() == list(range(6))
    assert not [event for event in Dataset("orders").events() if event.kind == "dataset.duplicate_skipped"]
