"""Hashing and masking. A hash is of the value's text in UTF-8, and is written in small hexadecimal digits."""

import os
import re

from siftwell.errors import WorkflowError
from siftwell.sql import defaults
from siftwell.sql.expr import Expr, call, op, sql, when
from siftwell.sql.functions.catalogue import FixedInteger, FixedText, Text, function
from siftwell.sql.relation import Role, Value
from siftwell.sql.routines import concealed
from siftwell.sql.scope import Scope
from siftwell.sql.types import TEXT

_KEY_VARIABLE = "SIFTWELL_KEY_"  # so that a formula can reach no other secret of the process
_SHORTEST_KEY = 16
_BLOCK_BYTES = 64
_MOST_KEPT = 10_000


def _code(text: Expr) -> Value:
    return Value(text, TEXT, Role.DECLARED)


@function
def md5(scope: Scope, text: Text) -> Value:
    """The MD5 hash, to compare with other systems or to notice changes."""
    return _code(call("md5", text))


@function
def sha256(scope: Scope, text: Text) -> Value:
    """The SHA-256 hash. It hides nothing that can be guessed, such as a phone number: use `keyed_hash` for that."""
    return _code(op("sha256", text))


@function
def keyed_hash(scope: Scope, text: Text, key_name: FixedText) -> Value:
    """A pseudonym that only the holder of a key can recompute (HMAC-SHA-256).

    The key named `'customers'` is read from the environment variable `SIFTWELL_KEY_CUSTOMERS`. It has 16
    characters or more. In the studio, it is the password of the stored key of that name.
    """
    return _code(hmac(text, named_key(key_name)))


def hmac(text: Expr, key: bytes) -> Expr:
    import hashlib

    block = (hashlib.sha256(key).digest() if len(key) > _BLOCK_BYTES else key).ljust(_BLOCK_BYTES, b"\0")
    inner, outer = (call("unhex", concealed(bytes(byte ^ pad for byte in block).hex())) for pad in (0x36, 0x5C))
    digest = call("unhex", op("sha256", sql("({0} || {1})", inner, op("utf8", text))))
    return op("sha256", sql("({0} || {1})", outer, digest))


def named_key(name: str) -> bytes:
    # The name is never quoted back unless it looks like one: it may be the key itself.
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,23}", name):
        hint = f"Write a short name such as 'customers', and put the key in {_KEY_VARIABLE}CUSTOMERS."
        raise WorkflowError("keyed_hash() takes the name of a key, not the key.", hint)
    variable = _KEY_VARIABLE + name.upper()
    stored = defaults.hash_keys.get()
    key = stored(name) if stored else os.fsencode(os.environ.get(variable, ""))
    if len(key) < _SHORTEST_KEY:
        problem = f"has fewer than {_SHORTEST_KEY} characters" if key else "is not set"
        place = f"The password of the key {name}" if stored else f"The environment variable {variable}"
        raise WorkflowError(f"{place} {problem}.", "Give it a long random key, and keep that.")
    return key


@function
def mask(scope: Scope, text: Text, keep_last: FixedInteger = 0, keep_first: FixedInteger = 0) -> Value:
    """The text with `*` for all but so many last and first characters. One too short to hide any is all stars."""
    if not (0 <= keep_last <= _MOST_KEPT and 0 <= keep_first <= _MOST_KEPT):
        raise WorkflowError(f"A mask keeps from 0 to {_MOST_KEPT:,} characters at either end.")
    ref = scope.let(text)
    hidden = scope.let(sql("(length({0}) - {1})", ref, keep_first + keep_last))
    partly = sql("(left({0}, {1}) || repeat('*', {2}) || right({0}, {3}))", ref, keep_first, hidden, keep_last)
    return _code(when(sql("({0} > 0)", hidden), partly, sql("repeat('*', length({0}))", ref)))


@function
def mask_email(scope: Scope, text: Text) -> Value:
    """An address with `***` for all before the `@` but its first character. Anything else becomes `***`."""
    ref = scope.let(text)
    # A name of one character would be given away whole, and so would a second address or a note after the first.
    first = when(sql("(instr({0}, '@') > 2)", ref), call("left", ref, 1), "")
    masked = sql("({0} || '***' || substr({1}, instr({1}, '@')))", first, ref)
    return _code(when(op("fits", ref, r"[^@]+@[\pL\pN.-]+"), masked, when(sql("({0} IS NOT NULL)", ref), "***")))
