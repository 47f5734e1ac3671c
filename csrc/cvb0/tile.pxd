# A tile is a run of documents with equally many lanes, eight to a line. Each lane stands for one topic.
#
# A whole document has a lane for every topic open to it, in the order of the count table: the latent class's
# lines, then its labels'. A listed document has only the topics that it uses most, in any order.
#
# A tile's entries are sorted by word. An entry is up to eight tokens of one word in one document, and has:
#
#   a code of 16 bits: whether a run of one word begins here, the document's place in the tile, its tokens
#   in a whole document, 16 bits for each line of its labels: that line's distance from the word's first
#
# Each run has a head: the word's first line in the count table, and in a listed tile the word as well.
# The rarest words come last, and their entries also have 16-bit responsibilities, one per lane.
#
# A line of the table is 16 numbers, one cache line: eight counts to read, then eight sums to add to.
from scalars cimport i32, i64, u16

cdef enum:
    ROW = 16
    BATCH = 32  # entries that are weighed, then normalised, then added, so that no long chain of waits forms
    SPARE_ENTRIES = 2 * BATCH  # zeros after a tile's last, as sweeps look ahead
    PLACE_BITS = 12
    ENTRY_TOKENS = 8  # at most; they take the other three bits of a code
    RUN_TOKENS = 32767  # at most, so that a run adds less than 2**30 to any sum

ctypedef struct Tile:
    i64 first_document, documents, lines, listed, first_lane
    i64 codes, distances, heads  # addresses
    i64 first_responsibility

# Where a group of words begins in a tile.
ctypedef struct Cut:
    i64 entry, head


cdef inline u16 code_of(bint begins_run, i64 place, i64 tokens) noexcept nogil:
    return <u16>(((tokens - 1) << PLACE_BITS | place) << 1 | begins_run)


cdef inline i64 begins_run(u16 code) noexcept nogil:
    return code & 1


cdef inline i64 place_in(u16 code) noexcept nogil:
    return code >> 1 & ((1 << PLACE_BITS) - 1)


cdef inline i64 offer(i32* topics, i32* values, i64 lanes, i64 lowest, i32 topic, i32 value) noexcept nogil:
    """A topic takes the `lowest` lane of a list if it has a greater value. Returns the lowest now."""
    if value > values[lowest]:
        topics[lowest], values[lowest] = topic, value
        return lowest_lane(values, lanes)
    return lowest


cdef inline i64 lowest_lane(const i32* values, i64 lanes) noexcept nogil:
    cdef i64 lane, lowest = 0
    cdef i32 least = values[0]
    for lane in range(lanes):
        least = min(least, values[lane])
    while values[lowest] != least:
        lowest += 1
    return lowest
