#include <math.h>

#include "check.h"
#include "merge/changes.h"

enum { ROWS = 3, SIZE = 11, STRIDE = 16, WIDTH = SIZE + WV_CHANGE_HEAD };

/* An odd size leaves every other change's row number unaligned. */
static void changes_go_round(void) {
    float own[ROWS * STRIDE] = {0}, base[ROWS * SIZE] = {0}, sums[2 * SIZE] = {0};
    uint16_t changes[2 * WIDTH];
    wv_replica matrix = {own, base, STRIDE, SIZE};
    own[0] = 3, own[SIZE - 1] = 4, own[2 * STRIDE + SIZE - 1] = -0.1f;
    CHECK(wv_take_changes(matrix, (int32_t[]){0, 1, 2}, ROWS, changes) == 2);
    wv_sum_changes(changes, (int32_t[]){0, 1}, 2, SIZE, sums);
    CHECK(sums[0] == 3 && sums[SIZE - 1] == 4);
    sums[0] /= 2, sums[SIZE - 1] /= 2;
    wv_pack_changes((int32_t[]){0, 2}, sums, 2, SIZE, changes);
    wv_apply_changes(matrix, changes, 2);
    CHECK(own[0] == 1.5f && base[SIZE - 1] == 2 && own[SIZE] == 0);
    CHECK(fabsf(base[ROWS * SIZE - 1] + 0.1f) < 4e-4f);
    CHECK(wv_take_changes(matrix, (int32_t[]){0, 1, 2}, ROWS, changes) == 0);
}

int main(void) { changes_go_round(); }
