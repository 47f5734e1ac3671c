"""A bounded sample of the training documents, the same on every rank however they share the corpus."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plda_cli.core.arrays import Int32s, Int64s, offsets_of, spans, take_rows
from plda_cli.core.cluster import Cluster
from plda_cli.core.corpus import Corpus
from plda_cli.core.model import Model
from plda_cli.core.names import numbered, numbers_of
from plda_cli.infer.matching import Documents, without_unknown
from plda_cli.text.stem import stems_of
from plda_cli.train.lots import even_lots
from plda_cli.train.problem import Problem

# The sample's tokens: a share of the corpus, so that it costs little beside training, but enough for a few
# thousand in each of a hundred topics, and no more than a thousand topics need.
SHARE, FEWEST_TOKENS, MOST_TOKENS = 0.2, 400_000, 3_000_000
LONGEST = 20_000  # tokens of one document, so that a few books cannot fill the sample


@dataclass(frozen=True, eq=False)
class Excerpt:
    opened: Documents  # with the labels that they may use
    carried: Documents  # with those that they carry
    spellings: list[str]
    written: Int32s  # each token before stemming, among the spellings
    links: NDArray[np.uint8]  # how each token follows the one before: see core.corpus


def shared_sample(model: Model, problem: Problem, carried: Corpus, unstemmed: Corpus | None) -> Excerpt:
    rows, cluster = _chosen_rows(model, problem), problem.cluster
    source = carried if unstemmed is None else unstemmed
    lengths = np.minimum(source.lengths[rows], LONGEST)
    tokens = spans(source.word_offsets[rows], lengths)
    words, offsets = source.words[tokens], offsets_of(lengths)
    links = np.zeros(len(tokens), np.uint8) if source.context is None else source.context.links[tokens]
    spellings, written = model.vocabulary, words
    if unstemmed is not None:
        spellings = list(dict.fromkeys(word for own in cluster.each(source.vocabulary) for word in own))
        written = numbers_of(source.vocabulary, numbered(spellings))[words]
        words = numbers_of(stems_of(spellings, model.stemmer), numbered(model.vocabulary))[written]
        links[1:][words[:-1] < 0] = 0
        written, links = written[words >= 0], links[words >= 0]
        words, offsets = without_unknown(words, offsets)
    opened = Documents(*_joined_rows(words, offsets, cluster), *_labels(problem.corpus, rows, cluster))
    labels, label_offsets = _labels(carried, rows, cluster)
    own = replace(opened, labels=labels, label_offsets=label_offsets)
    return Excerpt(opened, own, spellings, _joined(written, cluster), _joined(links, cluster))


def _chosen_rows(model: Model, problem: Problem) -> Int64s:
    """Documents are favoured as their labels' topics are small, so that every topic gets its share."""
    corpus, layout = problem.corpus, model.layout
    worded = np.flatnonzero(corpus.lengths)
    budget = min(max(SHARE * problem.tokens, FEWEST_TOKENS), MOST_TOKENS)
    if problem.tokens <= budget:
        return worded
    tokens, *_ = problem.cluster.each(
        np.bincount(layout.topic_groups, model.topics.tokens, layout.latent + 1)
    )
    topic_size = np.where(layout.sizes > 0, tokens / np.maximum(layout.sizes, 1), problem.tokens)
    smallest, labelled = np.full(len(corpus), topic_size[-1]), corpus.label_counts > 0
    of_labels = np.minimum.reduceat(topic_size[corpus.labels], corpus.label_offsets[:-1][labelled])
    smallest[labelled] = np.minimum(of_labels, topic_size[-1])
    draws = even_lots(problem.first_document + 1 + worded)
    # The top bits of a float rise with it. They make bins whose tokens can be summed over the ranks.
    bins = (draws * (smallest[worded] + 1)).astype(np.float32).view(np.int32) >> 18
    lengths = np.minimum(corpus.lengths[worded], LONGEST)
    in_bins = problem.cluster.sum(np.bincount(bins, lengths, 1 << 13).astype(np.int64))
    return worded[np.flatnonzero(bins <= np.searchsorted(np.cumsum(in_bins), budget))]


def _labels(corpus: Corpus, rows: Int64s, cluster: Cluster) -> tuple[Int32s, Int64s]:
    return _joined_rows(*take_rows(corpus.labels, corpus.label_offsets, rows), cluster)


def _joined_rows(values: Int32s, offsets: Int64s, cluster: Cluster) -> tuple[Int32s, Int64s]:
    return _joined(values, cluster), offsets_of(_joined(np.diff(offsets), cluster))


def _joined(values: NDArray[Any], cluster: Cluster) -> NDArray[Any]:
    return np.concatenate(list(cluster.each(values)))
