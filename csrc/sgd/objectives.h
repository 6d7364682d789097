/* Where models meet objectives: a model makes an example, and calls learn() or learn_bag(). */
#pragma once
#include "sgd/hierarchical.h"
#include "sgd/negative.h"
#include "sgd/softmax.h"

/* Each input predicts the target by itself. The inputs are as wide as the targets' rows. */
WV_INLINE void learn(worker *w, const example *p) {
    if (w->model->nodes.shared)
        learn_hierarchical(w, p);
    if (w->model->softmax)
        learn_softmax(w, p);
    else if (w->model->negative)
        learn_negative(w, p);
}

/* From here on, all draws are a function of `seed` and `start`. */
static void restart_draws(worker *w, uint64_t seed, int64_t start) {
    w->keep_draws = wv_random_stream(seed, 0);
    w->radius_draws = wv_random_stream(seed, 2 * (uint64_t)start + 1);
    if (w->model->negative)
        noise_restart(w, wv_random_stream(seed, 2 * (uint64_t)start + 2));
}
