"""The column that documents are grouped by: whether it has an order, and bins few enough to draw."""

import calendar
import math
from dataclasses import replace
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np

from plda_cli.core.arrays import Floats
from plda_cli.core.corpus import Corpus
from plda_cli.core.errors import PldaError
from plda_cli.core.log import log
from plda_cli.formats.positions import positions_of
from plda_cli.report.svg import round_ticks

MOST_POINTS = 48  # that a chart has room for


class Axis(NamedTuple):
    column: str
    unit: str | None  # of a slope; None if the groups have no order
    positions: dict[str, float]  # of the groups that have one

    def positions_of(self, groups: list[str]) -> Floats:
        return np.array([self.positions.get(name, math.nan if self.unit else 0) for name in groups], float)


def axis_of(corpus: Corpus, column: str) -> tuple[Corpus, Axis]:
    """In the corpus that is returned, the column's cells are the names of the groups."""
    cells = corpus.columns.get(column, [])
    distinct = list(dict.fromkeys(cells))
    try:
        values, are_dates = positions_of(distinct, column)
    except PldaError as problem:
        if 2 * sum(cell[:1].isdigit() for cell in distinct) > len(distinct):
            log.warning(f"the groups are shown in no order, since {problem}")
        return corpus, Axis(column, None, {})
    known, positions = np.unique(values[~np.isnan(values)]), dict(zip(distinct, values.tolist(), strict=True))
    if len(known) < 3:
        return corpus, Axis(column, None, {})
    unit = "a year" if are_dates else f"for each unit of {column}"
    if len(known) <= MOST_POINTS and len(known) == np.count_nonzero(~np.isnan(values)):
        return corpus, Axis(column, unit, positions)
    # A few stray values should not make the bins coarse for all the others.
    span = float(np.ptp(np.nanquantile([positions[cell] for cell in cells], [0.01, 0.99])) or np.ptp(known))
    bins = {cell: _bin(at, span, are_dates) for cell, at in positions.items()}
    binned = replace(corpus, columns=corpus.columns | {column: [bins[cell][0] for cell in cells]})
    return binned, Axis(column, unit, dict(bins.values()))


def _bin(value: float, span: float, is_date: bool) -> tuple[str, float]:
    """The day, month, quarter, year or round number that a value falls in, and its middle."""
    if math.isnan(value):
        return "", value
    if not is_date or span > MOST_POINTS:
        step = round_ticks(0, span, MOST_POINTS // 2, is_date)[1]
        return f"{round(value / step) * step:.10g}", round(value / step) * step
    year = math.floor(value)
    day = date(year, 1, 1) + timedelta(int((value - year) * (365 + calendar.isleap(year))))
    if span * 365 <= 2 * MOST_POINTS:
        return day.isoformat(), value
    if span * 12 <= MOST_POINTS:
        return f"{year}-{day.month:02}", year + (day.month - 0.5) / 12
    quarter = (day.month + 2) // 3
    return (
        (f"{year}-Q{quarter}", year + (quarter - 0.5) / 4)
        if span * 4 <= MOST_POINTS
        else (f"{year}", year + 0.5)
    )
