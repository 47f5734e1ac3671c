"""The lines of a corpus file, a block of bytes at a time."""

import numpy as np

from cpython.bytes cimport PyBytes_FromStringAndSize
from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.string cimport memchr, memcpy

from scalars cimport i64, u8

cdef const char *DIGITS = "0123456789abcdef"


cdef inline Py_ssize_t find(const u8 *text, Py_ssize_t start, Py_ssize_t end, u8 wanted) noexcept nogil:
    cdef const u8 *found = <const u8 *>memchr(text + start, wanted, end - start)
    return found - text if found else end


def split_lines(const u8[::1] block, Py_ssize_t size, Py_ssize_t width):
    """For each line, its number of fields, and where its first `width` fields start and the line ends.

    Field f is `block[starts[f]:starts[f + 1] - 1]`. Fields that a line lacks start after its end.
    """
    cdef const u8 *text = &block[0]
    cdef Py_ssize_t lines = 0, line, at = 0, end, stop, field
    with nogil:
        while at < size:
            at, lines = find(text, at, size, c"\n") + 1, lines + 1
    field_counts, field_starts = np.empty(lines, np.int64), np.empty((lines, width + 1), np.int64)
    cdef i64[::1] counts = field_counts
    cdef i64[:, ::1] starts = field_starts
    with nogil:
        at = 0
        for line in range(lines):
            end = stop = find(text, at, size, c"\n")
            while stop > at and text[stop - 1] == c"\r":
                stop -= 1
            field = 0
            while at <= stop:
                starts[line, min(field, width)] = at
                at, field = find(text, at, stop, c"\t") + 1, field + 1
            counts[line] = field
            for field in range(min(counts[line], width), width + 1):
                starts[line, field] = stop + 1
            at = end + 1
    return field_counts, field_starts


def decode_fields(const u8[::1] block, const i64[:] starts, const i64[:] ends):
    cdef Py_ssize_t row
    return [
        PyUnicode_DecodeUTF8(<const char *>&block[starts[row]], ends[row] - starts[row], NULL)
        for row in range(starts.shape[0])
    ]


def read_marks(const u8[::1] block, i64[::1] starts, const i64[::1] ends, const i64[::1] offsets):
    """The marks in each field, or zeros where they do not fit the tokens. Moves `starts` past them."""
    all_marks = np.zeros(offsets[offsets.shape[0] - 1] + 1, np.uint8)
    cdef u8[::1] marks = all_marks
    cdef const u8 *digits
    cdef u8 *out
    cdef Py_ssize_t row, i, count, end
    with nogil:
        for row in range(starts.shape[0]):
            end, count = find(&block[0], starts[row], ends[row], c" "), offsets[row + 1] - offsets[row]
            if count and end - starts[row] == count + 1:
                digits, out = &block[starts[row] + 1], &marks[offsets[row]]
                for i in range(count):
                    out[i] = (digits[i] + 9 * (digits[i] > c"9")) & 15
                out[0] &= 12  # the first token follows none
            starts[row] = end
    return all_marks[: len(all_marks) - 1]


def spell_contexts(const u8[::1] marks, const i64[::1] offsets, list stop_words):
    """Each document's last field: `~`, a digit for each token, and its stop words."""
    cdef Py_ssize_t row, i, count
    cdef bytes words, field
    cdef char *out
    fields = []
    for row, words in enumerate(stop_words):
        count = offsets[row + 1] - offsets[row]
        field = PyBytes_FromStringAndSize(NULL, 1 + count + (len(words) + 1 if words else 0))
        out = field
        out[0] = c"~"
        for i in range(count):
            out[1 + i] = DIGITS[marks[offsets[row] + i] & 15]
        if words:
            out[1 + count] = c" "
            memcpy(out + 2 + count, <const char *>words, len(words))
        fields.append(field)
    return fields
