"""What the suggester sees of a text: stems, parts of words, pairs of stems, negations and stop words.

A feature is known by a 32-bit key: a hash, with its kind in the two lowest bits. Key 0 is in every document.
"""

from libc.math cimport sqrtf
from libc.string cimport memset

from rng cimport mix
from scalars cimport i32, i64, u8, u32, u64
from simd cimport prefetch

import numpy as np

cdef enum:
    STEM, PART, PAIR, STOP_WORD
    BEGINNING_LETTERS = 4
    MOST_RUNS = 38  # all those of a word of 19 letters
    AHEAD = 12  # keys

cdef float OPENING_GAIN = 1.5  # how much more a text's first word counts: titles say most
cdef float OPENING = 10  # the place at which a quarter of that gain is left
cdef float CONSTANT = 0.3  # the value of key 0, whose weight is a label's intercept


cdef inline u32 key_of(u64 bits, u32 kind) noexcept nogil:
    return <u32>(mix(bits + 0x9E3779B97F4A7C15ULL) >> 34) << 2 | kind


cdef inline u64 extended(u64 bits, u8 byte) noexcept nogil:
    return (bits + byte + 1) * 0x100000001B3ULL


def word_keys(list stems, list words, bint with_runs):
    """For each word: the keys of its stem, of that stem's beginning and, if wanted, of its runs of letters.

    Runs have three or four letters, where the word's two ends count as letters. Spare columns are 0.
    """
    cdef u32[:, ::1] keys = np.zeros((len(stems), 2 + MOST_RUNS * with_runs), np.uint32)
    cdef i64 word, letters, start, column
    cdef u64 whole, beginning
    cdef u8 byte
    cdef str marked
    for word in range(len(stems)):
        whole = beginning = letters = 0
        for byte in (<str?>stems[word]).encode("utf-8", "surrogatepass"):
            letters += byte & 0xC0 != 0x80
            whole = extended(whole, byte)
            beginning = whole if letters <= BEGINNING_LETTERS else beginning
        keys[word, 0], keys[word, 1] = key_of(whole, STEM) or 4, key_of(beginning, PART)
        if with_runs:
            marked = f"<{words[word]}>"
            for column in range(min(2 * len(marked) - 5, MOST_RUNS)):
                start, whole = column // 2, 1
                for byte in marked[start : start + 3 + column % 2].encode("utf-8", "surrogatepass"):
                    whole = extended(whole, byte)
                keys[word, 2 + column] = key_of(whole, PART)
    return np.asarray(keys)


cdef struct Tally:  # one document's features so far
    i32* slots  # a hash table of their places, plus one
    u32 mask
    u32* keys
    float* gains
    float* repeats
    i32 size


cdef inline void note(Tally* tally, u32 key, float gain) noexcept nogil:
    cdef u32 slot = key >> 2 & tally.mask
    while tally.slots[slot] and tally.keys[tally.slots[slot] - 1] != key:
        slot = (slot + 1) & tally.mask
    if not tally.slots[slot]:
        tally.keys[tally.size], tally.gains[tally.size], tally.repeats[tally.size] = key, gain, 0
        tally.size += 1
        tally.slots[slot] = tally.size
    tally.repeats[tally.slots[slot] - 1] += 1


cdef inline u32 mask_for(i64 entries) noexcept nogil:
    cdef u32 size = 16
    while size < 2 * entries:
        size *= 2
    return size - 1


def describe(
    const u32[:, ::1] word_keys, const i32[::1] words, const i64[::1] word_offsets, const u8[::1] marks,
    const u32[:, ::1] stop_keys, const i32[::1] stop_words, const i64[::1] stop_offsets, const i64[::1] rows,
    bint in_order,
):
    """Sparse rows (offsets, keys, strengths) for these documents. `marks` and `stop_offsets` may be empty.

    A strength is the root of the feature's repeats, and more if it comes early in text that is `in_order`.
    """
    cdef bint has_context = stop_offsets.shape[0] > 0
    cdef i64 place, row, at, column, most = 0, total = 0
    cdef i64[::1] room = np.empty(rows.shape[0], np.int64)
    for place in range(rows.shape[0]):
        row = rows[place]
        room[place] = 1 + (2 + word_keys.shape[1]) * (word_offsets[row + 1] - word_offsets[row])
        room[place] += stop_offsets[row + 1] - stop_offsets[row] if has_context else 0
        most, total = max(most, room[place]), total + room[place]
    cdef i64[::1] offsets = np.zeros(rows.shape[0] + 1, np.int64)
    cdef u32[::1] keys = np.empty(total + 1, np.uint32)
    cdef float[::1] strengths = np.empty(total + 1, np.float32), repeats = np.empty(most + 1, np.float32)
    cdef i32[::1] slots = np.empty(mask_for(most) + 1, np.int32)
    cdef Tally tally = Tally(&slots[0], 0, NULL, NULL, &repeats[0], 0)
    cdef u32 stem, negation
    cdef float gain
    with nogil:
        for place in range(rows.shape[0]):
            row, tally.size, tally.mask = rows[place], 0, mask_for(room[place])
            tally.keys, tally.gains = &keys[offsets[place]], &strengths[offsets[place]]
            memset(tally.slots, 0, (tally.mask + 1) * sizeof(i32))
            note(&tally, 0, 1)
            for at in range(word_offsets[row], word_offsets[row + 1]):
                gain = OPENING / (OPENING + (at - word_offsets[row] + 1))
                gain = 1 + OPENING_GAIN * gain * gain * in_order
                stem, negation = word_keys[words[at], 0], marks[at] >> 2 if has_context else 0
                if negation:
                    note(&tally, key_of(stem, STEM) or 4, gain)
                if negation != 1:  # further on, a negation may well have ended
                    note(&tally, stem, gain)
                    note(&tally, word_keys[words[at], 1], gain)
                    for column in range(2, word_keys.shape[1]):
                        if word_keys[words[at], column]:
                            note(&tally, word_keys[words[at], column], 1)
                if in_order and at > word_offsets[row]:
                    note(&tally, key_of(<u64>word_keys[words[at - 1], 0] << 32 | stem, PAIR), gain)
            if has_context:
                for at in range(stop_offsets[row], stop_offsets[row + 1]):
                    note(&tally, stop_keys[stop_words[at], 0] | STOP_WORD, 1)
            for at in range(tally.size):
                tally.gains[at] *= sqrtf(tally.repeats[at])
            offsets[place + 1] = offsets[place] + tally.size
    total = offsets[rows.shape[0]]
    return np.asarray(offsets), np.asarray(keys)[:total], np.asarray(strengths)[:total]


cdef struct Slot:
    u32 key
    i32 feature  # plus one
    float rarity


cdef class Index:
    """Finds the features that a suggester knows. The first of `keys` is 0."""

    cdef u8[::1] memory
    cdef u32 mask
    cdef float unseen

    def __init__(self, const u32[::1] keys, const float[::1] rarities, float unseen):
        """`unseen` is the rarity of a stem that is not among them."""
        cdef i64 feature
        self.mask, self.unseen = mask_for(keys.shape[0]), unseen
        self.memory = np.zeros((self.mask + 1) * sizeof(Slot), np.uint8)
        for feature in range(keys.shape[0]):
            self.slot_of(keys[feature])[0] = Slot(keys[feature], feature + 1, rarities[feature])

    cdef inline Slot* slot_of(self, u32 key) noexcept nogil:
        cdef Slot* slots = <Slot*>&self.memory[0]
        cdef u32 slot = key >> 2 & self.mask
        while slots[slot].feature and slots[slot].key != key:
            slot = (slot + 1) & self.mask
        return slots + slot

    def weigh(self, i64[::1] offsets, u32[::1] keys, float[::1] values):
        """Turns `describe`'s rows, in place, into unit vectors over features. Returns their lengths."""
        cdef float[::1] lengths = np.empty(offsets.shape[0] - 1, np.float32)
        cdef i64 row, at, start = 0, stop, kept = 0, last = keys.shape[0] - 1
        cdef float squares, value
        cdef Slot* slot
        with nogil:
            for row in range(lengths.shape[0]):
                stop, offsets[row], squares = offsets[row + 1], kept, 1
                keys[kept], values[kept] = 0, CONSTANT
                kept += 1
                for at in range(start + 1, stop):
                    prefetch(<Slot*>&self.memory[0] + (keys[min(at + AHEAD, last)] >> 2 & self.mask))
                    slot = self.slot_of(keys[at])
                    if slot.feature:
                        value = values[at] * slot.rarity
                        keys[kept], values[kept] = slot.feature - 1, value
                        kept += 1
                    else:
                        value = values[at] * self.unseen * (keys[at] & 3 == STEM)
                    squares += value * value
                lengths[row], start = sqrtf(squares), stop
                for at in range(offsets[row] + 1, kept):
                    values[at] /= lengths[row]
            offsets[lengths.shape[0]] = kept
        return np.asarray(lengths)
