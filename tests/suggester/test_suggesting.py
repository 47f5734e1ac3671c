from dataclasses import replace

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import LinearSVC

from plda_cli import PLDA, LabeledLDA
from plda_cli.core.cluster import Cluster
from plda_cli.core.errors import PldaError
from plda_cli.core.sparse import SparseRows
from plda_cli.core.threads import Threads
from plda_cli.formats.documents import corpus_of_texts
from plda_cli.formats.model import read_model, write_model
from plda_cli.infer.agreement import score_ranking
from plda_cli.infer.factory import answers_for, matcher_for
from plda_cli.infer.predictions import predicted_labels
from plda_cli.infer.question import Question
from plda_cli.train.fit import train
from plda_cli.train.settings import Settings
from plda_cli.train.suggester import sample, weights
from plda_cli.train.suggester.audit import Audit
from plda_cli.train.suggester.cuts import best_cuts
from plda_cli.train.suggester.sample import carried_labels
from plda_cli.train.unlabelled import settle_labels
from tests.suggester.worlds import drawn, r_precision, settled, suggested
from tests.support import corpus_of

QUICK = Settings(topics_per_label=1, latent_topics=1, num_iterations=5)
TRAIN, TEST = drawn(1200), drawn(800, seed=1)


@pytest.fixture(scope="module")
def model():
    return train(corpus_of(TRAIN), QUICK, threads=1).model


def asked(model, corpus):
    return answers_for(model, False).label_probabilities(matcher_for(model).match(corpus))


def model_of_texts(texts, labels):
    return train(corpus_of_texts(texts, labels), QUICK, threads=1).model


def test_uneven_labels_are_ranked_better_than_by_an_svm():
    corpus, labelling = settled(TRAIN)
    found, truth = suggested(corpus, labelling, TEST)
    weighting = TfidfVectorizer(analyzer=lambda row: row[1], sublinear_tf=True)
    svm = OneVsRestClassifier(LinearSVC()).fit(weighting.fit_transform(TRAIN), carried_labels(corpus).dense())
    theirs = SparseRows.from_dense(svm.decision_function(weighting.transform(TEST)))
    ours, peer = (score_ranking(each, each, truth).overall["r_precision"] for each in (found, theirs))
    assert ours > max(peer, 0.8)
    assert labelling.suggester.scores["r_precision"] == pytest.approx(ours, abs=0.05)
    assert labelling.suggester.scores["r_precision_commonest"] < 0.4


def test_probabilities_are_calibrated():
    found, truth = (each.dense() for each in suggested(*settled(TRAIN), TEST))
    bins = np.minimum(found[found > 0.02] * 5, 4).astype(int)
    assert np.abs(np.bincount(bins, (found - truth)[found > 0.02])).sum() / len(bins) < 0.04


def test_copies_do_not_make_it_sure_of_noise():
    rng = np.random.default_rng(0)
    noise = [([f"l{rng.integers(2)}"], words) for _, words in drawn(150)]
    corpus, labelling = settled([(labels, rng.permutation(words)) for labels, words in noise * 4])
    assert labelling.suggester.scores["precision_at_1"] < 0.65
    found = suggested(corpus, labelling, [("l0", words) for _, words in TEST])[0].dense()
    assert found.sum(axis=1) == pytest.approx(1)
    assert found.max(axis=1).mean() < 0.7


@pytest.mark.parametrize("most_tokens", [10**7, 40_000])
def test_threads_change_nothing_and_a_sample_keeps_rare_labels(most_tokens, monkeypatch):
    monkeypatch.setattr(sample, "MOST_TOKENS", most_tokens)
    rows = [*TRAIN, (["rare"], ["own", "words"])]
    (corpus, one), (_, three) = settled(rows), settled(rows, threads=3)
    assert np.array_equal(one.suggester.weights.table.values, three.suggester.weights.table.values)
    assert np.array_equal(one.suggester.combiner.weights, three.suggester.combiner.weights)
    assert one.audit == three.audit
    assert one.suggester.weights.label_documents.min() == 1
    assert (one.suggester.features.counts[0] < len(rows)) == (most_tokens < 10**7)
    assert r_precision(corpus, one, TEST) > 0.7


def test_rare_labels_may_see_fewer_negatives(monkeypatch):
    monkeypatch.setattr(weights, "MOST_VISITS", 1)
    monkeypatch.setattr(weights, "FEWEST_NEGATIVES", (3, 100))
    assert r_precision(*settled(TRAIN), TEST) > 0.8


def test_it_sees_a_negation_that_the_topics_do_not():
    things = ["soup", "film", "trip", "book", "game", "song", "talk", "walk", "show", "cake"]
    forms = {"I am happy with the": "joy", "I am not happy with the": "anger", "I hate the": "anger"}
    model = model_of_texts(
        [f"{form} {thing}" for thing in things for form in forms], [[each] for each in forms.values()] * 10
    )
    found = asked(model, corpus_of_texts(["I am happy", "I am not happy"])).dense()
    assert found[0, 1] > 0.7
    assert found[1, 0] > 0.7
    assert "not" not in model.vocabulary


@pytest.mark.parametrize("copies", [1, 2])
def test_a_few_documents_give_sane_answers(copies):
    texts = ["flour butter oven", "telescope planet orbit", "compost seedling spade"]
    model = model_of_texts(texts * copies, [["baking"], ["stars"], ["soil"]] * copies)
    found = asked(model, corpus_of_texts(["butter and flour", "a planet", "the", "unheard"])).dense()
    assert found[:2].argmax(axis=1).tolist() == [0, 2]
    assert 0.4 < found[0, 0] < 0.99
    assert not found[2:].any()


def test_a_labels_name_counts_even_where_its_documents_never_say_it():
    rows = [
        ([label], [*words, label])
        for label, (_, words) in zip(map("{}x".format, np.arange(300) // 3), TRAIN, strict=False)
    ]
    texts = [" ".join(words) for _, words in rows] + ["1w 2w 3w"]
    model = model_of_texts(texts, [labels for labels, _ in rows] + [["hot_air-balloons"]])
    found = asked(model, corpus_of_texts(["5w hot air balloon"])).dense()
    assert model.layout.labels[found.argmax()] == "hot_air-balloons"


def test_no_label_of_no_chance_is_given_and_shares_add_up(model):
    answers, documents = answers_for(model, False), matcher_for(model).match(corpus_of(TEST))
    found = answers.label_probabilities(documents)
    assert found.values.min() >= 0.001
    shares = answers.label_shares(documents, found)
    assert np.array_equal(shares.values, answers.label_shares(documents).values)
    assert shares.dense().sum(axis=1) == pytest.approx(1)
    assert (shares.dense()[:, :-1][found.dense() > 0.3] > 0).all()
    assert np.array_equal(answers.label_probabilities(documents.part(7, 8)).dense()[0], found.dense()[7])


@pytest.mark.parametrize("options", [{}, {"stem": "english"}])
def test_the_columns_of_a_matrix_are_no_order(options):
    rng = np.random.default_rng(0)
    counts = rng.poisson(rng.random(400), (60, 400))
    words = np.array([f"{column % 300}walk{'s' * (column // 300)}" for column in range(400)])

    def fitted(columns):
        estimator = PLDA(topics_per_label=1, num_iterations=2, **options)
        return estimator.fit(counts[:, columns], np.arange(60) % 3, vocabulary=words[columns].tolist())

    one, other = fitted(np.arange(400)), fitted(rng.permutation(400))
    assert set(one._model.suggester.features.keys & 3) == {0, 1}
    assert one._model.similar_labels == other._model.similar_labels


def test_predicted_sets(model):
    found = asked(model, corpus_of(TEST))
    dense = found.dense()
    expected = (dense >= model.suggester.cuts) | (dense == dense.max(axis=1, keepdims=True))
    assert np.array_equal(predicted_labels(model, found).dense() > 0, expected)
    assert np.array_equal(predicted_labels(model, found, 0.9).dense() > 0, dense >= 0.9)
    with pytest.raises(PldaError, match="suggester"):
        Question(predict=True, min_probability=0.9).settled(replace(model, suggester=None))


def test_a_training_document_can_be_answered_as_if_it_were_new(model):
    def mean_of_own(rows, trained):
        documents = replace(matcher_for(model).match(corpus_of(rows)), trained=np.full(len(rows), trained))
        found = answers_for(model, False).label_probabilities(documents).dense()
        return found[
            np.repeat(np.arange(len(rows)), np.diff(documents.label_offsets)), documents.labels
        ].mean()

    new = mean_of_own(TEST, False)
    assert mean_of_own(TRAIN, False) > new + 0.1
    assert mean_of_own(TRAIN, True) == pytest.approx(new, abs=0.04)


def test_it_is_stored_whole_and_small(model, tmp_path):
    for name, each in ("full", model), ("bare", replace(model, suggester=None)):
        write_model(each, str(tmp_path / name))
    again = read_model(str(tmp_path / "full"))
    assert np.array_equal(asked(again, corpus_of(TEST)).values, asked(model, corpus_of(TEST)).values)
    assert (again.suggester.scores, again.suggester.doubts) == (
        model.suggester.scores,
        model.suggester.doubts,
    )
    assert (tmp_path / "full").stat().st_size < 2 * (tmp_path / "bare").stat().st_size


@pytest.mark.parametrize(
    "change",
    [
        lambda each: replace(each, candidates=0),
        lambda each: replace(each, cuts=-each.cuts),
        lambda each: replace(each, doubts=[("d1", 2)]),
        lambda each: replace(each, unlearners=each.unlearners[:1]),
        lambda each: replace(each, combiner=replace(each.combiner, weights=each.combiner.weights[1:])),
        lambda each: replace(each, combiner=replace(each.combiner, shifts=each.combiner.shifts[1:])),
        lambda each: replace(each, features=replace(each.features, keys=each.features.keys + 4)),
        lambda each: replace(each, features=replace(each.features, keys=each.features.keys * 0)),
        lambda each: replace(each, weights=replace(each.weights, label_documents=np.ones(2, int))),
    ],
)
def test_an_unsound_one_is_refused(model, change, tmp_path):
    write_model(replace(model, suggester=change(model.suggester)), str(tmp_path / "model"))
    with pytest.raises(PldaError, match="damaged"):
        read_model(str(tmp_path / "model"))


def test_the_audit_leads_with_planted_faults():
    rows = drawn(600, 8, most=1, own=0.4, skew=0)
    wrong = {f"d{row}": rows[row][0][0] for row in range(0, 600, 50)}
    for row in range(0, 600, 50):
        rows[row] = [f"l{(int(rows[row][0][0][1:]) + 1) % 8:02}"], rows[row][1]
    audit = settled(rows)[1].audit
    assert {doubt.id for doubt in audit[:20]} <= set(wrong)
    assert {doubt.id: doubt.label for doubt in audit if not doubt.carried}.items() >= wrong.items()
    missing = [doubt.probability for doubt in audit if not doubt.carried]
    assert missing == sorted(missing, reverse=True)


def test_a_label_is_more_doubtful_beside_one_that_it_never_comes_with():
    corpus = corpus_of([(labels, ["w"]) for labels in [["a", "b"]] * 20 + [["c"]] * 20 + [["a", "c"]]])
    carried = carried_labels(corpus)
    found = 0.9 * carried.dense()
    found[[0, 40], 0] = 0.01, 0.02
    found = SparseRows.from_dense(found)
    doubts = Audit(found, carried).doubts([(np.arange(41), found)], corpus, Cluster())
    assert [doubt[:2] for doubt in doubts] == [("d40", "a"), ("d0", "a")]


def test_a_label_that_is_hard_to_find_gets_a_lower_cut():
    rng = np.random.default_rng(0)
    chances = np.column_stack([rng.beta(0.05, 0.05, 9000), rng.beta(2, 10, 9000), np.zeros(9000)])
    truth = rng.random(chances.shape) < chances
    easy, hard, unseen = best_cuts(SparseRows.from_dense(chances), SparseRows.from_dense(truth), False)
    micro_f1 = 2 * truth[chances >= easy].sum() / (truth.sum() + (chances >= easy).sum())
    assert easy == unseen == pytest.approx(micro_f1 / 2, abs=0.002)
    assert easy / 2 < hard < easy - 0.05


def test_runs_of_letters_find_a_word_inside_a_compound_but_are_not_used_for_english():
    texts = ["Apfelkuchen", "Käsekuchen", "Obstkuchen", "Lastwagen", "Kleinwagen", "Sportwagen"]
    corpus = corpus_of_texts(texts, [["backen"]] * 3 + [["fahren"]] * 3)
    assert not train(corpus, QUICK, threads=1).model.suggester.features.view.uses_runs
    corpus = replace(corpus, tokenizer=corpus.tokenizer | {"language": "german"})
    found, _ = suggested(
        *settle_labels(corpus, Settings(), Threads(), Cluster()), [([], ["nusskuchen"]), ([], ["mietwagen"])]
    )
    assert (found.dense().diagonal() > 0.6).all()


def test_the_tail_of_very_many_labels_is_found_by_name():
    names = [f"tag{number}" for number in range(1500)]
    texts = [f"{name} note{number % 7} remark{number % 5}" for number, name in enumerate(names)]
    model = LabeledLDA(num_iterations=1).fit(texts * 2, names * 2)
    assert len(set(model._model.suggester.weights.table.columns.tolist())) == 1024
    assert model.predict(["tag999 note3"]).tolist() == ["tag999"]
