/* One thread's copies of any rows of a matrix, each made when it is first asked for. They lie in
 * blocks that never move, and that serve again once the copies are cleared. */
#pragma once
#include <string.h>

#include "base/aligned.h"
#include "sgd/prefetch.h"
#include "sgd/sgd.h"

#define BLOCK_COPIES 128

typedef struct {
    float *shared;
    int64_t stride;
    int width;
    int32_t *slots; /* for each row: that of its copy, or 0 */
    float **blocks;
    int32_t *rows; /* for each slot */
    int32_t used;  /* slots, of which 0 is never a copy's */
    int32_t capacity;
    bool failed; /* to get memory, so that slot 0 has stood in for a copy */
} row_copies;

static bool copies_grow(row_copies *copies) {
    size_t bytes = BLOCK_COPIES * (size_t)copies->stride * sizeof(float);
    float *block = wv_aligned_alloc(64, bytes);
    if (!block)
        return false;
    copies->blocks[copies->capacity / BLOCK_COPIES] = block;
    copies->capacity += BLOCK_COPIES;
    return true;
}

/* False if there is no memory. Either way copies_close ends it. */
static bool copies_open(row_copies *copies, const wv_matrix *matrix, int width) {
    size_t slots = (size_t)matrix->rows + 1; /* only the pages that are used take memory */
    *copies = (row_copies){.shared = matrix->shared,
                           .stride = matrix->stride,
                           .width = width,
                           .slots = calloc(slots, sizeof(int32_t)),
                           .blocks = malloc((slots / BLOCK_COPIES + 1) * sizeof(float *)),
                           .rows = malloc(slots * sizeof(int32_t)),
                           .used = 1};
    return copies->slots && copies->blocks && copies->rows && copies_grow(copies);
}

static void copies_close(row_copies *copies) {
    for (int32_t block = 0; block < copies->capacity / BLOCK_COPIES; block++)
        wv_aligned_free(copies->blocks[block]);
    free(copies->slots);
    free(copies->blocks);
    free(copies->rows);
}

WV_INLINE float *copy_at(const row_copies *copies, uint32_t slot) {
    return copies->blocks[slot / BLOCK_COPIES] + slot % BLOCK_COPIES * copies->stride;
}

static void copies_clear(row_copies *copies) {
    for (; copies->used > 1; copies->used--)
        copies->slots[copies->rows[copies->used - 1]] = 0;
}

/* Room for a row that has none yet. */
WV_INLINE float *new_slot(row_copies *copies, int64_t row) {
    if (copies->used == copies->capacity && !copies_grow(copies)) {
        copies->failed = true;
        return copy_at(copies, 0);
    }
    copies->rows[copies->used] = (int32_t)row;
    return copy_at(copies, copies->slots[row] = copies->used++);
}

static __attribute__((noinline)) float *new_copy(row_copies *copies, int64_t row) {
    return memcpy(new_slot(copies, row), copies->shared + row * copies->stride,
                  (size_t)copies->width * sizeof(float));
}

WV_INLINE float *copy_of(row_copies *copies, int64_t row) {
    int32_t slot = copies->slots[row];
    return slot ? copy_at(copies, slot) : new_copy(copies, row);
}
