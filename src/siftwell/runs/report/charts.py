"""Draws a chart as SVG. Each mark has a title, which browsers show as a tooltip."""

from __future__ import annotations

import datetime as dt
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from siftwell.profiling.scales import scale, seconds, size_text
from siftwell.runs.report.markup import Html, shortened, tag
from siftwell.steps.findings import Chart

_HEIGHT, _TOP, _BOTTOM, _RIGHT = 280, 24, 44, 16
_LETTER = 6.6  # about the width of one
_SLICES = 9


def drawing(chart: Chart, width: float) -> list[Html]:
    numbers = [value for values in chart.series.values() for value in values if value is not None]
    caption = [tag("p", chart.left_out, class_="caption")] if chart.left_out else []
    if not numbers:
        return [tag("p", "There is nothing to draw.", class_="caption")]
    if chart.kind == "pie" and min(numbers) >= 0 and max(numbers) > 0:
        return [*_pie(chart, width), *caption]
    draw = _points if chart.kind in ("line", "scatter") else _bars
    legend = [_legend(list(chart.series))] if len(chart.series) > 1 else []
    return [draw(chart, numbers, width), *legend, *caption]


def _svg(chart: Chart, width: float, height: float, *content: Sequence[Html] | Iterator[Html]) -> Html:
    box = f"0 0 {width:.0f} {height:.0f}"
    style = f"max-height:{height:.0f}px"
    return tag("svg", *content, class_="plot", viewBox=box, style=style, role="img", aria_label=chart.title)


def _mark(name: str, *content: str, **attributes: str | float) -> Html:
    return tag(name, *content, **{key: at if isinstance(at, str) else f"{at:.1f}" for key, at in attributes.items()})


def _legend(names: Sequence[str]) -> Html:
    entries = (tag("span", tag("i", class_=f"s{index}"), shortened(name, 48)) for index, name in enumerate(names))
    return tag("p", entries, class_="legend")


def _label(text: str | None) -> str:
    return "(missing)" if text is None else text


def _number(value: float) -> str:
    return f"{value:,.10g}" if abs(value) < 1e10 or abs(value) >= 1e15 else f"{value:,.0f}"


def _tip(chart: Chart, series: str, label: str | None, value: float) -> Html:
    return tag("title", f"{shortened(_label(label))}{f', {series}' if len(chart.series) > 1 else ''}: {_number(value)}")


class _Axis(NamedTuple):
    ticks: list[float]
    share: Callable[[float], float]  # how far along the axis a value lies


def _axis(low: float, high: float, kind: str = "decimal", ticks: int = 5) -> _Axis:
    edges = scale(low, high, kind, ticks).edges
    edges = edges[:-1] if len(edges) > 2 and edges[-2] >= high else edges
    return _Axis(edges, lambda value: (value / 2 - edges[0] / 2) / (edges[-1] / 2 - edges[0] / 2 or 1))


def _value_axis(numbers: Sequence[float], *, from_zero: bool, ticks: int = 5) -> _Axis:
    ends = [*numbers, *[0] * from_zero]
    return _axis(min(ends), max(ends), "integer" if all(number % 1 == 0 for number in numbers) else "decimal", ticks)


def _bars(chart: Chart, numbers: Sequence[float], width: float) -> Html:
    """Lying down, so that every label can be read."""
    names = [shortened(_label(label), int(width / 3 / _LETTER)) for label in chart.labels]
    left = max(map(len, names)) * _LETTER + 12
    thickness = 20 if len(chart.series) == 1 else 12
    band = thickness * len(chart.series) + 8
    bottom = 4 + band * len(names)
    length = max(len(_number(number)) for number in numbers) * _LETTER
    axis = _value_axis(numbers, from_zero=True, ticks=max(2, min(6, int((width - left) / (length + 50)))))

    def across(value: float) -> float:
        return left + axis.share(value) * (width - left - length / 2 - _RIGHT)

    marks = [_mark("text", chart.y, x=(left + width) / 2, y=bottom + 36, text_anchor="middle")]
    for tick in axis.ticks:
        marks.append(_mark("line", x1=across(tick), x2=across(tick), y1=0, y2=bottom, class_="" if tick else "zero"))
        marks.append(_mark("text", _number(tick), x=across(tick), y=bottom + 16, text_anchor="middle"))
    for row, (name, label) in enumerate(zip(names, chart.labels, strict=True)):
        marks.append(_mark("text", name, x=left - 8, y=band * (row + 0.5) + 6, text_anchor="end"))
        for index, (series, values) in enumerate(chart.series.items()):
            if (value := values[row]) is not None:
                start, end = sorted([across(0), across(value)])
                box = {"x": start, "y": 6 + band * row + thickness * index, "width": max(end - start, bool(value))}
                marks.append(
                    _mark(
                        "rect", _tip(chart, series, label, value), class_=f"s{index}", height=thickness - 1, rx=2, **box
                    )
                )
    return _svg(chart, width, bottom + _BOTTOM, marks)


def _sizes(labels: Sequence[str | None]) -> tuple[list[float], str] | None:
    """Labels that are all numbers, or all dates, lie on a true scale."""
    texts = [_label(label) for label in labels]
    with suppress(ValueError):
        if all(map(math.isfinite, numbers := list(map(float, texts)))):
            return numbers, "integer" if all(number % 1 == 0 for number in numbers) else "decimal"
    with suppress(ValueError):
        moments = [seconds(dt.datetime.fromisoformat(text).replace(tzinfo=None)) for text in texts]
        return moments, "date" if all(len(text) <= 10 for text in texts) else "datetime"
    return None


def _points(chart: Chart, numbers: Sequence[float], width: float) -> Html:
    axis = _value_axis(numbers, from_zero=False)
    left = max(len(_number(tick)) for tick in axis.ticks) * _LETTER + 14
    room, bottom = width - left - 2 * _RIGHT, _HEIGHT - _BOTTOM
    if sized := _sizes(chart.labels):
        sizes, kind = sized
        along = _axis(min(sizes), max(sizes), kind, max(2, min(8, int(room / 100))))
        shares = list(map(along.share, sizes))
        ticks = [(along.share(tick), size_text(tick, kind).removesuffix(" 00:00:00")) for tick in along.ticks]
    else:
        places = {label: index for index, label in enumerate(dict.fromkeys(chart.labels))}
        shares = [(places[label] + 0.5) / len(places) for label in chart.labels]
        ticks = [((index + 0.5) / len(places), shortened(_label(label), 20)) for label, index in places.items()]
    every = math.ceil(len(ticks) * (max(len(text) for _, text in ticks) * _LETTER + 14) / room)

    def height(value: float) -> float:
        return bottom - axis.share(value) * (bottom - _TOP)

    marks = [
        _mark("text", chart.y, x=0, y=11),
        _mark("text", chart.x, x=left + room / 2, y=_HEIGHT - 6, text_anchor="middle"),
    ]
    for tick in axis.ticks:
        marks.append(
            _mark("line", x1=left, x2=left + room, y1=height(tick), y2=height(tick), class_="" if tick else "zero")
        )
        marks.append(_mark("text", _number(tick), x=left - 8, y=height(tick) + 4, text_anchor="end"))
    for share, text in ticks[::every]:
        half = len(text) * _LETTER / 2
        marks.append(
            _mark(
                "text", text, x=min(max(left + share * room, half), width - half), y=bottom + 18, text_anchor="middle"
            )
        )
    for index, (series, values) in enumerate(chart.series.items()):
        points = [
            (left + share * room, height(value), _tip(chart, series, label, value))
            for share, label, value in zip(shares, chart.labels, values, strict=True)
            if value is not None
        ]
        look = f"s{index}" if chart.kind == "line" else f"s{index} dot"
        if chart.kind == "line" and points:
            marks.append(_mark("path", d="M" + " ".join(f"{x:.1f},{y:.1f}" for x, y, _ in points), class_=look))
        radius = 3 if chart.kind == "scatter" or len(points) < room / 10 else 1
        marks += (_mark("circle", tip, cx=x, cy=y, r=radius, class_=look) for x, y, tip in points)
    return _svg(chart, width, _HEIGHT, marks)


def _pie(chart: Chart, width: float) -> list[Html]:
    [values] = chart.series.values()
    parts = [(_label(label), value) for label, value in zip(chart.labels, values, strict=True) if value]
    parts.sort(key=lambda part: -part[1])
    if len(parts) > _SLICES + 1:
        parts[_SLICES:] = [(f"{len(parts) - _SLICES:,} others", sum(value for _, value in parts[_SLICES:]))]
    whole, start, marks = sum(value for _, value in parts), 0.0, []
    names = [f"{shortened(name, 36)} {value / whole:.1%}" for name, value in parts]
    for index, (name, value) in enumerate(parts):
        share = 1000 * value / whole
        ring = {"r": 84, "pathLength": 1000, "stroke_dashoffset": -start}
        turned, dashes = f"translate({width / 2:.0f} 112) rotate(-90)", f"{share:.1f} 1000"
        tip = _tip(chart, "", name, value)
        marks.append(_mark("circle", tip, class_=f"slice s{index}", transform=turned, stroke_dasharray=dashes, **ring))
        start += share
    marks.append(_mark("text", _number(whole), x=width / 2, y=116, text_anchor="middle"))
    return [_svg(chart, width, 224, marks), _legend(names)]
