/* The search for the nearest centroid, which is nearly all the work of product quantisation. */
#pragma once
#include "simd/cpu.h"
#include "subwords/inputs.h"

/* `points` is [count, width], and `centroids` is transposed: [width, WV_CENTROIDS]. Squared
 * distances that agree to 15 bits count as equal. */
typedef void wv_centroid_search(const float *points, int64_t count, int32_t width,
                                const float *centroids, uint8_t *codes);

WV_DISPATCH(wv_centroid_search, wv_nearest_centroids);
