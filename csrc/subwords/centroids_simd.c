#include <math.h>

#include "simd/vector.h"
#include "subwords/centroids.h"

#define AT_ONCE 4 /* vectors of centroids */

/* Each distance carries its centroid's number in its lowest byte, so one minimum finds both. */
WV_INLINE uint8_t nearest(const float *point, const int32_t width, const float *centroids,
                          ivec lanes) {
    vec best[AT_ONCE];
    WV_UNROLLED for (int v = 0; v < AT_ONCE; v++) best[v] = vec_set(INFINITY);
    for (int first = 0; first < WV_CENTROIDS; first += AT_ONCE * WV_LANES) {
        vec squares[AT_ONCE] = {0};
        for (int64_t i = 0; i < width; i++)
            WV_UNROLLED for (int v = 0; v < AT_ONCE; v++) {
                const float *column = centroids + i * WV_CENTROIDS + first + v * WV_LANES;
                vec gap = vec_load(column) - vec_set(point[i]);
                squares[v] = vec_fma(gap, gap, squares[v]);
            }
        WV_UNROLLED for (int v = 0; v < AT_ONCE; v++) {
            ivec numbered = ((ivec)squares[v] & ~0xFF) | (lanes + (first + v * WV_LANES));
            best[v] = vec_min(best[v], (vec)numbered);
        }
    }
    uvec bits = (uvec)vec_min(vec_min(best[0], best[1]), vec_min(best[2], best[3]));
    uint32_t least = bits[0];
    WV_UNROLLED for (int lane = 1; lane < WV_LANES; lane++) least =
        bits[lane] < least ? bits[lane] : least;
    return (uint8_t)least;
}

void WV_VARIANT(wv_nearest_centroids)(const float *points, int64_t count, int32_t width,
                                      const float *centroids, uint8_t *codes) {
    ivec lanes = {0};
    for (int lane = 0; lane < WV_LANES; lane++)
        lanes[lane] = lane;
    for (int64_t p = 0; p < count; p++) /* 2 is the default: as a constant, its loop vanishes */
        codes[p] = width == 2 ? nearest(points + 2 * p, 2, centroids, lanes)
                              : nearest(points + p * width, width, centroids, lanes);
}
