/* The logistic loss and its gradient, a vector of scores at a time. */
#pragma once
#include <math.h>

#include "simd/vector.h"

#define SATURATION 6.0f   /* as in the original, a prediction this sure teaches nothing */
#define SCORE_LIMIT 80.0f /* exp() of more would overflow */

/* e^x for |x| <= SCORE_LIMIT, within 3e-6: 2^round(y) times a polynomial in y - round(y). */
WV_INLINE vec vec_exp(vec x) {
    const vec log2e = vec_set(1.44269504f), rounder = vec_set(0x1.8p23f);
    vec rounded = vec_fma(x, log2e, rounder);
    vec f = vec_fma(x, log2e, rounder - rounded), square = f * f;
    vec low = vec_fma(f, vec_set(0.69312420f), vec_set(1.0f));
    vec high = vec_fma(f, vec_set(0.05590642f), vec_set(0.24024099f));
    vec power = vec_fma(vec_fma(square, vec_set(0.00958285f), high), square, low);
    return (vec)((uvec)power + ((uvec)rounded << 23));
}

/* A sum of logarithms, kept as a product so that none is taken until the end. */
typedef struct {
    vec mantissa;
    ivec exponent;
    vec squares; /* of the scores; it is where NaN and divergence show */
} loss_sum;

WV_INLINE loss_sum loss_zero(void) { return (loss_sum){.mantissa = vec_set(1)}; }

static double loss_total(const loss_sum *loss) {
    double total = 0;
    for (int i = 0; i < WV_LANES; i++)
        total += log(loss->mantissa[i]) + M_LN2 * loss->exponent[i];
    return total;
}

/* `sign` is 1 where the label is 1, -1 where it is 0, and 0 for a lane to ignore. With
 * z = sign * score and t = e^-z, the loss is -ln sigmoid(z) = ln(1 + t), and minus its derivative
 * by the score is sign * t / (1 + t), which is label - sigmoid(score).
 *
 * Returns alpha times that, or 0 unless lowest < z < SATURATION. */
WV_INLINE vec logistic_gradient(vec score, vec sign, float lowest, float alpha, loss_sum *loss) {
    vec z = sign * score;
    vec t = (vec)((ivec)vec_exp(vec_clamp(-z, SCORE_LIMIT)) & (sign != vec_set(0)));
    vec odds = vec_set(1) + t;
    ivec product = (ivec)(loss->mantissa * odds);
    loss->exponent += (product >> 23) - 127;
    loss->mantissa = (vec)((product & 0x007FFFFF) | 0x3F800000);
    loss->squares = vec_fma(z, z, loss->squares);
    vec scale =
        (vec)((ivec)(sign * vec_set(alpha)) & (z > vec_set(lowest)) & (z < vec_set(SATURATION)));
    return scale * (t / odds);
}
