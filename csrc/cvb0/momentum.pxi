# Nesterov's step: a sweep reads each count plus a part of its last change.

cdef extern from * nogil:
    """
    #include "simd.h"
    /* A count to read and the one before it in 32 bits: a float whose last 12 bits hold the step between
       them, as a signed part of the float. With no step they are 0, and the count is not raised. */
    SIMD floats with_step(floats ahead, floats counts) {
        ints step = truncated((ahead - counts) / (ahead + 1.0f) * 2047.0f);
        return (floats)(((ints)ahead & ~0xFFF) | (step & 0xFFF));
    }
    SIMD floats before_step(floats packed) {
        floats step = to_floats((ints)((unsigned_ints)packed << 20) >> 20);
        return (floats)((ints)packed & ~0xFFF) * (1.0f - step * (1.0f / 2047));
    }
    """
    floats with_step(floats ahead, floats counts)
    floats before_step(floats packed)


cdef inline void look_ahead(float* packed, floats counts, float momentum, float scale) noexcept nogil:
    """Replaces the counts that the last sweep read with those for the next.

    No count moves by more than half of its excess over one token. Further down, it might not hold a token's
    own share; further up, rare words would feed on their own last change and never settle.
    """
    cdef floats step = (counts - before_step(load(packed))) * splat(momentum)
    cdef floats slack = positive_part(counts - splat(scale)) * splat(0.5)
    store(packed, with_step(counts + lesser(greater(step, -slack), slack), counts))


def publish(cells, float[::1] table, float momentum, float scale, i64 start, i64 stop):
    """Turns these words' sums into the counts that the next sweep reads, and clears the sums."""
    cdef const i64[::1] first_line = cells.first_line
    cdef const i32[::1] width = cells.width
    cdef i64 word, line, copy, lane
    cdef i64[LANES] total
    cdef float[LANES] rounded_total
    cdef float* row
    with nogil:
        for word in range(start, stop):
            if first_line[word + 1] - first_line[word] == width[word]:
                for line in range(first_line[word], first_line[word + 1]):
                    row = &table[line * ROW]
                    look_ahead(row, to_floats(load_ints(row + LANES)), momentum, scale)
                    store_ints(row + LANES, splat_int(0))
                continue
            for line in range(first_line[word], first_line[word] + width[word]):
                for lane in range(LANES):
                    total[lane] = 0
                copy = line
                while copy < first_line[word + 1]:
                    for lane in range(LANES):
                        total[lane] += (<i32*>&table[copy * ROW + LANES])[lane]
                    copy += width[word]
                for lane in range(LANES):
                    rounded_total[lane] = <float>total[lane]
                look_ahead(&table[line * ROW], load(rounded_total), momentum, scale)
                while copy > line:
                    copy -= width[word]
                    store(&table[copy * ROW], load(&table[line * ROW]))
                    store_ints(&table[copy * ROW + LANES], splat_int(0))


def totals_ahead(float[::1] packed, const float[::1] totals, float momentum, float scale):
    """The same for the topics' totals, of which there must be whole lines."""
    cdef i64 at
    for at in range(0, totals.shape[0], LANES):
        look_ahead(&packed[at], load(&totals[at]), momentum, scale)
