"""A part of a large corpus, on which topics find their shape in a fraction of the time."""

from dataclasses import replace

import numpy as np

from plda_cli.core.arrays import Bools, Floats, ratio, row_of_each, take_rows
from plda_cli.core.corpus import Corpus
from plda_cli.core.model import COUNT_UNIT, Topics
from plda_cli.text.vocabulary import frequencies
from plda_cli.train.problem import Problem, count_label_words

TOKENS_PER_TOPIC = (
    8000  # with fewer, topics fit the sample's accidents, and the whole corpus cannot undo them
)
SMALLEST_PART = 1 / 16  # a smaller one would save little more, beside the sweeps of the whole
LARGEST_PART = 1 / 3  # of the tokens; a larger sample saves too little
FEWEST_TOKENS = 2**21  # a smaller corpus is fitted whole in about a second
DOUBT = 2  # tokens of each word in each group
GOLDEN = 0x9E3779B9  # multiples of it, modulo 2**32, are spread evenly over any run of documents


def sampled_documents(problem: Problem) -> Bools | None:
    """Each group gets tokens enough for its topics, so a rare label keeps all its documents."""
    if problem.tokens < FEWEST_TOKENS:
        return None
    corpus = problem.corpus
    group_tokens = np.append(problem.label_words.column_sums(), problem.tokens)
    parts = np.maximum(TOKENS_PER_TOPIC * problem.layout.sizes / np.maximum(group_tokens, 1), SMALLEST_PART)
    numbers = problem.first_document + np.arange(len(corpus)) + problem.settings.random_seed % 2**20 * 977
    draws = numbers % 2**31 * GOLDEN % 2**32 / 2**32
    chosen: Bools = draws < parts[-1]
    documents = row_of_each(corpus.label_offsets)
    chosen[documents[draws[documents] < parts[corpus.labels]]] = True
    tokens = problem.cluster.sum(np.array([corpus.lengths[chosen].sum()]))[0]
    return chosen if 0 < tokens <= LARGEST_PART * problem.tokens else None


def sample_of(problem: Problem, chosen: Bools) -> Problem:
    """It has the same vocabulary and layout."""
    whole, cluster, rows = problem.corpus, problem.cluster, np.flatnonzero(chosen)
    words, labels = (
        take_rows(whole.words, whole.word_offsets, rows),
        take_rows(whole.labels, whole.label_offsets, rows),
    )
    corpus = Corpus([""] * len(rows), whole.vocabulary, *words, whole.label_names, *labels)
    sizes = list(cluster.each(len(rows)))
    return replace(
        problem,
        corpus=corpus,
        frequencies=frequencies(corpus, cluster),
        label_words=count_label_words(corpus, cluster, problem.threads),
        label_documents=cluster.sum(np.bincount(corpus.labels, minlength=len(whole.label_names))),
        documents=sum(sizes),
        whole_tokens=problem.tokens,
        first_document=sum(sizes[: cluster.rank]),
    )


def doubts_about(topics: Topics) -> Floats:
    """What is added to a sample's counts of each word in each topic, as it has seen little of most words.

    A sample only says how a group's topics differ. Its labels have so little text that the latent class takes
    too many of their words, and the whole corpus would need dozens of sweeps to win those back.
    """
    groups = topics.layout.topic_groups
    return DOUBT * COUNT_UNIT * ratio(topics.tokens, np.bincount(groups, topics.tokens)[groups], 0.0)
