"""Array types, and rows of unequal length kept flat as `values` and `offsets`."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

Int32s = NDArray[np.int32]
Int64s = NDArray[np.int64]
Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]

CACHE_LINE = 64


def offsets_of(lengths: ArrayLike) -> Int64s:
    """Where each row starts, and where the last one ends."""
    return np.concatenate([np.zeros(1, np.int64), np.cumsum(lengths, dtype=np.int64)])


def row_of_each(offsets: Int64s) -> Int32s:
    """The row number of every value."""
    return np.repeat(np.arange(len(offsets) - 1, dtype=np.int32), np.diff(offsets))


def spans(starts: NDArray[np.integer[Any]], lengths: NDArray[np.integer[Any]]) -> Int64s:
    """The ranges [start, start + length), one after another."""
    offsets = offsets_of(lengths)
    shifts: Int64s = np.repeat(starts - offsets[:-1], lengths)
    return shifts + np.arange(len(shifts), dtype=np.int64)


def take_rows(values: NDArray[Any], offsets: Int64s, rows: ArrayLike) -> tuple[NDArray[Any], Int64s]:
    """The values and offsets of the given rows."""
    rows = np.asarray(rows, np.int64)
    lengths = offsets[rows + 1] - offsets[rows]
    return values[spans(offsets[rows], lengths)], offsets_of(lengths)


def distinct(values: NDArray[Any]) -> NDArray[Any]:
    """Whole numbers, ascending. `np.unique` takes 5 ms to import masked arrays, and hashes slowly."""
    ascending = np.sort(values, axis=None)
    return ascending.compress(np.diff(ascending, prepend=ascending[:1] - 1) != 0)


def ratio(above: NDArray[Any], below: NDArray[Any], otherwise: float = np.nan) -> Floats:
    """`above / below`, and `otherwise` where there is nothing below."""
    return np.asarray(np.divide(above, below, out=np.full(above.shape, otherwise), where=below > 0))


def aligned_zeros(size: int, dtype: DTypeLike) -> NDArray[Any]:
    """Zeros that start on a cache line, which can double a kernel's speed."""
    size_in_bytes = size * np.dtype(dtype).itemsize
    raw = np.zeros(size_in_bytes + CACHE_LINE, np.uint8)
    start = -raw.ctypes.data % CACHE_LINE
    return raw[start : start + size_in_bytes].view(dtype)
