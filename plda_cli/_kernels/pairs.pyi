from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]

def dots(offsets: Array, columns: Array, values: Array, width: int, first: Array, second: Array) -> Array: ...
def sum_rows(
    offsets: Array, columns: Array, values: Array, width: int, member_offsets: Array, members: Array
) -> tuple[Array, Array, Array]: ...

class Postings:
    def __init__(self, words: Array, offsets: Array, vocabulary: int) -> None: ...
    def together(self, lists: Array) -> Array: ...
