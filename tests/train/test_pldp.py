"""PLDP from end to end: the counts that it finds, its options, and exact repetition."""

from functools import cache

import numpy as np
import pytest

from plda_cli.core.layout import Layout
from plda_cli.core.model import COUNT_UNIT
from plda_cli.train.cvb0 import engine as cvb0
from plda_cli.train.fit import begin, train
from plda_cli.train.loop import Run, run_sweeps
from plda_cli.train.pldp import process
from plda_cli.train.pldp.sampler import MOST_LISTED, summary
from plda_cli.train.settings import METHODS, Settings
from tests.support import SAMPLE, corpus_of, planted

SIZES = [1, 2, 3, 5, 8, 12]
both_methods = pytest.mark.parametrize("method", METHODS)


@cache
def small():
    return planted([1, 3, 6], 2, documents=300)[0]


def counts_found(topics):
    """Topics with 2% of their group's tokens, by label name and then for the latent class."""
    groups = topics.layout.topic_groups
    found = np.bincount(groups, topics.tokens >= 0.02 * np.bincount(groups, topics.tokens)[groups])
    return found[[*np.argsort(topics.layout.labels), -1]]


def assert_same(one, other):
    assert one.layout.sizes.tolist() == other.layout.sizes.tolist()
    assert np.array_equal(one.counts.dense(), other.counts.dense())
    assert np.array_equal(one.alpha, other.alpha)
    assert one.beta == other.beta


@both_methods
@pytest.mark.parametrize(("seed", "words", "sharpness", "latent"), [(0, 400, 0.05, 2), (1, 3000, 0.01, 5)])
def test_planted_counts_are_recovered(method, seed, words, sharpness, latent):
    corpus, _ = planted(SIZES, latent, documents=1500, words=words, sharpness=sharpness, seed=seed)
    topics = train(corpus, Settings("pldp", method, random_seed=seed)).model.topics
    assert counts_found(topics) == pytest.approx([*SIZES, latent], abs=1)


@pytest.mark.parametrize("seed", [2, 3])
def test_copies_of_a_flat_topic_do_not_part_by_chance(seed):
    corpus, _ = planted(SIZES, 1, documents=3000, length=120, words=3000, sharpness=0.1, seed=seed)
    topics = train(corpus, Settings("pldp", "cvb0", random_seed=seed)).model.topics
    assert counts_found(topics) == pytest.approx([*SIZES, 1], abs=1)


@both_methods
def test_topics_grow_from_one(method):
    corpus, _ = planted([1, 4, 9], 2, documents=900, alpha=0.1)
    topics = train(corpus, Settings("pldp", method, 1, latent_topics=1)).model.topics
    assert counts_found(topics) == pytest.approx([1, 4, 9, 2], abs=1)


@both_methods
def test_clear_topics_are_found_far_beyond_the_allowance(method):
    corpus, _ = planted([], 40, documents=1200, words=2000, sharpness=0.01, alpha=0.05)
    trained = train(corpus, Settings("pldp", method))
    assert process.allowances(trained.sampler.problem).tolist() == [25]
    assert counts_found(trained.model.topics) == pytest.approx([40], abs=1)


@both_methods
def test_a_higher_concentration_gives_more_topics(method):
    corpus, _ = planted([15], 0, documents=500, words=200, sharpness=0.3, alpha=0.05)
    found = [
        train(corpus, Settings("pldp", method, latent_topics=0, concentration=each)) for each in (0.05, 1.0)
    ]
    assert found[0].model.layout.num_topics < found[1].model.layout.num_topics - 2


@pytest.mark.parametrize("threads", [1, 2])
def test_the_exact_chain_has_births_and_deaths_and_no_ceiling(threads):
    settings = Settings("pldp", "gibbs", 1, latent_topics=1, num_iterations=40, concentration=20)
    sampler = begin(small(), settings, threads)[1]
    assert sampler.search.done
    sampler.start()
    live = []
    run_sweeps(sampler, Run(last=40), lambda run: live.append(np.count_nonzero(sampler.engine.totals)))
    assert max(live) > 4 * 8
    assert min(np.diff(live)) < 0
    masses = np.bincount(sampler.layout.topic_groups, sampler.alpha)
    assert masses == pytest.approx(sampler.masses, rel=1e-4)


def test_cvb0_is_the_same_on_any_number_of_threads(monkeypatch):
    monkeypatch.setattr(cvb0, "WORK_PER_THREAD", 1)
    one, several = (train(small(), Settings("pldp", "cvb0"), threads=count) for count in (1, 3))
    assert several.sampler.problem.threads.count == 3
    assert_same(one.model.topics, several.model.topics)
    assert one.model.curve == several.model.curve


@both_methods
def test_a_saved_state_resumes_exactly_at_every_stage(method):
    settings, saved = Settings("pldp", method), {}
    sampler, whole = begin(small(), settings)[1], Run()

    def save(run):
        """Keeps the first and the last state of each stage, and one from among the final samples."""
        state = (
            {name: np.array(array) for name, array in sampler.state().items()},
            Run(run.curve[:], run.last),
        )
        stage = sampler.search.stage, run.last is None
        saved.setdefault(stage, state)
        if not run.finished:
            saved[*stage, "last"] = state

    sampler.start()
    run_sweeps(sampler, whole, save)
    (expected,) = sampler.results()
    assert len({key[0] for key in saved}) == 4
    for state, run in saved.values():
        resumed = begin(small(), settings)[1]
        resumed.restore(state)
        run_sweeps(resumed, run)
        assert run == whole
        assert_same(resumed.results()[0], expected)


@both_methods
@pytest.mark.parametrize("sweeps", [0, 1, 24, 50, None])
def test_results_have_no_negligible_topic_and_one_numbering(method, sweeps):
    trained = train(small(), Settings("pldp", method, num_iterations=sweeps, concentration=3))
    model, topics = trained.model, trained.model.topics
    assert sweeps in (None, len(model.curve))
    assert topics.tokens.min() > 3
    assert np.array_equal(topics.counts.dense().sum(axis=1), model.word_counts * COUNT_UNIT)
    shares = trained.sampler.document_shares(0, len(small())).dense()
    assert np.corrcoef(shares.T @ small().lengths, topics.tokens)[0, 1] > 0.9
    if method == "gibbs":
        words = trained.sampler.problem.corpus.words
        assert topics.counts.dense()[words, trained.sampler.token_topics()].all()


@both_methods
def test_given_priors_stay_and_alpha_is_each_labels_total(method):
    topics = train(small(), Settings("pldp", method, alpha=0.7, beta=0.05)).model.topics
    assert topics.beta == 0.05
    assert np.bincount(topics.layout.topic_groups, topics.alpha) == pytest.approx(0.7, rel=1e-4)
    refitted = train(
        small(), Settings("pldp", method, alpha=0.7, beta=0.05, optimize_interval=7)
    ).model.topics
    assert refitted.beta != 0.05
    assert np.ptp(np.bincount(refitted.layout.topic_groups, refitted.alpha)) > 0.5


@both_methods
@pytest.mark.parametrize("latent", [None, 0])
@pytest.mark.parametrize("concentration", [0.001, 1000])
@pytest.mark.parametrize(
    "rows",
    [[("a", "x")], [("a", "x y"), ("b", ""), ("", "y z"), ("", "")], [("a b c d", "x y z " * 9)] * 12],
    ids=["one token", "empty documents", "equal documents"],
)
def test_tiny_corpora_keep_a_topic_in_each_group(method, latent, concentration, rows):
    settings = Settings("pldp", method, latent_topics=latent, concentration=concentration)
    model = train(corpus_of(rows), settings).model
    assert model.layout.sizes[:-1].min() >= 1
    assert (model.layout.sizes[-1] == 0) == (latent == 0)
    assert model.topics.tokens.sum() == pytest.approx(model.word_counts.sum())
    assert np.isfinite([*model.curve, *model.topics.alpha]).all()


def test_the_summary_is_abridged_for_very_many_labels():
    labels = [f"l{number}" for number in range(MOST_LISTED + 5)]
    text = summary(Layout(labels, np.array([1] * (len(labels) - 1) + [7, 3])))
    assert f"topics: (latent) 3, {labels[-1]} 7, l0 1," in text
    assert text.endswith("and 5 more labels with at most 1 each")


def test_the_command_reports_the_topics_that_the_model_has(plda):
    options = "--type", "pldp", "--concentration", 2, "--latent-concentration", 0.5
    messages = plda("train", "-i", SAMPLE / "train.tsv", *options, "-o", "m").stderr
    names = [row.split("\t")[0] for row in plda("topics", "-m", "m").stdout.splitlines()[1:]]
    assert f"found {len(names)} topics" in messages
    for label in "garden", "(latent)":
        assert f"{label} {sum(name.startswith(label) for name in names)}" in messages
    refused = plda("train", "-i", SAMPLE / "train.tsv", "--concentration", 2, status=2)
    assert "--concentration is for --type pldp" in refused.stderr
