/* Zeroed memory for hash tables, straight from the system. Huge pages spare a random probe its TLB
 * miss, and freeing gives the memory back before training starts, which malloc does not promise. */
#pragma once
#include <stddef.h>

/* NULL if there is no memory. */
void *wv_pages(size_t bytes);
void wv_pages_free(void *pages, size_t bytes);

/* glibc holds on to freed blocks of text, and they would add to training's peak. */
void wv_release_heap(void);
