/* Changes to a matrix's rows, as they travel between ranks.
 *
 * A change is `size` + 2 halfwords: the row's number, then the differences as bfloat16. Rounding
 * moves a difference by at most 0.4% of itself, far less than the noise of the steps that made it.
 */
#pragma once
#include <stdint.h>

enum { WV_CHANGE_HEAD = 2 };

typedef struct {
    float *own;  /* what this rank trains; rows are `stride` apart */
    float *base; /* each row as all ranks had it at its last merge; rows are `size` apart */
    int64_t stride, size;
} wv_replica;

/* Write the changes of those of `rows` that differ from their base, and return how many. */
int64_t wv_take_changes(wv_replica matrix, const int32_t *rows, int64_t count, uint16_t *changes);

/* Add each change to its row's base, and make the rank's own row equal to that. */
void wv_apply_changes(wv_replica matrix, const uint16_t *changes, int64_t count);

/* Add change i to row slots[i] of `sums`. */
void wv_sum_changes(const uint16_t *changes, const int32_t *slots, int64_t count, int64_t size,
                    float *sums);

/* Write sums[i] as the change of rows[i]. */
void wv_pack_changes(const int32_t *rows, const float *sums, int64_t count, int64_t size,
                     uint16_t *changes);
