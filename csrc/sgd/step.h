/* One step of logistic regressions: some inputs, each against the same targets.
 *
 * Every score is taken first, then every gradient, and then the updates are made. With one input
 * and distinct targets that is the original's arithmetic.
 */
#pragma once
#include "sgd/worker.h"

typedef struct {
    float *const *rows;
    int count;
    const float *signs; /* in slots; this and `lowest` are as for logistic_gradient */
    float lowest;
    bool learn;
    prefetches ahead; /* the rows of a later step */
} target_rows;

/* `count` is at most BLOCK. */
WV_INLINE void logistic_step(worker *w, float *const *inputs, float *const *learners, int count,
                             target_rows *targets) {
    const tile_job job = {targets->rows, targets->count, w->width, &targets->ahead};
    int pitch = slot_floats(job.count), c;
    float *const scores = w->scores, alpha = w->alpha;
    for (c = 0; c + 1 < count; c += 2)
        score_targets(2, job, inputs + c, scores + c * pitch);
    if (c < count)
        score_targets(1, job, inputs + c, scores + c * pitch);

    loss_sum loss = w->loss;
    for (int i = 0; i < pitch; i += WV_LANES) {
        vec sign = vec_load(targets->signs + i);
        for (float *own = scores + i; own < scores + i + count * pitch; own += pitch)
            vec_store(own, logistic_gradient(vec_load(own), sign, targets->lowest, alpha, &loss));
    }
    w->loss = loss;
    w->scored += count * job.count;

    for (c = 0; w->learn && c < count; c++) {
        const float *gradients = scores + c * pitch;
        if (!targets->learn) {
            add_error(job, learners[c], gradients);
        } else if (c + 1 < count && inputs[c] != inputs[c + 1]) {
            update_targets(2, job, inputs + c, learners + c, w->spare, gradients);
            c++;
        } else {
            update_targets(1, job, inputs + c, learners + c, w->spare, gradients);
        }
    }
    prefetch_rest(job.ahead, job.width);
}

/* All of `p` against the same targets, a block at a time. */
WV_INLINE void logistic_steps(worker *w, const example *p, target_rows *targets) {
    for (int c = 0; c < p->count; c += BLOCK) {
        int count = p->count - c < BLOCK ? p->count - c : BLOCK;
        logistic_step(w, p->inputs + c, p->learners + c, count, targets);
    }
}
