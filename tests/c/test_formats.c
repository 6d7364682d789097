/* Numbers against the C library, and the row parsers on cut and altered files. Every buffer has
 * exactly the size that the interface asks for, so AddressSanitizer sees any byte too far. */
#include <math.h>
#include <string.h>

#include "base/random.h"
#include "check.h"
#include "formats/decimal.h"
#include "formats/rows.h"

static wv_random draws;

static size_t below(size_t bound) { return wv_random_below(&draws, bound); }

static float any_float(void) {
    uint32_t bits = (uint32_t)wv_random_next(&draws);
    float value;
    memcpy(&value, &bits, 4);
    return below(2) ? value : (float)((double)below(2000001) - 1e6) / powf(10, (float)below(10));
}

static char *exact_copy(const char *data, size_t length) {
    char *copy = malloc(length + !length);
    memcpy(copy, data, length);
    return copy;
}

static void check_printing(float value) {
    char *text = malloc(WV_NUMBER_BYTES + 1), expected[64];
    *wv_print_fixed(text, value) = 0;
    snprintf(expected, sizeof expected, "%f", value);
    if (isnan(value)) /* as glibc prints it; other libraries drop the sign */
        strcpy(expected, signbit(value) ? "-nan" : "nan");
    CHECK(strcmp(text, expected) == 0);
    *wv_print_short(text, value) = 0;
    float direct = strtof(text, NULL), through_double = (float)strtod(text, NULL);
    CHECK(strlen(text) <= 15);
    CHECK(isnan(value) ? isnan(direct) : !memcmp(&direct, &value, 4) && through_double == value);
    free(text);
}

static void printed_numbers_read_back(void) {
    for (int i = 0; i < 100000; i++)
        check_printing(any_float());
    for (int power = -150; power <= 128; power++) {
        float edges[] = {ldexpf(1, power), (float)pow(10, power / 3)};
        for (int i = 0; i < 2; i++) {
            check_printing(edges[i]);
            check_printing(nextafterf(edges[i], 0));
            check_printing(-nextafterf(edges[i], INFINITY));
        }
    }
}

static void parsed_numbers_match_strtod(void) {
    static const char *const styles[] = {"%.*f", "%.*e", "%.*g", "%+.*E", "%.*f 0.123456789"};
    for (int i = 0; i < 100000; i++) {
        char text[128], *stop;
        int length = snprintf(text, sizeof text, styles[below(5)], (int)below(22), any_float());
        double expected = strtod(text, &stop), value;
        char *copy = exact_copy(text, length);
        CHECK(wv_parse_number(copy, copy + length, &value) == copy + (stop - text));
        CHECK(isnan(expected) ? isnan(value) : !memcmp(&value, &expected, 8));
        free(copy);
    }
}

enum { ROWS = 6, MAX_SIZE = 5 };
static const char KEYS[] = "the\n7\n\xff\xfe\n-\n1e5\ncaf\xc3\xa9\n";

/* Parses `length` bytes. The rows that lie wholly in the first `intact` must be the true ones. */
static size_t check_parsing(bool binary, const char *file, size_t length, size_t intact,
                            size_t size, const float *truth) {
    size_t max_rows = intact == length ? ROWS : below(ROWS + 2);
    wv_piece piece = {
        .data = exact_copy(file, length), .length = length, .size = size, .max_rows = max_rows};
    piece.values = malloc(max_rows * size * (binary ? 4 : 8) + !max_rows);
    piece.keys = malloc(length + !length);
    wv_status status = binary ? wv_parse_binary_rows(&piece) : wv_parse_text_rows(&piece);
    CHECK(status == WV_OK || (status == WV_BAD_INPUT && intact < length));
    CHECK(piece.used <= length && piece.rows <= max_rows && piece.key_bytes <= length);
    size_t keys = 0;
    for (size_t i = 0; i < piece.key_bytes; i++)
        keys += piece.keys[i] == '\n';
    CHECK(keys == piece.rows);
    if (piece.used <= intact) {
        CHECK(memcmp(piece.keys, KEYS, piece.key_bytes) == 0);
        for (size_t i = 0; i < piece.rows * size; i++) {
            float value = binary ? ((float *)piece.values)[i] : (float)((double *)piece.values)[i];
            CHECK(value == truth[i] || (isnan(value) && isnan(truth[i])));
        }
    }
    free((char *)piece.data);
    free(piece.values);
    free(piece.keys);
    return piece.rows;
}

/* Changes, drops or repeats bytes from `place` on. Returns the new length. */
static size_t alter(char *file, size_t length, size_t place) {
    static const char telling[] = " \t\r\n\0.-+eE09nai";
    size_t run = below(2) ? 1 : below(500);
    char byte = below(4) ? telling[below(sizeof telling - 1)] : (char)below(256);
    switch (below(3)) {
    case 0:
        file[place] = byte;
        return length;
    case 1:
        memmove(file + place, file + place + 1, length - place - 1);
        return length - 1;
    default:
        memmove(file + place + run, file + place, length - place);
        memset(file + place, byte, run);
        return length + run;
    }
}

static void damaged_files_are_refused_or_read(wv_row_style style) {
    bool binary = style == WV_ROW_BINARY;
    size_t size = 1 + below(MAX_SIZE);
    float truth[ROWS * MAX_SIZE];
    for (size_t i = 0; i < ROWS * size; i++)
        truth[i] = style == WV_ROW_FIXED ? ((float)below(9999) - 5000) / 64 : any_float();
    char *file = malloc(wv_printed_bytes(style, strlen(KEYS), ROWS, size));
    size_t length = wv_print_rows(style, KEYS, strlen(KEYS), truth, ROWS, size, file);

    CHECK(check_parsing(binary, file, length, length, size, truth) == ROWS);
    for (size_t cut = 0; cut + 1 < length; cut++)
        CHECK(check_parsing(binary, file, cut, cut, size, truth) < ROWS);
    for (int i = 0; i < 200; i++) {
        char altered[4096];
        memcpy(altered, file, length);
        size_t now = length, intact = length;
        for (size_t edits = 1 + below(4); edits--;) {
            size_t place = below(now - 1);
            intact = place < intact ? place : intact;
            now = alter(altered, now, place);
        }
        check_parsing(binary, altered, now, intact, size, truth);
    }
    free(file);
}

int main(void) {
    draws = wv_random_stream(1, 0);
    printed_numbers_read_back();
    parsed_numbers_match_strtod();
    for (int i = 0; i < 60; i++) {
        damaged_files_are_refused_or_read(WV_ROW_BINARY);
        damaged_files_are_refused_or_read(WV_ROW_SHORT);
        damaged_files_are_refused_or_read(WV_ROW_FIXED);
    }
}
