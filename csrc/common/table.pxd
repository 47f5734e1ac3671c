# The count table. A label's topics only see the words of that label's documents, so there is one cell for
# each (word, label) that occurs, with a lane for each of the label's topics. Lanes come in lines of eight.
# A word's lines lie together: the latent class, then the wide labels, each padded to whole lines, then
# the narrow labels, packed.
from scalars cimport i32, i64

cdef enum:
    LINE = 8


cdef inline i64 find_cell(const i64* offsets, const i32* labels, i64 word, i32 label) noexcept nogil:
    """The cell of a word and a label, which must exist."""
    cdef i64 low = offsets[word], size = offsets[word + 1] - low, half
    while size > 1:
        half = size >> 1
        low += half if labels[low + half] <= label else 0
        size -= half
    return low
