/* C11's aligned_alloc, which Windows lacks because its free() cannot release such a block. */
#pragma once
#include <stdlib.h>

#ifdef _WIN32
#include <malloc.h>
#define wv_aligned_alloc(alignment, bytes) _aligned_malloc(bytes, alignment)
#define wv_aligned_free _aligned_free
#else
#define wv_aligned_alloc aligned_alloc
#define wv_aligned_free free
#endif
