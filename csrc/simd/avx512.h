/* See vector.h. */
#pragma once
#include <immintrin.h>

#include "simd/x86_sums.h"

#define WV_VARIANT(name) name##_avx512
#define WV_LANES 16
#define WV_REGISTERS 32
typedef __m512 vec;

WV_INLINE vec vec_set(float x) { return _mm512_set1_ps(x); }
WV_INLINE vec vec_fma(vec a, vec b, vec c) { return _mm512_fmadd_ps(a, b, c); }
WV_INLINE vec vec_min(vec a, vec b) { return _mm512_min_ps(a, b); }
WV_INLINE vec vec_max(vec a, vec b) { return _mm512_max_ps(a, b); }
WV_INLINE vec vec_sqrt(vec a) { return _mm512_sqrt_ps(a); }
WV_INLINE float vec_sum(vec a) { return _mm512_reduce_add_ps(a); }

WV_INLINE void add_halves(const vec *a, const int count, __m256 *halves) {
    WV_UNROLLED for (int k = 0; k < count; k++) halves[k] =
        _mm512_castps512_ps256(a[k]) + _mm512_extractf32x8_ps(a[k], 1);
}

WV_INLINE void vec_store_six_sums(float *to, const vec a[6]) {
    __m256 halves[6];
    add_halves(a, 6, halves);
    _mm512_storeu_ps(to, _mm512_zextps256_ps512(six_sums(halves)));
}

WV_INLINE void vec_store_four_sums(float *to, const vec a[4]) {
    __m256 halves[4];
    add_halves(a, 4, halves);
    _mm_storeu_ps(to, four_sums(halves));
}
