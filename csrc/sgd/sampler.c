#include "sgd/sampler.h"

#include <stdlib.h>

static void set_side(wv_alias *entry, int side, const uint32_t *starts, int32_t run) {
    entry->runs[side].first = starts[run];
    entry->runs[side].length = starts[run + 1] - starts[run];
}

wv_status wv_alias_build(const double *weights, const uint32_t *starts, int32_t runs,
                         wv_alias *table) {
    double *share = malloc((size_t)runs * sizeof *share);
    int32_t *stacks =
        malloc((size_t)runs * sizeof *stacks); /* light from one end, heavy from the other */
    if (!share || !stacks) {
        free(share);
        free(stacks);
        return WV_NO_MEMORY;
    }
    double total = 0;
    int32_t heaviest = 0, light = 0, heavy = runs;
    for (int32_t r = 0; r < runs; r++) {
        total += weights[r];
        heaviest = weights[r] > weights[heaviest] ? r : heaviest;
    }
    for (int32_t r = 0; r < runs; r++) {
        share[r] = weights[r] / total * runs;
        stacks[share[r] < 1 ? light++ : --heavy] = r;
        set_side(&table[r], 0, starts, r);
        /* What stands if the entry is left unpaired, with a share of 1 but for rounding. */
        table[r].threshold = 0;
        set_side(&table[r], 1, starts, weights[r] > 0 ? r : heaviest);
    }
    while (light > 0 && heavy < runs) {
        int32_t small = stacks[--light], large = stacks[heavy];
        table[small].threshold = (uint32_t)(share[small] * 0x1p32);
        set_side(&table[small], 1, starts, large);
        share[large] -= 1 - share[small];
        if (share[large] < 1)
            stacks[light++] = stacks[heavy++];
    }
    free(share);
    free(stacks);
    return WV_OK;
}
