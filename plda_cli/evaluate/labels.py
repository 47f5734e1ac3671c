"""How well a model's ranked labels match the labels that documents carry."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from plda_cli.core.arrays import Floats, Int32s, Int64s, row_of_each
from plda_cli.core.model import Model
from plda_cli.core.ranking import kept_entries, ranked_entries
from plda_cli.core.sparse import SparseRows
from plda_cli.core.threads import Threads
from plda_cli.infer.answers import Answers
from plda_cli.infer.documents import Documents, carried, ranges_of
from plda_cli.infer.predictions import PREDICTED_FROM, label_scores, predicted_labels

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


def score_model(
    model: Model, answers: Answers, documents: Documents, numbers: Int32s, labels: int, threads: Threads
) -> LabelScores:
    """`numbers` turns the model's labels into the documents', of which there are `labels`."""

    def score(rows: tuple[int, int]) -> LabelScores:
        part = documents.part(*rows)
        scores = label_scores(answers, part)
        predicted = predicted_labels(model, scores)
        return score_ranking(
            _renumbered(scores, numbers, labels), _renumbered(predicted, numbers, labels), part
        )

    first, *rest = threads.map(score, ranges_of(documents.word_offsets, answers.width))
    return sum(rest, first)


def _renumbered(table: SparseRows, numbers: Int32s, width: int) -> SparseRows:
    columns = numbers[table.columns]
    order = np.argsort(row_of_each(table.offsets).astype(np.int64) * width + columns, kind="stable")
    return SparseRows(table.offsets, columns[order], table.values[order], width)


def score_labels(
    answers: Answers, documents: Documents, numbers: Int32s, labels: int, one_each: bool, threads: Threads
) -> LabelScores:
    """`numbers` turns the model's labels into the documents', of which there are `labels`."""

    def score(rows: tuple[int, int]) -> LabelScores:
        part = documents.part(*rows)
        shares = answers.label_shares(part)
        shares = kept_entries(shares, shares.columns < len(numbers))
        columns = numbers[shares.columns]
        order = np.argsort(row_of_each(shares.offsets).astype(np.int64) * labels + columns, kind="stable")
        return score_shares(
            SparseRows(shares.offsets, columns[order], shares.values[order], labels), part, one_each
        )

    first, *rest = threads.map(score, ranges_of(documents.word_offsets, answers.width))
    return sum(rest, first)


def score_shares(shares: SparseRows, documents: Documents, one_each: bool) -> LabelScores:
    """Scores the documents that carry a label. Labels with no share tie for the last rank."""
    rows = row_of_each(shares.offsets)
    firsts, offsets = ranked_entries(shares, 1)
    chosen = (shares.values >= PREDICTED_FROM * shares.values[firsts[offsets[rows]]]) & (not one_each)
    chosen[firsts] = True
    return score_ranking(shares, kept_entries(shares, chosen), documents)


def score_ranking(shares: SparseRows, predicted_sets: SparseRows, documents: Documents) -> LabelScores:
    """Scores the documents that carry a label. Labels with no score tie for the last rank."""
    wanted, count = np.diff(documents.label_offsets), len(documents)
    entries, offsets = ranked_entries(shares)
    rows = row_of_each(offsets)
    columns, values = shares.columns[entries], shares.values[entries]
    ranks = np.arange(len(entries)) - offsets[rows] + 1
    hits = np.flatnonzero(carried(shares, documents)[entries])
    hit_rows, hit_ranks = rows[hits], ranks[hits]

    def per_document(terms: np.ndarray | None) -> Floats:
        return np.bincount(hit_rows, terms, count).astype(float)

    in_sets = replace(documents, labels=predicted_sets.columns, label_offsets=predicted_sets.offsets)
    chosen = carried(shares, in_sets)[entries] & (wanted[rows] > 0)
    found_so_far = np.arange(len(hits)) - np.searchsorted(hit_rows, hit_rows) + 1
    precisions = (
        per_document(found_so_far / hit_ranks) + (wanted - per_document(None)) * wanted / shares.width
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
    single = documents.labels[documents.label_offsets[:-1][wanted == 1]]
    tallied = documents.labels, columns[chosen], columns[hits][chosen[hits]]
    uses, predicted, correct = (np.bincount(labels, minlength=shares.width) for labels in tallied)
    confusion = Counter(zip(single.tolist(), firsts[wanted == 1].tolist(), strict=True))
    sums = np.array([term[wanted > 0].sum() for term in terms], float)
    return LabelScores(int(np.count_nonzero(wanted)), sums, uses, predicted, correct, confusion)
