"""The suggester's weights, for sixteen labels at a time in vector lanes.

The machine is a linear support-vector machine, fitted by dual coordinate descent on the squared hinge loss
(Hsieh, Chang, Lin, Keerthi and Sundararajan, 2008). The evidence is naive Bayes's.
"""

from lanewise cimport greater, lesser, positive_part
from masks cimport positive_lanes, trailing_zeros
from packing cimport packed
from rng cimport next_below, stream_of
from scalars cimport i32, i64, u16, u64
from simd cimport floats, load, load_shorts, logarithm, prefetch, splat, store, store_shorts, sum_lanes
from simd cimport to_floats, truncated

import numpy as np

cdef enum:
    WIDTH = 16  # one cache line of weights for each feature
    GRADES = 1024  # of a weight's importance
    GRADE_STEPS = 1000

BLOCK = WIDTH

# For each byte, its bits as 0 and 1, and as -1 and 1.
cdef float[:, ::1] bits = (np.arange(256)[:, None] >> np.arange(8) & 1).astype(np.float32)
cdef float[:, ::1] signs = 2 * np.asarray(bits) - 1


cdef inline floats step_of(floats margin, floats sign, float* duals, float slack, float rate) noexcept nogil:
    """Moves the duals to their best values, and returns the signed change."""
    cdef floats before = load(duals)
    cdef floats slope = sign * margin - splat(1) + before * splat(slack)
    cdef floats after = positive_part(before - slope * splat(rate))
    store(duals, after)
    return (after - before) * sign


def fit(
    const i64[::1] offsets, const i32[::1] features, const float[::1] values, const i32[::1] rows,
    const u16[::1] carried, float[:, ::1] weights, float cost, int passes, u64 seed,
):
    """Adds to `weights`, features by labels, the solution for these rows of a sparse matrix.

    Bit j of `carried[row]` says that the row has label j.
    """
    cdef i32[::1] order = np.array(rows)
    cdef float[:, ::1] duals = np.zeros((carried.shape[0], WIDTH), np.float32)
    cdef u64 stream = stream_of(seed, 0, 0)
    cdef i64 size = order.shape[0], place, other, at, ahead
    cdef i32 row
    cdef int _done
    cdef float slack = 0.5 / cost, squares
    cdef float* line
    cdef floats low, high, value
    with nogil:
        for _done in range(passes):
            for place in range(size - 1, 0, -1):
                other = next_below(&stream, place + 1)
                order[place], order[other] = order[other], order[place]
            for place in range(size):
                row, ahead = order[place], offsets[order[min(place + 1, size - 1)]]
                prefetch(&offsets[order[min(place + 2, size - 1)]])
                for at in range(ahead, min(ahead + 128, features.shape[0]), 16):
                    prefetch(&features[at])
                    prefetch(&values[at])
                low, high, squares = splat(0), splat(0), slack
                for at in range(offsets[row], offsets[row + 1]):
                    line, value = &weights[features[at], 0], splat(values[at])
                    low, high = low + value * load(line), high + value * load(line + 8)
                    squares += values[at] * values[at]
                low = step_of(low, load(&signs[carried[row] & 255, 0]), &duals[row, 0], slack, 1 / squares)
                high = step_of(high, load(&signs[carried[row] >> 8, 0]), &duals[row, 8], slack, 1 / squares)
                if sum_lanes(low * low + high * high) == 0:
                    continue
                for at in range(offsets[row], offsets[row + 1]):
                    line, value = &weights[features[at], 0], splat(values[at])
                    store(line, load(line) + value * low)
                    store(line + 8, load(line + 8) + value * high)


def totals(
    const i64[::1] offsets, const i32[::1] features, const float[::1] values, const i32[::1] rows, i64 width
):
    """For each feature, how many of these rows have it, and the sum of its values."""
    cdef double[:, ::1] found = np.zeros((width, 2))
    cdef i64 place, at
    with nogil:
        for place in range(rows.shape[0]):
            for at in range(offsets[rows[place]], offsets[rows[place] + 1]):
                found[features[at], 0] += 1
                found[features[at], 1] += values[at]
    return np.asarray(found).T


def count(
    const i64[::1] offsets, const i32[::1] features, const i32[::1] rows, const u16[::1] carried,
    float[:, ::1] counts,
):
    """Adds to `counts`, features by labels, how many of these rows have both."""
    cdef i64 place, at
    cdef i32 row
    cdef float* line
    cdef floats low, high
    with nogil:
        for place in range(rows.shape[0]):
            row = rows[place]
            low, high = load(&bits[carried[row] & 255, 0]), load(&bits[carried[row] >> 8, 0])
            for at in range(offsets[row], offsets[row + 1] if carried[row] else 0):
                line = &counts[features[at], 0]
                store(line, load(line) + low)
                store(line + 8, load(line + 8) + high)


cdef inline floats grades_of(floats weights, floats evidence, float worth) noexcept nogil:
    cdef floats size = greater(weights, splat(0) - weights) + evidence * splat(worth)
    return lesser(size * splat(GRADE_STEPS), splat(GRADES - 1))


def strongest(
    const float[:, ::1] weights, float[:, ::1] counts, const float[::1] surprises, const float[::1] units,
    const float[::1] means, float worth, int least, const i64[::1] most,
):
    """Features, lanes and packed weights: each lane's intercept, and up to `most` that matter most.

    `counts` become the evidence, `log(1 + counts * surprises[:, None] * units)`. A pair matters by
    `abs(weight) + worth * evidence`, which must come to `least` thousandths. The intercept makes up for
    the others, by their weights times `means`.
    """
    cdef i32[:, ::1] tallies = np.zeros((WIDTH, GRADES), np.int32)
    cdef u16[:, ::1] grades = np.empty((weights.shape[0], WIDTH), np.uint16)
    cdef float[WIDTH] bars, intercepts
    cdef i64 feature, lane, own, grade, taken, total = WIDTH, found = 0, lanes = most.shape[0]
    cdef floats evidence, graded, dropped
    cdef unsigned int chosen
    with nogil:
        for feature in range(1, weights.shape[0]):
            for lane in range(0, lanes, 8):
                evidence = load(&counts[feature, lane]) * splat(surprises[feature]) * load(&units[lane])
                evidence = logarithm(splat(1) + evidence)
                store(&counts[feature, lane], evidence)
                graded = grades_of(load(&weights[feature, lane]), evidence, worth)
                store_shorts(&grades[feature, lane], truncated(graded))
            for lane in range(lanes):
                tallies[lane, grades[feature, lane]] += 1
        for lane in range(WIDTH):
            bars[lane], intercepts[lane] = GRADES, weights[0, lane]
        for lane in range(lanes):
            grade, taken = GRADES - 1, tallies[lane, GRADES - 1]
            while grade > least and taken + tallies[lane, grade - 1] <= most[lane]:
                grade -= 1
                taken += tallies[lane, grade]
            bars[lane], total = grade - <float>0.5, total + taken
    cdef i64[:, ::1] kept = np.empty((3, total), np.int64)
    with nogil:
        for feature in range(1, weights.shape[0]):
            for lane in range(0, lanes, 8):
                graded = to_floats(load_shorts(&grades[feature, lane])) - load(bars + lane)
                chosen, dropped = positive_lanes(graded), positive_part(lesser(splat(-2) * graded, splat(1)))
                dropped = dropped * load(&weights[feature, lane]) * splat(means[feature])
                store(intercepts + lane, load(intercepts + lane) + dropped)
                while chosen:
                    own, chosen = lane + trailing_zeros(chosen), chosen & (chosen - 1)
                    kept[0, found], kept[1, found] = feature, own
                    kept[2, found] = packed(weights[feature, own], counts[feature, own])
                    found += kept[2, found] > 0
        for lane in range(lanes):
            kept[0, found], kept[1, found], kept[2, found] = 0, lane, packed(intercepts[lane], 0)
            found += kept[2, found] > 0
    return np.asarray(kept)[:, :found]
