"""Which labels a model ranks first for a document, and which it decides on."""

import numpy as np

from plda_cli.core.arrays import row_of_each
from plda_cli.core.errors import UsageError
from plda_cli.core.model import Model
from plda_cli.core.parameters import spelled
from plda_cli.core.ranking import kept_entries, ranked_entries
from plda_cli.core.sparse import SparseRows
from plda_cli.infer.answers import Answers
from plda_cli.infer.documents import Documents

PREDICTED_FROM = 0.35  # of the first label's share, with no suggester; the best F1 on held-out training text


def has_probabilities(model: Model) -> bool:
    return model.abilities.classifies


def label_scores(answers: Answers, documents: Documents) -> SparseRows:
    """Documents by labels: what ranks them. That is their probabilities or, with none, their shares."""
    probabilities = getattr(answers, "label_probabilities", lambda documents: None)(documents)
    if probabilities is not None:
        return probabilities
    shares = answers.label_shares(documents)
    kept = kept_entries(shares, shares.columns < shares.width - 1)
    return SparseRows(kept.offsets, kept.columns, kept.values, shares.width - 1)


def predicted_labels(model: Model, scores: SparseRows, min_probability: float | None = None) -> SparseRows:
    """The entries of `label_scores` that the model decides on.

    Left to itself it takes the first label and, unless documents have one label each, those above its cut.
    """
    if min_probability is not None:
        if not has_probabilities(model):
            raise UsageError(
                f"{spelled('min_probability')} needs a model with a suggester; train this one again"
            )
        return kept_entries(scores, scores.values >= min_probability)
    firsts, first_offsets = ranked_entries(scores, 1)
    if model.abilities.classifies or model.label_documents.sum() == model.documents:
        chosen = np.zeros(len(scores.values), bool)
    else:
        chosen = (
            scores.values
            >= PREDICTED_FROM * scores.values[firsts[first_offsets[row_of_each(scores.offsets)]]]
        )
    chosen[firsts] = True
    return kept_entries(scores, chosen)
