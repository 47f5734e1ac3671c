"""Seeded samples of documents. All follow one shuffle, so a small sample lies within a larger one."""

import numpy as np

from plda_cli.core.arrays import Bools, Int64s, offsets_of, row_of_each
from plda_cli.infer.matching import Documents


class Shuffle:
    def __init__(self, documents: Documents, seed: int) -> None:
        self._order = np.random.default_rng(seed).permutation(len(documents))
        rows = row_of_each(documents.label_offsets).astype(np.int64)
        worded = documents.lengths[rows] > 0
        rows, labels = rows[worded], documents.labels[worded].astype(np.int64)
        by_label = np.lexsort((np.argsort(self._order)[rows], labels))
        self._rows, self._labels = rows[by_label], labels[by_label]
        self._ranks = np.arange(len(rows)) - offsets_of(np.bincount(labels))[self._labels]

    def first(self, count: int, among: Bools | None = None) -> Int64s:
        """In shuffled order."""
        return (self._order if among is None else self._order[among[self._order]])[:count]

    def of_each_label(self, count: int, labels: Int64s | None = None) -> tuple[Int64s, Int64s]:
        """Pairs of document and label: up to `count` for each label, of the documents with a known word."""
        kept = self._ranks < count
        if labels is not None:
            kept &= np.isin(self._labels, labels)
        return self._rows[kept], self._labels[kept]
