/* fastText's hash, and the rows of the input matrix that it gives to a word's character n-grams. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define WV_END_WORD "</s>" /* ends each line, and has no n-grams */
#define WV_END_LENGTH 4

/* A slot of the table of the buckets that pruning kept. An empty one has the position -1. */
typedef struct {
    int32_t bucket, position;
} wv_kept_bucket;

typedef struct {
    int32_t min_n, max_n;
    uint32_t buckets;
    int32_t first_word, first_bucket; /* the rows of word 0 and of bucket 0 */
    const wv_kept_bucket *kept;       /* NULL unless the model is pruned */
    uint32_t kept_mask;
} wv_hashing;

#define WV_HASH_START 2166136261u

/* FNV-1a, but each byte is sign-extended: the published models were trained so. */
static inline uint32_t wv_hash_byte(uint32_t hash, uint8_t byte) {
    return (hash ^ (uint32_t)(int8_t)byte) * 16777619u;
}

static inline uint32_t wv_hash(const uint8_t *word, size_t length) {
    uint32_t hash = WV_HASH_START;
    for (size_t i = 0; i < length; i++)
        hash = wv_hash_byte(hash, word[i]);
    return hash;
}

/* The bucket's slot, or the empty one where it would go. */
static inline uint32_t wv_kept_slot(const wv_kept_bucket *kept, uint32_t mask, uint32_t bucket) {
    uint32_t at = (uint32_t)(bucket * 0x9E3779B97F4A7C15ull >> 32) & mask;
    while (kept[at].position >= 0 && (uint32_t)kept[at].bucket != bucket)
        at = (at + 1) & mask;
    return at;
}

/* The row of a bucket, or -1 if it was pruned. */
static inline int32_t wv_bucket_row(const wv_hashing *hashing, uint32_t bucket) {
    int32_t position = (int32_t)bucket;
    if (hashing->kept)
        position = hashing->kept[wv_kept_slot(hashing->kept, hashing->kept_mask, bucket)].position;
    return position < 0 ? -1 : hashing->first_bucket + position;
}

static inline bool wv_continues_character(uint8_t byte) { return (byte & 0xC0) == 0x80; }

/* Calls visit(context, row) for the word's own row, if `index` is not -1, and then for each n-gram
 * of "<word>", by start and then by length. A bracket alone is no n-gram. */
static inline __attribute__((always_inline)) void
wv_each_row(const wv_hashing *hashing, const uint8_t *word, size_t length, int32_t index,
            void (*visit)(void *, int32_t), void *context) {
    if (index >= 0)
        visit(context, hashing->first_word + index);
    if (!hashing->buckets || hashing->max_n < 1 || !length ||
        (length == WV_END_LENGTH && !memcmp(word, WV_END_WORD, length)))
        return;
    for (size_t start = 0; start <= length; start++) { /* 0 is "<", and length + 1 is ">" */
        if (start && wv_continues_character(word[start - 1]))
            continue;
        uint32_t hash = WV_HASH_START;
        size_t at = start;
        for (int32_t n = 1; n <= hashing->max_n && at <= length + 1; n++) {
            hash = wv_hash_byte(hash, !at ? '<' : at > length ? '>' : word[at - 1]);
            for (at++; at <= length && wv_continues_character(word[at - 1]); at++)
                hash = wv_hash_byte(hash, word[at - 1]);
            if (n < hashing->min_n || (n == 1 && !start))
                continue;
            int32_t row = wv_bucket_row(hashing, hash % hashing->buckets);
            if (row >= 0)
                visit(context, row);
        }
    }
}
