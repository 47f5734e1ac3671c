"""How labels and topics differ between groups of documents, and which rise or fall along a column."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from plda_cli.core.arrays import Floats, Int64s, row_of_each
from plda_cli.core.errors import PldaError
from plda_cli.core.layout import Layout
from plda_cli.core.log import counted
from plda_cli.infer.groups import Groups, sum_by_groups
from plda_cli.infer.intervals import Trends, intervals_of, trends_of
from plda_cli.infer.question import Question
from plda_cli.report import charts, svg
from plda_cli.report.axis import Axis, axis_of
from plda_cli.report.figures import Figure, first_of
from plda_cli.report.survey import Survey

MOST_LABELS = 30  # that can be looked within: the commonest
MOST_PANELS, MOST_TOPICS = 60, 450  # in one scope, and in all: a panel takes 4 KB of the page
MOST_BARS = 16  # groups that a panel has room for
SMALL_GROUP, FEW_DOCUMENTS = 20, 5  # a group is not drawn if it is so many times smaller than the usual one
SIGNIFICANT = 0.05
RANKED = 20  # rows of a chart of slopes


class Slope(NamedTuple):
    """In points of share."""

    value: float
    low: float
    high: float
    direction: int  # 1 or -1 if it clearly rises or falls

    @classmethod
    def of(cls, trends: Trends, column: int) -> "Slope":
        value, low, high = (100 * float(each[column]) for each in (trends.slopes, trends.low, trends.high))
        return cls(value, low, high, int(math.copysign(trends.p[column] < SIGNIFICANT, value)))

    def in_words(self, unit: str | None) -> str:
        verdict = ("No clear change", "Rises", "Falls")[self.direction]
        return f"{verdict}: {_signed(self.value)} points {unit} ({_signed(self.low)} to {_signed(self.high)})"


class Panel(NamedTuple):
    """One label's or topic's chart."""

    title: str
    address: str
    picture: svg.Picture
    slope: Slope | None
    remark: str


@dataclass(frozen=True)
class Scope:
    """The labels among all documents, or the topics within one label."""

    name: str  # of its file
    group: int | None  # the label that it is within
    title: str
    caption: str
    panels: list[Panel]  # from the steepest rise to the steepest fall, or from the widest difference down


@dataclass(frozen=True)
class Usage:
    column: str
    unit: str | None  # of a slope; None if the groups have no order
    scopes: list[Scope]

    def movers(self, direction: int) -> list[Panel]:
        """The topics that clearly rise, or fall, within their labels: the clearest first."""
        panels = [panel for scope in self.scopes if scope.group is not None for panel in scope.panels]
        moving = [(each.slope, each) for each in panels if each.slope and each.slope.direction == direction]
        moving.sort(key=lambda pair: (pair[0].high - pair[0].low) / abs(pair[0].value))
        return [panel for _, panel in moving]

    def figures(self) -> Iterator[Figure]:
        """For a paper: each scope's panels on one sheet, and its slopes."""
        for scope in self.scopes:
            sheet = svg.grid([panel.picture for panel in scope.panels], 3)
            yield Figure(scope.name, "usage", scope.title, scope.caption, sheet)
            if slopes := self.slopes(scope):
                yield Figure(f"{scope.name}-slopes", "usage", scope.title, scope.caption, slopes)

    def slopes(self, scope: Scope) -> svg.Picture | None:
        panels = scope.panels
        shown = panels if len(panels) <= RANKED else [*panels[: RANKED // 2], *panels[-RANKED // 2 :]]
        bars = [
            charts.Bar(each.title, slope.value, _signed(slope.value), each.address, (slope.low, slope.high))
            for each in shown
            if (slope := each.slope)
        ]
        return charts.bars(bars, f"Points of share {self.unit}") if bars else None


def usage_of(survey: Survey, column: str) -> Usage:
    layout, labels = survey.model.layout, "given" if survey.given else "all"
    corpus, axis = axis_of(survey.corpus, column)
    varied = [label for label in survey.common_labels.tolist() if layout.sizes[label] > 1][:MOST_LABELS]
    varied = varied[: np.searchsorted(np.cumsum(np.minimum(layout.sizes[varied], MOST_PANELS)), MOST_TOPICS)]
    within = [*[None] * bool(layout.labels), *varied, *[layout.latent] * bool(layout.sizes[-1] > 1)]
    questions = [
        Question(
            labels=labels,
            group_by=column,
            intervals=True,
            within=None if at is None else layout.group_names[at],
        )
        for at in within
    ]
    # With the question about labels last, it is answered from the fit of the topics.
    found = sum_by_groups(survey.inference(survey.given), [corpus], questions[::-1])[::-1]
    scopes = (_scope(survey, axis, *pair) for pair in zip(within, found, strict=True))
    return Usage(column, axis.unit, [scope for scope in scopes if scope.panels])


def _headings(layout: Layout, group: int | None) -> tuple[str, str, str]:
    """A scope's file name, its title, and what its shares are of."""
    if group is None:
        return "usage-by-label", "All labels", "the words of all documents"
    if not layout.labels:
        return "usage-by-topic", "All topics", "all words"
    label = layout.group_names[group]
    if group == layout.latent:
        return "usage-by-topic", label, "the words of these topics"
    name = f"usage-within-{group}-{re.sub('[^A-Za-z0-9.]+', '-', label)[:40]}".rstrip("-.")
    return name, label, f"the words that {label} has in its documents"


def _scope(survey: Survey, axis: Axis, group: int | None, groups: Groups) -> Scope:
    layout, shares = survey.model.layout, groups.shares
    totals = np.bincount(
        shares.columns, shares.values * groups.tokens[row_of_each(shares.offsets)], shares.width
    )
    if group is None:
        links = [(label, f"#label-{at}") for at, label in enumerate(groups.columns)]
    else:
        topics = range(*layout.offsets[group : group + 2])
        links, totals = (
            [(survey.topic_title(at), f"#topic-{at}") for at in topics],
            totals * ~survey.empty[topics],
        )
    used = int(np.count_nonzero(totals))
    columns = np.argsort(-totals, kind="stable")[: min(MOST_PANELS, used)]
    positions = axis.positions_of(groups.names)
    rows = _drawn_groups(groups, positions, len(positions) if axis.unit else MOST_BARS)

    name, title, whole = _headings(layout, group)
    documents = int(groups.documents.sum())
    caption = (
        f"Shares of {whole}, by {axis.column}, with 95% intervals, from {counted(documents, 'document')}."
    )
    caption += first_of(len(columns), used, "most used", "labels" if group is None else "topics")
    if hidden := len(groups.names) - len(rows):
        left_out = counted(documents - int(groups.documents[rows].sum()), "document")
        caption += f" Not drawn: {counted(hidden, 'small or unnamed group')} with {left_out}."
    return Scope(
        name, group, title, caption, _panels(groups, axis, rows, columns, links) if len(rows) else []
    )


def _panels(
    groups: Groups, axis: Axis, rows: Int64s, columns: Int64s, links: list[tuple[str, str]]
) -> list[Panel]:
    """For these of the groups' columns, whose titles and addresses are among the `links`."""
    drawn, positions, trends = set(rows.tolist()), axis.positions_of(groups.names), None
    estimates = np.array(
        [np.array(row)[:, columns] for at, row in enumerate(intervals_of(groups)) if at in drawn]
    )
    with suppress(PldaError):  # too few documents for a slope
        trends = trends_of(groups, positions) if axis.unit else None
    # What sets groups apart beyond doubt is the gap between their intervals.
    gaps = estimates[:, 1].max(axis=0) - estimates[:, 2].min(axis=0)
    names, panels = [groups.names[row] or "(none)" for row in rows], []
    for place in np.argsort(-(trends.slopes[columns] if trends else gaps), kind="stable"):
        (title, address), own = links[columns[place]], estimates[:, :, place]
        if axis.unit:
            picture = _line(title, names, positions[rows], own)
        else:
            picture = _bars(title, names, groups.documents[rows], own)
        slope = Slope.of(trends, columns[place]) if trends else None
        panels.append(Panel(title, address, picture, slope, slope.in_words(axis.unit) if slope else ""))
    return panels


def _drawn_groups(groups: Groups, positions: Floats, most: int) -> Int64s:
    """In order. Small groups are left out where they would only stretch the axes with noise."""
    assert groups.spread
    sizes = groups.spread.documents * ~np.isnan(positions)
    ascending = np.sort(sizes)
    usual = ascending[np.searchsorted(np.cumsum(ascending), ascending.sum() / 2)] if len(sizes) else 0
    rows = np.flatnonzero(sizes >= max(usual / SMALL_GROUP, min(FEW_DOCUMENTS, usual / 2), 1))
    return np.sort(rows[np.argsort(-sizes[rows], kind="stable")[:most]])


def _line(title: str, names: list[str], positions: Floats, estimates: Floats) -> svg.Picture:
    points = [
        charts.Estimate(position, share, low, high, f"{name}: {share:.1%} ({low:.1%} to {high:.1%})")
        for name, position, (share, low, high) in zip(names, positions, estimates.tolist(), strict=True)
    ]
    # Groups name the axis as the user wrote them, as many as fit side by side.
    shown = [svg.short(name, 10) for name in names]
    room = (positions[-1] - positions[0]) * (svg.width_of(*shown) + 14) / (charts.WIDTH - 70)
    ticks = [(points[0].position, shown[0])]
    for point, name in zip(points[1:], shown[1:], strict=True):
        if point.position - ticks[-1][0] >= room:
            ticks.append((point.position, name))
    return charts.band(title, points, ticks)


def _bars(title: str, names: list[str], sizes: Int64s, estimates: Floats) -> svg.Picture:
    bars = [
        charts.Bar(f"{svg.short(name)} ({size:,})", share, f"{share:.1%}", None, (low, high))
        for name, size, (share, low, high) in zip(names, sizes.tolist(), estimates.tolist(), strict=True)
    ]
    return charts.bars(bars, title)


def _signed(value: float) -> str:
    return f"{value:+.{1 if abs(value) >= 1 else 2}{'f' if abs(value) >= 0.1 else 'g'}}".replace("-", "−")
