"""The sparse weights of features for labels, fitted on several sets of documents at once."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from plda_cli._kernels import margins
from plda_cli.core.arrays import Bools, Int64s, aligned_zeros, offsets_of, row_of_each, take_rows
from plda_cli.core.sparse import SparseRows
from plda_cli.core.suggester import Weights
from plda_cli.core.threads import Threads
from plda_cli.infer.suggestions import Matrix, own_weights

COST = 0.25  # of a margin's violation. It is low, since the combiner makes up for timid scores
PASSES = 3  # more change no ranking
MOST_VISITS = 60_000_000  # entries in one pass over all blocks; beyond that, rare labels see fewer negatives
FEWEST_NEGATIVES, ENOUGH_NEGATIVES = (3, 1000), (20, 2000)  # for each positive of a block, and in any case
EVIDENCE_WORTH = 0.02  # beside the machine's weight, when the weights that matter are chosen
# A label keeps this many weights times the 3/4 power of its documents' features. That grows as its vocabulary
# does, and so keeps the suggester smaller than the rest of the model.
ROOM = 1.5
LEAST_ROOM = 16
MOST_WEIGHTS = 3_000_000  # for all labels, which bounds the time to open a model and to score a document
# Each block costs a pass over all features, so beyond so many labels one needs a few documents for weights.
# The others are still suggested where their names are in the text.
ALWAYS_TAUGHT, FEWEST_DOCUMENTS = 1024, 3
MADE_UP = 0.5  # of the dropped weights' mean effect, by the intercept; else rare labels crowd the candidates
LEAST_GRADE = 20  # in thousandths; below it a weight is noise


class Lesson(NamedTuple):
    """Some documents of the matrix, and labels for all its rows."""

    chosen: Bools
    labels: SparseRows


class _Fit:
    """One lesson's labels, in blocks from the commonest down, so that rare ones share their few positives."""

    def __init__(self, matrix: Matrix, features: int, lesson: Lesson, seed: int) -> None:
        self._matrix, self._features, self._seed = matrix, features, seed
        self._rows = np.flatnonzero(lesson.chosen).astype(np.int32)
        self._lots = np.random.PCG64(seed).random_raw(len(self._rows)) / 2.0**64
        sizes = np.diff(matrix.offsets)
        rows = row_of_each(lesson.labels.offsets)
        labels, rows = lesson.labels.columns[lesson.chosen[rows]], rows[lesson.chosen[rows]]
        self.documents = np.bincount(labels, minlength=lesson.labels.width)
        self.label_features = np.bincount(labels, sizes[rows], lesson.labels.width).astype(np.int64)
        self._positives = rows[np.argsort(labels, kind="stable")], offsets_of(self.documents)
        in_all = np.bincount(lesson.labels.columns, minlength=lesson.labels.width)  # so that folds agree
        taught = in_all >= FEWEST_DOCUMENTS
        taught[np.argsort(-in_all, kind="stable")[:ALWAYS_TAUGHT]] = True
        order = np.argsort(-self.documents, kind="stable")[: np.count_nonzero(self.documents)]
        order = order[taught[order]]
        self.blocks = [order[start : start + margins.BLOCK] for start in range(0, len(order), margins.BLOCK)]
        # The same in every lesson, or the folds would not score as the last fit does.
        visits = -(-int(taught.sum()) // margins.BLOCK) * len(matrix.features)
        self._rate = MOST_VISITS / visits

        counts, sums = margins.totals(*matrix[:3], self._rows, features)
        counts = np.maximum(counts, 1)
        self._means = (MADE_UP * sums / max(sums[0], 1e-9)).astype(np.float32)
        self._surprises = (counts.sum() / counts).astype(np.float32)
        wanted = ROOM * np.sqrt(self.label_features * np.sqrt(self.label_features))
        self._room = (wanted * MOST_WEIGHTS / max(wanted.round().sum(), MOST_WEIGHTS)).astype(
            np.int64
        ) + LEAST_ROOM
        own = own_weights(self.label_features)
        self._units = (own / (1 - own) / np.maximum(self.label_features, 1)).astype(np.float32)

    def entries(self, labels: Int64s) -> Int64s:
        """The block's weights, each as one number that sorts by feature and then by label."""
        matrix, spare = self._matrix, (0, margins.BLOCK - len(labels))
        positives, offsets = take_rows(*self._positives, labels)
        carried = np.bincount(positives, 1 << row_of_each(offsets), len(matrix.lengths)).astype(np.uint16)
        share = len(positives) / len(self._rows)
        fewest, enough = (
            max(each * share, in_all / len(matrix.lengths))
            for each, in_all in (FEWEST_NEGATIVES, ENOUGH_NEGATIVES)
        )
        rate = np.clip(self._rate, fewest, enough)
        rows = self._rows[(self._lots < rate) | (carried[self._rows] > 0)]
        weights, counts = (
            aligned_zeros(self._features * margins.BLOCK, np.float32).reshape(-1, margins.BLOCK) for _ in "wc"
        )
        margins.fit(*matrix[:3], rows, carried, weights, COST, PASSES, self._seed)
        margins.count(*matrix[:2], rows, carried, counts)
        units, room = np.pad(self._units[labels], spare), self._room[labels]
        features, lanes, packed = margins.strongest(
            weights, counts, self._surprises, units, self._means, EVIDENCE_WORTH, LEAST_GRADE, room
        )
        return np.asarray(features << 42 | labels[lanes] << 20 | packed)


def fit_weights(
    matrix: Matrix, features: int, lessons: list[Lesson], seed: int, threads: Threads
) -> Iterator[Weights]:
    fits = threads.map(lambda lesson: _Fit(matrix, features, lesson, seed), lessons)
    blocks = threads.stream(
        lambda task: task[0].entries(task[1]), ((fit, block) for fit in fits for block in fit.blocks)
    )
    for fit in fits:
        entries = np.sort(np.concatenate([np.empty(0, np.int64), *(next(blocks) for _ in fit.blocks)]))
        offsets = offsets_of(np.bincount(entries >> 42, minlength=features))
        table = SparseRows(
            offsets,
            (entries >> 20 & (1 << 22) - 1).astype(np.int32),
            entries & (1 << 20) - 1,
            len(fit.documents),
        )
        yield Weights(table, fit.documents, fit.label_features)
