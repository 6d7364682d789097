/* Rows of the word2vec formats, to and from memory. The caller does the reading and writing. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

#include "base/status.h"

/* One piece of a file, which starts where a row does. */
typedef struct {
    const char *data;
    size_t length;
    size_t size;     /* numbers in a row; at least 1 */
    size_t max_rows; /* that `values` has room for */
    bool more;       /* whether the file goes on after this piece */
    void *values;    /* doubles from text, floats from binary */
    char *keys;      /* room for `length` bytes; receives each key followed by LF */

    /* Set by the call. After WV_BAD_INPUT they describe all that came before the bad row. */
    size_t used; /* bytes; what is left is an incomplete row, unless max_rows was reached */
    size_t rows;
    size_t lines; /* of text, blank ones included */
    size_t key_bytes;
    bool doubtful; /* a binary row's key could as well have ended at a later space */
} wv_piece;

/* A row ends at LF. Its last `size` fields are the vector, and the rest is the key. */
wv_status wv_parse_text_rows(wv_piece *piece);

/* A row is a key, a space and `size` floats, which any number of LFs may follow. A key may
 * hold spaces, as gensim writes them, if only then its numbers and the next key look sound. */
wv_status wv_parse_binary_rows(wv_piece *piece);

typedef enum {
    WV_ROW_BINARY,
    WV_ROW_SHORT, /* numbers that read back exactly, with spaces between */
    WV_ROW_FIXED, /* "%f " each */
    WV_ROW_TABS,  /* as WV_ROW_SHORT, with tabs, and without the key */
} wv_row_style;

/* The most bytes that wv_print_rows needs. */
size_t wv_printed_bytes(wv_row_style style, size_t key_bytes, size_t rows, size_t size);

/* `keys` holds each row's key followed by LF. Returns the bytes written. */
size_t wv_print_rows(wv_row_style style, const char *keys, size_t key_bytes, const float *values,
                     size_t rows, size_t size, char *text);
