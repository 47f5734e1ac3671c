"""What the likelihoods of the last sweeps say: that CVB0 has converged, or that it swings."""

import numpy as np

from plda_cli.train.sampler import gain_per_sweep

CONVERGED_GAIN = 1.2e-4  # per token and sweep; what is left to gain is then about 0.3% of perplexity
CONVERGED_WINDOW = 6  # sweeps; longer than the time between two fits of the priors
CAUGHT_UP_GAIN = 1e-3  # leaves about 1% of perplexity, which would take as many sweeps again
SWING_WINDOW, SWING_TURNS = 11, 6  # fits of the priors turn the curve at most five times in so many sweeps


def has_converged(curve: list[float]) -> bool:
    """A curve that swings gains nothing on average either, so it must also be level."""
    gains = (gain_per_sweep(part, CONVERGED_WINDOW) for part in (curve, curve[:-CONVERGED_WINDOW]))
    if max(map(abs, gains)) >= CONVERGED_GAIN:
        return False
    return bool(np.ptp(curve[-CONVERGED_WINDOW:]) < 2 * CONVERGED_WINDOW * CONVERGED_GAIN)


def has_caught_up(curve: list[float]) -> bool:
    """For a corpus that started from a sample's topics. Its first sweeps overshoot, and do not count."""
    return abs(gain_per_sweep(curve[CONVERGED_WINDOW:], CONVERGED_WINDOW // 2)) < CAUGHT_UP_GAIN


def is_swinging(curve: list[float]) -> bool:
    """All tokens move at once, so two that follow each other's topics can swap them for ever."""
    steps = np.diff(curve[-SWING_WINDOW:])
    directions = np.sign(steps) * (np.abs(steps) > CONVERGED_GAIN)
    return int(np.count_nonzero(directions[1:] * directions[:-1] < 0)) >= SWING_TURNS
