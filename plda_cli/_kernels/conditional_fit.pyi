from typing import Any

import numpy as np
from numpy.typing import NDArray

from plda_cli._kernels.cells import Cells

_Floats = NDArray[np.float64]
_Int32s = NDArray[np.int32]
_Int64s = NDArray[np.int64]
_Flags = NDArray[np.uint8]
_Shares = NDArray[np.uint16]

FIXED_POINT: int

class Placed:
    lanes: int
    scale: float
    def __init__(self, entries: Any, classes: _Int32s, cells: Cells, topics: int, scale: float) -> None: ...

class ChainCounts:
    table: NDArray[np.uint32]
    totals: _Int64s
    def __init__(self, placed: Placed, table: NDArray[np.uint32], totals: _Int64s) -> None: ...
    def add_shares(self, shares: _Shares) -> None: ...
    def add_shared(self, changes: _Int32s) -> None: ...
    def add_assignments(self, assignments: _Int32s) -> None: ...

class Sweeper:
    def __init__(
        self, counts: ChainCounts, active: _Flags, alpha: float, beta: float, lambdas: _Floats
    ) -> None: ...
    def cvb0(
        self, shares: _Shares, changes: _Int32s, total_changes: _Int64s, start: int, stop: int
    ) -> int: ...
    def gibbs(self, assignments: _Int32s, seed: int, chain: int, number: int) -> int: ...

def random_start(
    placed: Placed, assignments: _Int32s, active: _Flags, lambdas: _Floats, seed: int, chain: int
) -> None: ...
def blend_sample(placed: Placed, assignments: _Int32s, shares: _Shares, samples: int) -> None: ...
def held_out(placed: Placed, shares: _Shares, entries: _Int64s) -> NDArray[np.float32]: ...
