#include <math.h>

#include "cosine/cosines.h"
#include "simd/vector.h"

/* Rows that are read side by side, which keeps more of memory's lines in flight. */
#define GROUP 4
#define LEAST_SQUARE 1e-30f
#define MOST_SQUARE 1e30f

typedef double doubles __attribute__((vector_size(sizeof(vec)), aligned(8)));

/* Of the scores up to `stop`; the last one's row stands in for those past it. */
WV_INLINE const void *row_at(const wv_cosine_task *task, int64_t at, int64_t stop) {
    at = at < stop ? at : stop - 1;
    return task->rows + (task->chosen ? task->chosen[at] : at) * task->stride;
}

static float unmeasured(const unsigned char *row, int64_t bytes) {
    unsigned char bits = 0;
    for (int64_t at = 0; at < bytes; at++)
        bits |= row[at];
    return bits ? NAN : 0;
}

static void score_floats(const wv_cosine_task *task, int64_t start, int64_t stop) {
    const float *query = task->query;
    const int64_t size = task->size, whole = size - size % WV_LANES;
    ivec unread; /* the lanes of a row's last vector that its whole vectors do not cover */
    for (int lane = 0; lane < WV_LANES; lane++)
        unread[lane] = -(size - WV_LANES + lane >= whole);
    for (int64_t first = start; first < stop; first += GROUP) {
        const float *rows[GROUP], *coming[GROUP];
        vec products[GROUP], squared[GROUP];
        WV_UNROLLED for (int i = 0; i < GROUP; i++) {
            rows[i] = row_at(task, first + i, stop);
            coming[i] = row_at(task, first + GROUP + i, stop);
            products[i] = squared[i] = vec_set(0);
        }
        for (int64_t at = 0; whole && at < size; at += WV_LANES) {
            const int64_t from = at < whole ? at : size - WV_LANES;
            const vec asked = vec_load(query + from);
            WV_UNROLLED for (int i = 0; i < GROUP; i++) {
                __builtin_prefetch(coming[i] + from);
                vec values = vec_load_once(rows[i] + from);
                if (at == whole)
                    values = (vec)((ivec)values & unread);
                products[i] = vec_fma(values, asked, products[i]);
                squared[i] = vec_fma(values, values, squared[i]);
            }
        }
        float dots[GROUP], squares[GROUP];
        vec_store_four_sums(dots, products);
        vec_store_four_sums(squares, squared);
        for (int i = 0; i < GROUP && first + i < stop; i++) {
            for (int64_t at = 0; !whole && at < size; at++) {
                dots[i] += rows[i][at] * query[at];
                squares[i] += rows[i][at] * rows[i][at];
            }
            ((float *)task->scores)[first + i] =
                squares[i] > LEAST_SQUARE && squares[i] < MOST_SQUARE
                    ? dots[i] / sqrtf(squares[i])
                    : unmeasured((const void *)rows[i], 4 * size);
        }
    }
}

static void score_doubles(const wv_cosine_task *task, int64_t start, int64_t stop) {
    const double *query = task->query;
    const int64_t size = task->size, lanes = WV_LANES / 2, whole = size - size % lanes;
    for (int64_t i = start; i < stop; i++) {
        const double *row = row_at(task, i, stop), *coming = row_at(task, i + 2, stop);
        doubles products = {0}, squared = {0};
        for (int64_t at = 0; at < whole; at += lanes) {
            __builtin_prefetch(coming + at);
            const doubles values = *(const doubles *)(row + at);
            products += values * *(const doubles *)(query + at);
            squared += values * values;
        }
        double dot = 0, square = 0;
        for (int lane = 0; lane < lanes; lane++)
            dot += products[lane], square += squared[lane];
        for (int64_t at = whole; at < size; at++)
            dot += row[at] * query[at], square += row[at] * row[at];
        ((double *)task->scores)[i] = square > LEAST_SQUARE && square < MOST_SQUARE
                                          ? dot / sqrt(square)
                                          : unmeasured((const void *)row, 8 * size);
    }
}

void WV_VARIANT(wv_cosine_range)(const void *given, int64_t start, int64_t stop) {
    const wv_cosine_task *task = given;
    (task->doubles ? score_doubles : score_floats)(task, start, stop);
}
