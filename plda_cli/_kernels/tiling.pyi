from typing import Any

import numpy as np
from numpy.typing import NDArray

from plda_cli._kernels.cells import Cells

_Int32s = NDArray[np.int32]
_Int64s = NDArray[np.int64]

TOKENS_PER_COPY: int
MOST_DOCUMENTS: int

class Filler:
    def __init__(
        self,
        corpus: Any,
        cells: Cells,
        order: _Int64s,
        ranked_words: _Int32s,
        first_ranks: _Int64s,
    ) -> None: ...
    def index_cells(self, start: int, stop: int) -> None: ...
    def fill(self, description: _Int64s, cuts: _Int64s) -> tuple[NDArray[Any], ...]: ...

def seat(
    tiles: Any,
    problem: Any,
    lane_counts: _Int32s,
    largest: _Int64s,
    rarity: _Int64s,
    rows: Any,
    move: Any,
    start: int,
    stop: int,
) -> None: ...
def document_rows(tiles: Any, lane_counts: _Int32s, places: _Int64s) -> tuple[_Int64s, _Int32s, _Int32s]: ...
