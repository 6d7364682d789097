/* The rows and the vectors of many words. */
#pragma once
#include "subwords/hashing.h"
#include "subwords/inputs.h"

/* Word i is bytes[offsets[i]] up to bytes[offsets[i + 1]]. */
typedef struct {
    const uint8_t *bytes;
    const int64_t *offsets;
    const int32_t *indices; /* each word's place in the vocabulary, or -1 */
    int64_t count;
} wv_word_list;

void wv_hash_words(const uint8_t *bytes, const int64_t *offsets, int64_t count, uint32_t *hashes);

/* Word i's rows become rows[starts[i]] up to rows[starts[i + 1]]. `rows` may be NULL, to measure.
 */
void wv_word_rows(const wv_hashing *hashing, wv_word_list words, int64_t *starts, int32_t *rows);

/* Each row of `vectors`, which starts as zeros, becomes the mean of its word's rows. */
void wv_compose(const wv_hashing *hashing, const wv_inputs *inputs, wv_word_list words,
                float *vectors);

/* Enters `count` pairs in a table of more than `count` slots, which are all empty. */
void wv_fill_kept(const wv_kept_bucket *pairs, int64_t count, wv_kept_bucket *table, uint32_t mask);
