import numpy as np
import pytest

from plda_cli.evaluate.perplexity import perplexity
from plda_cli.infer import fold_in
from plda_cli.infer.factory import answers_for, matcher_for
from tests.models import model_of
from tests.support import corpus_of


def word_probabilities(model):
    counts = model.topics.counts.dense() / 1000 + model.topics.beta
    return counts / counts.sum(axis=0)


def reference_shares(model, labels, words):
    groups = np.array(model.layout.group_names)[model.layout.topic_groups]
    prior = model.topics.alpha * np.isin(groups, [*labels, "(latent)"])
    phi, theta = word_probabilities(model)[words], prior
    for _ in range(300):
        theta = prior + theta * (1 / (phi @ theta) @ phi)
    return theta / theta.sum()


@pytest.fixture(params=[[1, 1, 1, 0], [5, 8, 13, 3], [100, 0, 200, 300]], ids=str)
def case(request, monkeypatch):
    """Words range from dense rows to none, so that every way of looking one up is taken."""
    monkeypatch.setattr(fold_in, "WITHIN_LABELS", (300, 0.0, 0.0))
    rng = np.random.default_rng(0)
    shape = (60, sum(request.param))
    model = model_of(
        rng.random(shape) * 9 * (rng.random(shape) < np.linspace(0, 0.4, 60)[:, None]), request.param
    )
    rows = [
        (labels, rng.integers(0, 60, length)) for labels in (["l0"], ["l2", "l0"]) for length in (1, 9, 200)
    ]
    return model, rows, corpus_of([(labels, [f"w{word}" for word in words]) for labels, words in rows])


def test_shares_match_the_reference(case):
    model, rows, corpus = case
    expected = np.array([reference_shares(model, *row) for row in rows])
    answers, documents = answers_for(model, given=True), matcher_for(model).match(corpus)
    assert answers.topic_shares(documents).dense() == pytest.approx(expected, abs=1e-4)
    by_group = expected @ (model.layout.topic_groups[:, None] == np.arange(4))
    assert answers.label_shares(documents).dense() == pytest.approx(by_group, abs=1e-4)


def test_perplexity_matches_the_reference(case):
    model, rows, corpus = case
    phi = word_probabilities(model)
    scores = [phi[words[1::2]] @ reference_shares(model, labels, words[::2]) for labels, words in rows]
    assert perplexity(model, corpus) == pytest.approx(
        np.exp(-np.log(np.concatenate(scores)).mean()), rel=1e-4
    )


def test_attribution_matches_the_reference(case):
    model, rows, corpus = case
    found = answers_for(model, given=True).attribute(matcher_for(model).match(corpus))
    joint = np.concatenate(
        [word_probabilities(model)[row[1]] * reference_shares(model, *row) for row in rows]
    )
    joint /= joint.sum(axis=1, keepdims=True)
    groups = model.layout.topic_groups
    by_group = joint @ (groups[:, None] == np.arange(4))
    within = joint * (groups == by_group.argmax(axis=1)[:, None])
    assert found.label_probabilities == pytest.approx(by_group.max(axis=1), abs=1e-3)
    assert found.topic_probabilities == pytest.approx(within.max(axis=1), abs=1e-3)
    assert within[np.arange(len(within)), found.topics] == pytest.approx(within.max(axis=1), abs=1e-3)
