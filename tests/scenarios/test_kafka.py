"""Topics as sources of batches, on librdkafka's mock broker, which speaks the real protocol."""

import itertools
import signal
import socket
import subprocess
import sys
from decimal import Decimal

import pytest
from confluent_kafka import Producer
from stores import HOST, define

import siftwell
from siftwell import Dataset
from siftwell.api import intake
from siftwell.catalog import database
from siftwell.connections.kinds import defined
from siftwell.datasets import sources
from siftwell.errors import ExternalError

_numbers = itertools.count()


@pytest.fixture(scope="module")
def cluster():
    producer = Producer({"test.mock.num.brokers": 1, "log_level": 0})
    [broker] = producer.list_topics(timeout=60).brokers.values()
    assert broker.host == HOST
    return producer, {"brokers": f"{HOST}:{broker.port}", "tls": False}


@pytest.fixture
def send(cluster):
    """Sends to a new topic, which is the source of the dataset `orders`."""
    producer, topic = cluster[0], f"orders{next(_numbers)}"
    define("kafka", "kafka", cluster[1])
    Dataset("orders").create(auto_tag=False).set_source("stream", system="kafka", topic=topic)

    def sending(*values, partition=0):
        for value in values:
            producer.produce(topic, value, key="k", partition=partition, timestamp=1_700_000_000_500)
        assert producer.flush(60) == 0

    return sending


def ids():
    return Dataset("orders").read()["id"].to_pylist()


def test_each_message_is_loaded_once_and_exactly(send):
    orders = Dataset("orders")
    send('{"id": 1,\r\n "sum": 12345678901234567890.12}', '{"id": 2, "sum": null}')
    orders.refresh()
    first = orders.read().to_pylist()[0]
    assert (
        first["sum"] == Decimal("12345678901234567890.12") and str(first["kafka_time"]) == "2023-11-14 22:13:20.500000"
    )
    assert "nothing new" in orders.refresh().notes[-1].text
    send('{"id": 2, "sum": null}', partition=1)
    orders.refresh()
    assert ids() == [1, 2, 2] and len(orders.batches()) == 2


def test_a_refused_batch_leaves_the_offsets_where_they_were(send):
    orders = Dataset("orders")
    send('{"id": 1}')
    orders.refresh()
    send('{"id": 2, "more": 1}', "[not JSON", b'{"id": "\xff"}')
    with pytest.raises(siftwell.DataError, match="partition 0, offset 2"):
        orders.refresh()
    orders.set_source("stream", on_bad_message="skip")
    with pytest.raises(siftwell.SchemaChanged):
        orders.refresh()
    assert "Skipped 2 bad messages" in str(orders.refresh(accept=True).notes) and ids() == [1, 2]


def test_offsets_that_the_topic_lacks_are_not_passed_over_quietly(send):
    orders = Dataset("orders")
    send("plain words")
    orders.set_source("stream", messages="text")
    with database.writing() as db:
        sources.save(db, orders.info(), orders.sources()[0].but(position={"offsets": {"0": 7}}))
    with pytest.raises(ExternalError, match="offset 7 is next"):
        orders.refresh()
    orders.set_source("stream", on_gap="go_on")
    assert "made anew" in str(orders.refresh().notes) and orders.read()["value"].to_pylist() == ["plain words"]


KILLED = """
import os, signal, sys, siftwell
from siftwell.runs import refresh, workspace

module = {"_complete": workspace, "_record": refresh}[sys.argv[1]]
setattr(module, sys.argv[1], lambda *args: os.kill(os.getpid(), signal.SIGKILL))
siftwell.Dataset("orders").refresh()
"""


@pytest.mark.service
@pytest.mark.parametrize(("moment", "committed"), [("_complete", 0), ("_record", 1)])
def test_offsets_are_committed_with_the_batch(send, moment, committed):
    send('{"id": 1}')
    assert subprocess.run([sys.executable, "-c", KILLED, moment]).returncode == -signal.SIGKILL
    assert len(Dataset("orders").batches()) == committed
    send('{"id": 2}')
    Dataset("orders").refresh()
    assert ids() == [1, 2]


def test_a_source_with_a_pause_is_due_by_itself(catalog, send):
    send('{"id": 1}')
    assert intake.due() == []
    Dataset("orders").set_source("stream", refresh_seconds=600)
    [item] = intake.due()
    assert intake.take(item) and not intake.take(item) and intake.due() == [] and ids() == [1]


def test_a_wrong_topic_and_a_silent_broker(send):
    Dataset("orders").set_source("stream", topic="absent")
    with pytest.raises(ExternalError, match=r"There is no topic 'absent'.*will not help"):
        Dataset("orders").refresh()
    with socket.create_server((HOST, 0)) as silent, pytest.raises(ExternalError, match="may help"):
        defined("kafka", {"brokers": f"{HOST}:{silent.getsockname()[1]}", "tls": False, "timeout": 1}).test()
