from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]

def word_keys(stems: list[str], words: list[str], with_runs: bool) -> Array: ...
def describe(
    word_keys: Array,
    words: Array,
    word_offsets: Array,
    marks: Array,
    stop_keys: Array,
    stop_words: Array,
    stop_offsets: Array,
    rows: Array,
    in_order: bool,
) -> tuple[Array, Array, Array]: ...

class Index:
    def __init__(self, keys: Array, rarities: Array, unseen: float) -> None: ...
    def weigh(self, offsets: Array, keys: Array, values: Array) -> Array: ...
