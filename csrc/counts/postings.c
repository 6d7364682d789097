#include "counts/postings.h"

#define WINDOW 2048 /* documents that are scored at once, so that their sums stay in the cache */
#define SEEK_COST 8 /* postings that can be read in the time of one binary search */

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

/* The sums of the documents from `first` on that some term has reached. */
typedef struct {
    int64_t first, end;
    double sums[WINDOW];
    bool seen[WINDOW];
    uint16_t touched[WINDOW + 1];
    int size;
} window;

/* The first row that one of the first `terms` has left, or INT64_MAX. */
static int64_t next_row(const wv_postings *index, const wv_query *query, int64_t terms) {
    int64_t first = INT64_MAX;
    for (int64_t term = 0; term < terms; term++)
        if (query->starts[term] < query->stops[term] && index->rows[query->starts[term]] < first)
            first = index->rows[query->starts[term]];
    return first;
}

/* The first place from `at` whose row is `row` or later, or else `stop`. */
static int64_t seek(const int32_t *rows, int64_t at, int64_t stop, int64_t row) {
    for (int64_t left = stop - at; left > 0; left /= 2)
        at += rows[at + left / 2] < row ? left - left / 2 : 0;
    return at;
}

static inline double gain(const wv_postings *index, const wv_query *query, int64_t term, int64_t at,
                          int64_t row) {
    double c = index->counts[at], size = index->sizes[row];
    return query->factors[term] * c /
           (query->saturates ? c + query->base + query->slope * size : size);
}

/* The postings of living documents are picked out first, and without a branch: a filter may keep
 * any share of them, and the others then cost next to nothing. */
static void add_to_all(const wv_postings *index, const wv_query *query, int64_t term, window *w) {
    const uint64_t width = (uint64_t)(w->end - w->first);
    const int64_t start = query->starts[term], left = query->stops[term] - start, first = w->first;
    const int32_t *rows = index->rows + start;
    const uint8_t *alive = index->alive + first;
    uint16_t kept[WINDOW];
    int at = 0, count = 0, size = w->size, stop = left < WINDOW ? (int)left : WINDOW;
    for (uint64_t i; at < stop && (i = (uint64_t)(rows[at] - first)) < width; at++) {
        kept[count] = (uint16_t)at;
        count += alive[i] != 0;
    }
    for (int n = 0; n < count; n++) {
        int64_t row = rows[kept[n]], i = row - first;
        w->sums[i] += gain(index, query, term, start + kept[n], row);
        w->touched[size] = (uint16_t)i;
        size += !w->seen[i];
        w->seen[i] = true;
    }
    query->starts[term] += at;
    w->size = size;
}

static void add_to_touched(const wv_postings *index, const wv_query *query, int64_t term,
                           window *w) {
    const int32_t *rows = index->rows;
    int64_t start = seek(rows, query->starts[term], query->stops[term], w->first);
    int64_t last = start + WINDOW < query->stops[term] ? start + WINDOW : query->stops[term];
    int64_t stop = query->starts[term] = seek(rows, start, last, w->end);
    if (stop - start < SEEK_COST * w->size) {
        for (int64_t at = start; at < stop; at++) {
            uint64_t i = (uint64_t)(rows[at] - w->first);
            if (i < WINDOW && w->seen[i])
                w->sums[i] += gain(index, query, term, at, rows[at]);
        }
        return;
    }
    for (int n = 0; n < w->size; n++) {
        int64_t row = w->first + w->touched[n], at = seek(rows, start, stop, row);
        if (at < stop && rows[at] == row)
            w->sums[w->touched[n]] += gain(index, query, term, at, row);
    }
}

/* Forgets the documents whose sums are below `least`. */
static void drop_below(window *w, double least) {
    int kept = 0;
    for (int n = 0; n < w->size; n++) {
        uint16_t i = w->touched[kept] = w->touched[n];
        bool stays = w->seen[i] = w->sums[i] >= least;
        w->sums[i] = stays ? w->sums[i] : 0;
        kept += stays;
    }
    w->size = kept;
}

int64_t wv_best_documents(const wv_postings *index, const wv_query *query, int64_t most,
                          int64_t *rows, double *scores) {
    heap best = {rows, scores, 0, most};
    window w = {0};
    int64_t leading = query->terms; /* the terms without which no document can be among the best */
    double to_beat = 0;
    while ((w.first = next_row(index, query, leading)) != INT64_MAX) {
        if (w.first < w.end || w.first >= index->documents)
            return -1;
        w.end = w.first + WINDOW < index->documents ? w.first + WINDOW : index->documents;
        for (int64_t term = 0; term < leading; term++)
            add_to_all(index, query, term, &w);
        for (int64_t term = leading; term < query->terms && w.size; term++) {
            drop_below(&w, to_beat - query->reach[term]);
            add_to_touched(index, query, term, &w);
        }
        for (; w.size; w.size--) {
            int i = w.touched[w.size - 1];
            if (w.sums[i] >= to_beat && w.sums[i] > 0) {
                offer(&best, w.first + i, w.sums[i]);
                to_beat = best.size == most ? scores[0] : 0;
            }
            w.sums[i] = 0;
            w.seen[i] = false;
        }
        while (leading && query->reach[leading - 1] < to_beat)
            leading--;
    }
    return best.size;
}
