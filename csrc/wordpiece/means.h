/* The mean of a text's WordPiece tokens' vectors, with BERT's rules for splitting it into words. */
#pragma once
#include "text/words.h"

#define WV_PIECE_CHARACTERS 100 /* a longer word is one unknown token */
#define WV_PIECE_ALONE 128      /* marks a character that is a word by itself */
#define WV_PIECE_END 255        /* follows each text; UTF-8 has no such byte */

typedef struct {
    wv_words tokens;    /* by id; one that continues a word starts with ## */
    size_t longest;     /* the most bytes in a token */
    uint8_t ascii[128]; /* what each character becomes: 0 is nothing, and a space ends a word */
    uint32_t unknown;
    bool skip_unknown;
    const float *vectors; /* a row of `size` for each token */
    size_t size;
} wv_pieces;

/* Fills a row of `means` for each of `count` texts; one without tokens gets zeros. Characters
 * beyond ASCII must be normalised already, with spaces around those that stand alone. */
void wv_piece_means(const wv_pieces *model, const uint8_t *texts, size_t count, float *means);
