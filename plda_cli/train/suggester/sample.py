"""The documents that the suggester learns from: all, or a bounded sample that is the same on every rank."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from plda_cli.core.arrays import Bools, Floats, Int64s, offsets_of, row_of_each
from plda_cli.core.cluster import Cluster
from plda_cli.core.corpus import Corpus
from plda_cli.core.ranking import rows_of
from plda_cli.core.rows import stacked
from plda_cli.core.sparse import SparseRows
from plda_cli.infer.agreement import label_sets
from plda_cli.infer.terms import Described, Terms
from plda_cli.train.labels import label_documents
from plda_cli.train.lots import even_lots
from plda_cli.train.twins import dealt_into_folds, twin_keys

MOST_TOKENS = 12_000_000  # keeps the fit under 1 GiB; the gain from more is a fraction of a point
DOCUMENT_TOKENS = 60  # what a document costs beside its own tokens, for its candidates
LABEL_DOCUMENTS = (50, 20, 8, 3)  # a sample keeps so many of each label: the first number that it can afford
UNLABELLED_SHARE = 0.25  # of MOST_TOKENS, since each fold learns from these again and again


@dataclass(frozen=True, eq=False)
class Examples:
    numbers: Int64s  # of its documents in the whole corpus
    labels: SparseRows  # that they carry
    known: Bools  # whether those are all their labels; the others are to be guessed
    typical: Bools  # False for those that were added for a rare label
    twins: Int64s  # the same for copies, and for chunks of one document


def carried_labels(corpus: Corpus) -> SparseRows:
    return label_sets(corpus.labels, corpus.label_offsets, len(corpus.label_names))


def first_number(corpus: Corpus, cluster: Cluster) -> int:
    """Of this rank's first document, in the whole corpus."""
    return sum(list(cluster.each(len(corpus)))[: cluster.rank])


def joined_offsets(parts: Sequence[Int64s]) -> Int64s:
    return offsets_of(np.concatenate(list(map(np.diff, parts))))


def rarest(labels: SparseRows, counts: Int64s) -> Int64s:
    """For each document, the least of its labels' `counts`; with no label, more than any."""
    least = np.full(len(labels), counts.max() + 1)
    np.minimum.at(least, row_of_each(labels.offsets), counts[labels.columns])
    return least


def draw_sample(
    corpus: Corpus, terms: Terms, known: Bools, first: int, cluster: Cluster
) -> tuple[Examples, Described]:
    """`first` is the number of this rank's first document."""
    labels, twins = carried_labels(corpus), twin_keys(corpus, terms.word_keys()[:, 0].astype(np.int64))
    costs = (corpus.lengths + DOCUMENT_TOKENS) * (corpus.lengths > 0)
    totals = cluster.sum(np.array([costs[known].sum(), costs[~known].sum()]))
    rates = np.array([1, UNLABELLED_SHARE]) * MOST_TOKENS / np.maximum(totals, 1)
    lots = even_lots(first + np.arange(len(corpus)))
    typical = lots < np.where(known, *rates)
    for_rare = _rates_of_rare(labels, costs, label_documents(corpus, cluster), cluster)
    rows = np.flatnonzero((typical | (lots < for_rare)) & (costs > 0))
    own = [column[rows] for column in (known, typical, twins)]
    shares = cluster.each((first + rows, rows_of(labels, rows), terms[rows].described(), *own))
    numbers, carried, parts, *columns = zip(*shares, strict=True)
    sample = Examples(np.concatenate(numbers), stacked(carried, labels.width), *map(np.concatenate, columns))
    if len(parts) == 1:
        return sample, parts[0]
    offsets, keys, strengths = zip(*parts, strict=True)
    return sample, Described(joined_offsets(offsets), np.concatenate(keys), np.concatenate(strengths))


def _rates_of_rare(labels: SparseRows, costs: Int64s, counts: Int64s, cluster: Cluster) -> Floats:
    """The chance of each document to be drawn for its rarest label. They add at most half to the sample."""
    least, labelled = np.maximum(rarest(labels, counts), 1), np.diff(labels.offsets) > 0
    for wanted in LABEL_DOCUMENTS:
        rates = np.minimum(wanted / least, 1) * labelled
        cost = cluster.sum(np.array([(rates * costs).astype(np.int64).sum()]))[0]
        if cost <= MOST_TOKENS / 2:
            break
    return np.asarray(rates * min(1, MOST_TOKENS / 2 / max(cost, 1)))


def folds_of(sample: Examples, folds: int, seed: int) -> Int64s:
    """Each document's fold. Twins share one, and each label is spread over all."""
    counts = np.bincount(sample.labels.columns, minlength=sample.labels.width)
    strata = rarest(sample.labels, counts * len(counts) + np.arange(len(counts)))
    return dealt_into_folds(sample.twins, strata, folds, seed)
