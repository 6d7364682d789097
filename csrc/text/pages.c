#include "text/pages.h"

#ifdef _WIN32
#include <windows.h>

void *wv_pages(size_t bytes) {
    return VirtualAlloc(NULL, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

void wv_pages_free(void *pages, size_t bytes) {
    (void)bytes;
    if (pages)
        VirtualFree(pages, 0, MEM_RELEASE);
}
#else
#include <sys/mman.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

void *wv_pages(size_t bytes) {
    void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return NULL;
#ifdef MADV_HUGEPAGE
    madvise(pages, bytes, MADV_HUGEPAGE);
#endif
    return pages;
}

void wv_pages_free(void *pages, size_t bytes) {
    if (pages)
        munmap(pages, bytes);
}
#endif

void wv_release_heap(void) {
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}
