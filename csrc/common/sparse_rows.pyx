"""Passes over a sparse matrix that NumPy would make slowly, or with copies."""

import numpy as np

from scalars cimport i32, i64

ctypedef fused Number:
    i64
    float
    double


def column_sums(const i32[::1] columns, const Number[::1] values, Number[::1] sums):
    """Adds to `sums`."""
    cdef i64 entry
    with nogil:
        for entry in range(columns.shape[0]):
            sums[columns[entry]] += values[entry]


def entries_above(
    const i64[::1] offsets,
    const i32[::1] columns,
    const Number[::1] values,
    const double[::1] row_weights,
    const double[::1] bars,
):
    """The rows, columns and scores (values times their rows' weights) that are over their columns' bars."""
    cdef i64 rows = offsets.shape[0] - 1, room = offsets[rows] - offsets[0] + 1, row, entry, found = 0
    cdef i64[::1] kept_rows = np.empty(room, np.int64)
    cdef i32[::1] kept_columns = np.empty(room, np.int32)
    cdef double[::1] scores = np.empty(room)
    cdef double score
    with nogil:
        for row in range(rows):
            for entry in range(offsets[row], offsets[row + 1]):
                score = values[entry] * row_weights[row]
                if score > bars[columns[entry]]:
                    kept_rows[found], kept_columns[found], scores[found] = row, columns[entry], score
                    found += 1
    return np.asarray(kept_rows)[:found], np.asarray(kept_columns)[:found], np.asarray(scores)[:found]


def rank_rows(const i64[::1] offsets, const double[::1] values, const i64[::1] starts, i64[::1] ranked):
    """Fills each row of `ranked` with the entries of that row's highest values; the earlier wins a tie."""
    cdef i64 row, entry, size, last
    cdef i64* heap
    with nogil:
        for row in range(offsets.shape[0] - 1):
            size = starts[row + 1] - starts[row]
            if size == 0:
                continue
            heap = &ranked[starts[row]]
            for entry in range(size - 1, -1, -1):
                sink(heap, size, entry, offsets[row] + entry, &values[0])
            for entry in range(offsets[row] + size, offsets[row + 1]):
                if values[entry] > values[heap[0]]:
                    sink(heap, size, 0, entry, &values[0])
            for last in range(size - 1, 0, -1):
                entry, heap[last] = heap[last], heap[0]
                sink(heap, last, 0, entry, &values[0])


cdef inline bint ranks_below(i64 first, i64 second, const double* values) noexcept nogil:
    return values[first] < values[second] or (values[first] == values[second] and first > second)


cdef inline void sink(i64* heap, i64 size, i64 at, i64 entry, const double* values) noexcept nogil:
    """Puts an entry in the hole `at` of a heap that has its lowest rank on top."""
    cdef i64 child = 2 * at + 1
    while child < size:
        child += child + 1 < size and ranks_below(heap[child + 1], heap[child], values)
        if not ranks_below(heap[child], entry, values):
            break
        heap[at] = heap[child]
        at, child = child, 2 * child + 1
    heap[at] = entry
