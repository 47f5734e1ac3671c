from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]

def column_sums(columns: Array, values: Array, sums: Array) -> None: ...
def entries_above(
    offsets: Array, columns: Array, values: Array, row_weights: Array, bars: Array
) -> tuple[Array, Array, Array]: ...
def rank_rows(offsets: Array, values: Array, starts: Array, ranked: Array) -> None: ...
