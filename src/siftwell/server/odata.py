"""The OData service, at /odata/ENVIRONMENT. It speaks its own dialect of signing in and of errors."""

import json
import re
from base64 import b64decode
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from urllib.parse import quote, urlencode

from fastapi import APIRouter, Request, Response

from siftwell.access import roles, tokens
from siftwell.access.refusals import NotFound, NotSignedIn, Refusal
from siftwell.access.roles import Member
from siftwell.access.users import User
from siftwell.automation import pool
from siftwell.catalog import database
from siftwell.errors import SiftwellError, quoted
from siftwell.odata import model, options
from siftwell.odata.model import EntitySet
from siftwell.odata.options import Options
from siftwell.odata.pages import page
from siftwell.sql.relation import loosely

router = APIRouter(prefix="/odata", include_in_schema=False)

_HEADERS = {"OData-Version": "4.0", "Cache-Control": "no-store"}
_JSON = "application/json;odata.metadata=minimal"
_RESOURCE = re.compile(r"(?P<set>[^(/]+)(?:\((?:[^=]+=)?(?P<key>[0-9]{1,18})\)|(?P<count>/\$count))?/?")


@router.get("/{environment}")
@router.get("/{environment}/{resource:path}")
def serve(request: Request, environment: str) -> Response:
    try:
        return _answer(request, environment, request.path_params.get("resource", ""))
    except SiftwellError as error:
        status = error.http_status if isinstance(error, Refusal) else 400
        body = {"error": {"code": str(status), "message": " ".join(filter(None, [error.message, error.hint]))}}
        challenge = {"WWW-Authenticate": 'Basic realm="Siftwell", charset="UTF-8"'} if status == 401 else {}
        return Response(json.dumps(body), status, _HEADERS | challenge, "application/json")


def _user(request: Request) -> User:
    scheme, _, encoded = request.headers.get("authorization", "").partition(" ")
    with suppress(ValueError), database.reading() as db:
        name, _, key = b64decode(encoded).rpartition(b":")
        user = tokens.bearer(db, key.decode().strip()) if scheme.lower() == "basic" else None
        if user and loosely(user.name) in (loosely(name.decode(code, "replace")) for code in ("utf-8", "latin-1")):
            return user
    raise NotSignedIn("Sign in with Basic authentication: your user name, and an API key as the password.")


def _answer(request: Request, environment: str, resource: str) -> Response:
    user = _user(request)
    with database.reading() as db:
        held = roles.memberships(db, user)
        members = {one.space.id: one for one in held if loosely(one.space.environment) == loosely(environment)}
        if not members:
            raise NotFound(f"There is no environment {quoted(environment)}, or you have no role in it.")
        sets = model.published(db, next(iter(members.values())).space.environment_id, members)
    root = f"{request.base_url}odata/{quote(environment, safe='')}/"
    parameters = request.query_params.multi_items()
    if resource in ("", "$metadata"):
        options.require_format(options.given(parameters, ["$format"]), "xml" if resource else "json")
        if resource:
            return Response(model.metadata(sets), headers=_HEADERS, media_type="application/xml")
        listed = [{"name": one.name, "kind": "EntitySet", "url": quote(one.name)} for one in sets]
        return Response(json.dumps({"@odata.context": f"{root}$metadata", "value": listed}), 200, _HEADERS, _JSON)

    parts = _RESOURCE.fullmatch(resource)
    if not parts or (entities := next((one for one in sets if one.name == parts["set"]), None)) is None:
        raise NotFound(f"Nothing is published to you as {quoted(resource)}.")
    allowed = ["$filter"] if parts["count"] else ["$select", "$format"] if parts["key"] else options.OF_A_SET
    texts = options.given(parameters, allowed)
    asked = options.read(texts, request.headers.get("accept", ""), request.headers.get("prefer", ""))
    member = members[entities.space.id]
    if parts["count"]:
        found = pool.call_slow(member.confinement, page, entities, replace(asked, top=0, count=True))
        return Response(str(found.count), headers=_HEADERS, media_type="text/plain")
    context = f"{root}$metadata#{entities.name}" + (f"({','.join(asked.select)})" if asked.select else "")
    if parts["key"]:
        return _one(member, entities, replace(asked, filter=f"{entities.key} eq {parts['key']}"), context)
    found = pool.call_slow(member.confinement, page, entities, asked)
    notes: dict[str, object] = {"@odata.context": context}
    if found.count is not None:
        notes["@odata.count"] = str(found.count) if asked.numbers_as_text else found.count
    following = ""
    if found.next:
        query = urlencode(texts | {"$skiptoken": str(found.next)}, safe="$,", quote_via=quote)
        following = ',"@odata.nextLink":' + json.dumps(f"{root}{quote(entities.name)}?{query}")
    return _object(asked, notes, f'"value":[{found.rows}]{following}')


def _one(member: Member, entities: EntitySet, asked: Options, context: str) -> Response:
    if not (row := pool.call_slow(member.confinement, page, entities, asked).rows):
        raise NotFound(f"{quoted(entities.name)} has no row with this key.")
    return _object(asked, {"@odata.context": f"{context}/$entity"}, row[1:-1])


def _object(asked: Options, notes: Mapping[str, object], members: str) -> Response:
    """`members` is JSON already, which the server neither parses nor writes again."""
    media_type = _JSON + ";odata.streaming=true;IEEE754Compatible=" + json.dumps(asked.numbers_as_text)
    return Response(f"{json.dumps(notes)[:-1]},{members}}}", 200, _HEADERS, media_type)
