"""The evidence on pairs of topics, and the moves that carry counts from one layout to the next."""

import numpy as np
import pytest
from scipy.stats import chi2_contingency

from plda_cli.core.arrays import row_of_each
from plda_cli.core.layout import Layout
from plda_cli.core.sparse import SparseRows
from plda_cli.train import table
from plda_cli.train.fit import begin
from plda_cli.train.pldp import evidence, ownership
from plda_cli.train.pldp.moves import DROPPED, Move
from plda_cli.train.settings import METHODS, Settings
from tests.support import corpus_of, planted


def rows_of(matrix):
    return SparseRows.from_dense(np.asarray(matrix, np.float32))


def scales_for(labels, sizes, words, documents):
    """From dense counts: words by topics and documents by topics."""
    sampler = begin(corpus_of([(each, "x") for each in labels]), Settings("pldp"))[1]
    layout = Layout(sampler.layout.labels, np.array(sizes))
    return evidence.Scales(sampler.problem, layout, rows_of(words), rows_of(documents), False)


def weighed(labels, sizes, words, documents, roots=None):
    return scales_for(labels, sizes, words, documents).weigh(np.array(roots or range(sum(sizes)), np.int32))


@pytest.mark.parametrize("seed", range(5))
def test_strength_is_the_chi_squared_of_the_table_that_two_topics_explain(seed):
    rng = np.random.default_rng(seed)
    tokens = rng.uniform(1e6, 5e6, 3)  # so many that chance explains nothing
    words, documents = (rng.dirichlet(np.full(rows, 0.5), 3).T for rows in (20, 12))
    found = weighed([""] * 12, [3], words * tokens, documents * tokens)
    assert list(zip(found.one, found.other, strict=True)) == [(0, 1), (0, 2), (1, 2)]
    for *pair, strength in zip(found.one, found.other, found.strength, strict=True):
        table = (words * tokens)[:, pair] @ documents[:, pair].T
        assert strength == pytest.approx(chi2_contingency(table)[0] / table.sum(), rel=1e-3)


def test_a_topic_dealt_at_random_into_two_has_no_strength():
    rng = np.random.default_rng(0)
    halves = rng.integers(2, size=3000)
    words, documents = (np.zeros((rows, 2)) for rows in (500, 300))
    for counts in words, documents:
        np.add.at(counts, (rng.integers(len(counts), size=3000), halves), 1)
    found = weighed([""] * 300, [2], words, documents)
    assert found.by_word[0] < 0.03
    assert found.strength[0] < 0.001
    assert found.parameters[0] == pytest.approx(800 / 3000, abs=0.01)


def test_roots_weigh_as_if_the_counts_had_been_added():
    rng = np.random.default_rng(0)
    words, documents = rng.integers(0, 9, (30, 4)), rng.integers(0, 9, (10, 4))
    merged = weighed(["a"] * 10, [3, 1], words, documents, [0, 1, 0, 3])
    adding = np.eye(3)[[0, 1, 0, 2]]
    added = weighed(["a"] * 10, [2, 1], words @ adding, documents @ adding)
    assert merged.strength == pytest.approx(added.strength)
    assert merged.parameters == pytest.approx(added.parameters)


@pytest.mark.parametrize("seed", range(5))
def test_weighing_again_after_merges_is_the_same_as_weighing_afresh(seed):
    rng = np.random.default_rng(seed)
    counts = ["a b"] * 10, [4, 3, 5], rng.integers(0, 4, (30, 12)), rng.integers(0, 4, (10, 12))
    scales, roots = scales_for(*counts), np.arange(12, dtype=np.int32)
    for _ in range(5):
        again, afresh = scales.weigh(roots), scales_for(*counts).weigh(roots)
        for name, values in vars(afresh).items():
            assert np.array_equal(getattr(again, name), values)
        stays, goes = rng.choice(np.unique(roots), 2, replace=False)
        roots = np.where(roots == goes, stays, roots)


def test_a_latent_topic_that_avoids_a_label_is_not_taken_for_a_copy_of_its_topic():
    words, documents = [[400, 0, 0], [0, 400, 0], [0, 0, 400]], [[400, 0, 0], [0, 400, 400]]
    found = weighed(["a", "b"], [1, 1, 1], words, documents)
    assert found.strength[found.one == 0] == pytest.approx(1)


def test_a_latent_topic_goes_to_the_rarest_label_that_it_keeps_to():
    documents = [[50, 50, 0, 90, 50], [50, 0, 0, 1, 50], [0, 0, 50, 1, 50]]
    found = weighed(["a b", "a", "c"], [1, 1, 1, 2], np.eye(5), documents)
    layout = Layout(["a", "b", "c"], np.array([1, 1, 1, 2]))
    groups = ownership.homes(
        layout, found, np.array([2 / 3, 1 / 3, 1 / 3]), np.ones(5, bool), np.ones(4, bool)
    )
    assert groups.tolist() == [0, 1, 2, 1, 3]


def test_a_topic_is_common_only_if_nearly_every_label_has_a_copy():
    layout = Layout(["a", "b", "c"], np.array([3, 3, 2, 1]))
    words = rows_of(100 * np.eye(6)[[0, 1, 2, 0, 1, 3, 4, 0, 5]].T)
    found = ownership.common_topics(layout, words, np.array([0.4, 0.3, 0.3]), np.ones(9, bool))
    assert [copies.tolist() for copies in found] == [[0, 3, 7]]


def dense_counts(sampler):
    rows = sampler.engine.document_rows()
    documents = np.zeros((len(rows), sampler.layout.num_topics + 1))
    np.add.at(documents, (row_of_each(rows.offsets), rows.columns), rows.values)
    return sampler.engine.word_rows().dense() / 1000, documents[:, :-1]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("shape", ["wide labels", "narrow labels", "a word with copies of its lines"])
def test_merges_and_splits_carry_every_count(method, shape, monkeypatch):
    corpus = planted([2, 2, 2], 1, documents=60)[0]
    if shape == "narrow labels":
        monkeypatch.setattr(table, "NARROW_LABELS_PER_TOPIC", 0)
        monkeypatch.setattr("plda_cli.train.cvb0.shapes.LISTED_COST", 0)
        corpus = corpus_of([("a b c", f"x y w{n % 7} w{n % 5}") for n in range(60)])
    elif shape != "wide labels":
        corpus = corpus_of([("a b c"[2 * (n % 3)], "x " * 1200 + f"w{n % 7}") for n in range(60)])
    sampler = begin(corpus, Settings("pldp", method, 2, latent_topics=9))[1]
    sampler.start()
    sampler.sweep(1, None)
    cells = (sampler.engine.tiles if method == "cvb0" else sampler.engine).cells
    assert any(cells.narrow) == (shape == "narrow labels")
    before, old = dense_counts(sampler), sampler.layout
    roots = np.array([0, 0, 2, 7, 4, 5, 6, 7, 6, *range(9, 15)], np.int32)  # topic 3 becomes latent
    move = Move.of(old, roots, split=np.isin(np.arange(15), [2, 4, 6]))
    assert move.layout.sizes.tolist() == [1, 2, 3, 9]
    sampler.apply(move, 2)
    parents = np.array([0, 2, 2, 4, 4, 5, 6, 6, 7, *range(9, 15)])
    for old_counts, new_counts in zip(before, dense_counts(sampler), strict=True):
        assert new_counts @ np.eye(15)[parents] == pytest.approx(old_counts @ np.eye(15)[roots], abs=0.02)
        assert 0.25 < new_counts[:, 6].sum() / new_counts[:, 6:8].sum() < 0.75
    assert np.isfinite(sampler.sweep(2, None))


@pytest.mark.parametrize("method", METHODS)
def test_tokens_of_dropped_and_rehomed_topics_find_open_ones(method):
    sampler = begin(planted([2, 2], 1, documents=60)[0], Settings("pldp", method, 2, latent_topics=2))[1]
    sampler.start()
    groups = np.array([0, 0, 1, 1, 0, 2], np.int32)
    sampler.apply(Move.of(sampler.layout, np.array([0, 1, DROPPED, 3, 4, 5], np.int32), groups), 1)
    sampler.sweep(1, None)
    corpus = sampler.problem.corpus
    assert sampler.layout.sizes.tolist() == [3, 1, 1]
    offsets = sampler.problem.open_topics(sampler.layout, 0, len(corpus))[1]
    in_open_topics = np.add.reduceat(sampler.engine.document_counts(0, len(corpus)), offsets[:-1])
    assert in_open_topics == pytest.approx(corpus.lengths, abs=0.05)
