"""Cross-validation: weights for each fold, and a combiner learned from the documents that they never saw."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from plda_cli.core.arrays import Bools, Floats, Int64s, row_of_each
from plda_cli.core.ranking import kept_entries, rows_of
from plda_cli.core.rows import stacked, values_at
from plda_cli.core.sparse import SparseRows
from plda_cli.core.suggester import Combiner, Weights
from plda_cli.core.threads import Threads
from plda_cli.infer.agreement import LabelScores, score_ranking
from plda_cli.infer.predictions import chosen_labels
from plda_cli.infer.suggestions import (
    Candidates,
    FeatureIndex,
    Matrix,
    are_carried,
    by_label,
    candidates_of,
    combined,
)
from plda_cli.train.suggester.combiner import fit_combiner
from plda_cli.train.suggester.cuts import best_cuts
from plda_cli.train.suggester.sample import Examples, folds_of, joined_offsets
from plda_cli.train.suggester.weights import Lesson, fit_weights

FOLDS = 5
FEWER_FOLDS = 3  # from MANY_LABELS on, where a third less to learn from changes little
MANY_LABELS = 25_000  # that the documents carry, in all
CANDIDATES = 16  # for each document, and twice the mean number of its labels
MOST_EXAMPLES = 400_000  # candidates that the combiner learns from
UNLEARNED_EXAMPLES = 100_000  # fewer, since their targets are probabilities and not coin tosses
PIECE = 2048  # documents that a thread scores at a time


@dataclass(frozen=True, eq=False)
class Verdict:
    """What the folds say of the documents whose labels are known, each by a fit that never saw it."""

    weights: list[Weights]  # of each fold, and last of all documents
    combiner: Combiner
    rows: Int64s  # of the sample
    probabilities: SparseRows  # for those rows: of their candidates and their own labels
    cuts: Floats
    scores: LabelScores | None

    @property
    def r_precision(self) -> float:
        return self.scores.overall["r_precision"] if self.scores else 0.0


class Study:
    def __init__(
        self, sample: Examples, matrix: Matrix, index: FeatureIndex, seed: int, threads: Threads
    ) -> None:
        self.sample, self._matrix, self._index = sample, matrix, index
        self._seed, self._threads = seed, threads
        count = FOLDS if len(sample.labels.columns) < MANY_LABELS else FEWER_FOLDS
        folds = folds_of(sample, count, seed)
        self.folds = [folds == number for number in range(count)]
        sizes = np.diff(sample.labels.offsets)[sample.known]
        self.width = sample.labels.width
        self.candidates = min(CANDIDATES + int(2 * sizes.mean()), self.width)
        self.never_none = bool((sizes > 0).all())
        self._one_each = bool((sizes == 1).all())

    def with_sample(self, sample: Examples) -> "Study":
        """Of the same documents."""
        return Study(sample, self._matrix, self._index, self._seed, self._threads)

    @cached_property
    def lessons(self) -> list[Lesson]:
        """One for each fold, without it, and a last with every document whose labels are known."""
        sample = self.sample
        return [Lesson(sample.known & ~fold, sample.labels) for fold in (*self.folds, np.False_)]

    def fit(self, lessons: list[Lesson]) -> list[Weights]:
        return list(fit_weights(self._matrix, self._index.size, lessons, self._seed, self._threads))

    def candidates_of(self, weights: Weights, rows: Int64s, carried: SparseRows | None = None) -> Candidates:
        scorer = self._index.scorer(weights)
        parts = self._threads.map(
            lambda start: candidates_of(
                scorer, self._matrix, rows[start : start + PIECE], self.candidates, carried
            ),
            range(0, len(rows) + 1, PIECE),
        )
        offsets, labels, signals = zip(*parts, strict=True)
        return Candidates(joined_offsets(offsets), np.concatenate(labels), np.concatenate(signals))

    def judge(self, lessons: list[Lesson]) -> Verdict:
        """These are the study's own lessons, or ones that add to them."""
        weights = self.fit(lessons)
        sample, stride = self.sample, -(-int(self.sample.known.sum()) * self.candidates // MOST_EXAMPLES)
        held = [np.flatnonzero(sample.known & fold) for fold in self.folds]
        found = [self.candidates_of(*each, sample.labels) for each in zip(weights, held, strict=False)]
        fair = [self._fair(*each) for each in zip(weights, held, strict=False)]
        examples = [self._examples(*each, stride) for each in zip(found, held, fair, strict=True)]

        def combiner_without(fold: int) -> Combiner:
            signals, labels, truth = map(
                np.concatenate, zip(*examples[:fold], *examples[fold + 1 :], strict=True)
            )
            return fit_combiner(signals, labels, truth, self.width, self._one_each, self._seed)

        *others, combiner = self._threads.map(combiner_without, range(len(found) + 1))
        probabilities = stacked(
            [
                by_label(own, combined(own, other), self.width)
                for own, other in zip(found, others, strict=True)
            ],
            self.width,
        )
        rows, judged = np.concatenate(held), np.flatnonzero(np.concatenate(fair))
        ranked = stacked([by_label(own, self._ranks(own), self.width) for own in found], self.width)
        offered = rows_of(kept_entries(probabilities, ranked.values < self.candidates), judged)
        truth = rows_of(sample.labels, rows[judged])
        cuts = np.ones(self.width) if self._one_each else best_cuts(offered, truth, self.never_none)
        predicted = chosen_labels(offered, cuts[offered.columns], self.never_none)
        scores = score_ranking(offered, predicted, truth) if len(truth.columns) else None
        return Verdict(weights, combiner, rows, probabilities, cuts, scores)

    @staticmethod
    def _ranks(found: Candidates) -> Floats:
        return np.arange(len(found.labels), dtype=float) - found.offsets[row_of_each(found.offsets)]

    def _fair(self, weights: Weights, rows: Int64s) -> Bools:
        """The documents that are like new ones, leaving out those whose every label the fold's fit lacks."""
        labels = rows_of(self.sample.labels, rows)
        possible = kept_entries(labels, weights.label_documents[labels.columns] > 0)
        answerable = (np.diff(possible.offsets) > 0) | (np.diff(labels.offsets) == 0)
        return np.asarray(self.sample.typical[rows] & answerable)

    def _examples(self, found: Candidates, rows: Int64s, fair: Bools, stride: int) -> tuple[np.ndarray, ...]:
        places = row_of_each(found.offsets)
        kept = fair[places] & (places % stride == 0) & (self._ranks(found) < self.candidates)
        carried = are_carried(found, rows_of(self.sample.labels, rows))
        return found.signals[kept], found.labels[kept], carried[kept].astype(np.float32)

    def unlearners(self, verdict: Verdict) -> tuple[Combiner, ...]:
        """Combiners that lead from the last fit's view of its own documents to the verdict on them."""
        places = np.arange(
            0, len(verdict.rows), -(-len(verdict.rows) * self.candidates // UNLEARNED_EXAMPLES)
        )
        found = self.candidates_of(verdict.weights[-1], verdict.rows[places], self.sample.labels)
        carried = are_carried(found, rows_of(self.sample.labels, verdict.rows[places]))
        rows = places.astype(np.int32)[row_of_each(found.offsets)]
        truth = values_at(verdict.probabilities, rows, found.labels).astype(np.float32)
        combiners = self._threads.map(
            lambda kept: fit_combiner(
                found.signals[kept], found.labels[kept], truth[kept], self.width, self._one_each, self._seed
            ),
            (~carried, carried),
        )
        return tuple(replace(each, shifts=np.empty(0)) for each in combiners)
