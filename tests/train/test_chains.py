"""Several chains: their consensus, the stability of topics, and exact repetition."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from plda_cli.core.errors import PldaError
from plda_cli.core.kinds import KINDS
from plda_cli.formats.model import read_model, write_model
from plda_cli.train.checkpoint import Checkpoint
from plda_cli.train.consensus import consensus, stability
from plda_cli.train.fit import train
from plda_cli.train.settings import METHODS, Settings
from tests.models import model_of
from tests.support import corpus_of, planted

THEMES = np.random.default_rng(0).dirichlet(np.full(400, 0.03), 9).T * 5000


def chain_of(*themes):
    """The first three are a label's, and the last is latent."""
    return model_of(THEMES[:, themes], [3, 1]).topics


@cache
def drawn():
    return planted([2, 3, 4], 2, documents=900)[0]


def saved(trained, path):
    write_model(trained.model, path)
    return path.read_bytes()


def test_the_consensus_has_the_themes_that_most_chains_found_and_stability_counts_them():
    chains = [chain_of(4, 0, 1, 8), chain_of(2, 1, 0, 8), chain_of(0, 5, 2, 7), chain_of(1, 0, 6, 8)]
    word_counts = np.full(400, 100)
    agreed = consensus(chains, word_counts)
    closeness = np.corrcoef(agreed.counts.dense().T, THEMES.T)[:4, 4:]
    assert closeness.argmax(axis=1).tolist() == [0, 1, 2, 8]
    assert closeness.max(axis=1).min() > 0.9
    assert stability(agreed, chains, word_counts).tolist() == [1, 0.75, 0.5, 0.75]


def test_a_chains_topic_vouches_for_only_one_topic_of_its_own_label():
    found = stability(chain_of(0, 0, 8, 1), [chain_of(0, 1, 2, 8)], np.full(400, 100))
    assert found.tolist() == [1, 0, 0, 0]


@pytest.mark.parametrize(
    "settings", [{}, {"method": "gibbs"}, {"kind": "pldp"}, {"kind": "lda", "num_topics": 11}], ids=str
)
def test_stability_is_near_one_for_planted_topics_and_near_zero_for_shuffled_words(settings):
    shuffled = replace(drawn(), words=np.random.default_rng(0).permutation(drawn().words))
    settings = Settings(chains=6, suggester=False, **settings)
    assert train(drawn(), settings).model.topics.stability.mean() > 0.8
    assert train(shuffled, settings).model.topics.stability.mean() < 0.15


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_stores_a_stability_for_several_chains_and_none_for_one(kind, method, tmp_path):
    corpus = corpus_of((f"l{n % 2}", [f"w{n % 4}.{(n + k) % 7}" for k in range(20)]) for n in range(40))
    settings = Settings(kind, method, num_iterations=30)
    assert train(corpus, settings).model.topics.stability is None
    write_model(train(corpus, replace(settings, chains=3)).model, tmp_path / "model")
    model = read_model(tmp_path / "model")
    assert len(model.curve) == 30
    assert model.topics.stability.shape == (model.layout.num_topics,)
    assert 0 <= model.topics.stability.min() <= model.topics.stability.max() <= 1


@pytest.mark.parametrize("kind", ["plda", "pldp", "lda", "labeled-lda"])
@pytest.mark.parametrize("rows", [[("a", "x")], [("a", "x y"), ("b", ""), ("", "y z"), ("", "")]], ids=len)
def test_samples_that_lack_labels_words_or_any_token(kind, rows):
    model = train(corpus_of(rows), Settings(kind, chains=30, num_iterations=3)).model
    assert model.topics.tokens.sum() == pytest.approx(model.word_counts.sum())


@pytest.mark.parametrize("settings", [{}, {"kind": "pldp"}, {"method": "gibbs"}], ids=str)
def test_a_run_that_is_stopped_again_and_again_gives_the_same_bytes(settings, tmp_path):
    corpus, settings = drawn().select(range(200)), Settings(chains=2, suggester=False, **settings)
    watched = []
    unbroken = train(corpus, settings, watch=watched.append)
    sweeps, last_fit = len(watched), len(unbroken.model.curve)
    # In the search, at the end of each fit, and inside the second chain and the last fit.
    stops = [20, *(sweeps - last_fit + shift for shift in (-60, -30, -10, 0, 5)), sweeps]
    for stop in stops:
        checkpoint = Checkpoint(str(tmp_path / "state"))

        def interrupt(run, checkpoint=checkpoint, stop=stop):
            checkpoint.stop_requested = len(run.curve) == stop

        with pytest.raises(PldaError, match=f"stopped after sweep {stop};"):
            train(corpus, settings, checkpoint=checkpoint, watch=interrupt)
    resumed = train(corpus, settings, checkpoint=Checkpoint(checkpoint.path), watch=pytest.fail)
    assert saved(resumed, tmp_path / "resumed") == saved(unbroken, tmp_path / "unbroken")
