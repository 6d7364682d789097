#include "quantized/scores.h"

#include "base/threads.h"

#define BLOCK_ROWS 64 /* which stay in the nearest cache for all the queries */

WV_DISPATCH(wv_dots_function, wv_dots);

typedef struct {
    wv_codes codes;
    wv_queries queries;
    const int64_t *chosen;
    int64_t count;
    float *scores;
    wv_family family;
    bool vnni;
} job;

static void score_block(const job *job, int64_t first, int count) {
    const wv_codes codes = job->codes;
    const wv_queries queries = job->queries;
    const uint8_t *starts[BLOCK_ROWS + WV_ROWS_AHEAD];
    float steps[BLOCK_ROWS], weights[BLOCK_ROWS];
    wv_family family = job->family;
    for (int i = 0; i < count + WV_ROWS_AHEAD; i++) {
        int64_t at = first + i < job->count ? first + i : job->count - 1;
        int64_t row = job->chosen ? job->chosen[at] : at;
        starts[i] = codes.codes + row * codes.bytes;
        if (i >= count)
            continue;
        steps[i] = codes.factors[row * WV_FACTORS + WV_STEP];
        weights[i] = codes.factors[row * WV_FACTORS + WV_WEIGHT];
        if ((codes.rows - row) * codes.bytes < 2 * queries.span)
            family = WV_PORTABLE; /* a whole vector would reach past the matrix */
    }
    for (int64_t q = 0; q < queries.count; q++) {
        int32_t dots[BLOCK_ROWS];
        const int16_t *planes = queries.planes + q * (16 / codes.bits) * queries.span;
        wv_dots[family](starts, count, codes.bits, codes.bytes, planes, queries.span, job->vnni,
                        dots);
        const int32_t offset = queries.offsets[q];
        const float unit = queries.units[q], shared = queries.shared[q];
        float *scores = job->scores + q * job->count + first;
        for (int i = 0; i < count; i++)
            scores[i] = steps[i] * (unit * (float)(dots[i] - offset)) + weights[i] * shared;
    }
}

static void score_range(const void *job, int64_t start, int64_t stop) {
    for (int64_t first = start; first < stop; first += BLOCK_ROWS)
        score_block(job, first, stop - first < BLOCK_ROWS ? (int)(stop - first) : BLOCK_ROWS);
}

void wv_score_codes(wv_codes codes, wv_queries queries, const int64_t *chosen, int64_t count,
                    float *scores, int threads, wv_family family, bool vnni) {
    job job = {codes, queries, chosen, count, scores, family, vnni};
    wv_parallel_ranges(threads, count, score_range, &job);
}
