/* How threads share a matrix. These are wordvec's only deliberate data races.
 *
 * Most rows are updated in place with no lock, as in the original (Hogwild): two threads rarely
 * meet on one, and if they do, part of one small update is lost. The first rows (frequent words,
 * nodes near the root) are different: their cache lines would spend their time crossing between
 * cores. So each thread trains its own copy of them, and merges its change into the shared row,
 * again with no lock, after the row has been used about a set number of times. The hottest rows'
 * changes are damped by the rule of merge/damping.h, which lets their merges wait longer.
 *
 * A deterministic run has no hot rows and no races: see shards.h.
 */
#pragma once
#include <math.h>
#include <string.h>

#include "merge/damping.h"
#include "sgd/copies.h"

#define MERGES_A_MEASURE 4096

typedef struct {
    float *shared, *own;
    float *base; /* each own row as it was at its last merge */
    const int32_t *tiers, *damped;
    const uint8_t *frozen;
    int64_t hot, stride;
    int width; /* the size, rounded up to whole vectors */
    float damping;
    bool learn;
    row_copies *copies; /* in a shard, of every row that it uses */
} row_set;

/* Some changes to a matrix's rows, and the curvature that they show. */
typedef struct {
    float *changes; /* [WV_SAMPLED_CHANGES, width] */
    int64_t taken;
    wv_curvature curvature;
} change_sample;

static row_set rows_open(const wv_matrix *matrix, int thread) {
    row_set rows = {.shared = matrix->shared,
                    .tiers = matrix->tiers,
                    .damped = matrix->damped,
                    .frozen = matrix->frozen,
                    .hot = matrix->tiers[WV_TIERS - 1],
                    .stride = matrix->stride,
                    .width = (matrix->size + WV_LANES - 1) / WV_LANES * WV_LANES,
                    .damping = matrix->damping,
                    .learn = matrix->learn};
    if (rows.hot) {
        int64_t cells = rows.hot * rows.stride;
        rows.own = matrix->copies + 2 * thread * cells;
        rows.base = rows.own + cells;
        memcpy(rows.own, rows.shared, (size_t)cells * sizeof(float));
        memcpy(rows.base, rows.own, (size_t)cells * sizeof(float));
    }
    return rows;
}

/* Where a row is, or in a shard where it is copied from. This is for prefetching alone. */
WV_INLINE float *row_ahead(const row_set *rows, int64_t row) {
    if (rows->copies)
        __builtin_prefetch(rows->copies->slots + row);
    /* A mask, since a branch here could not be predicted. */
    uintptr_t to_own =
        ((uintptr_t)rows->own - (uintptr_t)rows->shared) & (uintptr_t)((row - rows->hot) >> 63);
    return (float *)((uintptr_t)(rows->shared + row * rows->stride) + to_own);
}

/* The row to train. The pointer holds until the end of the chunk. */
WV_INLINE float *row_of(const row_set *rows, int64_t row) {
    return rows->copies ? copy_of(rows->copies, row) : row_ahead(rows, row);
}

/* For a loop that finds many rows before it uses them, since in a shard that copies them. */
WV_INLINE void fetch_to_copy(const row_set *rows, int64_t row) {
    if (rows->copies)
        prefetch_row(row_ahead(rows, row), rows->width);
}

/* Damps the change from `base` to `own` as one of so many copies' changes, in place. All hot rows
 * are merged after about as many uses, so the latest changes show the curvature for each. A call's
 * last merge comes after only a `share` of those uses. */
static void damp_change(float *own, const float *base, change_sample *sample, float share,
                        int copies, float alpha, float damping) {
    const int64_t width = sample->curvature.size;
    float *whole = sample->changes + sample->taken++ % WV_SAMPLED_CHANGES * width;
    for (int i = 0; i < width; i += WV_LANES) {
        vec_store(own + i, vec_load(own + i) - vec_load(base + i));
        vec_store(whole + i, vec_load(own + i) * vec_set(1 / sqrtf(share)));
    }
    int64_t taken = sample->taken, rows = taken < WV_SAMPLED_CHANGES ? taken : WV_SAMPLED_CHANGES;
    if (!(taken & (taken - 1)) || taken % MERGES_A_MEASURE == 0)
        WV_VARIANT(wv_measure_curvature)(sample->curvature, sample->changes, rows, false);
    WV_VARIANT(wv_damp)(own, copies, share / alpha, damping, &sample->curvature);
    for (int i = 0; i < width; i += WV_LANES)
        vec_store(own + i, vec_load(own + i) + vec_load(base + i));
}

WV_INLINE void merge_row(float *shared, float *own, float *base, int width) {
    for (int i = 0; i < width; i += WV_LANES) {
        vec merged = vec_load(shared + i) + (vec_load(own + i) - vec_load(base + i));
        vec_store(shared + i, merged);
        vec_store(own + i, merged);
        vec_store(base + i, merged);
    }
}

/* Merges the tiers up to `last`, when this one of so many `copies` has trained so many `centres`.
 */
static void rows_merge(const row_set *rows, int last, uint64_t centres, change_sample *sample,
                       int copies, float alpha) {
    int64_t stride = rows->stride, cells = rows->tiers[last] * stride, ahead = 3 * stride;
    for (int64_t tier = 0, at = 0; tier <= last; tier++) {
        float share = (float)((centres - 1) % (1u << tier) + 1) / (float)(1u << tier);
        for (; at < rows->damped[tier] * stride; at += stride) {
            prefetch_row(rows->shared + at, rows->width);
            if (alpha > 0)
                damp_change(rows->own + at, rows->base + at, sample, share, copies, alpha,
                            rows->damping);
            merge_row(rows->shared + at, rows->own + at, rows->base + at, rows->width);
        }
    }
    int64_t first = rows->damped[WV_TIERS - 1] * stride;
    for (int64_t at = first - ahead; at < cells; at += stride) {
        if (at + ahead < cells)
            prefetch_row(rows->shared + at + ahead, rows->width);
        if (at >= first)
            merge_row(rows->shared + at, rows->own + at, rows->base + at, rows->width);
    }
}
