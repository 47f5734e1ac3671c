"""A part of a large corpus, on which topics find their shape in a fraction of the time."""

from dataclasses import replace

import numpy as np

from plda_cli.core.arrays import Bools, Floats, ratio, row_of_each, take_rows
from plda_cli.core.corpus import Corpus
from plda_cli.core.model import COUNT_UNIT, Topics
from plda_cli.text.vocabulary import frequencies
from plda_cli.train.lots import even_lots
from plda_cli.train.problem import Problem, count_label_words

# With fewer tokens, topics fit the sample's accidents, and the whole corpus cannot undo them.
TOKENS_PER_TOPIC = 8000
LATENT_NEED = 2  # times as many for a latent topic, which no label helps to find
SMALLEST_PART = 1 / 16  # a smaller one would save little more, beside the sweeps of the whole
LARGEST_PART = 1 / 3  # of the tokens; a larger sample saves too little
FEWEST_TOKENS = 2**21  # a smaller corpus is fitted whole in about a second
DOUBT = 2  # tokens of each word in each group
USUAL_WORK, MOST_WORK = 10, 40  # that a sample gets, in sweeps of the whole
SMALLEST_SWEEP = 1 / 5  # a smaller sample's sweeps count as this much, since it has converged by then


def sampled_documents(problem: Problem) -> Bools | None:
    """Each group gets tokens enough for its topics, so a rare label keeps all its documents."""
    if problem.tokens < FEWEST_TOKENS:
        return None
    corpus = problem.corpus
    group_tokens = np.append(problem.label_words.column_sums(), problem.tokens)
    wanted = TOKENS_PER_TOPIC * problem.layout.sizes
    wanted[-1] *= LATENT_NEED
    parts = np.maximum(wanted / np.maximum(group_tokens, 1), SMALLEST_PART)
    numbers = problem.first_document + np.arange(len(corpus)) + problem.settings.random_seed % 2**20 * 977
    draws = even_lots(numbers)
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


def sweeps_for(sample: Problem) -> int:
    """A long run gives its sample a third as much work again, where sweeps gain most."""
    asked = sample.settings.num_iterations
    work = USUAL_WORK if asked is None else min(max(asked / 3, USUAL_WORK), asked, MOST_WORK)
    return int(work / max(sample.tokens / sample.whole_tokens, SMALLEST_SWEEP))


def doubts_about(topics: Topics) -> Floats:
    """What is added to a sample's counts of each word in each topic, as it has seen little of most words.

    A sample only says how a group's topics differ. Its labels have so little text that the latent class takes
    too many of their words, and the whole corpus would need dozens of sweeps to win those back.
    """
    groups = topics.layout.topic_groups
    return DOUBT * COUNT_UNIT * ratio(topics.tokens, np.bincount(groups, topics.tokens)[groups], 0.0)
