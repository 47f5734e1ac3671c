"""Scores the held-out documents under the chains' present topics, to choose what the topics do not settle."""

from dataclasses import replace

import numpy as np

from plda_cli._kernels import conditional_score
from plda_cli.core.arrays import Floats, Int32s
from plda_cli.core.conditional import Calibration, ClassScorer, Entries, evidence_of
from plda_cli.core.model import COUNT_UNIT
from plda_cli.core.threads import even_ranges
from plda_cli.train.conditional import transform
from plda_cli.train.conditional.chain import Chain
from plda_cli.train.conditional.criterion import Criterion, GridSearch
from plda_cli.train.priors import tidy

PRIOR_STEP = 2.5  # three searches can then move a prior 15-fold, and finer steps gain nothing
LEAST_GAIN = 1.0  # in nats, for a prior to move or an ascent to go on; less is noise


class Judge:
    """Good until the next sweep. The first chains are those with held-out documents, one fold each."""

    def __init__(
        self,
        chains: list[Chain],
        folds: list[tuple[Entries, Int32s]],
        alpha: float,
        beta: float,
        lambdas: Floats,
    ) -> None:
        self.chains, self.data = chains, chains[0].data
        self.alpha, self.beta, self.lambdas = alpha, beta, lambdas
        self._threads = self.data.problem.threads
        self._tables = self._threads.map(self._table, chains[: len(folds)])
        self._pieces = [
            (number, entries.select(np.arange(*rows)))
            for number, (entries, _) in enumerate(folds)
            for rows in even_ranges(entries.offsets, -(-self._threads.count // len(folds)))
        ]
        self._calibrated: dict[tuple[float, float], tuple[Calibration, float]] = {}
        sizes = self.data.problem.label_documents
        self.criterion = Criterion(
            np.concatenate([classes for _, classes in folds]),
            np.log(sizes / sizes.sum()),
            only_likelihood=self.data.token_scale is None,
        )

    def _table(self, chain: Chain) -> conditional_score.ClassTable:
        return conditional_score.ClassTable(
            chain.topic_counts(), COUNT_UNIT, len(self.lambdas), self.data.topics
        )

    def _scorers(self) -> list[ClassScorer]:
        return [ClassScorer(table, self.alpha, self.beta, self.lambdas) for table in self._tables]

    def _evidence(self, scorers: list[ClassScorer]) -> Floats:
        return np.concatenate(
            self._threads.map(
                lambda piece: evidence_of(scorers[piece[0]].scores(piece[1]), piece[1]), self._pieces
            )
        )

    def calibrate(self) -> tuple[Calibration, float]:
        priors = self.alpha, self.beta
        if priors not in self._calibrated:
            self._calibrated[priors] = self.criterion.calibrated(self._evidence(self._scorers()))
        return self._calibrated[priors]

    def search(self, grids: list[list[float]]) -> GridSearch:
        """One pass per value fills the whole grid, since p(words | class) has only that class's lambda."""
        sizes = [len(grid) for grid in grids]
        trials = np.array([grid + grid[-1:] * (max(sizes) - len(grid)) for grid in grids], float).T
        evidence = self._evidence([replace(scorer, lambdas=trials) for scorer in self._scorers()])
        return self.criterion.search(evidence, sizes, np.abs(trials - self.lambdas).argmin(axis=0))

    def improve(self, prior: str) -> float:
        """Moves alpha or beta a step down or up, if that classes the held-out documents better."""
        present: float = getattr(self, prior)
        best = self.calibrate()[1]
        for value in tidy(present * np.array([1 / PRIOR_STEP, PRIOR_STEP])).tolist():
            setattr(self, prior, value)
            if self.calibrate()[1] > best + LEAST_GAIN:
                return float(value)
        setattr(self, prior, present)
        return present

    def learn_transforms(self, calibration: Calibration) -> tuple[list[Floats], Calibration, float]:
        """Every chain's T, ascended for as long as the held-out documents gain."""
        tables = self._tables + self._threads.map(self._table, self.chains[len(self._tables) :])
        scorers = [ClassScorer(table, self.alpha, self.beta, self.lambdas) for table in tables]
        ascents = [transform.ascend(*pair, calibration) for pair in zip(self.chains, scorers, strict=True)]
        best: tuple[list[Floats], Calibration, float] = [], calibration, -np.inf
        for _ in range(transform.STAGES):
            found = self._threads.map(next, ascents)
            learned = [replace(scorer, transform=each) for scorer, each in zip(scorers, found, strict=True)]
            stage = found, *self.criterion.calibrated(self._evidence(learned))
            if stage[2] <= best[2] + LEAST_GAIN:
                break
            best = stage
        return best
