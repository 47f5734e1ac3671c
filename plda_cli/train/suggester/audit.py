"""Labels that are probably wrong or missing, judged by fits that did not see the document."""

from collections.abc import Iterable

import numpy as np

from plda_cli.core.arrays import Floats, Int64s, row_of_each
from plda_cli.core.cluster import Cluster
from plda_cli.core.corpus import Corpus
from plda_cli.core.ranking import rows_of
from plda_cli.core.sparse import SparseRows
from plda_cli.core.suggester import Doubt
from plda_cli.infer.agreement import among
from plda_cli.train.suggester.sample import carried_labels

WRONG_BELOW = 0.2  # of the label's usual probability where it is carried, which may itself be low
MISSING_FROM = 0.5
RECALLED_FROM = 0.05  # a label whose usual probability is lower looks wrong wherever it is, and is not judged
FEW = 2  # documents with probability 0 that are added to each label's, so that one lucky hit is not usual


def bars_of(probabilities: SparseRows, carried: SparseRows) -> Floats:
    """For each label, the probability below which carrying it is probably wrong."""
    sums = np.bincount(
        probabilities.columns, probabilities.values * among(probabilities, carried), carried.width
    )
    usual = sums / (np.bincount(carried.columns, minlength=carried.width) + FEW)
    return np.where(usual >= RECALLED_FROM, WRONG_BELOW * usual, 0)


def doubts_of(
    judged: Iterable[tuple[Int64s, SparseRows]],
    bars: Floats,
    corpus: Corpus,
    cluster: Cluster,
    most: int | None = None,
) -> list[Doubt]:
    """The most doubtful first, on every rank: up to `most` wrong labels, and as many missing ones.

    `judged` has rows of this rank's corpus, and their probabilities.
    """
    first, labels = sum(list(cluster.each(len(corpus)))[: cluster.rank]), carried_labels(corpus)
    ranked: list[tuple[float, int, Doubt]] = []
    for rows, found in judged:
        carried, places = among(found, rows_of(labels, rows)), rows[row_of_each(found.offsets)]
        values = found.values.round(6)
        trust = np.where(carried, values, 1 - values)
        for flags in carried & (values < bars[found.columns]), ~carried & (values >= MISSING_FROM):
            listed = np.flatnonzero(flags)
            listed = listed[np.lexsort((places[listed], trust[listed]))[:most]]
            cells = (cell[listed].tolist() for cell in (trust, places, found.columns, carried, values))
            ranked += (
                (order, first + row, Doubt(corpus.ids[row], corpus.label_names[label], *rest))
                for order, row, label, *rest in zip(*cells, strict=True)
            )
    every = sorted(each for share in cluster.each(ranked) for each in share)
    kinds = ([each for each in every if each[2].carried == is_carried][:most] for is_carried in (True, False))
    return [doubt for _, _, doubt in sorted(each for kind in kinds for each in kind)]
