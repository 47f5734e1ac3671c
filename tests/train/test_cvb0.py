from dataclasses import replace

import numpy as np
import pytest

from plda_cli.core.arrays import row_of_each
from plda_cli.core.errors import PldaError
from plda_cli.core.model import Topics
from plda_cli.core.sparse import SparseRows
from plda_cli.formats.documents import ReadOptions, read_corpus
from plda_cli.train.cvb0 import engine as cvb0
from plda_cli.train.cvb0 import sample, shapes
from plda_cli.train.fit import begin, train
from plda_cli.train.loop import Run, run_sweeps
from plda_cli.train.settings import Settings
from tests.reference import cvb0 as reference
from tests.support import SAMPLE, corpus_of, planted

FIXED = Settings(method="cvb0", alpha=0.2, beta=0.05)


def random_corpus(labels, most_labels, seed=0, documents=40):
    rng = np.random.default_rng(seed)
    rows = [([f"l{label}" for label in range(labels)][:most_labels], ["w0"] * 3)]
    for _ in range(documents):
        own = rng.choice(labels, rng.integers(0, most_labels + 1), replace=False)
        rows.append(([f"l{label}" for label in own], [f"w{w}" for w in rng.zipf(1.4, rng.integers(30)) % 50]))
    return corpus_of(rows)


@pytest.mark.parametrize(
    ("labels", "most_labels", "options"),
    [
        (3, 3, {"topics_per_label": 8, "latent_topics": 8}),
        (5, 5, {"topics_per_label": 5, "latent_topics": 1}),
        (3, 2, {"topics_per_label": 13, "latent_topics": 20}),
        (2, 2, {"topics_per_label": 100, "latent_topics": 0}),
        (3, 1, {"kind": "lda", "num_topics": 21}),
        (200, 200, {"kind": "labeled-lda"}),
        (24, 24, {"topics_per_label": 2, "label_topics": {"l0": 9, "l1": 1, "l2": 3}, "latent_topics": 3}),
    ],
)
@pytest.mark.parametrize("listed", [False, True], ids=["whole", "listed"])
@pytest.mark.parametrize("stored_bytes", [2**28, 0], ids=["stored", "estimated"])
def test_sweeps_match_the_reference(labels, most_labels, options, listed, stored_bytes, monkeypatch):
    monkeypatch.setattr(shapes, "FEWEST_LISTED", 1000)
    monkeypatch.setattr(shapes, "LISTED_COST", 0 if listed else 1000)
    monkeypatch.setattr(shapes, "STORED_BYTES", stored_bytes)
    _, sampler = begin(random_corpus(labels, most_labels), replace(FIXED, **options))
    problem, layout = sampler.problem, sampler.layout
    corpus, size = problem.corpus, problem.vocabulary_size
    topics, offsets = problem.open_topics(layout, 0, len(corpus))
    is_open = np.zeros((len(corpus), layout.num_topics), bool)
    is_open[row_of_each(offsets), topics] = True

    def document_counts():
        dense = np.zeros(is_open.shape)
        dense[is_open] = sampler.document_counts(0, len(corpus))
        return dense

    sampler.start()
    sampler.counts.responsibilities[:] = 0  # so that the counts alone are the state
    stored = sampler.tiles.stored_words[corpus.words, None]
    assert stored.all() == bool(stored_bytes)
    assert sampler.tiles.has_lists == listed
    tokens = row_of_each(corpus.word_offsets), corpus.words
    start = sampler.current_topics().counts.dense() / 1000, sampler.topic_counts / sampler.scale
    expected = reference.first_responsibilities(tokens, *start, document_counts(), is_open, stored, 0.2, 0.05)
    sampler.update(beta=0.05)
    earlier = None
    for number in range(1, 6):
        momentum = cvb0.MOMENTUM * (number > cvb0.CALM_SWEEPS)
        later, likelihood = reference.sweep(
            tokens, expected, is_open, stored, 0.2, 0.05, size, earlier, momentum
        )
        earlier, expected = expected, later
        assert sampler.sweep(number, None) == pytest.approx(likelihood, abs=2e-3)
    close = {"atol": 0.02, "rtol": 0.01}
    np.testing.assert_allclose(document_counts(), reference.counts(tokens[0], expected, len(corpus)), **close)
    counts = sampler.current_topics().counts.dense() / 1000
    np.testing.assert_allclose(counts, reference.counts(tokens[1], expected, size), **close)


@pytest.mark.parametrize(
    "options", [{"topics_per_label": 8}, {"topics_per_label": 2}, {"kind": "lda", "num_topics": 1000}]
)
@pytest.mark.parametrize("stored_bytes", [2**28, 10_000])
def test_threads_change_no_bit(monkeypatch, options, stored_bytes):
    monkeypatch.setattr(shapes, "STORED_BYTES", stored_bytes)
    monkeypatch.setattr(cvb0, "WORK_PER_THREAD", 1)
    corpus = random_corpus(24, 20, documents=200)
    runs = [train(corpus, Settings(num_iterations=45, **options), threads=count) for count in (1, 2, 7, 64)]
    assert [run.sampler.problem.threads.count for run in runs] == [1, 2, 7, 64]
    first = runs[0].model
    for run in runs[1:]:
        assert run.model.curve == first.curve
        assert run.model.topics.beta == first.topics.beta
        assert np.array_equal(run.model.topics.alpha, first.topics.alpha)
        assert np.array_equal(run.model.topics.counts.dense(), first.topics.counts.dense())


def test_counts_past_32_bits_are_exact():
    corpus = corpus_of([("a", ["often"] * 40_000 + [f"w{number}"]) for number in range(8)])
    _, sampler = begin(corpus, replace(FIXED, topics_per_label=1, latent_topics=1), threads=2)
    sampler.start()
    for number in range(1, 4):
        assert -0.01 < sampler.sweep(number, None) < 0
    table_total = sampler.counts.words.sum(dtype=np.int64)
    assert table_total > 2**33
    assert table_total == sampler.topic_counts.sum() == sampler.counts.lanes.sum(dtype=np.int64)
    assert table_total / sampler.scale == pytest.approx(len(corpus.words), rel=1e-4)


@pytest.mark.parametrize("alpha", [1e-6, 1e6])
@pytest.mark.parametrize("beta", [1e-6, 1e6])
def test_extreme_priors_keep_every_token(alpha, beta):
    corpus = random_corpus(4, 2)
    trained = train(corpus, replace(FIXED, alpha=alpha, beta=beta, num_iterations=20))
    assert np.isfinite(trained.model.curve).all()
    assert trained.sampler.topic_counts.sum() / trained.sampler.scale == pytest.approx(
        len(corpus.words), 1e-3
    )


@pytest.mark.parametrize("topics", [3, 300, 40_000])
@pytest.mark.parametrize("stored_bytes", [2**28, 0])
def test_the_counts_hold_every_token_before_they_are_exported(topics, stored_bytes, monkeypatch):
    monkeypatch.setattr(shapes, "STORED_BYTES", stored_bytes)
    _, sampler = begin(random_corpus(1, 1), Settings("lda", "cvb0", num_topics=topics))
    sampler.start()
    run_sweeps(sampler, Run(last=12))
    counts, corpus = sampler.counts, sampler.problem.corpus
    first_lines = np.asarray(sampler.tiles.cells.first_line)[:-1]
    of_words = np.add.reduceat(counts.words.sum(1), first_lines) / sampler.scale
    assert of_words == pytest.approx(sampler.problem.frequencies.tokens, rel=1e-3)
    assert sampler.document_rows().dense().sum(1) == pytest.approx(corpus.lengths, rel=1e-3)
    assert counts.words.sum() == counts.topics.sum() == counts.lanes.sum()
    assert sampler.tiles.widest <= 32


@pytest.mark.parametrize(
    ("topics", "alpha", "method", "lanes"),
    [
        (1000, None, "cvb0", 32),
        (1000, 1e-4, "cvb0", 32),
        (1000, 0.1, "cvb0", 1000),
        (2000, 0.1, "gibbs", None),
    ],
)
def test_a_heavy_alpha_keeps_every_topic_open(topics, alpha, method, lanes):
    _, sampler = begin(random_corpus(1, 1), Settings("lda", num_topics=topics, alpha=alpha))
    assert sampler.problem.settings.method == method
    assert method == "gibbs" or sampler.tiles.widest == lanes


def test_packed_counts_sum_as_the_counts_do():
    corpus = corpus_of([(f"l{n % 3} m{n % 5}", ["often"] * 5000 + [f"w{n % 9}"]) for n in range(30)])
    _, sampler = begin(corpus, replace(FIXED, topics_per_label=3, latent_topics=9))
    sampler.start()
    problem, cells, table = sampler.problem, sampler.tiles.cells, sampler.counts.words
    expected, totals = sampler.word_rows().dense(), table.sum(dtype=np.int64)
    tokens, words = (problem.label_words.values, problem.frequencies.tokens), (0, problem.vocabulary_size)
    parts = table // 3, table - table // 3
    packed = np.zeros((2, table.size), np.uint64)
    for part, room in zip(parts, packed, strict=True):
        assert cells.pack(part, *tokens, sampler.scale, room, False, *words) < table.size / 2
    table[:] = 0
    cells.pack(table, *tokens, sampler.scale, packed.sum(0), True, *words)
    assert table.sum(dtype=np.int64) == totals
    assert np.array_equal(sampler.word_rows().dense(), expected)


def test_negligible_counts_leave_the_model_and_go_to_beta(monkeypatch):
    corpus, settings = planted([], 6, documents=600)[0], Settings("lda", num_topics=6)
    whole = train(corpus, settings).model.topics
    monkeypatch.setattr(cvb0, "NEGLIGIBLE_OF_CORPUS", 1)
    small = train(corpus, settings).model.topics
    assert len(small.counts.values) < len(whole.counts.values)
    assert np.array_equal(small.counts.dense().sum(1), whole.counts.dense().sum(1))
    assert np.abs(small.counts.dense() - whole.counts.dense())[small.counts.dense() == 0].max() < 260
    assert small.beta > whole.beta


def test_lists_resume_exactly_and_refuse_a_topic_that_is_not_open():
    corpus, settings = random_corpus(6, 2), replace(FIXED, alpha=None, topics_per_label=200, latent_topics=3)
    first, second, third = (begin(corpus, settings)[1] for _ in range(3))
    first.start()
    run_sweeps(first, Run(last=11))
    state = {name: array.copy() for name, array in first.state().items()}
    second.restore(state)
    assert first.tiles.has_lists
    assert [first.update() for _ in range(9)] == [second.update() for _ in range(9)]
    state["lane_topics"][:6] = 200 * np.arange(6)
    with pytest.raises(PldaError, match="may not use"):
        third.restore(state)


def test_listed_documents_find_their_planted_topics(monkeypatch):
    corpus, topics = planted([], 60, documents=2500, words=1500, sharpness=0.01, alpha=0.03)
    monkeypatch.setattr(shapes, "TOKENS_PER_LISTED", 1000)
    monkeypatch.setattr(shapes, "LISTED_COST", 1)
    trained = train(corpus, Settings("lda", num_topics=80, num_iterations=80))
    assert trained.sampler.tiles.widest == 16
    assert np.median(distances_to(trained.model, *topics.values())) < 0.25


def distances_to(model, true):
    """From each true topic to the nearest fitted one."""
    found = model.topics.counts.dense().T / np.maximum(model.topics.tokens, 1)[:, None] / 1000
    true = true[:, [int(word[1:]) for word in model.vocabulary]]
    return np.array([np.abs(found - topic).sum(1).min() / 2 for topic in true])


def test_a_sample_holds_all_of_a_rare_label_and_starts_the_whole_near_its_end(monkeypatch):
    corpus, topics = planted([], 6, documents=3000)
    texts = np.split(np.take(corpus.vocabulary, corpus.words), corpus.word_offsets[1:-1])
    corpus = corpus_of(("rare" if row % 300 == 0 else "", text) for row, text in enumerate(texts))
    monkeypatch.setattr(sample, "FEWEST_TOKENS", 0)
    monkeypatch.setattr(sample, "TOKENS_PER_TOPIC", 3000)
    settings = Settings(topics_per_label=1, latent_topics=8, unlabeled="latent", suggester=False)
    trained = train(corpus, replace(settings, num_iterations=8))
    chosen = sample.sampled_documents(trained.sampler.problem)
    assert chosen[::300].all()
    assert chosen.mean() < 1 / 3
    assert distances_to(trained.model, *topics.values()).max() < 0.2


def test_a_sample_does_not_leave_the_labels_words_with_the_latent_class():
    corpus, _ = planted([3, 3], 3, documents=200)
    _, sampler = begin(corpus, replace(FIXED, topics_per_label=3, latent_topics=3, suggester=False))
    counts = np.random.default_rng(0).integers(1000, 9000, (len(corpus.vocabulary), 9))
    counts[:, 6:] *= 1000
    topics = Topics(sampler.layout, SparseRows.from_dense(counts), sampler.alpha, sampler.beta)
    sampler._spread(topics.counts, topics.tokens > 0, sample.doubts_about(topics), 1)
    by_group = sampler.topic_counts.reshape(3, 3).sum(1) / sampler.scale
    assert by_group == pytest.approx(
        [*sampler.problem.label_words.column_sums(), len(corpus.words)], rel=1e-3
    )


def test_one_documents_repeats_of_a_word_hardly_vouch_for_each_other():
    def likelihood(rows):
        return train(corpus_of(rows), replace(FIXED, kind="lda", num_topics=1, num_iterations=3)).model.curve[
            -1
        ]

    together = likelihood(("", [f"w{row}"] * 4) for row in range(100))
    apart = likelihood(("", [f"w{(row + step) % 100}" for step in range(4)]) for row in range(100))
    assert together < apart - 1


def short_comments():
    rng = np.random.default_rng(0)
    words = (rng.zipf(1.1, rng.integers(2, 9)) % 2000 for _ in range(100))
    return corpus_of(([f"l{rng.integers(8)}"], [f"w{word}" for word in each]) for each in words)


@pytest.mark.parametrize("sizes", [{}, {"topics_per_label": 4, "latent_topics": 8}])
@pytest.mark.parametrize("alpha", [1, 50])
@pytest.mark.parametrize(
    "corpus", [short_comments, lambda: read_corpus([SAMPLE / "train.tsv"], ReadOptions())]
)
def test_heavy_alphas_settle(corpus, alpha, sizes):
    curve = train(corpus(), Settings(alpha=alpha, suggester=False, **sizes)).model.curve
    assert len(curve) < 600
    assert np.ptp(curve[-6:]) < 0.01


def test_many_topics_part_within_a_few_sweeps():
    corpus, _ = planted([], 120, documents=1500, words=1500, sharpness=0.01, alpha=0.02)
    one, many = (
        train(corpus, Settings("lda", "cvb0", num_topics=topics, num_iterations=8)).model.curve[-1]
        for topics in (1, 120)
    )
    assert many > one + 0.5


def test_momentum_settles_sooner_and_does_not_flatter_the_likelihood(monkeypatch):
    corpus, _ = planted([3, 5], 4, documents=600, words=2000)
    settings = replace(FIXED, beta=0.01, topics_per_label=5, latent_topics=4)
    _, sampler = begin(corpus, settings)
    sampler.start()
    run_sweeps(sampler, run := Run())
    assert sampler.likelihood(sampler.update(beta=0.01)) == pytest.approx(run.curve[-1], abs=1e-3)
    monkeypatch.setattr(cvb0, "MOMENTUM", 0)
    assert train(corpus, replace(settings, num_iterations=15)).model.curve[-1] < run.curve[14] - 0.005


def test_beta_falls_only_if_softening_had_other_topics_to_lend_words_to():
    corpus = random_corpus(3, 1)
    for kind, falls in ("plda", True), ("labeled-lda", False):
        _, sampler = begin(corpus, Settings(kind, unlabeled="latent"))
        sampler.start()
        run_sweeps(sampler, Run(last=60))
        fitted = sampler.beta
        assert (sampler.results()[0].beta < fitted) == falls


@pytest.mark.parametrize("kind", ["plda", "lda"])
@pytest.mark.parametrize("documents", [30, 50])
def test_fitted_priors_do_not_run_away_on_a_small_corpus(kind, documents):
    corpus = read_corpus([SAMPLE / "train.tsv"], ReadOptions()).select(range(documents))
    topics = train(corpus, Settings(kind)).model.topics
    counts = topics.counts.dense().T[topics.tokens > 10]
    assert len(set(counts.argmax(1))) > 0.7 * len(counts)
    assert topics.alpha.mean() < 1.5


@pytest.mark.parametrize(("kind", "labels", "most"), [("lda", 1, 2), ("pldp", 1, 2), ("plda", 10, 10)])
def test_fitted_alpha_stays_light_however_long_the_documents_are(kind, labels, most):
    drawn = planted([], 12, documents=300, length=300, alpha=0.6)[0]
    names = [f"l{label}" for label in range(labels)]
    texts = np.split(np.take(drawn.vocabulary, drawn.words), drawn.word_offsets[1:-1])
    topics = train(corpus_of((names, text) for text in texts), Settings(kind, "cvb0")).model.topics
    assert topics.alpha.sum() == pytest.approx(most, rel=1e-2)
