"""CVB0's counts for one layout, and the update that replaces them."""

import numpy as np

from plda_cli._kernels import cvb0
from plda_cli.core.arrays import Floats, Int64s, aligned_zeros
from plda_cli.train.cvb0.tiles import Tiles
from plda_cli.train.problem import Problem
from plda_cli.train.sampler import State
from plda_cli.train.table import LINE, lines_for, over_words, sum_over_ranks


class Counts:
    """All are integers, with `scale` for a token, and begin at zero.

    Beside each count is the float that the last sweep read for it, which also tells the count before.
    """

    def __init__(self, problem: Problem, tiles: Tiles, scale: int) -> None:
        self.problem, self.tiles, self.scale = problem, tiles, scale
        tiles.fill()
        self._table = aligned_zeros(2 * LINE * tiles.cells.lines, np.float32)
        self.words = self._table.view(np.uint32).reshape(-1, 2, LINE)[:, 1]  # n_kw
        self.lanes = np.zeros(tiles.lanes, np.int32)  # n_dk for each of tiles.lane_topics
        self.topics = np.zeros(tiles.layout.num_topics, np.int64)  # n_k
        self.responsibilities = aligned_zeros(tiles.responsibilities + 1, np.uint16)
        self._lanes_read = aligned_zeros(tiles.lanes, np.float32)
        padded = LINE * int(lines_for(np.array(len(self.topics) + LINE)))
        self._topics_read = aligned_zeros(padded, np.float32)
        arrays = self._table, self.responsibilities, self.lanes, self._lanes_read
        self._workers = [cvb0.Worker(tiles, problem, *arrays) for _ in range(problem.threads.count)]

    @staticmethod
    def bytes_needed(tiles: Tiles) -> int:
        """Without the tiles' entries."""
        in_threads = tiles.threads * (16 * tiles.most_lanes + 8 * tiles.most_candidates)
        return 8 * LINE * tiles.cells.lines + 12 * tiles.lanes + in_threads

    def arrays(self) -> State:
        """Filling these from a checkpoint restores the counts."""
        return {
            "word_counts": self._table,
            "lane_counts": self.lanes,
            "lane_topics": self.tiles.lane_topics,
            "topic_counts": self.topics,
            "responsibilities": self.responsibilities,
            "lanes_read": self._lanes_read,
            "topics_read": self._topics_read,
        }

    def publish(self, momentum: float) -> None:
        """Has sweeps read the counts of words and topics as they now are, moved on by the momentum."""
        cells = self.tiles.cells
        over_words(self.problem, cells, cvb0.publish, cells, self._table, momentum, self.scale)
        totals = np.zeros_like(self._topics_read)
        totals[: len(self.topics)] = self.topics
        cvb0.totals_ahead(self._topics_read, totals, momentum, self.scale)

    def forget(self) -> None:
        """In place of `publish`: the next sweep reads the same counts of words and topics as the last."""
        self.words.fill(0)
        self.responsibilities.fill(0)

    def sweep(
        self, alpha: Floats, beta: float, momentum: float, damped: bool, scouts: tuple[int, int]
    ) -> float:
        """Sums new counts from new responsibilities, and returns the sum of the tokens' log weights."""
        problem, groups, scale = self.problem, self.tiles.groups, self.scale
        inverses, floors = np.zeros((2, len(self._topics_read)), np.float32)
        inverses[: len(alpha)] = 1 / (
            self._topics_read[: len(alpha)] + problem.vocabulary_size * beta * scale
        )
        floors[: len(alpha)] = alpha * scale * inverses[: len(alpha)]
        turns = aligned_zeros(LINE * (groups + 1), np.int64)
        shared = floors, inverses, beta * scale, momentum, scale, damped, *scouts, turns

        def part(thread: int) -> Int64s:
            return self._workers[thread].sweep(*shared, thread * groups // len(self._workers))

        sums = problem.cluster.sum(np.add.reduce(problem.threads.map(part, range(len(self._workers)))))
        sum_over_ranks(problem, self.tiles.cells, self.words, scale)
        self.topics[:] = sums[:-1]
        return int(sums[-1]) / cvb0.LOG_FIXED_POINT

    def end_sweeps(self) -> None:
        """Gives back the memory that only sweeps need."""
        del self._workers, self.responsibilities, self._lanes_read, self.tiles.entries
