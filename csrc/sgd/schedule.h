/* One thread's loop over chunks.
 *
 * Threads take chunks of the epoch's order (order.h) from a counter, so each position is trained
 * exactly once. Every random draw is a function of the seed, the epoch and the place, so one
 * thread's result does not depend on where its calls were cut.
 */
#pragma once
#include "base/threads.h"
#include "sgd/objectives.h"
#include "sgd/order.h"
#include "sgd/shards.h"

/* A model: makes the examples of the text's positions [start, stop), and has each one learned. */
typedef wv_status make_examples(worker *w, int64_t start, int64_t stop);

static void merge_tier(worker *w, int tier) {
    for (int m = 0; m < WV_MATRICES; m++)
        rows_merge(rows_of(w, m), tier, w->centres, w->samples + m, w->pass->threads, w->alpha);
}

/* A model calls this after each centre word, or whatever it has in place of one. */
WV_INLINE void centre_done(worker *w, int predictions) {
    w->tally.predictions += predictions;
    catch_up(&w->ahead, 12, w->width);
    int tier = __builtin_ctzll(++w->centres | 1u << (WV_TIERS - 1));
    if (tier >= w->first_tier)
        merge_tier(w, tier);
}

/* The learning rate of positions [start, stop), as far as the text goes. */
static float alpha_of(const wv_pass *pass, int64_t start, int64_t stop) {
    stop = stop < pass->length ? stop : pass->length;
    double done = 0.5 * (double)(start + stop) / (double)pass->length;
    return (float)(pass->alpha_first + (pass->alpha_last - pass->alpha_first) * done);
}

static wv_status run_chunk(worker *w, int64_t start, make_examples *examples) {
    const wv_pass *pass = w->pass;
    int64_t stop = start + pass->chunk < pass->length ? start + pass->chunk : pass->length;
    w->alpha = alpha_of(pass, start, stop);
    w->loss = loss_zero();
    w->softmax_loss = 0;
    w->scored = 0;
    restart_draws(w, wv_random_stream(pass->seed, pass->epoch).state, start);
    wv_status status = WV_OK;
    while (start < stop && status == WV_OK) {
        wv_span text = wv_next_span(pass, start, stop - start);
        status = examples(w, text.start, text.stop);
        start += text.stop - text.start;
    }
    w->tally.loss += loss_total(&w->loss) + w->softmax_loss;
    w->tally.position = stop;
    /* Scores that are typically past the limit mean divergence, even if all are still finite. A
     * few stray ones, in a chunk that has no others, do not. */
    bool sound = vec_sum(w->loss.squares) <= SCORE_LIMIT * SCORE_LIMIT * (float)(w->scored + 100);
    return sound ? status : WV_NOT_FINITE;
}

static void take_chunks(worker *w, wv_call *call, make_examples *examples) {
    do {
        int64_t start = atomic_fetch_add(&call->next, call->pass->chunk);
        if (start >= call->pass->stop)
            break;
        wv_status status = run_chunk(w, start, examples);
        if (status != WV_OK)
            call->status = status;
    } while (call->status == WV_OK && wv_now() < call->deadline);
    if (w->finish)
        w->finish(w);
    merge_tier(w, WV_TIERS - 1);
}

static void take_tasks(worker *w, wv_call *call, make_examples *examples) {
    const wv_pass *pass = call->pass;
    for (wv_task task; wv_next_task(call, &task); wv_task_done(call)) {
        int64_t start = task.start + task.index * pass->chunk;
        bool trains = task.phase == WV_TRAIN && start < pass->stop;
        wv_status status = trains ? run_chunk(w, start, examples) : WV_OK;
        w->alpha = alpha_of(pass, task.start, task.start + WV_SHARDS * pass->chunk);
        for (int m = 0; m < WV_MATRICES; m++)
            if (rows_of(w, m)->copies && !finish_task(w, call->rounds, task, m))
                status = WV_NO_MEMORY;
        if (status != WV_OK)
            call->status = status;
    }
}

/* The body of a wv_sgd_work. The model finds `scratch_bytes` of zeros at w->scratch. */
WV_INLINE void run_chunks(wv_call *call, int thread, size_t scratch_bytes,
                          make_examples *examples) {
    worker w;
    if (!worker_open(&w, call, thread, scratch_bytes))
        call->status = WV_NO_MEMORY;
    else if (call->rounds)
        take_tasks(&w, call, examples);
    else
        take_chunks(&w, call, examples);
    call->tallies[thread] = w.tally;
    worker_close(&w);
}
