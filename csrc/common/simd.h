/* Eight-lane vectors by GCC's and Clang's vector extensions. Every operation is exact IEEE arithmetic in a
   fixed order, so all instruction sets give the same bits. Loads and stores need no alignment. */
#ifndef PLDA_SIMD_H
#define PLDA_SIMD_H

#include <stdint.h>
#include <string.h>
#ifdef __AVX2__
#include <immintrin.h>
#endif

#define LANES 8
#define SIMD static inline __attribute__((always_inline))

/* Kernels are specialised by calling inline functions with constants, which needs inlining to happen. */
#undef CYTHON_INLINE
#define CYTHON_INLINE inline __attribute__((always_inline))

typedef float floats __attribute__((vector_size(32)));
typedef int32_t ints __attribute__((vector_size(32)));
typedef uint32_t unsigned_ints __attribute__((vector_size(32)));
typedef uint16_t shorts __attribute__((vector_size(16)));

#ifdef __clang__
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (ints){__VA_ARGS__})
#endif

SIMD floats splat(float x) { return (floats){x, x, x, x, x, x, x, x}; }
SIMD ints splat_int(int32_t x) { return (ints){x, x, x, x, x, x, x, x}; }
SIMD floats load(const float *from) { floats v; memcpy(&v, from, sizeof v); return v; }
SIMD ints load_ints(const void *from) { ints v; memcpy(&v, from, sizeof v); return v; }
SIMD void store(float *to, floats v) { memcpy(to, &v, sizeof v); }
SIMD void store_ints(void *to, ints v) { memcpy(to, &v, sizeof v); }
SIMD floats to_floats(ints v) { return __builtin_convertvector(v, floats); }
SIMD ints truncated(floats v) { return __builtin_convertvector(v, ints); }
SIMD void prefetch(const void *address) { __builtin_prefetch(address); }

/* Wraps round, so the eight counts may be signed or unsigned. */
SIMD void add_to_ints(void *to, ints v) {
    store_ints(to, (ints)((unsigned_ints)load_ints(to) + (unsigned_ints)v));
}

/* To the nearest integer, ties to even, for lanes in [0, 2**22]. */
SIMD ints rounded(floats v) {
#ifdef __AVX2__
    return (ints)_mm256_cvtps_epi32((__m256)v);
#else
    return (ints)(v + 8388608.0f) - 0x4B000000;
#endif
}

SIMD ints load_shorts(const uint16_t *from) {
#ifdef __AVX2__
    return (ints)_mm256_cvtepu16_epi32(_mm_loadu_si128((const __m128i *)from));
#else
    shorts v;
    memcpy(&v, from, sizeof v);
    return __builtin_convertvector(v, ints);
#endif
}

/* Each lane must lie in [0, 65535]. */
SIMD void store_shorts(uint16_t *to, ints v) {
#ifdef __AVX2__
    __m128i low = _mm256_castsi256_si128((__m256i)v), high = _mm256_extracti128_si256((__m256i)v, 1);
    _mm_storeu_si128((__m128i *)to, _mm_packus_epi32(low, high));
#else
    shorts narrow = __builtin_convertvector(v, shorts);
    memcpy(to, &narrow, sizeof narrow);
#endif
}

SIMD floats gather(const float *table, const uint32_t *at) {
    return (floats){table[at[0]], table[at[1]], table[at[2]], table[at[3]],
                    table[at[4]], table[at[5]], table[at[6]], table[at[7]]};
}

SIMD float sum_lanes(floats v) { return ((v[0] + v[2]) + (v[1] + v[3])) + ((v[4] + v[6]) + (v[5] + v[7])); }

SIMD floats fold_pairs(floats a, floats b) {
    return SHUFFLE(a, b, 0, 1, 8, 9, 4, 5, 12, 13) + SHUFFLE(a, b, 2, 3, 10, 11, 6, 7, 14, 15);
}

SIMD floats fold_neighbours(floats a, floats b) {
    return SHUFFLE(a, b, 0, 2, 8, 10, 4, 6, 12, 14) + SHUFFLE(a, b, 1, 3, 9, 11, 5, 7, 13, 15);
}

/* Lane i of the result is sum_lanes of the i-th of eight consecutive vectors. */
SIMD floats sum_rows(const float *rows) {
    floats a = fold_neighbours(fold_pairs(load(rows), load(rows + 8)),
                               fold_pairs(load(rows + 16), load(rows + 24)));
    floats b = fold_neighbours(fold_pairs(load(rows + 32), load(rows + 40)),
                               fold_pairs(load(rows + 48), load(rows + 56)));
    return SHUFFLE(a, b, 0, 1, 2, 3, 8, 9, 10, 11) + SHUFFLE(a, b, 4, 5, 6, 7, 12, 13, 14, 15);
}

/* The natural logarithm of positive normal numbers, to about 1e-6. libm's differs between machines. */
SIMD floats logarithm(floats v) {
    ints exponent = ((ints)v - 0x3F3504F3) >> 23; /* leaves the mantissa in [0.707, 1.414) */
    floats mantissa = (floats)((ints)v - exponent * (1 << 23));
    floats s = (mantissa - 1.0f) / (mantissa + 1.0f), s2 = s * s;
    return to_floats(exponent) * 0.69314718f + s * (2.0f + s2 * (0.66655622f + s2 * 0.41201995f));
}

#endif
