#include "sgd/huffman.h"

#include <stdlib.h>

wv_status wv_huffman(const int64_t *counts, int32_t words, int32_t *parent, uint8_t *bit) {
    int64_t *inner_counts = calloc((size_t)words, sizeof *inner_counts);
    if (!inner_counts)
        return WV_NO_MEMORY;
    int32_t leaf = words - 1, inner = 0;
    for (int32_t made = 0; made < words - 1; made++) {
        for (uint8_t side = 0; side < 2; side++) {
            int32_t child;
            if (leaf >= 0 && (inner == made || counts[leaf] < inner_counts[inner])) {
                inner_counts[made] += counts[leaf];
                child = leaf--;
            } else {
                inner_counts[made] += inner_counts[inner];
                child = words + inner++;
            }
            parent[child] = words + made;
            bit[child] = side;
        }
    }
    parent[2 * words - 2] = -1;
    bit[2 * words - 2] = 0;
    free(inner_counts);
    return WV_OK;
}
