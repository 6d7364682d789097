#include "subwords/compose.h"

void wv_hash_words(const uint8_t *bytes, const int64_t *offsets, int64_t count, uint32_t *hashes) {
    for (int64_t i = 0; i < count; i++)
        hashes[i] = wv_hash(bytes + offsets[i], (size_t)(offsets[i + 1] - offsets[i]));
}

typedef struct {
    int32_t *rows;
    int64_t count;
} row_list;

static void append_row(void *context, int32_t row) {
    row_list *list = context;
    if (list->rows)
        list->rows[list->count] = row;
    list->count++;
}

void wv_word_rows(const wv_hashing *hashing, wv_word_list words, int64_t *starts, int32_t *rows) {
    row_list list = {rows, 0};
    starts[0] = 0;
    for (int64_t i = 0; i < words.count; i++) {
        size_t length = (size_t)(words.offsets[i + 1] - words.offsets[i]);
        wv_each_row(hashing, words.bytes + words.offsets[i], length, words.indices[i], append_row,
                    &list);
        starts[i + 1] = list.count;
    }
}

void wv_compose(const wv_hashing *hashing, const wv_inputs *inputs, wv_word_list words,
                float *vectors) {
    for (int64_t i = 0; i < words.count; i++) {
        wv_row_sum sum = {.inputs = inputs, .sum = vectors + i * inputs->size};
        size_t length = (size_t)(words.offsets[i + 1] - words.offsets[i]);
        wv_each_row(hashing, words.bytes + words.offsets[i], length, words.indices[i], wv_sum_add,
                    &sum);
        wv_sum_flush(&sum);
        float share = sum.count ? 1.0f / (float)sum.count : 0;
        for (int32_t k = 0; k < inputs->size; k++)
            sum.sum[k] *= share;
    }
}

void wv_fill_kept(const wv_kept_bucket *pairs, int64_t count, wv_kept_bucket *table,
                  uint32_t mask) {
    for (int64_t i = 0; i < count; i++)
        table[wv_kept_slot(table, mask, (uint32_t)pairs[i].bucket)] = pairs[i];
}
