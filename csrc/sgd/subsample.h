/* From a chunk of corpus ids to the rows that survive subsampling. */
#pragma once
#include <string.h>

#include "base/ids.h"
#include "base/random.h"
#include "sgd/sgd.h"

#define LINE_BREAK (-1)
#define LOOKAHEAD 8 /* entries after the last that prefetching may read */

/* rows[first, stop) are the chunk's. Around them stand the neighbours from other chunks that their
 * windows can reach, and then a LINE_BREAK at `before` and at `after`. */
typedef struct {
    int32_t *rows;
    int before, first, stop, after;
} kept_words;

static inline size_t kept_capacity(const wv_model *model, const wv_pass *pass) {
    return (size_t)pass->chunk + 2 * (size_t)model->reach + 2 + LOOKAHEAD;
}

/* The row of the word at `position`, or -1 for a line end or an unknown word. */
static inline int32_t row_at(const wv_model *model, const wv_pass *pass, int64_t position) {
    uint32_t id = pass->ids[position];
    int32_t row = id < pass->lookup_size ? pass->lookup[id] : -1;
    return row < model->words ? row : -1;
}

/* A hash of the position decides, so that neighbouring chunks agree on it. */
static inline bool survives(const wv_model *model, wv_random draws, int64_t position, int32_t row) {
    uint32_t draw = (uint32_t)(wv_random_at(draws, (uint64_t)position) >> 32);
    return (row >= 0) &
           (draw <=
            model->keep[(uint32_t)row < model->keep_last ? (uint32_t)row : model->keep_last]);
}

/* Writes up to `reach` survivors from `position` on, and a LINE_BREAK, going by `step` (1 or -1).
 * Returns where the LINE_BREAK is. */
static int32_t *keep_neighbours(const wv_model *model, const wv_pass *pass, wv_random draws,
                                int64_t position, int step, int wanted, int32_t *to) {
    for (; wanted && position >= 0 && position < pass->length; position += step) {
        if (pass->ids[position] == WV_LINE_END)
            break;
        int32_t row = row_at(model, pass, position);
        if (survives(model, draws, position, row)) {
            *to = row;
            to += step;
            wanted--;
        }
    }
    *to = LINE_BREAK;
    return to;
}

/* Fills `kept` for positions [start, stop), and returns how many were vocabulary words, or -1 if
 * one held an id that the lookup lacks. */
static __attribute__((unused)) int64_t subsample(const wv_model *shared_model,
                                                 const wv_pass *shared_pass, wv_random draws,
                                                 int64_t start, int64_t stop, kept_words *kept) {
    const wv_model model = *shared_model; /* copies, which no store below can alias */
    const wv_pass pass = *shared_pass;
    int32_t *const first = kept->rows + model.reach + 1, *end = first;
    int64_t words = 0;
    bool damaged = false;
    for (int64_t position = start; position < stop; position++) {
        uint32_t later = pass.ids[position + 32 < stop ? position + 32 : position];
        __builtin_prefetch(pass.lookup + (later < pass.lookup_size ? later : 0));
        int32_t row = row_at(&model, &pass, position);
        bool line_end = pass.ids[position] == WV_LINE_END;
        damaged |= !line_end & (pass.ids[position] >= pass.lookup_size);
        words += row >= 0;
        *end = row;
        end += line_end | survives(&model, draws, position, row);
    }
    int wanted = end > first ? model.reach : 0;
    int32_t *before = keep_neighbours(&model, &pass, draws, start - 1, -1, wanted, first - 1);
    int32_t *last = keep_neighbours(&model, &pass, draws, stop, 1, wanted, end);
    memset(last + 1, 0, LOOKAHEAD * sizeof *last);
    kept->before = (int)(before - kept->rows);
    kept->after = (int)(last - kept->rows);
    kept->first = (int)(first - kept->rows);
    kept->stop = (int)(end - kept->rows);
    return damaged ? -1 : words;
}
