"""What every Gibbs sampler promises, whatever the shape of the corpus."""

import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from plda_cli.core.arrays import offsets_of, row_of_each
from plda_cli.core.cluster import Cluster
from plda_cli.core.corpus import Corpus
from plda_cli.core.errors import PldaError
from plda_cli.core.model import COUNT_UNIT
from plda_cli.core.threads import Threads
from plda_cli.train import gibbs, table
from plda_cli.train.assignments import counts_of
from plda_cli.train.gibbs.dense import DenseGibbs
from plda_cli.train.gibbs.sparse import SparseGibbs
from plda_cli.train.loop import Run, run_sweeps
from plda_cli.train.prepare import prepare
from plda_cli.train.settings import Settings
from tests.support import ROOT, corpus_of, planted

both = pytest.mark.parametrize("kind", [DenseGibbs, SparseGibbs])


def problem_of(corpus, threads=1, **settings):
    return prepare(
        corpus, Settings(method="gibbs", suggester=False, **settings), Threads(threads), Cluster()
    ).problem


def trained(kind, problem, sweeps):
    sampler, run = kind(problem), Run(last=sweeps)
    sampler.start()
    run_sweeps(sampler, run)
    return sampler, run


def random_corpus(label_counts, labels, length=60, words=150):
    rng = np.random.default_rng(0)
    return corpus_of(
        (
            [f"l{label}" for label in rng.choice(labels, count, replace=False)],
            [f"w{word}" for word in rng.zipf(1.3, rng.integers(length)) % words],
        )
        for count in label_counts
    )


MIXED = {"l0": 1, "l1": 5, "l2": 8, "l3": 13, "l4": 100, "l5": 2}
SHAPES = {
    "mixed sizes": ([0, 1, 2, 3, 6] * 20, 6, {"label_topics": MIXED, "latent_topics": 3}),
    "narrow and wide": ([0, 3, 9, 200] * 10, 200, {"label_topics": MIXED, "topics_per_label": 2}),
    "labeled": ([0, 1, 1, 2, 3] * 20, 6, {"kind": "labeled-lda"}),
    "many labels": ([1, 5, 200] * 10, 200, {"kind": "labeled-lda"}),
    "lda": ([0] * 80, 1, {"kind": "lda", "num_topics": 21}),
    "one topic": ([0] * 20, 1, {"kind": "lda", "num_topics": 1}),
    "least priors": ([1, 2] * 30, 6, {"alpha": 1e-6, "beta": 1e-6}),
    "greatest priors": ([1, 2] * 30, 6, {"alpha": 1e6, "beta": 1e6}),
}


def shaped(shape, threads=1, repeats=1):
    label_counts, labels, settings = SHAPES[shape]
    return problem_of(random_corpus(label_counts * repeats, labels), threads, **settings)


def recount(sampler):
    counts = np.zeros((sampler.problem.vocabulary_size, sampler.layout.num_topics), np.int64)
    np.add.at(counts, (sampler.problem.corpus.words, sampler.token_topics()), 1)
    return counts


def check_consistent(sampler):
    problem, layout, corpus = sampler.problem, sampler.layout, sampler.problem.corpus
    may_use = np.zeros((len(corpus), layout.latent + 1), bool)
    may_use[row_of_each(corpus.label_offsets), corpus.labels] = may_use[:, layout.latent] = True
    documents, topics = row_of_each(corpus.word_offsets), sampler.token_topics()
    assert may_use[documents, layout.topic_groups[topics]].all()
    counts = recount(sampler)
    assert np.array_equal(sampler.totals, counts.sum(0))
    assert np.array_equal(counts_of(problem, topics).dense(), counts * COUNT_UNIT)
    histogram = np.bincount(counts.clip(max=1023).ravel(), minlength=1024)
    assert np.array_equal(sampler.word_statistics()[0][1:], histogram[1:])
    if isinstance(sampler, DenseGibbs):
        assert sampler.counts.sum() == problem.tokens
        held = table.model_counts(problem, layout, sampler.cells, sampler.counts)
        assert np.array_equal(held.dense(), counts * COUNT_UNIT)
    by_document = np.zeros((len(corpus), layout.num_topics))
    np.add.at(by_document, (documents, topics), 1)
    assert np.array_equal(
        sampler.document_counts(0, len(corpus)), by_document[may_use[:, layout.topic_groups]]
    )


@both
@pytest.mark.parametrize("shape", SHAPES)
def test_counts_match_the_tokens_topics_and_respect_the_labels(kind, shape):
    sampler, run = trained(kind, shaped(shape), 12)
    check_consistent(sampler)
    assert np.isfinite(run.curve).all()
    assert max(run.curve) < 0


@both
@pytest.mark.parametrize("shape", ["mixed sizes", "labeled", "narrow and wide"])
def test_the_model_is_the_mean_of_late_samples(kind, shape):
    sampler, samples = kind(shaped(shape)), []
    sampler.start()
    for number in range(1, 22):
        sampler.sweep(number, 21)
        if number in sampler.sampled_sweeps(21):
            samples.append(recount(sampler))
    counts = sampler.results()[0].counts
    assert len(samples) > 3
    assert np.abs(counts.dense() - np.mean(samples, 0) * COUNT_UNIT).max() <= 1
    assert np.array_equal(counts.dense().sum(1), sampler.problem.frequencies.tokens * COUNT_UNIT)
    assert (np.diff(row_of_each(counts.offsets).astype(np.int64) << 32 | counts.columns) > 0).all()
    assert counts.values.min() > 0


@both
@pytest.mark.parametrize("shape", ["mixed sizes", "labeled"])
@pytest.mark.parametrize("pause", [3, 10, 22])
def test_a_restored_chain_goes_on_exactly(kind, shape, pause):
    whole, run, saved = kind(shaped(shape)), Run(last=25), {}

    def save(run):
        if len(run.curve) == pause:
            saved.update({name: np.array(array) for name, array in whole.state().items()})

    whole.start()
    run_sweeps(whole, run, save)
    resumed, rest = kind(shaped(shape)), Run(run.curve[:pause], 25)
    resumed.restore(saved)
    run_sweeps(resumed, rest)
    assert rest.curve == run.curve
    assert np.array_equal(resumed.topics, whole.topics)
    assert np.array_equal(resumed.results()[0].counts.dense(), whole.results()[0].counts.dense())


@both
def test_a_chain_starts_only_from_topics_that_fit(kind):
    sampler = kind(problem_of(corpus_of([("a", "x y"), ("b", "x")]), topics_per_label=1, latent_topics=1))
    for topics, message in [
        ([0, 0], "each of 3 tokens"),
        ([0.0, 0, 1], "each of 3 tokens"),
        ([0, 3, 1], "outside 0 to 2"),
        ([0, -1, 1], "outside 0 to 2"),
        ([0, 2, 0], "'d1' a label that it lacks"),
    ]:
        with pytest.raises(PldaError, match=message):
            sampler.start_from(np.array(topics))
    sampler.start_from(np.array([0, 2, 1]))
    assert (sampler.results()[0].counts.dense() / COUNT_UNIT).tolist() == [[1, 1, 0], [0, 0, 1]]


@both
def test_planted_topics_are_found_with_default_settings(kind):
    corpus, truth = planted([2, 3, 2], 2)
    problem = problem_of(corpus, label_topics={"l0": 2, "l1": 3, "l2": 2}, latent_topics=2)
    sampler, run = trained(kind, problem, None)
    assert len(run.curve) < 1500
    found = sampler.results()[0].counts.dense().T
    found = found / found.sum(1, keepdims=True)
    words = [int(word[1:]) for word in problem.corpus.vocabulary]
    for group, name in enumerate([*problem.layout.labels, None]):
        own = found[problem.layout.topic_groups == group]
        distances = np.abs(truth[name][:, None, words] - own).sum(2) / 2
        assert distances.min(1).max() < 0.1


@both
@pytest.mark.parametrize("shape", ["mixed sizes", "narrow and wide"])
def test_threads_are_repeatable_and_as_good_as_one(kind, shape):
    repeats = 20 if shape == "mixed sizes" else 50
    (one, alone), (three, run), (again, _) = (trained(kind, shaped(shape, n, repeats), 6) for n in (1, 3, 3))
    check_consistent(three)
    assert np.array_equal(three.topics, again.topics)
    assert not np.array_equal(three.topics, one.topics)
    assert run.curve == pytest.approx(alone.curve, abs=0.02)


def outcomes():
    runs = [trained(kind, shaped(shape), 12) for kind in (DenseGibbs, SparseGibbs) for shape in SHAPES]
    return repr([(sampler.topics.tolist(), run.curve) for sampler, run in runs])


def test_the_baseline_build_gives_the_same_bits():
    done = subprocess.run(
        [sys.executable, "-c", "from tests.train.test_gibbs import outcomes; print(outcomes(), end='')"],
        env=os.environ | {"PLDA_KERNELS": "baseline"},
        cwd=ROOT,
        capture_output=True,
        text=True,
        check=True,
    )
    same = done.stdout == outcomes()  # a failure need not print both
    assert same


def test_the_seed_decides_the_chain():
    corpus = random_corpus([1] * 30, 3)
    one, two, same = (trained(DenseGibbs, problem_of(corpus, random_seed=s), 2)[0].topics for s in (1, 2, 1))
    assert np.array_equal(one, same)
    assert not np.array_equal(one, two)


@both
def test_only_a_fresh_chain_warms_up(kind):
    problem = problem_of(random_corpus([1] * 30, 3), beta=0.01, num_iterations=20)
    fresh, given = kind(problem), kind(problem)
    fresh.start()
    given.start_from(fresh.token_topics())
    betas = [fresh.beta_of(number) for number in range(1, 21)]
    assert betas[:10] == sorted(set(betas), reverse=True)
    assert betas[9:] == [0.01] * 11
    assert min(fresh.sampled_sweeps(20)) > fresh.warm_up
    assert given.beta_of(1) == 0.01


def test_damaged_samples_in_a_saved_state_are_refused():
    sampler, _ = trained(SparseGibbs, shaped("lda"), 6)
    state = sampler.state()
    for name, values in [
        ("kept_topics", state["kept_topics"] + 21),
        ("kept_topics", state["kept_topics"] * 0),
        ("kept_tokens", state["kept_tokens"][1:]),
        ("kept_offsets", state["kept_offsets"][::-1]),
    ]:
        with pytest.raises(PldaError, match="damaged"):
            SparseGibbs(sampler.problem).restore(state | {name: values})


def long_document(tokens):
    words = np.random.default_rng(0).integers(50, size=tokens, dtype=np.int32)
    return replace(corpus_of([("a", map(str, range(50)))]), words=words, word_offsets=offsets_of([tokens]))


@both
def test_a_document_of_five_million_tokens(kind):
    sampler, run = trained(kind, problem_of(long_document(5_000_000)), 1)
    assert np.array_equal(sampler.totals, np.bincount(sampler.topics))
    assert run.curve[0] == pytest.approx(-np.log(50), abs=0.001)


@both
def test_a_hundred_thousand_labels(kind):
    count = 100_000
    names = [f"l{number}" for number in range(count)]
    words = np.tile(np.array([0, 1], np.int32), count + 1)
    labels = np.tile(np.arange(count, dtype=np.int32), 2)  # the last document has them all
    ends = offsets_of([2] * (count + 1)), offsets_of([1] * count + [count])
    corpus = Corpus([*names, "all"], ["x", "y"], words, ends[0], names, labels, ends[1])
    sampler, _ = trained(kind, problem_of(corpus, topics_per_label=2, latent_topics=1), 2)
    groups = sampler.layout.topic_groups[sampler.topics[:-2]]
    own = np.repeat(sampler.problem.corpus.labels[:count], 2)
    assert ((groups == own) | (groups == count)).all()
    assert np.array_equal(sampler.results()[0].tokens, sampler.totals)


def test_the_sampler_is_chosen_by_the_open_topics():
    def chosen(corpus, **settings):
        return type(gibbs.make_sampler(problem_of(corpus, **settings), "gibbs"))

    few_labels, many_labels = random_corpus([1] * 300, 200), random_corpus([100] * 30, 200)
    assert chosen(few_labels, topics_per_label=8) is DenseGibbs
    assert chosen(many_labels, topics_per_label=8) is SparseGibbs
    assert chosen(many_labels, kind="labeled-lda") is SparseGibbs
    assert chosen(few_labels, latent_topics=1000) is SparseGibbs
    assert chosen(long_document(70_000), latent_topics=40_000) is DenseGibbs  # too large for a list's entries


@both
def test_a_start_from_cvb0_is_far_ahead_and_keeps_the_given_priors(kind):
    corpus, _ = planted([], 40, documents=800, words=1000, alpha=0.05)
    options = {"kind": "lda", "num_topics": 40, "alpha": 0.2, "beta": 0.01}
    _, plain = trained(kind, problem_of(corpus, **options), 3)
    sampler, ahead = trained(kind, problem_of(corpus, **options, cvb0_start=40), 3)
    assert ahead.curve[-1] > plain.curve[-1] + 0.3
    assert (set(sampler.alpha), sampler.beta) == ({0.2}, 0.01)


@both
@pytest.mark.parametrize("model", ["plda", "labeled-lda"])
def test_a_start_from_cvb0_keeps_to_each_documents_labels(kind, model):
    corpus = random_corpus([0, 1, 2, 5] * 10, 8)
    problem = problem_of(corpus, kind=model, cvb0_start=5)
    sampler = kind(problem)
    sampler.start()
    groups = problem.layout.topic_groups[sampler.topics]
    carried = {*zip(row_of_each(problem.corpus.label_offsets), problem.corpus.labels, strict=True)}
    used = {*zip(row_of_each(problem.corpus.word_offsets), groups, strict=True)}
    assert {pair for pair in used if pair[1] != problem.layout.latent} <= carried
    assert len(used) > len(problem.corpus)
