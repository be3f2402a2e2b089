"""The options of a request. One that would be ignored is an error."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from siftwell.access.refusals import Refusal
from siftwell.errors import WorkflowError, quoted, unknown

OF_A_SET = ("$select", "$filter", "$orderby", "$top", "$skip", "$count", "$skiptoken", "$format")
_NOT_BUILT = ("$expand", "$search", "$apply", "$compute", "$levels", "$index", "$deltatoken", "$schemaversion")


class NotBuilt(Refusal):
    http_status = 501


class NotAcceptable(Refusal):
    http_status = 406


class Bookmark(NamedTuple):
    """Where a page ended, and which batches the first page saw."""

    last_batch: int
    state: str
    sent: int

    def __str__(self) -> str:
        return "-".join(map(str, self))


@dataclass(frozen=True)
class Options:
    select: tuple[str, ...] | None = None
    filter: str | None = None
    orderby: str | None = None
    top: int | None = None
    skip: int = 0
    count: bool = False
    bookmark: Bookmark | None = None
    page_rows: int | None = None  # at most
    numbers_as_text: bool = False  # for clients that would round 64-bit integers and decimals


def given(parameters: Iterable[tuple[str, str]], allowed: Collection[str]) -> dict[str, str]:
    found: dict[str, str] = {}
    for name, value in parameters:
        if name in _NOT_BUILT:
            raise NotBuilt(f"This service does not have {name}.")
        if name not in allowed:
            raise unknown("option", name, allowed)
        if name in found:
            raise WorkflowError(f"{name} is given twice.")
        found[name] = value
    return found


def require_format(texts: dict[str, str], format: str) -> None:
    if texts.get("$format", format).partition(";")[0].lower() not in (format, f"application/{format}"):
        raise NotAcceptable(f"This is only to be had as {format}.")


def read(texts: dict[str, str], accept: str, prefer: str) -> Options:
    require_format(texts, "json")
    if texts.get("$count", "true") not in ("true", "false"):
        raise WorkflowError("$count is true or false.")
    bookmark = None
    if "$skiptoken" in texts:
        if not (parts := re.fullmatch("([0-9]{1,12})-([0-9a-f]{16})-([0-9]{1,15})", texts["$skiptoken"])):
            raise WorkflowError("$skiptoken is not one that this service gave.")
        bookmark = Bookmark(int(parts[1]), parts[2], int(parts[3]))
    page = re.search(r"maxpagesize *= *([1-9][0-9]{0,8})\b", prefer, re.IGNORECASE)
    return Options(
        select=tuple(map(str.strip, texts["$select"].split(","))) if "$select" in texts else None,
        filter=texts.get("$filter"),
        orderby=texts.get("$orderby"),
        top=_number(texts, "$top"),
        skip=_number(texts, "$skip") or 0,
        count=texts.get("$count") == "true",
        bookmark=bookmark,
        page_rows=int(page[1]) if page else None,
        numbers_as_text="ieee754compatible=true" in texts.get("$format", accept).lower(),
    )


def _number(texts: dict[str, str], name: str) -> int | None:
    if name in texts and not re.fullmatch("[0-9]{1,19}", texts[name]):
        raise WorkflowError(f"{name} needs a whole number from 0, not {quoted(texts[name])}.")
    return int(texts[name]) if name in texts else None
