#include "subwords/dictionary.h"

#include <string.h>

int64_t wv_measure_entries(const uint8_t *entries, int64_t size, int64_t count) {
    int64_t at = 0;
    for (int64_t i = 0; i < count; i++) {
        const uint8_t *end = memchr(entries + at, 0, (size_t)(size - at));
        if (!end || (at = end - entries + WV_ENTRY_TAIL) > size)
            return -1;
    }
    return at;
}

void wv_split_entries(const uint8_t *entries, int64_t size, int64_t count, uint8_t *words,
                      int64_t *offsets, int64_t *counts, uint8_t *types) {
    int64_t room = size - count * WV_ENTRY_TAIL; /* checked, as a mapped file may change */
    int64_t used = offsets[0] = 0;
    for (int64_t i = 0; i < count; i++, entries += WV_ENTRY_TAIL) {
        while (used < room && *entries)
            words[used++] = *entries++;
        offsets[i + 1] = used;
        memcpy(counts + i, entries + 1, sizeof *counts);
        types[i] = entries[WV_ENTRY_TAIL - 1];
    }
}

void wv_index_words(const uint8_t *words, const int64_t *offsets, int64_t count, uint64_t *index) {
    uint32_t table[256];
    for (uint32_t byte = 0; byte < 256; byte++) {
        table[byte] = byte;
        for (int bit = 0; bit < 8; bit++)
            table[byte] = table[byte] >> 1 ^ (table[byte] & 1 ? 0xEDB88320u : 0);
    }
    for (int64_t i = 0; i < count; i++) {
        uint32_t crc = UINT32_MAX;
        for (int64_t at = offsets[i]; at < offsets[i + 1]; at++)
            crc = crc >> 8 ^ table[(crc ^ words[at]) & 0xFF];
        index[i] = (uint64_t)~crc << 32 | (uint64_t)i;
    }
}
