from typing import Any

import numpy as np
from numpy.typing import NDArray

_Int64s = NDArray[np.int64]

class Cells:
    # Buffers: np.asarray gives each as an array.
    offsets: Any
    labels: Any
    first_topic: Any
    narrow: Any
    first_lane: Any
    first_line: Any
    width: Any
    latent_topics: int
    latent_lines: int
    lines: int
    def __init__(
        self,
        offsets: _Int64s,
        labels: NDArray[np.int32],
        first_topic: _Int64s,
        narrow: NDArray[np.uint8],
        copies: _Int64s,
    ) -> None: ...
    def spread(
        self,
        table: NDArray[np.uint32],
        label_tokens: _Int64s,
        word_tokens: _Int64s,
        scale: float,
        rows: Any,
        given: NDArray[np.uint8],
        doubts: NDArray[np.float64] | None,
        start: int,
        stop: int,
    ) -> _Int64s: ...
    def pack(
        self,
        table: NDArray[np.uint32],
        label_tokens: _Int64s,
        word_tokens: _Int64s,
        scale: int,
        packed: NDArray[np.uint64],
        unpacking: bool,
        start: int,
        stop: int,
    ) -> int: ...
    def histogram(
        self, table: NDArray[np.uint32], scale: int, bins: int, start: int, stop: int
    ) -> _Int64s: ...
    def export(
        self,
        table: NDArray[np.uint32],
        word_totals: _Int64s,
        ends: _Int64s,
        topics: NDArray[np.int32] | None,
        values: _Int64s | None,
        start: int,
        stop: int,
        least: _Int64s | None = None,
        least_part: float = 0,
    ) -> int: ...
