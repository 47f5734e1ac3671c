import tracemalloc
from itertools import combinations

import numpy as np
import pytest

from plda_cli.core.arrays import offsets_of
from plda_cli.core.errors import PldaError
from plda_cli.core.sparse import SparseRows
from plda_cli.evaluate.baselines import commonest_scores
from plda_cli.evaluate.coherence import coherence, word_lists
from plda_cli.evaluate.scores import ScoreOptions
from plda_cli.evaluate.scoring import evaluate
from plda_cli.infer.agreement import label_sets, score_ranking
from plda_cli.infer.factory import answers_for, matcher_for
from plda_cli.infer.matching import Documents
from plda_cli.infer.topics import top_rows, topic_words
from tests.models import model_of, random_model
from tests.support import corpus_of


def random_rows(count, seed=0):
    rng = np.random.default_rng(seed)
    return [
        (
            [f"l{rng.integers(2)}", *(f"t{tag}" for tag in rng.choice(8, 3, replace=False))],
            [f"w{word}" for word in rng.integers(0, 40, rng.integers(2, 12))],
        )
        for _ in range(count)
    ]


@pytest.mark.parametrize("documents", [60, 1100])
def test_coherence_matches_gensim(documents):
    from gensim.corpora import Dictionary
    from gensim.models import CoherenceModel

    model, rows = random_model([2, 2, 1]), random_rows(documents)
    found = coherence(
        word_lists(top_rows(model.topics.counts, 6)), matcher_for(model).match(corpus_of(rows)), 40
    )
    texts = [list(dict.fromkeys(words)) for _, words in rows]
    topics = [[word.text for word in words] for words in topic_words(model, 6, "probability")]
    for name, ours in ("c_npmi", found.npmi), ("u_mass", found.umass):
        peer = CoherenceModel(
            topics=topics,
            texts=texts,
            dictionary=Dictionary(texts),
            coherence=name,
            window_size=99,
            topn=6,
            processes=1,
        )
        assert ours == pytest.approx(peer.get_coherence_per_topic())


def scored(shares, truth, predicted):
    labels = SparseRows.from_dense(truth)
    documents = Documents(np.empty(0, np.int32), offsets_of([0] * len(truth)), labels.columns, labels.offsets)
    return score_ranking(
        SparseRows.from_dense(shares),
        SparseRows.from_dense(shares * predicted),
        label_sets(documents.labels, documents.label_offsets, shares.shape[1]),
    )


def test_multi_label_scores_match_scikit_learn():
    from sklearn import metrics

    rng = np.random.default_rng(0)
    truth = rng.random((200, 7)) < 0.25
    shares = (rng.random(truth.shape) + truth / 2) ** 3 * (rng.random(truth.shape) < 0.9)
    found = scored(shares, truth, shares >= 0.35 * shares.max(axis=1, keepdims=True))
    shares, truth = shares[truth.any(axis=1)], truth[truth.any(axis=1)]
    predicted = shares >= 0.35 * shares.max(axis=1, keepdims=True)
    ranked = np.take_along_axis(truth & (shares > 0), np.argsort(-shares, axis=1), axis=1)
    expected = {
        "precision_at_1": ranked[:, 0].mean(),
        "r_precision": np.mean(
            [row[:wanted].mean() for row, wanted in zip(ranked, truth.sum(axis=1), strict=True)]
        ),
        "mean_average_precision": metrics.label_ranking_average_precision_score(truth, shares),
        "accuracy": metrics.accuracy_score(truth, predicted),
        "micro_f1": metrics.f1_score(truth, predicted, average="micro"),
        "macro_f1": metrics.f1_score(truth, predicted, average="macro"),
    }
    assert {name: found.overall[name] for name in expected} == pytest.approx(expected)
    assert np.array(found.per_label) == pytest.approx(
        np.array(metrics.precision_recall_fscore_support(truth, predicted)[:3])
    )


def test_classifier_scores_match_scikit_learn():
    from sklearn import metrics

    rng = np.random.default_rng(0)
    classes, shares = rng.integers(0, 4, 100), rng.dirichlet(np.ones(4), 100)
    found = scored(shares, np.eye(4)[classes], shares == shares.max(axis=1, keepdims=True))
    assert found.overall["log_loss"] == pytest.approx(metrics.log_loss(classes, shares))
    assert found.overall["accuracy"] == pytest.approx(metrics.accuracy_score(classes, shares.argmax(axis=1)))
    matrix = [[found.confusion[label, first] for first in range(4)] for label in range(4)]
    assert matrix == metrics.confusion_matrix(classes, shares.argmax(axis=1)).tolist()


def test_htjs_follows_the_paper():
    model, rows = random_model([3, 3, 1]), random_rows(70)
    corpus = corpus_of([([*labels, "everywhere"], words) for labels, words in rows])
    theta = answers_for(model, given=True).topic_shares(matcher_for(model).match(corpus)).dense()
    tags = [set(labels[1:]) for labels, _ in rows]

    def scores(members):
        return [len(tags[a] & tags[b]) / len(tags[a] | tags[b]) for a, b in combinations(members, 2)]

    def correlation(vectors):
        units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        return np.corrcoef((units @ units.T)[np.triu_indices(70, 1)], scores(range(70)))[0, 1]

    tagged = np.array([[labels[0] == name for name in ("l0", "l1")] for labels, _ in rows])
    own = theta[:, :6].reshape(70, 2, 3)
    leads = ((2 * own >= own.sum(axis=2, keepdims=True)) & tagged[:, :, None]).reshape(70, 6)
    counts = np.array([[words.count(f"w{word}") for word in range(40)] for _, words in rows])
    expected = {
        "htjs_random": np.mean(scores(range(70))),
        "htjs_tag": np.mean([np.mean(scores(np.flatnonzero(members))) for members in tagged.T]),
        "htjs_subtag": np.mean(
            [np.mean(scores(np.flatnonzero(members))) for members in leads.T if members.sum() > 5]
        ),
        "htjs_correlation": correlation(theta),
        "htjs_correlation_tfidf": correlation(counts * np.log(70 / (counts > 0).sum(axis=0))),
        "htjs_correlation_tags": correlation(tagged),
    }
    assert evaluate([model], corpus, ["htjs"], ScoreOptions(max_tag_share=0.9))[0].values == pytest.approx(
        expected
    )
    sampled = evaluate([model], corpus, ["htjs"], ScoreOptions(max_tag_share=0.9, num_pairs=2000))[0].values
    assert sampled["htjs_random"] == pytest.approx(expected["htjs_random"], abs=0.015)


def test_models_are_compared_on_the_same_words_and_documents():
    counts = np.random.default_rng(0).random((50, 2)) * 20
    models = [model_of(counts[:40], [1, 1, 0]), model_of(counts, [1, 1, 0]), random_model([2])]
    corpus = corpus_of([*random_rows(20), ("l0", "w45 w46 w47 w1"), ("", "w1 w2 w3 w4")])
    small, large, lda = (scores.values for scores in evaluate(models, corpus, ["perplexity"]))
    assert small == large
    assert lda["scored_tokens"] == small["scored_tokens"]
    assert small["skipped_tokens"] == 3


def test_a_measure_that_does_not_apply_is_left_out_unless_asked_for():
    model, corpus = random_model([1, 1, 1]), corpus_of([("", words) for _, words in random_rows(20)])
    assert {"perplexity", "accuracy", "htjs_random"} & evaluate([model], corpus)[0].values.keys() == {
        "perplexity"
    }
    for metric in "labels", "htjs":
        with pytest.raises(PldaError, match="need"):
            evaluate([model], corpus, [metric])


def test_baselines_are_the_scores_of_the_commonest_labels():
    rng = np.random.default_rng(0)
    truth, uses = rng.random((200, 6)) < [0.1, 0.5, 0.2, 0.6, 0.1, 0], np.array([9, 50, 20, 60, 11, 1])
    labels = SparseRows.from_dense(truth)
    documents = Documents(np.empty(0, np.int32), offsets_of([0] * 200), labels.columns, labels.offsets)
    shares = np.tile(uses / uses.sum(), (200, 1))
    assert commonest_scores(uses, 2, documents) == pytest.approx(scored(shares, truth, shares > 0.3).overall)


def test_the_unigram_is_the_perplexity_of_a_single_topic():
    model = model_of(np.random.default_rng(0).integers(1, 99, (40, 1)), [1], beta=1e-9)
    found = evaluate([model], corpus_of(random_rows(20)), ["perplexity"])[0].values
    assert found["perplexity_unigram"] == pytest.approx(found["perplexity"], rel=1e-5)


def test_exclusivity_and_distinct_words_leave_out_an_empty_topic():
    counts = np.array([[600, 0, 0], [300, 100, 0], [100, 0, 0.002], [0, 900, 0.001]])
    model, corpus = (
        model_of(counts, [2, 1, 0], beta=1e-9),
        corpus_of([("", "w0 w1"), ("", "w1 w3"), ("", "w2")]),
    )
    (found,) = evaluate([model], corpus, ["coherence"], ScoreOptions(num_top_words=2))
    first, second, empty = found.rows("topics")
    assert (first["exclusivity"], second["exclusivity"]) == pytest.approx([(1 + 0.75) / 2, (1 + 0.25) / 2])
    assert empty["npmi"] < 0 < found.values["npmi"] == pytest.approx((first["npmi"] + second["npmi"]) / 2)
    expected = {"exclusivity": 0.75, "exclusivity_alike": 0.5, "distinct_words": 0.75, "topics": 2}
    assert {name: found.values[name] for name in expected} == pytest.approx(expected)


def test_one_label_is_scored_by_its_own_documents_topics_and_decisions():
    model, rows = random_model([3, 2, 1]), random_rows(90)
    (whole,), (one,) = (
        evaluate([model], corpus_of(rows), (), ScoreOptions(label=each)) for each in (None, "L1")
    )
    (its,) = evaluate([model], corpus_of([row for row in rows if "l1" in row[0]]))
    for name in (
        "perplexity",
        "perplexity_unigram",
        "r_precision",
        "r_precision_commonest",
        "labelled_documents",
    ):
        assert one.values[name] == pytest.approx(its.values[name]) != whole.values[name]
    assert one.rows("labels") == whole.rows("labels")[1:] and one.values["f1"] == one.rows("labels")[0]["f1"]
    assert one.rows("topics") == whole.rows("topics")[3:5] and one.rows("tags") == whole.rows("tags")[1:]
    assert one.values["umass"] == pytest.approx(np.mean([row["umass"] for row in one.rows("topics")]))


def test_many_top_words_take_the_memory_of_one_topic():
    rng = np.random.default_rng(0)
    lists = np.array([rng.permutation(2000)[:1000] for _ in range(12)])
    words = rng.integers(0, 2000, 5000, np.int32)
    tracemalloc.start()
    found = coherence(lists, Documents(words, np.arange(101) * 50, words[:0], np.zeros(101, int)), 2000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6 and (found.npmi < 0).all()


@pytest.mark.parametrize(
    "option", [{"num_top_words": 1}, {"max_tag_share": 0}, {"label": 3}, {"labels": None}]
)
def test_options_check_themselves(option):
    with pytest.raises(ValueError, match=next(iter(option))):
        ScoreOptions(**option)
