#include "glove/schedule.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/threads.h"

WV_DISPATCH(wv_adagrad_function, wv_adagrad);

enum { YIELDS_BEFORE_SLEEP = 200 };

/* How many of this call's tiles come before a tile in each of its blocks, and what it cost. */
typedef struct {
    uint32_t word_turn, context_turn;
    double cost;
} ticket;

typedef struct {
    const wv_glove *glove;
    wv_adagrad_function *kernel;
    int64_t first, stop;
    double deadline;
    ticket *tickets;
    atomic_uint *words_done, *contexts_done; /* tiles, by block */
    _Atomic int64_t next;
} run;

static void await_turn(atomic_uint *done, uint32_t turn) {
    for (int64_t tries = 0; atomic_load_explicit(done, memory_order_acquire) != turn; tries++) {
        if (tries < YIELDS_BEFORE_SLEEP)
            wv_yield();
        else
            wv_nap();
    }
}

static void train_tile(run *shared, int64_t tile) {
    const wv_glove *glove = shared->glove;
    uint32_t word_block = glove->word_blocks[tile], context_block = glove->context_blocks[tile];
    ticket *own = shared->tickets + (tile - shared->first);
    wv_tile_rows rows = {
        .words = glove->words + word_block * glove->stride,
        .contexts = glove->contexts + context_block * glove->stride,
        .pitch = glove->blocks * glove->stride,
        .span = glove->span,
        .rate = glove->rate,
        .clip = glove->clip,
    };
    await_turn(shared->words_done + word_block, own->word_turn);
    await_turn(shared->contexts_done + context_block, own->context_turn);
    const int64_t *bounds = glove->offsets + tile;
    own->cost = shared->kernel(rows, glove->records + bounds[0], bounds[1] - bounds[0]);
    atomic_fetch_add_explicit(shared->words_done + word_block, 1, memory_order_release);
    atomic_fetch_add_explicit(shared->contexts_done + context_block, 1, memory_order_release);
}

/* A thread takes a whole patch, whose rows its cache keeps.
 * Patches are taken in order and always finished, so no thread waits for one that nobody has. */
static void train_patches(void *context, int thread) {
    (void)thread;
    run *shared = context;
    const uint32_t *word_blocks = shared->glove->word_blocks, side = shared->glove->side;
    for (;;) {
        int64_t start = atomic_load(&shared->next), end = start;
        if (start >= shared->stop || (start > shared->first && wv_now() >= shared->deadline))
            return;
        while (end < shared->stop && word_blocks[end] / side == word_blocks[start] / side)
            end++;
        if (atomic_compare_exchange_strong(&shared->next, &start, end))
            for (int64_t tile = start; tile < end; tile++)
                train_tile(shared, tile);
    }
}

wv_status wv_glove_train(const wv_glove *glove, wv_glove_progress *progress, int64_t stop,
                         double seconds, int threads, wv_family family) {
    int64_t first = progress->tile;
    size_t blocks = glove->blocks;
    ticket *tickets = calloc((size_t)(stop - first), sizeof *tickets);
    uint32_t *turns = calloc(2 * blocks, sizeof *turns);
    atomic_uint *done = calloc(2 * blocks, sizeof *done);
    wv_status status = tickets && turns && done ? WV_OK : WV_NO_MEMORY;
    if (status == WV_OK) {
        for (int64_t tile = first; tile < stop; tile++) {
            tickets[tile - first].word_turn = turns[glove->word_blocks[tile]]++;
            tickets[tile - first].context_turn = turns[blocks + glove->context_blocks[tile]]++;
        }
        run shared = {
            .glove = glove,
            .kernel = wv_adagrad[family],
            .first = first,
            .stop = stop,
            .deadline = wv_now() + seconds,
            .tickets = tickets,
            .words_done = done,
            .contexts_done = done + blocks,
            .next = first,
        };
        wv_parallel((size_t)threads < blocks ? threads : (int)blocks, train_patches, &shared);
        for (; progress->tile < shared.next; progress->tile++)
            progress->cost += tickets[progress->tile - first].cost;
    }
    free(tickets);
    free(turns);
    free(done);
    return status;
}
