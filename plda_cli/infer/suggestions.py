"""From terms to the probabilities of labels. Training takes the same steps on held-out documents."""

from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plda_cli._kernels import candidates, combiner, features
from plda_cli.core.arrays import Bools, Floats, Int32s, Int64s, offsets_of, row_of_each
from plda_cli.core.ranking import kept_entries
from plda_cli.core.sparse import SparseRows
from plda_cli.core.suggester import Combiner, Features, Suggester, Weights
from plda_cli.infer.agreement import among, label_sets
from plda_cli.infer.matching import Documents
from plda_cli.infer.predictions import chosen_labels
from plda_cli.infer.terms import Described, Terms, keys_of

Singles = NDArray[np.float32]

KIND_WEIGHTS = (1.0, 0.5, 0.6, 0.8)  # of stems, parts, pairs and stop words; the middle two repeat stems
OWN_WEIGHT = 0.3  # of a large label's own frequencies, in their mixture with the corpus's
SMALL_LABEL = 1000  # features at which a label gets half that weight
LEAST_PROBABILITY = 0.001  # a label below it has no chance worth showing
SCORE, LENGTH = 1, 7  # their places among the signals


class Matrix(NamedTuple):
    """Documents by features, in rows of length 1."""

    offsets: Int64s
    features: Int32s
    values: Singles
    lengths: Singles  # before they were scaled


class Candidates(NamedTuple):
    """Each document's likeliest labels, from the highest score down."""

    offsets: Int64s
    labels: Int32s
    signals: Singles


def steady_log(values: Floats) -> Singles:
    """Rounded, since the last bits of a logarithm differ between machines."""
    return np.log(values).round(4).astype(np.float32)


def own_weights(label_features: Int64s) -> Floats:
    return OWN_WEIGHT * label_features / (label_features + SMALL_LABEL)


class FeatureIndex:
    def __init__(self, known: Features) -> None:
        rarities = 1 + steady_log((1 + known.counts[0]) / (1 + np.append(known.counts, 0)))
        self._rarities = rarities[:-1] * np.array(KIND_WEIGHTS, np.float32)[known.keys & 3]
        self._index = features.Index(known.keys, self._rarities, rarities[-1])
        self.size, names = len(known.keys), known.names
        self._names = (
            offsets_of(np.bincount(names.columns, minlength=len(known.keys))),
            row_of_each(names.offsets)[np.argsort(names.columns, kind="stable")],
            (1 / np.maximum(np.diff(names.offsets), 1)).astype(np.float32),
        )

    def matrix(self, described: Described) -> Matrix:
        """It takes over the memory of `described`."""
        lengths = self._index.weigh(*described)
        size = described.offsets[-1]
        return Matrix(
            described.offsets, described.keys[:size].view(np.int32), described.strengths[:size], lengths
        )

    def scorer(self, weights: Weights) -> candidates.Scorer:
        table, floors = weights.table, steady_log(1 - own_weights(weights.label_features))
        return candidates.Scorer(
            table.offsets,
            table.columns,
            table.values,
            *self._names,
            self._rarities,
            floors,
            weights.label_documents,
        )


def candidates_of(
    scorer: candidates.Scorer, matrix: Matrix, rows: Int64s, most: int, carried: SparseRows | None = None
) -> Candidates:
    """After a row's `most` candidates come the other labels that `carried` gives it."""
    own = (
        (carried.offsets, carried.columns)
        if carried is not None
        else (np.empty(0, np.int64), np.empty(0, np.int32))
    )
    return Candidates(*scorer.signals(*matrix, rows, most, *own))


def combined(found: Candidates, fitted: Combiner) -> Floats:
    """The probability of each candidate."""
    return _scaled(found, _apart(found, fitted), fitted.one_each)


def _apart(found: Candidates, fitted: Combiner) -> Floats:
    signals = found.signals.copy()
    signals[:, LENGTH] = signals[:, LENGTH].clip(*fitted.lengths)
    shifts = fitted.shifts[found.labels] if len(fitted.shifts) else np.zeros(len(signals))
    return combiner.probabilities(signals, fitted.weights.astype(np.float32), shifts.astype(np.float32))


def _scaled(found: Candidates, probabilities: Floats, one_each: bool) -> Floats:
    rows = row_of_each(found.offsets)
    return probabilities / np.bincount(rows, probabilities)[rows] if one_each else probabilities


def are_carried(found: Candidates, carried: SparseRows) -> Bools:
    return among(SparseRows(found.offsets, found.labels, np.empty(0), carried.width), carried)


def by_label(found: Candidates, values: Floats, width: int) -> SparseRows:
    """The candidates' values as documents by labels."""
    order = np.argsort(row_of_each(found.offsets).astype(np.int64) * width + found.labels)
    return SparseRows(found.offsets, found.labels[order], values[order], width)


@dataclass(frozen=True, eq=False)
class Suggestions(SparseRows):
    """The probabilities of the labels that have a chance."""

    every: SparseRows  # of all candidates, for the prior of the shares


class Suggest:
    def __init__(self, suggester: Suggester, words: list[str]) -> None:
        """`words` spell the numbers of documents that come with no terms."""
        view = suggester.features.view
        self._word_keys = cache(partial(keys_of, words, view.stemmer, view.uses_runs))
        self._suggester, self._index = suggester, FeatureIndex(suggester.features)
        self._scorer = self._index.scorer(suggester.weights)

    def probabilities(
        self, terms: Terms, carried: SparseRows | None = None, trained: Bools | None = None
    ) -> SparseRows:
        """Documents by labels, for all candidates and for the labels that are `carried`.

        Documents that are marked as `trained` on get about what they would have if they had been left out.
        """
        suggester, matrix = self._suggester, self._index.matrix(terms.described())
        found = candidates_of(self._scorer, matrix, np.arange(len(terms.rows)), suggester.candidates, carried)
        values = _apart(found, suggester.combiner)
        if carried is not None and trained is not None and suggester.unlearners:
            lacked, own = (_apart(found, each) for each in suggester.unlearners)
            unlearned = np.where(are_carried(found, carried), own, lacked)
            values = np.where(trained[row_of_each(found.offsets)], unlearned, values)
        values = _scaled(found, values, suggester.combiner.one_each)
        return by_label(found, values, suggester.weights.table.width)

    def for_documents(self, documents: Documents) -> Suggestions:
        """A document with no word that the topics know gets none, as it gets no shares."""
        terms = documents.terms or Terms(
            np.arange(len(documents)),
            self._word_keys,
            documents.words,
            documents.word_offsets,
            self._suggester.features.view.in_order,
        )
        carried = None
        if documents.trained is not None:
            own = label_sets(documents.labels, documents.label_offsets, self._suggester.weights.table.width)
            carried = kept_entries(own, documents.trained[row_of_each(own.offsets)])
        every = self.probabilities(terms, carried, documents.trained)
        if not documents.lengths.all():
            every = kept_entries(every, documents.lengths[row_of_each(every.offsets)] > 0)
        shown = chosen_labels(every, LEAST_PROBABILITY, True)
        return Suggestions(shown.offsets, shown.columns, shown.values, shown.width, every)
