/* The centre words of a chunk, each with its context. */
#pragma once
#include "sgd/worker.h"

/* Places in w->kept.rows. The context is [left, right) without the centre, and may be empty. */
typedef struct {
    int centre, left, right;
    int line_start, line_end;
    int lines; /* that have ended since the chunk's start */
} window;

/* Subsamples positions [start, stop), finds each kept word's input row, and puts `at` before the
 * first of them. False if the text holds an id that the lookup lacks. */
static inline bool windows_open(worker *w, int64_t start, int64_t stop, window *at) {
    int64_t words = subsample(w->model, w->pass, w->keep_draws, start, stop, &w->kept);
    w->tally.words += words;
    const row_set inputs = w->inputs;
    for (int j = w->kept.before; j <= w->kept.after + LOOKAHEAD; j++) {
        w->contexts[j] = row_of(&inputs, coming(w->kept.rows, j));
        w->learners[j] = learner_of(w, &inputs, coming(w->kept.rows, j));
    }
    *at = (window){.centre = w->kept.first - 1, .line_start = w->kept.before + 1};
    return words >= 0;
}

/* Moves on to the next centre word, if there is one. As in the original, the radius is uniform in
 * 1 .. window, so nearer words count for more. */
WV_INLINE bool next_window(worker *w, window *at) {
    const int32_t *kept = w->kept.rows;
    for (;; at->line_start = at->centre + 1, at->lines++) {
        if (++at->centre >= w->kept.stop)
            return false;
        prefetch_row(w->contexts[at->centre + LOOKAHEAD], w->inputs.width);
        if (kept[at->centre] != LINE_BREAK)
            break;
    }
    while (at->line_end < at->centre || kept[at->line_end] != LINE_BREAK)
        at->line_end++;
    int centre = at->centre, radius = w->model->window;
    if (w->model->shrink_windows)
        radius = 1 + (int)wv_random_below(&w->radius_draws, (uint64_t)radius);
    radius = radius < w->model->reach ? radius : w->model->reach;
    at->left = centre - radius > at->line_start ? centre - radius : at->line_start;
    at->right = centre + radius < at->line_end ? centre + radius + 1 : at->line_end;
    return true;
}

/* Swaps the centre's rows with the window's first, so that the context is the unbroken stretch
 * after `left` and need not be copied, and returns it. A second call swaps them back. */
WV_INLINE example window_swap(worker *w, const window *at) {
    float **rows[] = {w->contexts, w->learners};
    for (int r = 0; r < 2; r++) {
        float *first = rows[r][at->left];
        rows[r][at->left] = rows[r][at->centre];
        rows[r][at->centre] = first;
    }
    return (example){w->contexts + at->left + 1, w->learners + at->left + 1,
                     at->right - at->left - 1, w->kept.rows + at->centre};
}
