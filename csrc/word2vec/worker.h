/* All that one thread keeps while it trains. */
#pragma once
#include <stdlib.h>

#include "word2vec/hot_rows.h"
#include "word2vec/logistic.h"
#include "word2vec/subsample.h"
#include "word2vec/tiles.h"

#define BLOCK 10        /* inputs whose scores are all taken before any update: a default window */
#define NOISE_QUEUE 128 /* entries after which the queue of negatives moves back to its start */
#define NOISE_AHEAD 15  /* negatives between a row's draw and its use */
#define NOISE_FETCH 10  /* and between its prefetch and its use */

/* What an objective learns from: vectors that each predict the centre word. */
typedef struct {
    float **inputs;
    float **learners; /* where each input's error is added */
    int count;
    const int32_t *centre; /* in the kept words, so that the coming ones can be prefetched */
} predictors;

typedef struct {
    loss_sum loss;
    double softmax_loss;
    int64_t scored; /* dot products since `loss` was last cleared */
    const wv_word2vec *model;
    bool learn;
    float alpha;
    int width; /* the size, rounded up to whole vectors */
    row_set inputs, outputs, nodes;
    int first_tier; /* that has any rows */
    kept_words kept;
    float **contexts, **learners; /* for each kept word; one array if no row is frozen */
    float **targets;
    float *scores, *signs, *noise_signs;
    float *hidden, *error, *discarded, *spare[2]; /* a row each */
    wv_random noise_draws;
    float **noise, **spent_noise; /* a queue of the negatives' rows, and the last one used */
    char *memory;
} worker;

/* The next `bytes` of the worker's memory, or only their count while there is none. */
static void *carve(const worker *w, size_t *used, size_t bytes) {
    void *start = w->memory ? w->memory + *used : NULL;
    *used += (bytes + 63) / 64 * 64;
    return start;
}

static size_t worker_lay_out(worker *w, const wv_pass *pass) {
    const wv_word2vec *model = w->model;
    int targets =
        model->negative + 1 > model->longest_path ? model->negative + 1 : model->longest_path;
    size_t used = 0, slots = (size_t)slot_floats(targets) * sizeof(float);
    size_t softmax_words = model->softmax ? (size_t)model->words : 0;
    size_t softmax_slots = (size_t)slot_floats((int)softmax_words) * sizeof(float);
    float **rows[] = {&w->hidden, &w->error, &w->discarded, &w->spare[0], &w->spare[1]};
    for (size_t r = 0; r < sizeof rows / sizeof *rows; r++)
        *rows[r] = carve(w, &used, (size_t)model->stride * sizeof(float));
    w->scores = carve(w, &used, BLOCK * slots + softmax_slots);
    w->signs = carve(w, &used, slots);
    w->noise_signs = carve(w, &used, slots);
    w->targets = carve(w, &used, ((size_t)targets + softmax_words) * sizeof(float *));
    size_t kept = kept_capacity(model, pass);
    w->kept.rows = carve(w, &used, kept * sizeof(int32_t));
    w->contexts = carve(w, &used, kept * sizeof(float *));
    w->learners = model->frozen ? carve(w, &used, kept * sizeof(float *)) : w->contexts;
    size_t queue = NOISE_QUEUE + 1 + NOISE_AHEAD + (size_t)model->negative;
    w->noise = carve(w, &used, queue * sizeof(float *));
    return used;
}

/* False if there is no memory. Otherwise free(w->memory) ends it. */
static bool worker_open(worker *w, const wv_word2vec *model, const wv_pass *pass, int thread) {
    *w = (worker){.model = model,
                  .learn = pass->learn,
                  .width = (model->size + WV_LANES - 1) / WV_LANES * WV_LANES};
    size_t bytes = worker_lay_out(w, pass);
    if (!(w->memory = aligned_alloc(64, bytes)))
        return false;
    memset(w->memory, 0, bytes);
    worker_lay_out(w, pass);
    w->inputs = rows_open(&model->inputs, model->stride, thread);
    w->outputs = rows_open(&model->outputs, model->stride, thread);
    w->nodes = rows_open(&model->nodes, model->stride, thread);
    for (int t = 0; t < WV_TIERS; t++)
        w->first_tier += !(w->inputs.tiers[t] || w->outputs.tiers[t] || w->nodes.tiers[t]);
    return true;
}

static void worker_merge(const worker *w, int tier) {
    rows_merge(&w->inputs, tier, w->width);
    rows_merge(&w->outputs, tier, w->width);
    rows_merge(&w->nodes, tier, w->width);
}

/* The row of a coming word, for prefetching. A line break gives row 0. */
WV_INLINE int32_t coming(const int32_t *centre, int distance) {
    return centre[distance] < 0 ? 0 : centre[distance];
}
