"""Each document's likeliest labels, and the signals that the combiner judges them by.

Inside, labels are numbered by their places: those with weights first, from the commonest down. A feature's
weights then crowd the first places, which are stored densely and added eight at a time.
"""

from libc.string cimport memset

from masks cimport leading_zeros, positive_lanes
from packing cimport EVIDENCE_STEPS, WEIGHT_STEPS, evidence_steps, weight_steps
from scalars cimport i32, i64
from simd cimport floats, load, load_ints, logarithm, prefetch, splat, store, to_floats

import numpy as np

cdef enum:  # the signals, in order
    ONE, SCORE, SCORE_LEAD, RANK, EVIDENCE, EVIDENCE_LEAD, FREQUENCY, LENGTH
    NAME_SHARE, NAME_WHOLE, NAME_STRENGTH, NAME_VALUE, COUNT

cdef enum:
    BLOCK_COST = 2  # a block of eight dense weights takes as long as so many scattered ones
    AHEAD = 4  # features

SIGNALS = COUNT

cdef float NAMED = 0.5  # lifts a label whose whole name is in the text among the candidates
cdef float WHOLE = 0.99  # the share of a name that is all of it, but for rounding
cdef float USUAL = 0.6  # the weight of a label's log frequency in its evidence
cdef float UNTAUGHT = -1  # the score of a label with no weights: what a machine gives any stranger


cdef struct Row:  # of a feature
    i64 start  # of its cells: first the dense blocks, and then pairs of a slot and a cell
    i32 blocks
    i32 pairs

cdef struct Name:  # sums over the stems of a label's name that are in the text
    float share
    float strength
    float value


cdef inline i32 slot_of(i32 place) noexcept nogil:
    """Sums lie in blocks of eight scores and then their evidence."""
    return place + (place & ~7)


cdef inline float log_of(float value) noexcept nogil:
    cdef float[8] lanes
    store(lanes, logarithm(splat(value)))
    return lanes[0]


cdef inline i64 insert(i32* labels, float* merits, i64 size, i64 most, i32 label, float merit) noexcept nogil:
    """Into a list that descends by merit, where the earlier wins a tie. Returns its new size."""
    cdef i64 at = min(size, most - 1)
    if size == most and merit <= merits[at]:
        return size
    while at and merits[at - 1] < merit:
        labels[at], merits[at] = labels[at - 1], merits[at - 1]
        at -= 1
    labels[at], merits[at] = label, merit
    return min(size + 1, most)


cdef inline void set_leads(float* signals, i64 size, i64 most, int value, int lead) noexcept nogil:
    """How far each candidate's value is above the best of the others among the first `most`."""
    cdef float first = -1e6, second = -1e6, own
    cdef i64 at
    for at in range(min(size, most)):
        own = signals[at * COUNT + value]
        first, second = max(first, own), max(second, min(first, own))
    for at in range(size):
        own = signals[at * COUNT + value]
        signals[at * COUNT + lead] = own - (second if own == first else first) if size > 1 else 0


cdef class Scorer:
    cdef const i64[::1] name_offsets, label_documents
    cdef const i32[::1] name_labels
    cdef const float[::1] rarities, floors, name_shares
    cdef i32[::1] labels, places, cells  # a cell is the weight's steps times 256, plus the evidence's
    cdef i64[:, ::1] rows
    cdef i32 taught, known  # places of the labels that have weights, and that have documents

    def __init__(
        self, const i64[::1] offsets, const i32[::1] labels, const i64[::1] weights, name_offsets,
        name_labels, name_shares, rarities, floors, label_documents,
    ):
        """Both tables have a row for each feature: its packed weights, and the labels that it names."""
        self.rarities, self.floors, self.label_documents = rarities, floors, label_documents
        self.name_offsets, self.name_labels, self.name_shares = name_offsets, name_labels, name_shares
        is_taught = np.zeros(len(floors), bool)
        is_taught[labels] = True
        order = np.lexsort((-label_documents, ~is_taught, label_documents == 0))
        self.labels, self.places = order.astype(np.int32), np.argsort(order).astype(np.int32)
        self.known = np.count_nonzero(label_documents)
        self.taught = np.count_nonzero(label_documents[is_taught])
        self.rows = np.empty((offsets.shape[0] - 1, 2), np.int64)
        self.cells = np.empty(8 // BLOCK_COST * labels.shape[0] + 1, np.int32)
        cdef i64 feature, at, start = 0
        cdef i32 place, cell
        cdef Row* row
        cdef i32* cells
        with nogil:
            for feature in range(self.rows.shape[0]):
                row, cells = <Row*>&self.rows[feature, 0], &self.cells[start]
                row[0] = Row(start, self.dense_blocks(labels, offsets[feature], offsets[feature + 1]), 0)
                memset(cells, 0, 8 * row.blocks * sizeof(i32))
                for at in range(offsets[feature], offsets[feature + 1]):
                    place = self.places[labels[at]]
                    cell = 256 * weight_steps(weights[at]) + evidence_steps(weights[at])
                    if place < 8 * row.blocks:
                        cells[place] = cell
                    else:
                        cells[8 * row.blocks + 2 * row.pairs] = slot_of(place)
                        cells[8 * row.blocks + 2 * row.pairs + 1] = cell
                        row.pairs += 1
                start += 8 * row.blocks + 2 * row.pairs

    cdef inline i32 dense_blocks(self, const i32[::1] labels, i64 start, i64 stop) noexcept nogil:
        """How many save the most time: none, a power of two, or all."""
        cdef i32[32] counts
        cdef i32 power = 0, blocks = 0, best = 0, covered = 0, saved = 0, every = (self.taught + 7) // 8
        cdef i64 at
        memset(counts, 0, sizeof(counts))
        for at in range(start, stop):
            counts[29 - leading_zeros(self.places[labels[at]] | 7)] += 1
        while blocks < every and BLOCK_COST * blocks < stop - start:
            blocks, covered, power = min(1 << power, every), covered + counts[power], power + 1
            if covered - BLOCK_COST * blocks > saved:
                best, saved = blocks, covered - BLOCK_COST * blocks
        return best

    cdef void add_up(self, const i32* features, const float* values, i64 size, float* sums) noexcept nogil:
        """Fills the sums of the labels that have weights, in steps."""
        cdef const Row* rows = <Row*>&self.rows[0, 0]
        cdef const i32* every = &self.cells[0]
        cdef const i32* cells
        cdef i64 place, at
        cdef Row row
        cdef float value
        cdef floats spread
        for place in range(size):
            prefetch(&rows[features[place]])
        for place in range(size):
            cells = every + rows[features[min(place + AHEAD, size - 1)]].start
            prefetch(cells)
            prefetch(cells + 16)
            row, value = rows[features[place]], values[place]
            cells, spread = every + row.start, splat(value)
            for at in range(0, 16 * row.blocks, 16):
                store(sums + at, load(sums + at) + spread * to_floats(load_ints(cells) >> 8))
                store(sums + at + 8, load(sums + at + 8) + spread * to_floats(load_ints(cells) & 255))
                cells += 8
            for at in range(0, 2 * row.pairs, 2):
                sums[cells[at]] += value * <float>(cells[at + 1] >> 8)
                sums[cells[at] + 8] += value * <float>(cells[at + 1] & 255)

    cdef i64 add_names(
        self, const i32* features, const float* values, i64 size, float length, Name* names, i32* named
    ) noexcept nogil:
        """Adds to `names`, and lists in `named` the labels that it touches. Returns their number."""
        cdef i64 place, at, count = 0
        cdef i32 feature, label
        cdef float share
        for place in range(size):
            feature = features[place]
            for at in range(self.name_offsets[feature], self.name_offsets[feature + 1]):
                label = self.name_labels[at]
                named[count], share = label, self.name_shares[label]
                count += names[label].share == 0
                names[label].share += share
                names[label].strength += share * min(values[place] * length / self.rarities[feature], 5)
                names[label].value += share * values[place]
        return count

    cdef inline float score_of(self, const float* sums, i32 place) noexcept nogil:
        return sums[slot_of(place)] / WEIGHT_STEPS if place < self.taught else UNTAUGHT

    cdef i64 choose(
        self, const float* sums, const Name* names, const i32* named, i64 count, i64 most, i32* labels,
        float* merits,
    ) noexcept nogil:
        """Lists the best labels, and returns their number. Those with no weights and no name all tie."""
        cdef i64 at, size = 0
        cdef i32 first, place, stop = min(self.taught + most, self.known)
        for at in range(count):
            place = self.places[named[at]]
            if names[named[at]].share > WHOLE and place < self.known:
                size = insert(labels, merits, size, most, named[at], self.score_of(sums, place) + NAMED)
        for first in range(0, stop, 8):
            if size == most and first + 8 <= self.taught:
                if not positive_lanes(load(sums + 2 * first) / splat(WEIGHT_STEPS) - splat(merits[most - 1])):
                    continue
            for place in range(first, min(first + 8, stop)):
                if names[self.labels[place]].share <= WHOLE:
                    size = insert(labels, merits, size, most, self.labels[place], self.score_of(sums, place))
        return size

    def signals(
        self, const i64[::1] offsets, const i32[::1] features, const float[::1] values,
        const float[::1] lengths, const i64[::1] rows, i64 most, const i64[::1] own_offsets,
        const i32[::1] own_labels,
    ):
        """Sparse rows (offsets, labels, signals) for these rows of a matrix: the best `most`, in order.

        After them come the other labels that `own_labels` gives the row, unless `own_offsets` is empty.
        """
        cdef i64 number, row, at, size, label, count, room = 1, width = self.labels.shape[0]
        cdef bint has_own = own_offsets.shape[0] > 0
        for number in range(rows.shape[0]):
            room += most + (own_offsets[rows[number] + 1] - own_offsets[rows[number]] if has_own else 0)
        cdef i64[::1] found = np.zeros(rows.shape[0] + 1, np.int64)
        cdef i32[::1] chosen = np.empty(room, np.int32), named = np.empty(width + 1, np.int32)
        cdef float[:, ::1] signals = np.empty((room, COUNT), np.float32)
        cdef float[::1] scratch = np.zeros(5 * width + 32 + most, np.float32)
        cdef float* sums = &scratch[0] + (-<size_t>&scratch[0] & 63) // sizeof(float)
        cdef Name* names = <Name*>&scratch[2 * width + 32]
        cdef float* merits = &scratch[5 * width + 32]
        cdef float* out
        cdef i32* labels
        cdef i32 place
        cdef float total, length
        with nogil:
            for number in range(rows.shape[0]):
                row, labels, total = rows[number], &chosen[found[number]], 0
                at, size = offsets[row], offsets[row + 1] - offsets[row]
                memset(sums, 0, (self.taught + 7) // 8 * 16 * sizeof(float))
                self.add_up(&features[at], &values[at], size, sums)
                count = self.add_names(&features[at], &values[at], size, lengths[row], names, &named[0])
                for at in range(offsets[row] + 1, offsets[row + 1]):
                    total += values[at]
                size = self.choose(sums, names, &named[0], count, most, labels, merits)
                if has_own and size == most:
                    for at in range(own_offsets[row], own_offsets[row + 1]):
                        labels[size], label = own_labels[at], 0
                        while labels[label] != own_labels[at]:
                            label += 1
                        size += label == size and self.places[own_labels[at]] < self.known
                length = log_of(lengths[row])
                for at in range(size):
                    label, place, out = labels[at], self.places[labels[at]], &signals[found[number] + at, 0]
                    out[ONE], out[SCORE], out[RANK] = 1, self.score_of(sums, place), log_of(1 + min(at, most))
                    out[FREQUENCY], out[LENGTH] = log_of(self.label_documents[label] + <float>0.5), length
                    out[EVIDENCE] = sums[slot_of(place) + 8] / EVIDENCE_STEPS + total * self.floors[label]
                    out[EVIDENCE] += USUAL * out[FREQUENCY]
                    out[NAME_SHARE], out[NAME_WHOLE] = names[label].share, names[label].share > WHOLE
                    out[NAME_STRENGTH], out[NAME_VALUE] = names[label].strength, 4 * names[label].value
                set_leads(&signals[found[number], 0], size, most, SCORE, SCORE_LEAD)
                set_leads(&signals[found[number], 0], size, most, EVIDENCE, EVIDENCE_LEAD)
                for at in range(count):
                    names[named[at]] = Name(0, 0, 0)
                found[number + 1] = found[number] + size
        size = found[rows.shape[0]]
        return np.asarray(found), np.asarray(chosen)[:size], np.asarray(signals)[:size]
