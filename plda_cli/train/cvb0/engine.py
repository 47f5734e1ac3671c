"""The sweeps of CVB0, and what comes before and after them."""

from collections.abc import Callable

import numpy as np

from plda_cli._kernels import cvb0, regroup
from plda_cli.core.arrays import Floats, Int32s, Int64s, aligned_zeros, offsets_of
from plda_cli.core.errors import PldaError
from plda_cli.core.layout import Layout
from plda_cli.core.model import Topics
from plda_cli.core.sparse import SparseRows
from plda_cli.train import priors
from plda_cli.train.assignments import checked_topics, counts_of
from plda_cli.train.cvb0.tiles import Tiles
from plda_cli.train.engine import Engine, Relayout
from plda_cli.train.problem import Problem
from plda_cli.train.sampler import State, gain_per_sweep, saved_like
from plda_cli.train.table import LINE, carry_words, lines_for, model_counts, over_words, word_histogram

FULL_SCALE = 2**15  # a whole token, in the integers that responsibilities are kept as
WORK_PER_THREAD = 2**20  # responsibilities; for fewer, waking a thread costs more than it saves

# These were chosen on splits of four training corpora: see docs/training.md.
START_TOKENS, START_TOPICS, WIDEST_EVEN_START = 100, 4, 32
MOMENTUM, CALM_SWEEPS = 0.95, 2
CONVERGED_GAIN = 1.2e-4
CONVERGED_WINDOW = 6
OPENING_SWEEPS = 20
HEAVIEST_ALPHA, HEAVIEST_BETA = 0.2, 0.5  # their sums, against the tokens of a typical document and topic
MOST_ALPHA_TOKENS = 3  # its sum however long the documents are, unless they have more labels than this
HELD_SWEEPS = 4  # in which documents fit given topics, before those are let go
SOFTENING, SOFTEST_BETA = 50, 1.0


class Cvb0(Engine):
    refit_interval = 5
    hurries = True  # whether sweeps have momentum

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        longest = max(problem.cluster.each(int(problem.corpus.lengths.max(initial=1))))
        self.scale = min(FULL_SCALE, (2**31 - 2**24) // longest)  # a document's counts have 31 bits
        work = int((problem.open_counts(self.layout) * problem.frequencies.distinct_words).sum())
        problem.threads.resize(min(problem.threads.count, 1 + work // WORK_PER_THREAD))
        self.plan(self.layout)

    def plan(self, layout: Layout, tile_size: int | None = None) -> None:
        self.layout = layout
        self.tiles = Tiles(self.problem, layout, tile_size)
        if self.tiles.widest > self.scale:
            raise PldaError(
                f"CVB0 can tell apart at most {self.scale:,} topics in one document of this corpus, and one"
                f" has {self.tiles.widest:,}; use --method gibbs or fewer topics"
            )

    def bytes_needed(self) -> int:
        tiles, table = self.tiles, 8 * LINE * self.tiles.cells.lines
        sweeping = 2 * tiles.responsibilities + tiles.bytes_needed() + table // 2 + 4 * tiles.lanes
        return table + 8 * tiles.lanes + max(sweeping, table)

    def allocate(self) -> None:
        """Leaves every count and responsibility at zero."""
        tiles = self.tiles
        tiles.fill()
        self.responsibilities = aligned_zeros(tiles.responsibilities + 1, np.uint16)
        self.lane_counts = np.zeros(tiles.lanes, np.int32)  # n_dk for each of tiles.lane_topics
        self._table = aligned_zeros(2 * LINE * tiles.cells.lines, np.float32)
        self.word_counts = self._table.view(np.uint32).reshape(-1, 2, LINE)[:, 1]
        self.topic_counts = np.zeros(self.layout.num_topics, np.int64)
        # The counts of one sweep before, for the momentum. The totals have room for the padding topic.
        total_lines = lines_for(np.array(self.layout.num_topics + 1))
        self._earlier = {
            "earlier_words": aligned_zeros(LINE * tiles.cells.lines, np.float32),
            "earlier_lanes": aligned_zeros(tiles.lanes, np.float32),
            "earlier_totals": aligned_zeros(LINE * int(total_lines), np.float32),
        }
        self._calm_sweeps = 0  # since the counts were last disturbed
        scratch = 3 * tiles.most_lanes + cvb0.BATCH_ENTRIES * tiles.widest + 2 * LINE
        self._scratch = [aligned_zeros(scratch, np.float32) for _ in range(self.problem.threads.count)]
        self._normalised_alpha: Floats | None = None

    def start_from_seed(self) -> None:
        self._spread()
        self.update()

    def start_from_topics(self, topics: Topics) -> None:
        self._spread()
        rows, cells = topics.counts, self.tiles.cells
        given = rows.offsets, rows.columns, rows.values, (topics.tokens > 0).view(np.uint8)
        for _ in range(HELD_SWEEPS):
            totals = over_words(self.problem, cells, cells.impose, self.word_counts, *given)
            self.topic_counts = np.add.reduce(totals)
            self.responsibilities[:] = 0  # they are no part of these counts
            self.update(self.beta)

    def start_from(self, token_topics: Int32s) -> None:
        counts = counts_of(self.problem, checked_topics(self.problem, token_topics))
        self.start_from_topics(Topics(self.layout, counts, self.alpha, self.beta))

    def _spread(self) -> None:
        """A label's topics begin alike, from its plain word counts; random document counts part them."""
        self.allocate()
        problem, groups = self.problem, self.layout.topic_groups
        plain_counts = problem.label_words.values, problem.frequencies.tokens
        cells = self.tiles.cells
        over_words(problem, cells, cells.spread, self.word_counts, *plain_counts, self.scale)
        group_tokens = np.append(problem.label_words.column_sums(), problem.tokens)
        self.topic_counts = group_tokens[groups] * self.scale // self.layout.sizes[groups]
        sizes = self.layout.sizes[groups]  # many topics part sooner if each document starts with a few
        rarity = np.where(sizes > WIDEST_EVEN_START, sizes // START_TOPICS, 1)
        self.lane_counts = self.tiles.random_counts(rarity, START_TOKENS * self.scale)

    def sweep(self, number: int, last: int | None) -> float:
        return self.likelihood(self.update())

    def update(self, beta: float | None = None) -> float:
        """Finds new responsibilities from the counts, and new counts from those. Returns the log weights.

        An update with a `beta` of its own is a disturbance, which the momentum must not carry on.
        """
        problem, tiles, threads = self.problem, self.tiles, self.problem.threads
        step = self.momentum() if beta is None else 0, self.scale
        self._calm_sweeps = self._calm_sweeps + 1 if beta is None else 0
        beta = (beta or self.beta) * self.scale
        earlier_words, earlier_lanes, earlier_totals = self._earlier.values()
        over_words(problem, tiles.cells, cvb0.publish, tiles.cells, self._table, earlier_words, beta, *step)
        # Padding lanes belong to one more topic, whose alpha of 0 switches them off.
        alpha = np.append(self.alpha * self.scale, 0).astype(np.float32)
        totals = np.ones_like(earlier_totals)
        totals[: len(self.topic_counts)] = self.topic_counts
        cvb0.totals_ahead(totals, earlier_totals, *step)
        totals += np.float32(problem.vocabulary_size * beta)
        groups = tiles.group_cuts.shape[1] - 1
        turns = aligned_zeros(LINE * (groups + 1), np.int64)

        def part(thread: int) -> Int64s:
            counts = self.responsibilities, self.lane_counts, earlier_lanes, self._table, alpha, totals
            own = self._scratch[thread], thread * groups // threads.count
            sums, log_sum = cvb0.sweep(tiles, *counts, *step, turns, *own)
            sums[-1] = log_sum
            return sums

        sums = problem.cluster.sum(np.add.reduce(threads.map(part, range(threads.count))))
        problem.cluster.sum(self.word_counts)
        self.topic_counts = sums[:-1]
        return int(sums[-1]) / cvb0.LOG_FIXED_POINT

    def momentum(self) -> float:
        return MOMENTUM if self.hurries and self._calm_sweeps >= CALM_SWEEPS else 0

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
        return priors.expected_tables(
            self.problem, self.tiles.lane_topics, self.lane_counts, self.scale, self.alpha
        )

    def word_statistics(self) -> tuple[Floats, Floats]:
        histogram = word_histogram(self.problem, self.tiles.cells, self.word_counts, self.scale)
        return histogram / self.scale, self.topic_counts / self.scale

    def document_counts(self, start: int, stop: int) -> Floats:
        topics, offsets = self.problem.open_topics(self.layout, start, stop)
        lanes, per_document = self.tiles.lanes_of(np.arange(start, stop))
        lane_topics = self.tiles.lane_topics[lanes]
        in_order = np.lexsort((lane_topics, np.repeat(np.arange(stop - start), per_document)))
        counts = np.zeros(len(topics))
        real = in_order[lane_topics[in_order] < self.layout.num_topics]
        counts[np.repeat(per_document > 0, np.diff(offsets))] = self.lane_counts[lanes[real]] / self.scale
        return counts

    def word_rows(self) -> SparseRows:
        """The present counts, as a model has them."""
        return model_counts(self.problem, self.layout, self.tiles.cells, self.word_counts)

    def _lanes(self) -> tuple[Int64s, Int64s, Int32s]:
        """The documents' lanes in corpus order, each document's offset among them, and their topics."""
        lanes, per_document = self.tiles.lanes_of(np.arange(len(self.problem.corpus)))
        return lanes, offsets_of(per_document), self.tiles.lane_topics[lanes]

    def document_rows(self) -> SparseRows:
        """This rank's documents by topics, in float32 tokens. Columns need not ascend."""
        lanes, offsets, topics = self._lanes()
        tokens = self.lane_counts[lanes].astype(np.float32) / self.scale
        return SparseRows(offsets, topics, tokens, self.layout.num_topics)

    def lay_out(self, move: Relayout, seed: int, check_memory: Callable[[], None]) -> None:
        """Carries the counts over. `check_memory` is called before anything is allocated."""
        lanes, old_offsets, old_topics = self._lanes()
        old_counts, old_words = self.lane_counts[lanes], (self.tiles.cells, self.word_counts)
        del self.responsibilities
        self.plan(move.layout)
        check_memory()
        self.allocate()
        new_words = self.tiles.cells, self.word_counts
        self.topic_counts = carry_words(self.problem, move, old_words, new_words, seed)
        lanes, offsets, topics = self._lanes()
        old = old_offsets, old_topics, old_counts
        self.lane_counts[lanes] = regroup.move_documents(
            *old, offsets, topics, move.first, move.second, self.layout.num_topics
        )

    def _arrays(self) -> State:
        return self._earlier | {
            "responsibilities": self.responsibilities,
            "lane_counts": self.lane_counts,
            "word_counts": self.word_counts,
            "topic_counts": self.topic_counts,
        }

    def state(self) -> State:
        numbers = np.array([self._calm_sweeps, self.tiles.tile_size])
        return super().state() | self._arrays() | {"numbers": numbers}

    def restore(self, state: State) -> None:
        super().restore(state)
        calm_sweeps, tile_size = saved_like(state, "numbers", np.zeros(2, np.int64)).tolist()
        self.plan(self.layout, tile_size)
        self.allocate()
        for name, array in self._arrays().items():
            array[:] = saved_like(state, name, array)
        self._calm_sweeps = calm_sweeps

    def current_topics(self) -> Topics:
        return Topics(self.layout, self.word_rows(), self.alpha, self.beta)

    def results(self) -> list[Topics]:
        if self.problem.settings.fits_beta:
            self._soften()
        del self.responsibilities, self.tiles.records, self._earlier
        if self.problem.cluster.rank:  # only rank 0 writes the counts, and they are large
            no_counts = SparseRows.from_dense(np.zeros((0, self.layout.num_topics), np.int64))
            return [Topics(self.layout, no_counts, self.alpha, self.beta)]
        return [self.current_topics()]

    def _soften(self) -> None:
        """CVB0 is too sure of rare words' topics. One update with a larger beta lends each word to the
        other topics of its documents, which predicts better than even smoothing. Beta falls by as much as
        the counts have become smoother.
        """
        sharp_counts, sharp_beta = self.lane_counts.copy(), self.fitted_beta()
        self.update(max(self.beta, min(SOFTENING * self.beta, SOFTEST_BETA)))
        self.lane_counts = sharp_counts
        self.beta = float(priors.tidy(np.array(self.beta * min(1, sharp_beta / self.fitted_beta()))))


def has_converged(curve: list[float]) -> bool:
    gains = (gain_per_sweep(part, CONVERGED_WINDOW) for part in (curve, curve[:-CONVERGED_WINDOW]))
    return max(map(abs, gains)) < CONVERGED_GAIN
