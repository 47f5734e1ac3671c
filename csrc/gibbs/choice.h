/* Vector operations for drawing one lane by weight. A mask has -1 in its chosen lanes and 0 elsewhere. */
#ifndef PLDA_CHOICE_H
#define PLDA_CHOICE_H

#include "simd.h"

/* No lane is chosen unless `lane` lies in [0, 8). */
SIMD ints only_lane(int32_t lane) { return splat_int(lane) == (ints){0, 1, 2, 3, 4, 5, 6, 7}; }
SIMD ints first_lanes(int32_t count) { return splat_int(count) > (ints){0, 1, 2, 3, 4, 5, 6, 7}; }
SIMD ints equal(ints a, ints b) { return a == b; }
SIMD ints at_most(floats a, floats b) { return a <= b; }
SIMD floats ones_where(ints mask) { return (floats)(mask & (ints)splat(1.0f)); }
SIMD ints shifted_right(ints v, int bits) { return (ints)((unsigned_ints)v >> bits); }
SIMD float first_of(floats v) { return v[0]; }
SIMD int32_t int_in_lane(ints v, int lane) { return v[lane]; }
SIMD int lowest_bit(uint64_t bits) { return __builtin_ctzll(bits); }

SIMD floats either(ints mask, floats a, floats b) {
#ifdef __AVX2__
    return _mm256_blendv_ps(b, a, (__m256)mask);
#else
    return (floats)((mask & (ints)a) | (~mask & (ints)b));
#endif
}

SIMD uint64_t bits_of(ints mask) {
#ifdef __AVX2__
    return (uint32_t)_mm256_movemask_ps((__m256)mask);
#else
    ints v = mask & (ints){1, 2, 4, 8, 16, 32, 64, 128};
    return (uint32_t)(((v[0] | v[4]) | (v[1] | v[5])) | ((v[2] | v[6]) | (v[3] | v[7])));
#endif
}

SIMD ints gather_ints(const void *table, ints at) {
    const int32_t *t = table;
    return (ints){t[at[0]], t[at[1]], t[at[2]], t[at[3]], t[at[4]], t[at[5]], t[at[6]], t[at[7]]};
}

SIMD floats gather_masked(const float *t, const uint32_t *at, uint32_t mask) {
    return (floats){t[at[0] & mask], t[at[1] & mask], t[at[2] & mask], t[at[3] & mask],
                    t[at[4] & mask], t[at[5] & mask], t[at[6] & mask], t[at[7] & mask]};
}

SIMD floats keep(floats v, ints mask) { return (floats)((ints)v & mask); }

/* Gives every lane the sum of all, and puts the sum of the lanes before it in `before`. */
SIMD floats scan_lanes(floats v, floats *before) {
    floats other = SHUFFLE(v, v, 1, 0, 3, 2, 5, 4, 7, 6);
    *before = keep(other, (ints){0, -1, 0, -1, 0, -1, 0, -1});
    v += other;
    other = SHUFFLE(v, v, 2, 3, 0, 1, 6, 7, 4, 5);
    *before += keep(other, (ints){0, 0, -1, -1, 0, 0, -1, -1});
    v += other;
    other = SHUFFLE(v, v, 4, 5, 6, 7, 0, 1, 2, 3);
    *before += keep(other, (ints){0, 0, 0, 0, -1, -1, -1, -1});
    return v + other;
}

/* A product of any number of positive floats: mantissa * 2 ** exponent. It saves a logarithm per factor. */
typedef struct {
    double mantissa;
    int64_t exponent;
} Product;

SIMD void multiply(Product *product, float factor) {
    double value = product->mantissa * factor;
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    product->exponent += (int64_t)(bits >> 52) - 1023;
    bits = (bits & 0xFFFFFFFFFFFFFULL) | 0x3FF0000000000000ULL;
    memcpy(&product->mantissa, &bits, sizeof bits);
}

SIMD double log_of(Product product) {
    return product.exponent * 0.6931471805599453 + logarithm(splat((float)product.mantissa))[0];
}

#endif
