"""What the Gibbs samplers share. A chain's state is each token's topic; all counts follow from that."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plda_cli._kernels import assignments
from plda_cli.core.arrays import Floats, Int32s, Int64s, offsets_of
from plda_cli.core.errors import PldaError
from plda_cli.core.model import Topics
from plda_cli.core.parameters import spelled
from plda_cli.core.sample import sampler_maker
from plda_cli.core.sparse import SparseRows
from plda_cli.core.threads import even_ranges
from plda_cli.train import priors
from plda_cli.train.assignments import checked_topics, topic_type
from plda_cli.train.engine import Engine
from plda_cli.train.problem import Problem
from plda_cli.train.sampler import State, gain_per_sweep, saved_like

MAX_TOKENS = 2**31 - 1  # counts have 31 bits
BATCH = 2**21  # values that a pass over the documents holds at a time
LONGEST_RUN = 256  # tokens that start in one topic
RUNS_PER_TOPIC = 8  # at least, so that no topic starts empty
WARM_UP = 50  # sweeps
WARM_FACTOR, WARMEST_BETA = 8, 0.1  # times beta, and at most; a warmer start merges topics
HELD_DRAWS = 4  # in which documents fit given topics, before those are let go
MOST_SAMPLES = 32  # more hardly smooth the mean further, and each takes a pass over the counts
WINDOW = 20  # sweeps; fewer would not average out the chain's noise
CONVERGED_GAIN = 1e-4  # per token and sweep, about CVB0's


class Gibbs(Engine):
    refit_interval = 10

    topics: NDArray[Any]  # of each token, in corpus order
    totals: Int32s  # tokens in each topic

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        if problem.tokens > MAX_TOKENS:
            cure = spelled("method", "cvb0")
            raise PldaError(f"Gibbs sampling takes at most {MAX_TOKENS:,} tokens; use {cure}")
        self.seed = problem.settings.random_seed % 2**64
        self.warm_up = 0
        self._normaliser: tuple[Floats, float] | None = None

    @abstractmethod
    def build(self) -> None:
        """Makes the counts from `layout` and `topics`, with no sample kept."""

    @abstractmethod
    def redraw(self, number: int) -> float:
        """Redraws every token, and returns the sum of the logarithms of their total weights."""

    @abstractmethod
    def keep_sample(self) -> None:
        """Adds the present word counts to those that the model will average."""

    @abstractmethod
    def averaged_counts(self) -> SparseRows:
        """The mean of the kept samples as a model's counts. No sweep follows."""

    @property
    def topic_type(self) -> np.dtype[Any]:
        return topic_type(self.layout)

    def start_from_seed(self) -> None:
        """Neighbouring tokens start in one topic, which is far nearer the posterior than a topic each."""
        problem = self.problem
        if cvb0_sweeps := problem.settings.cvb0_start:
            from plda_cli.train.gibbs.head_start import drawn_from_cvb0

            self.adopt(drawn_from_cvb0(problem, cvb0_sweeps))
            return
        run = min(LONGEST_RUN, problem.tokens // (RUNS_PER_TOPIC * self.layout.num_topics) + 1)
        topics = np.empty(problem.tokens, self.topic_type)
        for start, stop in batches(offsets_of(problem.open_counts(self.layout))):
            choices = problem.open_topics(self.layout, start, stop)
            assignments.draw_runs(topics, problem.corpus.word_offsets, *choices, start, run, self.seed)
        sweeps = problem.settings.num_iterations
        self.warm_up = WARM_UP if sweeps is None else min(WARM_UP, sweeps // 2)
        self.adopt(topics)

    def start_from_topics(self, topics: Topics) -> None:
        """Tokens are drawn from the topics as they stand, each time under the last draw's document counts."""
        problem, self.topics = self.problem, np.empty(self.problem.tokens, np.int32)
        for turn in range(HELD_DRAWS):
            drawer = sampler_maker(topics, (self.seed + turn) % 2**64)(0)
            for start, stop in batches(offsets_of(problem.open_counts(self.layout))):
                choices, offsets = problem.open_topics(self.layout, start, stop)
                shares = self.alpha[choices] + (self.document_counts(start, stop) if turn else 0)
                own = problem.corpus.words, problem.corpus.word_offsets[start : stop + 1]
                drawer.draw_from_shares(*own, start, offsets, choices, shares, self.topics)
        self.adopt(self.topics)

    def start_from(self, token_topics: Int32s) -> None:
        self.adopt(checked_topics(self.problem, token_topics, self.layout))

    def adopt(self, topics: NDArray[Any]) -> None:
        """Takes over topics that are known to fit `layout`, which may have changed."""
        self.topics = topics.astype(self.topic_type, copy=False)
        self.totals = assignments.count_by_topic(self.topics, self.layout.num_topics)
        self.build()

    def state(self) -> State:
        return super().state() | {"topics": self.topics, "warm_up": np.array([self.warm_up])}

    def restore(self, state: State) -> None:
        super().restore(state)
        self.warm_up = int(saved_like(state, "warm_up", np.zeros(1, np.int64))[0])
        self.start_from(state["topics"])

    def sweep(self, number: int, last: int | None) -> float:
        return self.end_sweep(self.redraw(number), number, last)

    def end_sweep(self, log_weights: float, number: int, last: int | None) -> float:
        """Keeps a sample if one is due, and turns what `redraw` returned into the likelihood."""
        if last is not None and number in self.sampled_sweeps(last):
            self.keep_sample()
        if self._normaliser is None or not np.array_equal(self._normaliser[0], self.alpha):
            sums = priors.document_sums(self.problem, self.layout, self.alpha)
            self._normaliser = self.alpha.copy(), sums.log_normaliser
        return (log_weights - self._normaliser[1]) / self.problem.tokens

    def beta_of(self, number: int) -> float:
        """Under a small beta, words hardly leave their first topics. So a fresh chain eases down to it."""
        if not 0 < number < self.warm_up:
            return self.beta
        extra = max(0, min(WARM_FACTOR * self.beta, WARMEST_BETA) - self.beta)
        left = 1 - number / self.warm_up
        return self.beta + extra * left * left

    def sampled_sweeps(self, last: int) -> range:
        """Evenly spaced over the last third, and so few that no word's sum passes 31 bits."""
        most = min(MOST_SAMPLES, MAX_TOKENS // int(self.problem.frequencies.tokens.max()))
        span = max(1, last // 3)
        return range(last, last - span, -span // most)

    def sweeps_left(self, curve: list[float]) -> int | None:
        return len(curve) // 2 if gain_per_sweep(curve[self.warm_up :], WINDOW) < CONVERGED_GAIN else None

    def used_topics(self, start: int, stop: int) -> tuple[Int64s, Int32s, Int32s]:
        """(offsets, topics, tokens) of these documents, each one's topics in order of first use."""
        offsets = self.problem.corpus.word_offsets[start : stop + 1]
        return assignments.count_rows(self.topics, offsets, self.layout.num_topics)

    def expected_tables(self) -> Floats:
        tables = np.zeros(self.layout.num_topics)
        for rows in batches(self.problem.corpus.word_offsets):
            tables += priors.expected_tables(self.problem, *self.used_topics(*rows)[1:], 1, self.alpha)
        return tables

    def document_rows(self, start: int = 0, stop: int | None = None) -> SparseRows:
        offsets, topics, tokens = self.used_topics(start, len(self.problem.corpus) if stop is None else stop)
        return SparseRows(offsets, topics, tokens.astype(np.float32), self.layout.num_topics)

    def results(self) -> list[Topics]:
        return [Topics(self.layout, self.averaged_counts(), self.alpha, self.beta)]

    def token_topics(self) -> Int32s:
        return self.topics.astype(np.int32)


def batches(offsets: Int64s) -> Iterator[tuple[int, int]]:
    """Ranges of rows with about BATCH values each."""
    return ((start, stop) for start, stop in even_ranges(offsets, offsets[-1] // BATCH + 1) if start < stop)
