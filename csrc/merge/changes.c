#include "merge/changes.h"

#include <string.h>

static inline uint16_t narrow(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return (uint16_t)((bits + 0x8000) >> 16);
}

static inline float widen(uint16_t half) {
    uint32_t bits = (uint32_t)half << 16;
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

enum { AHEAD = 4 }; /* rows, for prefetching */

static inline void prefetch(wv_replica matrix, int64_t row) {
    for (int64_t i = 0; i < matrix.size; i += 16) {
        __builtin_prefetch(matrix.own + row * matrix.stride + i);
        __builtin_prefetch(matrix.base + row * matrix.size + i);
    }
}

int64_t wv_take_changes(wv_replica matrix, const int32_t *rows, int64_t count, uint16_t *changes) {
    int64_t taken = 0, size = matrix.size;
    for (const int32_t *row = rows; row < rows + count; row++) {
        if (rows + count - row > AHEAD)
            prefetch(matrix, row[AHEAD]);
        const float *own = matrix.own + *row * matrix.stride, *base = matrix.base + *row * size;
        if (!memcmp(own, base, (size_t)size * sizeof *own))
            continue;
        uint16_t *change = changes + taken++ * (size + WV_CHANGE_HEAD);
        memcpy(change, row, sizeof *row);
        for (int64_t i = 0; i < size; i++)
            change[WV_CHANGE_HEAD + i] = narrow(own[i] - base[i]);
    }
    return taken;
}

void wv_apply_changes(wv_replica matrix, const uint16_t *changes, int64_t count) {
    int64_t size = matrix.size;
    for (; count--; changes += size + WV_CHANGE_HEAD) {
        int32_t row;
        memcpy(&row, changes, sizeof row);
        float *restrict own = matrix.own + row * matrix.stride;
        float *restrict base = matrix.base + row * size;
        for (int64_t i = 0; i < size; i++)
            own[i] = base[i] += widen(changes[WV_CHANGE_HEAD + i]);
    }
}

void wv_sum_changes(const uint16_t *changes, const int32_t *slots, int64_t count, int64_t size,
                    float *sums) {
    for (int64_t n = 0; n < count; n++) {
        const uint16_t *change = changes + n * (size + WV_CHANGE_HEAD) + WV_CHANGE_HEAD;
        float *sum = sums + slots[n] * size;
        for (int64_t i = 0; i < size; i++)
            sum[i] += widen(change[i]);
    }
}

void wv_pack_changes(const int32_t *rows, const float *sums, int64_t count, int64_t size,
                     uint16_t *changes) {
    for (int64_t n = 0; n < count; n++, changes += size + WV_CHANGE_HEAD) {
        memcpy(changes, rows + n, sizeof *rows);
        for (int64_t i = 0; i < size; i++)
            changes[WV_CHANGE_HEAD + i] = narrow(sums[n * size + i]);
    }
}
