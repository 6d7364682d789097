/* One thread's share of a prediction, compiled for each CPU family. */
#include "classify/features.h"
#include "classify/ranking.h"

#define BYTES_A_WORD 6
#define TURNS 64 /* in which a thread takes its share of the texts, so that all end together */

static void predict_texts(wv_prediction *call, features *f, ranking *r) {
    const wv_texts *texts = call->texts;
    const wv_answers *answers = call->answers;
    int64_t size = call->model->inputs.size, turn = 1 + texts->count / call->threads / TURNS;
    for (int64_t first; (first = atomic_fetch_add(&call->next, turn)) < texts->count;) {
        for (int64_t number = first; number < first + turn && number < texts->count; number++) {
            answers->has_features[number] = text_vector(f, texts, number, r->hidden);
            if (answers->vectors)
                memcpy(answers->vectors + number * size, r->hidden, (size_t)size * sizeof(float));
            if (answers->k)
                answer(r, number, answers->has_features[number]);
        }
    }
}

wv_predict_work WV_VARIANT(wv_predict_share);

void WV_VARIANT(wv_predict_share)(void *prediction, int thread) {
    (void)thread;
    wv_prediction *call = prediction;
    const wv_texts *texts = call->texts;
    int64_t length = (texts->starts[texts->count] - texts->starts[0]) / call->threads;
    features f;
    bool opened = features_open(&f, call->model, texts,
                                (size_t)(texts->ids ? length : length / BYTES_A_WORD));
    size_t labels = call->model->labels->size;
    ranking r = {.model = call->model,
                 .answers = call->answers,
                 .width = f.width,
                 .hidden = malloc((size_t)f.width * sizeof(float)),
                 .waiting = malloc((labels + (size_t)call->answers->k) * sizeof(candidate))};
    if (opened && r.hidden && r.waiting) {
        r.best = r.waiting + labels;
        predict_texts(call, &f, &r);
    } else {
        call->status = WV_NO_MEMORY;
    }
    features_close(&f);
    free(r.hidden);
    free(r.waiting);
}
