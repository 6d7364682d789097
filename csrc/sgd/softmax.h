/* The full softmax: p(j) = e^u_j / sum of e^u_k, with u_j = input . outputs[j].
 *
 * The loss is -ln p(centre) = ln(sum of e^u_k) - u_centre, and minus its derivative by u_j is
 * [j is the centre] - p(j).
 */
#pragma once
#include "sgd/worker.h"

#define NEGLIGIBLE (-30.0f) /* e^u below this counts as 0, and never becomes a slow subnormal */

/* Turns the worker's scores into alpha times those gradients, and returns the loss. */
static double softmax_gradients(worker *w, int32_t centre) {
    int words = w->model->words, floats = slot_floats(words);
    float *scores = w->scores, top = scores[0];
    for (int j = 0; j < words; j++)
        top = scores[slot_index(j)] > top ? scores[slot_index(j)] : top;
    for (int first = 0, left = words; first < floats; first += SLOT, left -= GROUP)
        for (int k = left < GROUP ? left : GROUP; k < SLOT; k++)
            scores[first + k] = -INFINITY;

    float own = scores[slot_index(centre)];
    w->loss.squares[0] += own * own;
    w->scored++;
    double total = 0;
    for (int i = 0; i < floats; i += WV_LANES) {
        vec u = vec_load(scores + i) - vec_set(top);
        vec odds = vec_exp(vec_clamp(u, SCORE_LIMIT));
        odds = vec_select(u < vec_set(NEGLIGIBLE), vec_set(0), odds);
        vec_store(scores + i, odds);
        total += vec_sum(odds);
    }
    vec scale = vec_set((float)(-w->alpha / total));
    for (int i = 0; i < floats; i += WV_LANES)
        vec_store(scores + i, vec_load(scores + i) * scale);
    scores[slot_index(centre)] += w->alpha;
    return log(total) + top - own;
}

static void learn_softmax(worker *w, const example *p) {
    int words = w->model->words;
    for (int j = 0; j < words; j++)
        w->targets[j] = row_of(&w->outputs, j);
    const tile_job job = {w->targets, words, w->width, &w->ahead};
    for (int c = 0; c < p->count; c++) {
        score_targets(1, job, p->inputs + c, w->scores);
        w->softmax_loss += softmax_gradients(w, *p->target);
        if (w->outputs.learn)
            update_targets(1, job, p->inputs + c, p->learners + c, w->spare, w->scores);
        else if (w->learn)
            add_error(job, p->learners[c], w->scores);
    }
}
