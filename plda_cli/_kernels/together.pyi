from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]

def number_pairs(first: Array, second: Array, documents: Array) -> tuple[Array, Array, Array]: ...
def column_products(offsets: Array, columns: Array, values: Array, width: int) -> Array: ...
