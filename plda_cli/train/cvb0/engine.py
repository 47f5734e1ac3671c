"""A run of CVB0: how it starts, when its sweeps hurry or hold back, its priors and its end."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from plda_cli._kernels import assignments
from plda_cli.core.arrays import Bools, Floats, Int32s, Int64s
from plda_cli.core.errors import PldaError
from plda_cli.core.layout import Layout
from plda_cli.core.model import Topics
from plda_cli.core.sparse import SparseRows
from plda_cli.train import priors
from plda_cli.train.assignments import checked_topics, counts_of
from plda_cli.train.cvb0.counts import Counts
from plda_cli.train.cvb0.sample import doubts_about
from plda_cli.train.cvb0.settling import SWING_WINDOW, has_converged, is_swinging
from plda_cli.train.cvb0.shapes import scale_of
from plda_cli.train.cvb0.tiles import Tiles
from plda_cli.train.engine import Engine, Relayout
from plda_cli.train.problem import Problem
from plda_cli.train.sampler import State, saved_like
from plda_cli.train.table import carry_words, counts_above, model_counts, over_words, word_histogram

WORK_PER_THREAD = 2**20  # responsibilities; for fewer, waking a thread costs more than it saves
COUNTS_PER_LINE, COUNTS_PER_ENTRY = 6, 3  # in a model, at most, as measured on real corpora

# These were chosen by held-out perplexity on splits of training files: see docs/method/sampling.md.
START_TOKENS = 100  # a document's random counts must outweigh alpha, or topics stay alike
START_TOPICS, WIDEST_EVEN_START = 4, 32  # more topics than this part sooner if a document starts with a few
MOMENTUM = 0.95  # halves the sweeps; at 1 small corpora overshoot
CALM_SWEEPS = 2  # after a disturbance, before the counts' last change is worth following
OPENING_SWEEPS = 20  # until topics have parted, fitted priors would swell and keep them alike
HEAVIEST_ALPHA, HEAVIEST_BETA = 0.2, 0.5  # their sums, against the tokens of a typical document and topic
MOST_ALPHA_TOKENS = 2  # its sum however long the documents are, unless they have more labels than this
HELD_SWEEPS = 2  # in which documents fit given topics; even shares would blur those. Lists need twice as many
HELD_SMOOTHING = 10  # times beta, so that words can enter topics that were given without them
SCOUT_INTERVAL = 8  # sweeps; scouting then takes a fraction of the time, and more often finds no better lists
SOFTENING, SOFTEST_BETA = 50, 1.0  # times beta, and at most; it lowers perplexity by 1 to 2%
# Counts are dropped up to the least of these: tokens, a part of the corpus's, and a part of their topic's.
# That leaves a large model a quarter of its counts; on a small corpus it would cost 1% of perplexity.
MOST_NEGLIGIBLE, NEGLIGIBLE_OF_CORPUS, NEGLIGIBLE_OF_TOPIC = 0.2, 1e-8, 1e-4
EVERYONE, NO_ONE = (1, 0), (1, 1)  # who scouts: the documents whose number, divided by one, leaves this


class Cvb0(Engine):
    refit_interval = 5
    hurries = True  # whether sweeps have momentum

    counts: Counts

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.scale = scale_of(problem)
        work = int((problem.open_counts(self.layout) * problem.frequencies.distinct_words).sum())
        if (useful := 1 + work // WORK_PER_THREAD) < problem.threads.count:
            problem.threads.resize(useful)
        self.plan(self.layout)
        self._updates = 0
        self._normalised_alpha: Floats | None = None

    @property
    def topic_counts(self) -> Int64s:
        return self.counts.topics

    def plan(self, layout: Layout, threads: int | None = None) -> None:
        self.layout, self.tiles = layout, Tiles(self.problem, layout, self.scale, threads)

    def bytes_needed(self) -> int:
        """The model's counts come once the entries have gone."""
        return Counts.bytes_needed(self.tiles) + max(
            self.tiles.entry_bytes + 4 * self.tiles.lanes, self.row_bytes()
        )

    def row_bytes(self) -> int:
        """About what `word_rows` takes. An entry's part in most topics is too small to show."""
        counts = min(
            COUNTS_PER_LINE * self.tiles.cells.lines,
            COUNTS_PER_ENTRY * int(self.problem.frequencies.documents.sum()),
        )
        return 12 * counts

    def allocate(self) -> None:
        self.counts = Counts(self.problem, self.tiles, self.scale)
        self._calm_sweeps = 0  # since the counts were last disturbed
        self._recent = np.zeros(SWING_WINDOW)  # likelihoods
        self._damped = False

    def start_from_seed(self) -> None:
        """A label's topics begin alike, from its plain word counts; random document counts part them."""
        topics, words = self.layout.num_topics, self.problem.vocabulary_size
        self._spread(SparseRows.empty(words, topics), np.zeros(topics, bool), None, START_TOKENS)
        self.update(self.beta, EVERYONE)

    def start_from_topics(self, topics: Topics) -> None:
        """Topics with no counts begin as from the seed, while the documents fit the others."""
        is_sampled = self.problem.origin_is_sampled
        self._spread(topics.counts, topics.tokens > 0, doubts_about(topics) if is_sampled else None, 1)
        self.counts.publish(0)
        for turn in range((1 if is_sampled else HELD_SWEEPS) * (1 + self.tiles.has_lists)):
            if turn:
                self.counts.forget()
            self.counts.sweep(self.alpha, HELD_SMOOTHING * self.beta, 0, False, EVERYONE)

    def start_from(self, token_topics: Int32s) -> None:
        counts = counts_of(self.problem, checked_topics(self.problem, token_topics))
        self.start_from_topics(Topics(self.layout, counts, self.alpha, self.beta))

    def _spread(self, rows: SparseRows, is_given: Bools, doubts: Floats | None, most_tokens: int) -> None:
        """Words get counts as `Cells.spread` says, and documents random ones of the topics not given."""
        self.allocate()
        problem, cells, sizes = self.problem, self.tiles.cells, self.layout.sizes[self.layout.topic_groups]
        plain = self.counts.words, problem.label_words.values, problem.frequencies.tokens, self.scale
        given = rows, is_given.view(np.uint8), doubts
        self.counts.topics[:] = np.add.reduce(over_words(problem, cells, cells.spread, *plain, *given))
        rarity = np.where(sizes > WIDEST_EVEN_START, sizes // START_TOPICS, 1)
        self.tiles.seat(self.counts.lanes, most_tokens * self.scale * ~is_given, rarity)

    def sweep(self, number: int, last: int | None) -> float:
        likelihood = self.likelihood(self.update())
        self._recent = np.append(self._recent[1:], round(likelihood, 6))
        self._damped = self._damped or is_swinging(self._recent.tolist())
        return likelihood

    def update(self, beta: float | None = None, scouts: tuple[int, int] | None = None) -> float:
        """Finds new responsibilities from the counts, and new counts from those. Returns the log weights.

        An update with a `beta` of its own is a disturbance, which the momentum must not carry on.
        """
        is_calm = beta is None and self._calm_sweeps >= CALM_SWEEPS
        momentum = MOMENTUM * (is_calm and self.hurries and not self._damped)
        self._calm_sweeps = self._calm_sweeps + 1 if beta is None else 0
        self._updates += 1
        scouts = scouts or (SCOUT_INTERVAL, self._updates % SCOUT_INTERVAL)
        self.counts.publish(momentum)
        return self.counts.sweep(self.alpha, beta or self.beta, momentum, is_calm and self._damped, scouts)

    def likelihood(self, log_weights: float) -> float:
        if self._normalised_alpha is not self.alpha:
            self._normalised_alpha = self.alpha
            self._normaliser = priors.document_sums(self.problem, self.layout, self.alpha).log_normaliser
        return (log_weights - self._normaliser) / self.problem.tokens

    def opening_sweeps(self, last: int | None) -> int:
        """No prior is fitted until the topics have parted."""
        if self.problem.origin is not None:
            return 0
        return OPENING_SWEEPS if last is None else min(OPENING_SWEEPS, last * 4 // 5)

    def sweeps_left(self, curve: list[float]) -> int | None:
        return 0 if has_converged(curve[self.opening_sweeps(None) :]) else None

    def refit_alpha(self) -> None:
        super().refit_alpha()
        self.alpha = priors.tidy(self.alpha * self.alpha_discount())

    def alpha_discount(self) -> float:
        """Expected counts vary less than sampled ones, which argues for larger priors, which smooth the
        counts further. That blurs topics, and on a small corpus makes all alike, so both priors have a cap.
        """
        problem = self.problem
        documents = np.append(problem.label_documents, problem.documents)
        most_tokens = max(MOST_ALPHA_TOKENS * problem.documents, int(problem.label_documents.sum()))
        heaviest = min(HEAVIEST_ALPHA * problem.tokens, most_tokens)
        return min(1, heaviest / float((self.alpha * documents[self.layout.topic_groups]).sum()))

    def refit_beta(self) -> None:
        tokens = self.topic_counts / self.scale
        heaviest = HEAVIEST_BETA * (tokens**2).sum() / tokens.sum() / self.problem.vocabulary_size
        self.beta = float(priors.tidy(np.minimum(self.fitted_beta(), heaviest)))

    def expected_tables(self) -> Floats:
        lanes = self.tiles.lane_topics, self.counts.lanes
        return priors.expected_tables(self.problem, *lanes, self.scale, self.alpha)

    def word_statistics(self) -> tuple[Floats, Floats]:
        histogram = word_histogram(self.problem, self.tiles.cells, self.counts.words, self.scale)
        return histogram / self.scale, self.topic_counts / self.scale

    def word_rows(self) -> SparseRows:
        """The present counts, as a model has them."""
        return model_counts(self.problem, self.layout, self.tiles.cells, self.counts.words)

    def document_rows(self, start: int = 0, stop: int | None = None) -> SparseRows:
        rows = self.tiles.rows(self.counts.lanes, start, stop)
        return replace(rows, values=np.divide(rows.values, self.scale, dtype=np.float32))

    def lay_out(self, move: Relayout, seed: int, check_memory: Callable[[], None]) -> None:
        """Carries the counts over. `check_memory` is called before anything is allocated."""
        self.counts.end_sweeps()
        documents, old_words = self.tiles.rows(self.counts.lanes), (self.tiles.cells, self.counts.words)
        del self.counts
        self.plan(move.layout)
        check_memory()
        self.allocate()
        new_words, none = (self.tiles.cells, self.counts.words), np.zeros_like(self.counts.topics)
        self.counts.topics[:] = carry_words(self.problem, move, old_words, new_words, seed)
        self.tiles.seat(self.counts.lanes, none, none, documents, move)

    def state(self) -> State:
        numbers = np.array([self._calm_sweeps, self._updates, self._damped, self.tiles.threads])
        return super().state() | self.counts.arrays() | {"numbers": numbers, "recent": self._recent}

    def restore(self, state: State) -> None:
        super().restore(state)
        calm_sweeps, self._updates, damped, threads = saved_like(state, "numbers", np.zeros(4, int)).tolist()
        self.plan(self.layout, max(threads, 1))
        self.allocate()
        for name, array in self.counts.arrays().items():
            array[:] = saved_like(state, name, array)
        self._calm_sweeps, self._damped = calm_sweeps, bool(damped)
        self._recent = saved_like(state, "recent", self._recent)
        self._check_lane_topics()

    def _check_lane_topics(self) -> None:
        """Kernels trust that each is open to its document, or is the padding and has no count."""
        corpus, layout, topics = self.problem.corpus, self.layout, self.tiles.lane_topics
        is_real = topics != layout.num_topics
        if ((topics >= 0) & (topics <= layout.num_topics)).all() and not self.counts.lanes[~is_real].any():
            rows = self.tiles.rows(is_real.astype(np.int32))
            labels = corpus.labels, corpus.label_offsets, layout.topic_groups, layout.latent
            if assignments.first_forbidden(rows.columns, rows.offsets, *labels) is None:
                return
        raise PldaError("the saved state is damaged: a document has a topic that it may not use")

    def current_topics(self) -> Topics:
        """Without negligible counts, which are most of them. A fitted beta takes over their smoothing."""
        problem, fits_beta = self.problem, self.problem.settings.fits_beta
        most = MOST_NEGLIGIBLE if fits_beta else min(MOST_NEGLIGIBLE, self.beta)
        negligible = min(most, NEGLIGIBLE_OF_CORPUS * problem.tokens) * self.scale
        least = np.minimum(negligible, NEGLIGIBLE_OF_TOPIC * self.topic_counts).astype(np.int64)
        counts, left_out = counts_above(problem, self.layout, self.tiles.cells, self.counts.words, least)
        each = left_out / self.scale / (len(counts) * counts.width)
        beta = float(priors.tidy(np.array(self.beta + each))) if fits_beta and left_out else self.beta
        return Topics(self.layout, counts, self.alpha, beta)

    def results(self) -> list[Topics]:
        if self.problem.settings.fits_beta:
            self._soften()
        self.counts.end_sweeps()
        if self.problem.cluster.rank:  # only rank 0 writes the counts, and they are large
            no_counts = SparseRows.empty(0, self.layout.num_topics)
            return [Topics(self.layout, no_counts, self.alpha, self.beta)]
        return [self.current_topics()]

    def _soften(self) -> None:
        """CVB0 is too sure of rare words' topics. One update with a larger beta lends each word to the
        other topics of its documents, which predicts better than even smoothing. Beta falls by as much as
        the counts have become smoother.
        """
        sharp, sharp_beta = self.counts.lanes.copy(), self.fitted_beta()
        self.update(max(self.beta, min(SOFTENING * self.beta, SOFTEST_BETA)), NO_ONE)
        self.counts.lanes[:] = sharp
        self.beta = float(priors.tidy(np.array(self.beta * min(1, sharp_beta / self.fitted_beta()))))
