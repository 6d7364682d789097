/* The encoder against a plain byte-by-byte splitter, on random bytes in exact-size buffers. */
#include "base/ids.h"
#include "base/random.h"
#include "check.h"
#include "text/encoder.h"
#include "text/fold.h"
#include "text/render.h"
#include "text/renumber.h"
#include "text/utf8.h"

static uint8_t *random_text(wv_random *random, size_t size) {
    static const uint8_t bytes[] = "aabbcdefghijklmnop   \t\v\n\x01\xC3\xA9\xF0\x9F\xFD\xFE\xFE";
    uint8_t *text = malloc(size);
    for (size_t i = 0; i < size; i++)
        text[i] = bytes[wv_random_below(random, sizeof bytes - 1)];
    return text;
}

static void check_ids(const wv_words *words, const wv_rules *rules, const uint8_t *text,
                      size_t size, const uint32_t *ids, size_t count) {
    size_t next = 0, start = 0;
    uint32_t newest = 0;
    for (size_t at = 0; at <= size; at++) {
        if (at < size && !wv_separates(rules->split, text[at]))
            continue;
        size_t length = at - start;
        if (length && (length <= rules->max_bytes || rules->cut)) {
            length = length < rules->max_bytes ? length : rules->max_bytes;
            CHECK(next < count && ids[next] <= newest); /* numbered by first appearance */
            const int64_t *span = words->offsets + ids[next];
            CHECK((size_t)(span[1] - span[0]) == length);
            CHECK(!memcmp(words->bytes + span[0], text + start, length));
            newest += ids[next++] == newest;
        }
        if (at < size && text[at] == (rules->split == WV_SPLIT_PACKED ? WV_PACKED_LINE_END : '\n'))
            CHECK(next < count && ids[next++] == WV_LINE_END);
        start = at + 1;
    }
    CHECK(next == count && newest == words->size);
}

static void check_tally_and_retain(wv_words *words, const uint32_t *ids, size_t count) {
    uint32_t size = words->size, id;
    int64_t *counts = calloc(size + 1, sizeof *counts);
    uint32_t *arrivals = malloc((size + 1) * sizeof *arrivals);
    uint8_t *keep = malloc(size + 1), *bytes = calloc((size_t)words->offsets[size] + 16, 1);
    CHECK(wv_tally(ids, count, counts, size, arrivals, 0) == size);
    CHECK(!memcmp(counts, words->counts, size * sizeof *counts));
    wv_gather_words(words->bytes, words->offsets, arrivals, size, bytes);
    CHECK(!memcmp(bytes, words->bytes, (size_t)words->offsets[size]));

    for (uint32_t i = 0; i < size; i++)
        keep[i] = i % 2;
    wv_words_retain(words, keep);
    CHECK(words->size == size / 2);
    memcpy(bytes, words->bytes, (size_t)words->offsets[words->size]);
    for (uint32_t i = 0; i < size / 2; i++) {
        size_t length = (size_t)(words->offsets[i + 1] - words->offsets[i]);
        CHECK(wv_words_add(words, bytes + words->offsets[i], length, &id) == WV_OK && id == i);
        CHECK(words->counts[i] == counts[2 * i + 1]);
    }
    free(counts), free(arrivals), free(keep), free(bytes);
}

static void test_splitting(uint64_t seed) {
    wv_random random = wv_random_stream(seed, 0);
    size_t size = 1 + wv_random_below(&random, seed < 6 ? 300000 : 300), count;
    wv_rules rules = {.split = seed % 3, .max_bytes = seed % 2 ? 20 : 1000, .cut = seed % 4 == 1};
    uint8_t *text = random_text(&random, size);
    uint32_t *ids = malloc(size * sizeof *ids);
    wv_encoder encoder;
    CHECK(wv_encoder_init(&encoder, true) == WV_OK);
    CHECK(wv_encode(&encoder, &rules, text, size, 1 + seed % 5, ids, &count) == WV_OK);
    wv_gather_counts(&encoder);
    check_ids(&encoder.words, &rules, text, size, ids, count);
    check_tally_and_retain(&encoder.words, ids, count);
    wv_encoder_free(&encoder);
    free(text), free(ids);
}

/* The worst case for the buffers: every character grows, and ids are as dense as they get. */
static void test_folding(void) {
    uint32_t *table = calloc(WV_CODE_POINTS, sizeof *table);
    table['A'] = table['a'] = 'a';
    table[0xE9] = 0x1F600;
    table[0x301] = 0x301 | WV_CONTINUES_WORD;
    const uint8_t text[] = "Aa,\xCC\x81 a\xCC\x81\n\xC3\xA9";
    uint8_t out[WV_FOLD_GROWTH * sizeof text];
    CHECK(wv_fold(table, true, text, sizeof text - 1, out) == 13);
    CHECK(!memcmp(out, "aa   a\xCC\x81\n\xF0\x9F\x98\x80", 13));
    CHECK(wv_fold(table, true, text, sizeof text - 2, out) == -1); /* half a character */
    CHECK(wv_fold(table, true, text, sizeof text, out) == -1);     /* a NUL */

    wv_rules rules = {.fold = table, .max_bytes = 1000};
    wv_encoder encoder;
    CHECK(wv_encoder_init(&encoder, true) == WV_OK);
    for (size_t size = 1; size < 200; size++) {
        uint8_t *dense = malloc(size);
        uint32_t *ids = malloc(size * sizeof *ids);
        size_t count;
        for (size_t i = 0; i < size; i++)
            dense[i] = "A\n"[i % 2];
        CHECK(wv_encode(&encoder, &rules, dense, size, 2, ids, &count) == WV_OK && count == size);
        for (size_t i = 0; i < size; i++)
            dense[i] = (uint8_t)"\xC3\xA9"[i % 2];
        CHECK(wv_encode(&encoder, &rules, dense, size, 2, ids, &count) == WV_OK);
        CHECK(count == (size > 1));
        free(dense), free(ids);
    }
    wv_encoder_free(&encoder);
    free(table);
}

/* Every cut of the text, in buffers of exactly the promised size. */
static void test_pairs(void) {
    uint32_t *table = calloc(WV_CODE_POINTS, sizeof *table);
    table['a'] = 'a';
    table[0x301] = 0x301 | WV_CONTINUES_WORD;
    table[0x4E00] = 0x4E00 | WV_UNSPACED;
    table[0x4E8C] = 0x4E8C | WV_UNSPACED;
    const char text[] = "一a一二\u0301一二", pairs[] = " 一 a 一二\u0301 二\u0301一 一二 ";
    for (size_t size = 1; size < sizeof text; size++) {
        uint8_t *cut = memcpy(malloc(size), text, size), *out = malloc(WV_FOLD_GROWTH * size);
        ptrdiff_t written = wv_fold(table, false, cut, size, out);
        if (size == sizeof text - 1)
            CHECK(written == sizeof pairs - 1 && !memcmp(out, pairs, sizeof pairs - 1));
        free(cut), free(out);
    }
    free(table);
}

static void test_utf8(void) {
    for (uint32_t code = 0, read; code < WV_CODE_POINTS; code++) {
        uint8_t bytes[4];
        size_t length = wv_utf8_write(code, bytes);
        CHECK(wv_utf8_read(bytes, length, &read) == length && read == code);
        CHECK(length == 1 || !wv_utf8_read(bytes, length - 1, &read));
    }
}

static void test_rendering(void) {
    uint32_t ids[] = {1, 0, WV_LINE_END, WV_LINE_END, 1};
    wv_renumber(ids, 5, (uint32_t[]){1, 0}, 2);
    const int64_t offsets[] = {0, 1, 3};
    uint8_t out[9];
    CHECK(wv_render(ids, 5, (const uint8_t *)"abc", offsets, false, false, out) == 7);
    CHECK(!memcmp(out, "a bc\n\na", 7));
    CHECK(wv_render(ids, 5, (const uint8_t *)"abc", offsets, false, true, out) == 9);
    CHECK(!memcmp(out, " a bc\n\n a", 9));
}

int main(void) {
    for (uint64_t seed = 0; seed < 300; seed++)
        test_splitting(seed);
    test_folding();
    test_pairs();
    test_utf8();
    test_rendering();
}
