"""The kinds of chart. Most are about as wide as a phone's screen, which is also a paper's column."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from plda_cli.report import svg
from plda_cli.report.svg import INK, LINE, MUTED, RULE, Picture, Scale, Ticks, element, mark, short, text

# Okabe and Ito's colours, which colour-blind readers can tell apart. Shapes repeat what they say.
COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#33383f"]
SHAPES = [  # from their middles, and 7 pixels or more across
    "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
    "m-3.6-3.6h7.2v7.2h-7.2z",
    "m0-4.6l4.8 8h-9.6z",
    "m0-5l5 5-5 5-5-5z",
    "m-1.5-4.5h3v3h3v3h-3v3h-3v-3h-3v-3h3z",
    "m0 4.6l4.8-8h-9.6z",
    "m4.6 0l-8 4.8v-9.6z",
]
GREY, BAND = "#c5cad1", "#c9e0f1"
PALE, STRONG = (246, 249, 252), (74, 157, 212)  # dark text can be read on every shade between them
WIDTH = 340
WIDEST_NAME = int(WIDTH / svg.LETTER)


class Dot(NamedTuple):
    x: float
    y: float
    series: int
    note: str
    address: str


class Bar(NamedTuple):
    name: str
    value: float
    shown: str  # the value in words
    address: str | None = None
    interval: tuple[float, float] | None = None


class Estimate(NamedTuple):
    position: float
    share: float
    low: float
    high: float
    note: str


def _symbol(x: float, y: float, series: int) -> dict[str, str]:
    """Series beyond the colours are grey."""
    shape, colour = (SHAPES[series], COLOURS[series]) if series < len(COLOURS) else (SHAPES[0], GREY)
    return {"d": svg.path([(x, y)]) + shape, "fill": colour}


def _with_legend(picture: Picture, names: Mapping[int, str]) -> Picture:
    shown = {series: short(name, WIDEST_NAME - 4) for series, name in names.items()}
    step = svg.width_of(*shown.values()) + 24
    columns, parts = max(int(picture.width // step), 1), [picture.body]
    for at, (series, name) in enumerate(shown.items()):
        x, y = 8 + at % columns * step, picture.height + (at // columns + 1) * LINE
        parts += element("path", **_symbol(x, y - 4, series)), text(x + 10, y, name)
    return Picture(picture.width, picture.height + math.ceil(len(names) / columns) * LINE + 6, "".join(parts))


def _titled(title: str, width: float, height: float, parts: Sequence[str]) -> Picture:
    heading = text(0, 12, short(title, int(width / svg.LETTER) - 3), fill=INK, font_weight="bold")
    return Picture(width, height, heading * bool(title) + "".join(parts))


def lines(
    curves: Mapping[str, Sequence[tuple[float, float]]],
    x_title: str,
    y_title: str,
    levels: Mapping[str, float] | None = None,
) -> Picture:
    """Named curves of (x, y), and named `levels` as dashed rules."""
    levels = levels or {}
    xs, ys = zip(*(point for curve in curves.values() for point in curve), strict=True)
    low, high = min([*ys, *levels.values()]), max([*ys, *levels.values()])
    y = Scale(low - (high - low) / 20, high + (high - low) / 20, 218, 8)
    y_ticks = svg.named(svg.round_ticks(y.low, y.high, 5))
    left = 26 + svg.width_of(*(name for _, name in y_ticks))
    x = Scale(min(xs), max(xs), left, left + 320)
    parts = [
        svg.axes(x, y, svg.named(svg.round_ticks(x.low, x.high, 6, 1)), y_ticks),
        text((x.start + x.stop) / 2, y.start + 34, x_title, "middle"),
        text(12, (y.start + y.stop) / 2, y_title, "middle", turn=-90),
    ]
    for series, curve in enumerate(curves.values()):
        points, colour = [(x(across), y(up)) for across, up in curve], _symbol(0, 0, series)["fill"]
        parts.append(element("path", d=svg.path(points), fill="none", stroke=colour, stroke_width=2))
        if len(curves) > 1 or len(points) == 1:
            parts += (element("path", **_symbol(*point, series)) for point in points)
    for name, level in levels.items():
        rule = svg.path([(x.start, y(level)), (x.stop, y(level))])
        parts.append(element("path", d=rule, stroke=MUTED, stroke_dasharray="4 3"))
        parts.append(text(x.stop + 5, y(level) + 4, short(name)))
    picture = Picture(x.stop + 16 + svg.width_of(*map(short, levels)), y.start + 40, "".join(parts))
    return _with_legend(picture, dict(enumerate(curves))) if len(curves) > 1 else picture


def scatter(dots: Sequence[Dot], names: Mapping[int, str]) -> Picture:
    """Dots lie within -1 and 1. Later series are drawn first, so that grey ones hide no others."""
    x, y = Scale(-1, 1, 8, WIDTH - 8), Scale(-1, 1, WIDTH - 8, 8)
    frame = element("rect", x=0.5, y=0.5, width=WIDTH - 1, height=WIDTH - 1, rx=4, fill="none", stroke=RULE)
    marks = (
        mark("path", dot.note, dot.address, **_symbol(x(dot.x), y(dot.y), dot.series))
        for dot in sorted(dots, key=lambda dot: dot.series < len(COLOURS))
    )
    return _with_legend(Picture(WIDTH, WIDTH, frame + element("g", *marks, fill_opacity=0.8)), names)


def bars(rows: Sequence[Bar], title: str = "") -> Picture:
    """Short names stand beside their bars, and long ones above them. Values may be negative."""
    names = [short(row.name, WIDEST_NAME) for row in rows]
    beside = svg.width_of(*names) <= WIDTH / 2.5
    left, step, top = (svg.width_of(*names) + 8, 18, 0) if beside else (0, 33, 15)
    values = [0, *(row.value for row in rows)]
    ends = [0, *(end for row in rows for end in row.interval or [row.value])]
    # A very wide interval runs off the edge rather than flatten all the bars.
    reach = (
        max(min(ends), 2 * min(values) - max(values) / 4),
        min(max(ends), 2 * max(values) - min(values) / 4),
    )
    x = Scale(*reach, left + 1, WIDTH - svg.width_of(*(row.shown for row in rows)) - 8)
    first, parts = 20 * bool(title) + 2, []
    for at, (name, row) in enumerate(zip(names, rows, strict=True)):
        y, (start, stop) = first + at * step + top, sorted([x(0), x(row.value)])
        parts.append(text(left - 6, y + 10, name, "end") if beside else text(0, y - 4, name))
        box = {"x": start, "y": y, "width": max(stop - start, 1), "height": 12, "fill": COLOURS[4]}
        parts.append(mark("rect", f"{row.name}: {row.shown}", row.address, **box))
        if row.interval:
            low, high = x(row.interval[0]), x(row.interval[1])
            whisker = f"M{low:.1f} {y + 3}v6m0-3H{high:.1f}m0-3v6"
            parts.append(element("path", d=whisker, stroke=INK, fill="none"))
        parts.append(text(WIDTH, y + 10, row.shown, "end", fill=INK))
    return _titled(title, WIDTH, first + len(rows) * step, parts)


def band(title: str, estimates: Sequence[Estimate], x_ticks: Ticks) -> Picture:
    """A share along a column, within its interval."""
    top = min(max(each.high for each in estimates), 3 * max(each.share for each in estimates)) or 0.01
    y = Scale(0, top, 150, 26)
    y_ticks = svg.named(svg.round_ticks(0, top, 4), lambda share: f"{100 * share:.4g}%")
    x = Scale(estimates[0].position, estimates[-1].position, 42, WIDTH - 26)
    edge = [(each.position, each.high) for each in estimates]
    edge += [(each.position, each.low) for each in reversed(estimates)]
    points = [(x(each.position), y(each.share)) for each in estimates]
    dots = (
        mark("circle", each.note, cx=across, cy=up, r=2.5)
        for each, (across, up) in zip(estimates, points, strict=True)
    )
    parts = [
        element("path", d=svg.path((x(across), y(up)) for across, up in edge) + "z", fill=BAND),
        svg.axes(x, y, [tick for tick in x_ticks if x.low <= tick[0] <= x.high], y_ticks),
        element("path", d=svg.path(points), fill="none", stroke=COLOURS[0], stroke_width=2),
        element("g", *dots, fill=COLOURS[0]),
    ]
    return _titled(title, WIDTH, 172, parts)


class Cell(NamedTuple):
    row: int
    column: int
    depth: float  # of its shade, from 0 to 1
    note: str
    shown: str = ""


def table(
    rows: Sequence[str], columns: Sequence[str], cells: Sequence[Cell], titles: tuple[str, str]
) -> Picture:
    """Shaded cells. `titles` say what the rows and the columns are."""
    rows, columns = [short(name, 22) for name in rows], [short(name, 22) for name in columns]
    side = min(max(220 // max(len(rows), len(columns)), 26), 56)
    slant = svg.width_of(*columns)
    left, top = 26 + svg.width_of(*rows), 30 + 0.77 * slant  # the sine of the names' angle
    parts = [
        text(12, top + side * len(rows) / 2, titles[0], "middle", turn=-90),
        text(left + side * len(columns) / 2, 12, titles[1], "middle"),
        *(text(left - 6, top + side * (at + 0.5) + 4, name, "end") for at, name in enumerate(rows)),
        *(text(left + side * (at + 0.5), top - 5, name, turn=-50) for at, name in enumerate(columns)),
    ]
    for cell in cells:
        x, y = left + side * cell.column, top + side * cell.row
        shade = np.rint(np.add(PALE, cell.depth * np.subtract(STRONG, PALE))).astype(np.uint8)
        box = {"x": x, "y": y, "width": side - 1, "height": side - 1, "fill": f"#{shade.tobytes().hex()}"}
        parts.append(mark("rect", cell.note, **box))
        if cell.shown:
            parts.append(text(x + side / 2, y + side / 2 + 4, cell.shown, "middle", fill=INK))
    overhang = max(0.64 * slant - side / 2, 0) + 4
    return Picture(left + side * len(columns) + overhang, top + side * len(rows), "".join(parts))
