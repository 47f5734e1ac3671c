"""MALLET's two estimates for new documents. Both sample topics, with every topic open to every document."""

from collections.abc import Callable, Iterator

import numpy as np

from plda_cli._kernels.heldout import DocumentSampler
from plda_cli.core.arrays import Floats, Int32s
from plda_cli.core.model import Topics
from plda_cli.core.sample import sampler_maker
from plda_cli.core.threads import Result, Threads
from plda_cli.infer.matching import Documents, ranges_of

BATCH = 1 << 15  # tokens and shares; each token is drawn many times


class FixedTopics:
    """Results come in batches, and depend on the seed but not on the threads."""

    def __init__(self, topics: Topics, seed: int, threads: int) -> None:
        self._alpha, self._threads = topics.alpha, Threads(threads)
        self._make_sampler = sampler_maker(topics, seed)

    def shares(
        self, documents: Documents, iterations: int, burn_in: int, interval: int
    ) -> Iterator[tuple[Floats, Int32s]]:
        """Means over the samples after burn-in, or the last sample if it ends too soon for any.

        With them come the tokens' topics in the last sample.
        """
        sweeps = range(burn_in + interval, iterations + 1, interval) or range(iterations, iterations + 1)

        def work(sampler: DocumentSampler, part: Documents, first: int) -> tuple[Floats, Int32s]:
            tallies, topics = np.zeros((len(part), len(self._alpha))), np.empty(len(part.words), np.int32)
            sampler.tally(part.words, part.word_offsets, first, sweeps, tallies, topics)
            totals = part.lengths + self._alpha.sum()
            return (tallies / len(sweeps) + self._alpha) / totals[:, None], topics

        return self._batches(work, documents, len(self._alpha))

    def log_probabilities(self, documents: Documents, particles: int, resample: bool) -> Iterator[Floats]:
        """Of each token, given those to its left."""

        def work(sampler: DocumentSampler, part: Documents, first: int) -> Floats:
            sums = np.zeros(len(part.words))
            sampler.left_to_right(part.words, part.word_offsets, first, particles, resample, sums)
            return np.log(sums / particles)

        return self._batches(work, documents, 1)

    def _batches(
        self, work: Callable[[DocumentSampler, Documents, int], Result], documents: Documents, width: int
    ) -> Iterator[Result]:
        def on_range(rows: tuple[int, int]) -> Result:
            part = documents.part(*rows)
            return work(self._make_sampler(int(part.lengths.max())), part, rows[0])

        return self._threads.stream(on_range, ranges_of(documents.word_offsets, width, BATCH))
