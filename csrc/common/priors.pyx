"""The sums behind Minka's fixed-point updates ("Estimating a Dirichlet distribution", 2000).

Sums over documents are in fixed point, so that their order does not matter.
"""

import numpy as np

from libc.math cimport log
from scalars cimport i32, i64

cdef enum:
    UNIT = 1 << 24

FIXED_POINT = UNIT


cdef inline double digamma_rise(double prior, double count) noexcept nogil:
    """digamma(prior + count) - digamma(prior), for a whole count."""
    cdef double rise = 0
    while prior < 6 and count >= 1:
        rise += 1 / prior
        prior += 1
        count -= 1
    if count < 1:
        return rise
    cdef double low = 1 / prior, high = 1 / (prior + count)
    return rise + log(low / high) + (low - high) * (0.5 + (low + high) / 12)


def digamma_rises(const double[::1] priors, const double[::1] counts):
    """digamma(priors + counts) - digamma(priors)."""
    result = np.empty(counts.shape[0])
    cdef double[::1] rises = result
    cdef i64 at
    with nogil:
        for at in range(counts.shape[0]):
            rises[at] = digamma_rise(priors[at], counts[at])
    return result


def expected_tables(const i32[::1] topics, const i32[::1] counts, i64 scale, const double[::1] alpha):
    """Each topic's expected tables in the Chinese restaurant process, times FIXED_POINT.

    A document has `counts[i] / scale` tokens in `topics[i]`. A fraction stands for a chance of one more.
    """
    result = np.zeros(alpha.shape[0], np.int64)
    cdef i64[::1] tables = result
    cdef i64 at
    cdef double count, whole, prior, per_unit = 1.0 / scale
    with nogil:
        for at in range(counts.shape[0]):
            if counts[at] == 0:
                continue
            count = counts[at] * per_unit
            if count > 1:
                prior = alpha[topics[at]]
                whole = <i64>count
                count = prior * (digamma_rise(prior, whole) + (count - whole) / (prior + whole))
            tables[topics[at]] += <i64>(count * UNIT)
    return result


def document_sums(
    const i64[::1] word_offsets,
    const i32[::1] labels,
    const i64[::1] label_offsets,
    const double[::1] group_alpha,
    i64 start,
    i64 stop,
):
    """Sums over documents with N tokens and a total prior A, times FIXED_POINT.

    For each group, digamma(A + N) - digamma(A) over its documents; and, last, N log(N - 1 + A) over all.
    """
    cdef i64 latent = group_alpha.shape[0] - 1, document, at, length, rise
    result = np.zeros(latent + 2, np.int64)
    cdef i64[::1] sums = result
    cdef double prior
    with nogil:
        for document in range(start, stop):
            length = word_offsets[document + 1] - word_offsets[document]
            if length == 0:
                continue
            prior = group_alpha[latent]
            for at in range(label_offsets[document], label_offsets[document + 1]):
                prior += group_alpha[labels[at]]
            rise = <i64>(digamma_rise(prior, length) * UNIT)
            for at in range(label_offsets[document], label_offsets[document + 1]):
                sums[labels[at]] += rise
            sums[latent] += rise
            sums[latent + 1] += <i64>(length * log(length - 1 + prior) * UNIT)
    return result
