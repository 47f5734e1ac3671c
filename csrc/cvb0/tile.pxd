# A tile is a run of documents with equally many lines of open topics: the latent class's, then wide
# labels', then packed narrow labels'. Its entries, one per (document, word), are sorted by word. Each has
# 16-bit responsibilities, one per lane, and a record of 32-bit fields:
#
#   the word's first line in the count table
#   the document's place in the tile (low half) and the word's tokens in it (high half)
#   16 bits for each wide line: its distance from the word's first, padded to whole fields
#   a field for each narrow lane: its distance in numbers from the word's first
#
# A line of CVB0's table is 16 numbers, one cache line: eight floats to read, then eight sums to add to.
from scalars cimport i64

cdef enum:
    ROW = 16
    MAX_ENTRY_TOKENS = 32767

ctypedef struct Tile:
    i64 first_document, documents, wide_lines, narrow_lines
    i64 first_lane, first_field, first_responsibility, entries


cdef inline i64 record_fields(i64 wide_lines, i64 narrow_lines) noexcept nogil:
    return 2 + (wide_lines + 1) // 2 + 8 * narrow_lines
