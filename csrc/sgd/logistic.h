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
    vec weighted; /* further losses, as they are */
    vec squares;  /* of the scores; it is where NaN and divergence show */
} loss_sum;

WV_INLINE loss_sum loss_zero(void) { return (loss_sum){.mantissa = vec_set(1)}; }

static double loss_total(const loss_sum *loss) {
    double total = 0;
    for (int i = 0; i < WV_LANES; i++)
        total += log(loss->mantissa[i]) + M_LN2 * loss->exponent[i] + loss->weighted[i];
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

/* ln(1 + u) for 0 <= u <= 1, within 1e-5 of itself. */
WV_INLINE vec vec_log1p(vec u) {
    const float terms[] = {0.99999190f, -0.49937381f, 0.32530029f, -0.21030163f, 0.10150417f};
    vec sum = vec_set(-0.02397968f);
    WV_UNROLLED for (int i = 4; i >= 0; i--) sum = vec_fma(sum, u, vec_set(terms[i]));
    return sum * u;
}

/* The same for an array of scores, where a weight's sign gives the label and its size multiplies
 * the loss and the gradient. Returns the sums of the gradients' sizes, lane by lane. */
WV_INLINE vec weighted_gradients(float *scores, const float *weights, int count, float alpha,
                                 loss_sum *loss) {
    vec total = vec_set(0), squares = vec_set(0), sizes = vec_set(0);
    for (int i = 0; i < count; i += WV_LANES) {
        vec weight = vec_load(weights + i), size = vec_abs(weight);
        vec score = (vec)((ivec)vec_load(scores + i) & (weight != vec_set(0)));
        vec z = (vec)((ivec)score ^ ((ivec)weight & INT32_MIN));
        vec u = vec_exp(-vec_min(vec_set(SCORE_LIMIT / 2), vec_abs(z)));
        vec miss = vec_select(z < vec_set(0), vec_set(1), u) / (vec_set(1) + u);
        miss = (vec)((ivec)(miss * vec_set(alpha)) & (z < vec_set(SATURATION)));
        vec_store(scores + i, weight * miss);
        sizes = vec_fma(size, miss, sizes);
        total = vec_fma(size, vec_log1p(u) - vec_min(vec_set(0), z), total);
        squares = vec_fma(z, z, squares);
    }
    loss->weighted += total;
    loss->squares += squares;
    return sizes;
}
