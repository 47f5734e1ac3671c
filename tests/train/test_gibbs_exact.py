"""Every Gibbs kernel against the posterior, enumerated from the model's joint probability."""

import itertools
from collections import Counter

import numpy as np
import pytest
from scipy.special import gammaln

from plda_cli.core.cluster import Cluster
from plda_cli.core.threads import Threads
from plda_cli.train import table
from plda_cli.train.gibbs.dense import DenseGibbs
from plda_cli.train.gibbs.sparse import SparseGibbs
from plda_cli.train.prepare import prepare
from plda_cli.train.settings import Settings
from tests.support import corpus_of

BETA = 0.3
FEW_LABELS = [("a", "x y"), ("a b", "x z"), ("", "y")]
MANY_LABELS = [("a b c", "x y"), ("a b c d", "x"), ("b c d", "y")]
SHORT = [("a b", "x x"), ("b", "x"), ("", "")]

# name: (documents, topics of each label, latent topics, whether any label is narrow)
CASES = {
    "two labels": (FEW_LABELS, {"a": 2, "b": 1}, 2, False),
    "one choice": (FEW_LABELS, {"a": 1, "b": 1}, 0, False),
    "five lines": (SHORT, {"a": 9, "b": 2}, 9, False),
    "four lines": (SHORT, {"a": 1, "b": 9}, 2, False),
    "eighteen lines": ([("a b", "x x"), ("", "x")], {"a": 100, "b": 25}, 2, False),
    "narrow": (MANY_LABELS, {"a": 1, "b": 2, "c": 1, "d": 1}, 0, True),
    "narrow and wide": (
        [("a b c d e", "x x"), ("b c e", "x")],
        {"a": 4, "b": 3, "c": 3, "d": 2, "e": 1},
        1,
        True,
    ),
}
SAMPLERS = [DenseGibbs, SparseGibbs]


def started(kind, documents, sizes, latent):
    settings = Settings(
        label_topics=sizes, latent_topics=latent, alpha=1.0, beta=BETA, unlabeled="latent", suggester=False
    )
    sampler = kind(prepare(corpus_of(documents), settings, Threads(1), Cluster()).problem)
    sampler.alpha = np.random.default_rng(0).uniform(0.05, 1, sampler.layout.num_topics) ** 2
    sampler.start()
    sampler.warm_up = 0
    return sampler


def choices_of_tokens(sampler):
    corpus, layout = sampler.problem.corpus, sampler.layout
    groups = np.split(corpus.labels, corpus.label_offsets[1:-1])
    own = [np.flatnonzero(np.isin(layout.topic_groups, [*labels, layout.latent])) for labels in groups]
    return [topics for topics, length in zip(own, corpus.lengths, strict=True) for _ in range(length)]


def posterior(sampler):
    """Every assignment of topics to the tokens, and its probability."""
    corpus = sampler.problem.corpus
    states = np.array(list(itertools.product(*choices_of_tokens(sampler))))
    held = states[:, :, None] == np.arange(sampler.layout.num_topics)
    documents = np.repeat(np.arange(len(corpus)), corpus.lengths)
    log_joint = -gammaln(held.sum(1) + len(corpus.vocabulary) * BETA).sum(1)
    for owners, prior in (corpus.words, BETA), (documents, sampler.alpha):
        for owner in set(owners):
            log_joint += gammaln(held[:, owners == owner].sum(1) + prior).sum(1)
    weights = np.exp(log_joint - log_joint.max())
    return states, weights / weights.sum()


@pytest.mark.parametrize("kind", SAMPLERS)
@pytest.mark.parametrize("case", CASES)
def test_states_are_visited_as_often_as_the_posterior_says(kind, case, monkeypatch):
    documents, sizes, latent, narrow = CASES[case]
    if narrow:  # with enough labels to be packed unasked, the states would be too many to enumerate
        monkeypatch.setattr(table, "NARROW_LABELS_PER_TOPIC", 0)
    sampler = started(kind, documents, sizes, latent)
    assert table.narrow_labels(sampler.problem, sampler.layout).any() == narrow
    states, expected = posterior(sampler)
    visits, draws = Counter(), 12_000
    for number in range(2 * draws):
        sampler.redraw(number + 1)
        visits[tuple(sampler.topics.tolist())] += number % 2
    observed = np.array([visits[tuple(state)] for state in states.tolist()])
    assert observed.sum() == draws

    # States are pooled, in order of probability, into bins large enough for a chi-squared test.
    order = np.argsort(expected)
    bins = np.unique((np.cumsum(expected[order]) * 39.99).astype(int), return_inverse=True)[1]
    seen, due = np.bincount(bins, observed[order]), draws * np.bincount(bins, expected[order])
    assert ((seen - due) ** 2 / due).sum() < len(due) + 5 * (2 * len(due)) ** 0.5
    for topics in states.T:
        assert np.bincount(topics, observed / draws) == pytest.approx(np.bincount(topics, expected), abs=0.02)


@pytest.mark.parametrize("kind", SAMPLERS)
@pytest.mark.parametrize("case", ["two labels", "narrow"])
def test_the_curve_is_the_leave_one_out_likelihood(kind, case):
    sampler = started(kind, *CASES[case][:3])
    corpus, choices = sampler.problem.corpus, choices_of_tokens(sampler)
    states, probabilities = posterior(sampler)
    documents = np.repeat(np.arange(len(corpus)), corpus.lengths)
    expected = 0
    for token, topics in enumerate(choices):
        others = np.arange(len(choices)) != token
        held = (states[:, :, None] == topics) & others[:, None]
        theta = held[:, documents == documents[token]].sum(1) + sampler.alpha[topics]
        same_word = held[:, corpus.words == corpus.words[token]].sum(1)
        phi = (same_word + BETA) / (held.sum(1) + len(corpus.vocabulary) * BETA)
        expected += probabilities @ np.log((theta * phi).sum(1) / theta.sum(1)) / len(choices)
    curve = [sampler.sweep(number, None) for number in range(1, 4000)]
    assert np.mean(curve) == pytest.approx(expected, abs=0.01)
