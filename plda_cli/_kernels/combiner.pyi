from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]

COLUMNS: int

def fit(
    signals: Array,
    truth: Array,
    weights: Array,
    centres: Array,
    pulls: Array,
    steps: int,
    rate: float,
    seed: int,
) -> None: ...
def probabilities(signals: Array, weights: Array, shifts: Array) -> Array: ...
