from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]

class Table:
    width: int
    def __init__(self, offsets: Array, columns: Array, counts: Array, scale: Array, floor: Array) -> None: ...

def fit(
    table: Table,
    words: Array,
    word_offsets: Array,
    offsets: Array,
    topics: Array,
    topic_groups: Array,
    alpha: Array,
    priors: Array,
    passes: int,
    tolerance: float,
    negligible: float,
    own: tuple[Array, Array, Array, Array] | None = None,
) -> tuple[Array, Array]: ...
def weigh_evidence(table: Table, words: Array, word_offsets: Array, weights: Array) -> Array: ...
def likelihoods(
    table: Table, words: Array, word_offsets: Array, offsets: Array, topics: Array, shares: Array
) -> Array: ...
def attribute(
    table: Table,
    words: Array,
    word_offsets: Array,
    offsets: Array,
    topics: Array,
    shares: Array,
    topic_groups: Array,
) -> tuple[Array, Array, Array]: ...
