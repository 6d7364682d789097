# cython: boundscheck=False
"""Callers give offsets that ascend within their bytes, and only indices of the vocabulary.

Bounds are never checked, since the address of an empty buffer's first item is taken.
"""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t

from wordvec._native.embeddings cimport (
    hashing_of,
    inputs_of,
    wv_hashing,
    wv_inputs,
    wv_kept_bucket,
)


cdef extern from "subwords/compose.h" nogil:
    ctypedef struct wv_word_list:
        const uint8_t *bytes
        const int64_t *offsets
        const int32_t *indices
        int64_t count
    void wv_hash_words(const uint8_t *, const int64_t *offsets, int64_t count, uint32_t *hashes)
    void wv_word_rows(const wv_hashing *, wv_word_list, int64_t *starts, int32_t *rows)
    void wv_compose(const wv_hashing *, const wv_inputs *, wv_word_list, float *vectors)
    void wv_fill_kept(const wv_kept_bucket *, int64_t count, wv_kept_bucket *table, uint32_t mask)

cdef extern from "subwords/dictionary.h" nogil:
    enum:
        WV_ENTRY_TAIL
    int64_t wv_measure_entries(const uint8_t *entries, int64_t size, int64_t count)
    void wv_split_entries(
        const uint8_t *entries, int64_t size, int64_t count, uint8_t *words, int64_t *offsets,
        int64_t *counts, uint8_t *types,
    )
    void wv_index_words(const uint8_t *, const int64_t *offsets, int64_t count, uint64_t *index)

cdef extern from "subwords/print.h" nogil:
    enum:
        WV_PRINTED_BYTES
    int64_t wv_print_general(const float *, int64_t rows, int64_t size, int digits, char *text)

cdef extern from "subwords/centroids.h" nogil:
    enum:
        WV_CENTROIDS
    ctypedef void wv_centroid_search(const float *, int64_t, int32_t, const float *, uint8_t *)
    wv_centroid_search *wv_nearest_centroids[]


cdef wv_word_list word_list(
    const uint8_t[::1] data, const int64_t[::1] offsets, const int32_t[::1] indices
) except *:
    assert offsets.shape[0] == indices.shape[0] + 1 and offsets[indices.shape[0]] <= data.shape[0]
    return wv_word_list(&data[0], &offsets[0], &indices[0], indices.shape[0])


def hash_words(const uint8_t[::1] data, const int64_t[::1] offsets):
    cdef uint32_t[::1] hashes = np.empty(offsets.shape[0] - 1, np.uint32)
    wv_hash_words(&data[0], &offsets[0], offsets.shape[0] - 1, &hashes[0])
    return hashes.base


def word_rows(layout, data, offsets, indices):
    cdef wv_hashing hashing = hashing_of(layout)
    cdef wv_word_list words = word_list(data, offsets, indices)
    cdef int64_t[::1] starts = np.empty(words.count + 1, np.int64)
    with nogil:
        wv_word_rows(&hashing, words, &starts[0], NULL)
    cdef int32_t[::1] rows = np.empty(starts[words.count], np.int32)
    with nogil:
        wv_word_rows(&hashing, words, &starts[0], &rows[0])
    return starts.base, rows.base


def compose(layout, data, offsets, indices, float[:, ::1] vectors):
    cdef wv_hashing hashing = hashing_of(layout)
    cdef wv_inputs inputs = inputs_of(layout)
    cdef wv_word_list words = word_list(data, offsets, indices)
    assert vectors.shape[0] == words.count > 0 and vectors.shape[1] == inputs.size
    with nogil:
        wv_compose(&hashing, &inputs, words, &vectors[0, 0])


def kept_table(const int32_t[:, ::1] pairs):
    assert pairs.shape[1] == 2
    slots = 1 << (2 * int(pairs.shape[0])).bit_length()
    cdef int32_t[:, ::1] table = np.full((slots, 2), -1, np.int32)
    wv_fill_kept(
        <wv_kept_bucket *>&pairs[0, 0], pairs.shape[0], <wv_kept_bucket *>&table[0, 0], slots - 1
    )
    return table.base


def split_entries(const uint8_t[::1] entries, int64_t count):
    assert count >= 0
    cdef int64_t size = wv_measure_entries(&entries[0], entries.shape[0], count)
    if size < 0:
        return None
    cdef uint8_t[::1] words = np.empty(size - count * WV_ENTRY_TAIL, np.uint8)
    cdef uint8_t[::1] types = np.empty(count, np.uint8)
    cdef int64_t[::1] offsets = np.empty(count + 1, np.int64)
    cdef int64_t[::1] counts = np.empty(count, np.int64)
    wv_split_entries(&entries[0], size, count, &words[0], &offsets[0], &counts[0], &types[0])
    return size, words.base, offsets.base, counts.base, types.base


def index_words(const uint8_t[::1] data, const int64_t[::1] offsets):
    cdef uint64_t[::1] index = np.empty(offsets.shape[0] - 1, np.uint64)
    wv_index_words(&data[0], &offsets[0], offsets.shape[0] - 1, &index[0])
    return index.base


def nearest_centroids(int family, const float[:, ::1] points, const float[:, ::1] transposed):
    assert points.shape[0] > 0 and points.shape[1] == transposed.shape[0] > 0
    assert transposed.shape[1] == WV_CENTROIDS
    cdef uint8_t[::1] codes = np.empty(points.shape[0], np.uint8)
    with nogil:
        wv_nearest_centroids[family](
            &points[0, 0], points.shape[0], points.shape[1], &transposed[0, 0], &codes[0]
        )
    return codes.base


def print_general(const float[:, ::1] matrix, int digits):
    assert 1 <= digits <= 6 and matrix.shape[1] > 0
    cdef int64_t rows = matrix.shape[0], size = matrix.shape[1], length
    cdef uint8_t[::1] text = np.empty(rows * size * WV_PRINTED_BYTES, np.uint8)
    with nogil:
        length = wv_print_general(&matrix[0, 0], rows, size, digits, <char *>&text[0])
    return text.base[:length].tobytes()
