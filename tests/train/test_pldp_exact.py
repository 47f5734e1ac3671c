"""PLDP's Gibbs chain against its posterior, enumerated over partitions of the tokens and their tables."""

import itertools
from collections import Counter
from math import exp, lgamma, log

import numpy as np
import pytest

from plda_cli.train.fit import begin
from plda_cli.train.pldp import gibbs
from plda_cli.train.pldp.moves import Move
from plda_cli.train.pldp.search import Stage
from plda_cli.train.settings import Settings
from tests.support import corpus_of

BETA = 0.4
# Unsigned Stirling numbers of the first kind: the ways to seat n tokens at m tables.
SEATINGS = {1: {1: 1}, 2: {1: 1, 2: 1}, 3: {1: 2, 2: 3, 3: 1}}


def states(choices):
    """Each token's (group, topic), with a group's topics numbered in order of first use."""
    found = [()]
    for groups in choices:
        found = [
            (*state, (group, topic))
            for state in found
            for group in groups
            for topic in range(len({used for used in state if used[0] == group}) + 1)
        ]
    return found


def weight(state, documents, words, masses, gammas):
    """The Chinese restaurant franchise, summed over the numbers of tables, times the words' likelihood."""
    size = len(set(words))
    log_words = sum(lgamma(BETA + n) - lgamma(BETA) for n in Counter(zip(state, words, strict=True)).values())
    log_words -= sum(lgamma(size * BETA + n) - lgamma(size * BETA) for n in Counter(state).values())
    cells, total = Counter(zip(state, documents, strict=True)), 0
    for tables in itertools.product(*(SEATINGS[n] for n in cells.values())):
        of_topic, of_group, log_weight = Counter(), Counter(), 0
        for ((topic, _), n), m in zip(cells.items(), tables, strict=True):
            of_topic[topic] += m
            of_group[topic[0]] += m
            log_weight += log(SEATINGS[n][m]) + m * log(masses[topic[0]])
        log_weight += sum(log(gammas[group]) + lgamma(m) for (group, _), m in of_topic.items())
        log_weight -= sum(lgamma(gammas[group] + m) - lgamma(gammas[group]) for group, m in of_group.items())
        total += exp(log_weight + log_words)
    return total


def state_of(sampler):
    seen = {}
    for topic in sampler.engine.topics.tolist():
        group = int(sampler.layout.topic_groups[topic])
        seen.setdefault(topic, (group, sum(used[0] == group for used in seen.values())))
    return tuple(seen[topic] for topic in sampler.engine.topics.tolist())


@pytest.mark.parametrize(
    ("rows", "latent", "cramped", "draws"),
    [
        ([("a", "x x y"), ("a b", "y")], 1, False, 12_000),
        ([("", "x y x"), ("", "z y")], 1, False, 12_000),
        ([("a", "x y"), ("a b", "z y")], 0, True, 3000),
    ],
    ids=["labels and a latent class", "no labels", "no room to spare"],
)
def test_partitions_are_visited_as_often_as_the_posterior_says(rows, latent, cramped, draws, monkeypatch):
    gammas = {"concentration": 1.5, "latent_concentration": 0.7}
    settings = Settings(
        "pldp", "gibbs", 1, latent_topics=latent, alpha=1.0, beta=BETA, unlabeled="latent", **gammas
    )
    sampler = begin(corpus_of(rows), settings)[1]
    sampler.search.stage = Stage.DONE
    sampler.masses = np.linspace(2.0, 0.6, len(sampler.masses))
    sampler.start()
    corpus, last = sampler.problem.corpus, sampler.layout.latent
    documents = np.repeat(np.arange(len(corpus)), corpus.lengths).tolist()
    labels = np.split(corpus.labels, corpus.label_offsets[1:-1])
    every = states([[*labels[document].tolist(), *[last] * latent] for document in documents])
    known = documents, corpus.words.tolist(), sampler.masses, [1.5] * last + [0.7]
    expected = np.array([weight(state, *known) for state in every])
    expected /= expected.sum()

    widenings, widen = [], gibbs.GibbsPldp._widen
    monkeypatch.setattr(gibbs.GibbsPldp, "_widen", lambda *given: widenings.append(1) or widen(*given))
    visits = Counter()
    for number in range(1, draws + 1):
        sampler.redraw(number)
        visits[state_of(sampler)] += 1
        if cramped:  # one empty topic in each label, so that every birth has to make room
            move = Move.keeping(
                sampler.layout, sampler.engine.totals > 0, np.minimum(sampler.layout.sizes, 1)
            )
            sampler.alpha = move.carry(sampler.alpha)
            sampler.engine.lay_out(move, 0, sampler.check_memory)
    assert not cramped or len(widenings) > draws / 4
    observed = np.array([visits[state] for state in every])
    assert observed.sum() == draws

    order = np.argsort(expected)
    bins = np.unique((np.cumsum(expected[order]) * 29.99).astype(int), return_inverse=True)[1]
    seen, due = np.bincount(bins, observed[order]), draws * np.bincount(bins, expected[order])
    assert ((seen - due) ** 2 / due).sum() < 3 * len(due)  # successive sweeps are correlated
    topics = [len(set(state)) for state in every]
    assert np.bincount(topics, observed / draws) == pytest.approx(
        np.bincount(topics, expected), abs=2 / draws**0.5
    )
