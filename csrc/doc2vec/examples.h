/* Paragraph vectors, for wv_sgd_run. `own` is a wv_documents, and `extra` has the tags' rows. */
#pragma once
#include "sgd/sgd.h"
#include "simd/cpu.h"

#define WV_STRETCH 128 /* positions whose negatives' rows fit in a core's own cache */

/* In the order of Mode, in wordvec/models/doc2vec/settings.py. */
typedef enum { WV_DBOW, WV_DBOW_WORDS, WV_DM, WV_DM_CONCAT } wv_document_mode;

/* Each line of the text is a document. */
typedef struct {
    int32_t mode;
    int64_t count;
    const int64_t *starts;      /* [count + 1] positions in the text */
    const int64_t *tag_offsets; /* [count + 1] places in `tags` */
    const int32_t *tags;        /* rows of `extra` */
    int32_t most_tags;          /* of one document */
    int32_t joined_tags;        /* WV_DM_CONCAT skips a document with more or fewer */
    int32_t padding;            /* the input row that WV_DM_CONCAT puts beyond a document's ends */
    int32_t passes;             /* of inference */
} wv_documents;

WV_DISPATCH(wv_sgd_work, wv_doc2vec_train);

/* Gives document i a vector in row i of `extra`, which must be its only tag and start as zeros. It
 * stays so if no word is known. The rate falls from the first pass to the last. A chunk must be no
 * shorter than WV_STRETCH, which must be the ring's spacing too. */
WV_DISPATCH(wv_sgd_work, wv_doc2vec_infer);
