#include "phrases/counts.h"

#include <stdlib.h>
#include <string.h>

#include "base/aligned.h"
#include "text/pages.h"

enum { FIRST_SLOTS = 256 };

static bool is_full(size_t size, size_t slots) { return size >= slots / 4 * 3; }

static void free_entries(wv_shard *shard) {
    wv_pages_free(shard->entries, (shard->mask + 1) * sizeof(wv_entry));
}

/* Moves the entries with a count of `least` or more to a new table. */
static bool rebuild(wv_shard *shard, size_t slots, uint64_t least) {
    wv_shard old = *shard;
    wv_entry *entries = wv_pages(slots * sizeof *entries);
    if (!entries)
        return false;
    shard->entries = entries;
    shard->mask = slots - 1;
    shard->size = 0;
    for (size_t at = 0; old.entries && at <= old.mask; at++) {
        if (old.entries[at].value && old.entries[at].value / WV_ONCE >= least) {
            *wv_shard_probe(shard, old.entries[at].hash) = old.entries[at];
            shard->size++;
        }
    }
    free_entries(&old);
    return true;
}

wv_counts *wv_counts_new(size_t expected) {
    wv_counts *counts = wv_aligned_alloc(_Alignof(wv_counts), sizeof *counts);
    if (!counts)
        return NULL;
    memset(counts, 0, sizeof *counts);
    size_t slots = FIRST_SLOTS;
    while (is_full(expected / WV_SHARDS, slots))
        slots *= 2;
    for (int i = 0; i < WV_SHARDS; i++) {
        if (!rebuild(counts->shards + i, slots, 0)) {
            wv_counts_free(counts);
            return NULL;
        }
    }
    return counts;
}

void wv_counts_free(wv_counts *counts) {
    for (int i = 0; counts && i < WV_SHARDS; i++) {
        free_entries(counts->shards + i);
        free(counts->shards[i].examples);
    }
    wv_aligned_free(counts);
}

size_t wv_counts_size(const wv_counts *counts) {
    size_t size = counts->base ? wv_counts_size(counts->base) : 0;
    for (int i = 0; i < WV_SHARDS; i++)
        size += counts->shards[i].size - (counts->base ? counts->shards[i].shared : 0);
    return size;
}

wv_entry *wv_counts_add(wv_counts *counts, uint64_t hash, uint64_t value) {
    wv_shard *shard = counts->shards + wv_shard_of(hash);
    if (is_full(shard->size, shard->mask + 1) && !rebuild(shard, 2 * (shard->mask + 1), 0))
        return NULL;
    wv_entry *entry = wv_shard_probe(shard, hash);
    shard->size += !entry->value && value;
    if (counts->base && !entry->value) {
        entry->value = wv_shard_probe(counts->base->shards + wv_shard_of(hash), hash)->value;
        shard->shared += entry->value != 0;
    }
    entry->hash = hash;
    entry->value = (entry->value + value / WV_ONCE * WV_ONCE) | value % WV_ONCE;
    return entry;
}

wv_status wv_counts_merge(wv_counts *into, const wv_counts *from) {
    for (int i = 0; i < WV_SHARDS; i++) {
        wv_shard *shard = into->shards + i;
        size_t shared = into->base ? shard->shared : from->shards[i].shared;
        size_t slots = shard->mask + 1;
        while (is_full(shard->size + from->shards[i].size - shared, slots))
            slots *= 2;
        if (slots > shard->mask + 1 && !rebuild(shard, slots, 0))
            return WV_NO_MEMORY;
    }
    for (int i = 0; i < WV_SHARDS; i++) {
        const wv_entry *entries = from->shards[i].entries;
        for (size_t at = 0; at <= from->shards[i].mask; at++) {
            if (!entries[at].value)
                continue;
            wv_entry *slot = wv_shard_probe(into->shards + i, entries[at].hash);
            into->shards[i].size += !slot->value;
            if (!into->base || !slot->value)
                *slot = entries[at];
        }
    }
    return WV_OK;
}

wv_status wv_counts_prune(wv_counts *counts, uint64_t least) {
    for (int i = 0; i < WV_SHARDS; i++)
        if (!rebuild(counts->shards + i, counts->shards[i].mask + 1, least))
            return WV_NO_MEMORY;
    return WV_OK;
}

size_t wv_counts_list(const wv_counts *counts, uint64_t least, bool words, wv_entry *out) {
    size_t found = 0;
    for (const wv_shard *shard = counts->shards; shard < counts->shards + WV_SHARDS; shard++) {
        for (size_t at = 0; at <= shard->mask; at++) {
            uint64_t value = shard->entries[at].value;
            bool listed = value && (value / WV_ONCE >= least || (words && value & WV_IS_WORD));
            if (listed && out)
                out[found] = shard->entries[at];
            found += listed;
        }
    }
    return found;
}
