"""CVB0 and Gibbs sweeps of conditional LDA with lambda fixed.

A token has 3K ways to arise, in three parts of K: DIRECT from component k and its class's topic k; DIVERTED
from component K + k and that same topic; SHARED from component K + k and shared topic k. Each part is padded
to whole lines. Counts are whole units of 1 / scale, so their sums do not depend on the order of addition.
"""

import numpy as np

from lanewise cimport positive_part, rounded
from rng cimport next_below, next_uniform, stream_of
from scalars cimport i32, i64, u8, u16, u32, u64
from simd cimport (
    LANES, add_to_ints, floats, ints, load, load_ints, load_shorts, logarithm, prefetch, splat, store,
    store_shorts, sum_lanes, to_floats, truncated,
)
from table cimport find_cell

cdef enum:
    DIRECT, DIVERTED, SHARED, PARTS
    WHOLE = 32768  # an entry's shares of the ways add up to about this
    BATCH = 16  # entries weighed at once: their ways stay in the first cache
    FAR_AHEAD = 128  # entries by which shares are prefetched, enough for a trip to memory
    LOG_UNIT = 1 << 16  # log probabilities are summed as whole numbers of these parts, in any order
    WAY_STEP = 4  # an assignment is WAY_STEP * k + part; a power of two, so that it is taken apart by shifts

FIXED_POINT = LOG_UNIT


cdef inline i32 way_of(i64 k, i64 part) noexcept nogil:
    return <i32>(WAY_STEP * k + part)


cdef inline i64 topic_of(u32 way) noexcept nogil:
    return way // WAY_STEP


cdef inline i64 part_of(u32 way) noexcept nogil:
    return way % WAY_STEP


cdef class Placed:
    """Entries, and where their counts lie in the table."""

    cdef const i64[::1] offsets, first_line
    cdef const i32[::1] words, repeats, classes
    cdef const float[::1] weights
    cdef const double[::1] others  # each document's length, less one token of its mean weight
    cdef u32[::1] own_line
    cdef readonly i64 topics, lanes, longest
    cdef readonly float scale

    def __init__(self, entries, classes, cells, i64 topics, float scale):
        self.offsets, self.words = entries.offsets, entries.words
        self.repeats, self.weights = entries.repeats, entries.weights
        self.classes, self.first_line, self.topics, self.scale = classes, cells.first_line, topics, scale
        self.lanes = (topics + LANES - 1) // LANES * LANES
        tokens = np.add.reduceat(entries.repeats, entries.offsets[:len(entries)])
        self.others = entries.lengths * (1 - 1 / tokens)
        self.longest = np.diff(entries.offsets).max()
        self.own_line = np.empty(len(entries.words), np.uint32)
        cdef const i64[::1] cell_offsets = cells.offsets
        cdef const i32[::1] cell_labels = cells.labels
        cdef const u32[::1] first_lane = cells.first_lane
        cdef i64 document, entry, word, cell
        with nogil:
            for document in range(self.classes.shape[0]):
                for entry in range(self.offsets[document], self.offsets[document + 1]):
                    word = self.words[entry]
                    cell = find_cell(&cell_offsets[0], &cell_labels[0], word, self.classes[document])
                    self.own_line[entry] = <u32>(self.first_line[word] + first_lane[cell] // LANES)


cdef inline float units_per_share(Placed placed, i64 entry) noexcept nogil:
    return placed.weights[entry] * placed.repeats[entry] * (placed.scale / WHOLE)


cdef inline i32 token_units(Placed placed, i64 entry) noexcept nogil:
    return <i32>(placed.weights[entry] * placed.scale + 0.5)


cdef inline ints own_units(ints direct, ints diverted, floats per_share) noexcept nogil:
    return rounded(to_floats(direct + diverted) * per_share)


cdef inline ints shared_units(ints shared, floats per_share) noexcept nogil:
    return rounded(to_floats(shared) * per_share)


cdef class ChainCounts:
    """The word counts and topic totals that some shares or assignments add up to."""

    cdef Placed placed
    cdef readonly u32[:, ::1] table
    cdef readonly i64[:, ::1] totals  # groups by lanes; the shared topics are the last group

    def __init__(self, Placed placed, table, totals):
        self.placed, self.table, self.totals = placed, table, totals

    def add_shares(self, const u16[:, :, ::1] shares):
        cdef Placed placed = self.placed
        cdef i64 document, entry, lane, k, shared_group = self.totals.shape[0] - 1
        cdef floats per_share
        cdef ints own, shared
        cdef i32[:, ::1] sums = np.zeros((2, placed.lanes), np.int32)
        with nogil:
            for document in range(placed.classes.shape[0]):
                for entry in range(placed.offsets[document], placed.offsets[document + 1]):
                    per_share = splat(units_per_share(placed, entry))
                    for k in range(placed.lanes // LANES):
                        lane = k * LANES
                        own = own_units(
                            load_shorts(&shares[entry, DIRECT, lane]),
                            load_shorts(&shares[entry, DIVERTED, lane]),
                            per_share,
                        )
                        shared = shared_units(load_shorts(&shares[entry, SHARED, lane]), per_share)
                        add_to_ints(&self.table[placed.own_line[entry] + k, 0], own)
                        add_to_ints(&self.table[placed.first_line[placed.words[entry]] + k, 0], shared)
                        add_to_ints(&sums[0, lane], own)
                        add_to_ints(&sums[1, lane], shared)
                for k in range(placed.lanes):
                    self.totals[placed.classes[document], k] += sums[0, k]
                    self.totals[shared_group, k] += sums[1, k]
                    sums[0, k] = sums[1, k] = 0

    def add_shared(self, i32[:, ::1] changes):
        """Moves what a CVB0 sweep set aside for the shared topics into the table."""
        cdef i64 word, k
        with nogil:
            for word in range(changes.shape[0]):
                for k in range(self.placed.lanes // LANES):
                    add_to_ints(
                        &self.table[self.placed.first_line[word] + k, 0], load_ints(&changes[word, k * LANES])
                    )
                for k in range(self.placed.lanes):
                    changes[word, k] = 0

    def add_assignments(self, const i32[::1] assignments):
        cdef Placed placed = self.placed
        cdef i64 document, entry, _repeat, token = 0
        with nogil:
            for document in range(placed.classes.shape[0]):
                for entry in range(placed.offsets[document], placed.offsets[document + 1]):
                    for _repeat in range(placed.repeats[entry]):
                        if assignments[token] >= 0:
                            move_token(self, document, entry, assignments[token], token_units(placed, entry))
                        token += 1


cdef inline void move_token(ChainCounts counts, i64 document, i64 entry, i32 way, i32 units) noexcept nogil:
    cdef i64 k = topic_of(way), line = counts.placed.own_line[entry]
    cdef i64 group = counts.placed.classes[document]
    if part_of(way) == SHARED:
        line, group = counts.placed.first_line[counts.placed.words[entry]], counts.totals.shape[0] - 1
    counts.table[line + k // LANES, k % LANES] += units
    counts.totals[group, k] += units


def random_start(
    Placed placed, i32[::1] assignments, const u8[::1] active, const double[::1] lambdas, u64 seed, u64 chain
):
    """Draws each token's way from the prior's mean. An inactive document's get -1."""
    cdef i64 document, entry, _repeat, part, token = 0
    cdef i32 way
    cdef u64 stream
    cdef double draw, shared
    with nogil:
        for document in range(placed.classes.shape[0]):
            stream = stream_of(seed, chain << 32, document)
            shared = lambdas[placed.classes[document]]
            for entry in range(placed.offsets[document], placed.offsets[document + 1]):
                for _repeat in range(placed.repeats[entry]):
                    draw = 2 * next_uniform(&stream)
                    part = SHARED if draw < shared else DIVERTED if draw < 1 else DIRECT
                    way = way_of(next_below(&stream, placed.topics), part)
                    assignments[token] = way if active[document] else -1
                    token += 1


def blend_sample(Placed placed, const i32[::1] assignments, u16[:, :, ::1] shares, i64 samples):
    """Moves the shares `1 / samples` of the way to this sample."""
    cdef float[::1] sample = np.zeros(PARTS * placed.lanes, np.float32)
    cdef floats kept = splat(1 - 1.0 / samples)
    cdef i64 entry, _repeat, line, token = 0
    cdef u16* row
    with nogil:
        for entry in range(shares.shape[0]):
            for _repeat in range(placed.repeats[entry]):
                if assignments[token] >= 0:
                    sample[part_of(assignments[token]) * placed.lanes + topic_of(assignments[token])] += 1
                token += 1
            for line in range(PARTS * placed.lanes // LANES):
                row = &shares[entry, 0, 0] + line * LANES
                store_shorts(row, truncated(
                    to_floats(load_shorts(row)) * kept
                    + load(&sample[line * LANES]) * splat(WHOLE / <double>(samples * placed.repeats[entry]))
                ))
                store(&sample[line * LANES], splat(0))


def held_out(Placed placed, const u16[:, :, ::1] shares, const i64[::1] entries):
    """The tokens that these entries put in their class's topics and the shared ones: [entries, 2, lanes]."""
    result = np.empty((entries.shape[0], 2, placed.lanes), np.float32)
    cdef float[:, :, ::1] held = result
    cdef i64 at, k
    cdef const u16* row
    cdef floats per_share, per_unit = splat(1 / placed.scale)
    cdef ints own, shared
    with nogil:
        for at in range(entries.shape[0]):
            per_share = splat(units_per_share(placed, entries[at]))
            for k in range(placed.lanes // LANES):
                row = &shares[entries[at], DIRECT, k * LANES]
                own = own_units(load_shorts(row), load_shorts(row + DIVERTED * placed.lanes), per_share)
                shared = shared_units(load_shorts(row + SHARED * placed.lanes), per_share)
                store(&held[at, 0, k * LANES], to_floats(own) * per_unit)
                store(&held[at, 1, k * LANES], to_floats(shared) * per_unit)
    return result


include "conditional_sweeps.pxi"
