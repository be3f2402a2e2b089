"""Tidying text, and reducing it to what its variants have in common. These work on any column."""

from __future__ import annotations

import re
import string
import unicodedata
from typing import TYPE_CHECKING

from siftwell.sql.expr import Expr, Ref, call, equal, op, when
from siftwell.sql.functions.catalogue import Text, function
from siftwell.sql.functions.text import WHITE_SPACE
from siftwell.sql.relation import Role, Value
from siftwell.sql.routines import routine, value_routine
from siftwell.sql.scope import Scope
from siftwell.sql.types import BOOLEAN, TEXT

if TYPE_CHECKING:
    import pyarrow

# Joiners and direction marks stay: Persian, Indic scripts and emoji need them.
_INVISIBLE = r"[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\xad" + "\u200b\u2060\ufeff]"
_ACCENTS = r"(?<=[A-Za-zÆæØø\u0370-\u03ff])[\u0300-\u036f]+"  # other scripts' marks make different letters
_STROKED = str.maketrans(
    dict(zip("ŁłØøĐđÐðĦħŦŧı", "LlOoDdDdHhTti", strict=True))
    | {"Æ": "AE", "æ": "ae", "Œ": "OE", "œ": "oe", "Þ": "TH", "þ": "th", "ß": "ss", "ẞ": "SS", "ﬁ": "fi", "ﬂ": "fl"}
)
_CLASSES = bytes.maketrans(
    (string.ascii_uppercase + string.ascii_lowercase + string.digits).encode(), b"A" * 26 + b"a" * 26 + b"9" * 10
)
_NOT_A_START = r"(?<=[\d\u0300-\u036f])[^\W\d]|(?<=\w['’])(?:[STDM]|Ll|Re|Ve)\b"
_PARTICLES = {"da", "das", "de", "degli", "dei", "del", "della", "den", "der", "di", "dos", "du", "la", "las", "los"}
_PARTICLES |= {"ten", "ter", "van", "von", "zu", "zur", "bin", "binti", "of", "the", "and"}
_NUMERALS = {"ii", "iii", "iv", "vii", "viii"}  # not vi or xi, which are names


def _is_ascii(text: Ref) -> Expr:
    return equal(op("byte_length", text), call("length", text))


@function
def is_blank(scope: Scope, text: Text) -> Value:
    """Whether the value is missing, empty or only white space. The result is never missing."""
    return Value(call("coalesce", op("fits", text, f"[{WHITE_SPACE}]*"), True), BOOLEAN)


@function
def squish(scope: Scope, text: Text) -> Value:
    """The text trimmed, with each run of white space inside it as one plain space."""
    ref = scope.let(text)
    tidy = op("fits", ref, f"[^{WHITE_SPACE}]+(?: [^{WHITE_SPACE}]+)*")
    return Value(when(tidy, ref, call("trim", op("re2_replace", ref, f"[{WHITE_SPACE}]+", " "))), TEXT)


@function
def clean(scope: Scope, text: Text) -> Value:
    """The text without control characters, soft hyphens and spaces of no width, in Unicode's composed form (NFC).

    Tabs and line breaks stay.
    """
    return Value(op("compose", op("remove", text, _INVISIBLE)), TEXT)


@function
def digits(scope: Scope, text: Text) -> Value:
    """Only the digits 0 to 9, as text; empty if there are none."""
    return Value(op("remove", text, "[^0-9]+"), TEXT)


def unaccented(text: str) -> str:
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", re.sub(_ACCENTS, "", unicodedata.normalize("NFD", text))).translate(_STROKED)


_unaccented = value_routine(TEXT, gives=TEXT)(unaccented)


@function
def strip_accents(scope: Scope, text: Text) -> Value:
    """Latin and Greek letters without accents and strokes; ß becomes ss and æ ae. Other scripts are left alone."""
    ref = scope.let(text)
    return Value(when(_is_ascii(ref), ref, _unaccented(ref)), TEXT)


@function
def fingerprint(scope: Scope, text: Text) -> Value:
    """The different words in alphabetical order, without capitals, accents or punctuation.

    Variants of a name have one fingerprint, to group or join by. Missing if there is no letter or digit.
    """
    ref = scope.let(text)
    spaced = op("re2_replace", op("fold_case", _unaccented(ref)), f"[{WHITE_SPACE}]", " ")
    folded = when(op("fits", ref, "[ -~]*"), call("lower", ref), spaced)
    words = op("split", op("re2_replace", folded, r"[^\pL\pM\pN ]+", ""), " ")
    return Value(call("nullif", scope.let(op("join_different", scope.let(op("list_sort", words)))), ""), TEXT)


@routine(TEXT, gives=TEXT, distinct=False)
def formats(texts: pyarrow.Array) -> pyarrow.Array:
    """All the bytes of a batch at once, which is many times as fast as an engine's translate()."""
    import pyarrow

    validity, offsets, data = texts.buffers()
    classed = (data.to_pybytes() if data else b"").translate(_CLASSES)
    buffers = [validity, offsets, pyarrow.py_buffer(classed)]
    result = pyarrow.Array.from_buffers(texts.type, len(texts), buffers, offset=texts.offset)
    if classed.isascii():
        return result
    from pyarrow.compute import replace_substring_regex

    encoded = result.dictionary_encode()
    result = replace_substring_regex(encoded.dictionary, r"[^\P{Lu}A]", "A")
    return replace_substring_regex(result, r"[^\P{L}Aa]", "a").take(encoded.indices)


@function
def format_of(scope: Scope, text: Text) -> Value:
    """The value's format: `A` for a capital, `a` for any other letter and `9` for 0 to 9. The rest stays."""
    return Value(formats(text), TEXT, Role.DECLARED)


def _titled(text: str) -> str:
    return re.sub(_NOT_A_START, lambda found: found[0].lower(), text.title())


_title_case = value_routine(TEXT, gives=TEXT)(_titled)


@function
def title_case(scope: Scope, text: Text) -> Value:
    """Each word with a capital, and the rest small. Endings as in 1st and don't stay small."""
    return Value(_title_case(text), TEXT)


@value_routine(TEXT, gives=TEXT)
def _name_case(name: str) -> str:
    def cased(found: re.Match[str]) -> str:
        word, small = found[0], found[0].lower()
        if word[0].isupper() and word[-1].islower():
            return word
        follows = bool(name[: found.start()].strip())
        if follows and small in _NUMERALS:
            return word.upper()
        if follows and small in _PARTICLES and name[found.end() :].strip() and name[found.end()] == " ":
            return small
        return "Mc" + _titled(word[2:]) if small.startswith("mc") and len(word) > 3 else _titled(word)

    return re.sub(r"[^\s,./()-]+", cased, name)


@function
def name_case(scope: Scope, name: Text) -> Value:
    """A person's name as it is usually written, with McDonald, O'Neil, van der Berg and III.

    A word that already has a capital and small letters is kept, so MacKenzie and DeVito survive.
    """
    return Value(_name_case(name), TEXT)
