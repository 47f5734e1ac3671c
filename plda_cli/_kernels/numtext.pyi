from typing import Any

from numpy.typing import NDArray

class Pieces:
    def __init__(self, joined: bytes, offsets: NDArray[Any]) -> None: ...

def count_bytes(rows: int, entries: int) -> int: ...
def format_counts(
    offsets: NDArray[Any], columns: NDArray[Any], values: NDArray[Any], text: NDArray[Any]
) -> int: ...
def parse_counts(
    text: bytes | memoryview, offsets: NDArray[Any], columns: NDArray[Any], values: NDArray[Any], width: int
) -> tuple[int, int, float, bool]: ...
def pass_lines(text: bytes | memoryview, most: int) -> tuple[int, int]: ...
def format_dense(
    starts: Pieces,
    offsets: NDArray[Any],
    columns: NDArray[Any],
    shares: NDArray[Any],
    width: int,
    delimiter: int,
) -> bytes: ...
def format_fields(parts: list[Any], lines: int) -> bytes: ...
