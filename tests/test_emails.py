"""Formats against email-validator, and the domain level against DNS servers started here on 127.0.0.1."""

import contextlib
import csv
import io
import random
import shutil
import socket
import socketserver
import subprocess
import threading
import time

import dns.exception
import dns.message
import dns.query
import dns.rcode
import dns.rrset
import pyarrow
import pytest
from conftest import SHARED
from email_validator import EmailNotValidError, validate_email
from harness import run_steps, write_sources, write_workflow
from pyarrow import parquet

import siftwell
from siftwell.contacts import domains
from siftwell.contacts.emails import standard_email
from siftwell.engines.duckdb import DuckDBEngine
from siftwell.sql.expr import Constant

FAILED = "Failed to perform DNS lookup"
ZONE = {
    "good.example.com": {"MX": "10 mx.good.example.com."},
    "xn--bcher-kva.example.com": {"MX": "10 mx.good.example.com."},
    "mailinator.com": {"MX": "10 mx.good.example.com."},
    "nomail.example.com": {"MX": "0 ."},
    "empty.example.com": {},
    "private.example.com": {"A": "127.0.0.1"},
}


def formats(folder, texts, engine="duckdb"):
    parquet.write_table(pyarrow.table({"email": texts}), folder / "in.parquet")
    steps = {
        "in": {"type": "source", "file": "in.parquet"},
        "it": {"type": "validate_emails", "input": "in", "column": "email"},
        "out": {"type": "export", "input": "it", "file": "out.parquet"},
    }
    siftwell.run(write_workflow(folder, steps), engine=engine)
    return dict(zip(texts, parquet.read_table(folder / "out.parquet")["email_valid"].to_pylist(), strict=True))


def test_public_syntax_cases(folder):
    path = SHARED / "data" / "contacts" / "email_syntax.csv"
    if not path.exists():
        pytest.skip("the public data is absent")
    controls = {0x2400 + code: code for code in range(32)}
    rows = [row for row in csv.DictReader(io.StringIO(path.read_text("utf-8"))) if row["expected"] != "policy"]
    expected = {row["address"].translate(controls): row["expected"] == "valid" for row in rows if row["address"]}
    assert len(expected) > 80
    assert formats(folder, list(expected)) == expected


def test_the_patterns_agree_with_the_library(folder, engine):
    def well_formed(text):
        try:
            return bool(validate_email(text, strict=True, check_deliverability=False))
        except EmailNotValidError:
            return False

    dice = random.Random(1)
    pieces = [*".@-_+ ,\"'<>()[]\\\n\t7Aéß。＠", "--", "xn--", ".test", ".Local", "x" * 40, "a." * 3000]
    texts = set()
    for _ in range(4000):
        parts = ["ann", ".", "lee", "@", "mail", ".", "example", ".", "com"]
        for _ in range(dice.randrange(4)):
            at = dice.randrange(len(parts) + 1)
            parts[at : at + dice.randrange(2)] = dice.choices(pieces, k=dice.randrange(3))
        texts.add("".join(parts))
    expected = {text: well_formed(text) for text in sorted(texts)}
    assert 200 < sum(expected.values()) < len(expected) - 200
    assert formats(folder, list(expected), engine) == expected


class _Answering(socketserver.BaseRequestHandler):
    def handle(self):
        data, channel = self.request
        query = dns.message.from_wire(data)
        question, reply = query.question[0], dns.message.make_response(query)
        name = question.name.to_text(omit_final_dot=True)
        self.server.asked.append(name)
        self.server.before_answering()
        if name.startswith("silent"):
            return
        if name.startswith("broken") or self.server.broken:
            reply.set_rcode(dns.rcode.SERVFAIL)
        elif name not in ZONE:
            reply.set_rcode(dns.rcode.NXDOMAIN)
        elif record := ZONE[name].get(question.rdtype.name):
            reply.answer.append(dns.rrset.from_text(question.name, 60, "IN", question.rdtype, record))
        channel.sendto(reply.to_wire(), self.client_address)


@pytest.fixture
def server():
    with socketserver.ThreadingUDPServer(("127.0.0.1", 0), _Answering) as server:
        server.asked, server.broken, server.before_answering = [], False, lambda: None
        server.name = f"127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def domain_steps(folder, dns_server, emails, **settings):
    steps = write_sources(folder, {"in": "id,email\n" + "".join(f"1,{email}\n" for email in emails)})
    step = {"type": "validate_emails", "input": "in", "column": "email", "level": "domain", "dns_server": dns_server}
    return steps | {"it": step | settings}


def outcomes(folder, dns_server, emails, engine="duckdb", **settings):
    result, texts = run_steps(folder, domain_steps(folder, dns_server, emails, **settings), ["it"], engine)
    rows = list(csv.DictReader(io.StringIO(texts["it"])))
    assert [row["email"] for row in rows] == list(emails)
    assert all(row["email_valid"] == {"Valid": "true", "": ""}.get(row["email_result"], "false") for row in rows)
    assert bool(result.notes) == any(row["email_result"] == FAILED for row in rows)
    return [row["email_result"] for row in rows]


def test_the_five_outcomes(folder, server, engine):
    expected = {
        "ann@good.example.com": "Valid",
        "Bob@GOOD.example.com": "Valid",
        "jörg@bücher.example.com": "Valid",
        "": "",
        "ann.good.example.com": "Bad format",
        "ann@absent.example.com": "Invalid domain",
        "ann@nomail.example.com": "Invalid domain",
        "ann@empty.example.com": "Invalid domain",
        "ann@private.example.com": "Invalid domain",
        "ann@mailinator.com": "Invalid domain",
        "ann@eu.mailinator.com": "Invalid domain",
        "admin@absent.example.com": "Invalid domain",
        "Admin+x@good.example.com": "Invalid name",
        "ann@broken.example.com": FAILED,
        "ann@silent.example.com": FAILED,
    }
    assert outcomes(folder, server.name, expected, engine, timeout=1) == list(expected.values())
    assert server.asked.count("good.example.com") == 1
    assert "mailinator.com" not in server.asked


def test_roles_and_throw_away_domains_can_be_allowed(folder, server):
    emails = ["info@good.example.com", "ann@mailinator.com"]
    assert outcomes(folder, server.name, emails, allow_roles=True, allow_disposable=True) == ["Valid", "Valid"]


def test_answers_are_kept_for_thirty_days_and_failures_never(folder, server, monkeypatch):
    emails, answers = ["a@good.example.com", "a@absent.example.com"], ["Valid", "Invalid domain"]
    server.broken = True
    assert outcomes(folder, server.name, emails) == [FAILED, FAILED]
    server.broken = False
    assert outcomes(folder, server.name, emails) == answers
    server.broken, now = True, time.time
    assert outcomes(folder, server.name, emails, cache_days=0) == [FAILED, FAILED]
    monkeypatch.setattr(time, "time", lambda: now() + 29 * 86_400)
    assert outcomes(folder, server.name, emails) == answers
    monkeypatch.setattr(time, "time", lambda: now() + 31 * 86_400)
    assert outcomes(folder, server.name, emails) == [FAILED, FAILED]


def test_an_unexpected_error_is_not_a_bad_domain(folder, server, monkeypatch):
    def fail(*args, **kwargs):
        raise OSError("too many open files")

    monkeypatch.setattr("dns.resolver.Resolver.resolve", fail)
    assert outcomes(folder, server.name, ["a@good.example.com"]) == [FAILED]


def test_look_ups_are_concurrent(folder, server):
    server.before_answering = threading.Barrier(10, timeout=10).wait  # no answer until all ten have asked
    assert set(outcomes(folder, server.name, [f"a@d{n}.example.com" for n in range(10)])) == {"Invalid domain"}


def test_a_dead_server_is_given_up(folder, server, monkeypatch):
    monkeypatch.setattr(domains, "_GIVE_UP_AFTER", 5)
    emails = [f"a@silent{n}.example.com" for n in range(500)]
    assert set(outcomes(folder, server.name, emails, timeout=0.2)) == {FAILED}
    assert len(set(server.asked)) < 250


def test_check_looks_nothing_up(folder, server, cli):
    steps = domain_steps(folder, server.name, ["a@good.example.com"])
    steps["out"] = {"type": "export", "input": "it", "file": "out.csv"}
    path = write_workflow(folder, steps)
    assert (cli("check", path).returncode, server.asked) == (0, [])
    assert (cli("run", path).returncode, server.asked) == (0, ["good.example.com"])


@pytest.mark.service
def test_with_dnsmasq(folder):
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    options = "-k --conf-file=/dev/null --no-resolv --no-hosts --bind-interfaces --listen-address=127.0.0.1 --pid-file="
    zone = ["--local=/example.com/", "--mx-host=good.example.com,mx.good.example.com,10"]
    process = subprocess.Popen([shutil.which("dnsmasq") or "/usr/sbin/dnsmasq", *options.split(), f"-p{port}", *zone])
    try:
        for _ in range(50):
            with contextlib.suppress(dns.exception.Timeout, OSError):
                dns.query.udp(dns.message.make_query("good.example.com", "MX"), "127.0.0.1", 0.2, port)
                break
        # It has no upstream server, and so refuses what lies outside its zone.
        emails = ["a@good.example.com", "a@absent.example.com", "a@example.org"]
        assert outcomes(folder, f"127.0.0.1:{port}", emails) == ["Valid", "Invalid domain", FAILED]
    finally:
        process.terminate()
        process.wait()


def test_the_standard_spelling():
    texts = [" Ann@Example.COM\t", "<MAILTO:ann@example.com>", "ann@example.com", " "]
    with contextlib.closing(DuckDBEngine()) as engine:
        assert [engine.evaluate(standard_email(Constant(text))) for text in texts] == ["ann@example.com"] * 3 + [None]
