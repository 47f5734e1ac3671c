"""How labels and topics differ between groups of documents, and which rise or fall along a column."""

import calendar
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np

from plda_cli.core.arrays import Floats, Int64s
from plda_cli.core.corpus import Corpus
from plda_cli.core.errors import PldaError
from plda_cli.core.log import counted
from plda_cli.formats.positions import positions_of
from plda_cli.infer.groups import Groups, sum_by_groups
from plda_cli.infer.intervals import Trends, intervals_of, trends_of
from plda_cli.infer.question import Question
from plda_cli.report import charts, svg
from plda_cli.report.figures import Figure, first_of
from plda_cli.report.survey import Survey

MOST_LABELS = 30  # that can be looked within: the commonest
MOST_PANELS, MOST_TOPICS = 60, 450  # in one scope, and in all: a panel takes 4 KB of the page
MOST_POINTS, MOST_BARS = 48, 16  # groups that a panel has room for
SMALL_GROUP, FEW_DOCUMENTS = 20, 5  # a group is not drawn if it is so many times smaller than the usual one
SIGNIFICANT = 0.05
RANKED = 20  # rows of a chart of slopes


class Panel(NamedTuple):
    """One label's or topic's chart."""

    title: str
    address: str
    picture: svg.Picture
    trend: tuple[float, float, float] | None  # slope, low and high, in points of share
    direction: int  # 1 or -1 if it clearly rises or falls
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
        moving = [(panel, *panel.trend) for panel in panels if panel.trend and panel.direction == direction]
        return [panel for panel, *_ in sorted(moving, key=lambda row: (row[3] - row[2]) / abs(row[1]))]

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
            charts.Bar(each.title, each.trend[0], _signed(each.trend[0]), each.address, each.trend[1:])
            for each in shown
            if each.trend
        ]
        return charts.bars(bars, f"Points of share {self.unit}") if bars else None


def usage_of(survey: Survey, column: str) -> Usage:
    layout, labels = survey.model.layout, "given" if survey.given else "all"
    corpus, are_dates = _binned(survey.corpus, column)
    unit = None if are_dates is None else "a year" if are_dates else f"for each unit of {column}"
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
    scopes = (_scope(survey, column, unit, *pair) for pair in zip(within, found, strict=True))
    return Usage(column, unit, [scope for scope in scopes if scope.panels])


def _binned(corpus: Corpus, column: str) -> tuple[Corpus, bool | None]:
    """With few enough values in the column to draw, and whether they are dates: None if unordered."""
    cells = corpus.columns.get(column, [])
    distinct = list(dict.fromkeys(cells))
    try:
        values, are_dates = positions_of(distinct, column)
    except PldaError:
        return corpus, None
    known = np.unique(values[~np.isnan(values)])
    if len(known) < 3:
        return corpus, None
    if len(known) <= MOST_POINTS and len(distinct) <= len(known) + 1:
        return corpus, are_dates
    of_cell = dict(zip(distinct, values.tolist(), strict=True))
    # A few stray values should not make the bins coarse for all the others.
    span = float(np.ptp(np.nanquantile([of_cell[cell] for cell in cells], [0.01, 0.99]))) or np.ptp(known)
    names = {cell: "" if math.isnan(at) else _bin(at, span, are_dates) for cell, at in of_cell.items()}
    return replace(corpus, columns=corpus.columns | {column: list(map(names.__getitem__, cells))}), are_dates


def _bin(value: float, span: float, is_date: bool) -> str:
    """The day, month, quarter, year or round number that a value falls in."""
    if not is_date or span > MOST_POINTS:
        step = float(np.diff(svg.round_ticks(0, span, MOST_POINTS // 2, is_date)[:2])[0])
        return f"{round(value / step) * step:.10g}"
    day = _day(value)
    if span * 365 <= 2 * MOST_POINTS:
        return day.isoformat()
    if span * 12 <= MOST_POINTS:
        return f"{day:%Y-%m}"
    return f"{day.year}-Q{(day.month + 2) // 3}" if span * 4 <= MOST_POINTS else f"{day.year}"


def _day(year: float) -> date:
    whole = math.floor(year)
    return date(whole, 1, 1) + timedelta(int((year - whole) * (365 + calendar.isleap(whole))))


def _scope(survey: Survey, column: str, unit: str | None, group: int | None, groups: Groups) -> Scope:
    layout, totals = (
        survey.model.layout,
        np.bincount(groups.shares.columns, groups.shares.values, len(groups.columns)),
    )
    if group is None:
        name, title, whole = "usage-by-label", "All labels", "the words of all documents"
        titles, addresses = groups.columns, [f"#label-{at}" for at in range(len(totals))]
    else:
        topics, label = range(*layout.offsets[group : group + 2]), layout.group_names[group]
        name, title = f"usage-within-{group}-{re.sub(r'[^A-Za-z0-9.]+', '-', label)[:40]}".rstrip("-."), label
        whole = f"the words that {label} has in its documents"
        if group == layout.latent:
            name, whole = "usage-by-topic", "the words of these topics" if layout.labels else "all words"
            title = label if layout.labels else "All topics"
        titles, addresses = list(map(survey.topic_title, topics)), [f"#topic-{at}" for at in topics]
        totals = totals * ~survey.empty[topics]
    columns = np.argsort(-totals, kind="stable")[: min(MOST_PANELS, np.count_nonzero(totals))]
    positions = positions_of(groups.names, column).values if unit else np.zeros(len(groups.names))
    rows = _drawn_groups(groups, positions, MOST_BARS if unit is None else len(positions))
    documents = counted(int(groups.documents.sum()), "document")
    caption = f"Shares of {whole}, by {column}, with 95% intervals, from {documents}."
    caption += first_of(
        len(columns), int(np.count_nonzero(totals)), "most used", "labels" if group is None else "topics"
    )
    if len(rows) < len(groups.names):
        left_out = counted(int(groups.documents.sum() - groups.documents[rows].sum()), "document")
        caption += (
            f" Not drawn: {counted(len(groups.names) - len(rows), 'small or unnamed group')} with {left_out}."
        )
    if not len(rows):
        return Scope(name, group, title, caption, [])
    drawn = set(rows.tolist())
    estimates = np.array(
        [[each[columns] for each in row] for at, row in enumerate(intervals_of(groups)) if at in drawn]
    )
    trends = None
    with suppress(PldaError):  # too few documents for a slope
        trends = trends_of(groups, positions) if unit else None
    names = [groups.names[row] or "(none)" for row in rows]
    panels = []
    for place, at in enumerate(columns.tolist()):
        own = estimates[:, :, place]
        picture = (
            _line(titles[at], names, positions[rows], own)
            if unit
            else _bars(titles[at], names, groups.documents[rows], own)
        )
        panels.append(Panel(titles[at], addresses[at], picture, *_verdict(trends, at, unit)))
    # What sets groups apart beyond doubt is the gap between their intervals.
    ranks = (
        estimates[:, 1].max(axis=0) - estimates[:, 2].min(axis=0)
        if trends is None
        else trends.slopes[columns]
    )
    return Scope(name, group, title, caption, [panels[at] for at in np.argsort(-ranks, kind="stable")])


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


def _verdict(
    trends: Trends | None, at: int, unit: str | None
) -> tuple[tuple[float, float, float] | None, int, str]:
    if trends is None:
        return None, 0, ""
    slope, low, high = (100 * float(each[at]) for each in (trends.slopes, trends.low, trends.high))
    direction = int(math.copysign(trends.p[at] < SIGNIFICANT, slope))
    verdict = ("No clear change", "Rises", "Falls")[direction]
    return (
        (slope, low, high),
        direction,
        f"{verdict}: {_signed(slope)} points {unit} ({_signed(low)} to {_signed(high)})",
    )


def _signed(value: float) -> str:
    return f"{value:+.{1 if abs(value) >= 1 else 2}{'f' if abs(value) >= 0.1 else 'g'}}".replace("-", "−")
