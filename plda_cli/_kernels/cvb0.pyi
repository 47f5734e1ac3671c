from typing import Any

import numpy as np
from numpy.typing import NDArray

from plda_cli._kernels.cells import Cells

_Floats = NDArray[np.float32]

LOG_FIXED_POINT: int

class Worker:
    def __init__(
        self,
        tiles: Any,
        problem: Any,
        table: _Floats,
        responsibilities: NDArray[np.uint16],
        lane_counts: NDArray[np.int32],
        lanes_ahead: _Floats,
    ) -> None: ...
    def sweep(
        self,
        floors: _Floats,
        inverses: _Floats,
        beta: float,
        momentum: float,
        scale: float,
        damped: bool,
        scout_interval: int,
        scout_turn: int,
        turns: NDArray[np.int64],
        first_group: int,
    ) -> NDArray[np.int64]: ...

def publish(cells: Cells, table: _Floats, momentum: float, scale: float, start: int, stop: int) -> None: ...
def totals_ahead(packed: _Floats, totals: _Floats, momentum: float, scale: float) -> None: ...
