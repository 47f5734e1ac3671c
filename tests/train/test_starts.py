"""A run may start from the seed, from a topic for each token, or from topics."""

from dataclasses import replace

import numpy as np
import pytest

from plda_cli.core.arrays import spans
from plda_cli.core.errors import PldaError
from plda_cli.core.sparse import SparseRows
from plda_cli.train.fit import begin
from plda_cli.train.loop import Run, run_sweeps
from plda_cli.train.methods import make_sampler
from plda_cli.train.settings import METHODS, Settings
from plda_cli.train.shares import drawn_topics
from tests.support import planted

each_method = pytest.mark.parametrize("method", METHODS)


def fitted(problem, sweeps, **changes):
    sampler = make_sampler(replace(problem, **changes), changes.get("settings", problem.settings).method)
    sampler.start()
    run_sweeps(sampler, Run(last=sweeps))
    return sampler, sampler.results()[0]


@pytest.fixture(scope="module")
def first():
    corpus = planted([3, 3], 3, documents=500)[0]
    return fitted(begin(corpus, Settings("plda", "cvb0", 3, latent_topics=3))[1].problem, 60)


def distances(one, other):
    """PLDP may have added topics at the end of each group."""
    a, b = one.counts.dense(), other.counts.dense()[:, spans(other.layout.offsets[:-1], one.layout.sizes)]
    a, b = a / a.sum(0), b / b.sum(0)
    return np.abs(a - b).sum(0) / 2


@each_method
@pytest.mark.parametrize("kind", ["plda", "pldp"])
@pytest.mark.parametrize("origin", ["topics", "tokens"])
def test_topics_keep_their_numbers_under_another_seed(first, method, kind, origin):
    sampler, topics = first
    settings = replace(sampler.problem.settings, kind=kind, method=method, random_seed=7)
    origin = topics if origin == "topics" else drawn_topics(sampler, topics)
    again = fitted(sampler.problem, 5, settings=settings, origin=origin)[1]
    assert distances(topics, again).max() < 0.15


@each_method
def test_words_and_topics_with_no_counts_get_theirs(first, method):
    sampler, topics = first
    counts = topics.counts.dense() // 7
    counts[::5], counts[:, :3] = 0, 0
    settings = replace(sampler.problem.settings, method=method)
    origin = replace(topics, counts=SparseRows.from_dense(counts))
    again = fitted(sampler.problem, 80, settings=settings, origin=origin)[1]
    assert distances(topics, again)[3:].max() < 0.2
    assert again.tokens[:3].sum() == pytest.approx(topics.tokens[:3].sum(), rel=0.15)
    assert np.abs(np.corrcoef(again.counts.dense()[:, :3].T)[np.triu_indices(3, 1)]).max() < 0.9


def test_topics_of_another_shape_are_refused(first):
    sampler, topics = first
    with pytest.raises(PldaError, match="another vocabulary"):
        fitted(sampler.problem, 1, origin=replace(topics, counts=SparseRows.from_dense(np.ones((3, 9), int))))


@each_method
@pytest.mark.parametrize("kind", ["plda", "pldp"])
def test_no_array_of_the_wrong_shape_is_restored(first, method, kind):
    problem = replace(first[0].problem, settings=Settings(kind, method))
    sampler = make_sampler(problem, method)
    sampler.start()
    run_sweeps(sampler, Run(last=3))
    state = sampler.state()
    for name, array in state.items():
        for wrong in array[:-1], array.astype(complex):
            with pytest.raises(PldaError, match="saved state"):
                make_sampler(problem, method).restore(state | {name: wrong})
