/* How much of the sum of several copies' changes to a row is kept, direction by direction. Threads
 * (sgd/hot_rows.h), shards (sgd/shards.h) and a cluster's ranks all merge by this rule.
 *
 * Along a direction in which the loss is flat, the changes add up as they would on one copy. Along
 * a steep one each copy has reached the bottom by itself, and the sum overshoots. A row has both
 * kinds: the loss is steep along the vectors that it is multiplied with, and those lie mostly in a
 * few directions. One factor for the whole row must therefore either overshoot or starve.
 *
 * Say each of n copies closes the fraction a of the gap e in some direction, and adds SGD's noise.
 * The merged gap is (1 - f n a) e, plus noise, for a factor f on the sum. With
 *
 *     f = 1 / (1 + damping (n - 1) a)
 *
 * a damping of 1/2 leaves the row with just the variance that one copy would have; a damping of 1
 * never passes the bottom. Neither can make a gap grow.
 *
 * The curvature can be read from the changes themselves. A step is alpha (label - p) y, and the
 * mean of (label - p)^2 is p (1 - p), so a change's expected square in any direction is alpha a.
 */
#pragma once
#include <stdbool.h>
#include <stdint.h>

#include "simd/cpu.h"

enum { WV_SAMPLED_CHANGES = 96, WV_CHANGE_DIRECTIONS = 8 }; /* for a curvature read that way */

/* The second moments of a sample of vectors. */
typedef struct {
    float *directions; /* [count, size]: orthonormal or zero, and the steepest first */
    float *moments;    /* [count + 1]: along each of them, and last the mean along all others */
    int64_t count, size;
    bool of_inputs; /* and not of targets; for wv_follow */
} wv_curvature;

/* Fills in `curvature` from `sample`, which is [rows, size]. With `as_shares`, the moments along
 * all directions sum to 1. */
typedef void wv_measure_function(wv_curvature curvature, const float *sample, int64_t rows,
                                 bool as_shares);
WV_DISPATCH(wv_measure_function, wv_measure_curvature);

/* Damps, in place, a sum of the changes of `copies` copies. Each copy has
 * closed 1 - exp(-exposure * moment) of the gap in a direction. */
typedef void wv_damp_function(float *change, int64_t copies, float exposure, float damping,
                              const wv_curvature *curvature);
WV_DISPATCH(wv_damp_function, wv_damp);

/* Adds a copy's `change` to the `earlier` changes of other copies, which it did not see. Had it
 * seen them, it would have undone the fraction a of them. So they are damped, as two copies' would
 * be, by the a that its own length shows. `curvature` is read from changes, as shares.
 *
 * Damping a change by its own length would be biased: a row's few large changes go one way, and its
 * many small ones the other. */
typedef void wv_follow_function(float *earlier, const float *change, float alpha,
                                const wv_curvature *curvature);
WV_DISPATCH(wv_follow_function, wv_follow);
