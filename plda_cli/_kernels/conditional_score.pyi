from typing import Any

import numpy as np
from numpy.typing import NDArray

_Singles = NDArray[np.float32]
_Int32s = NDArray[np.int32]
_Int64s = NDArray[np.int64]

def count_entries(
    words: _Int32s, offsets: _Int64s, documents: _Int64s, vocabulary: int
) -> tuple[_Int64s, _Int32s, _Int32s]: ...

class ClassTable:
    classes: int
    topics: int
    stride: int
    def __init__(self, counts: Any, unit: float, classes: int, topics: int) -> None: ...

class ClassReader:
    def __init__(
        self,
        table: ClassTable,
        entries: Any,
        alpha: float,
        beta: float,
        lambdas: _Singles,
        transform: _Singles | None,
        classes: _Int32s | None = None,
        held: _Singles | None = None,
    ) -> None: ...
    def scores(self) -> _Singles: ...
    def components(self, wanted: NDArray[np.uint8], passes: int) -> _Singles: ...
    def slopes(self, factors: _Singles) -> _Singles: ...
