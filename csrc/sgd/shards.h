/* Deterministic training: the same bytes on any number of threads.
 *
 * Each chunk of a round (rounds.h) is a shard. It trains on copies of the rows that it uses, so the
 * shared matrices stand still, and no shard sees another. The round ends by adding each row's
 * changes to it in shard order, damped as in merge/damping.h.
 */
#pragma once
#include "merge/changes.h"
#include "sgd/rounds.h"
#include "sgd/worker.h"

#define ROWS_AHEAD 10 /* for prefetching */

/* A change, in the chain of those to its row. */
struct link {
    const uint16_t *change;
    int32_t row, next; /* 0 ends the chain */
};

WV_INLINE uint16_t *change_at(const wv_shard_changes *shard, int64_t place, int width) {
    return shard->changes + place * (width + WV_CHANGE_HEAD);
}

WV_INLINE void fetch_bytes(const void *start, size_t bytes) {
    for (size_t at = 0; at < bytes; at += 64)
        __builtin_prefetch((const char *)start + at);
}

/* Turns the copies into the shard's changes, and clears them. False if there was no memory. */
static bool take_changes(row_copies *copies, wv_shard_changes *shard) {
    const int width = copies->width;
    size_t bytes = (size_t)(width + WV_CHANGE_HEAD) * sizeof(uint16_t);
    if ((size_t)copies->used > shard->capacity) {
        size_t capacity = (size_t)copies->used + (size_t)copies->used / 4;
        free(shard->entries);
        shard->entries = malloc(capacity * (sizeof *shard->entries + bytes));
        shard->capacity = shard->entries ? capacity : 0;
        shard->changes = shard->entries ? (uint16_t *)(shard->entries + capacity) : NULL;
    }
    int32_t count = 0, *starts = memset(shard->starts, 0, sizeof shard->starts);
    int32_t *rows = copies->rows; /* of the slots, and then in their place of the changes */
    for (int32_t slot = 1; slot < copies->used; slot++) {
        int32_t row = rows[slot],
                later = rows[slot + ROWS_AHEAD < copies->used ? slot + ROWS_AHEAD : slot];
        fetch_bytes(copies->shared + later * copies->stride, (size_t)width * sizeof(float));
        copies->slots[row] = 0;
        if (shard->changes &&
            wv_take_change(row, copy_at(copies, slot), copies->shared + row * copies->stride, width,
                           change_at(shard, count, width)))
            starts[(rows[count++] = row) % WV_PARTS]++;
    }
    copies->used = 1;
    for (int part = 0; part < WV_PARTS; part++)
        starts[part + 1] += starts[part];
    while (count--)
        shard->entries[--starts[rows[count] % WV_PARTS]] = (wv_change_entry){rows[count], count};
    return shard->changes && !copies->failed;
}

/* From an even sample of the round's changes to one matrix. */
static void measure_changes(const wv_shard_changes *shards, wv_curvature curvature, float *sample) {
    const int width = (int)curvature.size, most = WV_SAMPLED_CHANGES / WV_SHARDS;
    float *to = memset(sample, 0, WV_SAMPLED_CHANGES * (size_t)width * sizeof *sample);
    for (const wv_shard_changes *shard = shards; shard < shards + WV_SHARDS; shard++) {
        int64_t count = shard->starts[WV_PARTS], taken = count < most ? count : most;
        for (int64_t k = 0; k < taken; k++, to += width)
            wv_add_change(change_at(shard, (2 * k + 1) * count / (2 * taken), width), width, to);
    }
    if (to > sample)
        WV_VARIANT(wv_measure_curvature)(curvature, sample, (to - sample) / width, true);
}

/* Chains one part's changes by row, in shard order. The worker's slots lead to each chain's first
 * link, which also stands before the others. Returns the end of the links, or 0 for no memory. */
static int32_t link_changes(worker *w, const wv_shard_changes *shards, int part,
                            row_copies *copies) {
    int32_t end = 1;
    for (int s = 0; s < WV_SHARDS; s++)
        end += shards[s].starts[part + 1] - shards[s].starts[part];
    if ((size_t)end > w->link_capacity) {
        free(w->links);
        w->links = malloc(2 * (size_t)end * sizeof *w->links);
        if (!(w->link_capacity = w->links ? 2 * (size_t)end : 0))
            return 0;
    }
    for (int32_t s = WV_SHARDS - 1, at = end; s >= 0; s--)
        for (int32_t k = shards[s].starts[part]; k < shards[s].starts[part + 1]; k++) {
            wv_change_entry entry = shards[s].entries[k];
            w->links[--at] = (struct link){change_at(shards + s, entry.place, copies->width),
                                           entry.row, copies->slots[entry.row]};
            copies->slots[entry.row] = at;
        }
    return end;
}

/* Adds the damped sum of a chain of changes to their row. */
WV_INLINE void merge_chain(const worker *w, int32_t first, const wv_curvature *curvature,
                           float *sum, float *row) {
    const int width = (int)curvature->size;
    float *next = sum + width;
    for (int32_t at = first; at; at = w->links[at].next) {
        float *to = at == first ? sum : next;
        for (int i = 0; i < width; i++)
            to[i] = wv_widen(w->links[at].change[WV_CHANGE_HEAD + i]);
        if (at != first)
            WV_VARIANT(wv_follow)(sum, next, w->alpha, curvature);
    }
    for (int i = 0; i < width; i += WV_LANES)
        vec_store(row + i, vec_load(row + i) + vec_load(sum + i));
}

/* Merges one part of one matrix. False if there was no memory. */
static bool merge_part(worker *w, const wv_shard_changes *shards, int part,
                       const wv_curvature *curvature, int matrix) {
    row_copies *copies = w->copies + matrix;
    const int width = copies->width;
    int32_t end = link_changes(w, shards, part, copies), *firsts = copies->slots;
    for (int32_t at = 1; at < end; at++) {
        const struct link link = w->links[at];
        int32_t later = at + ROWS_AHEAD < end ? at + ROWS_AHEAD : at;
        if (firsts[w->links[later].row] == later) {
            prefetch_row(copies->shared + w->links[later].row * copies->stride, width);
            for (; later; later = w->links[later].next)
                fetch_bytes(w->links[later].change, (size_t)width * sizeof(uint16_t) + 64);
        }
        if (!firsts[link.row])
            continue;
        firsts[link.row] = 0;
        float *row = copies->shared + link.row * copies->stride;
        if (link.next)
            merge_chain(w, at, curvature, w->samples[matrix].changes, row);
        else
            wv_add_change(link.change, width, row);
    }
    return end;
}

/* One matrix's share of a task, once any training is done. False if there was no memory. */
static bool finish_task(worker *w, wv_rounds *rounds, wv_task task, int matrix) {
    const row_set *rows = rows_of(w, matrix);
    wv_shard_changes *shards = rounds->shards[matrix];
    if (task.phase == WV_TRAIN)
        return take_changes(rows->copies, shards + task.index);
    if (task.phase == WV_MERGE)
        return merge_part(w, shards, task.index, rounds->curvatures + matrix, matrix);
    const change_sample *own = w->samples + matrix;
    if (task.index == matrix)
        measure_changes(shards, rounds->curvatures[matrix] = own->curvature, own->changes);
    return true;
}
