/* The two passes over rows as matrix products: BATCH input rows against any number of targets.
 *
 * Scores and gradients are laid out [target][BATCH].
 */
#pragma once
#include "sgd/worker.h"

/* A tile of scores keeps BATCH * SCORED sums in registers. One of updates keeps UPDATED vectors of
 * each input and of its error. */
#define SCORED (WV_REGISTERS >= 32 ? 6 : 3)
#define UPDATED (WV_REGISTERS >= 32 ? 3 : 1)

WV_INLINE void score_batch_tile(const int group, float *const *inputs, float *const *targets,
                                int64_t width, float *scores, const float *fetch) {
    vec sums[SCORED][BATCH] = {0};
    int64_t i = 0;
    do {
        vec target[SCORED];
        prefetch_lines(fetch + i, 1);
        WV_UNROLLED for (int k = 0; k < group; k++) target[k] = vec_load_once(targets[k] + i);
        WV_UNROLLED for (int c = 0; c < BATCH; c++) {
            vec input = vec_load_once(inputs[c] + i);
            WV_UNROLLED for (int k = 0; k < group; k++) sums[k][c] =
                vec_fma(input, target[k], sums[k][c]);
        }
    } while ((i += WV_LANES) < width);
    WV_UNROLLED for (int k = 0; k < group; k++) vec_store_four_sums(scores + k * BATCH, sums[k]);
}

WV_INLINE void score_batch(float *const *inputs, float *const *targets, int count, int width,
                           float *scores, prefetches *ahead) {
    for (int k = 0; k < count; k += SCORED) {
        const float *fetch = next_ahead(ahead, inputs[0]);
        WITH_CONSTANT(count - k, SCORED, score_batch_tile, inputs, targets + k, width,
                      scores + k * BATCH, fetch);
    }
}

/* Columns [at, at + vectors * WV_LANES) of all the rows. A target may repeat: it is reloaded. */
WV_INLINE void update_batch_tile(const int vectors, const bool learn, int64_t at,
                                 float *const *inputs, float *const *learners,
                                 float *const *targets, int count, const float *gradients) {
    vec input[BATCH][UPDATED], error[BATCH][UPDATED] = {0};
    WV_UNROLLED for (int c = 0; c < BATCH; c++) WV_UNROLLED for (int v = 0; v < vectors; v++)
        input[c][v] = vec_load(inputs[c] + at + v * WV_LANES);
    _Pragma("GCC unroll 2") for (int k = 0; k < count; k++) {
        float *row = targets[k] + at;
        vec g[BATCH];
        WV_UNROLLED for (int c = 0; c < BATCH; c++) g[c] = vec_set(gradients[k * BATCH + c]);
        WV_UNROLLED for (int v = 0; v < vectors; v++) {
            vec old = vec_load_once(row + v * WV_LANES), target = old;
            WV_UNROLLED for (int c = 0; c < BATCH; c++) {
                error[c][v] = vec_fma(g[c], old, error[c][v]);
                target = vec_fma(g[c], input[c][v], target);
            }
            if (learn)
                vec_store(row + v * WV_LANES, target);
        }
    }
    WV_UNROLLED for (int c = 0; c < BATCH; c++) WV_UNROLLED for (int v = 0; v < vectors; v++) {
        float *row = learners[c] + at + v * WV_LANES;
        vec_store(row, vec_load(row) + error[c][v]);
    }
}

/* learners += gradients' x targets, and if they `learn`, targets += gradients x inputs. */
WV_INLINE void update_batch(const bool learn, float *const *inputs, float *const *learners,
                            float *const *targets, int count, int width, const float *gradients,
                            prefetches *ahead) {
    const float *fetch[4];
    WV_UNROLLED for (int f = 0; f < 4; f++) fetch[f] = next_ahead(ahead, inputs[0]);
    for (int at = 0; at < width; at += UPDATED * WV_LANES) {
        WV_UNROLLED for (int f = 0; f < 4; f++)
            prefetch_lines(fetch[f] + at, (UPDATED * WV_LANES + LINE - 1) / LINE);
        WITH_CONSTANT((width - at) / WV_LANES, UPDATED, update_batch_tile, learn, at, inputs,
                      learners, targets, count, gradients);
    }
}

/* update_batch on the first `count` of the worker's targets, with its scores as the gradients. */
static void update_by_batch(worker *w, float *const *inputs, float *const *learners, int count,
                            bool targets_learn) {
    if (targets_learn)
        update_batch(true, inputs, learners, w->targets, count, w->width, w->scores, &w->ahead);
    else if (w->learn)
        update_batch(false, inputs, learners, w->targets, count, w->width, w->scores, &w->ahead);
}
