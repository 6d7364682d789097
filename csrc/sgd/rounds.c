#include "sgd/rounds.h"

#include <stdlib.h>

#include "base/threads.h"

#define FIRST_MERGE (WV_SHARDS + WV_MATRICES)
#define TASKS (FIRST_MERGE + WV_PARTS) /* of a round */
#define YIELDS 200                     /* before a thread that waits starts to sleep */

wv_rounds *wv_rounds_open(void) {
    wv_rounds *rounds = calloc(1, sizeof *rounds);
    if (rounds)
        rounds->open = WV_SHARDS;
    return rounds;
}

void wv_rounds_close(wv_rounds *rounds) {
    for (int m = 0; rounds && m < WV_MATRICES; m++)
        for (int s = 0; s < WV_SHARDS; s++)
            free(rounds->shards[m][s].changes);
    free(rounds);
}

static int64_t round_start(const wv_pass *pass, int64_t task) {
    return pass->start + task / TASKS * WV_SHARDS * pass->chunk;
}

bool wv_next_task(wv_call *call, wv_task *task) {
    int64_t number = call->rounds->taken++;
    for (int64_t open, waits = 0; (open = call->rounds->open) <= number; waits++) {
        if (open < 0)
            return false;
        waits < YIELDS ? wv_yield() : wv_nap();
    }
    int at = (int)(number % TASKS);
    int64_t start = round_start(call->pass, number);
    *task = at < WV_SHARDS     ? (wv_task){WV_TRAIN, at, start}
            : at < FIRST_MERGE ? (wv_task){WV_MEASURE, at - WV_SHARDS, start}
                               : (wv_task){WV_MERGE, at - FIRST_MERGE, start};
    return true;
}

void wv_task_done(wv_call *call) {
    wv_rounds *rounds = call->rounds;
    int64_t done = ++rounds->done;
    if (done != rounds->open)
        return;
    if (done % TASKS) {
        rounds->open = done + (done % TASKS == WV_SHARDS ? WV_MATRICES : WV_PARTS);
        return;
    }
    bool goes_on = round_start(call->pass, done) < call->pass->stop && call->status == WV_OK &&
                   wv_now() < call->deadline;
    rounds->open = goes_on ? done + WV_SHARDS : -1;
}
