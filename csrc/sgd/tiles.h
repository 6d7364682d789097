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

/* scores[c * pitch + k] = inputs[c] . targets[k] */
WV_INLINE void score_tile(const int group, const int pair, float *const *inputs,
                          float *const *targets, int64_t width, float *scores, int pitch,
                          prefetches *ahead) {
    const float *fetch = next_ahead(ahead, inputs[0]);
    vec sums[2][GROUP] = {0};
    int64_t i = 0;
    do {
        vec input[2];
        prefetch_lines(fetch + i, 1);
        WV_UNROLLED for (int c = 0; c < pair; c++) input[c] = vec_load(inputs[c] + i);
        WV_UNROLLED for (int k = 0; k < group; k++) {
            vec target = vec_load_once(targets[k] + i);
            WV_UNROLLED for (int c = 0; c < pair; c++) sums[c][k] =
                vec_fma(input[c], target, sums[c][k]);
        }
    } while ((i += WV_LANES) < width);
    WV_UNROLLED for (int c = 0; c < pair; c++) vec_store_six_sums(scores + c * pitch, sums[c]);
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
    const float *fetch = next_ahead(ahead, inputs[0]);
    vec g[2][GROUP];
    float *rows[GROUP];
    const float *input_rows[2], *from_rows[2];
    float *to_rows[2];
    WV_UNROLLED for (int k = 0; k < group; k++) rows[k] = targets[k];
    WV_UNROLLED for (int c = 0; c < pair; c++) {
        input_rows[c] = inputs[c], from_rows[c] = from[c], to_rows[c] = to[c];
        WV_UNROLLED for (int k = 0; k < group; k++) g[c][k] = vec_set(gradients[c * pitch + k]);
    }
    int64_t i = 0;
    do {
        vec input[2], error[2];
        prefetch_lines(fetch + i, 1);
        WV_UNROLLED for (int c = 0; c < pair; c++) {
            input[c] = vec_load(input_rows[c] + i);
            error[c] = vec_load(from_rows[c] + i);
        }
        WV_UNROLLED for (int k = 0; k < group; k++) {
            vec target = vec_load_once(rows[k] + i);
            WV_UNROLLED for (int c = 0; c < pair; c++) {
                error[c] = vec_fma(g[c][k], target, error[c]);
                target = vec_fma(g[c][k], input[c], target);
            }
            vec_store(rows[k] + i, target);
        }
        WV_UNROLLED for (int c = 0; c < pair; c++) vec_store(to_rows[c] + i, error[c]);
    } while ((i += WV_LANES) < width);
}

/* Any number of targets, and the rows to prefetch while working on them. */
typedef struct {
    float *const *rows;
    int count, width;
    prefetches *ahead;
} tile_job;

WV_INLINE void score_targets(const int pair, tile_job job, float *const *inputs, float *scores) {
    int pitch = slot_floats(job.count);
    for (; job.count > 0; job.count -= GROUP, job.rows += GROUP, scores += SLOT) {
        WITH_CONSTANT(job.count, GROUP, score_tile, pair, inputs, job.rows, job.width, scores,
                      pitch, job.ahead);
    }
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
