"""A topic for every token of a corpus: what MALLET calls a state."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from plda_cli._kernels import heldout
from plda_cli.core.arrays import Floats, Int32s, Int64s, offsets_of, row_of_each, spans
from plda_cli.core.corpus import Corpus
from plda_cli.core.model import Topics
from plda_cli.core.ranking import ranked_entries
from plda_cli.core.sparse import SparseRows


@dataclass(frozen=True, eq=False)
class Sample:
    corpus: Corpus
    topics: Int32s
    alpha: Floats  # per topic
    beta: float

    @cached_property
    def tokens(self) -> Int64s:
        """In each topic."""
        return np.bincount(self.topics, minlength=len(self.alpha))

    @cached_property
    def word_topics(self) -> SparseRows:
        return count_pairs(self.corpus.words, self.topics, len(self.corpus.vocabulary), len(self.alpha))

    @cached_property
    def topic_words(self) -> SparseRows:
        return transposed(self.word_topics)

    @cached_property
    def document_topics(self) -> SparseRows:
        documents = row_of_each(self.corpus.word_offsets)
        return count_pairs(documents, self.topics, len(self.corpus), len(self.alpha))

    def top_words(self, most: int) -> list[list[tuple[str, int]]]:
        """Each topic's commonest words, with their counts."""
        table = self.topic_words
        entries, offsets = ranked_counts(table, most)
        words = map(self.corpus.vocabulary.__getitem__, table.columns[entries].tolist())
        pairs = list(zip(words, table.values[entries].tolist(), strict=True))
        return [pairs[offsets[topic] : offsets[topic + 1]] for topic in range(len(table))]

    def log_likelihood(self, by_word: Int64s) -> float:
        """LDA's ln p(words, topics). `by_word` sorts the tokens by their words."""
        corpus, size = self.corpus, len(self.corpus.vocabulary)
        word_offsets = offsets_of(np.bincount(corpus.words, minlength=size))
        betas = np.full(len(self.alpha), self.beta)
        return (
            heldout.log_rising(self.topics, corpus.word_offsets, self.alpha)
            + heldout.log_rising(self.topics.take(by_word), word_offsets, betas)
            - _log_rising(corpus.lengths, float(self.alpha.sum()))
            - _log_rising(self.tokens, size * self.beta)
        )


def _log_rising(counts: Int64s, prior: float) -> float:
    values, times = np.unique(counts, return_counts=True)
    return float(times @ [math.lgamma(prior + value) - math.lgamma(prior) for value in values.tolist()])


def count_pairs(rows: Int32s, columns: Int32s, height: int, width: int) -> SparseRows:
    """How often each pair of a row and a column occurs."""
    kind: Any = np.uint32 if height * width < 2**32 else np.uint64  # narrow keys sort twice as fast
    keys, counts = np.unique(rows.astype(kind) * kind(width) + columns.astype(kind), return_counts=True)
    offsets = np.searchsorted(keys, np.arange(height + 1, dtype=kind) * kind(width))
    return SparseRows(offsets, (keys % kind(width)).astype(np.int32), counts, width)


def row_of(table: SparseRows, row: int) -> tuple[Int32s, Int64s]:
    """Its columns and values."""
    entries = slice(table.offsets[row], table.offsets[row + 1])
    return table.columns[entries], table.values[entries]


def transposed(table: SparseRows) -> SparseRows:
    order = np.argsort(table.columns.astype(np.min_scalar_type(table.width)), kind="stable")
    offsets = offsets_of(np.bincount(table.columns, minlength=table.width))
    return SparseRows(offsets, row_of_each(table.offsets)[order], table.values[order], len(table))


def ranked_counts(table: SparseRows, most: int | None = None) -> tuple[Int64s, Int64s]:
    """Like `ranked_entries`, but the higher column wins a tie, as it does in MALLET."""
    ends = table.offsets[-1]
    backwards = SparseRows(ends - table.offsets[::-1], table.columns[::-1], table.values[::-1], table.width)
    entries, offsets = ranked_entries(backwards, most)
    lengths = np.diff(offsets)[::-1]
    return ends - 1 - entries[spans(offsets[-2::-1], lengths)], offsets_of(lengths)


def sampler_maker(topics: Topics, seed: int) -> Callable[[int], heldout.DocumentSampler]:
    """Makes samplers of documents, up to a given length, under these fixed topics."""
    counts = topics.counts
    scale, floor = topics.smoothing
    table = counts.values * scale[counts.columns]
    return partial(heldout.DocumentSampler, counts.offsets, counts.columns, table, floor, topics.alpha, seed)
