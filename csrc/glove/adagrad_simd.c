/* A record's cost is f d^2 / 2, where d = u.v + bu + bv - ln x. With q = f d, its gradient is q v
 * for u, q u for v, and q for either bias. The step is the original's, not the textbook's:
 *
 *   g = rate * clip(q v)    u -= g / sqrt(G)     G += g^2     (the old G; the rate is inside it)
 *                           bu -= q / sqrt(Gb)   Gb += q^2    (no rate, and no clipping)
 */
#include <math.h>

#include "glove/adagrad.h"
#include "simd/vector.h"

enum { AHEAD = 8 }; /* records, for prefetching */

/* x / sqrt(y) for y of at least 1, to float32's precision. On x86 the estimate of the inverse root
 * and one Newton step, r * (3 - y r r) / 2, take half the time of a root and a division. */
#if defined(WV_FAMILY_AVX512)
#define WV_ROOT_ESTIMATE _mm512_rsqrt14_ps
#elif defined(WV_FAMILY_AVX2)
#define WV_ROOT_ESTIMATE _mm256_rsqrt_ps
#endif

/* from - x / sqrt(y) */
WV_INLINE vec vec_minus_over_root(vec from, vec x, vec y) {
#ifdef WV_ROOT_ESTIMATE
    vec r = WV_ROOT_ESTIMATE(y);
    vec half = (vec)((ivec)r - (1 << 23)); /* by its exponent, which spares the multipliers */
    return vec_fma(x * r, vec_fma(y * r, half, vec_set(-1.5f)), from);
#else
    return from - x / vec_sqrt(y);
#endif
}

typedef struct {
    float *u, *v;
} pair;

WV_INLINE pair pair_of(wv_tile_rows rows, wv_record record) {
    return (pair){rows.words + record.word * rows.pitch,
                  rows.contexts + record.context * rows.pitch};
}

WV_INLINE float error_of(wv_tile_rows rows, wv_record record) {
    pair at = pair_of(rows, record);
    vec dot = vec_set(0);
#pragma GCC unroll 8
    for (size_t k = 0; k < rows.span; k += WV_LANES)
        dot = vec_fma(vec_load(at.u + k), vec_load(at.v + k), dot);
    size_t bias = 2 * rows.span + WV_BIAS;
    return vec_sum(dot) + (at.u[bias] + at.v[bias] - record.log_count);
}

WV_INLINE void prefetch(pair at, size_t k) {
    __builtin_prefetch(at.u + k, 1);
    __builtin_prefetch(at.v + k, 1);
}

WV_INLINE void step_bias(float *extras, float q) {
    extras[WV_BIAS] -= q / sqrtf(extras[WV_BIAS_SQUARES]);
    extras[WV_BIAS_SQUARES] += q * q;
}

/* The rows of `coming` are fetched along the way, as a burst of prefetches would stall. */
WV_INLINE void step(wv_tile_rows rows, pair at, float q, pair coming) {
    size_t span = rows.span;
    float *u = at.u, *v = at.v, limit = rows.rate * rows.clip;
    vec u_factor = vec_set(q * (rows.rate * u[2 * span + WV_LEARNS]));
    vec v_factor = vec_set(q * (rows.rate * v[2 * span + WV_LEARNS]));
#pragma GCC unroll 8
    for (size_t k = 0; k < span; k += WV_LANES) {
        prefetch(coming, 2 * k);
        if (WV_LANES == 16)
            prefetch(coming, 2 * k + 16);
        vec old_u = vec_load(u + k), u_squares = vec_load(u + span + k);
        vec old_v = vec_load(v + k), v_squares = vec_load(v + span + k);
        vec for_u = vec_clamp(u_factor * old_v, limit), for_v = vec_clamp(v_factor * old_u, limit);
        vec_store(u + k, vec_minus_over_root(old_u, for_u, u_squares));
        vec_store(v + k, vec_minus_over_root(old_v, for_v, v_squares));
        vec_store(u + span + k, vec_fma(for_u, for_u, u_squares));
        vec_store(v + span + k, vec_fma(for_v, for_v, v_squares));
    }
    prefetch(coming, 2 * span);
    step_bias(u + 2 * span, q);
    step_bias(v + 2 * span, q);
}

/* A dot product is one long chain, which a step must wait for. So a group's are taken together, and
 * one is taken again only if an earlier step of the group has changed its rows. */
double WV_VARIANT(wv_adagrad)(wv_tile_rows rows, const wv_record *records, int64_t count) {
    double cost = 0;
    for (int64_t first = 0; first < count; first += WV_GROUP) {
        const wv_record *group = records + first;
        int64_t left = count - first;
        int members = left < WV_GROUP ? (int)left : WV_GROUP;
        float errors[WV_GROUP];
        for (int n = 0; n < members; n++)
            errors[n] = error_of(rows, group[n]);
        for (int n = 0; n < members; n++) {
            wv_record record = group[n];
            if (__builtin_expect(wv_shares_row(record, group, n), 0))
                errors[n] = error_of(rows, record);
            float q = record.weight * errors[n];
            cost += q * errors[n];
            pair coming = pair_of(rows, group[n + AHEAD < left ? n + AHEAD : n]);
            step(rows, pair_of(rows, record), q, coming);
        }
    }
    return cost / 2;
}
