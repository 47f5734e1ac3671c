import numpy as np
import pytest

from plda_cli.core.arrays import offsets_of
from plda_cli.core.sparse import SparseRows
from plda_cli.infer import shortlist
from plda_cli.infer.borrowing import breadth_of
from plda_cli.infer.factory import answers_for, matcher_for
from plda_cli.infer.groups import sum_by_group
from plda_cli.infer.matching import Documents
from plda_cli.infer.question import Question
from plda_cli.infer.stream import Inference
from plda_cli.infer.topics import similar_topics, top_rows, topic_words
from tests.models import model_of, planted_model, random_model
from tests.support import corpus_of, planted


@pytest.fixture(scope="module")
def drawn():
    corpus, topics = planted([3] * 40, 2, documents=150, length=150, words=3000, sharpness=0.01, alpha=1)
    model = planted_model(topics)
    return model, corpus, matcher_for(model).match(corpus)


def test_planted_labels_get_their_true_shares(drawn):
    model, _, documents = drawn
    found, known = (answers_for(model, given).label_shares(documents).dense() for given in (False, True))
    assert found.sum(axis=1) == pytest.approx(1)
    assert np.minimum(found, known).sum(axis=1).mean() > 0.93


def test_a_label_share_is_what_its_words_add_up_to(drawn):
    model, _, documents = drawn
    answers = answers_for(model, given=False)
    groups = model.layout.topic_groups[answers.attribute(documents).topics].reshape(150, -1)
    counted = np.array([np.bincount(row, minlength=41) for row in groups]) / 150
    assert np.abs(counted - answers.label_shares(documents).dense()).sum(axis=1).mean() < 0.08


@pytest.mark.parametrize("given", [False, True])
def test_neighbours_do_not_matter(drawn, given):
    model, _, documents = drawn
    answers = answers_for(model, given)
    alone = [answers.label_shares(documents.part(row, row + 1)).dense() for row in range(len(documents))]
    assert np.array_equal(np.concatenate(alone), answers.label_shares(documents).dense())


def test_the_shortlist_follows_its_formula(drawn):
    model, _, documents = drawn
    counts = model.label_words.dense()
    tokens, totals = counts.sum(axis=0), counts.sum(axis=1, keepdims=True)
    own = shortlist.OWN_WEIGHT * tokens / (tokens + shortlist.SMALL_LABEL)
    gains = np.log(1 - own + own * counts / tokens / (model.word_counts / model.word_counts.sum())[:, None])
    precision = np.minimum(counts / (model.word_counts[:, None] + shortlist.RARE_WORD), 1)
    recall = np.minimum(counts / model.label_documents, 1)
    gains += (gains - np.log(1 - own)) * shortlist.KEYWORD * precision**2 * recall
    spread = (counts - totals * tokens / tokens.sum()) / (totals + shortlist.RARE_WORD)
    first = documents.part(0, 1)
    x = np.sqrt(np.bincount(first.words, minlength=len(counts)) * np.linalg.norm(spread, axis=1))
    scores = shortlist.EVIDENCE_WEIGHT * x @ gains / np.linalg.norm(x) / shortlist.TEMPERATURE
    labels, _, priors, _ = shortlist.Shortlist(model).of(first)
    odds = (1 + (scores.max() - scores[labels]) / shortlist.TAIL) ** -shortlist.TAIL
    assert set(labels) == set(np.argsort(-scores)[: shortlist.RANKED])
    assert priors == pytest.approx(odds / odds.sum(), rel=1e-3, abs=0)


def test_a_document_too_large_to_keep_gets_the_same_shares():
    model = random_model([3000], words=1000)
    shares = answers_for(model, True).topic_shares(
        Documents(np.arange(1000, dtype=np.int32), offsets_of([1000]), np.empty(0, np.int32), offsets_of([0]))
    )
    phi = model.topics.counts.dense() / 1000 + 0.01
    phi /= phi.sum(axis=0)
    tokens = 0.1 + shares.values * (1 / (phi @ shares.values) @ phi)
    assert shares.values == pytest.approx(tokens / tokens.sum(), rel=0.02)


@pytest.mark.parametrize("given", [False, True])
@pytest.mark.parametrize("prior", [1e-300, 1e-6, 1e6, 1e200])
@pytest.mark.parametrize("sizes", [[2, 0, 30, 0], [1, 1], [5]], ids=str)
def test_extreme_models_still_give_distributions(sizes, prior, given):
    model = random_model(sizes, alpha=prior, beta=prior)
    documents = matcher_for(model).match(corpus_of([("l0", "w1 w2 w2"), ("l0", ""), ("l0", "w3 " * 5000)]))
    answers = answers_for(model, given)
    assert answers.label_shares(documents).dense().sum(axis=1) == pytest.approx([1, 0, 1])
    assert (answers.complete(*documents.halves()) > 0).all()


def test_with_given_labels_a_document_that_has_none_opens_them_all():
    model = random_model([2, 3, 1])
    documents = matcher_for(model).match(corpus_of([("", "w1 w5"), ("l1", "w1 w7"), ("", "w2"), ("", "")]))
    given, free = (answers_for(model, given).label_shares(documents).dense() for given in (True, False))
    assert np.array_equal(given[[0, 2, 3]], free[[0, 2, 3]])
    assert np.array_equal(given[1:2], answers_for(model, True).label_shares(documents.part(1, 2)).dense())
    assert given[1, 0] == 0 < free[1, 0]


def test_breadth():
    shares = SparseRows.from_dense(np.array([[0.25, 0.25, 0.5], [0.6, 0, 0.4], [0, 0, 0]]))
    documents = matcher_for(random_model([1, 1, 1])).match(corpus_of([("l1", "w1"), ("", "w1"), ("l0", "")]))
    effective, borrowed = breadth_of(shares, documents)
    assert effective == pytest.approx([2, 1, np.nan], nan_ok=True)
    assert borrowed == pytest.approx([0.25, np.nan, np.nan], nan_ok=True)


def test_groups_sum_their_documents_across_batches(drawn):
    model, corpus, documents = drawn
    inference = Inference(model, given=False)
    groups = sum_by_group(
        inference, map(corpus.select, np.array_split(range(150), 7)), Question(group_by="labels")
    )
    shares = inference.answers.label_shares(documents).dense()
    for name, size, found in zip(groups.names, groups.documents, groups.shares.dense(), strict=True):
        members = [row for row in range(150) if int(name[1:]) in documents.part(row, row + 1).labels]
        assert size == len(members)
        assert found == pytest.approx(shares[members].mean(axis=0))


def test_top_words_match_a_full_sort():
    counts = np.random.default_rng(0).integers(0, 2000, (30_000, 5))
    expected = np.argsort(-counts, axis=0, kind="stable")[:7].T
    assert top_rows(SparseRows.from_dense(counts), 7).lists() == expected.tolist()


def test_distinctive_words_and_twin_topics():
    model = model_of([[10, 90, 11], [8, 0, 7], [0, 40, 0]], [1, 1, 1, 0], beta=1.0)
    assert topic_words(model, 1, "probability")[0] == [("w0", pytest.approx(11 / 21))]
    assert topic_words(model, 1)[0] == [("w1", pytest.approx(9 / 21))]
    assert similar_topics(model, range(3))[0] == (0, 2, pytest.approx((110**0.5 + 56**0.5) / 18))


def test_one_documents_own_word_comes_last_unless_its_label_has_few_documents():
    model = model_of(
        [[30, 30], [20, 20], [10, 10]],
        [1, 1, 0],
        word_documents=np.array([1, 2, 9]),
        label_documents=np.array([50, 3]),
    )
    large, small = ([word.text for word in row] for row in topic_words(model, 3))
    assert (large, small) == (["w1", "w2", "w0"], ["w0", "w1", "w2"])
    assert topic_words(model, 1)[0][0].text == "w1"
    assert topic_words(model, 1, "probability")[0][0].text == "w0"
