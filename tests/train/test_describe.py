import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Barrier

import numpy as np
import pytest

from plda_cli._kernels import together
from plda_cli.core.cluster import Cluster
from plda_cli.core.corpus import Context
from plda_cli.core.sparse import SparseRows
from plda_cli.infer.matching import Matcher
from plda_cli.train.describe import sample, synonyms
from plda_cli.train.fit import train
from plda_cli.train.settings import Settings
from tests.support import corpus_of, planted

THEMES = {
    "ai": [["large language models", "fine-tuning"], ["training data", "neural networks"]],
    "travel": [["schengen visa", "border control"], ["control border", "night trains"]],
}


def written(rows):
    """A corpus from labels and lists of phrases, whose words are linked as they are written."""
    corpus = corpus_of([(labels, " ".join(parts).replace("-", " ")) for labels, parts in rows])
    links = [
        link
        for _, parts in rows
        for part in parts
        for link in [0, *(1 + (mark == "-") for mark in part if mark in " -")]
    ]
    nothing = np.zeros(0, np.int32), np.zeros(len(rows) + 1, np.int64)
    return replace(corpus, context=Context(np.array(links, np.uint8), [], *nothing))


def themed_rows(documents=240):
    rng, rows = np.random.default_rng(0), []
    for number in range(documents):
        label, theme = list(THEMES)[number % 2], number // 2 % 2
        words = [f"{label}{theme}x{word}" for word in rng.integers(0, 30, 25)]
        rows.append(([label], rng.permutation([*words, *THEMES[label][theme]]).tolist()))
    return rows


def fitted(corpus, cluster=None, threads=1, **more):
    settings = Settings(topics_per_label=2, latent_topics=0, suggester=False, **more)
    return train(corpus, settings, threads=threads, cluster=cluster).model


@pytest.mark.parametrize("options", [{}, {"stem": "english"}, {"stem": "english", "min_doc_freq": 40}])
def test_each_topic_gets_its_own_phrases_whole_and_as_written(options):
    phrases = fitted(written(themed_rows()), **options).topics.phrases
    for own, themes in zip((phrases[:2], phrases[2:]), THEMES.values(), strict=True):
        assert sorted(map(sorted, own)) == sorted(map(sorted, themes))


def test_words_that_are_not_neighbours_make_no_phrase():
    rows = [(labels, " ".join(parts).replace("-", " ").split()) for labels, parts in themed_rows()]
    assert fitted(written(rows)).topics.phrases is None


class Rank(Cluster):
    """One of two ranks that are threads of this process."""

    size = 2

    def __init__(self, rank, posts, barrier):
        self.rank, self._posts, self._barrier = rank, posts, barrier

    def each(self, value):
        self._posts[self.rank] = pickle.dumps(value)
        self._barrier.wait(20)
        values = list(self._posts)
        self._barrier.wait(20)
        return map(pickle.loads, values)

    def sum(self, integers):
        integers[...] = sum(self.each(integers.copy()))
        return integers


@pytest.mark.parametrize("stem", [None, "english"])
def test_a_sample_gives_the_same_on_any_ranks_and_threads(monkeypatch, stem):
    monkeypatch.setattr(sample, "FEWEST_TOKENS", 2_000)
    rows, shared = themed_rows(), ([None, None], Barrier(2))
    whole = fitted(written(rows), threads=3, stem=stem)
    with ThreadPoolExecutor(2) as pool:
        parts = [
            pool.submit(fitted, written(own), Rank(rank, *shared), stem=stem)
            for rank, own in enumerate((rows[:71], rows[71:]))
        ]
    assert all(whole.topics.phrases)
    first, _ = (part.result() for part in parts)
    assert (first.topics.phrases, first.similar_labels) == (whole.topics.phrases, whole.similar_labels)


def test_a_rare_label_keeps_its_phrases_in_a_sample(monkeypatch):
    monkeypatch.setattr(sample, "FEWEST_TOKENS", 1_500)
    rows = [*themed_rows(600), *[(["rare"], ["dark matter", "halo"])] * 3]
    assert {"dark matter": 3} in fitted(written(rows)).topics.phrases[2:4]


def test_synonyms_lead_and_labels_that_share_documents_do_not():
    corpus, _ = planted([1] * 12, 2, documents=500, length=40)
    rows = []
    for number in range(len(corpus)):
        one = corpus.select([number])
        labels = [corpus.label_names[label] for label in one.labels]
        labels = [f"{label}-too" if label in ("l1", "l2") and number % 2 else label for label in labels]
        rows.append(
            (
                [*labels, *["x", "y"] * (number < 3), *["l3-also"] * ("l3" in labels)],
                [corpus.vocabulary[word] for word in one.words],
            )
        )
    corpus = corpus_of(rows)
    documents = Matcher(corpus.vocabulary, corpus.label_names).match(corpus)
    pairs = synonyms.similar_labels(documents, len(corpus.label_names))
    named = {frozenset(corpus.label_names[label] for label in pair[:2]): pair[2] for pair in pairs}
    assert set(list(named)[:2]) == {frozenset(["l1", "l1-too"]), frozenset(["l2", "l2-too"])}
    assert named[frozenset("xy")] <= 0 >= named[frozenset(["l3", "l3-also"])]


def test_agreement_is_the_sum_over_pairs_of_different_documents():
    rng = np.random.default_rng(0)
    vectors, carried = rng.random((20, 9)) * (rng.random((20, 9)) < 0.7), 1.0 * (rng.random((20, 4)) < 0.4)
    centred = vectors - vectors.mean(axis=0)
    expected = carried.T @ (centred @ centred.T * (1 - np.eye(20))) @ carried
    found = synonyms._agreement(SparseRows.from_dense(vectors), SparseRows.from_dense(carried))
    assert np.triu(found) == pytest.approx(np.triu(expected))


@pytest.mark.parametrize("size", [0, 1, 500])
def test_pairs_are_numbered_in_order_and_counted_by_document(size):
    first, second = np.random.default_rng(size).integers(0, 6, (2, size), np.int32)
    documents = np.arange(size, dtype=np.int32) // 20
    pairs = list(zip(first.tolist(), second.tolist(), strict=True))
    distinct = list(dict.fromkeys(pairs))
    pair_of, origins, spread = together.number_pairs(first, second, documents)
    assert pair_of.tolist() == list(map(distinct.index, pairs))
    assert origins.tolist() == list(map(pairs.index, distinct))
    assert spread.tolist() == [len(set(documents[pair_of == pair])) for pair in range(len(distinct))]
