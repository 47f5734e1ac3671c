"""A corpus made ready for training: what every sampler starts from."""

from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from plda_cli._kernels import tally
from plda_cli.core.arrays import Int32s, Int64s, offsets_of, row_of_each, spans
from plda_cli.core.cluster import Cluster
from plda_cli.core.corpus import Corpus
from plda_cli.core.layout import Layout
from plda_cli.core.model import Topics
from plda_cli.core.sparse import SparseRows
from plda_cli.core.threads import Threads
from plda_cli.text.vocabulary import Frequencies
from plda_cli.train.settings import Settings


@dataclass(frozen=True, eq=False)
class Problem:
    """Under MPI the corpus is this rank's share; the vocabulary and all counts are the whole's."""

    # Stemmed and pruned. A document's labels ascend, and are those that it may use. A document with no
    # topic open to it has no tokens.
    corpus: Corpus
    layout: Layout
    settings: Settings
    frequencies: Frequencies
    label_words: SparseRows  # words by labels: every pair that occurs in `corpus`, with its tokens
    label_documents: Int64s  # documents that may use each label
    documents: int
    first_document: int  # the number, in the whole corpus, of this rank's first
    threads: Threads
    cluster: Cluster
    # What training starts from: the seed alone, a topic for each token, or topics over this vocabulary and
    # layout, in which some words or topics may have no counts yet.
    origin: Topics | Int32s | None = None
    whole_tokens: int = 0  # if the corpus is a sample of another, that one's
    origin_is_sampled: bool = False  # whether those topics were fitted on a part of the corpus

    @property
    def vocabulary_size(self) -> int:
        return len(self.corpus.vocabulary)

    @cached_property
    def tokens(self) -> int:
        return int(self.frequencies.tokens.sum())

    @property
    def mean_open_topics(self) -> float:
        """Of a document, over all ranks."""
        return int(np.append(self.label_documents, self.documents) @ self.layout.sizes) / self.documents

    def sum_over_labels(self, per_label: Int64s) -> Int64s:
        """For each document, the sum of a number over its labels."""
        return np.diff(offsets_of(per_label[self.corpus.labels])[self.corpus.label_offsets])

    def open_counts(self, layout: Layout) -> Int64s:
        """How many topics each document may use."""
        counts: Int64s = self.sum_over_labels(layout.sizes) + layout.sizes[layout.latent]
        return counts

    def open_topics(self, layout: Layout, start: int, stop: int) -> tuple[Int32s, Int64s]:
        """The topics that these documents may use, ascending, and each document's offset among them."""
        label_offsets = self.corpus.label_offsets[start : stop + 1] - self.corpus.label_offsets[start]
        labels = self.corpus.labels[self.corpus.label_offsets[start] :][: label_offsets[-1]]
        groups = np.insert(labels, label_offsets[1:], layout.latent)
        offsets = offsets_of(layout.sizes[groups])[label_offsets + np.arange(stop - start + 1)]
        return spans(layout.offsets[groups], layout.sizes[groups]).astype(np.int32), offsets

    def by_label_set(self) -> Int64s:
        """The documents that have tokens, with like labels together, so that their cells stay in cache."""
        corpus = self.corpus
        rank = np.argsort(np.argsort(-self.label_documents, kind="stable")).astype(np.int64)
        ranked = np.append(
            np.sort(row_of_each(corpus.label_offsets).astype(np.int64) << 32 | rank[corpus.labels]), 0
        )
        keys = [
            np.where(
                corpus.label_counts > place,
                ranked.take(corpus.label_offsets[:-1] + place, mode="clip") % 2**32,
                -1,
            )
            for place in (2, 1, 0)
        ]
        order = np.lexsort(keys)
        return order[corpus.lengths[order] > 0]


def count_label_words(corpus: Corpus, cluster: Cluster, threads: Threads | None = None) -> SparseRows:
    """Words by labels: the tokens of each word in each label's documents, over all ranks."""
    labels, words = len(corpus.label_names), len(corpus.vocabulary)
    documents = row_of_each(corpus.label_offsets)[np.argsort(corpus.labels, kind="stable")]
    document_offsets = offsets_of(np.bincount(corpus.labels, minlength=labels))
    token_offsets = offsets_of(corpus.lengths[documents])[document_offsets]

    def words_of(start: int, stop: int) -> tuple[Int64s, Int32s, Int64s]:
        room = int(np.minimum(np.diff(token_offsets[start : stop + 1]), words).sum())
        own = documents, document_offsets[start : stop + 1]
        return tally.words_of_groups(corpus.words, corpus.word_offsets, *own, words, room)

    own = tally.transposed((threads or Threads()).over_rows(words_of, token_offsets), words)
    return SparseRows(*summed_over_ranks(own, cluster), labels)


def summed_over_ranks(own: tuple[Int64s, Int32s, Int64s], cluster: Cluster) -> tuple[Int64s, Int32s, Int64s]:
    """The sum of each rank's sparse rows (offsets, columns, values)."""
    return reduce(lambda total, part: tally.add_sparse(*total, *part), cluster.each(own))
