/* Every family's scores against 64-bit sums, in buffers of exactly the stated size. */
#include <string.h>

#include "check.h"
#include "quantized/scores.h"

enum { RANDOM, HIGHEST, LOWEST };

static void compare(int bits, int size, int rows, int fill, wv_family family, bool vnni) {
    int parts = 16 / bits, bytes = (size * bits + 7) / 8, most = INT32_MAX / 255 / size;
    int span = ((bytes + 1) / 2 + WV_SPAN_UNIT - 1) / WV_SPAN_UNIT * WV_SPAN_UNIT;
    uint8_t *codes = malloc((size_t)(rows * bytes));
    float *factors = calloc((size_t)rows * WV_FACTORS, 4), *scores = calloc((size_t)rows, 4);
    int16_t *planes = calloc((size_t)(parts * span), 2);
    int64_t *chosen = calloc((size_t)rows, 8);
    int32_t offset = 0;
    most = most < INT16_MAX ? most : INT16_MAX;
    for (int i = 0; i < rows * bytes; i++)
        codes[i] = fill == RANDOM ? (uint8_t)rand() : 255;
    for (int d = 0; d < size; d++) {
        int value = fill == RANDOM ? rand() % (2 * most) - most : fill == HIGHEST ? most : -most;
        planes[d % parts * span + d / parts] = (int16_t)value;
        offset += value * (1 << (bits - 1));
    }
    for (int row = 0; row < rows; row++) {
        factors[row * WV_FACTORS + WV_STEP] = 2;
        factors[row * WV_FACTORS + WV_WEIGHT] = (float)row;
        chosen[row] = rows - 1 - row;
    }
    wv_queries query = {planes, &offset, &(float){0.25f}, &(float){3}, 1, span};
    for (int gather = 0; gather < 2; gather++) {
        wv_score_codes((wv_codes){codes, factors, rows, bytes, bits}, query, gather ? chosen : NULL,
                       rows, scores, 2, family, vnni);
        for (int i = 0; i < rows; i++) {
            int64_t row = gather ? chosen[i] : i, sum = 0;
            for (int d = 0; d < size; d++) {
                int code = codes[row * bytes + d * bits / 8] >> d * bits % 8 & ((1 << bits) - 1);
                sum += (int64_t)(code - (1 << (bits - 1))) * planes[d % parts * span + d / parts];
            }
            CHECK(scores[i] == 0.5f * (float)sum + 3 * (float)row);
        }
    }
    free(codes), free(factors), free(scores), free(planes), free(chosen);
}

int main(void) {
    static const int sizes[] = {1, 2, 3, 31, 64, 65, 127, 300, 1025};
    for (int kernel = 0; kernel <= WV_FAMILY_COUNT; kernel++) {
        bool vnni = kernel == WV_FAMILY_COUNT;
        wv_family family = vnni ? WV_AVX512 : (wv_family)kernel;
        for (int bits = 4; bits <= 8 && wv_cpu_supports(family); bits += 4) {
            for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
                for (int fill = RANDOM; fill <= LOWEST; fill++)
                    compare(bits, sizes[i], 150, fill, family, vnni);
            compare(bits, 20, 4500, RANDOM, family, vnni);
        }
    }
}
