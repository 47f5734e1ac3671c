import numpy as np
from numpy.typing import NDArray

_Int32s = NDArray[np.int32]
_Int64s = NDArray[np.int64]
_Rows = tuple[_Int64s, _Int32s, _Int64s]

def word_frequencies(
    words: _Int32s, offsets: _Int64s, vocabulary_size: int
) -> tuple[_Int64s, _Int64s, _Int64s]: ...
def renumber(values: _Int32s, offsets: _Int64s, numbers: _Int32s) -> tuple[_Int32s, _Int64s]: ...
def words_of_groups(
    words: _Int32s,
    offsets: _Int64s,
    documents: _Int32s,
    document_offsets: _Int64s,
    vocabulary_size: int,
    room: int,
) -> _Rows: ...
def transposed(parts: list[_Rows], width: int) -> _Rows: ...
def document_hashes(
    words: _Int32s, offsets: _Int64s, word_hashes: NDArray[np.uint64]
) -> NDArray[np.uint64]: ...
def add_sparse(
    offsets: _Int64s,
    columns: _Int32s,
    values: _Int64s,
    other_offsets: _Int64s,
    other_columns: _Int32s,
    other_values: _Int64s,
) -> tuple[_Int64s, _Int32s, _Int64s]: ...
