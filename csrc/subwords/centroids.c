#include "subwords/centroids.h"

WV_DISPATCH(wv_centroid_search, wv_search_centroids);

void wv_nearest_centroids(wv_family family, const float *points, int64_t count, int32_t width,
                          const float *centroids, uint8_t *codes) {
    wv_search_centroids[family](points, count, width, centroids, codes);
}
