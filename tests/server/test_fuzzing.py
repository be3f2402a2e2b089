"""No request is answered as a fault of the server's."""

import json
import random
import re
import socket
from urllib.parse import quote

import pytest
from fuzzing import damaged, faults, rounds

from .test_every_route import Api, filled  # noqa: F401
from .test_odata import ROOT, reader  # noqa: F401

# These connect to an address that a request gives, end the session, or need the workers.
LEFT_OUT = (
    r"/(systems|webhooks|deliveries|mail|session|queries|refresh|clusters?$|spark|engine|storage|health)"
    r"|(DELETE|PATCH) .*(space_id|user_id)}$"
)
NEVER_SENT = r"url|uri$|host|endpoint|server|broker|issuer|proxy|master"  # in whichever route, also a new one
ODD = {
    "string": ["", " ", "a\0b", "\ud800", "😀", "../x", "x" * 3000, "%", "'\"", "steps: [", "9999-12-31T23:59:59Z"],
    "integer": [0, -1, 2**31, 2**63, -(2**63) - 1, 10**400],
    "number": [0, -1, 1e308, float("nan"), float("inf")],
    "boolean": [False],
}


@pytest.fixture
def offline(monkeypatch):
    def refuse(*given):
        pytest.fail(f"The server tried to reach {given}.")

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)


class OddApi(Api):
    """Mostly valid requests, so that the odd value in them gets as far as it can."""

    def request(self, route, seed):
        self.chance, (method, path) = random.Random(seed), route.split()
        operation = self.routes[route]
        asked = [one for one in operation.get("parameters", []) if one.get("required") or self.chance.random() < 0.5]
        asked = [one for one in asked if not re.search(NEVER_SENT, one["name"])]
        values = {one["name"]: self.example(one["schema"]) for one in asked} | {"space_id": 1}
        texts = {name: quote(str(value), safe="", errors="replace") for name, value in values.items()}
        query = "&".join(f"{one['name']}={texts[one['name']]}" for one in asked if one["in"] == "query")
        body = operation.get("requestBody", {}).get("content", {}).get("application/json")
        return method, f"{path.format(**texts)}?{query}", body and json.dumps(self.example(body["schema"]))

    def example(self, schema):
        if choices := schema.get("anyOf") or schema.get("oneOf"):
            return self.example(self.chance.choice(choices))
        if schema.get("type") == "object":
            known = {name: one for name, one in schema.get("properties", {}).items() if not re.search(NEVER_SENT, name)}
            names = [name for name in known if name in schema.get("required", []) or self.chance.random() < 0.3]
            return {name: self.example(known[name]) for name in names}
        if schema.get("type") in ODD and "enum" not in schema and self.chance.random() < 0.35:
            return self.chance.choice(ODD[schema["type"]])
        return None if schema.get("type") == "null" else super().example(schema)


def test_odd_values_in_every_route(app, administrator, filled, offline):  # noqa: F811
    api = OddApi(app)
    routes = sorted((one for one in api.routes if not re.search(LEFT_OUT, one)), key=lambda one: "DELETE" in one)
    statuses, failed = [], {}

    def send(request):
        method, address, body = request
        answer = administrator.request(method, address, content=body, headers={"Content-Type": "application/json"})
        statuses.append(answer.status_code)
        if answer.status_code >= 500:
            failed[f"{method} {address:.100} {body!s:.200}"] = answer.text

    requests = (api.request(route, f"{route}{seed}") for route in routes for seed in rounds(1))
    assert faults(send, dict.fromkeys(requests)) == {}
    assert failed == {}
    assert 401 not in statuses and statuses.count(200) > 30


def test_odata_options(reader):  # noqa: F811
    options = [
        ("$filter", "amount gt 1.10 and not (day in (2024-01-31, null)) or paid eq true"),
        ("$filter", "contains(tolower(Customer_name), 'o''n') and substring(zip, 1, 2) ne '07'"),
        ("$filter", "at le 2024-01-31T23:30:00+01:00 and year(day) eq 2024 and id lt 1e3"),
        ("$orderby", "length(zip) desc, id"),
        ("$select", "id,amount"),
        ("$top", "2"),
        ("$skip", "1"),
        ("$skiptoken", "1-2-3"),
    ]
    texts = [text for _, text in options]

    def ask(option):
        answer = reader.get(f"{ROOT}/orders", params=[option])
        assert answer.status_code in (200, 400, 410, 501), answer.text

    picked = ((seed, *options[seed % len(options)]) for seed in rounds(32))
    assert faults(ask, ((name, damaged(text, seed, texts)) for seed, name, text in picked)) == {}
