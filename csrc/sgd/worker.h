/* All that one thread keeps while it trains. */
#pragma once
#include <stdlib.h>

#include "base/aligned.h"
#include "sgd/hot_rows.h"
#include "sgd/logistic.h"
#include "sgd/subsample.h"
#include "sgd/tiles.h"

#define BLOCK 10       /* inputs whose scores are all taken before any update: a default window */
#define BATCH 4        /* inputs in one batched step */
#define BAND 16        /* context words in one batched step, at most */
#define DRAWN 3        /* sets of negatives that wait for their first use */
#define MARKS 1024u    /* places in the hash of a band's words */
#define MOST_STEP 0.5f /* the sum of the gradients' sizes that a row can safely take at once */

/* See negative.h. */
typedef struct {
    float **sets;   /* [spacing, 1 + negative]: room for the centre's row, and then theirs */
    int32_t *fresh; /* [DRAWN, negative]: the next sets, prefetched but not yet used */
    int place, uses_left, empty, next_fresh;
} negative_ring;

/* What an objective learns from: vectors that predict a target. */
typedef struct {
    float **inputs;
    float **learners; /* where each input's error is added */
    int count;
    const int32_t *target; /* followed by LOOKAHEAD coming ones, or -1s, for prefetching */
} example;

typedef struct worker {
    loss_sum loss;
    double softmax_loss;
    int64_t scored; /* dot products since `loss` was last cleared */
    const wv_model *model;
    const wv_pass *pass;
    wv_tally tally;
    uint64_t centres; /* which time the merges */
    bool learn;       /* whether any matrix does */
    float alpha;
    float lowest_node; /* see hierarchical.h */
    int width;         /* of the targets' rows */
    row_set inputs, extra, outputs, nodes;
    change_sample samples[WV_MATRICES]; /* where merges are damped */
    row_copies copies[WV_MATRICES];     /* for a deterministic pass; see shards.h */
    int first_tier;                     /* that has any rows */
    kept_words kept;
    float **contexts, **learners; /* for each kept word */
    float **targets;
    float *scores, *signs, *noise_signs;
    float *hidden, *error, *discarded, *spare[2]; /* a row each */
    wv_random keep_draws, radius_draws, noise_draws;
    negative_ring ring;
    int32_t *rolling;           /* a batch's negatives, and those of the next two steps */
    uint8_t mark, marks[MARKS]; /* hashes of the words in a batch's band */
    prefetches ahead;
    void *scratch;                   /* the model's */
    void (*finish)(struct worker *); /* what a model has left to do after the last chunk, if any */
    char *memory;
} worker;

WV_INLINE row_set *rows_of(worker *w, int matrix) {
    return (row_set *[]){&w->inputs, &w->extra, &w->outputs, &w->nodes}[matrix];
}

/* The next `bytes` of the worker's memory, or only their count while there is none. */
static void *carve(const worker *w, size_t *used, size_t bytes) {
    void *start = w->memory ? w->memory + *used : NULL;
    *used += (bytes + 63) / 64 * 64;
    return start;
}

static size_t worker_lay_out(worker *w, size_t scratch_bytes) {
    const wv_model *model = w->model;
    int batched = BAND + model->rolling;
    batched = batched > model->longest_path ? batched : model->longest_path;
    /* Ample for each objective. A batch has BATCH values a target, and writes a vector past them.
     */
    int targets = model->negative + 1 + BATCH * batched + WV_LANES;
    size_t used = 0, slots = (size_t)slot_floats(targets) * sizeof(float);
    size_t softmax_words = model->softmax ? (size_t)model->words : 0;
    size_t softmax_slots = (size_t)slot_floats((int)softmax_words) * sizeof(float);
    float **rows[] = {&w->hidden, &w->error, &w->discarded, &w->spare[0], &w->spare[1]};
    for (size_t r = 0; r < sizeof rows / sizeof *rows; r++)
        *rows[r] = carve(w, &used, (size_t)w->width * sizeof(float));
    w->scores = carve(w, &used, BLOCK * slots + softmax_slots);
    w->signs = carve(w, &used, slots);
    w->noise_signs = carve(w, &used, slots);
    w->targets = carve(w, &used, ((size_t)targets + softmax_words) * sizeof(float *));
    size_t kept = kept_capacity(model, w->pass);
    w->kept.rows = carve(w, &used, kept * sizeof(int32_t));
    w->contexts = carve(w, &used, kept * sizeof(float *));
    w->learners = carve(w, &used, kept * sizeof(float *));
    size_t set = (1 + (size_t)model->negative) * sizeof(float *);
    w->ring.sets = carve(w, &used, (size_t)model->spacing * set);
    w->ring.fresh = carve(w, &used, DRAWN * set);
    w->rolling = carve(w, &used, (size_t)(model->rolling + 2 * model->fresh) * sizeof(int32_t));
    for (int m = 0; m < WV_MATRICES; m++) {
        const row_set *matrix = rows_of(w, m);
        size_t row = matrix->copies || matrix->damping ? (size_t)matrix->width * sizeof(float) : 0;
        float *directions = carve(w, &used, WV_CHANGE_DIRECTIONS * row);
        float *moments = carve(w, &used, (WV_CHANGE_DIRECTIONS + 1) * sizeof(float));
        int count = matrix->width < WV_CHANGE_DIRECTIONS ? matrix->width : WV_CHANGE_DIRECTIONS;
        w->samples[m].curvature = (wv_curvature){directions, moments, count, matrix->width, m < 2};
        w->samples[m].changes = carve(w, &used, WV_SAMPLED_CHANGES * row);
    }
    w->scratch = carve(w, &used, scratch_bytes);
    return used;
}

/* False if there is no memory. Either way worker_close ends it. */
static bool worker_open(worker *w, const wv_call *call, int thread, size_t scratch_bytes) {
    const wv_model *model = call->model;
    *w = (worker){
        .model = model, .pass = call->pass, .first_tier = WV_TIERS, .lowest_node = -SATURATION};
    const wv_matrix *matrices[] = {&model->inputs, &model->extra, &model->outputs, &model->nodes};
    for (int m = 0; m < WV_MATRICES; m++) {
        row_set *rows = rows_of(w, m);
        *rows = rows_open(matrices[m], thread);
        w->learn |= rows->learn;
        w->width = rows->width > w->width ? rows->width : w->width;
        while (w->first_tier && (rows->tiers[w->first_tier - 1] || rows->damped[w->first_tier - 1]))
            w->first_tier--;
        if (call->rounds && rows->learn &&
            !copies_open(rows->copies = w->copies + m, matrices[m], rows->width))
            return false;
    }
    size_t bytes = worker_lay_out(w, scratch_bytes);
    if (!(w->memory = wv_aligned_alloc(64, bytes)))
        return false;
    memset(w->memory, 0, bytes);
    worker_lay_out(w, scratch_bytes);
    return true;
}

static void worker_close(worker *w) {
    for (int m = 0; m < WV_MATRICES; m++)
        copies_close(w->copies + m);
    wv_aligned_free(w->memory);
}

WV_INLINE bool learns(const row_set *rows, int64_t row) {
    return rows->learn && !(rows->frozen && rows->frozen[row]);
}

/* Where the error of an input row is added. */
WV_INLINE float *learner_of(const worker *w, const row_set *rows, int64_t row) {
    return learns(rows, row) ? row_of(rows, row) : w->discarded;
}

/* The row of a coming word, for prefetching. A line break gives row 0. */
WV_INLINE int32_t coming(const int32_t *centre, int distance) {
    return centre[distance] < 0 ? 0 : centre[distance];
}
