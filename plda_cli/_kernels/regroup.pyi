from typing import Any

import numpy as np
from numpy.typing import NDArray

from plda_cli._kernels.cells import Cells

FIXED_POINT: int

def overlaps(
    offsets: NDArray[np.int64],
    topics: NDArray[np.int32],
    counts: NDArray[np.float32],
    roots: NDArray[np.int32],
    changed: NDArray[np.bool_],
    groups: NDArray[np.int32],
    first_topic: NDArray[np.int64],
    first_pair: NDArray[np.int64],
    labels: NDArray[np.int32] | None,
    label_offsets: NDArray[np.int64] | None,
    start: int,
    stop: int,
) -> list[NDArray[np.int64]]: ...
def move_words(
    old_cells: Cells,
    old_table: NDArray[np.uint32],
    new_cells: Cells,
    new_table: NDArray[np.uint32],
    first: NDArray[np.int32],
    second: NDArray[np.int32],
    seed: int,
    start: int,
    stop: int,
) -> NDArray[np.int64]: ...
def move_tokens(
    corpus: object,
    topics: NDArray[Any],
    layout: object,
    first: NDArray[np.int32],
    second: NDArray[np.int32],
    seed: int,
) -> NDArray[Any]: ...
