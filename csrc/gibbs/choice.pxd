from rng cimport next_bits
from scalars cimport i32, i64, u32, u64
from simd cimport LANES, floats, ints, load, splat_int

cdef extern from "choice.h" nogil:
    ctypedef struct Product:
        double mantissa
        i64 exponent

    ints only_lane(i32 lane)
    ints first_lanes(i32 count)
    ints equal(ints a, ints b)
    ints at_most(floats a, floats b)
    floats ones_where(ints mask)
    floats either(ints mask, floats a, floats b)
    ints shifted_right(ints v, int bits)
    float first_of(floats v)
    i32 int_in_lane(ints v, int lane)
    int lowest_bit(u64 bits)
    u64 bits_of(ints mask)
    ints gather_ints(const void* table, ints at)
    floats gather_masked(const float* table, const u32* at, u32 mask)
    floats scan_lanes(floats v, floats* before)
    void multiply(Product* product, float factor)
    double log_of(Product product)


cdef inline float next_share(u64* stream) noexcept nogil:
    """In [0, 1)."""
    return <float><i32>(next_bits(stream) >> 40) * <float>(1.0 / 16777216.0)


cdef inline bint is_single(u64 bits) noexcept nogil:
    return bits != 0 and bits & (bits - 1) == 0


cdef inline i64 slot_at(const float* rows, i64 lines, floats point, int lane) noexcept nogil:
    """`rows` are running sums of lines of weights. Which of one lane's weights holds its `point`?"""
    cdef ints passed = splat_int(0)
    cdef i64 line
    for line in range(lines - 1):
        passed = passed - at_most(load(rows + line * LANES), point)
    return <i64>int_in_lane(passed, lane) * LANES + lane
