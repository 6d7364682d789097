/* word2vec's examples: the context predicts the centre word. */
#include "sgd/bag.h"
#include "sgd/batched.h"
#include "sgd/schedule.h"
#include "sgd/window.h"

/* A pair is the same from either side, so here each word is the input for its context. */
static __attribute__((noinline)) void batched_examples(worker *w, window at) {
    for (window tree = at; w->nodes.shared && next_window(w, &tree);) {
        example context = window_swap(w, &tree);
        learn_hierarchical(w, &context);
        window_swap(w, &tree);
        centre_done(w, 0);
    }
    double predictions = 0;
    for (int count = 0; (count = next_batch(w, &at, count));) {
        predictions += learn_batch(w, &at, w->contexts + at.centre, w->learners + at.centre, count);
        for (int c = 0; c < count; c++)
            centre_done(w, 0);
    }
    w->tally.predictions += llround(predictions);
}

static wv_status word2vec_examples(worker *w, int64_t start, int64_t stop) {
    const wv_model *model = w->model;
    window at;
    if (!windows_open(w, start, stop, &at))
        return WV_BAD_INPUT;
    if (model->rolling) {
        batched_examples(w, at);
        return WV_OK;
    }
    while (next_window(w, &at)) {
        if (at.right - at.left == 1)
            continue;
        example context = window_swap(w, &at);
        /* As in the original, each context word of skip-gram predicts by itself, and each of CBOW
         * gets the mean's whole error. As in gensim, a sum's error is divided among them. */
        float share = 1.0f / (float)context.count;
        if (model->skipgram)
            learn(w, &context);
        else
            learn_bag(w, &context, model->cbow_mean ? share : 1, model->cbow_mean ? 1 : share);
        window_swap(w, &at);
        centre_done(w, model->skipgram ? context.count : 1);
    }
    return WV_OK;
}

void WV_VARIANT(wv_word2vec_work)(void *call, int thread) {
    run_chunks(call, thread, 0, word2vec_examples);
}
