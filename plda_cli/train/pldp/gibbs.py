"""PLDP by Gibbs sampling: direct assignment (Teh, Jordan, Beal and Blei, 2006), on PLDA's dense kernel.

The search is its burn-in, and treats the layout as all the topics there are. After that the chain is exact.
The layout then has spare topics, with no token; in each group one stands for every topic yet to be born.
"""

import numpy as np

from plda_cli._kernels import sticks
from plda_cli.core.arrays import Bools, Int64s
from plda_cli.core.model import Topics
from plda_cli.train import table
from plda_cli.train.gibbs.dense import DenseGibbs
from plda_cli.train.pldp import process
from plda_cli.train.pldp.moves import Move
from plda_cli.train.pldp.sampler import Pldp
from plda_cli.train.pldp.search import Pace

LONGEST_WAIT = 100  # sweeps of the exact chain before samples are kept
CLOSING_SWEEP = 2**31 + 1  # a number that no other sweep has
SPARE = 4  # topics that a group gets beyond those in use, before it is filled up to whole lines


class GibbsPldp(Pldp[DenseGibbs]):
    engine_type = DenseGibbs
    pace = Pace(first=60, later=25)
    search_beta = 0.04
    sampled = True

    def sweep(self, number: int, last: int | None) -> float:
        self.review_if_due(number)
        likelihood = self.engine.end_sweep(self.redraw(number), number, last)
        if not self.search.done:
            self.reweigh_if_due(number)
        return likelihood

    def sweeps_left(self, curve: list[float]) -> int | None:
        """On real text the chain goes on finding small topics for thousands of sweeps, so it has a limit."""
        exact = curve[self.search.reviewed :]
        if self.search.done and (len(exact) >= LONGEST_WAIT or self.engine.sweeps_left(exact) is not None):
            return len(curve) // 3
        return None

    def redraw(self, number: int) -> float:
        if not self.search.done:
            return self.engine.redraw(number)
        if (self._count(self.engine.totals == 0) == 0)[self.layout.sizes > 0].any():
            self._widen(self.engine.totals == 0, SPARE)
        watched = self._draw_weights(number)
        if len(self.engine.document_groups) == 1:
            return self._redraw_with_births(number, watched)
        # Threads cannot hand on the unborn topics' weight, so the spare ones share it for this sweep.
        empty, groups = self.engine.totals == 0, self.layout.topic_groups
        unborn = process.group_sums(self.layout, self.alpha * watched) / np.maximum(self._count(empty), 1)
        self.alpha = np.where(empty, unborn[groups], self.alpha)
        return self.engine.redraw(number)

    def _count(self, topics: Bools) -> Int64s:
        return process.group_sums(self.layout, topics).astype(np.int64)

    def _draw_weights(self, number: int) -> Bools:
        """Draws the tables, and then each group's weights. Returns the topics that stand for the unborn."""
        layout, offsets, seed = self.layout, self.problem.corpus.word_offsets, self.seed_for(number, 1)
        parts = self.problem.threads.over_rows(
            lambda *rows: sticks.draw_tables(self.engine.topics, offsets, self.alpha, seed, *rows), offsets
        )
        self.tables = np.add.reduce(parts).astype(np.float64)
        empty = np.flatnonzero(self.engine.totals == 0)
        watched = np.zeros(layout.num_topics, bool)
        watched[empty[np.diff(layout.topic_groups[empty], prepend=-1) > 0]] = True
        shapes = np.where(watched, self.concentrations[layout.topic_groups], self.tables)
        draws = np.random.default_rng(self.seed_for(number, 2)).standard_gamma(shapes)
        draws[shapes > 0] += 1e-15  # a gamma of small shape can round to 0
        alpha = (
            draws * (self.masses / np.maximum(process.group_sums(layout, draws), 1e-15))[layout.topic_groups]
        )
        self.alpha = alpha.astype(np.float32).astype(np.float64)
        return watched

    def _redraw_with_births(self, number: int, watched: Bools) -> float:
        log_weights, row, token, spare = 0.0, 0, 0, 0
        while True:
            alpha = self.alpha.astype(np.float32)
            nursery = sticks.Nursery(self.layout, watched.view(np.uint8), self.concentrations)
            shared = alpha, self.beta, self.engine.totals, self.engine.seed, number
            part, stopped = self.engine.kernel.sweep(
                self.engine.moving[row:], *shared, births=nursery.capsule(), resume=token
            )
            log_weights += part
            self.alpha = alpha.astype(np.float64)
            if stopped is None:
                return log_weights
            # Each time that it happens in one sweep, every group gets more room.
            row, token, spare = row + stopped[0], stopped[1], spare + SPARE
            watched = self._widen(self.alpha == 0, spare).carry(watched.astype(np.float64)) > 0
            last_of_group = self.layout.offsets[nursery.crowded + 1] - 1
            self.alpha[last_of_group], watched[last_of_group] = nursery.rest, True

    def _widen(self, free: Bools, spare: int) -> Move:
        sizes = self.layout.sizes
        wanted = table.lines_for(sizes - self._count(free) + spare) * table.LINE
        move = Move.keeping(
            self.layout, np.ones(len(free), bool), np.maximum(wanted - sizes, 0) * (sizes > 0)
        )
        self.alpha, self.tables = move.carry(self.alpha), move.carry(self.tables)
        self.engine.lay_out(move, 0, self.check_memory)
        return move

    def refit_alpha(self) -> None:
        """The exact chain has drawn its weights, so new masses only scale them."""
        masses, drawn = self.masses.copy(), self.alpha
        super().refit_alpha()
        if self.search.done:
            groups = self.layout.topic_groups
            self.alpha = drawn * self.masses[groups] / masses[groups]

    def results(self) -> list[Topics]:
        """Tokens of negligible topics move to others, where one more sweep settles them."""
        self.tables = self.engine.expected_tables()
        self.share_out_masses()
        while not (kept := self.worth_keeping(self.engine.totals.astype(np.float64))).all():
            self.apply(Move.keeping(self.layout, kept), 0)
            self.engine.redraw(CLOSING_SWEEP)
            if (kept_counts := self.engine.kept) is not None:  # a word may have lost all its counts
                np.maximum(kept_counts, self.engine.counts, out=kept_counts)
        return self.announced(self.engine.results())
