from simd cimport floats

cdef extern from * nogil:
    """
    #include "simd.h"
    SIMD unsigned positive_lanes(floats v) {
    #ifdef __AVX2__
        return _mm256_movemask_ps((__m256)(v > 0.0f));
    #else
        return sum_lanes(to_floats((v > 0.0f) & (ints){1, 2, 4, 8, 16, 32, 64, 128}));
    #endif
    }
    """
    unsigned int positive_lanes(floats v)  # a bit for each
    int leading_zeros "__builtin_clz"(unsigned int bits)
    int trailing_zeros "__builtin_ctz"(unsigned int bits)
