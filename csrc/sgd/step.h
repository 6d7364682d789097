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
} target_rows;

/* `count` is at most BLOCK. If the gradients' sizes of a `bounded` step sum past MOST_STEP, those
 * of one input are scaled down to it; with more inputs nothing is done, and the result is false. */
WV_INLINE bool logistic_step(worker *w, float *const *inputs, float *const *learners, int count,
                             const target_rows *targets, bool bounded) {
    const tile_job job = {targets->rows, targets->count, w->width, &w->ahead};
    int pitch = slot_floats(job.count), c;
    float *const scores = w->scores, alpha = w->alpha;
    for (c = 0; c + 1 < count; c += 2)
        score_targets(2, job, inputs + c, scores + c * pitch);
    if (c < count)
        score_targets(1, job, inputs + c, scores + c * pitch);

    loss_sum loss = w->loss;
    vec sizes = vec_set(0);
    for (int i = 0; i < pitch; i += WV_LANES) {
        vec sign = vec_load(targets->signs + i);
        for (float *own = scores + i; own < scores + i + count * pitch; own += pitch) {
            vec gradient = logistic_gradient(vec_load(own), sign, targets->lowest, alpha, &loss);
            vec_store(own, gradient);
            sizes += vec_abs(gradient);
        }
    }
    if (bounded && __builtin_expect(vec_sum(sizes) > MOST_STEP, 0)) {
        if (count > 1)
            return false;
        for (int i = 0; i < pitch; i += WV_LANES)
            vec_store(scores + i, vec_load(scores + i) * vec_set(MOST_STEP / vec_sum(sizes)));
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
    return true;
}

/* Two steps, one after the other, in one pass over their rows. The first adds g * inputs[0] to a
 * target, and so g * (inputs[0] . inputs[1]) to its score in the second. The inputs must differ,
 * and so must the targets, which learn. */
WV_INLINE void two_steps(worker *w, float *const *inputs, float *const *learners,
                         const target_rows *targets) {
    const tile_job job = {targets->rows, targets->count, w->width, &w->ahead};
    int pitch = slot_floats(job.count);
    float *const first = w->scores, *const second = first + pitch;
    vec overlap = vec_set(score_targets(2, job, inputs, first));
    loss_sum loss = w->loss;
    for (int i = 0; i < pitch; i += WV_LANES) {
        vec sign = vec_load(targets->signs + i);
        vec g = logistic_gradient(vec_load(first + i), sign, targets->lowest, w->alpha, &loss);
        vec score = vec_fma(g, overlap, vec_load(second + i));
        vec_store(first + i, g);
        vec_store(second + i, logistic_gradient(score, sign, targets->lowest, w->alpha, &loss));
    }
    w->loss = loss;
    w->scored += 2 * job.count;
    update_targets(2, job, inputs, learners, w->spare, first);
}
