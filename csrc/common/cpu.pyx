"""What the processor can run."""

cdef extern from *:
    """
    #ifdef __x86_64__
    #define PLDA_HAS_AVX2 __builtin_cpu_supports("avx2")
    #else
    #define PLDA_HAS_AVX2 0
    #endif
    """
    bint PLDA_HAS_AVX2


def has_avx2():
    return PLDA_HAS_AVX2
