/* Stands before the real header, so that the AVX-512 kernels run on an AVX2 machine: the compiler
 * splits their 16 lanes in two. This tests all of their logic but these few instructions. */
#pragma once
#pragma GCC system_header
#include_next <immintrin.h>

typedef union {
    __m512 whole;
    __m256 half[2];
} emulated_512;

#define HALF(a, i) (((emulated_512){.whole = (a)}).half[i])
#define JOIN(low, high) (((emulated_512){.half = {low, high}}).whole)
#define BOTH(op, a, b) JOIN(op(HALF(a, 0), HALF(b, 0)), op(HALF(a, 1), HALF(b, 1)))
#define MADD_HALF(a, b) ((__m256)_mm256_madd_epi16((__m256i)(a), (__m256i)(b)))
#define FMA_HALF(a, b, c, i) _mm256_fmadd_ps(HALF(a, i), HALF(b, i), HALF(c, i))

#undef _mm512_extractf32x8_ps
#define _mm512_set1_ps(x) JOIN(_mm256_set1_ps(x), _mm256_set1_ps(x))
#define _mm512_fmadd_ps(a, b, c) JOIN(FMA_HALF(a, b, c, 0), FMA_HALF(a, b, c, 1))
#define _mm512_min_ps(a, b) BOTH(_mm256_min_ps, a, b)
#define _mm512_max_ps(a, b) BOTH(_mm256_max_ps, a, b)
#define _mm512_madd_epi16(a, b) BOTH(MADD_HALF, (__m512)(a), (__m512)(b))
#define _mm512_sqrt_ps(a) JOIN(_mm256_sqrt_ps(HALF(a, 0)), _mm256_sqrt_ps(HALF(a, 1)))
#define _mm512_rsqrt14_ps(a) JOIN(rough_inverse_root(HALF(a, 0)), rough_inverse_root(HALF(a, 1)))
#define _mm512_castps512_ps256(a) HALF(a, 0)
#define _mm512_extractf32x8_ps(a, i) HALF(a, i)
#define _mm512_zextps256_ps512(a) JOIN(a, _mm256_setzero_ps())
#define _mm512_storeu_ps(to, a) __builtin_memcpy(to, &(emulated_512){.whole = (a)}, 64)
#define _mm512_reduce_add_ps(a) sum_of_lanes(HALF(a, 0) + HALF(a, 1))

static inline float sum_of_lanes(__m256 a) {
    return ((a[0] + a[4]) + (a[2] + a[6])) + ((a[1] + a[5]) + (a[3] + a[7]));
}

/* Cut to 14 bits of fraction, so that it is as far off as the instruction may be. */
static inline __m256 rough_inverse_root(__m256 a) {
    return _mm256_and_ps(1 / _mm256_sqrt_ps(a), (__m256)_mm256_set1_epi32(-(1 << (23 - 14))));
}
