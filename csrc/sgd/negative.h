/* Negative sampling: tell the centre word (label 1) from words drawn from the noise (label 0). */
#pragma once
#include "sgd/step.h"

WV_INLINE void draw_noise(worker *w, float **rows, int count) {
    const wv_alias *table = w->model->noise;
    const row_set outputs = w->outputs;
    int32_t entries = w->model->noise_entries;
    wv_random draws = w->noise_draws;
    for (int k = 0; k < count; k++)
        rows[k] = row_of(&outputs, wv_alias_draw(table, entries, wv_random_next(&draws)));
    w->noise_draws = draws;
}

/* The queue always holds NOISE_AHEAD negatives, after one used entry. */
static void noise_restart(worker *w, wv_random draws) {
    w->noise_draws = draws;
    w->used_noise = w->noise;
    draw_noise(w, w->noise + 1, NOISE_AHEAD);
    for (int k = 0; k <= w->model->negative; k++)
        w->noise_signs[slot_index(k)] = k ? -1 : 1;
}

/* As in the original, a negative that is the centre word is passed over, not drawn again. */
static const float *signs_without_centre(worker *w, float *const *targets, int count) {
    memcpy(w->signs, w->noise_signs, (size_t)slot_floats(count) * sizeof(float));
    for (int k = 1; k < count; k++)
        if (targets[k] == targets[0])
            w->signs[slot_index(k)] = 0;
    return w->signs;
}

/* The centre's row, which takes the used entry's place in the queue, and the next negatives. */
WV_INLINE target_rows next_targets(worker *w, float *centre, int negative) {
    float **rows = w->used_noise;
    if (rows > w->noise + NOISE_QUEUE)
        rows = memmove(w->noise, rows, (1 + NOISE_AHEAD) * sizeof *rows);
    w->used_noise = rows + negative;
    rows[0] = centre;
    draw_noise(w, rows + 1 + NOISE_AHEAD, negative);
    target_rows targets = {rows,      negative + 1,     w->noise_signs,
                           -INFINITY, w->outputs.learn, {rows + 1 + NOISE_FETCH, negative}};
    for (int k = 1; k <= negative; k++)
        if (__builtin_expect(rows[k] == centre, 0))
            targets.signs = signs_without_centre(w, rows, negative + 1);
    return targets;
}

WV_INLINE void learn_each(worker *w, const example *p, float *centre, int negative) {
    for (int c = 0; c < p->count; c++) {
        target_rows targets = next_targets(w, centre, negative);
        logistic_step(w, p->inputs + c, p->learners + c, 1, &targets);
    }
}

WV_INLINE void learn_with(worker *w, const example *p, int negative) {
    float *centre = row_of(&w->outputs, *p->target);
    if (w->model->shared_negatives && p->count > 1) {
        target_rows targets = next_targets(w, centre, negative);
        logistic_steps(w, p, &targets);
    } else {
        learn_each(w, p, centre, negative);
    }
}

static void learn_negative(worker *w, const example *p) {
    prefetch_row(row_of(&w->outputs, coming(p->target, 3)), w->width);
    if (w->model->negative == GROUP - 1) /* the default: as a constant, its loops vanish */
        learn_with(w, p, GROUP - 1);
    else
        learn_with(w, p, w->model->negative);
}
