from simd cimport floats, ints, splat, truncated

cdef extern from * nogil:
    """
    #include "simd.h"
    SIMD floats positive_part(floats v) { return (floats)((ints)v & (v > 0.0f)); }
    """
    floats positive_part(floats v)


cdef inline ints rounded(floats values) noexcept nogil:
    return truncated(values + splat(0.5))
