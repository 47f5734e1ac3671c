"""What every model type and method promises."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from plda_cli.core.arrays import row_of_each
from plda_cli.core.errors import PldaError
from plda_cli.core.kinds import KINDS
from plda_cli.formats.model import read_model, write_model
from plda_cli.train.checkpoint import Checkpoint
from plda_cli.train.fit import begin, train
from plda_cli.train.loop import Run, run_sweeps
from plda_cli.train.settings import METHODS, Settings
from tests.support import corpus_of, planted

each_method = pytest.mark.parametrize("method", METHODS)
each_kind = pytest.mark.parametrize("kind", KINDS)


def small_corpus(kind, seed=0):
    """Each label has words of its own. The second document is empty."""
    rng = np.random.default_rng(seed)
    rows = []
    for number in range(60):
        labels = rng.choice(list("abc"), 1 if KINDS[kind].classifies else rng.integers(1, 3), replace=False)
        pools = rng.choice([*labels, "any"], 0 if number == 1 else 25)
        rows.append((labels.tolist(), [f"{pool}{rng.integers(6) + 6 * (number % 2)}" for pool in pools]))
    return corpus_of(rows)


def saved(trained, path):
    write_model(trained.model, path)
    return path.read_bytes()


@each_kind
@each_method
def test_the_seed_decides_the_bytes_and_loading_restores_them(kind, method, tmp_path):
    corpus, settings, path = small_corpus(kind), Settings(kind, method, num_iterations=30), tmp_path / "model"
    trained = train(corpus, settings)
    first = saved(trained, path)
    assert len(trained.model.curve) == 30
    assert saved(replace(trained, model=read_model(path)), path) == first
    assert saved(train(corpus, settings), path) == first
    other = train(corpus, replace(settings, random_seed=2)).model
    assert not np.array_equal(other.topics.counts.values, trained.model.topics.counts.values)


@pytest.mark.parametrize("kind", [kind for kind, can in KINDS.items() if can.uses_labels])
@each_method
def test_no_word_goes_to_a_label_that_its_document_lacks(kind, method):
    corpus = small_corpus(kind)
    trained = train(corpus, Settings(kind, method, num_iterations=30))
    model, layout = trained.model, trained.model.layout
    may_hold = np.column_stack([model.label_words.dense() > 0, np.ones(len(model.vocabulary), bool)])
    assert not model.topics.counts.dense()[~may_hold[:, layout.topic_groups]].any()

    ((ids, tokens, shares),) = trained.document_shares()
    assert (ids, tokens.tolist()) == (corpus.ids, corpus.lengths.tolist())
    np.testing.assert_allclose(shares.dense().sum(1)[tokens > 0], 1, atol=1e-6)
    assert np.isfinite(shares.values).all()
    carried = {
        *zip(row_of_each(corpus.label_offsets), np.take(corpus.label_names, corpus.labels), strict=True)
    }
    for row, topic in zip(*np.nonzero(shares.dense()), strict=True):
        group = layout.topic_groups[topic]
        assert group == layout.latent or (row, layout.labels[group]) in carried


@each_kind
@each_method
@pytest.mark.parametrize("stop_at", [3, 21, -2])
def test_a_resumed_run_gives_the_same_bytes(kind, method, stop_at, tmp_path):
    corpus, settings = small_corpus(kind), Settings(kind, method)
    watched = []  # more than the model's curve, if a search for sizes came first
    unbroken = train(corpus, settings, watch=watched.append)
    sweeps = len(watched)
    stop_at = min(stop_at, sweeps - 1) % sweeps
    checkpoint = Checkpoint(str(tmp_path / "state"))

    def interrupt(run):
        checkpoint.stop_requested = len(run.curve) == stop_at

    with pytest.raises(PldaError, match=f"stopped after sweep {stop_at};"):
        train(corpus, settings, checkpoint=checkpoint, watch=interrupt)
    seen = []
    resumed = train(
        corpus, settings, checkpoint=Checkpoint(checkpoint.path), watch=lambda run: seen.append(1)
    )
    assert len(seen) == sweeps - stop_at
    assert saved(resumed, tmp_path / "resumed") == saved(unbroken, tmp_path / "unbroken")


@pytest.mark.parametrize("kind", [kind for kind, can in KINDS.items() if not can.classifies])
@each_method
@given(
    rows=st.lists(
        st.tuples(
            st.sets(st.sampled_from("abcde")).map(sorted), st.lists(st.sampled_from("uvwxyz"), max_size=9)
        ),
        max_size=6,
    ),
    sweeps=st.integers(0, 12),
    unlabeled=st.sampled_from(["latent", "all"]),
)
def test_any_small_corpus_keeps_all_its_tokens(kind, method, rows, sweeps, unlabeled):
    corpus = corpus_of([("a", "u"), *rows])
    model = train(
        corpus,
        Settings(
            kind, method, num_iterations=sweeps, **({"unlabeled": unlabeled} if KINDS[kind].suggests else {})
        ),
    ).model
    np.testing.assert_allclose(model.topics.counts.dense().sum(1) / 1000, model.word_counts, atol=0.01)
    assert np.isfinite([*model.curve, *model.topics.alpha, model.topics.beta]).all()


@each_method
def test_planted_topics_are_recovered(method):
    corpus, topics = planted([2, 3, 4], 2, documents=900)
    settings = Settings(method=method, label_topics={"l0": 2, "l1": 3, "l2": 4}, latent_topics=2)
    model = train(corpus, settings).model
    found = model.topics.counts.dense().T / model.topics.tokens[:, None] / 1000
    columns = [int(word[1:]) for word in model.vocabulary]
    for group, true in enumerate(topics.values()):
        own = found[model.layout.topic_groups == group]
        distances = np.abs(true[:, None, columns] - own).sum(2) / 2
        assert distances[linear_sum_assignment(distances)].max() < 0.2


@each_method
def test_with_only_the_latent_class_it_is_lda(method):
    labelled = small_corpus("plda")
    rows = [
        ("", np.take(labelled.vocabulary, words))
        for words in np.split(labelled.words, labelled.word_offsets[1:-1])
    ]
    corpus = corpus_of([*rows, ("unused", "")])
    fixed = Settings(method=method, alpha=0.1, beta=0.01, num_iterations=20)
    counts = []
    for sizes in (
        {"kind": "lda", "num_topics": 5},
        {"topics_per_label": 4, "latent_topics": 5, "unlabeled": "latent"},
    ):
        _, sampler = begin(corpus, replace(fixed, **sizes))
        if method == "gibbs":  # its own start depends on how many topics there are in all
            sampler.start_from(sampler.layout.num_topics - 1 - corpus.words % 5)
        else:
            sampler.start()
        run_sweeps(sampler, Run(last=20))
        counts.append(sampler.results()[0].counts.dense()[:, -5:])
    assert np.array_equal(*counts)


@each_method
def test_with_one_topic_per_label_and_none_latent_it_is_labeled_lda(method):
    corpus, settings = small_corpus("plda"), Settings(method=method, num_iterations=20)
    labeled = train(corpus, replace(settings, kind="labeled-lda")).model
    plda = train(corpus, replace(settings, topics_per_label=1, latent_topics=0)).model
    assert np.array_equal(plda.topics.counts.dense(), labeled.topics.counts.dense())


@each_method
def test_with_one_label_per_document_too_it_is_naive_bayes(method):
    corpus = small_corpus("conditional")
    model = train(corpus, Settings("labeled-lda", method)).model
    counts = np.zeros((len(corpus.vocabulary), 3), int)
    classes = np.argsort(np.argsort(corpus.label_names))[corpus.labels]
    np.add.at(counts, (corpus.words, np.repeat(classes, corpus.lengths)), 1)
    assert np.array_equal(model.topics.counts.dense(), 1000 * counts)


@each_method
@pytest.mark.parametrize(
    ("options", "fitted"),
    [
        ({}, (True, True)),
        ({"alpha": 0.1}, (False, True)),
        ({"beta": 0.01}, (True, False)),
        ({"optimize_interval": 0}, (False, False)),
        ({"alpha": 0.1, "beta": 0.01, "optimize_interval": 7}, (True, True)),
    ],
)
def test_given_priors_stay_fixed_unless_asked(method, options, fitted):
    topics = train(small_corpus("plda"), Settings(method=method, num_iterations=60, **options)).model.topics
    assert (not np.allclose(topics.alpha, 0.1), topics.beta != 0.01) == fitted


@each_method
def test_extreme_shapes(method):
    settings = Settings(method=method, num_iterations=2)
    one_word = train(corpus_of([("a", "word")]), replace(settings, num_iterations=None)).model
    assert one_word.topics.tokens.sum() == pytest.approx(1)

    long = corpus_of([("a", "u v w x y"), ("b", "u z")])
    words = np.concatenate([np.arange(5_000_000, dtype=np.int32) % 5, long.words[5:]])
    long = replace(long, words=words, word_offsets=np.array([0, 5_000_000, 5_000_002]))
    assert train(long, settings).model.topics.tokens.sum() == pytest.approx(5_000_002)

    many = train(corpus_of([(f"l{n}", f"common w{n % 97}") for n in range(100_000)]), settings).model
    by_label = np.bincount(many.layout.topic_groups, many.topics.tokens)
    assert by_label.sum() == pytest.approx(200_000)
    assert by_label[:-1].max() <= 2.01
