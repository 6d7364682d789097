/* The sums of lanes that AVX2 and AVX-512 share. */
#pragma once
#include <immintrin.h>

/* In each half: a0+a1, a2+a3, b0+b1, b2+b3. The instruction for this is slower on AMD. */
WV_INLINE __m256 add_neighbours(__m256 a, __m256 b) {
    return _mm256_shuffle_ps(a, b, 0x88) + _mm256_shuffle_ps(a, b, 0xDD);
}

WV_INLINE __m256 six_sums(const __m256 a[6]) {
    __m256 first = add_neighbours(add_neighbours(a[0], a[1]), add_neighbours(a[2], a[3]));
    __m256 last = add_neighbours(a[4], a[5]);
    last = add_neighbours(last, last);
    return _mm256_blend_ps(first, last, 0xF0) + _mm256_permute2f128_ps(first, last, 0x21);
}

WV_INLINE __m128 four_sums(const __m256 a[4]) {
    __m256 halves = add_neighbours(add_neighbours(a[0], a[1]), add_neighbours(a[2], a[3]));
    return _mm256_castps256_ps128(halves) + _mm256_extractf128_ps(halves, 1);
}
