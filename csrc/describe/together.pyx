"""Counts what occurs together: pairs of numbers, and the columns of a sparse matrix."""

from rng cimport mix
from scalars cimport i32, i64, u64

import numpy as np


def number_pairs(const i32[::1] first, const i32[::1] second, const i32[::1] documents):
    """Numbers the distinct pairs (first[i], second[i]) in order of appearance. `documents` must ascend.

    Returns the number of each i's pair, and for each pair its first i and how many documents have it.
    """
    cdef i64 size = first.shape[0], found = 0, at, pair
    cdef u64 slot, mask = (1 << int(2 * size).bit_length()) - 1
    cdef i32[::1] slots = np.zeros(mask + 1, np.int32)  # a pair's number plus one
    cdef i32[::1] pair_of = np.empty(size, np.int32)
    cdef i32[:, ::1] pairs = np.empty((size, 4), np.int32)  # first, second, last document, documents
    cdef i32[::1] origins = np.empty(size, np.int32)
    with nogil:
        for at in range(size):
            slot = mix(<u64>first[at] << 32 ^ <u64>second[at]) & mask
            pair = slots[slot] - 1
            while pair >= 0 and (pairs[pair, 0] != first[at] or pairs[pair, 1] != second[at]):
                slot = (slot + 1) & mask
                pair = slots[slot] - 1
            if pair < 0:
                pair, found = found, found + 1
                slots[slot], origins[pair] = found, at
                pairs[pair, 0], pairs[pair, 1], pairs[pair, 2], pairs[pair, 3] = first[at], second[at], -1, 0
            pairs[pair, 3] += pairs[pair, 2] != documents[at]
            pairs[pair, 2], pair_of[at] = documents[at], pair
    return np.asarray(pair_of), np.asarray(origins)[:found], np.asarray(pairs)[:found, 3]


def column_products(const i64[::1] offsets, const i32[::1] columns, const double[::1] values, i64 width):
    """`np.triu(matrix.T @ matrix)`, summed in the order of the rows. Each row's columns must ascend."""
    cdef double[:, ::1] products = np.zeros((width, width))
    cdef i64 row, one, other
    cdef double* sums
    with nogil:
        for row in range(offsets.shape[0] - 1):
            for one in range(offsets[row], offsets[row + 1]):
                sums = &products[columns[one], 0]
                for other in range(one, offsets[row + 1]):
                    sums[columns[other]] += values[one] * values[other]
    return np.asarray(products)
