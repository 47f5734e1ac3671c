"""Intervals, trends and the other summed answers of `plda infer`, on corpora whose truth is known."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from plda_cli.core.arrays import offsets_of, row_of_each
from plda_cli.core.corpus import Corpus
from plda_cli.core.errors import PldaError
from plda_cli.infer.groups import sum_by_group, sum_by_groups
from plda_cli.infer.question import Question
from plda_cli.infer.rows import answer_table
from plda_cli.infer.stream import Inference
from plda_cli.train.fit import train
from plda_cli.train.settings import Settings
from tests.models import model_of, random_model
from tests.support import corpus_of, planted

# Every topic has one word to itself, so a document's shares are its words' and nothing else is in doubt.
MODEL = model_of(np.eye(8) * 1e4, [4, 3, 1], alpha=1e-4, beta=1e-6)
OWN = np.array([0.5, 0.3, 0.15, 0.05])


def drawn(rng, means, column, labels=None, concentration=1.0, spread=0.5):
    """A document for each row of `means`, whose shares of the first topics scatter around that row."""
    theta = rng.gamma(np.asarray(means) * concentration)
    lengths = np.ceil(rng.lognormal(3.5, spread, len(theta))).astype(int)
    counts = rng.multinomial(lengths, theta / theta.sum(axis=1, keepdims=True))
    words = np.repeat(np.tile(np.arange(counts.shape[1], dtype=np.int32), len(counts)), counts.ravel())
    labels = np.zeros(len(theta), np.int32) if labels is None else np.asarray(labels, np.int32)
    return Corpus(
        list(map(str, range(len(theta)))),
        MODEL.vocabulary,
        words,
        offsets_of(lengths),
        MODEL.layout.labels,
        labels,
        np.arange(len(theta) + 1),
        columns={"x": list(map(str, column))},
    )


def table(corpus, model=MODEL, **asked):
    question = Question(**asked)
    batches = map(corpus.select, np.array_split(range(len(corpus)), 3))
    return pd.DataFrame(answer_table(Inference.asked(model, question), batches, question).dicts())


def rising(years):
    """The first topic gains 0.01 a year from the second."""
    return OWN + np.outer(np.asarray(years) - 2010, [0.01, -0.01, 0, 0])


@pytest.mark.parametrize("size", [10, 100])
@pytest.mark.parametrize("concentration", [0.5, 10])
def test_intervals_cover_the_truth(size, concentration):
    rng = np.random.default_rng(size)
    truth = rng.dirichlet(OWN * 30, 400)
    groups = np.repeat(np.arange(400), size)
    corpus = drawn(rng, truth[groups], groups, concentration=concentration)
    found = table(corpus, group_by="x", intervals=True, within="l0")
    assert list(found) == ["group", "documents", "name", "share", "low", "high"]
    assert 0.93 <= ((found.low <= truth.ravel()) & (truth.ravel() <= found.high)).mean() <= 0.97


def test_a_group_of_one_document_gets_a_wide_interval():
    rng = np.random.default_rng(0)
    corpus = drawn(rng, [OWN] * 301, ["many"] * 300 + ["one"])
    found = table(corpus, group_by="x", intervals=True, within="l0")
    widths = (found.high - found.low).groupby(found.group)
    assert widths.max()["many"] < 0.1 and widths.min()["one"] > 0.4
    alone = table(corpus.select([0]), group_by="x", intervals=True, within="l0")
    assert (alone.high - alone.low > 0.75).all()
    assert found.share.tolist() == pytest.approx(table(corpus, group_by="x", within="l0").iloc[:, 5:].stack())


def test_the_intervals_of_slopes_cover_the_truth():
    rng, covered = np.random.default_rng(0), []
    for _ in range(250):
        years = rng.integers(2000, 2021, 150)
        found = table(drawn(rng, rising(years), years), trend="x", within="l0").sort_values("name")
        covered.append((found.low <= [0.01, -0.01, 0, 0]) & (found.high >= [0.01, -0.01, 0, 0]))
    assert 0.93 <= np.mean(covered) <= 0.97


@pytest.mark.parametrize("chunked", [False, True])
def test_trends_match_statsmodels(chunked):
    import statsmodels.api as sm
    from scipy import stats
    from statsmodels.stats.multitest import multipletests

    rng = np.random.default_rng(1)
    years, wholes = np.repeat(rng.integers(2000, 2021, 100), 3), np.arange(300) // (3 if chunked else 1)
    corpus = drawn(rng, rising(years), years, spread=0.3)
    if chunked:
        corpus.columns["document"] = list(map(str, wholes))
    found = table(corpus, trend="x", within="l0").sort_values("name")
    shares = table(corpus, by="topic", labels="given").iloc[:, 2:6].to_numpy() * corpus.lengths[:, None]
    weights = shares.sum(axis=1)
    sizes = np.bincount(wholes, weights)
    freedom = sizes.sum() ** 2 / (sizes**2).sum() - 2
    design, centred, tails = sm.add_constant(years), years - np.average(years, weights=weights), []
    for row, own in zip(found.itertuples(), (shares / weights[:, None]).T, strict=True):
        clusters = {"groups": wholes, "use_correction": False}
        fit = sm.WLS(own, design, weights).fit(cov_type="cluster", cov_kwds=clusters)
        # The classical error, for documents whose shares all scatter alike.
        scatter = (np.bincount(wholes, weights * fit.resid) ** 2).sum() / (sizes**2).sum()
        levers = np.bincount(wholes, weights * centred) / (weights * centred**2).sum()
        error = max(fit.bse[1], np.sqrt(scatter * (levers**2).sum())) * np.sqrt(1 + 2 / freedom)
        limits = stats.t.interval(0.95, freedom, fit.params[1], error)
        assert (row.slope, row.low, row.high) == pytest.approx((fit.params[1], *limits), abs=1e-6)
        assert error == pytest.approx(fit.bse[1], rel=0.25)
        tails.append(2 * stats.t.sf(abs(fit.params[1]) / error, freedom))
    assert found.p.tolist() == pytest.approx(multipletests(tails, method="holm")[1], rel=0.02)


def test_a_label_that_merely_grows_has_no_trend_within_it():
    rng = np.random.default_rng(0)
    years = rng.integers(2000, 2021, 3000)
    is_other = rng.random(3000) > (years - 1995) / 30
    means = np.where(is_other[:, None], [0, 0, 0, 0, 0.4, 0.3, 0.3], [*OWN, 0, 0, 0])
    corpus = drawn(rng, means, years, is_other)
    overall = table(corpus, trend="x")
    assert overall.name[0] == "l0" and overall.low[0] > 0.025 and overall.p[0] < 1e-9
    assert table(corpus, trend="x", within="L0").p.min() > 0.05


def test_a_few_far_documents_do_not_steer_a_slope():
    rng = np.random.default_rng(0)
    years = rng.integers(2000, 2021, 600)
    corpus = drawn(rng, [*rising(years), *[[1, 0, 0, 0]] * 3, OWN], [*years, 1900, 1900, 201, "NA"])
    clean, found = (table(each, trend="x", within="l0") for each in (corpus.select(range(600)), corpus))
    assert found.slope.tolist() == pytest.approx(clean.slope, abs=0.0004)


def test_a_small_group_that_lacks_a_rare_topic_proves_no_trend():
    rng = np.random.default_rng(0)
    corpus = drawn(rng, [OWN] * 600 + [[*OWN[:3], 0]] * 10, [2000] * 600 + [2001] * 10)
    assert table(corpus, trend="x", within="l0").set_index("name").p["l0/3"] > 0.05


@pytest.mark.parametrize("asked", [{"group_by": "x", "intervals": True}, {"trend": "x"}], ids=str)
def test_the_chunks_of_a_document_count_as_one(asked):
    rng = np.random.default_rng(0)
    years = rng.integers(2000, 2004, 60)
    corpus = drawn(rng, rising(years), years)
    named = replace(corpus, columns=corpus.columns | {"document": corpus.ids})
    chunks = named.select(rng.permutation(np.repeat(range(60), 7)))
    nameless = replace(corpus, columns=corpus.columns | {"document": [""] * 60})
    for other in chunks, nameless:
        pd.testing.assert_frame_equal(table(other, within="l0", **asked), table(corpus, within="l0", **asked))


def test_dates_give_slopes_by_the_year_and_groups_in_their_order():
    rng = np.random.default_rng(0)
    months = rng.integers(0, 36, 300)
    corpus = drawn(rng, [OWN] * 300, months / 12)
    names = [f"{pd.Timestamp(2020 + month // 12, month % 12 + 1, 1):%B %Y}" for month in months]
    dated = replace(corpus, columns={"x": names})
    assert table(dated, trend="x").slope.tolist() == pytest.approx(table(corpus, trend="x").slope, rel=1e-4)
    assert table(dated, group_by="x").group[:2].tolist() == ["January 2020", "February 2020"]


def test_several_questions_share_one_fit():
    rng = np.random.default_rng(0)
    corpus = drawn(rng, np.ones((90, 8)) / 8, rng.integers(0, 4, 90), rng.integers(0, 2, 90))
    questions = [Question(group_by="x", labels="given", within=label) for label in ("l1", "(latent)", None)]
    inference = Inference(MODEL, given=True)
    for question, found in zip(questions, sum_by_groups(inference, [corpus], questions), strict=True):
        alone = sum_by_group(inference, [corpus], question)
        assert found.documents.tolist() == alone.documents.tolist()
        assert found.shares.dense() == pytest.approx(alone.shares.dense())


@pytest.mark.parametrize(
    ("column", "asked", "cause"),
    [
        ("1 1 1", {}, "two different"),
        ("1 2 NA", {}, "three documents"),
        ("1 2 spring", {}, "'spring'"),
        ("1 2 3", {"within": "l1"}, "no document has the label"),
        ("1 2 3", {"within": "l2"}, "closest are"),
        ("1 2 3", {"top": 0}, "top must be"),
        ("1 2 3", {"group_by": "x"}, "choose one"),
    ],
)
def test_a_trend_that_cannot_be_had_is_refused(column, asked, cause):
    with pytest.raises(PldaError, match=cause):
        table(drawn(np.random.default_rng(0), [OWN] * 3, column.split()), trend="x", **asked)


def test_sums_by_many_labels_take_about_the_memory_of_their_answer():
    rng, model = np.random.default_rng(0), random_model([2] * 401)
    labels = [[f"l{label}" for label in rng.choice(400, 200, replace=False)] for _ in range(200)]
    corpus = corpus_of([(own, "w1 w2 w3") for own in labels])
    tracemalloc.start()
    groups = sum_by_group(Inference(model, True), [corpus], Question(by="topic", group_by="labels"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10 * groups.shares.values.nbytes


@pytest.mark.parametrize("released", [False, True])
def test_training_documents_borrow_as_much_as_new_ones(released):
    corpus, _ = planted([2] * 12, 2, documents=2400, length=20, words=4000, sharpness=0.2)
    old, new = corpus.select(range(1200)), corpus.select(range(1200, 2400))
    model = train(old, Settings(topics_per_label=2, latent_topics=2, suggester=not released), threads=1).model
    model = replace(model, trained=None) if released else model

    def borrowed(documents):
        return table(documents, model, by="document").borrowed_share.mean()

    shares = table(old, model).set_index("id")[old.label_names].to_numpy(copy=True)
    shares[row_of_each(old.label_offsets), old.labels] = 0
    naive, fair, held_out = shares.sum(axis=1).mean(), borrowed(old), borrowed(new)
    print(naive, fair, held_out)
    assert abs(fair - held_out) < (held_out - naive) / 5
    whole = replace(old, columns={"x": [""] * 1200})
    assert table(whole, model, group_by="x", borrowed=True).borrowed_share[0] == pytest.approx(fair, abs=0.01)
    if not released:
        part = table(corpus.select(range(1100, 1300)), model, by="document").borrowed_share
        assert part[:100].tolist() == table(old, model, by="document").borrowed_share[1100:].tolist()
        assert part[100:].tolist() == table(new, model, by="document").borrowed_share[:100].tolist()
