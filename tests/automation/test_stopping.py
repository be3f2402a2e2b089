"""A worker that is stopped while a run is going."""

import logging
import threading
from types import SimpleNamespace

from siftwell.automation.queue import Queue


def test_a_turn_that_ends_after_the_queue_has_closed_is_not_logged_as_a_fault(caplog):
    began, may_end, threads = threading.Event(), threading.Event(), []

    def take_turn(attempt):
        threads.append(threading.current_thread())
        began.set()
        may_end.wait(30)

    queue = Queue("worker", take_turn)
    logging.getLogger("dbos").addHandler(caplog.handler)
    try:
        queue.set_limits({"default": None})
        queue.issue([SimpleNamespace(id=1, attempt=1, priority=50, queue="default")])
        assert began.wait(30)
        queue.close()
        may_end.set()
        threads[0].join(30)
    finally:
        logging.getLogger("dbos").removeHandler(caplog.handler)
    assert caplog.messages == []
