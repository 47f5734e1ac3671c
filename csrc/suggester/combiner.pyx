"""Turns a label's signals into its probability: logistic regression on them, and on units made of them.

The weights have a row for each signal, of which the first is always 1, and a last row for the units' outputs.
A row has a column for each rectified unit, and then one for the signal's direct weight.
"""

from libc.math cimport sqrtf
from libc.string cimport memset

from lanewise cimport positive_part
from rng cimport next_below, stream_of
from scalars cimport i64, u64
from simd cimport floats, load, prefetch, splat, store, sum_lanes

import numpy as np

cdef enum:
    UNITS = 16
    ROW = UNITS + 1
    BATCH = 64

COLUMNS = ROW


cdef inline float logit_of(
    const float* weights, const float* signals, i64 count, float* units
) noexcept nogil:
    cdef floats low = splat(0), high = splat(0)
    cdef float direct = 0
    cdef i64 at
    for at in range(count):
        low = low + splat(signals[at]) * load(weights)
        high = high + splat(signals[at]) * load(weights + 8)
        direct += signals[at] * weights[UNITS]
        weights += ROW
    low, high = positive_part(low), positive_part(high)
    store(units, low)
    store(units + 8, high)
    return direct + sum_lanes(low * load(weights) + high * load(weights + 8))


cdef inline float sigmoid(float logit) noexcept nogil:
    """By squaring a short series, since libm's exponential differs between machines."""
    cdef double small = min(max(-logit, -30), 30) / 64.0
    cdef double odds = 1 + small * (1 + small * (0.5 + small * (1 / 6.0 + small * (1 / 24.0))))
    cdef int _time
    for _time in range(6):
        odds *= odds
    return 1 / (1 + odds)


cdef inline void add_slopes(
    const float* weights, const float* signals, i64 count, float truth, float* slopes
) noexcept nogil:
    cdef float[UNITS] units, back
    cdef float error = sigmoid(logit_of(weights, signals, count, units)) - truth
    cdef i64 at
    for at in range(UNITS):
        back[at] = error * weights[count * ROW + at] * (units[at] > 0)
        slopes[count * ROW + at] += error * units[at]
    cdef floats low = load(back), high = load(back + 8)
    for at in range(count):
        store(slopes, load(slopes) + splat(signals[at]) * low)
        store(slopes + 8, load(slopes + 8) + splat(signals[at]) * high)
        slopes[UNITS] += signals[at] * error
        slopes += ROW


def fit(
    const float[:, ::1] signals, const float[::1] truth, float[::1] weights, const float[::1] centres,
    const float[::1] pulls, i64 steps, float rate, u64 seed,
):
    """Lowers the mean log loss plus `pulls * (weights - centres)**2 / 2` by Adam, at a falling rate."""
    cdef float[:, ::1] room = np.zeros((3, weights.shape[0]), np.float32)
    cdef float* slopes = &room[0, 0]
    cdef float* means = &room[1, 0]
    cdef float* squares = &room[2, 0]
    cdef u64 stream = stream_of(seed, 0, 0)
    cdef i64 step, at, count = signals.shape[1]
    cdef i64[BATCH] rows
    cdef float slope, pace, seen = 0
    with nogil:
        for step in range(steps):
            memset(slopes, 0, weights.shape[0] * sizeof(float))
            for at in range(BATCH):
                rows[at] = next_below(&stream, signals.shape[0])
                prefetch(&signals[rows[at], 0])
                prefetch(&signals[rows[at], count - 1])
            for at in range(BATCH):
                add_slopes(&weights[0], &signals[rows[at], 0], count, truth[rows[at]], slopes)
            seen += <float>0.01 * (1 - seen)
            pace = rate * (steps - step) / steps * sqrtf(seen)
            for at in range(weights.shape[0]):
                slope = slopes[at] / BATCH + pulls[at] * (weights[at] - centres[at]) + <float>1e-12
                means[at] += <float>0.1 * (slope - means[at])
                squares[at] += <float>0.01 * (slope * slope - squares[at])
                weights[at] -= pace * means[at] / (sqrtf(squares[at]) + <float>1e-6)


def probabilities(const float[:, ::1] signals, const float[::1] weights, const float[::1] shifts):
    """`shifts` are added to the log odds."""
    cdef double[::1] found = np.empty(signals.shape[0])
    cdef float[UNITS] units
    cdef float logit
    cdef i64 row
    with nogil:
        for row in range(signals.shape[0]):
            logit = logit_of(&weights[0], &signals[row, 0], signals.shape[1], units)
            found[row] = sigmoid(logit + shifts[row])
    return np.asarray(found)
