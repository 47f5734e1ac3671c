"""The conditional kernels against enumeration and plain NumPy."""

from itertools import product
from math import lgamma

import numpy as np
import pytest

from plda_cli._kernels import conditional_fit, conditional_score
from plda_cli.core.arrays import offsets_of
from plda_cli.core.cluster import Cluster
from plda_cli.core.conditional import ClassScorer, Entries
from plda_cli.core.sparse import SparseRows
from plda_cli.core.threads import Threads
from plda_cli.train.conditional.chain import Chain, ClassedDocuments, GibbsChain
from plda_cli.train.conditional.criterion import Criterion
from plda_cli.train.conditional.transform import lambda_transform
from plda_cli.train.prepare import prepare
from plda_cli.train.settings import Settings
from tests.support import corpus_of

UNIT = 1000


def entries_of(documents):
    return Entries.of(np.concatenate(documents).astype(np.int32), offsets_of(list(map(len, documents))))


def scorer_of(counts, topics, alpha, beta, lambdas, transform=None):
    """A scorer of counts (words by topics), and its topics by words."""
    counts = np.rint(counts * UNIT).astype(np.int64)
    table = conditional_score.ClassTable(
        SparseRows.from_dense(counts), UNIT, counts.shape[1] // topics - 1, topics
    )
    phi = counts.T / UNIT + beta
    return ClassScorer(table, alpha, beta, lambdas, transform), phi / phi.sum(axis=1, keepdims=True)


def log_polya(counts, prior):
    size = len(counts) * prior
    return lgamma(size) - lgamma(size + sum(counts)) + sum(lgamma(prior + n) - lgamma(prior) for n in counts)


def enumerated(words, factors, alpha):
    total = 0
    for components in product(range(len(factors)), repeat=len(words)):
        counts = np.bincount(components, minlength=len(factors))
        total += np.exp(log_polya(counts, alpha)) * factors[components, words].prod()
    return np.log(total)


def left_to_right(words, factors, alpha):
    counts, total = np.full(len(factors), alpha), 0
    for word in words:
        joint = counts / counts.sum() * factors[:, word]
        counts, total = counts + joint / joint.sum(), total + np.log(joint.sum())
    return total


def data_of(rows, topics, damped=False):
    settings = Settings("conditional", topics_per_label=topics)
    return ClassedDocuments(prepare(corpus_of(rows), settings, Threads(), Cluster()).problem, damped)


def test_the_transform_is_the_papers():
    one, none = np.eye(2), np.zeros((2, 2))
    first = 0.3 * np.block([[one, none], [none, none], [none, one]])
    first += 0.7 * np.block([[one, one], [none, none], [none, none]])
    second = 0.8 * np.block([[none, none], [one, none], [none, one]])
    second += 0.2 * np.block([[none, none], [one, one], [none, none]])
    np.testing.assert_allclose(lambda_transform(np.array([0.3, 0.8]), 2), [first, second])


@pytest.mark.parametrize(("length", "tolerance"), [(1, 1e-5), (2, 1e-5), (3, 0.01), (5, 0.04)])
def test_the_estimate_agrees_with_enumeration(length, tolerance):
    """It is exact for two tokens, and an approximation after that."""
    rng, lambdas = np.random.default_rng(length), np.array([0.3, 0.8])
    scorer, phi = scorer_of(rng.gamma(0.7, 10, (6, 6)), 2, 0.5, 0.1, lambdas)
    documents = list(rng.integers(0, 6, (6, length)))
    exact = [[enumerated(words, t.T @ phi, 0.5) for t in lambda_transform(lambdas, 2)] for words in documents]
    np.testing.assert_allclose(scorer.scores(entries_of(documents))[:, 0], exact, rtol=tolerance)


@pytest.mark.parametrize(("classes", "topics"), [(2, 1), (3, 8), (11, 9)])
@pytest.mark.parametrize("learned", [False, True])
def test_scores_match_numpy(classes, topics, learned):
    rng = np.random.default_rng(0)
    counts = rng.gamma(1, 5, (40, (classes + 1) * topics))
    counts *= rng.random(counts.shape) < np.linspace(0.05, 1, 40)[:, None]  # sparse rows and dense ones
    lambdas = rng.random(classes)
    transform = lambda_transform(lambdas, topics)
    if learned:
        transform = rng.dirichlet(np.ones(counts.shape[1]), (classes, 2 * topics)).swapaxes(1, 2)
    scorer, phi = scorer_of(counts, topics, 0.2, 0.05, lambdas, transform if learned else None)
    words = np.sort(rng.integers(0, 40, 60))
    found = scorer.scores(entries_of([words]))[0]
    np.testing.assert_allclose(found[0], [left_to_right(words, t.T @ phi, 0.2) for t in transform], atol=2e-3)
    others = 1 + counts.sum(axis=1)[:, None] - counts.reshape(40, -1, topics).sum(axis=2)[:, :-1]
    np.testing.assert_allclose(found[1], -np.log(others / others.sum(axis=0))[words].sum(axis=0), atol=0.02)
    own = counts.reshape(40, -1, topics)[:, :-1]
    marks = own * (own.sum(axis=2, keepdims=True) / (counts.sum(axis=1)[:, None, None] + 10)) ** 2
    bag = np.bincount(words, minlength=40)
    cosines = np.einsum("w,wck->ck", bag / np.linalg.norm(bag), marks / np.linalg.norm(marks, axis=0))
    credence = np.sqrt(len(set(words)) / (len(set(words)) + 10))
    np.testing.assert_allclose(found[2], credence * np.log(cosines.max(axis=1) + 0.01), atol=2e-3)

    weights = rng.dirichlet(np.ones(classes), 1)
    thetas = [
        scorer.topic_shares(entries_of([words]), row[None], untransformed=True).dense()[0]
        for row in np.eye(classes)
    ]
    expected = sum(weight * t @ theta for weight, t, theta in zip(weights[0], transform, thetas, strict=True))
    np.testing.assert_allclose(
        scorer.topic_shares(entries_of([words]), weights).dense()[0], expected, atol=1e-5
    )


def test_the_gradient_matches_differences_where_it_is_exact():
    rng = np.random.default_rng(1)
    counts, transform = rng.gamma(1, 5, (5, 6)), rng.dirichlet(np.full(6, 3), (2, 4)).swapaxes(1, 2)
    entries, factors, nudge = entries_of([[0], [3], [4]]), rng.normal(size=(3, 2)), rng.normal(size=(2, 6, 4))
    scorer, up, down = (
        scorer_of(counts, 2, 0.5, 0.1, np.ones(2), transform + h * nudge)[0] for h in (0, 0.01, -0.01)
    )
    slopes = scorer.slopes(scorer.reader(entries), factors)
    rise = ((up.scores(entries) - down.scores(entries))[:, 0] * factors).sum() / 0.02
    assert (slopes * nudge).sum() == pytest.approx(rise, rel=0.01)


@pytest.mark.parametrize("true", [(0.2, 0.8), (0.6, 0.4), (0.8, 0.2, 0.6)])
def test_lambda_is_recovered_given_the_true_topics(true):
    rng, count = np.random.default_rng(2), len(true)
    grid = np.linspace(0, 1, 6)
    # Each class's topics resemble the shared ones, so that the class is in doubt.
    counts = rng.gamma(1, 100, (30, 1, 2)) * rng.gamma(2, 1, (30, count + 1, 2)) ** ([[0.6]] * count + [[2]])
    scorer, phi = scorer_of(counts.reshape(30, -1), 2, 0.5, 0.01, np.tile(grid[:, None], (1, count)))
    classes = rng.integers(0, count, 30_000).astype(np.int32)
    theta = rng.dirichlet(np.full(4, 0.5), len(classes))
    mixtures = np.einsum("dtj,dj->dt", lambda_transform(np.array(true), 2)[classes], theta) @ phi
    documents = (mixtures.cumsum(axis=1)[:, None, :-1] < rng.random((len(classes), 12, 1))).sum(axis=2)
    criterion = Criterion(classes, np.full(count, -np.log(count)), only_likelihood=True)
    found = criterion.search(scorer.scores(entries_of(list(documents))), [6] * count, np.full(count, 2))
    np.testing.assert_allclose(grid[found.chosen], true)
    assert found.height == pytest.approx(np.max(found.surface), abs=0.01)


@pytest.mark.parametrize("helped", [[], [7], list(range(30))])
def test_among_many_classes_lambda_follows_evidence_and_not_noise(helped):
    rng, count = np.random.default_rng(4), 30
    classes = rng.integers(0, count, 3000).astype(np.int32)
    truth = np.eye(count)[classes]
    evidence = (3 * truth + rng.normal(size=truth.shape))[:, None] + rng.normal(0, 0.1, (3000, 7, count))
    evidence[:, -2:] = 0
    evidence[:, 3, helped] += truth[:, helped]
    criterion = Criterion(classes, np.full(count, -np.log(count)), only_likelihood=False)
    found = criterion.search(evidence, [5] * count, np.full(count, 2))
    assert found.chosen.tolist() == [3 if label in helped else 2 for label in range(count)]


@pytest.mark.parametrize("topics", [2, 8, 11])
@pytest.mark.parametrize("damped", [False, True])
def test_a_cvb0_sweep_matches_numpy(topics, damped):
    rng = np.random.default_rng(3)
    rows = [("abc"[n % 3], [f"w{word}" for word in rng.integers(0, 30, 40)]) for n in range(9)]
    data, lambdas = data_of(rows, topics, damped), np.array([0.2, 0.6, 1.0])
    chain, entries = Chain(data, 0, np.ones(9, bool)), data.entries
    chain.start(lambdas)
    shares = chain.shares[..., :topics] / 2**15
    labels = np.repeat(data.classes, np.diff(entries.offsets))

    def word_counts(parts, chosen):
        counts = np.zeros((data.problem.vocabulary_size, topics))
        np.add.at(counts, entries.words[chosen], (parts * entries.tokens[:, None])[chosen])
        return counts

    def factor(counts, words, old):
        return (counts[words] - old + 0.1) / (counts.sum(axis=0) - old + 0.1 * len(counts))

    shared = word_counts(shares[:, 2], labels >= 0)
    for document, label in enumerate(data.classes):
        at = slice(*entries.offsets[document : document + 2])
        direct, diverted, common = np.moveaxis(shares[at] * entries.weights[at, None, None], 1, 0)
        own = factor(
            word_counts(shares[:, 0] + shares[:, 1], labels == label), entries.words[at], direct + diverted
        )
        first, second = (entries.repeats[at] @ part - part + 0.3 for part in (direct, diverted + common))
        of_shared = lambdas[label] * factor(shared, entries.words[at], common)
        ways = np.stack([first * own, second * own * (1 - lambdas[label]), second * of_shared], axis=1)
        shares[at] = ways / ways.sum(axis=(1, 2), keepdims=True)
    chain.sweep(1, 0.3, 0.1, lambdas, Threads(2))
    np.testing.assert_allclose(chain.shares[..., :topics] / 2**15, shares, atol=2e-3)
    recounted = data.empty_counts()
    recounted.add_shares(chain.shares)
    np.testing.assert_array_equal(chain.counts.table, recounted.table)
    np.testing.assert_array_equal(chain.counts.totals, recounted.totals)


def test_gibbs_draws_from_the_enumerated_posterior():
    data, lambdas = data_of([("a", "x x"), ("b", "x y")], 2), np.array([0.3, 0.7])
    words, classes = np.repeat(data.entries.words, data.entries.repeats), np.repeat(data.classes, 2)

    def summary(parts, ks):
        return (*parts, int(ks[0] == ks[1]), int(ks[0] == ks[2]))

    exact, found = np.zeros((2, 3, 3, 3, 3, 2, 2))
    for ways in product(range(6), repeat=4):
        ks, parts = np.divmod(ways, 3)
        counts = np.zeros((6, 2))
        np.add.at(counts, (np.where(parts == 2, 2, classes) * 2 + ks, words), 1)
        components = (ks + 2 * (parts > 0)).reshape(2, 2)
        logs = [log_polya(row, 0.4) for row in counts]
        logs += [log_polya(np.bincount(row, minlength=4), 0.6) for row in components]
        routes = np.choose(parts, [1, 1 - lambdas[classes], lambdas[classes]])
        exact[summary(parts, ks)] += np.exp(sum(logs)) * routes.prod()
    chain = GibbsChain(data, 0, np.ones(2, bool))
    chain.start(lambdas)
    sweeper = conditional_fit.Sweeper(chain.counts, np.ones(2, np.uint8), 0.6, 0.4, lambdas)
    for number in range(100_000):
        sweeper.gibbs(chain.assignments, 1, 0, number + 1)
        found[summary(chain.assignments & 3, chain.assignments >> 2)] += 1
    assert np.abs(found / found.sum() - exact / exact.sum()).sum() / 2 < 0.03


@pytest.mark.parametrize("learned", [False, True])
def test_a_document_can_be_scored_without_its_own_counts(learned):
    rng, lambdas = np.random.default_rng(4), np.array([0.4, 0.7])
    transform = rng.dirichlet(np.ones(9), (2, 6)).swapaxes(1, 2) if learned else None
    data = data_of([("ab"[n % 2], [f"w{word}" for word in rng.integers(0, 8, 20)]) for n in range(8)], 3)
    chains = Chain(data, 0, np.ones(8, bool)), Chain(data, 0, np.arange(8) > 0)
    for chain in chains:
        chain.start(lambdas)
    whole, without = (
        scorer_of(c.topic_counts().dense() / UNIT, 3, 0.5, 0.1, lambdas, transform)[0] for c in chains
    )
    entries = data.entries.select(np.array([0]))
    own = (
        data.classes[:1],
        conditional_fit.held_out(data.placed, chains[0].shares, np.arange(len(entries.words))),
    )
    np.testing.assert_allclose(whole.scores(entries, *own)[:, :2], without.scores(entries)[:, :2], atol=0.02)
    if learned:
        factors = np.array([[1.0, -0.5]])
        expected = without.slopes(without.reader(entries), factors)
        np.testing.assert_allclose(whole.slopes(whole.reader(entries, *own), factors), expected, atol=0.01)
