/* The two passes over rows that every objective makes: dot products, then updates.
 *
 * Both work on a tile of one or two input rows and a group of up to six target rows, whose running
 * values fill sixteen registers. A group's scores, signs or gradients take one SLOT of floats.
 */
#pragma once
#include "sgd/prefetch.h"

#define GROUP 6
#define SLOT (WV_LANES > 8 ? WV_LANES : 8)

/* The floats that the slots of `targets` targets take. */
WV_INLINE int slot_floats(int targets) { return (targets + GROUP - 1) / GROUP * SLOT; }

/* Where a target's value stands in the slots. */
WV_INLINE int slot_index(int target) { return target / GROUP * SLOT + target % GROUP; }

/* One input leaves registers for two vectors of each row at a time. Stores that fill a cache line
 * together are faster than those that alternate between rows. */
#define ACROSS(pair) ((pair) == 1 && WV_LANES < LINE ? 2 : 1)

/* Calls columns(vectors, i, ...) for each place i in a row, with `vectors` as a constant. */
#define FOR_COLUMNS(across, width, columns, ...)                                                   \
    do {                                                                                           \
        int64_t i = 0;                                                                             \
        if ((across) > 1 && (width) / WV_LANES % 2)                                                \
            columns(1, i, __VA_ARGS__), i = WV_LANES;                                              \
        for (; i < (width); i += (across) * WV_LANES)                                              \
            columns(across, i, __VA_ARGS__);                                                       \
    } while (0)

WV_INLINE void score_columns(const int vectors, int64_t i, const int group, const int pair,
                             float *const *inputs, float *const *targets, vec sums[2][GROUP],
                             vec *overlap, const float *fetch) {
    prefetch_lines(fetch + i, 1);
    WV_UNROLLED for (int v = 0; v < vectors; v++, i += WV_LANES) {
        vec input[2];
        WV_UNROLLED for (int c = 0; c < pair; c++) input[c] = vec_load(inputs[c] + i);
        *overlap = vec_fma(input[0], input[pair - 1], *overlap);
        WV_UNROLLED for (int k = 0; k < group; k++) {
            vec target = pair > 1 ? vec_load_once(targets[k] + i) : vec_load(targets[k] + i);
            WV_UNROLLED for (int c = 0; c < pair; c++) sums[c][k] =
                vec_fma(input[c], target, sums[c][k]);
        }
    }
}

/* scores[c * pitch + k] = inputs[c] . targets[k], and `overlap` sums to the pair's own product. */
WV_INLINE void score_tile(const int group, const int pair, float *const *inputs,
                          float *const *targets, int64_t width, float *scores, int pitch,
                          vec *overlap, prefetches *ahead) {
    const float *fetch = next_ahead(ahead, inputs[0]);
    vec sums[2][GROUP] = {0};
    *overlap = vec_set(0);
    FOR_COLUMNS(ACROSS(pair), width, score_columns, group, pair, inputs, targets, sums, overlap,
                fetch);
    WV_UNROLLED for (int c = 0; c < pair; c++) vec_store_six_sums(scores + c * pitch, sums[c]);
}

/* What update_tile keeps in registers. */
typedef struct {
    vec g[2][GROUP];
    float *rows[GROUP], *to[2];
    const float *inputs[2], *from[2], *fetch;
} update_operands;

WV_INLINE void update_columns(const int vectors, int64_t i, const int group, const int pair,
                              const update_operands *t) {
    vec input[2][2], error[2][2];
    prefetch_lines(t->fetch + i, 1);
    WV_UNROLLED for (int c = 0; c < pair; c++) WV_UNROLLED for (int v = 0; v < vectors; v++) {
        input[c][v] = vec_load(t->inputs[c] + i + v * WV_LANES);
        error[c][v] = vec_load(t->from[c] + i + v * WV_LANES);
    }
    WV_UNROLLED for (int k = 0; k < group; k++) {
        vec target[2];
        WV_UNROLLED for (int v = 0; v < vectors; v++) {
            target[v] = vec_load_once(t->rows[k] + i + v * WV_LANES);
            WV_UNROLLED for (int c = 0; c < pair; c++) {
                error[c][v] = vec_fma(t->g[c][k], target[v], error[c][v]);
                target[v] = vec_fma(t->g[c][k], input[c][v], target[v]);
            }
        }
        WV_UNROLLED for (int v = 0; v < vectors; v++)
            vec_store(t->rows[k] + i + v * WV_LANES, target[v]);
    }
    WV_UNROLLED for (int c = 0; c < pair; c++) WV_UNROLLED for (int v = 0; v < vectors; v++)
        vec_store(t->to[c] + i + v * WV_LANES, error[c][v]);
}

/* The original's update, target by target and then input by input, with g = gradients[c * pitch +
 * k]:
 *
 *     error[c] += g * targets[k];  targets[k] += g * inputs[c]
 *
 * error[c] starts as from[c] and ends in to[c]. A target may repeat: it is reloaded each time. */
WV_INLINE void update_tile(const int group, const int pair, float *const *inputs,
                           float *const *from, float *const *to, float *const *targets,
                           int64_t width, const float *gradients, int pitch, prefetches *ahead) {
    update_operands t;
    t.fetch = next_ahead(ahead, inputs[0]);
    WV_UNROLLED for (int k = 0; k < group; k++) t.rows[k] = targets[k];
    WV_UNROLLED for (int c = 0; c < pair; c++) {
        t.inputs[c] = inputs[c], t.from[c] = from[c], t.to[c] = to[c];
        WV_UNROLLED for (int k = 0; k < group; k++) t.g[c][k] = vec_set(gradients[c * pitch + k]);
    }
    FOR_COLUMNS(ACROSS(pair), width, update_columns, group, pair, &t);
}

/* Any number of targets, and the rows to prefetch while working on them. */
typedef struct {
    float *const *rows;
    int count, width;
    prefetches *ahead;
} tile_job;

/* Returns the first input's product with the last, which costs nothing where it is not used. */
WV_INLINE float score_targets(const int pair, tile_job job, float *const *inputs, float *scores) {
    vec overlap = vec_set(0);
    int pitch = slot_floats(job.count);
    for (; job.count > 0; job.count -= GROUP, job.rows += GROUP, scores += SLOT) {
        WITH_CONSTANT(job.count, GROUP, score_tile, pair, inputs, job.rows, job.width, scores,
                      pitch, &overlap, job.ahead);
    }
    return vec_sum(overlap);
}

/* Adds each input's error to its row of `learners`, which may be the input itself: between groups
 * the sum waits in `spare`, so that all groups see the same input. */
WV_INLINE void update_targets(const int pair, tile_job job, float *const *inputs,
                              float *const *learners, float *const *spare, const float *gradients) {
    int pitch = slot_floats(job.count);
    float *const *from = learners;
    for (; job.count > 0; job.count -= GROUP, job.rows += GROUP, gradients += SLOT, from = spare) {
        float *const *to = job.count > GROUP ? spare : learners;
        WITH_CONSTANT(job.count, GROUP, update_tile, pair, inputs, from, to, job.rows, job.width,
                      gradients, pitch, job.ahead);
    }
}

WV_INLINE void error_tile(const int group, tile_job job, float *learner, const float *gradients) {
    vec g[GROUP];
    const float *rows[GROUP];
    WV_UNROLLED for (int k = 0; k < group; k++) g[k] = vec_set(gradients[k]), rows[k] = job.rows[k];
    for (int64_t i = 0; i < job.width; i += WV_LANES) {
        vec error = vec_load(learner + i);
        WV_UNROLLED for (int k = 0; k < group; k++) error =
            vec_fma(g[k], vec_load(rows[k] + i), error);
        vec_store(learner + i, error);
    }
}

/* What update_targets does to the learner, for targets that do not learn. */
static void add_error(tile_job job, float *learner, const float *gradients) {
    for (; job.count > 0; job.count -= GROUP, job.rows += GROUP, gradients += SLOT)
        WITH_CONSTANT(job.count, GROUP, error_tile, job, learner, gradients);
}
