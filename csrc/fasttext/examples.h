/* Skip-gram and CBOW on subwords, for wv_sgd_run. `inputs` has the words' own rows, and `extra` the
 * buckets'. */
#pragma once
#include "sgd/sgd.h"
#include "simd/cpu.h"

/* The model's `own`. */
typedef struct {
    const int64_t *starts; /* [words + 1]: word i has buckets[starts[i]] to before starts[i + 1] */
    const int32_t *buckets;
    const float *gains; /* [words]: how far the mean of a word's rows moves, if each moves by 1 */
    int64_t most_rows;  /* of one word, its own included */
} wv_word_buckets;

WV_DISPATCH(wv_sgd_work, wv_fasttext_work);
