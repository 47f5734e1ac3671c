"""The Dirichlet-process steps of direct assignment (Teh, Jordan, Beal and Blei, 2006, section 5.3)."""

import numpy as np

from assigned cimport Assigned, assigned_in, topic_at
from births cimport Births
from cpython.pycapsule cimport PyCapsule_New
from libc.math cimport pow
from rng cimport next_uniform, stream_of
from scalars cimport i32, i64, u8, u64

cdef float LEAST_ALPHA = 1e-20  # keeps every weight a normal float


def draw_tables(topics, const i64[::1] word_offsets, const double[::1] alpha, u64 seed, i64 start, i64 stop):
    """Each topic's tables in these documents. After n tokens, the next opens one with odds alpha : n."""
    cdef Assigned assigned = assigned_in(topics)
    result = np.zeros(alpha.shape[0], np.int64)
    cdef i64[::1] tables = result
    cdef i32[::1] seated = np.zeros(alpha.shape[0], np.int32)
    cdef i64 document, token
    cdef i32 topic
    cdef u64 stream
    with nogil:
        for document in range(start, stop):
            stream = stream_of(seed, 0, document)
            for token in range(word_offsets[document], word_offsets[document + 1]):
                topic = topic_at(assigned, token)
                tables[topic] += next_uniform(&stream) * (alpha[topic] + seated[topic]) <= alpha[topic]
                seated[topic] += 1
            for token in range(word_offsets[document], word_offsets[document + 1]):
                seated[topic_at(assigned, token)] = 0
    return result


cdef class Nursery:
    """The hook of births.pxd. In each group one watched topic holds the weight of all that are unborn.

    When a token moves there, the topic keeps a Beta(1, concentration) part of that weight, and the rest
    passes to a spare topic, one with alpha 0. If the group has none, the sweep ends and `crowded` is set.
    """

    cdef Births hook
    cdef u8[::1] watched
    cdef const i32[::1] groups
    cdef const i64[::1] first_topic
    cdef const double[::1] concentrations
    cdef readonly i64 crowded  # the group
    cdef readonly double rest  # the weight that found no place

    def __init__(self, layout, watched, concentrations):
        self.groups, self.first_topic = layout.topic_groups, layout.offsets
        self.watched, self.concentrations = watched, concentrations
        self.hook = Births(&self.watched[0], on_birth, <void*>self)

    def capsule(self):
        """Valid while this object lives."""
        return PyCapsule_New(&self.hook, "births", NULL)

    cdef bint break_stick(self, i32 topic, float* alpha, u64* stream) noexcept nogil:
        cdef i64 group = self.groups[topic], spare
        cdef double left = pow(next_uniform(stream), 1 / self.concentrations[group])
        cdef float rest = max(<float>(alpha[topic] * left), LEAST_ALPHA)
        alpha[topic] = max(<float>(alpha[topic] * (1 - left)), LEAST_ALPHA)
        self.watched[topic] = False
        for spare in range(self.first_topic[group], self.first_topic[group + 1]):
            if alpha[spare] == 0:
                alpha[spare], self.watched[spare] = rest, True
                return True
        self.crowded, self.rest = group, rest
        return False


cdef bint on_birth(void* nursery, i32 topic, float* alpha, u64* stream) noexcept nogil:
    return (<Nursery>nursery).break_stick(topic, alpha, stream)
