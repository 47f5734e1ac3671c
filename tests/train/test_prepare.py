import logging

import pytest

from plda_cli.core.errors import PldaError
from plda_cli.train import memory
from plda_cli.train.fit import train
from plda_cli.train.settings import Settings
from tests.support import corpus_of

CORPUS = corpus_of(
    [
        ("sea food", "fish salt boats"),
        ("sea", "boat boats salt waves"),
        ("food", "salt bread"),
        ("rare", "salt bread"),
        ("", "salt library"),
    ]
)


def model(corpus=CORPUS, **options):
    return train(corpus, Settings(num_iterations=3, **options)).model


def test_nothing_is_pruned_by_default():
    plain = model()
    assert plain.vocabulary == CORPUS.vocabulary
    assert plain.layout.labels == ["food", "rare", "sea"]
    assert plain.label_documents.tolist() == [2, 1, 2]
    assert plain.label_words.dense()[plain.vocabulary.index("salt")].tolist() == [2, 1, 2]


def test_pruning_words(caplog):
    with caplog.at_level(logging.INFO, "plda"):
        pruned = model(min_doc_freq=2, max_doc_share=0.9)
    assert pruned.vocabulary == ["boats", "bread"]
    assert "min_doc_freq removed 4 words (4 tokens)" in caplog.text
    assert "max_doc_share removed 1 word (5 tokens)" in caplog.text


def test_a_share_exactly_at_the_limit_stays():
    corpus = corpus_of([("a", "edge other")] * 29 + [("a", "rest")] * 71)
    assert model(corpus, max_doc_share=0.29).vocabulary == ["edge", "other"]


def test_stems_are_shown_as_their_commonest_word():
    stemmed = model(stem="english")
    boat = stemmed.vocabulary.index("boat")
    assert (stemmed.shown_words[boat], stemmed.word_counts[boat]) == ("boats", 3)


def test_pruning_labels_and_sizing_them():
    assert model(min_label_freq=2).layout.labels == ["food", "sea"]
    assert model(keep_labels=["rare", "sea"]).layout.labels == ["rare", "sea"]
    assert model(label_topics={"rare": 1}, topics_per_label=3).layout.sizes.tolist()[:3] == [3, 1, 3]


def groups_with(trained, word):
    counts = trained.topics.counts.dense()[trained.vocabulary.index(word)]
    return {trained.layout.group_names[group] for group in trained.layout.topic_groups[counts > 0]}


def test_unlabelled_documents_follow_the_rule(caplog):
    assert groups_with(model(unlabeled="latent"), "library") == {"(latent)"}
    opened = model(unlabeled="all")
    assert groups_with(opened, "library") == {"food", "rare", "sea", "(latent)"}
    assert opened.label_documents.tolist() == [2, 1, 2]
    with caplog.at_level(logging.INFO, "plda"):
        assert "library" not in model(latent_topics=0, unlabeled="latent").vocabulary
    assert "no token" not in caplog.text
    assert "left out of training: 1 document" in caplog.text


@pytest.mark.parametrize(
    ("corpus", "options", "message"),
    [
        (corpus_of([]), {}, "no documents"),
        (corpus_of([("", "some words")]), {}, "Use LDA"),
        (corpus_of([("a", "")]), {}, "no document to train on has a token"),
        (corpus_of([("(latent)", "word")]), {}, "no label may be called"),
        (CORPUS, {"keep_labels": ["sea", "see"]}, "keep_labels names labels that no document has: 'see'"),
        (CORPUS, {"label_topics": {"fod": 2}}, "label_topics .* 'fod'"),
        (CORPUS, {"min_label_freq": 9}, "leave no label"),
        (CORPUS, {"min_doc_freq": 9}, "pruning left no word"),
        (CORPUS, {"kind": "conditional"}, "'d0' has several labels"),
        (corpus_of([(f"l{n}", "word") for n in range(100)]), {"topics_per_label": 50_000}, "the limit is"),
    ],
)
def test_refusals(corpus, options, message):
    with pytest.raises(PldaError, match=message):
        model(corpus, **options)


def test_memory_is_estimated_before_it_is_taken(monkeypatch):
    monkeypatch.setattr(memory, "available_memory", lambda: 2**28)
    corpus = corpus_of([("", [f"w{word}" for word in range(3000)])] * 10)
    with pytest.raises(PldaError, match=r"needs about \d+\.\d GiB .* 0\.2 GiB is free.*method='gibbs'"):
        model(corpus, kind="lda", num_topics=20_000, method="cvb0")


def test_available_memory_is_plausible():
    import psutil

    assert 0 < memory.available_memory() <= psutil.virtual_memory().total


@pytest.mark.parametrize(
    ("labels", "options"), [(2, {}), (100, {"kind": "labeled-lda"}), (1, {"kind": "lda", "num_topics": 300})]
)
def test_the_default_method_is_cvb0_however_many_topics_are_open(labels, options):
    corpus = corpus_of([([f"l{label}" for label in range(labels)], "some words")])
    assert model(corpus, **options).settings["method"] == "cvb0"


def test_named_labels_match_in_any_case():
    layout = model(keep_labels=["Sea", "FOOD"], label_topics={"SEA": 5}).layout
    assert (layout.labels, layout.sizes[1]) == (["food", "sea"], 5)
