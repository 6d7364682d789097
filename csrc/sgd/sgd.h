/* Stochastic gradient descent on embeddings: what a call is given, and its one entry.
 *
 * A model makes examples (bag.h, window.h), the objectives learn from them (objectives.h), and the
 * schedule hands out chunks and merges the threads' work (schedule.h). word2vec/examples_simd.c is
 * the smallest model.
 */
#pragma once
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/status.h"
#include "sgd/sampler.h"

#define WV_TIERS 19
#define WV_MATRICES 4 /* of a model */
#define WV_SHARDS 16  /* chunks in a round of a deterministic pass; see shards.h */

typedef struct {
    float *shared; /* [rows, stride], padded with zeros; NULL if the model has no such matrix */
    int32_t rows, size, stride;
    bool learn;            /* if not, no row changes */
    const uint8_t *frozen; /* [rows] or NULL: rows of an input matrix that never change */
    float *copies;         /* [threads, 2, hot rows, stride] of scratch space; see hot_rows.h */
    /* The first tiers[t] rows are merged every 2^t centre words. The last tier has all hot rows. */
    int32_t tiers[WV_TIERS];
    /* The first damped[WV_TIERS - 1] rows go by these tiers instead, and their merges are damped.
     */
    int32_t damped[WV_TIERS];
    float damping; /* as in merge/damping.h */
} wv_matrix;

typedef struct {
    wv_matrix inputs, extra;  /* `extra` is for a model's further inputs, such as tags */
    wv_matrix outputs, nodes; /* the targets, which have one size */
    int32_t words;            /* that can be predicted */
    int32_t negative;
    int32_t window;
    int32_t reach; /* the window, or the longest line if that is shorter */
    bool skipgram, softmax, shared_negatives, shrink_windows, cbow_mean;
    /* An occurrence of row r stays if 32 random bits are <= keep[min(r, keep_last)]. */
    const uint32_t *keep;
    uint32_t keep_last;
    const wv_alias *noise; /* if negative > 0 */
    int32_t noise_entries;
    const int64_t *path_offsets; /* [words + 1], if there are nodes */
    const int32_t *path_nodes;
    const uint8_t *path_bits;
    int32_t longest_path;
    const void *own;        /* whatever else the model needs to make its examples */
    int32_t reuse, spacing; /* of the ring of negatives, if negative > 0; see negative.h */
    int32_t rolling, fresh; /* a batched step's negatives, and how many are new; or else 0 */
} wv_model;

typedef struct {
    const uint32_t *ids;
    int64_t length;
    const int32_t *lookup; /* from an id to its row, or to -1 */
    int64_t lookup_size;
    int64_t block; /* positions that are shuffled as one (order.h), or 0 for the text's order */
    /* These count the positions done. `start` is a multiple of `chunk`; `stop` is rounded up. */
    int64_t start, stop, chunk;
    uint64_t seed, epoch;
    double alpha_first, alpha_last; /* at position 0 and at `length` */
    double seconds;                 /* after which no further chunk is begun */
    int32_t threads;
    bool deterministic; /* then the call trains whole rounds, and no matrix has hot rows */
} wv_pass;

typedef struct {
    int64_t position; /* all before it is done */
    double loss;      /* summed over the predictions */
    int64_t predictions;
    int64_t words; /* of the vocabulary, before subsampling */
} wv_tally;

/* What the threads of one call share. */
typedef struct {
    const wv_model *model;
    const wv_pass *pass;
    double deadline;
    wv_tally *tallies;        /* one a thread */
    struct wv_rounds *rounds; /* if the pass is deterministic */
    _Atomic wv_status status;
    _Alignas(128) _Atomic int64_t next; /* the first position that no thread has taken */
} wv_call;

/* One thread's share of a wv_call. Each model has one for each CPU family. */
typedef void wv_sgd_work(void *call, int thread);

/* WV_NOT_FINITE if training diverged; WV_BAD_INPUT if an id lies outside the lookup. */
wv_status wv_sgd_run(wv_sgd_work *work, const wv_model *model, const wv_pass *pass,
                     wv_tally *tally);

/* Starting values, uniform within +-1 / size, of rows [first, stop). */
void wv_randomize(float *matrix, int64_t first, int64_t stop, int32_t size, int32_t stride,
                  uint64_t seed);
