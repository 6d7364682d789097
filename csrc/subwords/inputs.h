/* An input matrix as it lies in memory or in a mapped file, and sums of its rows. */
#pragma once
#include <stddef.h>
#include <stdint.h>

#define WV_CENTROIDS 256
#define WV_PENDING_ROWS 32

typedef float wv_unaligned_float __attribute__((aligned(1)));

/* A row is `size` floats or, if there are centroids, a byte for each part of `part_size` floats. */
typedef struct {
    const uint8_t *rows;
    int64_t stride; /* in bytes */
    int32_t size, part_size;
    const float *centroids;    /* for each part, WV_CENTROIDS of its width */
    const uint8_t *norm_codes; /* for each row, or NULL */
    const float *norms;        /* for each code */
} wv_inputs;

static inline void wv_add_row(const wv_inputs *inputs, int32_t row, float *restrict sum) {
    const uint8_t *bytes = inputs->rows + row * inputs->stride;
    const int32_t size = inputs->size;
    if (!inputs->centroids) {
        const wv_unaligned_float *values = (const wv_unaligned_float *)bytes;
        for (int32_t i = 0; i < size; i++)
            sum[i] += values[i];
        return;
    }
    float norm = inputs->norm_codes ? inputs->norms[inputs->norm_codes[row]] : 1;
    for (int64_t at = 0; at < size; at += inputs->part_size) {
        int64_t width = size - at < inputs->part_size ? size - at : inputs->part_size;
        const float *centroid = inputs->centroids + WV_CENTROIDS * at + *bytes++ * width;
        for (int64_t i = 0; i < width; i++)
            sum[at + i] += norm * centroid[i];
    }
}

/* A sum whose rows wait a while, so that they come from memory side by side. */
typedef struct {
    const wv_inputs *inputs;
    float *sum;
    int64_t count; /* of the rows, added or waiting */
    int waiting;
    int32_t pending[WV_PENDING_ROWS];
} wv_row_sum;

static inline void wv_sum_flush(wv_row_sum *sum) {
    for (int k = 0; k < sum->waiting; k++)
        wv_add_row(sum->inputs, sum->pending[k], sum->sum);
    sum->waiting = 0;
}

/* `context` is a wv_row_sum. */
static inline void wv_sum_add(void *context, int32_t row) {
    wv_row_sum *sum = context;
    const uint8_t *bytes = sum->inputs->rows + row * sum->inputs->stride;
    for (int64_t at = 0; at < sum->inputs->stride; at += 64)
        __builtin_prefetch(bytes + at);
    sum->count++;
    sum->pending[sum->waiting++] = row;
    if (sum->waiting == WV_PENDING_ROWS)
        wv_sum_flush(sum);
}
