"""The elements that a report is made of. Text is escaped unless it is `Html`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from html import escape
from itertools import zip_longest

_LONGEST_CELL = 200
_SPACE_MARKS = {"\n": "↵", "\r": "↵", "\t": "→"}


class Html(str):
    """Markup. Any other text is escaped when it goes into an element."""


def tag(name: str, *content: str | Iterable[str], **attributes: str) -> Html:
    parts = [part for item in content for part in ([item] if isinstance(item, str) else item)]
    inner = "".join(part if isinstance(part, Html) else escape(part) for part in parts)
    settings = "".join(
        f' {key.strip("_").replace("_", "-")}="{escape(value)}"' for key, value in attributes.items() if value
    )
    return Html(f"<{name}{settings}>{inner}</{name}>")


def bar(counts: dict[str, int], whole: int) -> Html:
    parts = (
        tag("i", class_=kind, style=f"width:{100 * count / whole:.2f}%", title=f"{count:,} {kind}")
        for kind, count in counts.items()
        if count
    )
    return tag("div", parts, class_="bar")


def table(headings: Sequence[str], rows: Sequence[Html], kind: str, looks: Sequence[str] = ()) -> Html:
    """`looks` are the classes of the headings."""
    cells = (tag("th", heading, class_=look) for heading, look in zip_longest(headings, looks, fillvalue=""))
    head = tag("thead", tag("tr", cells))
    return tag("div", tag("table", head, tag("tbody", rows), class_=kind), class_="scroll")


def shortened(text: str, length: int = _LONGEST_CELL) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def cell(text: str | None, look: str = "") -> Html:
    if text is None:
        return tag("td", "missing", class_=f"missing {look}".strip())
    return tag("td", _with_padding_marked(shortened(text)), class_=look)


def _with_padding_marked(text: str) -> list[str]:
    """White space at either end would not show. The marks are those of the studio."""

    def marked(space: str) -> str:
        return space and tag("span", "".join(_SPACE_MARKS.get(one, "·") for one in space), class_="space")

    before, inner, after = text.partition(text.strip()) if text.strip() else (text, "", "")
    return [marked(before), inner, marked(after)]
