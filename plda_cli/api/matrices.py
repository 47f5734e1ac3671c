"""A matrix of counts, dense or SciPy's, as checked sparse rows. Some messages are in scikit-learn's words."""

from typing import Any

import numpy as np

from plda_cli.api.columns import is_sparse
from plda_cli.core.arrays import Int32s, Int64s, offsets_of
from plda_cli.core.errors import UsageError
from plda_cli.core.sparse import SparseRows
from plda_cli.train.memory import require_memory
from plda_cli.train.settings import MAX_DOCUMENT_TOKENS

MAX_SIDE = 10**8  # rows or columns; each gets a name


def counts_of(matrix: Any, name: str) -> SparseRows:
    if len(matrix.shape) != 2:
        raise UsageError(f"{name} has the shape {matrix.shape}. Reshape your data to a row for each document")
    if matrix.dtype.kind == "c":
        raise UsageError(f"Complex data not supported: {name} must hold counts")
    if not matrix.shape[1]:
        raise UsageError(f"{name} has 0 feature(s) (shape={matrix.shape}) while a minimum of 1 is required.")
    if max(matrix.shape) > MAX_SIDE:
        raise UsageError(f"{name} has the shape {matrix.shape}, and the limit is {MAX_SIDE:,} each way")
    try:
        rows = _of_sparse(matrix) if is_sparse(matrix) else SparseRows.from_dense(np.asarray(matrix, float))
    except (TypeError, ValueError, IndexError, OverflowError) as error:
        raise UsageError(f"{name} is not a sound matrix of numbers: {error}") from error
    if not np.isfinite(rows.values).all():
        raise UsageError(f"{name} must hold counts, and has NaN or infinity")
    if rows.values.min(initial=0) < 0:
        raise UsageError(f"Negative values in data: {name} must hold counts")
    if (rows.values % 1).any():
        raise UsageError(
            f"{name} must hold whole counts, as from CountVectorizer, not weights such as tf-idf"
        )
    if rows.values.max(initial=0) > MAX_DOCUMENT_TOKENS:
        raise UsageError(f"{name} has a count over {MAX_DOCUMENT_TOKENS:,}, the most tokens of a document")
    return SparseRows(rows.offsets, rows.columns, rows.values.astype(np.int64), rows.width)


def _of_sparse(matrix: Any) -> SparseRows:
    """SciPy's own kernels trust the indices, so they are checked before any conversion."""
    matrix = matrix.copy()
    if hasattr(matrix, "indptr"):
        matrix.check_format(full_check=True)
        if (np.diff(matrix.indptr) < 0).any():  # SciPy lets this pass if the last is 0
            raise ValueError("its index pointer falls")
    matrix = matrix.tocsr().astype(float)
    matrix.check_format(full_check=True)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    return SparseRows(
        matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32), matrix.data, matrix.shape[1]
    )


def tokens_of(counts: SparseRows) -> tuple[Int32s, Int64s]:
    """Each column's number as often as it is counted, and the rows' offsets."""
    ends = offsets_of(counts.values)
    require_memory(4 * int(ends[-1]), "give fewer documents at a time")
    return np.repeat(counts.columns, counts.values), ends[counts.offsets]
