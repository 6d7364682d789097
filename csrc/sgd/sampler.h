/* Draws from any distribution over words, by Walker's alias method.
 *
 * Neighbouring words of equal weight form a run, and the table has an entry for each run, not for
 * each word. Rare words share their counts, so even a million words need only a few thousand
 * entries, which stay in cache.
 */
#pragma once
#include <stdint.h>

#include "base/status.h"

typedef struct {
    uint32_t threshold; /* of 2^32: the chance that a draw of this entry takes runs[0] */
    struct {
        uint32_t first, length;
    } runs[2];
} wv_alias;

/* Run r is the words [starts[r], starts[r + 1]), and has weights[r] in all. Weights are not
 * negative, and their sum is above zero. A weight of zero is never drawn. */
wv_status wv_alias_build(const double *weights, const uint32_t *starts, int32_t runs,
                         wv_alias *table);

/* The word for 64 random bits. As a fraction of 1, times the entries, they pick an entry; what is
 * left over picks one of its runs; and the low half picks a word of the run. */
static inline uint32_t wv_alias_draw(const wv_alias *table, int32_t entries, uint64_t bits) {
    __uint128_t scaled = (__uint128_t)bits * (uint32_t)entries;
    const wv_alias *entry = table + (uint64_t)(scaled >> 64);
    int side = (uint32_t)((uint64_t)scaled >> 32) >= entry->threshold;
    return entry->runs[side].first +
           (uint32_t)((bits & UINT32_MAX) * entry->runs[side].length >> 32);
}
