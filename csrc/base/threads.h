/* Fork and join. No pool outlives a call, so a process may fork() at any time between calls. */
#pragma once
#include <stdint.h>

/* Runs work(context, t) for each t in [0, threads), and returns when all have. Share 0 runs on the
 * calling thread, as does any share whose thread cannot be started: so a share may wait for work
 * that another has already begun, but never for another to begin. */
void wv_parallel(int threads, void (*work)(void *context, int thread), void *context);

/* Runs work(context, start, stop) over [0, count), in chunks that the threads take in turn. */
typedef void wv_range_work(const void *context, int64_t start, int64_t stop);
void wv_parallel_ranges(int threads, int64_t count, wv_range_work *work, const void *context);

/* For a thread that waits: let another run, or sleep for about the shortest time there is. */
void wv_yield(void);
void wv_nap(void);

/* Seconds on a clock that never goes back. */
double wv_now(void);
