#include "wordpiece/means.h"

enum { WORD_BYTES = 4 * WV_PIECE_CHARACTERS, HELD_TOKENS = 2 * WORD_BYTES };

/* Greedily, the longest token that goes on from the last. Gives their number, or 0 if the word
 * cannot be spelt. It is overwritten, since "##" is put before each later piece; two bytes before
 * it must be free. */
static size_t split_word(const wv_pieces *model, uint8_t *word, size_t length, uint32_t *ids) {
    size_t count = 0;
    for (uint8_t *start = word, *end = word + length; start < end;) {
        size_t prefix = count ? 2 : 0, bytes = (size_t)(end - start) + prefix;
        uint8_t *piece = start - prefix;
        start[-2] = start[-1] = '#';
        const wv_slot *slot = NULL;
        for (bytes = bytes < model->longest ? bytes : model->longest; bytes > prefix; bytes--) {
            wv_slot key = wv_word_key(piece, bytes);
            slot = wv_words_probe(&model->tokens, wv_words_home(&model->tokens, key), key, piece,
                                  bytes);
            if (slot->tail)
                break;
        }
        if (bytes <= prefix)
            return 0;
        ids[count++] = slot->id;
        for (size_t k = 0; k < model->size; k += 16) /* it arrives while the text is split */
            __builtin_prefetch(model->vectors + slot->id * model->size + k);
        start = piece + bytes;
    }
    return count;
}

/* Four rows at a time, whose loads from memory then overlap. */
static void add_rows(const wv_pieces *model, const uint32_t *ids, size_t count,
                     float *restrict sum) {
    const size_t size = model->size;
    for (; count >= 4; count -= 4, ids += 4) {
        const float *a = model->vectors + ids[0] * size, *b = model->vectors + ids[1] * size;
        const float *c = model->vectors + ids[2] * size, *d = model->vectors + ids[3] * size;
        for (size_t k = 0; k < size; k++)
            sum[k] += (a[k] + b[k]) + (c[k] + d[k]);
    }
    for (; count; count--, ids++)
        for (size_t k = 0; k < size; k++)
            sum[k] += model->vectors[*ids * size + k];
}

/* Copies the next word, which may be empty, and gives its bytes, or SIZE_MAX if it is too long. */
static size_t next_word(const wv_pieces *model, const uint8_t **text, uint8_t *word) {
    size_t length = 0, characters = 0;
    const uint8_t *at = *text;
    for (bool ends = false; !ends && *at != WV_PIECE_END; at++) {
        uint8_t byte = *at < 128 ? model->ascii[*at] : *at;
        if (*at < 128 && byte >= WV_PIECE_ALONE) {
            if (length)
                break;
            byte -= WV_PIECE_ALONE;
            ends = true;
        } else if (!byte || byte == ' ') {
            ends = byte == ' ';
            continue;
        }
        characters += (byte & 0xC0) != 0x80;
        if (length < WORD_BYTES)
            word[length++] = byte;
    }
    *text = at;
    return characters > WV_PIECE_CHARACTERS ? SIZE_MAX : length;
}

void wv_piece_means(const wv_pieces *model, const uint8_t *texts, size_t count, float *means) {
    uint8_t buffer[2 + WORD_BYTES + WV_WORD_PADDING] = {0}, *word = buffer + 2;
    uint32_t ids[HELD_TOKENS];
    for (; count; count--, texts++, means += model->size) {
        size_t held = 0, total = 0;
        memset(means, 0, model->size * sizeof *means);
        while (*texts != WV_PIECE_END) {
            size_t length = next_word(model, &texts, word);
            size_t found = length == SIZE_MAX ? 0 : split_word(model, word, length, ids + held);
            if (length && !found && !model->skip_unknown)
                ids[held + found++] = model->unknown;
            total += found;
            if ((held += found) > HELD_TOKENS - WORD_BYTES) {
                add_rows(model, ids, held, means);
                held = 0;
            }
        }
        add_rows(model, ids, held, means);
        float share = total ? 1 / (float)total : 0;
        for (size_t k = 0; k < model->size; k++)
            means[k] *= share;
    }
}
