"""Synthetic labelled corpora for the suggester's tests."""

import numpy as np

from plda_cli.core.cluster import Cluster
from plda_cli.core.threads import Threads
from plda_cli.infer.agreement import score_ranking
from plda_cli.infer.suggestions import Suggest
from plda_cli.infer.terms import Terms
from plda_cli.text.vocabulary import with_labels
from plda_cli.train.settings import Settings
from plda_cli.train.suggester.sample import carried_labels
from plda_cli.train.unlabelled import settle_labels
from tests.support import corpus_of

WORDS = 1500


def drawn(documents, labels=30, *, seed=0, most=3, own=0.25, length=40, skew=1.0):
    """Rows of labels and words. Label k is as common as 1 / (k + 1), and has 30 words of its own."""
    rng, shares = np.random.default_rng(seed), np.arange(1.0, labels + 1) ** -skew
    usual = 1 / np.arange(10, WORDS + 10)
    marks = np.random.default_rng(99).integers(0, WORDS, (labels, 30))
    rows = []
    for _ in range(documents):
        chosen = np.unique(rng.choice(labels, rng.integers(1, most + 1), p=shares / shares.sum()))
        plain = rng.choice(WORDS, length, p=usual / usual.sum())
        words = np.where(rng.random(length) < own, rng.choice(marks[chosen].ravel(), length), plain)
        rows.append(([f"l{label:02}" for label in chosen], [f"{word}w" for word in words]))
    return rows


def settled(rows, threads=1, **settings):
    return settle_labels(corpus_of(rows), Settings(**settings), Threads(threads), Cluster(), audit=True)


def suggested(corpus, labelling, rows):
    """Probabilities and true labels, both as sparse documents by the corpus's labels."""
    test, features = with_labels(corpus_of(rows), corpus.label_names), labelling.suggester.features
    found = Suggest(labelling.suggester, []).probabilities(Terms.of(test, features.view))
    return found, carried_labels(test)


def r_precision(corpus, labelling, rows):
    found, truth = suggested(corpus, labelling, rows)
    return score_ranking(found, found, truth).overall["r_precision"]


def opened(corpus, labelling):
    """The names of the labels that each document may use."""
    labels, offsets = labelling.opened
    return [[corpus.label_names[label] for label in own] for own in np.split(labels, offsets[1:-1])]
