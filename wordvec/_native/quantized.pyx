"""Callers give at least one row and one query, and only row numbers that `codes` has."""

from libc.stdint cimport int16_t, int32_t, int64_t, uint8_t


cdef extern from "quantized/scores.h" nogil:
    enum:
        WV_SPAN_UNIT
        WV_FACTORS
    ctypedef struct wv_codes:
        const uint8_t *codes
        const float *factors
        int64_t rows, bytes
        int bits
    ctypedef struct wv_queries:
        const int16_t *planes
        const int32_t *offsets
        const float *units
        const float *shared
        int64_t count, span
    void wv_score_codes(
        wv_codes, wv_queries, const int64_t *chosen, int64_t count, float *scores, int threads,
        int family, bint vnni
    )

SPAN_UNIT = WV_SPAN_UNIT


def score(
    const uint8_t[:, ::1] codes,
    const float[:, ::1] factors,
    const int16_t[:, :, ::1] planes,
    const int32_t[::1] offsets,
    const float[::1] units,
    const float[::1] shared,
    const int64_t[::1] chosen,
    float[:, ::1] scores,
    int threads,
    int family,
):
    cdef int64_t count = codes.shape[0] if chosen is None else chosen.shape[0]
    cdef int64_t span = planes.shape[2]
    assert codes.shape[0] == factors.shape[0] and factors.shape[1] == WV_FACTORS
    assert planes.shape[1] in (2, 4) and span % WV_SPAN_UNIT == 0 and 2 * span >= codes.shape[1]
    assert planes.shape[0] == offsets.shape[0] == units.shape[0] == shared.shape[0] > 0
    assert scores.shape[0] == planes.shape[0] and scores.shape[1] == count > 0
    cdef wv_codes rows = wv_codes(
        &codes[0, 0], &factors[0, 0], codes.shape[0], codes.shape[1], 16 // planes.shape[1]
    )
    cdef wv_queries queries = wv_queries(
        &planes[0, 0, 0], &offsets[0], &units[0], &shared[0], planes.shape[0], span
    )
    cdef const int64_t *which = NULL
    if chosen is not None:
        which = &chosen[0]
    with nogil:
        wv_score_codes(rows, queries, which, count, &scores[0, 0], threads, family, True)
