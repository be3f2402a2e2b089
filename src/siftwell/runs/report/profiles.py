"""The figures of a `profile` step."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from siftwell.errors import counted
from siftwell.profiling.model import Bin, ColumnProfile, Frequency, Profile, share_text
from siftwell.runs.report.markup import Html, bar, shortened, table, tag

_MOST_COLUMNS = 1000  # of all profiles together; the first profile is always whole


def profiles(all: Sequence[Profile]) -> Iterator[Html]:
    columns = 0
    for number, profile in enumerate(all):
        columns += len(profile.columns)
        if number and columns > _MOST_COLUMNS:
            yield tag("p", f"{counted(len(all) - number, 'more profile')} did not fit on this page.", class_="muted")
            return
        anchors = [f"column-{number}-{index}" for index in range(len(profile.columns))]
        headings = ["Column", "Type", "Filled", "", "Distinct", "Min", "Max", "Worth a look"]
        yield tag(
            "section",
            tag("h2", profile.title),
            tag("p", f"{counted(profile.rows, 'row')}. Candidate keys: {profile.keys_text}.", class_="muted"),
            table(headings, list(map(_overview, profile.columns, anchors)), "overview"),
            (
                _details(column, anchor)
                for column, anchor in zip(profile.columns, anchors, strict=True)
                if column.present
            ),
        )
        if profile.suggestions:
            yield _suggestions(profile)


def _overview(column: ColumnProfile, anchor: str) -> Html:
    name = shortened(column.name, 40)
    return tag(
        "tr",
        tag("td", tag("a", name, href=f"#{anchor}") if column.present else name),
        tag("td", column.type, class_="muted"),
        tag("td", share_text(column.present, column.rows)),
        tag("td", bar({"filled": column.present, "absent": column.missing}, column.rows)),
        tag("td", f"{column.distinct:,}"),
        (tag("td", shortened(end or "", 20)) for end in (column.min, column.max)),
        tag("td", "; ".join(column.warnings()), class_="amber"),
    )


def _details(column: ColumnProfile, anchor: str) -> Html:
    formats = [Frequency(one.format, one.rows) for one in column.formats]
    outliers = [*column.low_outliers[:3], *column.high_outliers[:3]]
    rarest = [one for one in column.least_common if one not in column.most_common][:3]
    types = [Frequency(kind, rows) for kind, rows in sorted(column.types.items(), key=lambda item: -item[1])]
    facets = [
        [tag("h4", "Figures"), _figures(column)],
        [
            *_histogram(column),
            *_ranked("Types", types, column, "span"),
            *_ranked("Furthest outliers", outliers, column),
            *_ranked("Likely placeholders", column.placeholders[:5], column),
        ],
        [
            *_ranked(
                "Most common" if column.distinct < column.present else "First values (none repeats)",
                column.most_common,
                column,
            ),
            *_ranked("Least common", rarest, column),
        ],
        [*_ranked(f"Formats ({column.format_count:,})", formats, column)],
    ]
    return tag(
        "div",
        tag("h3", shortened(column.name), tag("span", column.type, class_="type")),
        tag("div", (tag("div", facet) for facet in facets), class_="facets"),
        class_="column",
        id=anchor,
    )


def _figures(column: ColumnProfile) -> Html:
    def number(value: float | None) -> str | None:
        return None if value is None else f"{value:,.2f}" if 100 <= abs(value) < 1e15 else f"{value:.5g}"

    lengths = (
        f"{column.min_length:,} to {column.max_length:,}, mean {column.mean_length:.1f}" if column.formats else None
    )
    figures = {
        "Missing": f"{column.missing:,} ({share_text(column.missing, column.rows)})",
        "Distinct": f"{column.distinct:,} ({share_text(column.distinct, column.present)})",
        "Min": column.min,
        "Lower quartile": column.lower_quartile,
        "Median": column.median,
        "Upper quartile": column.upper_quartile,
        "Max": column.max,
        "Mean": number(column.mean),
        "Deviation": number(column.deviation),
        "Length": lengths,
        "Padded": f"{column.padded:,}" if column.padded else None,
        "Blank": f"{column.blank:,}" if column.blank else None,
    }
    shown = {name: shortened(text) for name, text in figures.items() if text is not None}
    return tag("dl", (part for name, text in shown.items() for part in (tag("dt", name), tag("dd", text))))


def _ranked(title: str, values: Sequence[Frequency], column: ColumnProfile, element: str = "code") -> Iterator[Html]:
    if values:
        yield tag("h4", title)
    for one in values:
        # Spaces at the ends would not show.
        text = one.value if one.value.strip() == one.value != "" else f"“{one.value}”"
        yield tag(
            "div",
            tag("i", style=f"width:{100 * one.rows / column.present:.1f}%"),
            tag(element, shortened(text)),
            tag("span", f"{one.rows:,}", class_="muted"),
            class_="ranked",
            title=share_text(one.rows, column.present),
        )


def _histogram(column: ColumnProfile) -> Iterator[Html]:
    if not (bins := column.histogram):
        return
    tallest = max(one.rows for one in bins)

    def block(one: Bin) -> Html:
        closed = one.start and one.end
        span = f"{one.start} to under {one.end}" if closed else f"under {one.end}" if one.end else f"from {one.start}"
        height = f"height:{max(100 * one.rows / tallest, 2) if one.rows else 0:.1f}%"
        return tag("i", style=height, title=f"{span}: {counted(one.rows, 'row')}", class_="" if closed else "beyond")

    whole = column.histogram_of == "length" or column.type == "integer"
    each_one = whole and all(
        one.start and one.end and one.end.isdigit() and str(int(one.end) - 1) == one.start for one in bins
    )
    few = each_one and len(bins) <= 12 and len(bins[-1].end or "") < 4
    ends = [
        bins[0].start or f"< {bins[0].end}",
        bins[-1].start if each_one else bins[-1].end or f"≥ {bins[-1].start}",
    ]
    yield tag("h4", "Values" if column.histogram_of == "value" else "Lengths")
    yield tag("div", map(block, bins), class_="histogram")
    labels = [one.start for one in bins] if few else ends
    yield tag("div", (tag("span", label or "") for label in labels), class_="ends few" if few else "ends")


def _suggestions(profile: Profile) -> Html:
    rows = [
        tag(
            "tr",
            tag("td", one.group, class_="muted"),
            tag("td", one.name),
            tag("td", tag("code", one.check)),
            tag("td", one.evidence),
        )
        for one in profile.suggestions
    ]
    return tag(
        "section",
        tag("h2", f"Suggested rules for {profile.input}"),
        table(["Group", "Rule", "Check", "Why"], rows, "suggested"),
        tag("details", tag("summary", "As a step, to paste into a workflow"), tag("pre", profile.rules_yaml())),
    )
