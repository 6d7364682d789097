#include "merge/damping.h"

#include <math.h>
#include <string.h>

#include "base/random.h"
#include "simd/dot.h"

#define ITERATIONS 3
/* Of wv_follow. Damped targets make the inputs drift as one, which blurs their cosines. */
#define INPUT_DAMPING 1.5f
#define TARGET_DAMPING 0.6f
#define NEGLIGIBLE 0.005f /* of a factor's distance from the others' */

static void scale_row(float *row, float scale, int64_t size) {
    for (int64_t i = 0; i < size; i++)
        row[i] *= scale;
}

WV_INLINE void add_scaled(float *restrict row, float scale, const float *restrict other,
                          int64_t size) {
    for (int64_t i = 0; i < size; i++)
        row[i] += scale * other[i];
}

/* Makes direction k a unit vector at right angles to those before it, or zero if it lies in them.
 */
static void orthonormalize(wv_curvature curvature, int64_t k) {
    int64_t size = curvature.size;
    float *direction = curvature.directions + k * size, before = dot(direction, direction, size);
    for (const float *other = curvature.directions; other < direction; other += size)
        add_scaled(direction, -dot(direction, other, size), other, size);
    float after = dot(direction, direction, size);
    scale_row(direction, after > 1e-6f * before ? 1 / sqrtf(after) : 0, size);
}

/* By power iteration, at right angles to those before it. Returns the sum of the squares along it.
 */
static float find_direction(wv_curvature curvature, int64_t k, const float *sample, int64_t rows) {
    int64_t size = curvature.size;
    float *direction = curvature.directions + k * size, along[rows], moment = 0;
    wv_random random = wv_random_stream(0, (uint64_t)k);
    for (int64_t i = 0; i < size; i++)
        direction[i] = (float)(int32_t)wv_random_next(&random) * 0x1p-31f;
    for (int iteration = 0;; iteration++) {
        orthonormalize(curvature, k);
        for (int64_t r = 0; r < rows; r++)
            along[r] = dot(sample + r * size, direction, size);
        moment = dot(along, along, rows);
        if (iteration == ITERATIONS || !(moment > 0))
            return moment;
        memset(direction, 0, (size_t)size * sizeof *direction);
        for (int64_t r = 0; r < rows; r++)
            add_scaled(direction, along[r] / moment, sample + r * size, size);
    }
}

void WV_VARIANT(wv_measure_curvature)(wv_curvature curvature, const float *sample, int64_t rows,
                                      bool as_shares) {
    float total = dot(sample, sample, rows * curvature.size), rest = total;
    float divisor = as_shares && total > 0 ? total : (float)rows;
    for (int64_t k = 0; k < curvature.count; k++) {
        float moment = find_direction(curvature, k, sample, rows);
        curvature.moments[k] = moment / divisor;
        rest -= moment;
    }
    int64_t others = curvature.size - curvature.count;
    curvature.moments[curvature.count] =
        rest < 0 || others < 1 ? 0 : rest / divisor / (float)others;
}

void WV_VARIANT(wv_damp)(float *change, int64_t copies, float exposure, float damping,
                         const wv_curvature *curvature) {
    int64_t size = curvature->size;
    float weight = damping * (float)(copies - 1), flattest = curvature->moments[curvature->count];
    float others = 1 + weight * (1 - expf(-exposure * flattest));
    /* The directions are at right angles, so no dot product need wait for another's correction. */
    float corrections[curvature->count + 1];
    for (int64_t k = 0; k < curvature->count; k++) {
        corrections[k] = 0;
        if (weight * exposure * fabsf(curvature->moments[k] - flattest) < NEGLIGIBLE)
            continue;
        float own = 1 + weight * (1 - expf(-exposure * curvature->moments[k]));
        corrections[k] = (others / own - 1) * dot(change, curvature->directions + k * size, size);
    }
    for (int64_t k = 0; k < curvature->count; k++)
        if (corrections[k] != 0)
            add_scaled(change, corrections[k], curvature->directions + k * size, size);
    scale_row(change, 1 / others, size);
}

void WV_VARIANT(wv_follow)(float *earlier, const float *change, float alpha,
                           const wv_curvature *curvature) {
    int64_t size = curvature->size;
    float squares = dot(change, change, size);
    if (squares > 0 && alpha > 0) {
        /* A change stops growing as its gap closes, which the last divisor makes up for. */
        float exposure = squares / alpha / fmaxf(1 - squares / (alpha * (float)size), 0.1f);
        float damping = curvature->of_inputs ? INPUT_DAMPING : TARGET_DAMPING;
        WV_VARIANT(wv_damp)(earlier, 2, exposure, damping, curvature);
    }
    add_scaled(earlier, 1, change, size);
}
