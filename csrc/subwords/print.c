#include "subwords/print.h"

#include <math.h>
#include <stdio.h>

#define MOST_SHIFT                                                                                 \
    12 /* a float times 10^12 is still exact as a double, so it rounds as in printf */

static const double tens[] = {1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12};

static char *print_one(char *at, float value, int digits) {
    double size = fabs(value);
    int shift = 0;
    for (int k = 0; k <= MOST_SHIFT; k++)
        shift += size * tens[k] < tens[digits - 1];
    if (shift > MOST_SHIFT || !(size < tens[digits] - 1))
        return at + snprintf(at, WV_PRINTED_BYTES - 1, "%.*g", digits, value);
    uint32_t rounded = (uint32_t)rint(size * tens[shift]);
    if (rounded == tens[digits])
        rounded /= 10, shift--;
    char figures[6];
    for (int k = digits - 1; k >= 0; k--, rounded /= 10)
        figures[k] = (char)('0' + rounded % 10);
    int exponent = digits - 1 - shift, whole = exponent < -4 ? 1 : exponent + 1;
    while (digits > whole && figures[digits - 1] == '0')
        digits--;
    *at = '-';
    at += value < 0;
    if (whole <= 0)
        *at++ = '0';
    for (int k = whole < 0 ? whole : 0; k < digits; k++) {
        if (k == whole)
            *at++ = '.';
        *at++ = k < 0 ? '0' : figures[k];
    }
    return exponent < -4 ? at + snprintf(at, 5, "e-%02u", (unsigned)-exponent % 100) : at;
}

int64_t wv_print_general(const float *values, int64_t rows, int64_t size, int digits, char *text) {
    char *at = text;
    for (int64_t row = 0; row < rows; row++) {
        for (int64_t i = 0; i < size; i++) {
            at = print_one(at, *values++, digits);
            *at++ = ' ';
        }
        *at++ = '\n';
    }
    return at - text;
}
