/* The one entry to word2vec training: the caller's matrices, a range of the corpus, and a rate.
 *
 * Threads take chunks of a fixed grid from a counter, so each position is trained exactly once.
 * Every random draw is a function of the seed, the epoch and the place in the corpus, so one
 * thread's result does not depend on where its calls were cut. hot_rows.h describes how threads
 * share the matrices.
 */
#pragma once
#include <stdbool.h>
#include <stdint.h>

#include "base/status.h"
#include "simd/cpu.h"
#include "word2vec/sampler.h"

#define WV_TIERS 19

typedef struct {
    float *shared; /* [rows, stride], padded with zeros; NULL if the model has no such matrix */
    float *copies; /* [threads, 2, hot rows, stride] of scratch space */
    /* The first tiers[t] rows are merged every 2^t centre words. The last tier holds all hot rows.
     */
    int32_t tiers[WV_TIERS];
    int32_t halved; /* the first rows, of whose changes a merge keeps only half */
} wv_matrix;

typedef struct {
    wv_matrix inputs, outputs, nodes;
    int32_t words, size, stride;
    int32_t negative;
    int32_t window;
    int32_t reach; /* the window, or the longest line if that is shorter */
    bool skipgram, softmax, shared_negatives, shrink_windows, cbow_mean;
    /* An occurrence of row r stays if 32 random bits are <= keep[min(r, keep_last)]. */
    const uint32_t *keep;
    uint32_t keep_last;
    const uint8_t *frozen; /* [words] or NULL: input rows that never change */
    const wv_alias *noise; /* if negative > 0 */
    int32_t noise_entries;
    const int64_t *path_offsets; /* [words + 1], if there are nodes */
    const int32_t *path_nodes;
    const uint8_t *path_bits;
    int32_t longest_path;
} wv_word2vec;

typedef struct {
    const uint32_t *ids;
    int64_t length;
    const int32_t *lookup; /* from an id to its row, or to -1 */
    int64_t lookup_size;
    int64_t start, stop, chunk; /* `start` is a multiple of `chunk`, and `stop` is rounded up */
    uint64_t seed, epoch;
    double alpha_first, alpha_last; /* at position 0 and at `length` */
    double seconds;                 /* after which no further chunk is begun */
    int32_t threads;
    wv_family family;
    bool learn; /* if not, only the loss is taken */
} wv_pass;

typedef struct {
    int64_t position; /* all before it is done */
    double loss;      /* summed over the predictions */
    int64_t predictions;
    int64_t words; /* of the vocabulary, before subsampling */
} wv_tally;

/* WV_NOT_FINITE if training diverged; WV_BAD_INPUT if an id lies outside the lookup. */
wv_status wv_word2vec_train(const wv_word2vec *model, const wv_pass *pass, wv_tally *tally);

/* The original's starting values, uniform within +-0.5 / size, for rows [first, stop). */
void wv_word2vec_randomize(float *matrix, int64_t first, int64_t stop, int32_t size, int32_t stride,
                           uint64_t seed);
