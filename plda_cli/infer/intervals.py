"""How sure a group's share is, and a share's slope along a column. See docs/method/intervals.md."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from plda_cli.core.arrays import Floats, ratio, row_of_each
from plda_cli.core.errors import PldaError
from plda_cli.infer.groups import Groups

Z = 1.959963984540054  # 95% of a normal distribution lies within so many standard deviations
POOLED_WEIGHT = 1.0  # a group may have missed about one document that is all about a topic
POOLED_FREEDOM = 40  # degrees that the other groups add; in simulation it centres coverage on 95%
TAIL = 20  # one document in so many, at each end, lies outside the core of a column's range
REACH = 1.5  # of the core's half-width: how far from its middle a document has its full weight
LEAST_ERROR = 1e-7  # of a share, which is fitted in single precision


class Trends(NamedTuple):
    """For each of the groups' columns."""

    slopes: Floats
    low: Floats
    high: Floats
    p: Floats  # adjusted for the number of columns by Holm's method
    errors: Floats
    means: Floats  # the line goes through these shares at the `middle`
    middle: float


def intervals_of(groups: Groups) -> Iterator[tuple[Floats, Floats, Floats]]:
    """For each group: every column's share, low and high. NaN for a group with no answered document.

    It is Wilson's interval, for as many yes-or-no documents as would tell as much as the group's do.
    """
    assert groups.spread
    spread, shares = groups.spread, groups.shares
    sizes = ratio(spread.weights**2, spread.squares, 0.0)  # Kish's effective number of documents
    rows, means, width = row_of_each(shares.offsets), shares.values, shares.width
    deviations = spread.moments[:, 2] - 2 * means * spread.moments[:, 1] + means**2 * spread.squares[rows]
    observed = np.maximum(deviations, 0) * ratio(sizes, spread.squares, 0.0)[rows]
    greatest = np.maximum(sizes - 1, 0)[rows] * means * (1 - means)  # were each share 0 or 1
    pooled = ratio(
        np.bincount(shares.columns, observed, width), np.bincount(shares.columns, greatest, width), 1.0
    )
    freedom = float(np.maximum(sizes - 1, 0).sum())
    pooled = pooled * (_t_limit(freedom) / Z) ** 2 if freedom >= 1 else np.ones(width)
    pooled = np.minimum(pooled, 1)
    for group, size in enumerate(sizes.tolist()):
        entries = slice(shares.offsets[group], shares.offsets[group + 1])
        mean, own, most = np.zeros((3, width))
        for dense, sparse in (mean, means), (own, observed), (most, greatest):
            dense[shares.columns[entries]] = sparse[entries]
        if not size:
            yield mean + np.nan, mean + np.nan, mean + np.nan
            continue
        dispersion = np.minimum((own + POOLED_WEIGHT * pooled) / (most + POOLED_WEIGHT), 1)
        yield mean, *_wilson(np.clip(mean, 0, 1), dispersion / size * _t_limit(size + POOLED_FREEDOM) ** 2)


def _wilson(mean: Floats, pull: Floats) -> tuple[Floats, Floats]:
    """`pull` is z² over the number of trials."""
    middle, half = mean + pull / 2, np.sqrt(pull * (mean * (1 - mean) + pull / 4))
    return np.clip((middle - half) / (1 + pull), 0, mean), np.clip((middle + half) / (1 + pull), mean, 1)


def trends_of(groups: Groups, positions: Floats) -> Trends:
    """Weighted least squares of the documents' shares on their groups' positions. NaN leaves a group out."""
    assert groups.spread
    spread, shares = groups.spread, groups.shares
    used = ~np.isnan(positions) & (spread.weights > 0)
    if spread.documents[used].sum() < 3 or np.ptp(positions[used]) == 0:
        raise PldaError("a trend needs three documents with known words, and two different numbers or dates")
    trust = np.zeros(len(used))
    trust[used] = _trust(positions[used], spread.documents[used])
    weights, squares = trust * spread.weights, trust**2 * spread.squares
    middle = float(np.average(positions[used], weights=weights[used]))
    x = np.where(used, positions - middle, 0)
    rows = row_of_each(shares.offsets)

    def total(factors: Floats, moment: int) -> Floats:
        terms = factors[rows] * spread.moments[:, moment]
        return np.bincount(shares.columns, terms, shares.width).astype(float)

    variation = (weights * x**2).sum()
    means, slopes = total(trust, 0) / weights.sum(), total(trust * x, 0) / variation

    def residual_squares(factors: Floats) -> Floats:
        """The sum over documents of factor × (weight × residual)²."""
        fitted = [(factors * squares * x**power).sum() for power in range(3)]
        factors = factors * trust**2
        crossed = means * total(factors, 1) + slopes * total(factors * x, 1)
        line = means**2 * fitted[0] + 2 * means * slopes * fitted[1] + slopes**2 * fitted[2]
        return np.asarray(total(factors, 2) - 2 * crossed + line)

    robust = residual_squares(x**2)
    classical = residual_squares(np.ones(len(x))) * (squares * x**2).sum() / squares.sum()
    size = weights.sum() ** 2 / squares.sum()
    freedom = max(size - 2, 1)
    errors = np.sqrt(np.maximum(np.maximum(robust, classical), 0) * (freedom + 2) / freedom) / variation
    errors = np.maximum(errors, LEAST_ERROR * math.sqrt(weights.sum() / variation))
    half = _t_limit(freedom) * errors
    p = np.array([_t_tails(t, freedom) for t in (slopes / errors).tolist()])
    return Trends(slopes, slopes - half, slopes + half, _holm(p), errors, means, middle)


def _trust(positions: Floats, documents: Floats) -> Floats:
    """1, but less for the few documents far from all others, which would otherwise hold the lever."""
    order = np.argsort(positions)
    below = np.cumsum(documents[order])
    outside = below[-1] // TAIL
    first, last = positions[order][np.searchsorted(below, [outside + 1, below[-1] - outside])]
    if first == last:
        return np.ones(len(positions))
    distances = np.abs(positions - (first + last) / 2) / (REACH * (last - first) / 2)
    return np.asarray(np.maximum(distances, 1) ** -2)


# Student's t through Wallace's normal approximation, which errs on the wide side: by 0.2% at 10 degrees.
def _t_tails(t: float, freedom: float) -> float:
    return math.erfc(math.sqrt((freedom - 0.5) * math.log1p(t * t / freedom) / 2))


def _t_limit(freedom: float) -> float:
    return math.sqrt(freedom * math.expm1(Z * Z / (freedom - 0.5)))


def _holm(p: Floats) -> Floats:
    order = np.argsort(p, kind="stable")
    adjusted = np.empty(len(p))
    adjusted[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)), 1)
    return adjusted
