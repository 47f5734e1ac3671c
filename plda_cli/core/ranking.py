"""The highest values in each row of a sparse matrix."""

from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from plda_cli._kernels import sparse_rows
from plda_cli.core.arrays import Floats, Int32s, Int64s, offsets_of, take_rows
from plda_cli.core.sparse import SparseRows


def ranked_entries(rows: SparseRows, top: int | Int64s | None = None) -> tuple[Int64s, Int64s]:
    """Each row's `top` entries from the highest down, and their offsets. The lower column wins a tie."""
    lengths = np.diff(rows.offsets)
    if isinstance(top, int):
        top = min(top, rows.width)
    offsets = offsets_of(lengths if top is None else np.minimum(lengths, top))
    entries = np.empty(offsets[-1], np.int64)
    sparse_rows.rank_rows(rows.offsets, np.ascontiguousarray(rows.values, np.float64), offsets, entries)
    return entries, offsets


def stable_order(keys: Int32s) -> Int64s:
    """`np.argsort(keys, kind="stable")`, several times as fast."""
    return np.sort(keys.astype(np.int64) << 32 | np.arange(len(keys))) & 0xFFFFFFFF


def kept_entries(rows: SparseRows, keep: np.ndarray) -> SparseRows:
    """The same rows with only the entries that `keep` marks."""
    return SparseRows(offsets_of(keep)[rows.offsets], rows.columns[keep], rows.values[keep], rows.width)


def rows_of(table: SparseRows, rows: ArrayLike) -> SparseRows:
    """The rows with these numbers, in this order."""
    columns, offsets = take_rows(table.columns, table.offsets, rows)
    return SparseRows(offsets, columns, take_rows(table.values, table.offsets, rows)[0], table.width)


def highest(rows: SparseRows, top: int | None = None) -> list[list[tuple[int, float]]]:
    """Each row's `top` pairs of column and value, from the highest down."""
    entries, offsets = ranked_entries(rows, top)
    pairs = list(zip(rows.columns[entries].tolist(), rows.values[entries].tolist(), strict=True))
    return [pairs[start:stop] for start, stop in pairwise(offsets.tolist())]


class ColumnTops:
    """Keeps each column's `top` positive scores of a matrix that comes in pieces. Lower rows win ties."""

    def __init__(self, width: int, top: int) -> None:
        self._top, self._least = top, np.zeros(width)
        self.rows, self.columns, self.scores = np.empty(0, np.int64), np.empty(0, np.int32), np.empty(0)
        self.offsets = np.zeros(width + 1, np.int64)

    def add(self, first_row: int, piece: SparseRows, weights: Floats | None = None) -> None:
        """Pieces come in the order of their rows. A score is a value times its row's weight."""
        weights = np.ones(len(piece)) if weights is None else weights
        rows, columns, scores = sparse_rows.entries_above(
            piece.offsets, piece.columns, piece.values, weights, self._least
        )
        rows = np.concatenate([self.rows, first_row + rows])
        columns, scores = np.concatenate([self.columns, columns]), np.concatenate([self.scores, scores])
        order, lengths = stable_order(columns), np.bincount(columns, minlength=piece.width)
        by_column = SparseRows(offsets_of(lengths), columns, scores[order], len(rows))
        entries, self.offsets = ranked_entries(by_column, self._top)
        kept = order[entries]
        self.rows, self.columns, self.scores = rows[kept], columns[kept], scores[kept]
        full = lengths >= self._top
        self._least[full] = self.scores[self.offsets[1:][full] - 1]

    def lists(self) -> list[list[int]]:
        """Each column's rows, from the highest score down."""
        rows = self.rows.tolist()
        return [rows[start:stop] for start, stop in pairwise(self.offsets.tolist())]
