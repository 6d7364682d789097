/* Any bytes, as a fastText dictionary and as a text to classify. This is also a target for
 * libFuzzer: compile it with -DWV_FUZZING -fsanitize=fuzzer. */
#include "base/random.h"
#include "check.h"
#include "classify/predict.h"
#include "subwords/compose.h"
#include "subwords/dictionary.h"
#include "subwords/print.h"

enum { SIZE = 5, BUCKETS = 11, STRIDE = 16 };

static void classify(const uint8_t *bytes, size_t size, wv_hashing hashing, wv_inputs inputs) {
    static const uint8_t names[3 + WV_WORD_PADDING] = "abc";
    static const float outputs[2 * STRIDE] = {1, -1};
    static const int32_t children[] = {~0, ~1};
    wv_words words, labels;
    uint32_t id;
    CHECK(!wv_words_init(&words) && !wv_words_init(&labels));
    CHECK(!wv_words_add(&words, names, 1, &id) && !wv_words_add(&labels, names + 1, 1, &id));
    CHECK(!wv_words_add(&labels, names + 2, 1, &id));
    wv_classifier model = {&words, &labels,          names,        2,       1,      hashing,
                           inputs, 1 + bytes[0] % 4, bytes[1] % 3, outputs, STRIDE, children};
    const int64_t starts[] = {0, (int64_t)size / 2, (int64_t)size};
    int32_t found[4];
    float chances[4];
    uint8_t has_features[2];
    wv_answers answers = {2, 0, false, found, chances, NULL, has_features};
    wv_texts texts = {.bytes = bytes, .size = size, .starts = starts, .count = 2};
    CHECK(wv_predict(&model, &texts, &answers, 1, (wv_family)0) == WV_OK);
    CHECK(found[0] + found[1] == 1 && chances[0] >= chances[1] && chances[0] <= 1);
    wv_words_free(&words);
    wv_words_free(&labels);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    if (size < 4)
        return 0;
    static const uint8_t codes[(1 + BUCKETS) * 3] = {255, 255, 255};
    static const float centroids[WV_CENTROIDS * SIZE] = {1};
    wv_hashing hashing = {bytes[2] % 4, bytes[3] % 7, BUCKETS, 0, 1, NULL, 0};
    wv_inputs inputs = {codes, 3, SIZE, 2, centroids, NULL, NULL};
    classify(bytes, size, hashing, inputs);

    float value;
    char text[WV_PRINTED_BYTES], expected[32];
    memcpy(&value, bytes, sizeof value);
    int length = snprintf(expected, sizeof expected, "%.5g \n", value);
    CHECK(wv_print_general(&value, 1, 1, 5, text) == length &&
          !memcmp(text, expected, (size_t)length));

    int64_t count = bytes[0] % 4, used = wv_measure_entries(bytes, (int64_t)size, count);
    if (used <= 0)
        return 0;
    int64_t offsets[4], counts[3], spelled = used - count * WV_ENTRY_TAIL;
    uint8_t types[3], *words = malloc((size_t)spelled);
    float vectors[3 * SIZE] = {0};
    wv_split_entries(bytes, used, count, words, offsets, counts, types);
    CHECK(used <= (int64_t)size && offsets[count] == spelled);
    wv_compose(&hashing, &inputs, (wv_word_list){words, offsets, (int32_t[]){0, -1, -1}, count},
               vectors);
    free(words);
    return 0;
}

#ifndef WV_FUZZING
int main(void) {
    wv_random random = wv_random_stream(1, 0);
    for (size_t trial = 0; trial < 2000; trial++) {
        size_t size = 4 + trial % 70;
        uint8_t *bytes = malloc(size);
        for (size_t i = 0; i < size; i++) {
            uint64_t bits = wv_random_next(&random) >> 32;
            bytes[i] = bits % 4 ? (uint8_t)(bits >> 8) : (uint8_t)"\0 ab"[bits >> 8 & 3];
        }
        LLVMFuzzerTestOneInput(bytes, size);
        free(bytes);
    }
}
#endif
