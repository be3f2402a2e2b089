"""Tags for a table's columns, from their headings and a sample of their values."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import filterfalse, islice

from siftwell.datasets.tagging.fingerprints import Fingerprint, fingerprint, similarity
from siftwell.datasets.tagging.system import FILLERS, PEOPLE, SYSTEM_TAGS
from siftwell.sql.coerce import as_text
from siftwell.sql.knowledge import Rows
from siftwell.sql.planner import Query
from siftwell.sql.scope import Scope

SAMPLE_ROWS = 300
_MOST = 0.6  # dirty data is still tagged, which is when it matters
_NEARLY_ALL = 0.8
_LONGEST = 200


@dataclass(frozen=True)
class Training:
    name: str
    tag: str
    fingerprint: Fingerprint
    threshold: float
    enabled: bool = True


def sample_query(scope: Scope, rows: int = SAMPLE_ROWS) -> Query:
    return Query(
        scope.relation({name: as_text(scope, value) for name, value in scope.input.columns.items()}), limit=rows
    )


def sample_of(names: Sequence[str], rows: Rows) -> dict[str, list[str]]:
    """The answer to `sample_query`, as the values that each column has."""
    cells = {name: [row[index] for row in rows if row[index]] for index, name in enumerate(names)}
    return {name: [text for cell in some if (text := cell.strip()[:_LONGEST])] for name, some in cells.items()}


def recognise(sample: Mapping[str, Sequence[str]], trainings: Sequence[Training] = ()) -> dict[str, tuple[str, ...]]:
    """For each column, at most one system tag and one trained tag. A tag's parents go without saying."""
    known = {heading: _system_tag(heading, values) for heading, values in sample.items()}
    if "first_name" in known.values() and "last_name" not in known.values():  # as in Vorname, Name
        known = {heading: "last_name" if _words(heading) == ["name"] and tag else tag for heading, tag in known.items()}
    return {
        heading: tuple(dict.fromkeys(filter(None, [known[heading], _trained_tag(values, trainings)])))
        for heading, values in sample.items()
    }


def _system_tag(heading: str, values: Sequence[str]) -> str | None:
    named = _named_by(heading)
    if named and values and not _fit(SYSTEM_TAGS[named].plausible, values, _MOST):
        named = None
    if named and named != "id":
        return named
    shown = (name for name, tag in SYSTEM_TAGS.items() if tag.telling and _fit(tag.telling, values, _NEARLY_ALL))
    return next((name for name in shown if not named or SYSTEM_TAGS[name].parent == named), named)


def _words(heading: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).casefold()
    plain = unicodedata.normalize("NFKD", spaced).encode("ascii", "ignore").decode()
    return re.findall("[a-z]+", plain)


@cache
def _phrases() -> dict[str, str]:
    """Without spaces, so that `firstname` and `first_name` are one."""
    tags = SYSTEM_TAGS.items()
    return {phrase.replace(" ", ""): name for name, tag in tags for phrase in tag.headings.split(",") if phrase}


def _named_by(heading: str) -> str | None:
    """What a heading ends in is what it names: `email_id` is an id, and `billing_email` an address."""
    words = _words(heading)
    vague = None
    while words:
        start = next((start for start in range(len(words)) if "".join(words[start:]) in _phrases()), None)
        tag = None if start is None else _phrases()["".join(words[start:])]
        if tag == "full_name" and words[start:] == ["name"] and start:
            vague = vague or (tag if re.fullmatch(PEOPLE, words[start - 1]) else None)
        elif tag:
            return tag
        if not re.fullmatch(FILLERS, words.pop()):
            break
    return vague


def _fit(pattern: str, values: Sequence[str], share: float) -> bool:
    """Whether at least this share of the values have the pattern."""
    misfits = filterfalse(re.compile(pattern, re.IGNORECASE).fullmatch, values)
    allowed = len(values) - math.ceil(share * len(values))
    return bool(values) and next(islice(misfits, allowed, None), None) is None


def _trained_tag(values: Sequence[str], trainings: Sequence[Training]) -> str | None:
    enabled = [training for training in trainings if training.enabled]
    if not (values and enabled):
        return None
    own = fingerprint(values)
    scores = [(similarity(own, training.fingerprint), training) for training in enabled]
    return max(((score, one.tag) for score, one in scores if score >= one.threshold), default=(0, None))[1]
