"""Labels that are probably wrong or missing, judged by fits that did not see the document."""

from collections.abc import Iterable

import numpy as np

from plda_cli._kernels import together
from plda_cli.core.arrays import Floats, Int32s, Int64s, row_of_each
from plda_cli.core.cluster import Cluster
from plda_cli.core.corpus import Corpus
from plda_cli.core.ranking import kept_entries, rows_of
from plda_cli.core.sparse import SparseRows
from plda_cli.core.suggester import Doubt
from plda_cli.infer.agreement import among
from plda_cli.infer.suggestions import steady_log
from plda_cli.train.suggester.sample import carried_labels, first_number

WRONG_BELOW = 0.2  # of the label's usual probability where it is carried, which may itself be low
MISSING_FROM = 0.5
RECALLED_FROM = 0.05  # a label whose usual probability is lower looks wrong wherever it is, and is not judged
FEW = 2  # documents with probability 0 that are added to each label's, so that one lucky hit is not usual
PAIRED_LABELS = 1024  # the commonest, for which it counts how often they come together
FEW_TOGETHER = 0.3  # documents that are added to those with both labels, and to those that chance would give
COMPANY = 0.6  # the weight of a document's other labels, beside its text


class Audit:
    def __init__(self, probabilities: SparseRows, carried: SparseRows) -> None:
        """Learns how labels are used, from documents' held-out probabilities and their own labels."""
        width, self._documents = carried.width, len(carried)
        uses = np.bincount(carried.columns, minlength=width)
        sums = np.bincount(probabilities.columns, probabilities.values * among(probabilities, carried), width)
        self._usual = sums / (uses + FEW)
        self._bars = np.where(self._usual >= RECALLED_FROM, WRONG_BELOW * self._usual, 0)
        commonest = np.sort(np.argsort(-uses, kind="stable")[:PAIRED_LABELS])
        self._places = np.full(width, -1, np.int32)
        self._places[commonest] = np.arange(len(commonest))
        paired = self._paired(carried)
        both = together.column_products(paired.offsets, paired.columns, paired.values, len(commonest))
        self._both = np.maximum(both - 1, 0, out=both)  # without the document that is judged

    def doubts(
        self,
        judged: Iterable[tuple[Int64s, SparseRows]],
        corpus: Corpus,
        cluster: Cluster,
        most: int | None = None,
    ) -> list[Doubt]:
        """The most doubtful first, on every rank: up to `most` wrong labels, and as many missing ones.

        `judged` has rows of this rank's corpus, and their probabilities.
        """
        first, labels = first_number(corpus, cluster), carried_labels(corpus)
        ranked: list[tuple[float, int, Doubt]] = []
        for rows, found in judged:
            carried, places = among(found, rows_of(labels, rows)), rows[row_of_each(found.offsets)]
            values, trust = found.values.round(6), np.zeros(len(places))
            wrong = np.flatnonzero(carried & (values < self._bars[found.columns]))
            missing = np.flatnonzero(~carried & (values >= MISSING_FROM))
            trust[wrong] = steady_log((values[wrong] + 1e-6) / np.sqrt(self._usual[found.columns[wrong]]))
            trust[wrong] += COMPANY * self._company(found.columns[wrong], rows_of(labels, places[wrong]))
            trust[missing] = steady_log(1 + 1e-6 - values[missing])
            for listed in wrong, missing:
                kept = listed[np.lexsort((places[listed], trust[listed]))[:most]]
                cells = (cell[kept].tolist() for cell in (trust, places, found.columns, carried, values))
                ranked += (
                    (order, first + row, Doubt(corpus.ids[row], corpus.label_names[label], *rest))
                    for order, row, label, *rest in zip(*cells, strict=True)
                )
        every = sorted(each for share in cluster.each(ranked) for each in share)
        kinds = ([each for each in every if each[2].carried == kind][:most] for kind in (True, False))
        return [doubt for _, _, doubt in sorted(each for kind in kinds for each in kind)]

    def _paired(self, carried: SparseRows) -> SparseRows:
        kept = kept_entries(carried, self._places[carried.columns] >= 0)
        return SparseRows(kept.offsets, self._places[kept.columns], np.ones(len(kept.columns)), kept.width)

    def _company(self, labels: Int32s, carried: SparseRows) -> Floats:
        """How much more often than by chance each label comes with the others of its row, as a logarithm."""
        others, uses = self._paired(carried), self._both.diagonal()
        rows = row_of_each(others.offsets)
        one, other = self._places[labels][rows], others.columns
        rows, one, other = (each[(one >= 0) & (one != other)] for each in (rows, one, other))
        both, chance = self._both[np.minimum(one, other), np.maximum(one, other)], uses[one] * uses[other]
        gains = steady_log((both + FEW_TOGETHER) / (chance / max(self._documents, 1) + FEW_TOGETHER))
        sums, counts = (np.bincount(rows, terms, len(labels)) for terms in (gains, None))
        return np.asarray(sums / np.sqrt(np.maximum(counts, 1)))
