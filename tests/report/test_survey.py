import re
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform
from scipy.stats import entropy

from plda_cli.core.log import log
from plda_cli.core.sparse import SparseRows
from plda_cli.evaluate.scoring import evaluate
from plda_cli.report import projection
from plda_cli.report.build import report_of
from plda_cli.report.examples import citations_of
from plda_cli.report.survey import Limits, Survey
from plda_cli.train.fit import train
from plda_cli.train.settings import Settings
from tests.models import model_of, planted_model
from tests.report.reports import content_in
from tests.support import corpus_of, planted

SMALL = Limits(scored=50, searched=40, of_each_label=5, borrowing=60, mapped=30)


def test_divergences_match_scipy():
    shares = np.random.default_rng(0).dirichlet(np.ones(6), 12) * [1, 0, 1, 1, 0, 1]
    shares[::2, 0] = 0
    shares /= shares.sum(axis=1, keepdims=True)
    smoothed = (1 - projection.SMOOTHING) * shares + projection.SMOOTHING / 6
    expected = squareform(pdist(smoothed, lambda p, q: (entropy(p, q) + entropy(q, p)) / 2))
    assert projection.divergences(SparseRows.from_dense(shares)) == pytest.approx(expected, abs=1e-12)


def test_scaling_recovers_points_of_a_plane():
    distances = pdist(np.random.default_rng(1).normal(size=(40, 2)))
    assert pdist(projection.scaled(squareform(distances))) == pytest.approx(distances, abs=1e-4)


def test_refining_beats_classical_scaling(monkeypatch):
    distances = pdist(np.random.default_rng(2).normal(size=(40, 8)))

    def stress():
        return ((pdist(projection.scaled(squareform(distances))) - distances) ** 2).sum()

    refined = stress()
    monkeypatch.setattr(projection, "STEPS", 0)
    assert refined < 0.6 * stress()


def test_samples_are_seeded_and_declared():
    corpus, topics = planted([2, 2, 2], 1, documents=200)
    model = planted_model(topics)

    def page(seed, limits):
        return report_of(model, corpus, seed=seed, limits=limits).page

    sampled = page(1, SMALL)
    assert sampled == page(1, SMALL)
    for declared in (
        "sample of 50 documents",
        "among a sample of",
        "random sample of 30",
        "up to 20 documents",
    ):
        assert declared in sampled
    assert "sample of" not in page(1, Limits())
    one, other = (Survey(model, corpus, seed=seed, limits=SMALL) for seed in (1, 2))
    assert set(one.mapped) != set(other.mapped)
    assert one.scores["npmi"] == evaluate([model], corpus, ["coherence"])[0].values["npmi"]


def test_a_rare_label_is_not_lost_in_the_samples():
    _, topics = planted([1, 1], 1, documents=1)
    corpus = corpus_of([("l0", "w1 w2 w3")] * 999 + [("l1", "w4 w5")])
    survey = Survey(planted_model(topics), corpus, limits=SMALL)
    citations = citations_of(survey)
    assert (citations.top[1][0][0], citations.typical[1]) == (999, 999)
    assert survey.borrowing.documents.tolist() == [30, 1]


def own_words_model(labels):
    """Label j has the word wj alone."""
    return model_of(500 * np.eye(labels), [*[1] * labels, 0])


def test_a_typical_document_is_about_its_label():
    corpus = corpus_of([("l0 l1", "w1 " * 50), ("l0 l1", "w0 " * 30 + "w1"), ("l0", "w0")])
    assert citations_of(Survey(own_words_model(2), corpus)).typical == {0: 1, 1: 0}


def test_the_strongest_pair_leads_among_many_labels():
    rows = [(f"l{label}", f"w{label} " * 20) for label in range(60) for _ in range(8)]
    corpus = corpus_of([*rows, *[("l60", "w60 " * 14 + "w61 " * 6)] * 5, ("l61", "w0 " * 9)])
    page = report_of(own_words_model(62), corpus).page
    assert re.findall(r'aria-label="(l\d+ → l\d+): (\d+)', page)[0] in [
        ("l60 → l61", "30"),
        ("l60 → l61", "29"),
    ]


def test_every_document_that_the_page_names_is_in_it_within_the_limit():
    corpus, topics = planted([2, 2, 2], 1, documents=200)
    page = report_of(planted_model(topics), corpus, limits=replace(SMALL, cited=12)).page
    content = content_in(page)
    cited = {row for own in content["topics"]["documents"] for row, _ in own} | set(
        content["labels"]["typical"]
    )
    assert len(cited) == 12
    assert all(content["topics"]["documents"])
    mapped = set(map(int, re.findall(r'data-to="#document-(\d+)', page)))
    assert cited | mapped == {example["row"] for example in content["examples"]}


def test_an_empty_topic_has_no_words_documents_or_place_in_search():
    model = model_of([[500, 0.6, 0], [0, 0.4, 500]], [2, 1, 0])
    content = content_in(report_of(model, corpus_of([("l0", "w0 w1"), ("l1", "w1")])).page)
    assert (content["topics"]["words"][1], content["topics"]["documents"][1]) == ([], [])
    assert content["index"]["words"] == [["w0", 0, 100], ["w1", 2, 100]]


def test_coherence_is_not_judged_on_a_small_sample(caplog, monkeypatch):
    monkeypatch.setattr(log, "handlers", [caplog.handler])
    corpus, topics = planted([2, 2, 2], 1, documents=200)
    model = replace(planted_model(topics), documents=200)
    few = corpus_of([("", [word]) for word in model.vocabulary[:90]])
    assert "npmi" in Survey(model, corpus).scores and "npmi" not in Survey(model, few).scores
    assert not caplog.text
    assert evaluate([model], few, ["coherence"])[0].values["npmi"] < 0 and "never meet" in caplog.text


def test_a_classifier_suggests_from_the_words_and_not_from_the_label():
    rows = [("sea", "salt boats waves harbour"), ("food", "bread butter flour oven")] * 20
    model = train(corpus_of(rows), Settings("conditional")).model
    (example,) = content_in(report_of(model, corpus_of([("sea", "bread flour oven")])).page)["examples"]
    assert model.layout.labels[example["suggested"][0][0]] == "food"
