/* Rows are asked for well before their use. A core can wait for only about three short rows at
 * once, and stalls on a longer burst, so the tiles ask for coming rows a line at a time as they
 * work. */
#pragma once
#include "simd/vector.h"

#define LINE 16 /* floats in a cache line */

typedef struct {
    float *const *rows;
    int count;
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

/* The next row to prefetch, or else one that is in cache anyway. */
WV_INLINE const float *next_ahead(prefetches *ahead, const float *cached) {
    if (ahead->count <= 0)
        return cached;
    ahead->count--;
    return *ahead->rows++;
}

WV_INLINE void prefetch_rest(prefetches *ahead, int width) {
    for (; ahead->count > 0; ahead->count--)
        prefetch_row(*ahead->rows++, width);
}
