/* Labelled texts, for wv_sgd_run. The pass's ids are line numbers, in the order to train them. */
#pragma once
#include "subwords/hashing.h"

/* A wv_model's `own`. Its `extra` rows are the buckets, and its `inputs` the words that follow. */
typedef struct {
    const uint32_t *ids;        /* the text, with WV_LINE_END after each line */
    const int64_t *line_starts; /* in `ids` */
    const int64_t *label_starts;
    const int32_t *labels; /* line i has those from label_starts[i] on; none only for one_vs_all */
    uint32_t end_id;       /* the id that stands for WV_LINE_END in the next four arrays */
    const int64_t *row_starts;
    const int32_t *rows; /* id i has those from row_starts[i] on */
    const uint32_t *hashes;
    const uint8_t *is_label;
    wv_hashing hashing;
    int32_t word_ngrams;
    bool one_vs_all; /* the model's `softmax` is set too, which makes room for all outputs */
    bool clips;      /* whether large steps are cut short, which fastText never does */
    /* By line, the factor of its step and its loss; or NULL. */
    const float *weights;
} wv_labelled;
