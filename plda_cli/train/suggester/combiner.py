"""Learns from held-out documents how signals become probabilities."""

import numpy as np

from plda_cli._kernels import combiner
from plda_cli.core.arrays import Int32s
from plda_cli.core.suggester import Combiner
from plda_cli.infer.suggestions import LENGTH, Singles
from plda_cli.train.lots import even_lots

# The direct weights that few documents fall back on, signal by signal: trust the score, and then the rest.
USUAL_WEIGHTS = (0.0, 2.0, 1.0, -0.5, 0.5, 0.5, 0.0, 0.0, 0.5, 0.5, 0.2, 0.2)
DIRECT_PULL = 3.0  # towards those, in documents
UNIT_PULL = 10.0  # of the units' weights towards 0, so that they act only where there is much to learn from
SHIFT_PULL = 5.0  # of a label's own shift towards 0
SCALED_BY = 4096  # candidates, which are enough for the signals' means and spreads
LEAST_SPREAD = 0.25  # a signal that hardly varies is not magnified
STEPS = (400, 6000)  # between them, enough to see each candidate eight times
RATE = 0.02  # of the first step
DECIMALS = 5  # stored


def fit_combiner(
    signals: Singles, labels: Int32s, truth: Singles, width: int, one_each: bool, seed: int
) -> Combiner:
    """Each row of `signals` is a candidate, with its label and the probability that is right for it."""
    count = signals.shape[1]
    weights = np.zeros((count + 1, combiner.COLUMNS))
    weights[:count, -1] = USUAL_WEIGHTS
    if not len(signals):
        return Combiner(weights.ravel(), np.zeros(width), (0.0, 0.0), one_each)
    some = signals[(even_lots(np.arange(SCALED_BY)) * len(signals)).astype(int)].astype(np.float64)
    means, spreads = some.mean(axis=0), np.maximum(some.std(axis=0), LEAST_SPREAD)
    means[0], spreads[0] = 0, 1
    weights[0, -1] = (weights[:count, -1] * means).sum()
    weights[1:count, -1] *= spreads[1:]
    centres = weights.astype(np.float32).ravel()
    pulls = np.full(weights.shape, UNIT_PULL / len(signals), np.float32)
    pulls[:, -1], pulls[0, -1] = DIRECT_PULL / len(signals), 0.1 * DIRECT_PULL / len(signals)
    weights[:, :-1] = (np.random.PCG64(seed).random_raw(weights[:, :-1].shape) / 2.0**64 - 0.5) / 2
    weights[-1] *= 0.3

    scaled = (signals - means.astype(np.float32)) / spreads.astype(np.float32)
    fitted, steps = weights.astype(np.float32), int(np.clip(len(signals) // 8, *STEPS))
    combiner.fit(scaled, truth, fitted.ravel(), centres, pulls.ravel(), steps, RATE, seed)
    found = combiner.probabilities(scaled, fitted.ravel(), np.zeros(len(signals), np.float32))
    slopes, bends = (np.bincount(labels, terms, width) for terms in (truth - found, found * (1 - found)))

    weights = fitted.astype(np.float64)
    weights[:count] /= spreads[:, None]
    weights[0] -= (weights[:count] * means[:, None]).sum(axis=0)
    lengths = signals[:, LENGTH].astype(np.float64).round(DECIMALS)
    shifts = (slopes / (bends + SHIFT_PULL)).clip(-2, 2).round(2)
    return Combiner(
        weights.ravel().round(DECIMALS), shifts, (float(lengths.min()), float(lengths.max())), one_each
    )
