#include "base/aligned.h"
#include "base/random.h"
#include "base/threads.h"
#include "check.h"
#include "text/pages.h"

static void mark(void *context, int thread) { ((int *)context)[thread]++; }

static void every_share_runs_once(void) {
    int runs[33] = {0};
    wv_parallel(33, mark, runs);
    for (int i = 0; i < 33; i++)
        CHECK(runs[i] == 1);
}

static void the_clock_counts_seconds(void) {
    double start = wv_now();
    for (int i = 0; i < 20; i++)
        wv_yield(), wv_nap();
    CHECK(wv_now() - start > 5e-4 && wv_now() - start < 60);
}

static void memory_is_aligned_and_pages_are_zero(void) {
    enum { BYTES = 1 << 20 };
    char *block = wv_aligned_alloc(64, 128), *pages = wv_pages(BYTES);
    CHECK(block && (uintptr_t)block % 64 == 0);
    CHECK(pages && pages[0] == 0 && pages[BYTES - 1]++ == 0);
    CHECK(wv_pages(SIZE_MAX / 2) == NULL);
    wv_aligned_free(block);
    wv_pages_free(pages, BYTES);
}

static void bounded_draws_are_uniform(void) {
    enum { BINS = 7, DRAWS = 70000 };
    int seen[BINS] = {0};
    wv_random random = wv_random_stream(1, 2);
    for (int i = 0; i < DRAWS; i++)
        seen[wv_random_below(&random, BINS)]++;
    for (int i = 0; i < BINS; i++)
        CHECK(abs(seen[i] - DRAWS / BINS) < 400);
}

int main(void) {
    every_share_runs_once();
    the_clock_counts_seconds();
    memory_is_aligned_and_pages_are_zero();
    bounded_draws_are_uniform();
}
