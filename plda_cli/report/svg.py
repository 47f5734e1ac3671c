"""What charts are made of: SVG elements, scales and axes. The same input gives the same bytes anywhere."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from html import escape
from typing import NamedTuple

from plda_cli.formats.tables import printable, shown_width

INK, MUTED, RULE = "#1d232b", "#59626e", "#e6e8eb"
FONT = "Helvetica, Arial, Liberation Sans, DejaVu Sans, sans-serif"
LETTER = 6.4  # pixels: a little over the mean width of a letter, since no font is at hand to measure
LINE, MARGIN = 16, 2
LONGEST_NAME = 28

Ticks = Sequence[tuple[float, str]]


class Picture(NamedTuple):
    width: float
    height: float
    body: str

    def svg(self) -> str:
        width, height = math.ceil(self.width) + 2 * MARGIN, math.ceil(self.height) + 2 * MARGIN
        frame = {"width": width, "height": height, "viewBox": f"{-MARGIN} {-MARGIN} {width} {height}"}
        style = {"font_family": FONT, "font_size": 12, "fill": MUTED}
        return element("svg", self.body, xmlns="http://www.w3.org/2000/svg", **frame, **style)


class Scale(NamedTuple):
    """From values to pixels. Values beyond the ends stay at the ends."""

    low: float
    high: float
    start: float
    stop: float

    def __call__(self, value: float) -> float:
        share = (value - self.low) / (self.high - self.low) if self.high > self.low else 0.5
        return self.start + min(max(share, 0), 1) * (self.stop - self.start)


def _legible(text: str) -> str:
    """Without the characters that XML forbids."""
    return re.sub("[\ud800-\udfff\ufffe\uffff]", "\ufffd", printable(text))


def _spelled(value: object) -> str:
    if isinstance(value, str):
        return escape(value if value.isprintable() else _legible(value))
    return f"{value:.1f}".removesuffix(".0")


def element(tag: str, /, *children: str, **attributes: object) -> str:
    """Children are markup. Attributes are escaped, have `_` for `-`, and are left out if None."""
    own = "".join(
        f' {name.replace("_", "-")}="{_spelled(value)}"'
        for name, value in attributes.items()
        if value is not None
    )
    return f"<{tag}{own}>{''.join(children)}</{tag}>" if children else f"<{tag}{own}/>"


def mark(tag: str, note: str, address: str | None = None, /, *children: str, **attributes: object) -> str:
    """The note is what a screen reader says and the page shows on hover. A click goes to the address."""
    return element(tag, *children, **attributes, role="img", aria_label=note, data_to=address)


def text(x: float, y: float, words: str, anchor: str | None = None, turn: int = 0, **more: object) -> str:
    turned = f"rotate({turn} {x:.1f} {y:.1f})" if turn else None
    return element("text", _spelled(words), x=x, y=y, text_anchor=anchor, transform=turned, **more)


def path(points: Iterable[tuple[float, float]]) -> str:
    return "M" + " ".join(f"{x:.1f} {y:.1f}" for x, y in points)


def width_of(*names: str) -> float:
    return LETTER * max(map(shown_width, names), default=0)


def short(name: str, longest: int = LONGEST_NAME) -> str:
    name = _legible(name)
    if shown_width(name) <= longest:
        return name
    name = name[: longest - 1]
    while shown_width(name) >= longest:
        name = name[:-1]
    return name + "…"


def round_ticks(low: float, high: float, count: int, least_step: float = 0) -> list[float]:
    """About `count` multiples of 1, 2 or 5 times a power of ten, within the range."""
    if high <= low:
        return [low]
    rough = max((high - low) / count, least_step)
    power = 10 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough * 0.8)
    return [at * step for at in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)]


def number(value: float) -> str:
    return f"{value:,.10g}".replace("-", "−")


def named(values: Iterable[float], spell: Callable[[float], str] = number) -> Ticks:
    return [(value, spell(value)) for value in values]


def axes(x: Scale, y: Scale, x_ticks: Ticks, y_ticks: Ticks) -> str:
    """Level rules with their values at the left, and values along the bottom."""
    rules = "".join(path([(x.start, y(value)), (x.stop, y(value))]) for value, _ in y_ticks)
    notches = "".join(path([(x(value), y.start), (x(value), y.start + 4)]) for value, _ in x_ticks)
    return "".join(
        [
            element("path", d=rules, stroke=RULE),
            element("path", d=notches, stroke=MUTED),
            *(text(x.start - 6, y(value) + 4, name, "end") for value, name in y_ticks),
            *(text(x(value), y.start + 17, name, "middle") for value, name in x_ticks),
        ]
    )


def grid(pictures: Sequence[Picture], columns: int, gap: int = 12) -> Picture:
    width, height = (max(sizes) + gap for sizes in list(zip(*pictures, strict=True))[:2])
    placed = (
        element("g", each.body, transform=f"translate({at % columns * width:g} {at // columns * height:g})")
        for at, each in enumerate(pictures)
    )
    return Picture(
        min(columns, len(pictures)) * width, -(-len(pictures) // columns) * height, "".join(placed)
    )
