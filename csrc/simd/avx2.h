/* See vector.h. */
#pragma once
#include <immintrin.h>

#include "simd/x86_sums.h"

#define WV_VARIANT(name) name##_avx2
#define WV_LANES 8
#define WV_REGISTERS 16
typedef __m256 vec;

WV_INLINE vec vec_set(float x) { return _mm256_set1_ps(x); }
WV_INLINE vec vec_fma(vec a, vec b, vec c) { return _mm256_fmadd_ps(a, b, c); }
WV_INLINE vec vec_min(vec a, vec b) { return _mm256_min_ps(a, b); }
WV_INLINE vec vec_max(vec a, vec b) { return _mm256_max_ps(a, b); }
WV_INLINE vec vec_sqrt(vec a) { return _mm256_sqrt_ps(a); }

WV_INLINE float vec_sum(vec a) {
    __m128 half = _mm256_castps256_ps128(a) + _mm256_extractf128_ps(a, 1);
    half += _mm_movehl_ps(half, half);
    return half[0] + half[1];
}

WV_INLINE void vec_store_six_sums(float *to, const vec a[6]) { _mm256_storeu_ps(to, six_sums(a)); }
WV_INLINE void vec_store_four_sums(float *to, const vec a[4]) { _mm_storeu_ps(to, four_sums(a)); }
