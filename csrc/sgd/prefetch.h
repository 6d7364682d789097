/* Rows are asked for well before their use. A core can wait for only about three short rows at
 * once, and stalls on a longer burst, so the tiles ask for coming rows a line at a time as they
 * work. */
#pragma once
#include <stdbool.h>

#include "simd/vector.h"

#define LINE 16    /* floats in a cache line */
#define WAITING 64 /* rows in the queue */

/* A queue of rows to prefetch. If it overflows, some are never asked for. */
typedef struct {
    const float *rows[WAITING];
    uint64_t added, taken;
} prefetches;

WV_INLINE void prefetch_lines(const float *from, const int lines) {
    for (int i = 0; i < lines; i++)
        __builtin_prefetch(from + i * LINE, 1);
}

WV_INLINE void prefetch_row(const float *row, int width) {
    if (width <= 3 * LINE) {
        for (int i = 0; i < width; i += LINE)
            prefetch_lines(row + i, 1);
        return;
    }
    const float *last_four = row + width - 1 - 3 * LINE;
    _Pragma("GCC unroll 1") do prefetch_lines(row, 4);
    while ((row += 4 * LINE) < last_four - (LINE - 1))
        ;
    prefetch_lines(last_four, 4);
}

/* For a row that is only read, which other cores may then keep too. */
WV_INLINE void prefetch_to_read(const float *row, int width) {
    _Pragma("GCC unroll 4") for (int i = 0; i < width; i += LINE) __builtin_prefetch(row + i);
}

/* The first line is asked for at once. A core stalls while it looks up a row's page, but it can
 * look up those of several rows together. */
WV_INLINE void fetch_later(prefetches *ahead, const float *row) {
    prefetch_lines(row, 1);
    ahead->rows[ahead->added++ % WAITING] = row;
}

/* The next row to prefetch, or else one that is in cache anyway. */
WV_INLINE const float *next_ahead(prefetches *ahead, const float *cached) {
    bool any = ahead->taken < ahead->added;
    const float *row = ahead->rows[ahead->taken % WAITING];
    ahead->taken += any;
    return any ? row : cached;
}

/* While it is paused, the queue forgets its rows, and catch_up must not be called. */
WV_INLINE void pause_fetching(prefetches *ahead, bool paused) {
    ahead->taken = paused ? UINT64_MAX : ahead->added;
}

/* Keeps the queue from falling more than `most` rows behind. */
WV_INLINE void catch_up(prefetches *ahead, uint64_t most, int width) {
    if (ahead->added - ahead->taken > WAITING)
        ahead->taken = ahead->added - WAITING;
    while (ahead->added - ahead->taken > most)
        prefetch_row(ahead->rows[ahead->taken++ % WAITING], width);
}
