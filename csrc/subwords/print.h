/* Numbers as fastText prints them. */
#pragma once
#include <stdint.h>

#define WV_PRINTED_BYTES 16 /* for one number, at most */

/* Prints each value as "%.*g " would, with 1 to 6 `digits`, and LF after each row of `size`.
 * Returns the length. */
int64_t wv_print_general(const float *values, int64_t rows, int64_t size, int digits, char *text);
