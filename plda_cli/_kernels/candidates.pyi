from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]

SIGNALS: int

class Scorer:
    def __init__(
        self,
        offsets: Array,
        labels: Array,
        weights: Array,
        name_offsets: Array,
        name_labels: Array,
        name_shares: Array,
        rarities: Array,
        floors: Array,
        label_documents: Array,
    ) -> None: ...
    def signals(
        self,
        offsets: Array,
        features: Array,
        values: Array,
        lengths: Array,
        rows: Array,
        most: int,
        own_offsets: Array,
        own_labels: Array,
    ) -> tuple[Array, Array, Array]: ...
