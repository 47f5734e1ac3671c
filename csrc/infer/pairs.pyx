"""Dot products of pairs of sparse rows."""

from scalars cimport i32, i64

import numpy as np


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
