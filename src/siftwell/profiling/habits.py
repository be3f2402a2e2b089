"""What is usual in a column of text: its few values, or its few formats."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from siftwell.profiling.model import Format, Frequency

_RARER = 10  # a misspelling is at least so many times rarer than what was meant
_RARE = 0.005
_USUAL = 0.02  # the share from which a kind of format is one of the column's own
_FIXED = 0.95  # the share from which a run of digits or letters has one right length
_MOST_KINDS = 4


def misspellings(values: Sequence[Frequency]) -> list[Frequency]:
    """Rare values that are another spelling of a common one, or of another nature. Being rare is not enough."""
    rows = sum(one.rows for one in values)

    def resembles(rare: Frequency, *, in_codes: bool) -> bool:
        commoner = (one for one in values if one.rows >= _RARER * rare.rows)
        return any(_alike(rare.value, one.value, in_codes=in_codes) for one in commoner)

    wrong = {one for one in values if resembles(one, in_codes=False)}
    rare = [one for one in values if one.rows <= _RARE * rows]
    # One code that is a letter away from another is a code. If most rare ones are, they are typed by hand.
    slips = [one for one in rare if len(one.value) > 2 and resembles(one, in_codes=True)]
    if len(slips) >= 3 and len(slips) * 2 >= len(rare):
        wrong.update(slips, (one for one in rare if one.rows <= _RARE * rows / 2))
    numbered = [one for one in values if re.search(r"\d{3}", one.value)]
    if sum(one.rows for one in numbered) <= _RARE * rows and not any(
        re.search(r"\d", one.value) for one in values if one not in rare
    ):
        wrong.update(numbered)
    return [one for one in values if one in wrong]


def _alike(rare: str, common: str, *, in_codes: bool) -> bool:
    """`in_codes` also counts a changed letter in a short word."""
    if _telling_marks(rare) != _telling_marks(common):
        return False  # SAVE5 and SAVE15, A and A-
    first, second = (re.sub(r"[\W_]", "", text.casefold()) for text in (rare, common))
    initials = ("".join(word[0] for word in text.casefold().split()) for text in (rare, common))
    if first == second or {first, second} & {letters for letters in initials if len(letters) > 1}:
        return True
    shorter, longer = sorted([first, second], key=len)
    if len(shorter) < 2:
        return len(shorter) == 1 and len(longer) > 2 and longer.startswith(shorter)  # Female among F and M
    words = re.findall(r"\w+", common)
    short_words = max(map(len, words)) < 5 or len(words[-1]) < 3
    return _one_slip_apart(first, second, short_words=short_words and not in_codes)


def _telling_marks(text: str) -> list[str]:
    return re.findall(r"\d+|[+<>#$€£%]|-$|^-", text.strip())


def _one_slip_apart(first: str, second: str, *, short_words: bool) -> bool:
    """A letter more or less or, in a long word, one changed or two swapped. UK is no slip for US."""
    start = next(
        (index for index, (one, other) in enumerate(zip(first, second, strict=False)) if one != other),
        min(len(first), len(second)),
    )
    first, second = first[start:], second[start:]
    if first[1:] == second or second[1:] == first:
        return True
    return not short_words and (first[1:] == second[1:] or first[1::-1] + first[2:] == second)


def usual_pattern(formats: Sequence[Format], rows: int) -> tuple[str, list[str], int] | None:
    """A pattern for a column of codes, the formats that stand for it, and the rows that are known to have it."""
    kinds: dict[str, list[Format]] = {}
    for one in formats:
        kinds.setdefault(re.sub(r"([Aa9])\1+", r"\1", one.format), []).append(one)
    usual = [kind for kind in kinds.values() if sum(one.rows for one in kind) >= max(_USUAL * rows, 2)]
    if not 0 < len(usual) <= _MOST_KINDS:
        return None
    patterns, covered = [], 0
    for kind in usual:
        runs = [[(mark, len(list(run))) for mark, run in groupby(one.format)] for one in kind]
        lengths = [_fixed_length(kind, [own[index][1] for own in runs]) for index in range(len(runs[0]))]
        marks = [mark for mark, _ in runs[0]]
        words = any(mark in "Aa" and length is None for mark, length in zip(marks, lengths, strict=True))
        code = "9" in marks or (marks == ["A"] and not words)
        if not code or (words and " " in marks) or marks[0].isspace() or marks[-1].isspace() or len(marks) > 20:
            return None
        ascii_only = all(one.example.isascii() for one in kind)
        patterns.append("".join(_run(mark, length, ascii_only) for mark, length in zip(marks, lengths, strict=True)))
        fitting = (all(length in (None, own) for length, (_, own) in zip(lengths, run, strict=True)) for run in runs)
        covered += sum(one.rows for one, fits in zip(kind, fitting, strict=True) if fits)
    pattern = patterns[0] if len(patterns) == 1 else f"({'|'.join(patterns)})"
    return pattern, [kind[0].format for kind in usual], covered


def _fixed_length(formats: Sequence[Format], lengths: Sequence[int]) -> int | None:
    rows: Counter[int] = Counter()
    for one, length in zip(formats, lengths, strict=True):
        rows[length] += one.rows
    [(length, count)] = rows.most_common(1)
    return length if count >= _FIXED * rows.total() else None


def _run(mark: str, length: int | None, ascii_only: bool) -> str:
    letters = {"A": "[A-Z]", "a": "[a-z]"} if ascii_only else {"A": r"\p{Lu}", "a": r"\p{L}"}
    one = {**letters, "9": r"\d"}.get(mark) or ("\\" + mark if mark in r"\.+*?()|[]{}^$" else mark)
    return one + ("+" if length is None else f"{{{length}}}" if 1 < length <= 1000 else "+" * (length > 1))
