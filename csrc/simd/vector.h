/* The vector operations that kernels are written against. Include this from a *_simd.c file,
 * which the build compiles once for each CPU family.
 *
 * A `vec` holds WV_LANES floats. The operators + - * / and v[i] work on it, as do comparisons,
 * which give an `ivec` of 0 and -1. Each family's header supplies:
 *
 *   vec_set(x)         x in every lane
 *   vec_fma(a, b, c)   a * b + c
 *   vec_min, vec_max   lane by lane; NaN in the second argument stays NaN
 *   vec_sqrt(a)
 *   vec_sum(a)         the sum of the lanes, as a float
 *   vec_store_six_sums(to, a)
 *                      to[k] = vec_sum(a[k]) for k < 6; the rest of to[0, max(8, WV_LANES)) gets
 *                      zeros or copies of those
 *   vec_store_four_sums(to, a)
 *                      to[k] = vec_sum(a[k]) for k < 4, and nothing more
 */
#pragma once
#include <stdint.h>

#if defined(WV_QUICK_BUILD) /* for tests: with sanitizers, the other form takes minutes to compile \
                             */
#define WV_INLINE static inline
#define WV_UNROLLED
#else
#define WV_INLINE static inline __attribute__((always_inline))
#define WV_UNROLLED _Pragma("GCC unroll 16") /* before a loop of a constant length */
#endif

/* Calls function(min(count, most), ...) with that number as a constant, so that loops unroll. */
#define WITH_CONSTANT(count, most, function, ...)                                                  \
    WV_UNROLLED for (int constant = 1, wanted = (count); constant <= (most);                       \
                     constant++) if (constant == (wanted < (most) ? wanted : (most)))              \
        function(constant, __VA_ARGS__)

#if defined(WV_FAMILY_AVX512)
#include "simd/avx512.h"
#elif defined(WV_FAMILY_AVX2)
#include "simd/avx2.h"
#elif defined(WV_FAMILY_NEON)
#include "simd/neon.h"
#else
#include "simd/portable.h"
#endif

typedef int32_t ivec __attribute__((vector_size(sizeof(vec))));
typedef uint32_t uvec __attribute__((vector_size(sizeof(vec))));
typedef float unaligned_vec __attribute__((vector_size(sizeof(vec)), aligned(4)));

WV_INLINE vec vec_load(const float *from) { return (vec) * (const unaligned_vec *)from; }
WV_INLINE void vec_store(float *to, vec value) { *(unaligned_vec *)to = (unaligned_vec)value; }

/* For a value with several uses. GCC would repeat the load in each x86 instruction that uses it. */
WV_INLINE vec vec_load_once(const float *from) {
    vec value = vec_load(from);
#if defined(__x86_64__) && 4 * WV_LANES <= __BIGGEST_ALIGNMENT__ /* fits a register */
    __asm__("" : "+v"(value));
#endif
    return value;
}

WV_INLINE vec vec_select(ivec mask, vec yes, vec no) {
    return (vec)((mask & (ivec)yes) | (~mask & (ivec)no));
}

WV_INLINE vec vec_abs(vec value) { return (vec)((ivec)value & INT32_MAX); }

WV_INLINE vec vec_clamp(vec value, float limit) {
    return vec_max(vec_set(-limit), vec_min(vec_set(limit), value));
}
