"""The label scores of no model at all: every document is given the labels commonest in training."""

import numpy as np

from plda_cli.core.arrays import Int64s, row_of_each
from plda_cli.infer.agreement import LEAST_PROBABILITY
from plda_cli.infer.matching import Documents


def commonest_scores(uses: Int64s, predicted: int, documents: Documents) -> dict[str, float]:
    """`uses` has each label's training documents, and the first `predicted` labels are decided on."""
    label_ranks = np.argsort(np.argsort(-uses, kind="stable")) + 1
    sizes, rows = np.diff(documents.label_offsets), row_of_each(documents.label_offsets)
    ranks = label_ranks[documents.labels]
    ranks = ranks[np.lexsort((ranks, rows))]
    found_so_far = np.arange(len(rows)) - documents.label_offsets[rows] + 1
    count, chosen = np.count_nonzero(sizes), label_ranks <= predicted
    carried = np.bincount(documents.labels, minlength=len(uses))
    hits = np.bincount(rows, ranks <= predicted, len(sizes))
    both = carried + count * chosen
    shares = np.bincount(rows, uses[documents.labels] / max(uses.sum(), 1), len(sizes))[sizes > 0]
    scores = {
        "precision_at_1": (ranks == 1).sum() / count,
        "r_precision": ((ranks <= sizes[rows]) / sizes[rows]).sum() / count,
        "mean_average_precision": (found_so_far / ranks / sizes[rows]).sum() / count,
        "accuracy": ((hits == predicted) & (sizes == predicted)).sum() / count,
        "micro_f1": 2 * hits.sum() / both.sum(),
        "macro_f1": (2 * carried * chosen / np.maximum(both, 1))[both > 0].mean(),
        "log_loss": -np.log(np.maximum(shares, LEAST_PROBABILITY)).mean(),
    }
    return {name: float(score) for name, score in scores.items()}
