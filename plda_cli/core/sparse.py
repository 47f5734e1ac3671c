"""A sparse matrix, row by row."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plda_cli._kernels import sparse_rows
from plda_cli.core.arrays import Int32s, Int64s, offsets_of, row_of_each


@dataclass(frozen=True, eq=False)
class SparseRows:
    """Row r has `values[offsets[r]:offsets[r + 1]]` at the matching `columns`, which ascend."""

    offsets: Int64s
    columns: Int32s
    values: NDArray[Any]
    width: int

    @classmethod
    def from_dense(cls, matrix: NDArray[Any]) -> "SparseRows":
        rows, columns = np.nonzero(matrix)
        offsets = offsets_of(np.count_nonzero(matrix, axis=1))
        return cls(offsets, columns.astype(np.int32), matrix[rows, columns], matrix.shape[1])

    @classmethod
    def empty(cls, rows: int, width: int) -> "SparseRows":
        return cls(np.zeros(rows + 1, np.int64), np.empty(0, np.int32), np.empty(0, np.int64), width)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def dense(self) -> NDArray[Any]:
        matrix = np.zeros((len(self), self.width), self.values.dtype)
        matrix[row_of_each(self.offsets), self.columns] = self.values
        return matrix

    def column_sums(self) -> NDArray[Any]:
        sums = np.zeros(self.width, self.values.dtype)
        sparse_rows.column_sums(self.columns, self.values, sums)
        return sums
