"""One fit of the topics with lambda fixed, by CVB0 or Gibbs sampling."""

from functools import cached_property
from itertools import pairwise

import numpy as np

from plda_cli._kernels import conditional_fit
from plda_cli.core.arrays import Bools, Floats, Int64s, aligned_zeros
from plda_cli.core.conditional import Entries
from plda_cli.core.model import COUNT_UNIT
from plda_cli.core.sparse import SparseRows
from plda_cli.core.threads import Threads, even_ranges
from plda_cli.train.problem import Problem
from plda_cli.train.sampler import State
from plda_cli.train.table import LINE, Cells

WAYS = 3  # see csrc/conditional/conditional_fit.pyx
LARGEST_SCALE = 2**15  # units in a token; shares are no finer
LARGEST_COUNT = 2**30  # in units; half the range, which leaves room for rounding
MOST_PARTS = 8  # each needs its own changes to the shared topics
AVERAGED_SAMPLES = 15  # a longer mean would lag behind the searches, which are 40 sweeps apart


class ClassedDocuments:
    """The documents that have tokens, class by class, as all chains see them."""

    def __init__(self, problem: Problem, damped: bool) -> None:
        corpus, layout = problem.corpus, problem.layout
        self.problem, self.topics = problem, int(layout.sizes[0])
        self.documents = problem.by_label_set()
        self.classes = corpus.labels[corpus.label_offsets[self.documents]]
        entries = Entries.of(corpus.words, corpus.word_offsets, self.documents)
        self.token_scale = None
        if damped:  # so that the weights add up to the tokens
            self.token_scale = float(np.float32(problem.tokens / entries.weighted(1).lengths.sum()))
        self.entries = entries.weighted(self.token_scale)
        self.cells = Cells(
            problem.label_words.offsets,
            problem.label_words.columns,
            layout.offsets,
            np.zeros(layout.latent, np.uint8),
            np.ones(problem.vocabulary_size, np.int64),
        )

    @cached_property
    def placed(self) -> conditional_fit.Placed:
        largest = max(self.word_tokens(np.ones(len(self.classes), bool)).max(), self.entries.lengths.max())
        scale = min(LARGEST_SCALE, 2 ** np.floor(np.log2(LARGEST_COUNT / largest)))
        return conditional_fit.Placed(self.entries, self.classes, self.cells, self.topics, scale)

    def word_tokens(self, active: Bools) -> Floats:
        tokens = self.entries.tokens * np.repeat(active, np.diff(self.entries.offsets))
        return np.bincount(self.entries.words, tokens, self.problem.vocabulary_size).astype(np.float64)

    def parts(self, count: int) -> list[tuple[int, int]]:
        """At most so many ranges of documents that split no class."""
        firsts = np.flatnonzero(np.diff(self.classes, prepend=-1, append=-1))
        ranges = even_ranges(self.entries.offsets[firsts], min(count, MOST_PARTS))
        return list(pairwise(np.unique(firsts[np.array(ranges)]).tolist()))

    def empty_counts(self) -> conditional_fit.ChainCounts:
        table = aligned_zeros(self.cells.lines * LINE, np.uint32).reshape(-1, LINE)
        totals = np.zeros((len(self.problem.layout.sizes), self.placed.lanes), np.int64)
        return conditional_fit.ChainCounts(self.placed, table, totals)


class Chain:
    """CVB0. Documents that are not active have no counts; a sweep takes them in once they are."""

    def __init__(self, data: ClassedDocuments, number: int, active: Bools) -> None:
        self.data, self.number = data, number
        shape = len(data.entries.words), WAYS, data.placed.lanes
        self.shares = aligned_zeros(int(np.prod(shape)), np.uint16).reshape(shape)
        self.counts = data.empty_counts()
        self.activate(active)

    def activate(self, active: Bools) -> None:
        self.active = active
        self.word_totals: Int64s = np.rint(self.data.word_tokens(active) * COUNT_UNIT).astype(np.int64)

    def start(self, lambdas: Floats) -> None:
        self.restore(
            {"shares": self.shares, "assignments": self._first_sample(lambdas), "samples": np.array(1)}
        )

    def _first_sample(self, lambdas: Floats) -> np.ndarray:
        placed, seed = self.data.placed, self.data.problem.settings.random_seed
        assignments = np.empty(self.data.entries.repeats.sum(), np.int32)
        conditional_fit.random_start(
            placed, assignments, self.active.view(np.uint8), lambdas, seed, self.number
        )
        conditional_fit.blend_sample(placed, assignments, self.shares, 1)
        return assignments

    def state(self) -> State:
        return {"shares": self.shares}

    def restore(self, state: State) -> None:
        self.shares[:] = state["shares"]
        self.counts.add_shares(self.shares)

    def sweep(self, number: int, alpha: float, beta: float, lambdas: Floats, threads: Threads) -> float:
        """Returns the sum of the tokens' log probabilities."""
        lanes = self.data.placed.lanes

        def update(documents: tuple[int, int]) -> tuple[int, np.ndarray, Int64s]:
            changes = aligned_zeros(len(self.word_totals) * lanes, np.int32).reshape(-1, lanes)
            totals = np.zeros(lanes, np.int64)
            sweeper = conditional_fit.Sweeper(self.counts, self.active.view(np.uint8), alpha, beta, lambdas)
            return sweeper.cvb0(self.shares, changes, totals, *documents), changes, totals

        parts = threads.map(update, self.data.parts(threads.count))
        for _, changes, totals in parts:
            self.counts.add_shared(changes)
            np.asarray(self.counts.totals)[-1] += totals
        return sum(likelihood for likelihood, _, _ in parts) / conditional_fit.FIXED_POINT

    def mean_counts(self) -> conditional_fit.ChainCounts:
        """What the shares add up to."""
        return self.counts

    def topic_counts(self) -> SparseRows:
        """As a model holds them. It uses no threads, since chains are exported side by side."""
        cells, table, words = self.data.cells, self.mean_counts().table, len(self.word_totals)
        offsets = np.zeros(words + 1, np.int64)
        cells.export(table, self.word_totals, offsets, None, None, 0, words)
        offsets = offsets.cumsum()
        topics, values = np.empty(offsets[-1], np.int32), np.empty(offsets[-1], np.int64)
        cells.export(table, self.word_totals, offsets, topics, values, 0, words)
        return SparseRows(offsets, topics, values, self.data.problem.layout.num_topics)


class GibbsChain(Chain):
    """Its shares are a running mean of the latest samples."""

    def activate(self, active: Bools) -> None:
        super().activate(active)
        self.samples = 0

    def state(self) -> State:
        return {"shares": self.shares, "assignments": self.assignments, "samples": np.array(self.samples)}

    def restore(self, state: State) -> None:
        self.shares[:], self.assignments, self.samples = (
            state["shares"],
            state["assignments"],
            int(state["samples"]),
        )
        self.counts.add_assignments(self.assignments)

    def sweep(self, number: int, alpha: float, beta: float, lambdas: Floats, threads: Threads) -> float:
        sweeper = conditional_fit.Sweeper(self.counts, self.active.view(np.uint8), alpha, beta, lambdas)
        likelihood = sweeper.gibbs(
            self.assignments, self.data.problem.settings.random_seed, self.number, number
        )
        self.samples += 1
        # Early samples are the poorest, so the mean forgets them faster than a plain one would.
        window = min((self.samples + 1) // 2, AVERAGED_SAMPLES)
        conditional_fit.blend_sample(self.data.placed, self.assignments, self.shares, window)
        return likelihood / conditional_fit.FIXED_POINT

    def mean_counts(self) -> conditional_fit.ChainCounts:
        counts = self.data.empty_counts()
        counts.add_shares(self.shares)
        return counts
