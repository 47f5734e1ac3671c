# A document as a mixture of some of a table's columns: the pieces that foldin.pyx is made of.

from libc.string cimport memcpy, memset

from scalars cimport i32, i64
from simd cimport LANES, floats, load, prefetch, splat, store, sum_lanes, sum_rows

import numpy as np

cdef enum:
    KEPT_FLOATS = 1 << 21  # a document's rows beyond these are looked up again in every pass
    DENSE_FROM = 10  # a word gets a full row if it has a count in one column of so many
    SPARSE = -1
    NOT_YET = -2
    NEWTON_STEPS = 8  # three are usually enough


cdef inline i64 padded(i64 size) noexcept nogil:
    return (size + LANES - 1) // LANES * LANES


cdef class Table:
    """p(word | column) = counts[word, column] * scale[column] + floor[column], ready for look-up."""

    cdef readonly i64 width
    cdef const i64[::1] offsets
    cdef const i32[::1] columns
    cdef const i64[::1] counts
    cdef const float[::1] scale
    cdef float[::1] floor
    cdef i64[::1] dense_start  # of each word's full row, or SPARSE, or NOT_YET
    cdef float[::1] dense
    cdef i64 dense_end

    def __init__(self, offsets, columns, counts, scale, floor):
        self.offsets, self.columns, self.counts, self.scale = offsets, columns, counts, scale
        self.width = len(floor)
        self.floor = np.concatenate([floor, np.zeros(LANES, np.float32)])  # rows are read in whole vectors
        common = np.diff(offsets) * DENSE_FROM >= self.width
        self.dense_start = np.where(common, <i64>NOT_YET, <i64>SPARSE)
        self.dense = np.zeros(np.count_nonzero(common) * padded(self.width + LANES) + LANES, np.float32)

    cdef void spread_out(self, const i32[::1] words) noexcept:
        """Makes the full rows that these words lack. The GIL keeps two threads from doing so at once."""
        cdef i64 at, word, entry
        cdef float* row
        for at in range(words.shape[0]):
            word = words[at]
            if self.dense_start[word] == NOT_YET:
                row = &self.dense[self.dense_end]
                memcpy(row, &self.floor[0], self.width * sizeof(float))
                for entry in range(self.offsets[word], self.offsets[word + 1]):
                    row[self.columns[entry]] += self.counts[entry] * self.scale[self.columns[entry]]
                self.dense_start[word] = self.dense_end
                self.dense_end += padded(self.width + LANES)


cdef class Mixture:
    """One thread's room for a document: its distinct words by the columns open to it, which are its lanes."""

    cdef Table table
    cdef i64 entries, runs, lanes, stride, kept_rows
    cdef i32[::1] entry_of_word  # plus one; 0 for a word that is not in the document
    cdef i32[::1] words
    cdef float[::1] repeats
    cdef i32[::1] run_starts
    cdef i32[::1] run_lengths
    cdef i32[::1] lane_of_column  # plus one; 0 for a closed column
    cdef i64[::1] hits  # a word's counts that are in open columns
    cdef float[::1] lane_floor
    cdef float[::1] rows
    cdef float[::1] weights
    cdef float[::1] pulls
    cdef Mixture own  # the topics that a training document's words were counted into, by their shares
    cdef const i32* own_topics  # NULL for any other document

    def __init__(self, Table table, const i32[::1] words, word_offsets, i64 widest):
        """For these documents, with at most `widest` lanes."""
        self.table = table
        table.spread_out(words)
        cdef i64 longest = padded(min(np.diff(word_offsets).max(initial=0), table.dense_start.shape[0]) + 1)
        widest = padded(widest) + LANES
        self.entry_of_word = np.zeros(table.dense_start.shape[0], np.int32)
        self.words, self.repeats = np.zeros(longest, np.int32), np.zeros(longest, np.float32)
        self.run_starts, self.run_lengths = np.zeros((2, widest), np.int32)
        self.lane_of_column, self.hits = np.zeros(table.width, np.int32), np.zeros(widest, np.int64)
        self.lane_floor, self.weights, self.pulls = np.zeros((3, widest), np.float32)
        rows = np.zeros(min(longest * widest, KEPT_FLOATS) + (LANES + 4) * widest, np.float32)
        self.rows = rows[-rows.ctypes.data % 64 // sizeof(float):]


cdef void take_words(Mixture self, const i32* words, i64 length) noexcept nogil:
    cdef i64 at, entries = 0
    cdef i32 entry
    cdef bint fresh
    for at in range(length):
        entry = self.entry_of_word[words[at]]
        fresh = entry == 0
        self.words[entries], self.repeats[entries] = words[at], 0
        entries += fresh
        entry = entries if fresh else entry
        self.entry_of_word[words[at]] = entry
        self.repeats[entry - 1] += 1
    for at in range(entries):
        self.entry_of_word[self.words[at]] = 0
        prefetch(&self.table.dense_start[self.words[at]])
        prefetch(&self.table.offsets[self.words[at]])
    for at in range(entries, padded(entries)):
        self.words[at], self.repeats[at] = self.words[0], 0
    self.entries = entries


cdef void close_all(Mixture self) noexcept nogil:
    cdef i64 run
    for run in range(self.runs):
        memset(&self.lane_of_column[self.run_starts[run]], 0, self.run_lengths[run] * sizeof(i32))
    self.runs = self.lanes = 0


cdef inline void open_column(Mixture self, i32 column) noexcept nogil:
    """Columns must be opened in ascending order."""
    if self.runs == 0 or self.run_starts[self.runs - 1] + self.run_lengths[self.runs - 1] != column:
        self.run_starts[self.runs], self.run_lengths[self.runs] = column, 0
        self.runs += 1
    self.run_lengths[self.runs - 1] += 1
    self.lane_floor[self.lanes] = self.table.floor[column]
    self.lanes += 1
    self.lane_of_column[column] = self.lanes


cdef void finish_opening(Mixture self) noexcept nogil:
    """Spare lanes get no weight, so whatever a row has in them does not count."""
    cdef i64 lane
    self.stride = padded(self.lanes)
    self.kept_rows = KEPT_FLOATS // self.stride // LANES * LANES
    for lane in range(self.lanes, self.stride):
        self.weights[lane] = 0


cdef inline void look_up(Mixture self, i32 word, float* row) noexcept nogil:
    """p(word | lane) for every lane. It may scribble on one vector after the row."""
    cdef i64 run, at, half, length, entry = self.table.offsets[word], stop = self.table.offsets[word + 1]
    cdef i32 column
    cdef i64* hits
    cdef const i32* lane_of_column = &self.lane_of_column[0]
    cdef const float* source
    cdef const i32* columns
    if self.table.dense_start[word] >= 0:
        for run in range(self.runs):
            source = &self.table.dense[self.table.dense_start[word] + self.run_starts[run]]
            for at in range(0, self.run_lengths[run], 8):
                store(row + at, load(source + at))
            row += self.run_lengths[run]
        return
    for at in range(0, self.stride, 8):
        store(row + at, load(&self.lane_floor[at]))
    if entry == stop:
        return
    columns = &self.table.columns[0]
    if stop - entry <= 16 * self.runs:
        hits, length = &self.hits[0], 0
        for at in range(entry, stop):  # with no branch, which would be hard to foresee
            hits[length] = at
            length += lane_of_column[columns[at]] != 0
        for run in range(length):
            column = columns[hits[run]]
            row[lane_of_column[column] - 1] += self.table.counts[hits[run]] * self.table.scale[column]
        return
    for run in range(self.runs):
        column, length = self.run_starts[run], stop - entry
        while length > 1:
            half = length // 2
            entry += half if columns[entry + half] < column else 0
            length -= half
        entry += length > 0 and columns[entry] < column
        while entry < stop and columns[entry] < column + self.run_lengths[run]:
            row[columns[entry] - column] += self.table.counts[entry] * self.table.scale[columns[entry]]
            entry += 1
        row += self.run_lengths[run]


cdef inline void look_ahead(Mixture self, i32 word) noexcept nogil:
    cdef i64 run, first, start = self.table.dense_start[word]
    if start >= 0:
        for run in range(self.runs):
            first = start + self.run_starts[run]
            prefetch(&self.table.dense[first])
            prefetch(&self.table.dense[first + self.run_lengths[run] // 2])
            prefetch(&self.table.dense[first + self.run_lengths[run] - 1])
    elif self.table.offsets[word] < self.table.offsets[word + 1]:
        prefetch(&self.table.columns[self.table.offsets[word]])
        prefetch(&self.table.counts[self.table.offsets[word]])


cdef void take_out_own(Mixture self, Mixture own, i64 entry, float* row) noexcept nogil:
    """Leaves the row as it would be had the document not been in training.

    A token gave each of its topics the share r, in proportion to `theta * (phi - r * step)`, where `step` is
    what one token adds to phi. So `r = theta * phi / (total + theta * step)`, and the r add up to 1.
    The word's other tokens were drawn to a topic in proportion to phi, so what is left shrinks once more.
    """
    cdef float* phi = &own.rows[0]
    cdef const float* theta = &own.weights[0]
    cdef const float* steps = &own.pulls[0]
    cdef floats sums = splat(0), slopes, inverse, shares
    cdef float total, excess, left
    cdef i64 at, lane
    look_up(own, self.words[entry], phi)
    for at in range(0, own.stride, 8):
        sums = sums + load(theta + at) * load(&own.lane_floor[at])
    total = sum_lanes(sums)
    for _ in range(NEWTON_STEPS):  # on the inverse of the sum, which is nearly linear in the total
        sums = slopes = splat(0)
        for at in range(0, own.stride, 8):
            inverse = splat(1) / (splat(total) + load(theta + at) * load(steps + at))
            shares = load(theta + at) * load(phi + at) * inverse
            sums, slopes = sums + shares, slopes + shares * inverse
        excess = sum_lanes(sums) - 1
        if excess < <float>0.01:
            break
        total += excess * (1 + excess) / sum_lanes(slopes)
    for at in range(own.lanes):
        lane = self.lane_of_column[self.own_topics[at]] - 1
        if lane >= 0:
            excess = self.repeats[entry] * steps[at] * theta[at] * phi[at] / (total + theta[at] * steps[at])
            left = max(phi[at] - excess, own.lane_floor[at])
            row[lane] = own.lane_floor[at] + (left - own.lane_floor[at]) * left / phi[at]


cdef void pull(Mixture self, bint first) noexcept nogil:
    """`pulls = (repeats / (rows @ weights)) @ rows`, so a lane's expected tokens are weight times pull."""
    cdef i64 stride = self.stride, entry, row, at
    cdef float* rows
    cdef float* pulls = &self.pulls[0]
    cdef const float* weights = &self.weights[0]
    cdef float[LANES * LANES] sums
    cdef float[LANES] ratios
    cdef floats[LANES] each
    cdef floats weight, total
    memset(pulls, 0, stride * sizeof(float))
    for entry in range(0, self.entries, 8):
        rows = &self.rows[min(entry, self.kept_rows) * stride]
        if first or entry >= self.kept_rows:
            for row in range(LANES):
                if entry + row + LANES < self.entries:
                    look_ahead(self, self.words[entry + row + LANES])
                look_up(self, self.words[entry + row], rows + row * stride)
                if self.own_topics:
                    take_out_own(self, self.own, entry + row, rows + row * stride)
        for row in range(LANES):
            each[row] = splat(0)
        for at in range(0, stride, 8):
            weight = load(weights + at)
            for row in range(LANES):
                each[row] = each[row] + weight * load(rows + row * stride + at)
        for row in range(LANES):
            store(sums + row * LANES, each[row])
        store(ratios, load(&self.repeats[entry]) / sum_rows(sums))
        for row in range(LANES):
            each[row] = splat(ratios[row])
        for at in range(0, stride, 8):
            total = load(pulls + at)
            for row in range(0, LANES, 2):
                total = total + (
                    each[row] * load(rows + row * stride + at)
                    + each[row + 1] * load(rows + (row + 1) * stride + at)
                )
            store(pulls + at, total)
