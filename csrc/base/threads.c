#include "base/threads.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

#ifdef _WIN32
#include <process.h>
#include <windows.h>
typedef HANDLE thread_handle;
#else
#include <pthread.h>
#include <sched.h>
#include <time.h>
typedef pthread_t thread_handle;
#endif

typedef struct {
    void (*work)(void *, int);
    void *context;
    int thread;
    bool started;
    thread_handle handle;
} share;

#ifdef _WIN32
static unsigned __stdcall run_share(void *argument) {
    share *own = argument;
    own->work(own->context, own->thread);
    return 0;
}

static bool start(share *own) {
    own->handle = (HANDLE)_beginthreadex(NULL, 0, run_share, own, 0, NULL);
    return own->handle != NULL;
}

static void join(share *own) {
    WaitForSingleObject(own->handle, INFINITE);
    CloseHandle(own->handle);
}

void wv_yield(void) { SwitchToThread(); }
void wv_nap(void) { Sleep(1); }

double wv_now(void) {
    LARGE_INTEGER ticks, per_second;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&per_second);
    return (double)ticks.QuadPart / (double)per_second.QuadPart;
}
#else
static void *run_share(void *argument) {
    share *own = argument;
    own->work(own->context, own->thread);
    return NULL;
}

static bool start(share *own) { return pthread_create(&own->handle, NULL, run_share, own) == 0; }
static void join(share *own) { pthread_join(own->handle, NULL); }

void wv_yield(void) { sched_yield(); }
void wv_nap(void) { nanosleep(&(struct timespec){.tv_nsec = 50000}, NULL); }

double wv_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
#endif

void wv_parallel(int threads, void (*work)(void *, int), void *context) {
    share *shares = calloc((size_t)threads, sizeof *shares);
    for (int t = 1; shares && t < threads; t++) {
        shares[t] = (share){.work = work, .context = context, .thread = t};
        shares[t].started = start(&shares[t]);
    }
    for (int t = 0; t < threads; t++) {
        if (shares && shares[t].started)
            join(&shares[t]);
        else
            work(context, t);
    }
    free(shares);
}

enum { CHUNK = 2048 };

typedef struct {
    wv_range_work *work;
    const void *context;
    int64_t count;
    _Atomic int64_t next;
} ranges;

static void take_ranges(void *argument, int thread) {
    (void)thread;
    ranges *all = argument;
    for (int64_t start; (start = atomic_fetch_add(&all->next, CHUNK)) < all->count;)
        all->work(all->context, start, start + CHUNK < all->count ? start + CHUNK : all->count);
}

void wv_parallel_ranges(int threads, int64_t count, wv_range_work *work, const void *context) {
    ranges all = {work, context, count, 0};
    int64_t chunks = count / CHUNK + 1;
    wv_parallel(threads < chunks ? threads : (int)chunks, take_ranges, &all);
}
