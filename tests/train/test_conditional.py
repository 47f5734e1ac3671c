"""Conditional LDA from corpus to probabilities."""

import json
from dataclasses import replace

import numpy as np
import pytest

from plda_cli.core.classifier import Classifier
from plda_cli.core.errors import PldaError
from plda_cli.evaluate.perplexity import perplexity
from plda_cli.formats.model import read_model, write_model
from plda_cli.infer.factory import answers_for, matcher_for
from plda_cli.train.checkpoint import Checkpoint
from plda_cli.train.fit import train
from plda_cli.train.settings import Settings
from tests.support import SAMPLE, corpus_of

METHODS = ["cvb0", "gibbs"]


def drawn(documents, classes=2, length=30, likeness=0.0, seed=0):
    """From the model with K = 2 and lambda = 1. With `likeness`, the classes' topics overlap."""
    topics = np.random.default_rng(0).dirichlet(np.full(120, 0.1), (classes + 1, 2))
    topics[:-1] = (1 - likeness) * topics[:-1] + likeness * topics[0]
    rng, rows = np.random.default_rng(seed + 1), []
    for number in range(documents):
        mixture = rng.dirichlet(np.full(4, 0.5)) @ np.concatenate(topics[[number % classes, -1]])
        rows.append((f"c{number % classes}", [f"w{word}" for word in rng.choice(120, length, p=mixture)]))
    return corpus_of(rows)


def settings_of(method="cvb0", sweeps=None, **specific):
    return Settings("conditional", method, topics_per_label=2, num_iterations=sweeps, **specific)


def probabilities(model, corpus):
    return answers_for(model, False).label_shares(matcher_for(model).match(corpus)).dense()[:, :-1]


def bytes_of(model, folder):
    write_model(model, str(folder / "model"))
    return (folder / "model").read_bytes()


@pytest.mark.parametrize("method", METHODS)
def test_at_lambda_1_it_is_plda(method):
    corpus, test = drawn(400, length=60), drawn(100, length=60, seed=1)
    common = {"method": method, "topics_per_label": 2, "alpha": 0.5, "beta": 0.05, "num_iterations": 300}
    plda = train(corpus, Settings("plda", latent_topics=2, **common)).model
    specific = {"lambdas": {"": 1.0}, "variant": "paper"}
    ours = train(corpus, Settings("conditional", **specific, **common)).model
    first, second = (
        model.topics.counts.dense() / model.topics.counts.column_sums() for model in (plda, ours)
    )
    distances = np.abs(first[:, :, None] - second[:, None]).sum(axis=0) / 2
    assert distances.min(axis=1).max() < 0.1
    np.testing.assert_array_equal(distances.argmin(axis=1) // 2, np.arange(6) // 2)
    assert perplexity(ours, test) == pytest.approx(perplexity(plda, test), rel=0.02)


@pytest.mark.parametrize("specific", [{}, {"variant": "paper"}, {"chains": 6}, {"learn_transform": True}])
@pytest.mark.parametrize("classes", [2, 3])
def test_probabilities_are_calibrated(classes, specific):
    training, test = (drawn(1200, classes, likeness=0.8, seed=seed) for seed in (0, 1))
    seeds = (1, 2, 3) if "variant" in specific else (1,)  # its single fits differ most
    models = [train(training, settings_of(random_seed=seed, **specific)).model for seed in seeds]
    shares = np.vstack([probabilities(model, test) for model in models])
    right = shares.argmax(axis=1) == np.tile(test.labels, len(seeds))
    assert 0.65 < right.mean() < 0.97
    assert shares.max(axis=1).mean() == pytest.approx(right.mean(), abs=0.04)
    np.testing.assert_allclose(shares.sum(axis=1), 1)


@pytest.mark.parametrize("method", METHODS)
def test_memorising_random_labels_earns_no_confidence(method):
    rng = np.random.default_rng(0)
    rows = [("ab"[n % 2], [f"w{word}" for word in rng.integers(0, 3000, 30)]) for n in range(500)]
    model = train(corpus_of(rows[:400]), settings_of(method)).model
    assert probabilities(model, corpus_of(rows[400:])).max(axis=1).mean() < 0.6


def test_copies_of_documents_earn_no_confidence():
    rng = np.random.default_rng(0)
    rows = [("ab"[n % 2], [f"w{word}" for word in rng.integers(0, 3000, 30)]) for n in range(300)]
    copies = [(label, rng.permutation(words)) for label, words in rows[:200] for _ in range(3)]
    model = train(corpus_of(copies), settings_of()).model
    assert probabilities(model, corpus_of(rows[200:])).max(axis=1).mean() < 0.6


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("specific", [{}, {"chains": 7, "learn_transform": True}])
def test_threads_and_checkpoints_leave_the_bytes_alone(method, specific, tmp_path):
    corpus, settings = drawn(60, 3, likeness=0.5), settings_of(method, 20, **specific)
    expected = bytes_of(train(corpus, settings, threads=1).model, tmp_path)
    assert bytes_of(train(corpus, settings, threads=3).model, tmp_path) == expected
    for stop in 3, 14, 17:  # at a search, at the calibration, and after it
        saver = Checkpoint(str(tmp_path / f"saved{stop}"))

        def watch(run, saver=saver, stop=stop):
            saver.stop_requested = len(run.curve) == stop

        with pytest.raises(PldaError, match="stopped after"):
            train(corpus, settings, checkpoint=saver, watch=watch)
        assert (
            bytes_of(train(corpus, settings, checkpoint=Checkpoint(saver.path)).model, tmp_path) == expected
        )


def test_a_learned_transform_is_column_stochastic_and_unrestricted():
    model = train(drawn(100, likeness=0.7), settings_of(learn_transform=True, chains=2)).model
    for topics in model.topics, *model.more_chains:
        transform = np.array(topics.details["transform"])
        assert transform.shape == (2, 6, 4)
        assert transform.min() > 0
        np.testing.assert_allclose(transform.sum(axis=1), 1, atol=1e-6)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("specific", [{}, {"learn_transform": True}, {"lambdas": {"": 0.0}}])
@pytest.mark.parametrize(
    "rows",
    [
        [("a", "x"), ("b", "y")],
        [("a", "x x"), ("a", "x z"), ("b", "y"), ("b", "y y"), ("c", ""), ("", "x")],
        [("a", "x " * 100_000), ("a", "x"), ("b", "y"), ("b", "y")],
    ],
)
def test_tiny_and_lopsided_corpora(rows, specific, method):
    model = train(corpus_of(rows), settings_of(method, 3, **specific)).model
    shares = probabilities(model, corpus_of([("", "x"), ("", "y"), ("", "unknown")]))
    np.testing.assert_allclose(shares.sum(axis=1), [1, 1, 0])
    assert shares[0, 0] >= shares[1, 0]


def test_training_shares_are_those_of_the_given_class(monkeypatch):
    monkeypatch.setattr("plda_cli.train.conditional.sampler.SHARES_AT_ONCE", 50)
    corpus = drawn(30, 3)
    trained = train(corpus, settings_of())
    ((_, _, shares),) = trained.document_shares()
    given = answers_for(trained.model, True).topic_shares(matcher_for(trained.model).match(corpus))
    np.testing.assert_allclose(shares.dense(), given.dense())
    assert not shares.dense()[0, 2:6].any()


@pytest.mark.parametrize(
    "change",
    [
        {"lambda": [0.5]},
        {"lambda": [2, 0]},
        {"calibration": None},
        {"token_scale": "x"},
        {"transform": [[1]]},
    ],
)
def test_altered_details_are_refused(change):
    model = train(drawn(20), settings_of(sweeps=2)).model
    with pytest.raises(PldaError, match="damaged"):
        Classifier(replace(model, topics=replace(model.topics, details=model.topics.details | change)))


def sample(folder, *classes):
    header, *lines = (SAMPLE / "train.tsv").read_text().splitlines(keepends=True)
    (folder / "in.tsv").write_text(header + "".join(line for line in lines if line.split("\t")[1] in classes))
    return "train", "--type", "conditional", "-i", "in.tsv", "-o", "model"


@pytest.mark.parametrize(("more", "rows"), [((), 4), (("travel",), 9)])
def test_the_grid_is_written_and_the_choice_is_told(plda, tmp_path, more, rows):
    options = (
        "--variant",
        "paper",
        "--lambda-steps",
        4,
        "--lambda",
        "garden=0.35",
        "--output-lambda-grid",
        "grid.jsonl",
    )
    told = plda(*sample(tmp_path, "cooking", "garden", "", *more), *options).stderr
    table = [json.loads(line) for line in (tmp_path / "grid.jsonl").read_text().splitlines()]
    best = max(row["log_likelihood"] for row in table)
    assert len(table) == rows
    assert all(row["log_likelihood"] == pytest.approx(best, abs=0.002) for row in table if row["chosen"])
    cooking = read_model(str(tmp_path / "model")).topics.details["lambda"][0]
    assert f"lambda: cooking {cooking:g}, garden 0.35" in told
    assert "15 documents with no label" in told


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (["--lambda", "1.5"], 2, "range"),
        (["--lambda-grid", "0.5,nan"], 2, "--lambda-grid"),
        (["--lambda", "0.5", "--lambda-steps", "4"], 2, "only one of"),
        (["--lambda", "gardn=0.5"], 1, "'gardn', which is not one of the classes"),
    ],
)
def test_wrong_options_are_refused(plda, tmp_path, options, status, message):
    assert message in plda(*sample(tmp_path, "cooking", "garden"), *options, status=status).stderr


def test_a_small_corpus_gets_no_two_topics_alike(plda, tmp_path):
    plda(*sample(tmp_path, "cooking", "garden", "travel"))
    counts = read_model(str(tmp_path / "model")).topics.counts.dense()
    tops = [set(column.argsort()[-10:]) for column in counts.T]
    assert max(len(one & other) for at, one in enumerate(tops) for other in tops[:at]) < 7
