from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]

BLOCK: int

def fit(
    offsets: Array,
    features: Array,
    values: Array,
    rows: Array,
    carried: Array,
    weights: Array,
    cost: float,
    passes: int,
    seed: int,
) -> None: ...
def totals(offsets: Array, features: Array, values: Array, rows: Array, width: int) -> Array: ...
def count(offsets: Array, features: Array, rows: Array, carried: Array, counts: Array) -> None: ...
def strongest(
    weights: Array,
    counts: Array,
    surprises: Array,
    units: Array,
    means: Array,
    worth: float,
    least: int,
    most: Array,
) -> Array: ...
