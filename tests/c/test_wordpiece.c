/* WordPiece means, on texts in exact-size buffers and at the limits of a word's length. */
#include "check.h"
#include "wordpiece/means.h"

#define FOUR_BYTES "\xF0\x9F\x98\x80"

static const char *const tokens[] = {"[UNK]", "a", "##a", "ab", "!", FOUR_BYTES, ("##" FOUR_BYTES)};
enum { UNKNOWN, A, MORE_A, AB, BANG, WIDE, MORE_WIDE, TOKENS };

/* The vectors are one-hot, so a mean is each token's share of the text. */
static void check(const wv_pieces *model, const char *piece, size_t times, const int *counts) {
    size_t length = strlen(piece), size = length * times + 1;
    uint8_t *texts = malloc(2 * size);
    float *means = malloc(2 * TOKENS * sizeof *means);
    for (size_t at = 0; at < 2 * size; at++)
        texts[at] = at % size == size - 1 ? WV_PIECE_END : (uint8_t)piece[at % size % length];
    wv_piece_means(model, texts, 2, means);
    float total = 0;
    for (size_t id = 0; id < TOKENS; id++)
        total += (float)counts[id];
    for (size_t at = 0; at < 2 * TOKENS; at++) {
        float error = means[at] - (total ? (float)counts[at % TOKENS] / total : 0);
        CHECK(-1e-6f < error && error < 1e-6f);
    }
    free(texts);
    free(means);
}

int main(void) {
    float vectors[TOKENS * TOKENS] = {0};
    wv_pieces model = {.longest = 6, .unknown = UNKNOWN, .vectors = vectors, .size = TOKENS};
    CHECK(!wv_words_init(&model.tokens));
    for (uint32_t id = 0, given; id < TOKENS; id++) {
        uint8_t padded[8 + WV_WORD_PADDING] = {0};
        memcpy(padded, tokens[id], strlen(tokens[id]));
        CHECK(!wv_words_add(&model.tokens, padded, strlen(tokens[id]), &given) && given == id);
        vectors[id * TOKENS + id] = 1;
    }
    for (uint8_t code = ' '; code < 128; code++)
        model.ascii[code] = code == '!' ? code + WV_PIECE_ALONE : code;

    check(&model, "a", 0, (int[TOKENS]){0});
    check(&model, " aba!!a\x01z ", 1,
          (int[TOKENS]){[AB] = 1, [MORE_A] = 1, [BANG] = 2, [UNKNOWN] = 1});
    check(&model, "a", WV_PIECE_CHARACTERS, (int[TOKENS]){[A] = 1, [MORE_A] = 99});
    check(&model, FOUR_BYTES, WV_PIECE_CHARACTERS, (int[TOKENS]){[WIDE] = 1, [MORE_WIDE] = 99});
    check(&model, FOUR_BYTES, WV_PIECE_CHARACTERS + 1, (int[TOKENS]){[UNKNOWN] = 1});
    check(&model, "aaa!", 1001, (int[TOKENS]){[A] = 1, [MORE_A] = 2, [BANG] = 1});
    model.skip_unknown = true;
    check(&model, "a z ", 1001, (int[TOKENS]){[A] = 1});
    check(&model, "a", 5000, (int[TOKENS]){0});
    wv_words_free(&model.tokens);
    return 0;
}
