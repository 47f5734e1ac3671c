from simd cimport floats, ints, splat, truncated

cdef extern from * nogil:
    """
    #include "simd.h"
    SIMD floats positive_part(floats v) { return (floats)((ints)v & (v > 0.0f)); }
    #ifdef __AVX2__
    SIMD floats lesser(floats a, floats b) { return (floats)_mm256_min_ps((__m256)a, (__m256)b); }
    SIMD floats greater(floats a, floats b) { return (floats)_mm256_max_ps((__m256)a, (__m256)b); }
    #else
    SIMD floats lesser(floats a, floats b) { return (floats)((ints)b ^ (((ints)a ^ (ints)b) & (a < b))); }
    SIMD floats greater(floats a, floats b) { return (floats)((ints)b ^ (((ints)a ^ (ints)b) & (a > b))); }
    #endif
    """
    floats positive_part(floats v)
    floats lesser(floats a, floats b)
    floats greater(floats a, floats b)


cdef inline ints rounded(floats values) noexcept nogil:
    return truncated(values + splat(0.5))
