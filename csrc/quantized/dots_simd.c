#include <string.h>

#include "quantized/scores.h"
#include "simd/vector.h"

#if defined(WV_FAMILY_AVX512) || defined(WV_FAMILY_AVX2) || defined(WV_FAMILY_NEON)
typedef uint16_t words __attribute__((vector_size(sizeof(vec))));

/* Adds the products of the signed 16-bit lanes to the sums, two to each. */
typedef ivec multiply_add(ivec sums, words a, words b);

static inline ivec add_plain(ivec sums, words a, words b) {
#if defined(WV_FAMILY_AVX512)
    return sums + (ivec)_mm512_madd_epi16((__m512i)a, (__m512i)b);
#elif defined(WV_FAMILY_AVX2)
    return sums + (ivec)_mm256_madd_epi16((__m256i)a, (__m256i)b);
#else
    int16x8_t x = (int16x8_t)a, y = (int16x8_t)b;
    return (ivec)vmlal_high_s16(vmlal_s16((int32x4_t)sums, vget_low_s16(x), vget_low_s16(y)), x, y);
#endif
}

WV_INLINE words load_words(const void *from) {
    words loaded;
    memcpy(&loaded, from, sizeof loaded);
    return loaded;
}

WV_INLINE void dots_with(multiply_add *add, const uint8_t *const *rows, int count, int bits,
                         int64_t bytes, const int16_t *planes, int64_t span, int32_t *dots) {
    const uint16_t mask = (uint16_t)((1 << bits) - 1);
    for (int i = 0; i < count; i++) {
        const uint8_t *coming = rows[i + WV_ROWS_AHEAD];
        ivec sums[2] = {{0}, {0}};
        for (int64_t at = 0; at < bytes; at += (int64_t)sizeof(words)) {
            __builtin_prefetch(coming + at);
            words codes = load_words(rows[i] + at);
            WV_UNROLLED for (int plane = 0; plane < 16 / bits; plane++) {
                words query = load_words(planes + plane * span + at / 2);
                sums[plane % 2] = add(sums[plane % 2], codes >> (bits * plane) & mask, query);
            }
        }
        ivec both = sums[0] + sums[1];
        int32_t sum = 0;
        for (int lane = 0; lane < WV_LANES; lane++)
            sum += both[lane];
        dots[i] = sum;
    }
}

#if defined(WV_FAMILY_AVX512) && defined(__AVX512F__) /* and not emulated */
#define WITH_VNNI __attribute__((target("avx512vnni")))

WITH_VNNI static inline ivec add_fused(ivec sums, words a, words b) {
    return (ivec)_mm512_dpwssd_epi32((__m512i)sums, (__m512i)a, (__m512i)b);
}

WITH_VNNI static void dots_fused(const uint8_t *const *rows, int count, int bits, int64_t bytes,
                                 const int16_t *planes, int64_t span, int32_t *dots) {
    if (bits == 8)
        dots_with(add_fused, rows, count, 8, bytes, planes, span, dots);
    else
        dots_with(add_fused, rows, count, 4, bytes, planes, span, dots);
}
#endif

void WV_VARIANT(wv_dots)(const uint8_t *const *rows, int count, int bits, int64_t bytes,
                         const int16_t *planes, int64_t span, bool vnni, int32_t *dots) {
    (void)vnni;
#if defined(WV_FAMILY_AVX512) && defined(__AVX512F__)
    if (vnni && __builtin_cpu_supports("avx512vnni")) {
        dots_fused(rows, count, bits, bytes, planes, span, dots);
        return;
    }
#endif
    if (bits == 8)
        dots_with(add_plain, rows, count, 8, bytes, planes, span, dots);
    else
        dots_with(add_plain, rows, count, 4, bytes, planes, span, dots);
}

#else
/* Reads no byte past a row. */
WV_INLINE int32_t dot(const uint8_t *row, int bits, int64_t bytes, const int16_t *planes,
                      int64_t span) {
    const int mask = (1 << bits) - 1;
    int32_t sum = 0;
    for (int64_t at = 0; at < bytes / 2; at++) {
        uint16_t word = (uint16_t)(row[2 * at] | row[2 * at + 1] << 8);
        WV_UNROLLED for (int plane = 0; plane < 16 / bits; plane++) sum +=
            (int16_t)(word >> (bits * plane) & mask) * planes[plane * span + at];
    }
    for (int plane = 0; bytes % 2 && plane < 8 / bits; plane++)
        sum += (row[bytes - 1] >> (bits * plane) & mask) * planes[plane * span + bytes / 2];
    return sum;
}

void WV_VARIANT(wv_dots)(const uint8_t *const *rows, int count, int bits, int64_t bytes,
                         const int16_t *planes, int64_t span, bool vnni, int32_t *dots) {
    (void)vnni;
    for (int i = 0; i < count; i++)
        dots[i] =
            bits == 8 ? dot(rows[i], 8, bytes, planes, span) : dot(rows[i], 4, bytes, planes, span);
}
#endif
