"""Dot products and sums of sparse rows, and the documents that pairs of words share."""

from scalars cimport i32, i64, u64

import numpy as np


cdef extern from *:
    int __builtin_ctzll(u64) nogil


def dots(
    const i64[::1] offsets, const i32[::1] columns, const double[::1] values, i64 width,
    const i64[::1] first, const i64[::1] second,
):
    """`(matrix[first] * matrix[second]).sum(axis=1)`. It is fastest when equal `first` rows are adjacent."""
    cdef double[::1] spread = np.zeros(width), found = np.empty(first.shape[0])
    cdef i64 pair, entry, row = -1
    cdef double total
    with nogil:
        for pair in range(first.shape[0]):
            if first[pair] != row:
                if row >= 0:
                    for entry in range(offsets[row], offsets[row + 1]):
                        spread[columns[entry]] = 0
                row = first[pair]
                for entry in range(offsets[row], offsets[row + 1]):
                    spread[columns[entry]] = values[entry]
            total = 0
            for entry in range(offsets[second[pair]], offsets[second[pair] + 1]):
                total += spread[columns[entry]] * values[entry]
            found[pair] = total
    return np.asarray(found)


def find(const i64[::1] offsets, const i32[::1] columns, const i32[::1] rows, const i32[::1] wanted):
    """The entry at each pair of a row and a wanted column, or -1."""
    cdef i64[::1] found = np.empty(rows.shape[0], np.int64)
    cdef i64 pair, entry, length, half
    with nogil:
        for pair in range(rows.shape[0]):
            entry = offsets[rows[pair]]
            length = offsets[rows[pair] + 1] - entry
            while length > 1:
                half = length // 2
                entry += half if columns[entry + half] <= wanted[pair] else 0
                length -= half
            found[pair] = entry if length and columns[entry] == wanted[pair] else -1
    return np.asarray(found)


def sum_rows(
    const i64[::1] offsets, const i32[::1] columns, const double[:, ::1] values, i64 width,
    const i64[::1] member_offsets, const i64[::1] members,
):
    """For each list of members, the sum of those sparse rows. An entry has several values, side by side."""
    cdef i64 groups = member_offsets.shape[0] - 1, depth = values.shape[1]
    reach = np.concatenate([[0], np.cumsum(np.diff(offsets)[members])])
    room = np.minimum(np.diff(reach[member_offsets]), width).sum()
    cdef i64[::1] ends = np.zeros(groups + 1, np.int64)
    cdef i32[::1] used = np.empty(room, np.int32)
    cdef double[:, ::1] sums = np.empty((room, depth)), spread = np.zeros((width, depth))
    cdef u64[::1] marks = np.zeros(width // 64 + 1, np.uint64)
    cdef i64 group, member, entry, column, layer, block, size = 0
    with nogil:
        for group in range(groups):
            for member in range(member_offsets[group], member_offsets[group + 1]):
                for entry in range(offsets[members[member]], offsets[members[member] + 1]):
                    column = columns[entry]
                    marks[column >> 6] |= 1ULL << (column & 63)
                    for layer in range(depth):
                        spread[column, layer] += values[entry, layer]
            for block in range(marks.shape[0]):
                while marks[block]:
                    column = used[size] = 64 * block + __builtin_ctzll(marks[block])
                    marks[block] &= marks[block] - 1
                    for layer in range(depth):
                        sums[size, layer], spread[column, layer] = spread[column, layer], 0
                    size += 1
            ends[group + 1] = size
    return np.asarray(ends), np.asarray(used)[:size], np.asarray(sums)[:size]


cdef class Postings:
    """The documents in which each word occurs."""

    cdef i64 documents
    cdef i64[::1] starts
    cdef i32[::1] found

    def __init__(self, const i32[::1] words, const i64[::1] offsets, i64 vocabulary):
        self.documents = offsets.shape[0] - 1
        self.starts = np.concatenate([[0], np.cumsum(np.bincount(words, minlength=vocabulary))])
        self.found = np.full(words.shape[0] + 1, -1, np.int32)  # a word's repeats leave room unused
        cdef i64[::1] ends = np.array(self.starts)
        cdef i64 document, token, word
        with nogil:
            for document in range(self.documents):
                for token in range(offsets[document], offsets[document + 1]):
                    word = words[token]
                    if ends[word] == self.starts[word] or self.found[ends[word] - 1] != document:
                        self.found[ends[word]] = document
                        ends[word] += 1

    def together(self, const i64[:, ::1] lists):
        """For each list of words, which may end in -1s: `tril(has.T @ has)`, with documents by words."""
        cdef i64 size = lists.shape[1], blocks = size // 64 + 1, row, rank, at, block, word
        cdef i32[:, :, ::1] counts = np.zeros((lists.shape[0], size, size), np.int32)
        cdef u64[:, ::1] has = np.zeros((self.documents, blocks), np.uint64)  # a bit for each word so far
        cdef i64[::1] last_row = np.full(self.documents, -1)
        cdef i32 document
        cdef u64 bits
        with nogil:
            for row in range(lists.shape[0]):
                for rank in range(size):
                    word = lists[row, rank]
                    if word < 0:
                        break
                    for at in range(self.starts[word], self.starts[word + 1]):
                        document = self.found[at]
                        if document < 0:
                            break
                        if last_row[document] != row:
                            last_row[document] = row
                            for block in range(blocks):
                                has[document, block] = 0
                        has[document, rank >> 6] |= 1ULL << (rank & 63)
                        for block in range((rank >> 6) + 1):
                            bits = has[document, block]
                            while bits:
                                counts[row, rank, 64 * block + __builtin_ctzll(bits)] += 1
                                bits &= bits - 1
        return np.asarray(counts)
