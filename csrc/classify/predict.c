#include "classify/predict.h"

#include "base/threads.h"

#define THREAD_WORTH 16384 /* bytes or ids of text */

WV_DISPATCH(wv_predict_work, wv_predict_share);

wv_status wv_predict(const wv_classifier *model, const wv_texts *texts, const wv_answers *answers,
                     int threads, wv_family family) {
    int64_t worth = 1 + (texts->starts[texts->count] - texts->starts[0]) / THREAD_WORTH;
    wv_prediction prediction = {.model = model,
                                .texts = texts,
                                .answers = answers,
                                .threads = worth < threads ? (int)worth : threads};
    wv_parallel(prediction.threads, wv_predict_share[family], &prediction);
    return prediction.status;
}
