"""What each database takes for quoted text or a comment, in which `${name}` is no parameter and `;` no end."""

from __future__ import annotations

import re

_PLAIN = "|".join(f"{mark}[^{mark}]*{mark}" for mark in "'\"`")
_ESCAPED = r"'(?:[^'\\]|\\.|'')*'"
_DOLLARS = r"(?P<tag>\$\w*\$).*?(?P=tag)"
_BLOCK = r"/\*.*?\*/"
_COMMENT = rf"(?P<comment>--[^\n]*|{_BLOCK})"

POSTGRESQL = rf"\b[eE]{_ESCAPED}|{_PLAIN}|{_DOLLARS}|{_COMMENT}"
MYSQL = rf"""{_ESCAPED}|"(?:[^"\\]|\\.)*"|`[^`]*`|(?P<comment>(?:\#|--(?!\S))[^\n]*|{_BLOCK})"""
SQLITE = rf"{_PLAIN}|\[[^\]]*\]|{_COMMENT}"
UNKNOWN = rf"{_ESCAPED}|{_PLAIN}|{_DOLLARS}|\#[^\n]*|{_COMMENT}"  # in doubt, a parameter is refused


def masked(sql: str, quoting: str) -> str:
    """Comments become spaces, and quoted text underscores."""
    return re.sub(quoting, lambda found: (" " if found["comment"] else "_") * len(found[0]), sql, flags=re.DOTALL)


def first_word(sql: str) -> str:
    found = re.search("[A-Za-z]+", re.sub(rf"{_COMMENT}|\#[^\n]*", " ", sql, flags=re.DOTALL))
    return found[0].lower() if found else ""
