"""What a finished sampler says of its training documents."""

from collections.abc import Iterator

import numpy as np

from plda_cli.core.arrays import Int32s, offsets_of
from plda_cli.core.model import Topics
from plda_cli.core.sample import sampler_maker
from plda_cli.core.sparse import SparseRows
from plda_cli.core.threads import even_ranges
from plda_cli.train.sampler import Sampler

SHARES_PER_BATCH = 2**20  # bounds the memory that writing them takes


def share_batches(sampler: Sampler, topics: Topics) -> Iterator[tuple[int, int, SparseRows]]:
    """(start, stop, shares) of this rank's documents, where `topics` is the first of `results`."""
    offsets = offsets_of(sampler.problem.open_counts(topics.layout) + 1)
    for start, stop in even_ranges(offsets, int(offsets[-1]) // SHARES_PER_BATCH + 1):
        if start < stop:
            yield start, stop, sampler.document_shares(start, stop)


def drawn_topics(sampler: Sampler, topics: Topics) -> Int32s:
    """A topic for each token. Draws keep the counts on average; the likeliest would starve small topics."""
    corpus = sampler.problem.corpus
    chain = sampler_maker(topics, sampler.problem.settings.random_seed)(0)
    drawn = np.empty(len(corpus.words), np.int32)
    for start, stop, shares in share_batches(sampler, topics):
        own = corpus.word_offsets[start : stop + 1]
        chain.draw_from_shares(corpus.words, own, start, shares.offsets, shares.columns, shares.values, drawn)
    return drawn
