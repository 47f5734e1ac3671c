"""Stems and prunes a corpus for training. Counts are summed over the ranks that share it."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from plda_cli._kernels import tally
from plda_cli.core.arrays import Bools, Int32s, Int64s
from plda_cli.core.cluster import Cluster
from plda_cli.core.corpus import Corpus
from plda_cli.core.names import numbered, numbers_of
from plda_cli.text.stem import stems_of


class Frequencies(NamedTuple):
    tokens: Int64s  # of each word
    documents: Int64s  # of each word
    distinct_words: Int64s  # of each of this rank's documents


def frequencies(corpus: Corpus, cluster: Cluster) -> Frequencies:
    tokens, documents, distinct = tally.word_frequencies(
        corpus.words, corpus.word_offsets, len(corpus.vocabulary)
    )
    return Frequencies(cluster.sum(tokens), cluster.sum(documents), distinct)


def with_vocabulary(corpus: Corpus, vocabulary: list[str], numbers: Int32s) -> Corpus:
    """Word w becomes `vocabulary[numbers[w]]`, or is dropped if that number is negative."""
    words, offsets = tally.renumber(corpus.words, corpus.word_offsets, numbers)
    context = corpus.context
    if context and len(words) < len(corpus.words):
        context = context.keeping_tokens((numbers >= 0)[corpus.words])
    return replace(corpus, vocabulary=vocabulary, words=words, word_offsets=offsets, context=context)


def with_labels(corpus: Corpus, names: list[str]) -> Corpus:
    """Numbers the labels as in `names`, and drops any others."""
    labels, offsets = tally.renumber(
        corpus.labels, corpus.label_offsets, numbers_of(corpus.label_names, numbered(names))
    )
    return replace(corpus, label_names=names, labels=labels, label_offsets=offsets)


def keeping_words(corpus: Corpus, keep: Bools) -> Corpus:
    vocabulary = [corpus.vocabulary[word] for word in np.flatnonzero(keep).tolist()]
    return with_vocabulary(corpus, vocabulary, np.where(keep, np.cumsum(keep) - 1, -1).astype(np.int32))


def with_shared_vocabulary(corpus: Corpus, cluster: Cluster) -> Corpus:
    """Numbers the words as one process that read every rank's documents would."""
    if cluster.size == 1:
        return corpus
    vocabulary = list(dict.fromkeys(word for words in cluster.each(corpus.vocabulary) for word in words))
    return with_vocabulary(corpus, vocabulary, numbers_of(corpus.vocabulary, numbered(vocabulary)))


def stemmed(corpus: Corpus, language: str, cluster: Cluster) -> tuple[Corpus, dict[str, str]]:
    """The corpus with words merged by stem, and each stem's commonest word."""
    stems = stems_of(corpus.vocabulary, language)
    commonest_last = np.argsort(-frequencies(corpus, cluster).tokens, kind="stable")[::-1].tolist()
    shown = {stems[word]: corpus.vocabulary[word] for word in commonest_last}
    vocabulary = list(dict.fromkeys(stems))
    return with_vocabulary(corpus, vocabulary, numbers_of(stems, numbered(vocabulary))), shown
