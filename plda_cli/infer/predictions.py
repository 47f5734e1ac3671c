"""Which labels a model ranks first for a document, and which it decides on."""

import numpy as np

from plda_cli.core.arrays import Floats, row_of_each
from plda_cli.core.model import Model
from plda_cli.core.ranking import kept_entries, ranked_entries
from plda_cli.core.sparse import SparseRows
from plda_cli.infer.answers import Answers
from plda_cli.infer.matching import Documents

PREDICTED_FROM = 0.35  # of the first label's share, with no suggester; the best F1 on held-out training text


def has_probabilities(model: Model) -> bool:
    return model.abilities.classifies or model.suggester is not None


def label_scores(answers: Answers, documents: Documents) -> SparseRows:
    """Documents by labels: what ranks them. That is their probabilities or, with none, their shares."""
    probabilities = answers.label_probabilities(documents)
    if probabilities is not None:
        return probabilities
    shares = answers.label_shares(documents)
    kept = kept_entries(shares, shares.columns < shares.width - 1)
    return SparseRows(kept.offsets, kept.columns, kept.values, shares.width - 1)


def predicted_labels(model: Model, scores: SparseRows, min_probability: float | None = None) -> SparseRows:
    """The entries of `label_scores` that the model decides on.

    Left to itself it takes those above their cuts, and the first unless some training documents had no label.
    """
    if min_probability is not None:
        return kept_entries(scores, scores.values >= min_probability)
    if model.suggester:
        return chosen_labels(scores, model.suggester.cuts[scores.columns], model.suggester.never_none)
    if model.abilities.classifies or model.label_documents.sum() == model.documents:
        return chosen_labels(scores, np.inf, True)
    firsts, offsets = ranked_entries(scores, 1)
    return chosen_labels(
        scores, PREDICTED_FROM * scores.values[firsts[offsets[row_of_each(scores.offsets)]]], True
    )


def chosen_labels(scores: SparseRows, cut: float | Floats, never_none: bool) -> SparseRows:
    """The entries from `cut` up and, if `never_none`, each row's highest."""
    chosen = scores.values >= cut
    chosen[ranked_entries(scores, 1)[0]] |= never_none
    return kept_entries(scores, chosen)
