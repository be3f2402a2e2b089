"""Kafka. No offset is committed to the brokers: whoever reads keeps them, with what they have read."""

from __future__ import annotations

import logging
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, SecretStr, model_validator

from siftwell.connections.system import Entry, System, Text, installed
from siftwell.errors import did_you_mean, quoted

_AT_ONCE = 10_000
_POLL_SECONDS = 0.05
_log = logging.getLogger("siftwell.kafka")
_log.addHandler(logging.NullHandler())  # the library would print what it also reports


class Kafka(System):
    """A Kafka cluster, whose topics datasets can be loaded from."""

    title: ClassVar = "Kafka"
    holds: ClassVar = "topics"

    brokers: Annotated[str, Field(max_length=2000, pattern=r"^[\w.:\[\], -]+$")]
    """One or more HOST:PORT, with commas between them."""
    tls: bool = True
    """Whether the connection is encrypted, and the brokers' certificates are checked."""
    user: Text | None = None
    """The name to sign in with, if the cluster asks for one."""
    password: SecretStr | None = None
    """The user's password."""
    mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = "PLAIN"
    """How the cluster wants the password."""
    ca_certificate: Annotated[str, Field(max_length=100_000, json_schema_extra={"multiline": True})] | None = None
    """The PEM text of the authority that signed the brokers' certificates, if the machine does not know it."""

    @model_validator(mode="after")
    def _both_halves(self) -> Self:
        if bool(self.user) != bool(self.password):
            raise ValueError("Give both `user` and `password`, or neither")
        return self

    @property
    def address(self) -> str:
        return f"kafka://{self.brokers.partition(',')[0].strip()}"

    def test(self) -> str:
        return f"Connected to {self.address}. Topics: {len(self.browse())}."

    def browse(self, path: str = "") -> list[Entry]:
        with self._consumer() as consumer:
            names = consumer.list_topics(timeout=self.timeout).topics
        return [Entry(name, name, "topic") for name in sorted(names) if not name.startswith("__")]

    def messages(
        self, topic: str, offsets: dict[int, int], on_gap: Callable[[str], None] | None
    ) -> Generator[list[Any], None, None]:
        """From these offsets, or else a partition's oldest message, up to where each partition ends now.

        The offsets move past whatever has been given. Without `on_gap`, one that the topic lacks is an error.
        """
        with self._consumer() as consumer:
            from confluent_kafka import KafkaError, KafkaException, TopicPartition

            ends = self._ends(consumer, topic, offsets, on_gap)
            consumer.assign([TopicPartition(topic, part, offsets[part]) for part in ends])
            heard = time.monotonic()
            while ends:
                found = []
                for message in consumer.consume(_AT_ONCE, _POLL_SECONDS):
                    heard, part, error = time.monotonic(), message.partition(), message.error()
                    if error and error.code() != KafkaError._PARTITION_EOF:
                        raise KafkaException(error)
                    if part not in ends:
                        continue
                    if not error and message.offset() < ends[part]:
                        found.append(message)
                    # The end of a partition is past the markers of transactions, which are no messages.
                    offsets[part] = min(message.offset() + (0 if error else 1), ends[part])
                    if error or offsets[part] == ends[part]:
                        del ends[part]
                if found:
                    yield found
                    heard = time.monotonic()
                elif time.monotonic() - heard > self.timeout:
                    raise self.failure(f"It sent nothing for {self.timeout} s", retry=True)

    def _ends(
        self, consumer: Any, topic: str, offsets: dict[int, int], on_gap: Callable[[str], None] | None
    ) -> dict[int, int]:
        """Of the partitions that have something new."""
        from confluent_kafka import KafkaError, KafkaException, TopicPartition

        # Asked for one topic by name, some clusters create it.
        topics = consumer.list_topics(timeout=self.timeout).topics
        if topic not in topics:
            raise self.failure(f"There is no topic {quoted(topic)}", retry=False, hint=did_you_mean(topic, topics))
        if topics[topic].error:
            raise KafkaException(topics[topic].error)
        ends = {}
        for part in topics[topic].partitions:
            if not (span := consumer.get_watermark_offsets(TopicPartition(topic, part), timeout=self.timeout)):
                raise KafkaException(KafkaError(KafkaError._TIMED_OUT))
            first, end = span
            if not first <= (start := offsets.setdefault(part, first)) <= end:
                cause = "Messages were deleted unread" if start < first else "The topic was made anew"
                gap = f"{cause}: offset {start} is next, but partition {part} of {quoted(topic)} has {first} to {end}"
                if on_gap is None:
                    raise self.failure(gap, retry=False, hint="To go on from its oldest message, set `on_gap: go_on`.")
                on_gap(f"{gap}.")
                offsets[part] = first
            if offsets[part] < end:
                ends[part] = end
        return ends

    @contextmanager
    def _consumer(self) -> Iterator[Any]:
        with installed("kafka"):
            from confluent_kafka import Consumer, KafkaError, KafkaException

        troubles: list[Any] = []
        signing_in = {"sasl.mechanism": self.mechanism, "sasl.username": self.user}
        settings = {
            "bootstrap.servers": self.brokers,
            "security.protocol": ("sasl_" if self.user else "") + ("ssl" if self.tls else "plaintext"),
            **(signing_in | {"sasl.password": self.credentials()["password"]} if self.user else {}),
            **({"ssl.ca.pem": self.ca_certificate} if self.ca_certificate else {}),
            "group.id": "siftwell",  # the library wants one, though no group is joined
            "enable.auto.commit": False,
            "enable.auto.offset.store": False,
            "enable.partition.eof": True,
            "enable.metrics.push": False,
            "auto.offset.reset": "error",
            "isolation.level": "read_committed",
            "fetch.wait.max.ms": 50,
            "fetch.queue.backoff.ms": 10,
            "error_cb": troubles.append,
            "logger": _log,
        }
        lasting = (
            KafkaError._AUTHENTICATION,
            KafkaError._SSL,
            KafkaError._INVALID_ARG,
            KafkaError.TOPIC_AUTHORIZATION_FAILED,
        )
        try:
            with closing(Consumer(settings)) as consumer:
                try:
                    yield consumer
                except KafkaException:
                    consumer.poll(0)  # the reason for a time-out comes only this way
                    raise
        except KafkaException as failure:
            errors = [*(one for one in troubles if one.code() != KafkaError._ALL_BROKERS_DOWN), failure.args[0]]
            error = next((one for one in errors if one.code() in lasting), errors[0])
            raise self.failure(error.str(), retry=error.code() not in lasting) from None
