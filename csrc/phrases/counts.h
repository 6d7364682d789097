/* Counts of words and of joined pairs, by a 61-bit hash of their text (see terms.h).
 * The table is in shards, so that threads can each fill their own, and it grows a shard at a time.
 */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/random.h"
#include "base/status.h"

#define WV_SHARDS 64

/* An entry's value is its count times WV_ONCE, plus these flags. Stored files hold such values. */
enum { WV_IS_WORD = 1, WV_HAS_EXAMPLE = 2, WV_ONCE = 4 };

typedef struct {
    uint64_t hash;
    uint64_t value; /* 0 in an empty slot */
} wv_entry;

typedef struct {
    _Alignas(64) wv_entry *entries;
    size_t mask, size;
    size_t shared; /* entries that the base has too */
    /* Hashes cannot be listed, so one example of each frequent pair is kept, as a packed line. */
    uint8_t *examples;
    size_t example_bytes, example_capacity;
} wv_shard;

typedef struct wv_counts {
    wv_shard shards[WV_SHARDS];
    /* If set, this is a draft: a new entry starts from its value in the base, which is only read.
     */
    const struct wv_counts *base;
} wv_counts;

/* Room for about `expected` entries. NULL if memory is short. */
wv_counts *wv_counts_new(size_t expected);
void wv_counts_free(wv_counts *counts);
/* The entries, with those that only the base has. */
size_t wv_counts_size(const wv_counts *counts);

/* Adds the count in `value` and sets its flags. NULL if memory is short. */
wv_entry *wv_counts_add(wv_counts *counts, uint64_t hash, uint64_t value);

/* Copies a draft's entries to its base, or the base's other entries to the draft. All or nothing.
 */
wv_status wv_counts_merge(wv_counts *into, const wv_counts *from);

/* Removes the entries whose count is below `least`. */
wv_status wv_counts_prune(wv_counts *counts, uint64_t least);

/* Copies the entries whose count is at least `least`, and with `words` every word too.
 * Returns how many there are; `out` may be NULL. */
size_t wv_counts_list(const wv_counts *counts, uint64_t least, bool words, wv_entry *out);

static inline unsigned wv_shard_of(uint64_t hash) { return hash * WV_GOLDEN_GAMMA >> 58; }

static inline size_t wv_shard_home(const wv_shard *shard, uint64_t hash) {
    return (hash * WV_GOLDEN_GAMMA >> 24) & shard->mask;
}

/* The hash's slot, or the empty one where it would go. */
static inline wv_entry *wv_shard_probe(const wv_shard *shard, uint64_t hash) {
    size_t at = wv_shard_home(shard, hash);
    while (shard->entries[at].hash != hash && shard->entries[at].value)
        at = (at + 1) & shard->mask;
    return shard->entries + at;
}

static inline void wv_counts_prefetch(const wv_counts *counts, uint64_t hash) {
    const wv_shard *shard = counts->shards + wv_shard_of(hash);
    __builtin_prefetch(shard->entries + wv_shard_home(shard, hash));
}

static inline int64_t wv_counts_get(const wv_counts *counts, uint64_t hash) {
    return (int64_t)(wv_shard_probe(counts->shards + wv_shard_of(hash), hash)->value / WV_ONCE);
}
