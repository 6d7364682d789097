/* Cosines of a query with the rows of a matrix. A row is measured in the pass that scores it, which
 * is bound by memory anyway. So no length is kept, and an edit of the matrix cannot outdate one. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

#include "base/threads.h"
#include "simd/cpu.h"

typedef struct {
    const char *rows;
    int64_t stride; /* bytes from one row to the next */
    int64_t size;   /* numbers in a row */
    bool doubles;   /* whether the rows, the query and the scores are doubles rather than floats */
    const void *query;     /* of length 1 */
    const int64_t *chosen; /* the row for each score; NULL for all, in order */
    void *scores;
} wv_cosine_task;

/* Fills a task's scores[start, stop). A row of zeros gets 0. One that is not finite, or whose
 * squares may overflow or vanish, gets NaN, and is left to the caller. */
WV_DISPATCH(wv_range_work, wv_cosine_range);

static inline void wv_cosines(wv_cosine_task task, int64_t count, int threads, wv_family family) {
    wv_parallel_ranges(threads, count, wv_cosine_range[family], &task);
}
