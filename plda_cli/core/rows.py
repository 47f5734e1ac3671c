"""Looks values up in sparse rows, and joins them."""

from collections.abc import Sequence

import numpy as np

from plda_cli._kernels import pairs
from plda_cli.core.arrays import Int32s, offsets_of
from plda_cli.core.sparse import SparseRows


def values_at(table: SparseRows, rows: Int32s, columns: Int32s) -> np.ndarray:
    """0 where the table has no entry."""
    entries = pairs.find(table.offsets, table.columns, rows, columns)
    values = np.zeros(len(entries), table.values.dtype)
    values[entries >= 0] = table.values[entries[entries >= 0]]
    return values


def stacked(parts: Sequence[SparseRows], width: int) -> SparseRows:
    if not parts:
        return SparseRows.from_dense(np.zeros((0, width)))
    return SparseRows(
        offsets_of(np.concatenate([np.diff(part.offsets) for part in parts])),
        np.concatenate([part.columns for part in parts]),
        np.concatenate([part.values for part in parts]),
        width,
    )
