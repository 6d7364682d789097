/* See vector.h. */
#pragma once
#include <arm_neon.h>

#define WV_VARIANT(name) name##_neon
#define WV_LANES 4
#define WV_REGISTERS 32
typedef float32x4_t vec;

WV_INLINE vec vec_set(float x) { return vdupq_n_f32(x); }
WV_INLINE vec vec_fma(vec a, vec b, vec c) { return vfmaq_f32(c, a, b); }
WV_INLINE vec vec_min(vec a, vec b) { return vminq_f32(a, b); }
WV_INLINE vec vec_max(vec a, vec b) { return vmaxq_f32(a, b); }
WV_INLINE vec vec_sqrt(vec a) { return vsqrtq_f32(a); }
WV_INLINE float vec_sum(vec a) { return vaddvq_f32(a); }

WV_INLINE void vec_store_four_sums(float *to, const vec a[4]) {
    vst1q_f32(to, vpaddq_f32(vpaddq_f32(a[0], a[1]), vpaddq_f32(a[2], a[3])));
}

WV_INLINE void vec_store_six_sums(float *to, const vec a[6]) {
    vec last = vpaddq_f32(a[4], a[5]);
    vec_store_four_sums(to, a);
    vst1q_f32(to + 4, vpaddq_f32(last, last));
}
