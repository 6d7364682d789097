/* The original word2vec on one thread, to the bit.
 *
 * Each type, cast and order of operations here decides a rounding, and each draw moves all later
 * ones. Nothing may be tidied, fused or reordered: the fast kernels are in csrc/sgd.
 */
#pragma once
#include <stdbool.h>
#include <stdint.h>

#include "base/status.h"

/* Count a text of ids below `words`; a line end counts as the id `words`, and is entered first.
 * Whenever the table holds over `limit` entries, the rare ones are deleted, as in the original.
 * Both results have words + 1 cells. `entered` orders the entries, and is 0 for an absent word. */
void wv_exact_count(const uint32_t *ids, int64_t length, int64_t words, int64_t limit,
                    int64_t *counts, int64_t *entered);

typedef struct {
    const uint32_t *ids;
    int64_t length;
    const int32_t *lookup; /* id -> row, or -1. Row 0 ends a sentence */
    int32_t line_end_row;
    const int64_t *counts; /* by row */
    int64_t words;         /* rows, at least 2 */
    float *inputs;         /* [words, size]: filled by wv_exact_new, and the result */
    int64_t size, window, negative, epochs;
    bool cbow, hs;
    float alpha, sample;
} wv_exact_job;

typedef struct {
    int64_t epoch; /* how many are complete */
    int64_t done;  /* words, over all epochs */
    float alpha;   /* the rate up to this report */
} wv_exact_report;

typedef struct wv_exact wv_exact;

/* NULL if memory is short. The job's arrays must outlive the result. */
wv_exact *wv_exact_new(const wv_exact_job *job);
void wv_exact_free(wv_exact *run);

/* Train until the rate next changes, some 10,000 words on, or until the last epoch ends. */
wv_status wv_exact_advance(wv_exact *run, wv_exact_report *report);
