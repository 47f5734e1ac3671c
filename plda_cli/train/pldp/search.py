"""Finds how many topics each group needs, by reviews between sweeps: prune, split on trial, prune again.

Sweeps alone do neither well. Two copies of one topic can share its tokens for ever, and a topic that is
really two never gives one up, because a newborn topic knows no words.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from plda_cli.core.arrays import Bools, Floats, Int32s, Int64s
from plda_cli.core.layout import Layout
from plda_cli.core.sparse import SparseRows
from plda_cli.train.pldp import ownership, process, pruning
from plda_cli.train.pldp.evidence import Evidence
from plda_cli.train.pldp.moves import DROPPED, Move
from plda_cli.train.problem import Problem
from plda_cli.train.settings import MAX_GROUP_TOPICS
from plda_cli.train.sizes import free_groups, least_tokens

SMALL = 0.8  # a doubtful topic is dropped if it is under this part of its group's typical size
FEWEST_TO_SPLIT = 100  # tokens: each half must be worth keeping
WELL_FED = 300  # tokens per topic; a group with fewer gets no second trial
GROWTH = 1.4  # a group that a trial enlarged by this factor had reached its truncation
FAR_OVER = 1.3  # and so had one that it enlarged at all, to this multiple of its allowance
WORTH_A_TRIAL = 0.08  # of all tokens, which the groups on trial must hold to earn its sweeps
MOST_ROUNDS = 3  # of trials; counts that still move after so many only waver
# PLDA is searched if a document has so many tokens for each of its labels. With fewer, topics part so slowly
# that the test would merge those which go on to help prediction.
LEAST_SHARE = 16


@dataclass(frozen=True)
class Pace:
    """Sweeps before a review."""

    first: int
    later: int


class Stage(IntEnum):
    OPENING = 0
    SETTLING = 1
    ON_TRIAL = 2  # the last review split topics
    DONE = 3


def label_shares(problem: Problem) -> Floats:
    """Of all tokens, those in each label's documents."""
    shares: Floats = problem.label_words.column_sums() / problem.tokens
    return shares


class Search:
    def __init__(self, problem: Problem, pace: Pace) -> None:
        self.pace = pace
        self.grows = problem.settings.abilities.grows  # otherwise it only prunes
        self.free = free_groups(problem)
        self.least_tokens = least_tokens(problem)
        self.allowances = process.allowances(problem) if self.grows else problem.layout.sizes
        self.label_shares = label_shares(problem)
        # A fixed number of sweeps keeps its last third for the layout that was found.
        sweeps = problem.settings.num_iterations
        self.deadline = 2**62 if sweeps is None else 2 * sweeps // 3
        searches = problem.origin is None and 2 * self.deadline >= pace.first
        label_uses = max(problem.documents, int(problem.label_documents.sum()))
        searches &= self.grows or problem.tokens >= LEAST_SHARE * label_uses
        self.stage = Stage.OPENING if searches else Stage.DONE
        self.due = min(pace.first, self.deadline)  # the sweep that the next review follows
        self.reviewed = 0  # and that the last one did
        self.rounds = 0  # of trials that followed settling
        self.tried = np.zeros_like(self.allowances)  # each group's topics before its last trial

    @property
    def done(self) -> bool:
        return self.stage == Stage.DONE

    def state(self) -> Int64s:
        return np.append([self.stage, self.due, self.reviewed, self.rounds], self.tried)

    def restore(self, state: Int64s) -> None:
        stage, self.due, self.reviewed, self.rounds = state[:4].tolist()
        self.stage, self.tried = Stage(stage), state[4:]

    def review(self, layout: Layout, words: SparseRows, weigh: Callable[[Int32s], Evidence]) -> Move:
        """Decides the next layout, and when to look again."""
        enough = 1.0 if self.grows else pruning.ENOUGH_FOR_PLDA
        roots, evidence = pruning.merge(layout, weigh, enough, self.allowances, self.label_shares, self.free)
        # A topic that was merged away ranks below even an empty one.
        tokens = np.where(roots == np.arange(len(roots)), evidence.tokens, -1e-9)
        kept = process.worth_keeping(layout, tokens) & process.well_fed(layout, tokens, self.least_tokens)
        if self.stage == Stage.SETTLING:
            kept &= ~pruning.doubtful(evidence, enough) | process.worth_keeping(layout, tokens, SMALL)
        kept |= ~self.free[layout.topic_groups]
        groups = ownership.homes(layout, evidence, self.label_shares, kept, self.free)
        movable = kept & self.free[layout.topic_groups] & self.free[layout.latent]
        for copies in ownership.common_topics(layout, words, self.label_shares, movable):
            roots[np.isin(roots, copies)] = copies[0]
            groups[copies[0]], kept[copies[1:]] = layout.latent, False
        sizes = np.bincount(groups[kept], minlength=len(layout.sizes))

        has_time = self.due + self.pace.later <= self.deadline
        to_try = self._to_try(sizes, process.group_sums(layout, tokens)) & (2 * sizes <= MAX_GROUP_TOPICS)
        split = kept & to_try[groups] & (tokens >= FEWEST_TO_SPLIT) & has_time & self.grows
        if split.any():
            self.rounds += self.stage == Stage.SETTLING
            self.stage, self.tried = Stage.ON_TRIAL, np.where(to_try, sizes, self.tried)
        else:
            self.stage = Stage.SETTLING if has_time and self.stage != Stage.SETTLING else Stage.DONE
        self.reviewed, self.due = self.due, self.due + self.pace.later
        return Move.of(layout, np.where(kept[roots], roots, DROPPED).astype(np.int32), groups, split)

    def _to_try(self, sizes: Int64s, tokens: Floats) -> Bools:
        """The groups whose topics are split next: all once, and then those whose number is still moving."""
        if self.stage == Stage.OPENING or not self.rounds:
            return np.full(len(sizes), self.stage != Stage.OPENING)
        if self.stage == Stage.ON_TRIAL:
            far_over = (sizes >= FAR_OVER * self.allowances) & (sizes > self.tried + 1)
            moving = far_over | (sizes >= GROWTH * self.tried)
        else:
            # Where allowances bind, as in most real text, there is no exact number to close in on.
            full = sizes >= self.allowances - 1
            goes_on = self.rounds < MOST_ROUNDS and 3 * tokens[full].sum() < tokens.sum()
            moving = (sizes != self.tried) & ~full & goes_on
        moving &= tokens >= WELL_FED * sizes
        # A trial costs sweeps of the whole corpus, which a few small groups that waver do not earn.
        doubled = moving & (sizes >= 2 * self.tried - self.tried // 4) & (self.tried >= 4)
        to_try: Bools = moving & (doubled.any() or tokens[moving].sum() >= WORTH_A_TRIAL * tokens.sum())
        return to_try
