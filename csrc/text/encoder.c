#include "text/encoder.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/ids.h"
#include "base/threads.h"
#include "text/utf8.h"

enum { SLICE_BYTES = 1 << 15, WORDS_PER_SLICE = 1024, PREFETCH_AHEAD = 8 };

typedef struct {
    wv_encoder *encoder;
    const wv_rules *rules;
    int slices;
    atomic_int next;
} round_of_slices;

wv_status wv_encoder_init(wv_encoder *encoder, bool keep_empty_lines) {
    *encoder = (wv_encoder){.keep_empty_lines = keep_empty_lines};
    return wv_words_init(&encoder->words);
}

void wv_encoder_free(wv_encoder *encoder) {
    wv_words_free(&encoder->words);
    for (int i = 0; i < WV_SLICES; i++)
        wv_slice_free(&encoder->slices[i]);
    for (int t = 0; t < WV_COUNTING_THREADS; t++)
        free(encoder->low_counts[t].counts);
    *encoder = (wv_encoder){0};
}

void wv_gather_counts(wv_encoder *encoder) {
    for (int t = 0; t < WV_COUNTING_THREADS; t++) {
        wv_low_counts *low = encoder->low_counts + t;
        for (size_t id = 0; id < low->size && id < encoder->words.size; id++)
            encoder->words.counts[id] += low->counts[id];
        free(low->counts);
        *low = (wv_low_counts){0};
    }
}

/* Counts the words that the scan found in the table. */
static wv_status count_found(const wv_slice *slice, const wv_words *words, wv_low_counts *low) {
    if (low->size < words->size) {
        size_t size = (size_t)words->size + words->size / 4;
        uint8_t *grown = realloc(low->counts, size);
        if (!grown)
            return WV_NO_MEMORY;
        memset(grown + low->size, 0, size - low->size);
        *low = (wv_low_counts){grown, size};
    }
    uint8_t *counts = low->counts;
    for (const uint32_t *id = slice->ids, *end = id + slice->id_count; id < end; id++)
        if (*id < WV_NO_WORD && __builtin_expect(!++counts[*id], 0))
            __atomic_fetch_add(words->counts + *id, UINT8_MAX + 1, __ATOMIC_RELAXED);
    return WV_OK;
}

static void scan_slices(void *context, int thread) {
    round_of_slices *round = context;
    wv_encoder *encoder = round->encoder;
    for (int i; (i = atomic_fetch_add(&round->next, 1)) < round->slices;) {
        wv_slice *slice = encoder->slices + i;
        wv_scan(slice, round->rules, &encoder->words);
        if (slice->status == WV_OK)
            slice->status = count_found(slice, &encoder->words, encoder->low_counts + thread);
    }
}

static bool is_text(const uint8_t *word, size_t length) {
    uint32_t code;
    for (size_t at = 0, step; at < length; at += step)
        if (!(step = wv_utf8_read(word + at, length - at, &code)) || !wv_is_text(code))
            return false;
    return true;
}

/* The length without a last character that lacks some of its bytes. */
static size_t whole_characters(const uint8_t *word, size_t length) {
    for (size_t back = 1; back <= 3 && back <= length; back++) {
        uint8_t byte = word[length - back];
        if (byte >= 0xC0)
            return back < (byte >= 0xF0 ? 4u : byte >= 0xE0 ? 3u : 2u) ? length - back : length;
        if (byte < 0x80)
            break;
    }
    return length;
}

/* Sets `id`, unless the word is left out. A word that a rule changes never enters the table as it
 * was written, so each of its occurrences comes here. */
static wv_status admit(wv_encoder *encoder, const wv_rules *rules, const uint8_t *word,
                       size_t length, uint32_t *id) {
    if (rules->strict && !is_text(word, length))
        return WV_BAD_INPUT;
    if (rules->split == WV_SPLIT_CLASSIC)
        length = strnlen((const char *)word, length);
    if (length > rules->max_bytes) {
        if (!rules->cut) {
            encoder->overlong++;
            return WV_OK;
        }
        length = rules->max_bytes;
    }
    if (rules->cut_whole && length == rules->max_bytes)
        length = whole_characters(word, length);
    if (rules->sentence_marks && length == 4 && !memcmp(word, "</s>", 4)) {
        *id = WV_LINE_END;
        return WV_OK;
    }
    return wv_words_add(&encoder->words, word, length, id);
}

static wv_status admit_misses(wv_encoder *encoder, const wv_rules *rules, wv_slice *slice) {
    wv_status status = slice->status;
    for (size_t i = 0; i < slice->miss_count && status == WV_OK; i++) {
        if (i + PREFETCH_AHEAD < slice->miss_count) {
            wv_miss ahead = slice->misses[i + PREFETCH_AHEAD];
            wv_slot key = wv_word_key(slice->text + ahead.start, ahead.length);
            __builtin_prefetch(wv_words_home(&encoder->words, key), 1);
        }
        wv_miss miss = slice->misses[i];
        uint32_t *id = slice->ids + miss.position;
        status = admit(encoder, rules, slice->text + miss.start, miss.length, id);
        if (*id < WV_NO_WORD)
            encoder->words.counts[*id]++;
    }
    return status;
}

/* Copies the slice's ids out. Returns how many it wrote. */
static size_t emit(wv_encoder *encoder, const wv_slice *slice, uint32_t *out) {
    bool line_open = encoder->line_open;
    size_t written = 0;
    for (const uint32_t *id = slice->ids, *end = id + slice->id_count; id < end; id++) {
        if (__builtin_expect(*id < WV_NO_WORD, 1)) {
            out[written++] = *id;
            line_open = true;
        } else if (*id == WV_LINE_END) {
            encoder->line_ends++;
            if (line_open || encoder->keep_empty_lines)
                out[written++] = WV_LINE_END;
            line_open = false;
        }
    }
    encoder->line_open = line_open;
    return written;
}

wv_status wv_encode(wv_encoder *encoder, const wv_rules *rules, const uint8_t *text, size_t size,
                    int threads, uint32_t *ids, size_t *count) {
    *count = 0;
    if (size > WV_MAX_BLOCK)
        return WV_TOO_LARGE;
    threads = threads < WV_COUNTING_THREADS ? threads : WV_COUNTING_THREADS;
    for (size_t at = 0; at < size;) {
        /* While the table is small most words miss it, so the first rounds are short. */
        uint32_t most = 1 + encoder->words.size / WORDS_PER_SLICE + (uint32_t)(at / SLICE_BYTES);
        if (most > WV_SLICES)
            most = WV_SLICES;
        round_of_slices round = {.encoder = encoder, .rules = rules};
        while (at < size && round.slices < (int)most) {
            size_t end = size - at > SLICE_BYTES + SLICE_BYTES / 8 ? at + SLICE_BYTES : size;
            while (end < size && !wv_separates(rules->split, text[end - 1]))
                end++;
            wv_slice *slice = &encoder->slices[round.slices++];
            slice->source = text + at;
            slice->size = end - at;
            at = end;
        }
        wv_parallel(threads < round.slices ? threads : round.slices, scan_slices, &round);
        for (int i = 0; i < round.slices; i++) {
            wv_status status = admit_misses(encoder, rules, &encoder->slices[i]);
            if (status != WV_OK)
                return status;
            *count += emit(encoder, &encoder->slices[i], ids + *count);
        }
    }
    return WV_OK;
}
