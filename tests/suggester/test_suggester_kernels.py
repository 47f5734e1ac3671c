"""Each kernel against a slow reference."""

from collections import Counter

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from plda_cli._kernels import candidates, margins
from plda_cli.core.arrays import row_of_each
from plda_cli.core.sparse import SparseRows
from plda_cli.core.suggester import View
from plda_cli.core.threads import Threads
from plda_cli.formats.documents import corpus_of_texts
from plda_cli.infer.suggestions import Candidates, Matrix, candidates_of, combined, own_weights
from plda_cli.infer.terms import Terms, keys_of
from plda_cli.train.suggester import weights
from plda_cli.train.suggester.combiner import fit_combiner


@pytest.fixture
def problem():
    """Documents by features, of which the first is constant, and by 19 labels."""
    rng = np.random.default_rng(0)
    x = (rng.random((200, 30)) * (rng.random((200, 30)) < 0.3)).astype(np.float32)
    x[:, 0] = 0.3
    y = x @ rng.normal(size=(30, 19)) + rng.normal(size=(200, 19)) > 1
    rows = SparseRows.from_dense(x)
    return x, y, Matrix(rows.offsets, rows.columns, rows.values, np.full(200, 7, np.float32))


def unpacked(table):
    steps, tenths = np.divmod(table.dense(), 100)
    return (steps + 1) // 2 / np.where(steps % 2, -200, 200), tenths / 10


def fitted(problem, chosen):
    _, y, matrix = problem
    return next(
        weights.fit_weights(matrix, 30, [weights.Lesson(chosen, SparseRows.from_dense(y))], 1, Threads())
    )


def test_the_machines_are_liblinears(problem):
    x, y, matrix = problem
    found, bits = np.zeros((30, 16), np.float32), (y[:, :16] @ (1 << np.arange(16))).astype(np.uint16)
    margins.fit(*matrix[:3], np.arange(150, dtype=np.int32), bits, found, 0.25, 200, 1)
    machine = LinearSVC(C=0.25, fit_intercept=False, tol=1e-6)
    expected = [machine.fit(x[:150], own).coef_[0].copy() for own in y[:150, :16].T]
    assert np.abs(found.T - expected).max() < 1e-3


def test_stored_weights_follow_their_formulas(problem, monkeypatch):
    monkeypatch.setattr(weights, "PASSES", 100)
    x, y, _ = problem
    chosen = np.arange(200) % 4 > 0
    scores, evidence = unpacked(fitted(problem, chosen).table)
    has, y = (x[chosen] > 0) * 1.0, y[chosen]
    counts = has.T @ y
    own = own_weights(counts.sum(axis=0))
    expected = np.log1p(own / (1 - own) * counts / counts.sum(axis=0) * has.sum() / has.sum(axis=0)[:, None])
    assert evidence[1:] == pytest.approx(expected[1:], abs=0.15)
    machine = LinearSVC(C=weights.COST, fit_intercept=False, tol=1e-6).fit(x[chosen], y[:, 18])
    assert scores[:, 18] == pytest.approx(machine.coef_[0], abs=0.021)


def test_a_label_with_little_room_keeps_its_largest_weights(problem, monkeypatch):
    monkeypatch.setattr(weights, "LEAST_GRADE", 0)
    whole, _ = unpacked(fitted(problem, np.ones(200, bool)).table)
    monkeypatch.setattr(weights, "ROOM", 0)
    monkeypatch.setattr(weights, "LEAST_ROOM", 6)
    kept, _ = unpacked(fitted(problem, np.ones(200, bool)).table)
    assert (np.count_nonzero(kept[1:], axis=0) <= 6).all()
    lost = problem[0].mean(axis=0)[1:] @ (whole - kept)[1:]
    assert kept[0] == pytest.approx(whole[0] + weights.MADE_UP * lost / 0.3, abs=0.015)
    assert (np.abs(kept[1:]).max(axis=0) == np.abs(whole[1:]).max(axis=0)).all()


def test_candidates_are_the_best_scores_and_then_a_documents_own(problem):
    x, y, matrix = problem
    found = fitted(problem, np.ones(200, bool))
    table, floors = found.table, np.full(19, -0.1, np.float32)
    no_names = np.zeros(31, np.int64), np.empty(0, np.int32), np.ones(19, np.float32), np.ones(30, np.float32)
    scorer = candidates.Scorer(table.offsets, table.columns, table.values, *no_names, floors, y.sum(axis=0))
    offsets, labels, signals = candidates_of(scorer, matrix, np.arange(200), 5, SparseRows.from_dense(y))
    scores, evidence = (x @ each for each in unpacked(table))
    evidence += -0.1 * x[:, 1:].sum(axis=1, keepdims=True) + 0.6 * np.log(y.sum(axis=0) + 0.5)
    for row in range(200):
        own, values = labels[offsets[row] : offsets[row + 1]], signals[offsets[row] : offsets[row + 1]]
        best = np.sort(scores[row])[::-1]
        assert values[:5, 1] == pytest.approx(best[:5], abs=1e-5)
        assert sorted(own) == sorted({*own[:5], *np.flatnonzero(y[row])})
        assert values[:2, 2] == pytest.approx([best[0] - best[1], best[1] - best[0]], abs=1e-5)
        assert values[:, 4] == pytest.approx(evidence[row, own], abs=1e-4)


@pytest.mark.parametrize("seed", range(6))
def test_dense_and_scattered_weights_names_and_labels_with_no_weights_rank_as_plain_sums(problem, seed):
    (x, _, matrix), rng = problem, np.random.default_rng(seed)
    width = int(rng.integers(1, 300))
    documents, most = rng.integers(0, 9, width), int(rng.integers(1, width + 1))
    is_kept = rng.random((30, width)) < np.outer(rng.random(30) ** 3, (documents > 1) * documents / 6)
    table = SparseRows.from_dense(rng.integers(1, 90_000, (30, width)) * is_kept)
    names = SparseRows.from_dense(np.arange(30)[:, None] == rng.integers(1, 90, width))
    ones = np.ones(300, np.float32)
    scorer = candidates.Scorer(
        table.offsets,
        table.columns,
        table.values,
        names.offsets,
        names.columns,
        ones,
        ones,
        0 * ones[:width],
        documents,
    )
    offsets, labels, signals = candidates_of(scorer, matrix, np.arange(200), most)
    scores = np.where(is_kept.any(axis=0), x @ unpacked(table)[0], -1)
    merits = np.where(documents, scores + 0.5 * ((x > 0) @ names.dense()), -np.inf)
    rows, count = row_of_each(offsets), min(most, np.count_nonzero(documents))
    assert merits[rows, labels] == pytest.approx(-np.sort(-merits)[:, :count].ravel(), abs=1e-4)
    assert signals[:, 1] == pytest.approx(scores[rows, labels], abs=1e-4)
    assert len(set(zip(rows.tolist(), labels.tolist(), strict=True))) == len(labels)


def test_the_combiner_finds_a_logistic_law_and_a_bend_in_it():
    rng = np.random.default_rng(0)
    signals = rng.normal(size=(40_000, candidates.SIGNALS)).astype(np.float32)
    signals[:, 0] = 1
    law = 1 / (1 + np.exp(2 - 1.5 * signals[:, 1] - np.abs(signals[:, 4])))
    truth, labels = rng.random(len(law)) < law, np.zeros(len(law), np.int32)
    combiner = fit_combiner(signals, labels, truth.astype(np.float32), 1, False, 1)
    found = combined(Candidates(np.arange(len(law) + 1), labels, signals), combiner)
    straight = LogisticRegression().fit(signals, truth).predict_proba(signals)[:, 1]
    assert np.abs(found - law).mean() < 0.015 < 0.05 < np.abs(straight - law).mean()


def test_features_are_stems_beginnings_pairs_and_stop_words():
    corpus = corpus_of_texts(["Planting the plants of planets"])
    _, keys, strengths = Terms.of(corpus, View("english", True, True, False)).described()
    assert Counter((keys[1:] & 3).tolist()) == {0: 2, 1: 1, 2: 2, 3: 2}
    found = dict(zip(keys.tolist(), strengths.tolist(), strict=True))
    (plant, plan), (planet, _) = keys_of(["plant", "planet"], None).tolist()
    first, third = 1 + 1.5 * (10 / 11) ** 2, 1 + 1.5 * (10 / 13) ** 2
    assert [found[plant], found[plan], found[planet]] == pytest.approx(
        [first * 2**0.5, first * 3**0.5, third]
    )


def test_keys_never_change():
    """Stored models know features by them."""
    assert keys_of(["plant", "café", "語"], None).tolist() == [
        [3874747596, 1351356209],
        [115354684, 115354685],
        [303910020, 303910021],
    ]
