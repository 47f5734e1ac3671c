"""Single passes over a corpus's tokens."""

import numpy as np

from rng cimport mix
from scalars cimport i32, i64, u64

cdef extern from *:
    void __builtin_prefetch(const void* address) nogil


def word_frequencies(const i32[::1] words, const i64[::1] offsets, i64 vocabulary_size):
    """How many tokens and how many documents each word has, and each document's distinct words."""
    tally = np.zeros((vocabulary_size, 3), np.int64)
    distinct_words = np.zeros(offsets.shape[0] - 1, np.int64)
    cdef i64[:, ::1] of_word = tally  # tokens, documents, the last document plus one
    cdef i64[::1] distinct = distinct_words
    cdef i64 document, token, word, is_new, found
    with nogil:
        for document in range(distinct.shape[0]):
            found = 0
            for token in range(offsets[document], offsets[document + 1]):
                word = words[token]
                is_new = of_word[word, 2] != document + 1
                of_word[word, 0] += 1
                of_word[word, 1] += is_new
                of_word[word, 2] = document + 1
                found += is_new
            distinct[document] = found
    return tally[:, 0].copy(), tally[:, 1].copy(), distinct_words


def renumber(const i32[::1] values, const i64[::1] offsets, const i32[::1] numbers):
    """`numbers[values]` and its rows' offsets, without the values whose new number is negative."""
    new_values = np.empty(values.shape[0] + 1, np.int32)
    new_offsets = np.zeros(offsets.shape[0], np.int64)
    cdef i32[::1] target = new_values
    cdef i64[::1] ends = new_offsets
    cdef i64 row, at, kept = 0
    with nogil:
        for row in range(offsets.shape[0] - 1):
            for at in range(offsets[row], offsets[row + 1]):
                target[kept] = numbers[values[at]]
                kept += target[kept] >= 0
            ends[row + 1] = kept
    return new_values[:kept], new_offsets


def words_of_groups(
    const i32[::1] words,
    const i64[::1] offsets,
    const i32[::1] documents,
    const i64[::1] document_offsets,
    i64 vocabulary_size,
    i64 room,
):
    """Rows (offsets, words, tokens), of at most `room` values, with the words in each row of `documents`."""
    result = np.zeros(len(document_offsets), np.int64), np.empty(room + 1, np.int32), np.empty(room, np.int64)
    cdef i64[::1] ends = result[0], values = result[2], tokens = np.zeros(vocabulary_size, np.int64)
    cdef i32[::1] seen = result[1]
    cdef i64 group, at, token, word, document, found = 0
    with nogil:
        for group in range(document_offsets.shape[0] - 1):
            for at in range(document_offsets[group], document_offsets[group + 1]):
                document = documents[at]
                token = offsets[documents[min(at + 2, documents.shape[0] - 1)]]
                for word in range(token, min(token + 128, words.shape[0]), 16):
                    __builtin_prefetch(&words[word])
                for token in range(offsets[document], offsets[document + 1]):
                    word = words[token]
                    seen[found] = <i32>word
                    found += tokens[word] == 0
                    tokens[word] += 1
            for at in range(ends[group], found):
                values[at], tokens[seen[at]] = tokens[seen[at]], 0
            ends[group + 1] = found
    return result[0], result[1][:found], result[2][:found]


def transposed(parts, i64 width):
    """Sparse rows (offsets, columns, values), given in parts, as sparse columns."""
    new_offsets = np.zeros(width + 1, np.int64)
    cdef i64[::1] cursor = new_offsets[1:], new_values
    cdef i32[::1] rows
    cdef const i64[::1] offsets, values
    cdef const i32[::1] columns
    cdef i64 row, at, place, first_row = 0
    for _, columns, _ in parts:
        for at in range(columns.shape[0]):
            cursor[columns[at]] += 1
    cursor = np.cumsum(new_offsets, out=new_offsets).copy()
    rows = row_array = np.empty(new_offsets[width], np.int32)
    new_values = value_array = np.empty(new_offsets[width], np.int64)
    for offsets, columns, values in parts:
        with nogil:
            for row in range(offsets.shape[0] - 1):
                for at in range(offsets[row], offsets[row + 1]):
                    place = cursor[columns[at]]
                    rows[place], new_values[place] = <i32>(first_row + row), values[at]
                    cursor[columns[at]] = place + 1
        first_row += offsets.shape[0] - 1
    return new_offsets, row_array, value_array


def document_hashes(const i32[::1] words, const i64[::1] offsets, const u64[::1] word_hashes):
    """A hash of each document's tokens, in their order."""
    cdef u64[::1] hashes = np.empty(offsets.shape[0] - 1, np.uint64)
    cdef u64 state
    cdef i64 document, token
    with nogil:
        for document in range(offsets.shape[0] - 1):
            state = 0
            for token in range(offsets[document], offsets[document + 1]):
                state = state * 0x100000001B3ULL + word_hashes[words[token]]
            hashes[document] = mix(state)
    return np.asarray(hashes)


def add_sparse(
    const i64[::1] offsets,
    const i32[::1] columns,
    const i64[::1] values,
    const i64[::1] other_offsets,
    const i32[::1] other_columns,
    const i64[::1] other_values,
):
    """The sum of two sets of sparse rows with ascending columns."""
    sum_offsets = np.zeros(offsets.shape[0], np.int64)
    sum_columns = np.empty(columns.shape[0] + other_columns.shape[0], np.int32)
    sum_values = np.zeros(len(sum_columns), np.int64)
    cdef i64[::1] ends = sum_offsets, totals = sum_values
    cdef i32[::1] places = sum_columns
    cdef i64 row, at = 0, other = 0, size = 0
    cdef i32 column, other_column, past_the_end = 0x7FFFFFFF
    with nogil:
        for row in range(1, offsets.shape[0]):
            while at < offsets[row] or other < other_offsets[row]:
                column = columns[at] if at < offsets[row] else past_the_end
                other_column = other_columns[other] if other < other_offsets[row] else past_the_end
                places[size] = min(column, other_column)
                if column == places[size]:
                    totals[size] += values[at]
                    at += 1
                if other_column == places[size]:
                    totals[size] += other_values[other]
                    other += 1
                size += 1
            ends[row] = size
    return sum_offsets, sum_columns[:size], sum_values[:size]
