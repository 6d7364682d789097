/* Text to word ids and counts, a block at a time.
 *
 * All threads look a block's words up in one table, and count them; then one thread adds, in order,
 * the few that were missing. So ids go by first appearance, whatever the number of threads. Rules
 * about a word's bytes are checked only on that second, rare path. */
#pragma once
#include "text/scan.h"

#define WV_SLICES 64
#define WV_COUNTING_THREADS 16 /* at most */
#define WV_MAX_BLOCK ((size_t)1 << 30)

/* One thread's counts, a byte a word. A byte that overflows carries into the table's count. */
typedef struct {
    uint8_t *counts;
    size_t size;
} wv_low_counts;

typedef struct {
    wv_words words; /* whose counts are whole only after wv_gather_counts */
    wv_low_counts low_counts[WV_COUNTING_THREADS];
    bool keep_empty_lines;
    bool line_open;    /* the last id given out was a word */
    int64_t line_ends; /* all that were read, those of empty lines too */
    int64_t overlong;  /* words left out for their length */
    wv_slice slices[WV_SLICES];
} wv_encoder;

wv_status wv_encoder_init(wv_encoder *encoder, bool keep_empty_lines);
void wv_encoder_free(wv_encoder *encoder);

/* Moves the threads' counts into the table. */
void wv_gather_counts(wv_encoder *encoder);

/* Encodes a block that ends between words. `ids` has room for `size` ids; `count` gets how many
 * were written. WV_BAD_INPUT means that the block broke a strict rule, somewhere. */
wv_status wv_encode(wv_encoder *encoder, const wv_rules *rules, const uint8_t *text, size_t size,
                    int threads, uint32_t *ids, size_t *count);
