"""What the tests of unattended work share: small workflows, a mail server and a webhook on the loopback address."""

import email
import email.policy
import json
import socket
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

from aiosmtpd.controller import Controller

import siftwell
from siftwell.catalog import database, spaces, workflows


def publish(name, steps, /, **parameters):
    with database.writing() as db:
        workflows.save(db, spaces.get(db, None), name, json.dumps({"parameters": parameters, "steps": steps}))
    siftwell.Scheduler().publish(name)


def copying(source, target, **more):
    """Steps that move each new batch from one dataset to another."""
    return {
        "new": {"type": "source", "dataset": source, "batches": "unprocessed"},
        "kept": {"type": "snapshot", "input": "new", "dataset": target},
        **more,
    }


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it did not come about in time"
        time.sleep(0.05)
    return found


@contextmanager
def mail_server():
    """Gives its messages, and its `answers` to the next ones."""
    box = SimpleNamespace(messages=[], answers=[])

    class Handler:
        async def handle_DATA(self, server, session, envelope):
            if box.answers:
                return box.answers.pop(0)
            box.messages.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
            return "250 OK"

    with socket.create_server(("127.0.0.1", 0)) as probe:
        box.port = probe.getsockname()[1]
    server = Controller(Handler(), hostname="127.0.0.1", port=box.port, server_hostname="localhost", ready_timeout=60)
    server.start()
    try:
        yield box
    finally:
        server.stop()


@contextmanager
def webhook():
    """Gives its calls, each as headers and body, and its `answers` to the next ones."""
    hook = SimpleNamespace(calls=[], answers=[])

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            length = int(self.headers["content-length"])
            if len(body := self.rfile.read(length)) == length:
                hook.calls.append((dict(self.headers), body))
            self.send_response(hook.answers.pop(0) if hook.answers else 200)
            self.send_header("Location", hook.url)
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        hook.url = f"http://127.0.0.1:{server.server_port}/token-in-path"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield hook
        finally:
            server.shutdown()
