"""The likeness of topics against its formula, and the matching of two fits."""

from dataclasses import replace

import numpy as np
import pytest

from plda_cli.core import likeness
from plda_cli.core.layout import Layout
from plda_cli.core.model import Topics
from plda_cli.core.sparse import SparseRows
from plda_cli.train.fit import train
from plda_cli.train.settings import Settings
from tests.support import corpus_of, planted


def topics_of(counts, sizes):
    layout = Layout([f"l{number}" for number in range(len(sizes) - 1)], np.array(sizes))
    return Topics(layout, SparseRows.from_dense(counts), np.ones(sum(sizes)), 0.01)


def by_formula(counts):
    excess = np.maximum(counts / counts.sum(0) - counts.sum(1, keepdims=True) / counts.sum(), 0)
    excess[excess < np.sort(excess, axis=0)[-likeness.MARKS]] = 0
    return np.sqrt(excess / excess.sum(0))


@pytest.mark.parametrize("at_once", [7, 1 << 21])
def test_likeness_is_the_cosine_of_marks_within_a_group(monkeypatch, at_once):
    monkeypatch.setattr(likeness, "PRODUCTS_AT_ONCE", at_once)
    rng, sizes = np.random.default_rng(0), [3, 1, 4]
    one, other = (rng.integers(0, 10**6, (90, 8)) for _ in range(2))
    pairs = likeness.compare(
        *(likeness.marks_of(topics_of(each, sizes), each.sum(1)) for each in (one, other))
    )
    found, groups = np.zeros((8, 8)), np.repeat(range(3), sizes)
    found[pairs.one, pairs.other] = pairs.likeness
    assert found == pytest.approx(by_formula(one).T @ by_formula(other) * (groups == groups[:, None]))


def test_topics_of_common_words_are_not_alike():
    common = 10**7 / np.arange(1, 2001)
    fits = [np.random.default_rng(seed).poisson(common[:, None], (2000, 4)) for seed in range(2)]
    marks = [likeness.marks_of(topics_of(each, [4]), each.sum(1)) for each in fits]
    assert likeness.match(*marks).partners.tolist() == [-1] * 4


def test_twins_pair_off_and_an_empty_topic_has_no_partner():
    counts = np.random.default_rng(1).integers(0, 1000, (50, 4))
    counts[:, 1], counts[:, 3] = counts[:, 0], 0
    marks = likeness.marks_of(topics_of(counts, [4]), counts.sum(1))
    assert likeness.match(marks, marks).partners.tolist() == [0, 1, 2, -1]


def test_models_are_matched_by_the_names_of_words_and_labels():
    corpus, _ = planted([2, 2, 2], 0, documents=300)
    rows = [
        (
            [corpus.label_names[label] for label in one.labels],
            [corpus.vocabulary[word] for word in one.words],
        )
        for one in (corpus.select([number]) for number in range(len(corpus)))
    ]
    fewer = corpus_of(row for row in rows[::-1] if "l0" not in row[0])
    settings = Settings(topics_per_label=2, latent_topics=0)
    one, other = train(corpus, settings).model, train(fewer, replace(settings, random_seed=2)).model
    partners, alike = likeness.match_models(one, other)
    assert partners[:2].tolist() == [-1, -1]
    assert [sorted(partners[2:4]), sorted(partners[4:])] == [[0, 1], [2, 3]]
    assert alike[2:].min() > 0.8
