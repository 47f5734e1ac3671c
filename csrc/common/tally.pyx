"""Single passes over a corpus's tokens."""

import numpy as np

from rng cimport mix
from scalars cimport i32, i64, u64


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


def label_words(
    const i32[::1] words,
    const i64[::1] offsets,
    const i32[::1] documents,
    const i64[::1] document_offsets,
    i64 vocabulary_size,
):
    """Sparse rows (offsets, labels, tokens) of words by labels. Row j of `documents` is label j's."""
    row_offsets = np.zeros(vocabulary_size + 1, np.int64)
    cdef i64[::1] cursor = row_offsets[1:]
    cdef i64[::1] tokens = np.zeros(vocabulary_size, np.int64)
    cdef i32[::1] seen = np.zeros(vocabulary_size + 1, np.int32)
    cdef i32[::1] columns = None
    cdef i64[::1] values = None
    cdef i64 label, at, token, word, found, document
    cdef bint filling
    for filling in range(2):
        if filling:
            np.cumsum(row_offsets, out=row_offsets)
            cursor = row_offsets[:vocabulary_size].copy()
            columns = label_array = np.empty(row_offsets[vocabulary_size], np.int32)
            values = token_array = np.empty(row_offsets[vocabulary_size], np.int64)
        with nogil:
            for label in range(document_offsets.shape[0] - 1):
                found = 0
                for at in range(document_offsets[label], document_offsets[label + 1]):
                    document = documents[at]
                    for token in range(offsets[document], offsets[document + 1]):
                        word = words[token]
                        seen[found] = <i32>word
                        found += tokens[word] == 0
                        tokens[word] += 1
                for at in range(found):
                    word = seen[at]
                    if filling:
                        columns[cursor[word]] = <i32>label
                        values[cursor[word]] = tokens[word]
                    cursor[word] += 1
                    tokens[word] = 0
    return row_offsets, label_array, token_array


def hash_documents(const i32[::1] words, const i64[::1] offsets, const u64[::1] word_hashes):
    return int(document_hashes(words, offsets, word_hashes).sum())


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
