"""The probability from which each label is predicted.

A prediction raises an F1 score, on average, if its probability is over half of that score.
"""

import numpy as np

from plda_cli.core.arrays import Floats
from plda_cli.core.ranking import ranked_entries
from plda_cli.core.sparse import SparseRows
from plda_cli.infer.agreement import among

USUAL_CUT = 0.3  # where too few documents say nothing better
SHARED_PULL, OWN_PULL = 10, 40  # in labels carried and predicted: towards that, and towards the shared cut
# The cut for micro F1 hides a label that has few words of its own. So its cut goes this part of the way down
# to the best for its own F1. The whole way would cost up to four points of micro F1.
OWN_PART = 1 / 3


def best_cuts(probabilities: SparseRows, truth: SparseRows, never_none: bool) -> Floats:
    """From held-out probabilities."""
    right, labels, width = among(probabilities, truth), probabilities.columns, truth.width
    firsts = np.zeros(len(right), bool)
    firsts[ranked_entries(probabilities, 1)[0]] = never_none

    def half_f1(groups: np.ndarray, start: float, pull: int) -> Floats:
        cuts, carried = np.full(width, start), np.bincount(groups[truth.columns], minlength=width)
        for _ in range(3):
            chosen = firsts | (probabilities.values >= cuts[labels])
            found = groups[labels[chosen]]
            hits, uses = np.bincount(found, right[chosen], width), carried + np.bincount(found, None, width)
            cuts = ((hits + pull * start) / (uses + pull))[groups]
        return cuts

    shared = half_f1(np.zeros(width, int), USUAL_CUT, SHARED_PULL)[0]
    own = half_f1(np.arange(width), shared, OWN_PULL)
    return np.asarray(shared - OWN_PART * np.maximum(shared - own, 0)).round(3)
