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

WV_INLINE uint16_t *change_at(const wv_shard_changes *shard, int64_t place, int width) {
    return shard->changes + place * (width + WV_CHANGE_HEAD);
}

WV_INLINE void fetch_change(const uint16_t *change, int width, const bool to_write) {
    for (int at = 0; at < width + WV_CHANGE_HEAD; at += 2 * LINE)
        to_write ? __builtin_prefetch(change + at, 1) : __builtin_prefetch(change + at);
}

/* The row to prefetch while at `slot`. */
WV_INLINE int32_t later_row(const row_copies *copies, int32_t slot) {
    return copies->rows[slot + ROWS_AHEAD < copies->used ? slot + ROWS_AHEAD : slot];
}

/* Gives each part room for the changes of its rows' copies. False if there is no memory. */
static bool lay_out_parts(wv_shard_changes *shard, const row_copies *copies) {
    if ((size_t)copies->used > shard->capacity) {
        size_t capacity = (size_t)copies->used + (size_t)copies->used / 4;
        free(shard->changes);
        shard->changes = malloc(capacity * (copies->width + WV_CHANGE_HEAD) * sizeof(uint16_t));
        shard->capacity = shard->changes ? capacity : 0;
    }
    int32_t sizes[WV_PARTS] = {0};
    for (int32_t slot = 1; slot < copies->used; slot++)
        sizes[copies->rows[slot] % WV_PARTS]++;
    for (int32_t part = 0, start = 0; part < WV_PARTS; start += sizes[part++])
        shard->starts[part] = shard->ends[part] = start;
    return shard->changes;
}

/* Turns the copies into the shard's changes, and clears them. False if there was no memory. */
static bool take_changes(row_copies *copies, wv_shard_changes *shard) {
    const int width = copies->width;
    const bool has_room = lay_out_parts(shard, copies);
    for (int32_t slot = 1; has_room && slot < copies->used; slot++) {
        int32_t row = copies->rows[slot], *end = shard->ends + row % WV_PARTS;
        int32_t later = later_row(copies, slot);
        prefetch_to_read(copies->shared + later * copies->stride, width);
        fetch_change(change_at(shard, shard->ends[later % WV_PARTS], width), width, true);
        *end += wv_take_change(row, copy_at(copies, slot), copies->shared + row * copies->stride,
                               width, change_at(shard, *end, width));
    }
    copies_clear(copies);
    return has_room && !copies->failed;
}

/* From an even sample of the round's changes to one matrix. */
static void measure_changes(const wv_shard_changes *shards, wv_curvature curvature, float *sample) {
    const int width = (int)curvature.size, most = WV_SAMPLED_CHANGES / WV_SHARDS;
    float *to = memset(sample, 0, WV_SAMPLED_CHANGES * (size_t)width * sizeof *sample);
    for (const wv_shard_changes *shard = shards; shard < shards + WV_SHARDS; shard++) {
        int64_t count = 0;
        for (int part = 0; part < WV_PARTS; part++)
            count += shard->ends[part] - shard->starts[part];
        for (int64_t k = 0, taken = count < most ? count : most; k < taken; k++, to += width) {
            int64_t part = 0, at = (2 * k + 1) * count / (2 * taken);
            for (; shard->starts[part] + at >= shard->ends[part]; part++)
                at -= shard->ends[part] - shard->starts[part];
            wv_add_change(change_at(shard, shard->starts[part] + at, width), width, to);
        }
    }
    if (to > sample)
        WV_VARIANT(wv_measure_curvature)(curvature, sample, (to - sample) / width, true);
}

/* Adds a change to the damped sum of the earlier ones to its row, which `sums` keeps. */
WV_INLINE void sum_change(row_copies *sums, const uint16_t *change, float alpha,
                          const wv_curvature *curvature, float *spare) {
    int32_t row = wv_changed_row(change), slot = sums->slots[row];
    float *to = slot ? spare : new_slot(sums, row);
    for (int i = 0; i < sums->width; i++)
        to[i] = wv_widen(change[WV_CHANGE_HEAD + i]);
    if (slot)
        WV_VARIANT(wv_follow)(copy_at(sums, slot), spare, alpha, curvature);
}

/* Merges one part of one matrix, in the room of the worker's copies. False for no memory. */
static bool merge_part(worker *w, const wv_shard_changes *shards, int part,
                       const wv_curvature *curvature, int matrix) {
    row_copies *sums = w->copies + matrix;
    const int width = sums->width;
    for (const wv_shard_changes *shard = shards; shard < shards + WV_SHARDS; shard++) {
        const wv_shard_changes *next = shard + (shard + 1 < shards + WV_SHARDS);
        int32_t later = next->starts[part];
        for (int32_t at = shard->starts[part]; at < shard->ends[part]; at++) {
            if (later < next->ends[part])
                fetch_change(change_at(next, later++, width), width, false);
            if (at + 2 < shard->ends[part])
                __builtin_prefetch(sums->slots + wv_changed_row(change_at(shard, at + 2, width)));
            sum_change(sums, change_at(shard, at, width), w->alpha, curvature,
                       w->samples[matrix].changes);
        }
    }
    for (int32_t slot = 1; slot < sums->used; slot++) {
        prefetch_row(sums->shared + later_row(sums, slot) * sums->stride, width);
        float *row = sums->shared + sums->rows[slot] * sums->stride, *sum = copy_at(sums, slot);
        for (int i = 0; i < width; i += WV_LANES)
            vec_store(row + i, vec_load(row + i) + vec_load(sum + i));
    }
    copies_clear(sums);
    return !sums->failed;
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
