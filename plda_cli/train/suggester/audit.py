"""Labels that are probably wrong or missing, judged by fits that did not see the document."""

from collections.abc import Iterable

import numpy as np

from plda_cli.core.arrays import Bools, Int64s, row_of_each
from plda_cli.core.cluster import Cluster
from plda_cli.core.corpus import Corpus
from plda_cli.core.ranking import rows_of
from plda_cli.core.sparse import SparseRows
from plda_cli.core.suggester import Doubt, Suggester
from plda_cli.infer.agreement import among
from plda_cli.train.suggester.sample import carried_labels

WRONG_BELOW = 0.1  # where people tag sparingly, many right labels have a probability well under a half
MISSING_FROM = 0.5
JUDGED_FROM = 5  # documents; a rarer label looks wrong wherever it is


def doubts_of(
    suggester: Suggester,
    corpus: Corpus,
    judged: Iterable[tuple[Int64s, SparseRows]],
    cluster: Cluster,
    most: int | None = None,
) -> list[Doubt]:
    """The most doubtful first, on every rank. `judged` has rows of this rank, and their probabilities."""
    first = sum(list(cluster.each(len(corpus)))[: cluster.rank])
    labels, common = carried_labels(corpus), suggester.weights.label_documents >= JUDGED_FROM
    found: list[tuple[int, int, int, Doubt]] = []
    for rows, probabilities in judged:
        carried: Bools = among(probabilities, rows_of(labels, rows))
        values, columns = probabilities.values, probabilities.columns
        listed = np.flatnonzero(
            np.where(carried, (values < WRONG_BELOW) & common[columns], values >= MISSING_FROM)
        )
        millionths = np.rint(values[listed] * 1e6).astype(np.int64)
        trust, places = (
            np.where(carried[listed], millionths, 10**6 - millionths),
            rows[row_of_each(probabilities.offsets)[listed]],
        )
        kept = np.lexsort((columns[listed], places, trust))[:most]
        cells = trust, places, columns[listed], carried[listed], millionths / 1e6
        found += (
            (
                order,
                first + row,
                label,
                Doubt(corpus.ids[row], corpus.label_names[label], is_carried, probability),
            )
            for order, row, label, is_carried, probability in zip(
                *(cell[kept].tolist() for cell in cells), strict=True
            )
        )
    return [doubt for *_, doubt in sorted(each for share in cluster.each(found) for each in share)[:most]]
