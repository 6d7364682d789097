/* The tasks of a deterministic run, and what they hand each other. shards.h does them.
 *
 * A round has three phases, each of which starts when the one before is done: train WV_SHARDS
 * chunks, measure each matrix's curvature, and merge the rows in WV_PARTS parts. Any thread may
 * take any task, and a call ends only between rounds.
 */
#pragma once
#include <stddef.h>

#include "merge/damping.h"
#include "sgd/sgd.h"

/* A row's part is its number modulo this. A prime spreads a part's rows over the cache's sets. */
#define WV_PARTS 61

/* One shard's changes to one matrix (merge/changes.h), part by part. */
typedef struct {
    uint16_t *changes;
    size_t capacity;
    int32_t starts[WV_PARTS], ends[WV_PARTS];
} wv_shard_changes;

typedef struct wv_rounds {
    wv_shard_changes shards[WV_MATRICES][WV_SHARDS];
    wv_curvature curvatures[WV_MATRICES]; /* in the memory of the threads that measured them */
    _Atomic int64_t taken, done;          /* tasks, since the call began */
    _Atomic int64_t open;                 /* tasks that may start, or -1 at the call's end */
} wv_rounds;

typedef struct {
    enum { WV_TRAIN, WV_MEASURE, WV_MERGE } phase;
    int index;     /* of the shard, the matrix or the part */
    int64_t start; /* the round's first position */
} wv_task;

/* NULL if there is no memory. */
wv_rounds *wv_rounds_open(void);
void wv_rounds_close(wv_rounds *rounds);

/* Waits until another task may start. False at the call's end. */
bool wv_next_task(wv_call *call, wv_task *task);
void wv_task_done(wv_call *call);
