/* The dictionary of a fastText file. An entry is a word, a NUL, an int64 count and a type byte. */
#pragma once
#include <stdint.h>

#define WV_ENTRY_TAIL 10 /* the bytes of an entry after its word */

/* How many of the `size` bytes `count` entries take, or -1 if they do not fit. */
int64_t wv_measure_entries(const uint8_t *entries, int64_t size, int64_t count);

/* Takes apart entries that were measured as `size` bytes. `offsets` has count + 1 places. */
void wv_split_entries(const uint8_t *entries, int64_t size, int64_t count, uint8_t *words,
                      int64_t *offsets, int64_t *counts, uint8_t *types);

/* For each word, its CRC-32 << 32 | its number: the index of a native file's keys, unsorted. */
void wv_index_words(const uint8_t *words, const int64_t *offsets, int64_t count, uint64_t *index);
