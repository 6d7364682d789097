/* See vector.h. The compiler maps these to whatever the target's baseline offers. */
#pragma once
#include <math.h>

#define WV_VARIANT(name) name##_portable
#define WV_LANES 4
#define WV_REGISTERS 16
typedef float vec __attribute__((vector_size(16)));

WV_INLINE vec vec_set(float x) { return (vec){x, x, x, x}; }
WV_INLINE vec vec_fma(vec a, vec b, vec c) { return a * b + c; }
WV_INLINE vec vec_sqrt(vec a) { return (vec){sqrtf(a[0]), sqrtf(a[1]), sqrtf(a[2]), sqrtf(a[3])}; }
WV_INLINE float vec_sum(vec a) { return (a[0] + a[2]) + (a[1] + a[3]); }

WV_INLINE vec vec_min(vec a, vec b) {
    for (int i = 0; i < WV_LANES; i++)
        b[i] = a[i] < b[i] ? a[i] : b[i];
    return b;
}

WV_INLINE vec vec_max(vec a, vec b) { return -vec_min(-a, -b); }

WV_INLINE void vec_store_six_sums(float *to, const vec a[6]) {
    for (int k = 0; k < 8; k++)
        to[k] = k < 6 ? vec_sum(a[k]) : 0;
}

WV_INLINE void vec_store_four_sums(float *to, const vec a[4]) {
    for (int k = 0; k < 4; k++)
        to[k] = vec_sum(a[k]);
}
