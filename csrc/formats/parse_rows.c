#include <stdint.h>
#include <string.h>

#include "formats/decimal.h"
#include "formats/rows.h"
#include "text/utf8.h"

static inline bool is_gap(char c) { return c == ' ' || c == '\t'; }

static inline const char *skip_gaps(const char *text, const char *end) {
    while (text < end && is_gap(*text))
        text++;
    return text;
}

/* Whether [text, end) is exactly `size` numbers, each after a gap. */
static bool parse_vector(const char *text, const char *end, size_t size, double *values) {
    for (size_t i = 0; i < size; i++) {
        if (text == end || !is_gap(*text))
            return false;
        text = wv_parse_number(skip_gaps(text + 1, end), end, &values[i]);
        if (!text)
            return false;
    }
    return text == end;
}

/* Where the gap before the last `fields` fields begins. */
static const char *back_over(const char *start, const char *end, size_t fields) {
    for (; fields && end > start; fields--) {
        while (end > start && !is_gap(end[-1]))
            end--;
        while (end > start && is_gap(end[-1]))
            end--;
    }
    return end;
}

static void add_row(wv_piece *piece, const char *key, const char *key_end) {
    size_t length = (size_t)(key_end - key);
    memcpy(piece->keys + piece->key_bytes, key, length);
    piece->key_bytes += length;
    piece->keys[piece->key_bytes++] = '\n';
    piece->rows++;
}

static bool parse_line(wv_piece *piece, const char *line, const char *end) {
    while (end > line && (is_gap(end[-1]) || end[-1] == '\r'))
        end--;
    if (end == line)
        return true;
    double *values = (double *)piece->values + piece->rows * piece->size;
    const char *key = skip_gaps(line, end), *key_end = key;
    while (key_end < end && !is_gap(*key_end))
        key_end++;
    if (!parse_vector(key_end, end, piece->size, values)) {
        key_end = back_over(line, end, piece->size);
        if (!parse_vector(key_end, end, piece->size, values))
            return false;
        if (key_end == line) { /* the key is empty, or is itself white space */
            key_end = key - 1;
            key = line;
        }
    }
    add_row(piece, key, key_end);
    return true;
}

wv_status wv_parse_text_rows(wv_piece *piece) {
    piece->used = piece->rows = piece->lines = piece->key_bytes = 0;
    while (piece->rows < piece->max_rows) {
        const char *line = piece->data + piece->used;
        const char *end = memchr(line, '\n', piece->length - piece->used);
        if (!end)
            break;
        if (!parse_line(piece, line, end))
            return WV_BAD_INPUT;
        piece->used += (size_t)(end - line) + 1;
        piece->lines++;
    }
    return WV_OK;
}

enum { MAX_KEY_PART = 1024 }; /* bytes that are searched for the rest of a key */

/* The end of the printable UTF-8 that starts at `text`, or the first space in it. */
static const char *skip_word(const char *text, const char *end) {
    uint32_t code;
    while (text < end) {
        size_t length = wv_utf8_read((const uint8_t *)text, (size_t)(end - text), &code);
        if (!length || code <= ' ' || code == 0x7F)
            break;
        text += length;
    }
    return text;
}

/* Whether the file ends at `next`, or goes on with a printable key. */
static bool is_row_start(const char *next, const char *end) {
    while (next < end && *next == '\n')
        next++;
    const char *stop = skip_word(next, end);
    return next == end || (stop < end && *stop == ' ');
}

/* Counts the signs that a vector does not start here. Misplaced bytes make numbers outside
 * 2^-30 to 2^20, where trained ones lie, and leave the rest of the vector before the next key. */
static size_t oddities(const char *vector, size_t size, const char *end) {
    size_t count = !is_row_start(vector + size * sizeof(float), end);
    for (size_t i = 0; i < size; i++) {
        uint32_t bits;
        memcpy(&bits, vector + i * sizeof bits, sizeof bits);
        uint32_t exponent = bits >> 23 & 0xFF;
        count += bits << 1 && (exponent < 127 - 30 || exponent >= 127 + 20);
    }
    return count;
}

/* The space that ends the key whose first space this is, or NULL if more bytes must tell. */
static const char *end_of_key(wv_piece *piece, const char *space) {
    const char *end = piece->data + piece->length, *best = space;
    size_t size = piece->size, bytes = size * sizeof(float), least = SIZE_MAX;
    if (piece->more && (size_t)(end - space) <= bytes + 2 * MAX_KEY_PART)
        return NULL;
    bool tied = false, settled = false;
    for (const char *later = skip_word(space + 1, end);
         later - space <= MAX_KEY_PART && (size_t)(end - later) > bytes && *later == ' ';
         later = skip_word(later + 1, end)) {
        if (least == SIZE_MAX) {
            least = oddities(space + 1, size, end);
            const char *next = space + 1 + bytes;
            /* A line end in the right place settles it, unless most of the numbers are odd. */
            settled = *next == '\n' && is_row_start(next, end) && (least <= size / 2 || least < 4);
        }
        size_t count = oddities(later + 1, size, end);
        if (count <= least && count <= size / 16) {
            tied = settled || count == least;
            best = tied ? best : later;
            least = count;
        }
    }
    piece->doubtful |= tied;
    return best;
}

wv_status wv_parse_binary_rows(wv_piece *piece) {
    piece->used = piece->rows = piece->lines = piece->key_bytes = 0;
    piece->doubtful = false;
    const char *end = piece->data + piece->length;
    size_t bytes = piece->size * sizeof(float);
    while (piece->rows < piece->max_rows) {
        while (piece->used < piece->length && piece->data[piece->used] == '\n')
            piece->used++;
        const char *key = piece->data + piece->used;
        const char *space = memchr(key, ' ', (size_t)(end - key));
        if (!space || (size_t)(end - space) <= bytes)
            break;
        if (memchr(key, '\n', (size_t)(space - key))) /* the row before was longer than `size` */
            return WV_BAD_INPUT;
        if (!(space = end_of_key(piece, space)))
            break;
        memcpy((char *)piece->values + piece->rows * bytes, space + 1, bytes);
        add_row(piece, key, space);
        piece->used += (size_t)(space - key) + 1 + bytes;
    }
    return WV_OK;
}
