"""PLDA with sizes left to the data: what they follow, and that given ones stay."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from plda_cli.core.cluster import Cluster
from plda_cli.core.threads import Threads
from plda_cli.train.cvb0 import engine, sample
from plda_cli.train.fit import train
from plda_cli.train.pldp import process
from plda_cli.train.pldp.tidying import tidying_move
from plda_cli.train.prepare import prepare
from plda_cli.train.settings import METHODS, Settings
from tests.models import model_of
from tests.support import corpus_of, planted

TOPICS_ONLY = Settings(suggester=False)


@cache
def uneven():
    return planted([1, 4, 9], 2, documents=1500, words=500)[0]


def fitted(corpus, **settings):
    return train(corpus, replace(TOPICS_ONLY, **settings)).model


def problem_of(labels, **settings):
    """`labels` maps each to its documents, their length, and the words that they are drawn from."""
    rng = np.random.default_rng(0)
    rows = [
        (label, [f"w{word}" for word in rng.integers(words, size=length)])
        for label, (documents, length, words) in labels.items()
        for _ in range(documents)
    ]
    return prepare(corpus_of(rows), replace(TOPICS_ONLY, **settings), Threads(1), Cluster()).problem


@pytest.mark.parametrize("kind", ["plda", "pldp"])
def test_the_most_topics_follow_amount_variety_and_length(kind):
    labels = {
        "large": (1500, 100, 5000),
        "middling": (150, 100, 5000),
        "narrow": (1500, 100, 500),
        "short": (10_000, 5, 5000),
        "tiny": (3, 100, 5000),
    }
    problem = problem_of(labels, kind=kind)
    sizes = process.allowances(problem) if kind == "pldp" else problem.layout.sizes
    large, middling, narrow, short, tiny, _ = sizes
    assert large >= 18
    assert large > 1.5 * middling > 1.5 * max(narrow, short)
    assert tiny == 1


def test_the_latent_class_is_large_where_labels_are_small_and_small_for_short_texts():
    many, few, short = (
        problem_of({f"l{number}": shape for number in range(labels)}).layout.sizes[-1]
        for labels, shape in [(300, (4, 100, 5000)), (2, (600, 100, 5000)), (2, (6000, 5, 5000))]
    )
    assert many > few > 4 >= short


@pytest.mark.parametrize("method", METHODS)
def test_topics_that_the_text_lacks_are_merged_away(method):
    assert fitted(uneven(), method=method).layout.sizes == pytest.approx([1, 4, 9, 2], abs=1)


def test_given_priors_do_not_change_the_sizes():
    topics = fitted(uneven(), alpha=0.05, beta=0.001).topics
    assert topics.layout.sizes.tolist() == fitted(uneven()).layout.sizes.tolist()
    assert (set(topics.alpha), topics.beta) == ({0.05}, 0.001)


@pytest.mark.parametrize("chains", [1, 2])
@pytest.mark.parametrize(
    ("given", "exact"),
    [
        ({"topics_per_label": 11}, {0: 11, 1: 11, 2: 11}),
        ({"latent_topics": 13}, {3: 13}),
        ({"latent_topics": 1}, {3: 1}),
        ({"latent_topics": 0}, {3: 0}),
        ({"label_topics": {"l0": 7, "l2": 2}}, {0: 7, 2: 2}),
    ],
    ids=str,
)
def test_given_sizes_stay_exact_while_the_others_are_found(given, exact, chains):
    sizes = fitted(uneven(), chains=chains, **given).layout.sizes
    start = prepare(uneven(), replace(TOPICS_ONLY, **given), Threads(1), Cluster()).problem.layout.sizes
    assert {group: sizes[group] for group in exact} == exact
    assert sizes.sum() < start.sum()


@pytest.mark.parametrize("sweeps", [0, 10])
def test_a_run_too_short_to_part_the_topics_does_not_merge_them(sweeps):
    assert fitted(uneven(), num_iterations=sweeps).layout.sizes.min() > 8


def test_no_ghost_and_no_copy_among_labels_of_all_sizes():
    corpus = planted([3] * 40, 3, documents=500, length=40, words=600)[0]
    topics = fitted(corpus).topics
    layout, tops = topics.layout, np.argsort(-topics.counts.dense(), axis=0)[:10].T
    assert layout.sizes[:-1].max() > 1
    assert topics.tokens[layout.sizes[layout.topic_groups] > 1].min() >= 20
    for group in np.split(tops, layout.offsets[1:-1]):
        assert all(len({*one} & {*other}) < 7 for at, one in enumerate(group) for other in group[:at])


def test_tidying_merges_copies_and_drops_ghosts_in_free_groups_only():
    one, other = np.zeros((2, 60))
    one[:20], other[30:50] = np.arange(120, 100, -1), np.arange(120, 100, -1)
    model = model_of(np.array([one, other, one, other[::-1] / 200] * 2).T, [4, 4])
    move = tidying_move(model.topics, model.word_counts, np.array([True, False]))
    assert move.first.tolist() == [0, 1, 0, -1, 2, 3, 4, 5]


def test_tidying_drops_a_topic_of_too_few_tokens_unless_it_is_its_groups_largest():
    model = model_of(np.diag([2000, 300, 300, 250]), [2, 2])
    free = np.array([True, True])
    assert tidying_move(model.topics, model.word_counts, free).changes_nothing
    assert tidying_move(model.topics, model.word_counts, free, 400).first.tolist() == [0, -1, 1, -1]


def test_topics_that_share_only_stop_words_are_no_copies():
    counts = np.zeros((50, 2))
    counts[:10], counts[10:30, 0], counts[30:, 1] = 1000, 100, 100
    model = model_of(counts, [2])
    assert tidying_move(model.topics, model.word_counts, np.array([True])).changes_nothing


@pytest.mark.parametrize("settings", [{}, {"kind": "pldp"}, {"chains": 2}], ids=str)
def test_a_large_corpus_is_searched_on_a_sample_with_the_same_result_on_any_threads(monkeypatch, settings):
    monkeypatch.setattr(sample, "FEWEST_TOKENS", 0)
    monkeypatch.setattr(sample, "TOKENS_PER_TOPIC", 1200)
    monkeypatch.setattr(sample, "LARGEST_PART", 0.9)
    monkeypatch.setattr(engine, "WORK_PER_THREAD", 1)
    settings, watched = replace(TOPICS_ONLY, **settings), []
    one = train(uneven(), settings, threads=1, watch=watched.append).model
    several = train(uneven(), settings, threads=3).model
    assert len(watched) > len(one.curve) + 30
    assert one.layout.sizes == pytest.approx([1, 4, 9, 2], abs=2)
    assert np.array_equal(one.topics.counts.dense(), several.topics.counts.dense())
