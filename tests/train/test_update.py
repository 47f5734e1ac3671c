"""Training from an earlier model: what it keeps, what it takes in, and what it refuses."""

import logging
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from click.testing import CliRunner

from plda_cli.cli.main import plda as main
from plda_cli.core.errors import PldaError
from plda_cli.core.likeness import match_models
from plda_cli.formats.model import read_model, write_model
from plda_cli.train.checkpoint import Checkpoint
from plda_cli.train.fit import train
from plda_cli.train.settings import METHODS, Settings
from plda_cli.train.update import settings_for_update
from tests.support import ROOT, SAMPLE, corpus_of, planted

FIXTURES = ROOT / "tests" / "fixtures"


@cache
def rows():
    corpus = planted([2, 3, 4], 2, documents=600)[0]
    labels = np.split(np.take(corpus.label_names, corpus.labels), corpus.label_offsets[1:-1])
    words = np.split(np.take(corpus.vocabulary, corpus.words), corpus.word_offsets[1:-1])
    return [(own.tolist(), text.tolist()) for own, text in zip(labels, words, strict=True)]


def first_fit(**settings):
    return train(corpus_of(rows()[:500]), Settings(suggester=False, **settings)).model


def updated(model, documents, checkpoint=None, watch=lambda run: None, **given):
    settings = settings_for_update(model, {"suggester": False, "random_seed": 9} | given)
    return train(corpus_of(documents), settings, input_model=model, checkpoint=checkpoint, watch=watch).model


def partner_names(old, new):
    names = [*new.layout.topic_names, None]
    return [names[partner] for partner in match_models(old, new, least=0.6).partners]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("kind", ["plda", "pldp", "lda", "labeled-lda"])
def test_topics_keep_their_numbers_though_words_and_labels_are_numbered_anew(kind, method):
    old = first_fit(kind=kind, **{"num_topics": 11} if kind == "lda" else {})
    novel = [("a-new-label", [f"novel{n % 2}.{(n + k) % 9}" for k in range(40)]) for n in range(60)]
    new = updated(old, novel * (kind != "lda") + rows()[::-1], method=method)
    assert partner_names(old, new) == old.layout.topic_names
    if kind != "lda":
        assert new.layout.labels[0] == "a-new-label"
        counts = new.topics.counts.dense()[new.vocabulary.index("novel0.0")]
        assert counts[: new.layout.sizes[0]].sum() > 0.9 * counts.sum()


def test_chains_give_an_update_stability_and_leave_its_numbers():
    old = first_fit()
    new = updated(old, rows(), chains=3)
    assert partner_names(old, new) == old.layout.topic_names
    assert new.topics.stability.mean() > 0.8


def test_a_label_whose_topics_were_all_empty_keeps_them():
    documents = [*rows(), ("silent", "")]
    old = train(corpus_of(documents), Settings(topics_per_label=3, suggester=False)).model
    assert updated(replace(old, settings={}), documents).layout.topic_names == old.layout.topic_names


def test_a_size_may_grow_but_not_shrink():
    old = first_fit(topics_per_label=2, latent_topics=2)
    new = updated(old, rows(), label_topics={"l2": 4})
    assert new.layout.sizes.tolist() == [2, 2, 4, 2]
    assert new.topics.tokens.min() > 500
    with pytest.raises(PldaError, match="'l0' has 2 topics in input_model, and an update cannot leave it 1"):
        updated(old, rows(), topics_per_label=1)


def test_settings_are_inherited_unless_given_or_of_one_run():
    old = first_fit(min_doc_freq=3, beta=0.05, num_iterations=3, method="gibbs")
    expected = Settings(min_doc_freq=3, beta=0.02)
    assert settings_for_update(old, {"beta": 0.02}) == expected


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"kind": "lda"}, "is of type plda"),
        ({"stem": "english"}, "trained with no stem"),
        ({"method": "gibbs", "cvb0_start": 5}, "leave out cvb0_start"),
    ],
)
def test_what_cannot_go_on_from_the_model_is_refused(given, message):
    with pytest.raises(PldaError, match=message):
        settings_for_update(first_fit(num_iterations=1), given)


def test_what_an_update_forgets_is_said(caplog):
    old = first_fit()
    with caplog.at_level(logging.WARNING, "plda"):
        new = updated(old, [row for row in rows() if "l1" not in row[0]])
    assert new.layout.labels == ["l0", "l2"]
    assert "no document has now: 'l1'" in caplog.text
    assert "give the old ones with the new" in caplog.text


def test_a_checkpoint_resumes_an_update_of_the_same_model_only(tmp_path):
    old, path = first_fit(), str(tmp_path / "state")
    checkpoint = Checkpoint(path)
    checkpoint.stop_requested = True
    with pytest.raises(PldaError, match="stopped after sweep 1;"):
        updated(old, rows(), checkpoint)
    checkpoint = Checkpoint(path)
    counts = replace(old.topics.counts, values=old.topics.counts.values + 1)
    with pytest.raises(PldaError, match="another input_model"):
        updated(replace(old, topics=replace(old.topics, counts=counts)), rows(), checkpoint)
    write_model(updated(old, rows(), checkpoint), tmp_path / "resumed")
    write_model(updated(old, rows()), tmp_path / "unbroken")
    assert (tmp_path / "resumed").read_bytes() == (tmp_path / "unbroken").read_bytes()


def command(*arguments):
    return CliRunner().invoke(main, ["train", *map(str, arguments)])


@pytest.mark.parametrize("kind", ["plda", "pldp", "lda", "labeled-lda"])
def test_released_models_are_updated(kind, tmp_path):
    path = FIXTURES / f"v1-{kind}.model"
    result = command("-i", FIXTURES / "v1.corpus", "--input-model", path, "-o", tmp_path / "new")
    assert result.exit_code == 0, result.output
    old, new = read_model(path), read_model(tmp_path / "new")
    assert (new.kind, new.layout.topic_names, new.vocabulary) == (
        kind,
        old.layout.topic_names,
        old.vocabulary,
    )


def test_a_conditional_model_is_refused():
    with pytest.raises(PldaError, match=r"input_model is for .*, not conditional"):
        settings_for_update(read_model(FIXTURES / "v1-conditional.model"), {})


def test_raw_text_is_read_by_the_models_own_rules(tmp_path):
    old, new = tmp_path / "old", tmp_path / "new"
    command("-i", SAMPLE / "train.tsv", "--stopwords", "none", "--stem", "english", "-o", old)
    result = command("-i", SAMPLE / "train.tsv", "-i", SAMPLE / "test.tsv", "--input-model", old, "-o", new)
    assert result.exit_code == 0, result.output
    old, new = read_model(old), read_model(new)
    assert (new.tokenizer, new.stemmer) == (old.tokenizer, "english")
    assert {"the", "telescop"} <= set(old.vocabulary) < set(new.vocabulary)
