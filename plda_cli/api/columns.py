"""Columns as pandas, polars, NumPy and plain Python hold them. None of those libraries is imported."""

import math
from collections.abc import Iterable, Mapping, Set
from typing import Any

import numpy as np

from plda_cli.core.errors import UsageError


def is_sparse(value: Any) -> bool:
    return hasattr(value, "tocsr")


def is_table(value: Any) -> bool:
    return hasattr(value, "columns") and hasattr(value, "to_numpy")


def is_missing(cell: Any) -> bool:
    if isinstance(cell, float | np.floating):
        return math.isnan(cell)
    return cell is None or type(cell).__name__ in ("NAType", "NaTType")


def is_several(cell: Any) -> bool:
    return isinstance(cell, list | tuple | Set) or (isinstance(cell, np.ndarray) and cell.ndim > 0)


def cells_of(column: Any, name: str, length: int | None = None) -> list[Any]:
    if hasattr(column, "to_list"):
        cells = list(column.to_list())
    elif hasattr(column, "to_pylist"):
        cells = column.to_pylist()
    elif hasattr(column, "__array__") and np.asarray(column).ndim > 0:
        cells = np.asarray(column).tolist()
    elif isinstance(column, Iterable) and not isinstance(column, str | bytes | Mapping | Set | np.ndarray):
        cells = list(column)
    else:
        raise UsageError(
            f"{name} must be a list or a column with an item for each document, not {brief(column)}"
        )
    if length not in (None, len(cells)):
        raise UsageError(f"{name} has {len(cells):,} items, for {length:,} documents")
    return cells


def strings_of(column: Any, name: str, length: int) -> list[str]:
    return ["" if is_missing(cell) else str(cell) for cell in cells_of(column, name, length)]


def brief(value: Any) -> str:
    text = repr(value[:40] if isinstance(value, str | bytes) else value)
    return text if len(text) <= 44 else f"a {type(value).__name__}"
