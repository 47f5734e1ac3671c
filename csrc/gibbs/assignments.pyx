"""Passes over the tokens' topics that all Gibbs samplers share."""

import numpy as np

from assigned cimport Assigned, assign, assigned_in, topic_at
from rng cimport next_below, stream_of
from scalars cimport i32, i64, u64


def draw_runs(
    topics,
    const i64[::1] word_offsets,
    const i32[::1] open_topics,
    const i64[::1] open_offsets,
    i64 start,
    i64 run,
    u64 seed,
):
    """Gives every `run` tokens one of their document's open topics, listed from document `start` on."""
    cdef Assigned assigned = assigned_in(topics)
    cdef i64 row, token, first, choices, end, at
    cdef i32 topic
    cdef u64 stream
    with nogil:
        for row in range(open_offsets.shape[0] - 1):
            stream = stream_of(seed, 0, start + row)
            first, choices = open_offsets[row], open_offsets[row + 1] - open_offsets[row]
            token, end = word_offsets[start + row], word_offsets[start + row + 1]
            while token < end:
                topic = open_topics[first + next_below(&stream, choices)]
                for at in range(token, min(token + run, end)):
                    assign(assigned, at, topic)
                token += run


def first_forbidden(
    topics,
    const i64[::1] word_offsets,
    const i32[::1] labels,
    const i64[::1] label_offsets,
    const i32[::1] topic_groups,
    i32 latent,
):
    """The first document with a token in a topic of a label that it lacks, or None."""
    cdef Assigned assigned = assigned_in(topics)
    cdef i64[::1] last_user = np.full(latent + 1, -1, np.int64)
    cdef i64 document, at
    for document in range(word_offsets.shape[0] - 1):
        last_user[latent] = document
        for at in range(label_offsets[document], label_offsets[document + 1]):
            last_user[labels[at]] = document
        for at in range(word_offsets[document], word_offsets[document + 1]):
            if last_user[topic_groups[topic_at(assigned, at)]] != document:
                return document
    return None


def count_rows(topics, const i64[::1] starts, i64 num_topics, earlier=None):
    """(offsets, topics, tokens): the topics in each row of `topics`, in order of first use, with counts.

    `earlier` is such a result for the same rows, and is added in.
    """
    cdef Assigned assigned = assigned_in(topics)
    cdef i64 rows = starts.shape[0] - 1, row, at, found = 0
    cdef const i64[::1] old_offsets
    cdef const i32[::1] old_topics, old_counts
    if earlier is None:
        earlier = np.zeros(rows + 1, np.int64), np.empty(0, np.int32), np.empty(0, np.int32)
    old_offsets, old_topics, old_counts = earlier
    cdef i64 room = min(starts[rows] - starts[0] + old_offsets[rows], rows * num_topics) + 1
    result = np.zeros(rows + 1, np.int64), np.empty(room, np.int32), np.empty(room, np.int32)
    cdef i64[::1] offsets = result[0]
    cdef i32[::1] used = result[1], counts = result[2], running = np.zeros(num_topics, np.int32)
    cdef i32 topic
    with nogil:
        for row in range(rows):
            for at in range(old_offsets[row], old_offsets[row + 1]):
                used[found] = old_topics[at]
                running[old_topics[at]] = old_counts[at]
                found += 1
            for at in range(starts[row], starts[row + 1]):
                topic = used[found] = topic_at(assigned, at)
                found += running[topic] == 0
                running[topic] += 1
            for at in range(offsets[row], found):
                counts[at] = running[used[at]]
                running[used[at]] = 0
            offsets[row + 1] = found
    return result[0], result[1][:found], result[2][:found]


def count_by_topic(topics, i64 num_topics):
    """np.bincount(topics, minlength=num_topics), without its 64-bit copy."""
    cdef Assigned assigned = assigned_in(topics)
    result = np.zeros(num_topics, np.int32)
    cdef i32[::1] totals = result
    cdef i64 token, tokens = len(topics)
    with nogil:
        for token in range(tokens):
            totals[topic_at(assigned, token)] += 1
    return result
