"""How well ranked labels match those that documents carry. Training and `evaluate` both measure it."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from plda_cli.core.arrays import Bools, Floats, Int32s, Int64s, row_of_each
from plda_cli.core.ranking import ranked_entries
from plda_cli.core.sparse import SparseRows

LEAST_PROBABILITY = 1e-15  # keeps the log loss finite
MEANS = ("precision_at_1", "r_precision", "mean_average_precision", "accuracy", "log_loss")


@dataclass(frozen=True, eq=False)
class LabelScores:
    documents: int
    sums: Floats  # of MEANS over the documents
    carried: Int64s  # for each label: documents that carry it, are given it, and both
    predicted: Int64s
    correct: Int64s
    confusion: Counter[tuple[int, int]]  # (label, first-ranked label or -1), of documents with one label

    def __add__(self, other: "LabelScores") -> "LabelScores":
        return LabelScores(**{name: value + getattr(other, name) for name, value in vars(self).items()})

    @property
    def per_label(self) -> tuple[Floats, Floats, Floats]:
        """Precision, recall and F1."""
        totals = self.predicted, self.carried, (self.predicted + self.carried) / 2
        precision, recall, f1 = (self.correct / np.maximum(total, 0.5) for total in totals)
        return precision, recall, f1

    @property
    def overall(self) -> dict[str, float]:
        uses = self.carried + self.predicted
        return dict(zip(MEANS, (self.sums / self.documents).tolist(), strict=True)) | {
            "micro_f1": float(2 * self.correct.sum() / uses.sum()),
            "macro_f1": float(self.per_label[2][uses > 0].mean()),
        }


def label_sets(labels: Int32s, offsets: Int64s, width: int) -> SparseRows:
    return SparseRows(offsets, labels, np.ones(len(labels), np.int8), width)


def among(asked: SparseRows, sets: SparseRows) -> Bools:
    """For each entry that is asked about, whether `sets` has one in its place."""
    own, places = (
        row_of_each(each.offsets).astype(np.int64) * asked.width + each.columns for each in (sets, asked)
    )
    return np.asarray(np.append(own, -1)[np.searchsorted(own, places)] == places)


def score_ranking(scores: SparseRows, predicted_sets: SparseRows, truth: SparseRows) -> LabelScores:
    """Scores the documents that carry a label. Labels with no score tie for the last rank."""
    wanted, count = np.diff(truth.offsets), len(truth)
    entries, offsets = ranked_entries(scores)
    rows = row_of_each(offsets)
    columns, values = scores.columns[entries], scores.values[entries]
    ranks = np.arange(len(entries)) - offsets[rows] + 1
    hits = np.flatnonzero(among(scores, truth)[entries])
    hit_rows, hit_ranks = rows[hits], ranks[hits]

    def per_document(terms: np.ndarray | None) -> Floats:
        return np.bincount(hit_rows, terms, count).astype(float)

    chosen = among(scores, predicted_sets)[entries] & (wanted[rows] > 0)
    found_so_far = np.arange(len(hits)) - np.searchsorted(hit_rows, hit_rows) + 1
    precisions = (
        per_document(found_so_far / hit_ranks) + (wanted - per_document(None)) * wanted / scores.width
    )
    terms = [
        per_document(hit_ranks == 1),
        per_document(hit_ranks <= wanted[hit_rows]) / np.maximum(wanted, 1),
        precisions / np.maximum(wanted, 1),
        (per_document(chosen[hits]) == wanted) & (np.bincount(rows[chosen], minlength=count) == wanted),
        -np.log(np.maximum(per_document(values[hits]), LEAST_PROBABILITY)),
    ]
    firsts = np.full(count, -1)
    firsts[rows[ranks == 1]] = columns[ranks == 1]
    single = truth.columns[truth.offsets[:-1][wanted == 1]]
    tallied = truth.columns, columns[chosen], columns[hits][chosen[hits]]
    uses, predicted, correct = (np.bincount(labels, minlength=scores.width) for labels in tallied)
    confusion = Counter(zip(single.tolist(), firsts[wanted == 1].tolist(), strict=True))
    sums = np.array([term[wanted > 0].sum() for term in terms], float)
    return LabelScores(int(np.count_nonzero(wanted)), sums, uses, predicted, correct, confusion)
