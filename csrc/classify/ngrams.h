/* Word n-grams: the rows that a line's words give, one word at a time. */
#pragma once
#include "subwords/hashing.h"

#define WV_MAX_WORD_NGRAM 255

/* The hashes of the n-grams that end at the last word and may grow: runs[k] has k + 1 words. */
typedef struct {
    int32_t longest, open; /* set `open` to 0 at the start of a line */
    uint64_t runs[WV_MAX_WORD_NGRAM];
} wv_word_ngrams;

/* Calls visit(context, row) for each n-gram of two words or more that ends at this word. */
static inline __attribute__((always_inline)) void
wv_next_word(wv_word_ngrams *ngrams, const wv_hashing *hashing, uint32_t hash,
             void (*visit)(void *, int32_t), void *context) {
    if (ngrams->longest < 2 || !hashing->buckets)
        return;
    uint64_t word = (uint64_t)(int32_t)hash; /* sign-extended, as in fastText */
    for (int32_t k = ngrams->open; k > 0; k--) {
        ngrams->runs[k] = ngrams->runs[k - 1] * 116049371 + word;
        int32_t row = wv_bucket_row(hashing, (uint32_t)(ngrams->runs[k] % hashing->buckets));
        if (row >= 0)
            visit(context, row);
    }
    ngrams->runs[0] = word;
    ngrams->open += ngrams->open < ngrams->longest - 1;
}
