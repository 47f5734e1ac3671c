"""Each document's likeliest labels, and the signals that the combiner judges them by."""

from libc.string cimport memcpy

from packing cimport evidence_in, weight_in
from scalars cimport i32, i64
from simd cimport logarithm, splat, store

import numpy as np

cdef enum:  # the signals, in order
    ONE, SCORE, SCORE_LEAD, RANK, EVIDENCE, EVIDENCE_LEAD, FREQUENCY, LENGTH
    NAME_SHARE, NAME_WHOLE, NAME_STRENGTH, NAME_VALUE, COUNT

SIGNALS = COUNT

cdef float NAMED = 0.5  # lifts a label whose whole name is in the text among the candidates
cdef float USUAL = 0.6  # the weight of a label's log frequency in its evidence
cdef float UNTAUGHT = -1  # the score of a label with no weights: what a machine gives any stranger
cdef float ABSENT = -1e6  # the score of a label that no training document has


cdef struct Pair:
    float score
    float evidence

cdef struct Entry:
    i32 label
    float score
    float evidence

cdef struct Name:  # sums over the stems of a label's name that are in the text
    float share
    float strength
    float value


cdef inline float log_of(float value) noexcept nogil:
    cdef float[8] lanes
    store(lanes, logarithm(splat(value)))
    return lanes[0]


cdef inline i64 insert(i32* labels, float* merits, i64 size, i64 most, i32 label, float merit) noexcept nogil:
    """Into a list that descends by merit, where the earlier wins a tie. Returns its new size."""
    cdef i64 at = min(size, most - 1)
    while at and merits[at - 1] < merit:
        labels[at], merits[at] = labels[at - 1], merits[at - 1]
        at -= 1
    labels[at], merits[at] = label, merit
    return min(size + 1, most)


cdef inline void set_leads(float* signals, i64 size, i64 most, int value, int lead) noexcept nogil:
    """How far each candidate's value is above the best of the others among the first `most`."""
    cdef float first = ABSENT, second = ABSENT, own
    cdef i64 at
    for at in range(min(size, most)):
        own = signals[at * COUNT + value]
        first, second = max(first, own), max(second, min(first, own))
    for at in range(size):
        own = signals[at * COUNT + value]
        signals[at * COUNT + lead] = own - (second if own == first else first) if size > 1 else 0


cdef class Scorer:
    cdef const i64[::1] offsets, name_offsets
    cdef const i32[::1] name_labels
    cdef const float[::1] rarities, floors, name_shares
    cdef float[::1] frequencies
    cdef float[:, ::1] starts, entries
    cdef i64 labels

    def __init__(
        self, offsets, const i32[::1] labels, const i64[::1] weights, name_offsets, name_labels, name_shares,
        rarities, floors, const i64[::1] label_documents,
    ):
        """Both tables have a row for each feature: its packed weights, and the labels that it names."""
        self.offsets, self.rarities, self.floors, self.labels = offsets, rarities, floors, len(floors)
        self.name_offsets, self.name_labels, self.name_shares = name_offsets, name_labels, name_shares
        self.entries = np.empty((labels.shape[0] + 1, 3), np.float32)
        self.starts = np.zeros((self.labels, 2), np.float32)
        self.frequencies = np.empty(self.labels, np.float32)
        cdef Entry* entries = <Entry*>&self.entries[0, 0]
        cdef i64 at
        with nogil:
            for at in range(self.labels):
                self.frequencies[at] = log_of(label_documents[at] + <float>0.5)
                self.starts[at, 0] = UNTAUGHT if label_documents[at] else ABSENT
            for at in range(labels.shape[0]):
                entries[at] = Entry(labels[at], weight_in(weights[at]), evidence_in(weights[at]))
                self.starts[labels[at], 0] = 0 if label_documents[labels[at]] else ABSENT

    cdef float add_up(
        self, const i32* features, const float* values, i64 size, float length, Pair* sums, Name* names
    ) noexcept nogil:
        """Fills `sums` for every label, adds to `names`, and returns the total of the values."""
        cdef const Entry* entries = <Entry*>&self.entries[0, 0]
        cdef i64 place, at
        cdef i32 feature, label
        cdef float value, total = 0, share
        memcpy(sums, &self.starts[0, 0], self.labels * sizeof(Pair))
        for place in range(size):
            feature, value = features[place], values[place]
            total += value if place else 0
            for at in range(self.offsets[feature], self.offsets[feature + 1]):
                label = entries[at].label
                sums[label] = Pair(
                    sums[label].score + value * entries[at].score,
                    sums[label].evidence + value * entries[at].evidence,
                )
            for at in range(self.name_offsets[feature], self.name_offsets[feature + 1]):
                label = self.name_labels[at]
                share = self.name_shares[label]
                names[label].share += share
                names[label].strength += share * min(value * length / self.rarities[feature], 5)
                names[label].value += share * value
        return total

    cdef void clear(self, const i32* features, i64 size, Name* names) noexcept nogil:
        """Undoes `add_up` on `names`, of which it touches few."""
        cdef i64 place, at
        for place in range(size):
            for at in range(self.name_offsets[features[place]], self.name_offsets[features[place] + 1]):
                names[self.name_labels[at]] = Name(0, 0, 0)

    def signals(
        self, const i64[::1] offsets, const i32[::1] features, const float[::1] values,
        const float[::1] lengths, const i64[::1] rows, i64 most, const i64[::1] own_offsets,
        const i32[::1] own_labels,
    ):
        """Sparse rows (offsets, labels, signals) for these rows of a matrix: the best `most`, in order.

        After them come the other labels that `own_labels` gives the row, unless `own_offsets` is empty.
        """
        cdef i64 place, row, at, size, label, room = 1
        cdef bint has_own = own_offsets.shape[0] > 0
        for place in range(rows.shape[0]):
            room += most + (own_offsets[rows[place] + 1] - own_offsets[rows[place]] if has_own else 0)
        cdef i64[::1] found = np.zeros(rows.shape[0] + 1, np.int64)
        cdef i32[::1] chosen = np.empty(room, np.int32)
        cdef float[:, ::1] signals = np.empty((room, COUNT), np.float32)
        cdef float[::1] scratch = np.zeros(5 * self.labels + most, np.float32)
        cdef Pair* sums = <Pair*>&scratch[0]
        cdef Name* names = <Name*>&scratch[2 * self.labels]
        cdef float* merits = &scratch[5 * self.labels]
        cdef float* out
        cdef i32* labels
        cdef float total, merit, bar, length
        with nogil:
            for place in range(rows.shape[0]):
                row, labels, size, bar = rows[place], &chosen[found[place]], 0, ABSENT / 2
                at, length = offsets[row], lengths[row]
                total = self.add_up(&features[at], &values[at], offsets[row + 1] - at, length, sums, names)
                for label in range(self.labels):
                    if sums[label].score + NAMED <= bar:
                        continue
                    merit = sums[label].score + NAMED * (names[label].share > <float>0.99)
                    if merit > bar:
                        size = insert(labels, merits, size, most, label, merit)
                        bar = merits[size - 1] if size == most else bar
                if has_own and size == most:
                    for at in range(own_offsets[row], own_offsets[row + 1]):
                        labels[size], label = own_labels[at], 0
                        while labels[label] != own_labels[at]:
                            label += 1
                        size += label == size and self.starts[own_labels[at], 0] > ABSENT
                length = log_of(lengths[row])
                for at in range(size):
                    label, out = labels[at], &signals[found[place] + at, 0]
                    out[ONE], out[SCORE], out[RANK] = 1, sums[label].score, log_of(1 + min(at, most))
                    out[FREQUENCY], out[LENGTH] = self.frequencies[label], length
                    out[EVIDENCE] = sums[label].evidence + total * self.floors[label] + USUAL * out[FREQUENCY]
                    out[NAME_SHARE], out[NAME_WHOLE] = names[label].share, names[label].share > <float>0.99
                    out[NAME_STRENGTH], out[NAME_VALUE] = names[label].strength, 4 * names[label].value
                set_leads(&signals[found[place], 0], size, most, SCORE, SCORE_LEAD)
                set_leads(&signals[found[place], 0], size, most, EVIDENCE, EVIDENCE_LEAD)
                self.clear(&features[offsets[row]], offsets[row + 1] - offsets[row], names)
                found[place + 1] = found[place] + size
        size = found[rows.shape[0]]
        return np.asarray(found), np.asarray(chosen)[:size], np.asarray(signals)[:size]
