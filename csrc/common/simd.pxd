# The vector types are declared as scalars so that Cython passes + - * / straight through to C.
from scalars cimport i32, u16, u32

cdef extern from "simd.h" nogil:
    enum:
        LANES

    ctypedef float floats
    ctypedef int ints

    floats splat(float x)
    ints splat_int(i32 x)
    floats load(const float* source)
    ints load_ints(const void* source)
    ints load_shorts(const u16* source)
    floats gather(const float* table, const u32* at)
    void store(float* target, floats v)
    void store_ints(void* target, ints v)
    void store_shorts(u16* target, ints v)
    void add_to_ints(void* target, ints v)
    floats to_floats(ints v)
    ints truncated(floats v)
    ints rounded(floats v)
    void prefetch(const void* address)
    float sum_lanes(floats v)
    floats sum_rows(const float* rows)
    floats logarithm(floats v)
