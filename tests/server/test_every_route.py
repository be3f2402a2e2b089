"""Calls every route of the OpenAPI description as those who must be turned away.

A route is closed unless it is listed here, so a new one is covered as it is, and fails if it lacks its guard.
"""

import pkgutil
import re
from importlib import import_module

import pytest
from fastapi.testclient import TestClient

import siftwell
from siftwell.server import routers
from siftwell.server.app import create_app
from siftwell.server.dependencies import AsConsumer, Caller

SPACE = "/api/spaces/{space_id}"

# Each is a pattern for the method and the path, in which SPACE stands for the address of a space.
FOR_NOBODY = ["GET /api/health", "(GET|POST|DELETE) /api/session", "POST /api/session/setup"]
FOR_ANY_USER = [
    "PUT /api/session/password",
    ".* /api/api-keys.*",
    "GET /api/(spaces|settings|steps|functions)",
]
FOR_CONSUMERS = [
    "GET SPACE/review-sets",
    ".* SPACE/review-sets/.*",  # by the roles of the set, which test_review_routes.py tries
    "GET SPACE/review-people",
    "GET SPACE/(exposed|views|reports)",
    "POST SPACE/views/{name}/(rows|download)",
]
NOT_FOR_DESIGNERS = [
    "(POST|DELETE) SPACE/webhooks.*",
    "PUT SPACE/odata",
    ".* SPACE/erasures.*",
    ".* SPACE",
    ".* SPACE/(roles|holders|audit).*",
    "(?!GET SPACE/keys$).* SPACE/keys.*",
    "DELETE SPACE/tags/.*",
    "POST SPACE/systems(/test)?",
    ".* SPACE/systems/{system_id}(/grants)?",
]

NAME, SECRET = "thing", "classified"


def listed(route, *lists):
    return any(re.fullmatch(one, route.replace(SPACE, "SPACE")) for patterns in lists for one in patterns)


class Api:
    def __init__(self, app):
        self.described = app.openapi()
        self.routes = {
            f"{method.upper()} {path}": operation
            for path, methods in self.described["paths"].items()
            for method, operation in methods.items()
        }

    def example(self, schema):
        """The least that is valid, so that a request gets as far as it can."""
        if "$ref" in schema:
            return self.example(self.described["components"]["schemas"][schema["$ref"].rpartition("/")[2]])
        if choices := schema.get("anyOf") or schema.get("oneOf"):
            return self.example(choices[0])
        if "enum" in schema or "const" in schema:
            return schema.get("const") or schema["enum"][0]
        if schema.get("type") == "object":
            return {name: self.example(schema["properties"][name]) for name in schema.get("required", [])}
        if schema.get("type") == "array":
            return [self.example(schema.get("items", {}))]
        return {"integer": 1, "number": 1, "boolean": True}.get(schema.get("type"), NAME)

    def call(self, client, route, space_id=1):
        method, path = route.split()
        needed = [one for one in self.routes[route].get("parameters", []) if one.get("required")]
        values = {one["name"]: self.example(one["schema"]) for one in needed} | {"space_id": space_id}
        body = self.routes[route].get("requestBody", {}).get("content", {}).get("application/json")
        query = {one["name"]: values[one["name"]] for one in needed if one["in"] == "query"}
        return client.request(method, path.format(**values), params=query, json=body and self.example(body["schema"]))

    def not_refused(self, client, who):
        """The routes that should turn this caller away and do not, with their answers."""
        wanted = {route: status for route in self.routes if (status := refusal(route, who))}
        answers = {route: self.call(client, route) for route in wanted}
        return {
            route: f"{answer.status_code} {answer.text[:80]}"
            for route, answer in answers.items()
            # A 404 for a thing that does not exist would prove nothing.
            if answer.status_code != wanted[route] or (answer.status_code == 404 and "no role" not in answer.text)
        }


def refusal(route, who):
    if listed(route, FOR_NOBODY):
        return None
    if who == "nobody":
        return 401
    if SPACE not in route:
        return None if listed(route, FOR_ANY_USER) else 403
    if who == "consumer":
        return None if listed(route, FOR_CONSUMERS) else 403
    if who == "designer":
        return 403 if listed(route, NOT_FOR_DESIGNERS) else None
    return 404


@pytest.fixture
def api(app):
    return Api(app)


@pytest.mark.parametrize("who", ["nobody", "consumer", "outsider", "designer"])
def test_every_route_refuses_those_without_the_role(api, request, who):
    assert len(api.routes) > 50
    assert api.not_refused(request.getfixturevalue(who), who) == {}


def test_the_walk_finds_a_route_without_its_guard(app, consumer):
    careless = create_app()

    @careless.get(f"{SPACE}/open")
    def unguarded(space_id: int): ...

    @careless.get(f"{SPACE}/any")
    def only_signed_in(space_id: int, _: Caller): ...

    @careless.post(f"{SPACE}/low")
    def too_low(_: AsConsumer): ...

    client = TestClient(careless, base_url="http://localhost", cookies=consumer.cookies)
    assert set(Api(careless).not_refused(client, "consumer")) == {
        f"GET {SPACE}/open",
        f"GET {SPACE}/any",
        f"POST {SPACE}/low",
    }


def test_no_route_is_left_out_of_the_description():
    names = [module.name for module in pkgutil.iter_modules(routers.__path__) if not module.name.startswith("_")]
    every = [route for name in names for route in import_module(f"{routers.__name__}.{name}").router.routes]
    assert [route.path for route in every if not getattr(route, "include_in_schema", False)] == []


@pytest.fixture
def filled(administrator, space, folder, no_workers):
    """The first space holds one thing of each kind, with the name and the id that the walk asks for."""
    (folder / "rows.csv").write_text(f"{SECRET}\n{SECRET}\n")
    siftwell.Dataset(NAME).load("rows.csv")
    document = f"steps: {{{SECRET}: {{type: source, dataset: {NAME}}}}}"
    for kind, given in {
        "views": {"document": document, "summary": SECRET},
        "workflows": {"document": document, "folder": SECRET},
        "keys": {"password": SECRET, "description": SECRET},
    }.items():
        administrator.post(f"{space}/{kind}", json={"name": NAME, **given}).raise_for_status()


def test_names_and_ids_do_not_lead_into_another_space_or_past_what_is_exposed(
    api, filled, administrator, outsider, consumer
):
    inside = [route for route in api.routes if f"{SPACE}/" in route]
    reading = [route for route in inside if route.startswith("GET") and not route.endswith("/audit")]

    def seen():
        return {route: api.call(administrator, route).text for route in reading}

    before = seen()
    assert sum(SECRET in text for text in before.values()) >= 6
    # What a PUT makes in the outsider's own space comes last, so that no other route has anything to act on.
    on_things = [route for route in inside if route.count("{") > 1 and "/roles/" not in route]
    tried = [*reading, *sorted(on_things, key=lambda route: route.startswith("PUT"))]
    assert [route for route in tried if SECRET in api.call(outsider, route, space_id=2).text] == []
    assert [route for route in inside if SECRET in api.call(consumer, route).text] == []
    assert seen() == before
