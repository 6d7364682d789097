/* A bag: any input rows, whose sum or mean predicts the target. */
#pragma once
#include "sgd/objectives.h"

#define STRIP 14 /* vectors of a row that stay in registers while the bag goes by */

/* Calls strip(vectors, offset, ...) over a whole row, with `vectors` as a constant. */
#define FOR_STRIPS(width, strip, ...)                                                              \
    for (int at = 0; at < (width); at += STRIP * WV_LANES)                                         \
        WITH_CONSTANT(((width) - at) / WV_LANES, STRIP, strip, at, __VA_ARGS__);

/* GCC would keep each vector's offset in a variable of its own, and run out of registers. */
WV_INLINE float *as_base(float *row) {
    __asm__("" : "+r"(row));
    return row;
}

WV_INLINE void sum_strip(const int vectors, int at, const example *bag, float scale, float *hidden,
                         float *error, const float *fetch) {
    vec sums[STRIP] = {0};
    for (int c = 0; c < bag->count; c++) {
        const float *row = as_base(bag->inputs[c] + at);
        WV_UNROLLED for (int v = 0; v < vectors; v++) sums[v] += vec_load(row + v * WV_LANES);
    }
    WV_UNROLLED for (int v = 0; v < vectors; v++) {
        prefetch_lines(fetch + at + v * WV_LANES, 1);
        vec_store(hidden + at + v * WV_LANES, sums[v] * vec_set(scale));
        vec_store(error + at + v * WV_LANES, vec_set(0));
    }
}

WV_INLINE void spread_strip(const int vectors, int at, const example *bag, float scale,
                            const float *error) {
    vec change[STRIP];
    WV_UNROLLED for (int v = 0; v < vectors; v++) change[v] =
        vec_load(error + at + v * WV_LANES) * vec_set(scale);
    for (int c = 0; c < bag->count; c++) {
        float *row = as_base(bag->learners[c] + at);
        WV_UNROLLED for (int v = 0; v < vectors; v++)
            vec_store(row + v * WV_LANES, vec_load(row + v * WV_LANES) + change[v]);
    }
}

/* Sets w->hidden to `scale` times the sum of the rows, and w->error to zero. */
static inline void bag_sum(worker *w, const example *bag, float scale) {
    const float *fetch = next_ahead(&w->ahead, w->hidden);
    FOR_STRIPS(w->width, sum_strip, bag, scale, w->hidden, w->error, fetch)
}

/* Adds `scale` times w->error to each row. */
static inline void bag_spread(worker *w, const example *bag, float scale) {
    if (w->learn)
        FOR_STRIPS(w->width, spread_strip, bag, scale, w->error)
}

static inline void learn_bag(worker *w, const example *bag, float sum_scale, float error_scale) {
    bag_sum(w, bag, sum_scale);
    learn(w, &(example){&w->hidden, &w->error, 1, bag->target});
    bag_spread(w, bag, error_scale);
}
