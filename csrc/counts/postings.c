#include "counts/postings.h"

#define WINDOW 2048 /* documents that are scored at once, so that their sums stay in the cache */

/* The best documents so far, with the worst of them at the root. */
typedef struct {
    int64_t *rows;
    double *scores;
    int64_t size, most;
} heap;

static bool is_worse(const heap *best, int64_t at, int64_t row, double score) {
    return best->scores[at] < score || (best->scores[at] == score && best->rows[at] > row);
}

static void move(heap *best, int64_t to, int64_t from) {
    best->rows[to] = best->rows[from];
    best->scores[to] = best->scores[from];
}

static void offer(heap *best, int64_t row, double score) {
    int64_t at = 0;
    if (best->size < best->most) {
        for (at = best->size++; at && !is_worse(best, (at - 1) / 2, row, score); at = (at - 1) / 2)
            move(best, at, (at - 1) / 2);
    } else if (is_worse(best, 0, row, score)) {
        for (int64_t child; (child = 2 * at + 1) < best->size; at = child) {
            child += child + 1 < best->size &&
                     is_worse(best, child + 1, best->rows[child], best->scores[child]);
            if (!is_worse(best, child, row, score))
                break;
            move(best, at, child);
        }
    } else
        return;
    best->rows[at] = row;
    best->scores[at] = score;
}

/* The first row that any term has left, or INT64_MAX. */
static int64_t next_row(const wv_postings *index, const wv_query *query) {
    int64_t first = INT64_MAX;
    for (int64_t term = 0; term < query->terms; term++)
        if (query->starts[term] < query->stops[term] && index->rows[query->starts[term]] < first)
            first = index->rows[query->starts[term]];
    return first;
}

int64_t wv_best_documents(const wv_postings *index, const wv_query *query, int64_t most,
                          int64_t *rows, double *scores) {
    heap best = {rows, scores, 0, most};
    double sums[WINDOW] = {0};
    uint16_t touched[WINDOW + 1];
    bool seen[WINDOW] = {0};
    const double base = query->base, slope = query->slope;
    for (int64_t first, end = 0; (first = next_row(index, query)) != INT64_MAX;) {
        if (first < end || first >= index->documents)
            return -1;
        end = first + WINDOW < index->documents ? first + WINDOW : index->documents;
        const double *sizes = index->sizes + first;
        int size = 0;
        for (int64_t term = 0; term < query->terms; term++) {
            const double factor = query->factors[term];
            int64_t at = query->starts[term], stop = query->stops[term];
            for (uint64_t i; at < stop && (i = index->rows[at] - first) < (uint64_t)(end - first);
                 at++) {
                double c = index->counts[at];
                sums[i] += factor * (query->saturates ? c / (c + base + slope * sizes[i]) : c);
                touched[size] = (uint16_t)i;
                size += !seen[i];
                seen[i] = true;
            }
            query->starts[term] = at;
        }
        while (size--) {
            int i = touched[size];
            double score = query->saturates ? sums[i] : sums[i] / sizes[i];
            if ((best.size < most || score >= scores[0]) && score > 0 && index->alive[first + i])
                offer(&best, first + i, score);
            sums[i] = 0;
            seen[i] = false;
        }
    }
    return best.size;
}
