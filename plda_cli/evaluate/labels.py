"""How well a model's ranked labels match the labels that documents carry."""

import numpy as np

from plda_cli.core.arrays import Int32s, row_of_each
from plda_cli.core.model import Model
from plda_cli.core.sparse import SparseRows
from plda_cli.core.threads import Threads
from plda_cli.infer.agreement import LabelScores, label_sets, score_ranking
from plda_cli.infer.answers import Answers
from plda_cli.infer.matching import Documents, ranges_of
from plda_cli.infer.predictions import label_scores, predicted_labels


def score_model(
    model: Model, answers: Answers, documents: Documents, numbers: Int32s, labels: int, threads: Threads
) -> LabelScores:
    """`numbers` turns the model's labels into the documents', of which there are `labels`."""

    def score(rows: tuple[int, int]) -> LabelScores:
        part = documents.part(*rows)
        scores = label_scores(answers, part)
        predicted = predicted_labels(model, scores)
        truth = label_sets(part.labels, part.label_offsets, labels)
        return score_ranking(
            _renumbered(scores, numbers, labels), _renumbered(predicted, numbers, labels), truth
        )

    first, *rest = threads.map(score, ranges_of(documents.word_offsets, answers.width))
    return sum(rest, first)


def _renumbered(table: SparseRows, numbers: Int32s, width: int) -> SparseRows:
    columns = numbers[table.columns]
    order = np.argsort(row_of_each(table.offsets).astype(np.int64) * width + columns, kind="stable")
    return SparseRows(table.offsets, columns[order], table.values[order], width)
